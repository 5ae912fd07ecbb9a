#include "shape_cases.hpp"

#include <cmath>
#include <random>
#include <span>

namespace bench {
namespace {

std::vector<uint32_t> random_keys(size_t count) {
  std::vector<uint32_t> keys(count);
  std::generate(keys.begin(), keys.end(), std::mt19937(1));
  return keys;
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
      const Buffer bins = upload(device.context(), std::vector<uint32_t>(256));
      kernel.set({&n, x.get(), keys.get(), y.get(), bins.get()});
      visit({name + "," + form_name(loops) + "," + std::to_string(n), kernel, n});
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
