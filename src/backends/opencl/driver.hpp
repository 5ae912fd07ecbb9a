// The ICD loader, and the devices that it offers.
#pragma once

#include "backends/entry.hpp"

// Only OpenCL 1.2 is needed. The later headers name what is used where a device has it.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/opencl.hpp>
#include <gpuarray/backend_interop.h>

#include <atomic>
#include <optional>

namespace ga::opencl {

using namespace plugin;

[[noreturn]] void fail_with(cl_int result, const char *action);

inline void check(cl_int result, const char *action) {
  if (result != CL_SUCCESS) fail_with(result, action);
}

/// For a call that waits, where a failure is that of the work before it.
void check_wait(cl_int result, const char *action);

/// Checks a call that queued work, and starts the work, which a driver may otherwise hold back.
inline void check_and_flush(cl_int result, ga_stream stream, const char *action) {
  check(result, action);
  check_wait(clFlush(static_cast<cl_command_queue>(stream)), "starting work");
}

class Device {
public:
  explicit Device(ga_device address);

  const cl::Device &native() const { return native_; }

  template <class T>
  std::optional<T> find(cl_device_info name) const {
    T value{};
    return native_.getInfo(name, &value) == CL_SUCCESS ? std::optional(value) : std::nullopt;
  }
  template <class T>
  T get(cl_device_info name) const {
    T value{};
    check(native_.getInfo(name, &value), "reading a device's property");
    return value;
  }

  bool has_extension(const std::string &name) const;
  bool has_double() const;
  /// Fine-grained shared virtual memory, which the host and kernels address alike.
  bool shares_memory() const;
  bool has_priorities() const;
  bool is_rusticl() const { return platform_name() == "rusticl"; }
  bool is_pocl() const { return platform_name() == "Portable Computing Language"; }
  std::string platform_name() const;
  /// 0 where the driver does not tell.
  size_t warp_size() const;
  std::string architecture() const;

private:
  cl::Device native_;
};

std::vector<cl::Platform> platforms();
std::vector<cl::Device> devices_of(unsigned platform);

struct Context {
  Context(Device device, cl::Context native);

  /// Waits for all the work of a stream.
  void finish(ga_stream stream, const char *action) const;

  Device device;
  cl::Context native;
  bool is_rusticl = device.is_rusticl();
  cl::CommandQueue service; ///< For mapping and placing memory, behind no user's work.
  /// CLBlast has programs that hold `native`.
  mutable std::atomic<bool> has_blas_programs = false;

  static const Context &of(ga_context context) { return *static_cast<const Context *>(context); }
};

/// Fails at once if the device lacks the memory.
cl::Buffer new_device_buffer(const Context &context, size_t size);

/// The -D options that cluda.h needs.
std::vector<std::string> dialect_macros(const Device &device);

// Each file fills its part of the table.
void add_device_functions(ga_backend &table);
void add_stream_functions(ga_backend &table);
void add_memory_functions(ga_backend &table);
void add_compiler_functions(ga_backend &table);
void add_module_functions(ga_backend &table);
void add_kernel_functions(ga_backend &table);
const ga_interop_table &interop_table();

} // namespace ga::opencl
