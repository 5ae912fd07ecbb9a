#pragma once

#include "handles.hpp"

#include <filesystem>
#include <vector>

namespace bench {

std::filesystem::path own_executable();

/// A path among the benchmark's files, which lie beside it so that the build folder can be moved.
std::filesystem::path resource(const std::string &name);

std::string read_text(const std::filesystem::path &path);

/// The same floats in [0, 1) on every run.
std::vector<float> random_floats(size_t count);

/// The device that a section measures, and its context.
class Device {
public:
  /// "" is the default device.
  explicit Device(const std::string &name);

  gpucontext *context() const { return context_.get(); }
  gpustream *stream() const;
  void *native_stream() const;
  size_t number(gpudevice_prop property) const;
  std::string text(gpudevice_prop property) const;
  bool is_cuda() const { return text(GA_DEVICE_ID).starts_with("cuda"); }
  bool is_cpu() const { return number(GA_DEVICE_KIND) == GA_KIND_CPU; }
  void sync() const { check(gpucontext_sync(context())); }

  /// Builds a file of bench/kernels, and waits.
  Program build(const std::string &file, std::vector<const char *> defines = {}) const;

private:
  Context context_;
  gpudevice *device_ = nullptr;
};

} // namespace bench
