#include "own_process.hpp"
#include "peers/driver.hpp"
#include "peers/nvrtc.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

#include <array>
#include <fstream>
#include <random>

namespace bench {
namespace {

/// Differs between runs too, as drivers keep caches of their own.
std::string new_salt() {
  static unsigned int next = std::random_device()() >> 2;
  return std::to_string(next++);
}

std::string salted_source(const std::string &salt = new_salt()) {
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

/// From source text to a kernel that can be launched.
double seconds_to_kernel(const Device &device, const std::string &text) {
  return seconds([&] { const Kernel kernel(start_build(device.context(), text), "salted"); });
}

double seconds_to_start(const Device &device) {
  const std::string text = salted_source();
  Program program;
  const double time = seconds([&] { program = start_build(device.context(), text); });
  check(gpuprogram_wait(program.get()));
  return time;
}

void build_32(const Device &device, bool together) {
  std::array<Program, 32> programs;
  for (Program &program : programs) {
    program = start_build(device.context(), salted_source());
    if (!together) check(gpuprogram_wait(program.get()));
  }
  for (const Program &program : programs) check(gpuprogram_wait(program.get()));
}

double seconds_in_new_process(const Device &device, const std::string &salt,
                              const std::string &result) {
  OwnProcess({cached_build_command, device.text(GA_DEVICE_ID), salt, result}).finish();
  return std::stod(read_text(result));
}

/// Without a CUDA device the same compiler still runs, for an architecture given by name.
void compare_with_nvrtc(const Device &device) {
  const std::string target = device.is_cuda() ? cuda_architecture(device) : "sm_90";
  const Sample for_device = [&] { return seconds_to_kernel(device, salted_source()); };
  const Sample for_target = each_of(1, [&] {
    check(gpuprogram_wait(start_build(nullptr, salted_source(), target.c_str()).get()));
  });
  const auto times = race(15, {device.is_cuda() ? for_device : for_target,
                               each_of(1, [&] { nvrtc_cubin(salted_source(), target); })});
  compare("a cold build for " + target + ", signatures included", times[0], "bare NVRTC", times[1],
          at_most(1.15));
}

} // namespace

void time_cached_build(const Device &device, const std::string &salt, const std::string &result) {
  const double time = seconds_to_kernel(device, salted_source(salt));
  auto cache = defaults<gpucache_info>();
  check(gpuprogram_cache_info(&cache));
  if (cache.compiles != 0 || cache.disk_hits != 1)
    throw std::runtime_error("the new process did not take its kernel from the disk cache");
  std::ofstream(result) << time;
}

void compile_section(const Device &device, const Options &options) {
  const bool cuda = device.is_cuda();
  const auto single = race(7, {[&] { return seconds_to_start(device); },
                               [&] { return seconds_to_kernel(device, salted_source()); }});
  compare("starting an asynchronous build", single[0], "the whole build", single[1], at_most(0.01));

  const std::string salt = new_salt();
  seconds_to_kernel(device, salted_source(salt));
  std::vector<double> cached(3);
  for (double &time : cached) time = seconds_in_new_process(device, salt, options.scratch / "time");
  compare("a kernel from the disk cache, in a new process", median(cached), "its cold build",
          single[1], faster_by(25).only_if(cuda));

  const auto many = race(cuda ? 3 : 1, {each_of(1, [&] { build_32(device, true); }),
                                        each_of(1, [&] { build_32(device, false); })});
  compare("32 different builds at once", many[0], "one after another", many[1],
          faster_by(2.5).only_if(cuda));

  compare_with_nvrtc(device);
}

} // namespace bench
