#include "shape_cases.hpp"

#include <bit>
#include <cmath>
#include <random>
#include <span>

namespace bench {
namespace {

constexpr size_t bin_count = 256;

std::vector<uint32_t> random_keys(size_t count) {
  std::vector<uint32_t> keys(count);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  return keys;
}

struct Inputs {
  const Device &device;
  std::span<const float> values;
  const Buffer &x, &keys;
};

/// The bits of y and then the bins, after one launch from a `start` for y.
std::vector<uint32_t> outcome(const Inputs &inputs, Kernel &kernel, const Buffer &x,
                              std::span<const float> start, const Shape &shape) {
  size_t n = start.size();
  const Buffer y = upload(inputs.device.context(), start);
  const Buffer bins = upload(inputs.device.context(), std::vector<uint32_t>(bin_count));
  std::array<void *, 5> arguments{&n, x.get(), inputs.keys.get(), y.get(), bins.get()};
  check(
      GpuKernel_call(kernel.get(), 1, shape.grid.data(), shape.block.data(), 0, arguments.data()));
  auto words = download<uint32_t>(y, n);
  std::ranges::copy(download<uint32_t>(bins, bin_count), std::back_inserter(words));
  return words;
}

/// The order of a sum follows the shape, so it gets numbers that floats add exactly.
bool sums_rightly(const Inputs &inputs, Kernel &kernel, size_t n, const Shape &shape) {
  std::vector<float> sparse(n);
  for (size_t i = 0; i < n; i += 8) sparse[i] = 1;
  const Buffer x = upload(inputs.device.context(), sparse);
  size_t total = 0;
  for (const uint32_t word : outcome(inputs, kernel, x, std::vector<float>(n), shape))
    total += static_cast<size_t>(std::bit_cast<float>(word));
  return total == (n + 7) / 8;
}

bool agrees_with_plain_shape(const Inputs &inputs, Kernel &kernel, size_t n, const Shape &shape) {
  const auto in = [&](const Shape &each) {
    return outcome(inputs, kernel, inputs.x, inputs.values.first(n), each);
  };
  return in(shape) == in({1, {(n + 31) / 32}, {32}});
}

} // namespace

const KernelSet main_set{"main", {20'000, size_t{1} << 20, size_t{1} << 26}};
const KernelSet check_set{"check", {5'000, 250'000, 12'000'000}};

std::vector<std::string> kernel_names(const Program &program) {
  unsigned int count = 0;
  check(gpuprogram_kernel_count(program.get(), &count));
  std::vector<std::string> names;
  for (unsigned int i = 0; i < count; i++) {
    auto info = defaults<gpukernel_info>();
    check(gpuprogram_kernel_info(program.get(), i, &info));
    names.emplace_back(info.name);
  }
  return names;
}

std::string form_name(bool loops) { return loops ? "grid-stride" : "if"; }

std::string extent_text(const Extent &extent, unsigned int nd) {
  std::string text = std::to_string(extent[0]);
  for (unsigned int d = 1; d < nd; d++) text += "x" + std::to_string(extent[d]);
  return text;
}

std::string shape_text(const Shape &shape) {
  return extent_text({shape.grid[0], shape.block[0]}, 2);
}

void for_each_case(const Device &device, const KernelSet &set, bool loops,
                   const std::function<void(const ShapeCase &)> &visit) {
  std::vector<size_t> sizes = set.sizes;
  if (device.is_cpu()) std::erase_if(sizes, [](size_t n) { return n > size_t{1} << 20; });
  const auto values = random_floats(sizes.back());
  const Buffer x = upload(device.context(), values);
  const Buffer keys = upload(device.context(), random_keys(values.size()));
  const std::string max_block =
      "MAX_BLOCK=" + std::to_string(device.number(GA_DEVICE_MAX_THREADS_PER_BLOCK));
  std::vector<const char *> defines{max_block.c_str()};
  if (loops) defines.push_back("GRID_STRIDE");
  const Program program = device.build("shape_" + set.name + ".cu", defines);

  for (const std::string &name : kernel_names(program)) {
    Kernel kernel(program, name, loops ? GA_USE_GRID_STRIDE : 0);
    for (size_t n : sizes) {
      const Buffer y = upload(device.context(), std::span(values).first(n));
      const Buffer bins = upload(device.context(), std::vector<uint32_t>(bin_count));
      kernel.set({&n, x.get(), keys.get(), y.get(), bins.get()});
      const std::string label = name + "," + form_name(loops) + "," + std::to_string(n);
      const auto is_right = name.ends_with("_sum") ? sums_rightly : agrees_with_plain_shape;
      visit({label, kernel, n, [&](const Shape &shape) {
               require(is_right({device, values, x, keys}, kernel, n, shape),
                       label + " in " + shape_text(shape));
             }});
    }
  }
}

void summarise(const std::string &what, const std::vector<double> &ratios, Target mean,
               Target worst) {
  double logarithms = 0;
  for (const double ratio : ratios) logarithms += std::log(ratio);
  state(what + ", geometric mean", std::exp(logarithms / static_cast<double>(ratios.size())), mean);
  state(what + ", worst", *std::max_element(ratios.begin(), ratios.end()), worst);
}

} // namespace bench
