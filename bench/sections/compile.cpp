#include "own_process.hpp"
#include "peers/driver.hpp"
#include "peers/nvrtc.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

#include <array>
#include <fstream>
#include <optional>
#include <random>

namespace bench {
namespace {

/// Differs between runs too, as drivers keep caches of their own.
std::string new_salt() {
  static unsigned int next = std::random_device()() >> 2;
  return std::to_string(next++);
}

std::string salted_source(const std::string &salt) {
  static const std::string text = read_text(resource("kernels/salted.cu"));
  return "#define SALT " + salt + "\n" + text;
}

Program start_build(gpucontext *context, const std::string &text, const char *target = nullptr) {
  const char *piece = text.c_str();
  auto source = defaults<gpusource>();
  source.strings = &piece;
  source.string_count = 1;
  source.target = target;
  return make<Program>(gpuprogram_build, context, &source);
}

void check_salted(const Device &device, Kernel &kernel, const std::string &salt) {
  size_t one = 1;
  float a = 2;
  const Buffer x = upload(device.context(), std::array{3.0F});
  const Buffer y = upload(device.context(), std::array{0U});
  kernel.set({&one, &a, x.get(), y.get()});
  check(GpuKernel_call(kernel.get(), 1, &one, &one, 0, nullptr));
  require(download<unsigned int>(y, 1)[0] == (6 ^ std::stoul(salt)), "the kernel that was built");
}

void check_salted(const Device &device, const Program &program, const std::string &salt) {
  Kernel kernel(program, "salted");
  check_salted(device, kernel, salt);
}

/// From source text to a kernel that can be launched.
double seconds_to_kernel(const Device &device, const std::string &salt = new_salt()) {
  const std::string text = salted_source(salt);
  std::optional<Kernel> kernel;
  const double time =
      seconds([&] { kernel.emplace(start_build(device.context(), text), "salted"); });
  check_salted(device, *kernel, salt);
  return time;
}

double seconds_to_start(const Device &device) {
  const std::string salt = new_salt(), text = salted_source(salt);
  Program program;
  const double time = seconds([&] { program = start_build(device.context(), text); });
  check_salted(device, program, salt);
  return time;
}

double seconds_for_32(const Device &device, bool together) {
  std::array<std::pair<Program, std::string>, 32> builds;
  const double time = seconds([&] {
    for (auto &[program, salt] : builds) {
      salt = new_salt();
      program = start_build(device.context(), salted_source(salt));
      if (!together) check(gpuprogram_wait(program.get()));
    }
    for (const auto &[program, salt] : builds) check(gpuprogram_wait(program.get()));
  });
  for (const auto &[program, salt] : builds) check_salted(device, program, salt);
  return time;
}

/// Its cubin can be checked only where it can run.
double seconds_of_nvrtc(const Device &device, const std::string &target, const std::string &file) {
  const std::string salt = new_salt(), text = salted_source(salt);
  std::string cubin;
  const double time = seconds([&] { cubin = nvrtc_cubin(text, target); });
  if (!device.is_cuda()) return time;
  std::ofstream(file, std::ios::binary) << cubin;
  check_salted(device, make<Program>(gpuprogram_load, device.context(), file.c_str(), 0), salt);
  return time;
}

double seconds_in_new_process(const Device &device, const std::string &salt,
                              const std::string &result) {
  OwnProcess({cached_build_command, device.text(GA_DEVICE_ID), salt, result}).finish();
  return std::stod(read_text(result));
}

/// Without a CUDA device the same compiler still runs, for an architecture given by name.
void compare_with_nvrtc(const Device &device, const Options &options) {
  const std::string target = device.is_cuda() ? cuda_architecture(device) : "sm_90";
  const Sample for_device = [&] { return seconds_to_kernel(device); };
  const Sample for_target = each_of(1, [&] {
    check(gpuprogram_wait(start_build(nullptr, salted_source(new_salt()), target.c_str()).get()));
  });
  const auto times = race(15, {device.is_cuda() ? for_device : for_target, [&] {
                                 return seconds_of_nvrtc(device, target, options.scratch / "cubin");
                               }});
  compare("a cold build for " + target + ", signatures included", times[0], "bare NVRTC", times[1],
          at_most(1.15));
}

} // namespace

void time_cached_build(const Device &device, const std::string &salt, const std::string &result) {
  const double time = seconds_to_kernel(device, salt);
  auto cache = defaults<gpucache_info>();
  check(gpuprogram_cache_info(&cache));
  if (cache.compiles != 0 || cache.disk_hits != 1)
    throw std::runtime_error("the new process did not take its kernel from the disk cache");
  std::ofstream(result) << time;
}

void compile_section(const Device &device, const Options &options) {
  const bool cuda = device.is_cuda();
  const auto single = race(
      7, {[&] { return seconds_to_start(device); }, [&] { return seconds_to_kernel(device); }});
  compare("starting an asynchronous build", single[0], "the whole build", single[1], at_most(0.01));

  const std::string salt = new_salt();
  seconds_to_kernel(device, salt);
  std::vector<double> cached(3);
  for (double &time : cached) time = seconds_in_new_process(device, salt, options.scratch / "time");
  compare("a kernel from the disk cache, in a new process", median(cached), "its cold build",
          single[1], faster_by(25).only_if(cuda));

  const auto many = race(cuda ? 3 : 1, {[&] { return seconds_for_32(device, true); },
                                        [&] { return seconds_for_32(device, false); }});
  compare("32 different builds at once", many[0], "one after another", many[1],
          faster_by(2.5).only_if(cuda));

  compare_with_nvrtc(device, options);
}

} // namespace bench
