/// Owners of the library's handles, and its error codes as exceptions.
#pragma once

#include <gpuarray/gpuarray.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

inline void check(int code) {
  if (code != GA_NO_ERROR) throw std::runtime_error(gpucontext_error(nullptr, code));
}

/// For a result of the work that was timed.
inline void require(bool is_right, const std::string &what) {
  if (!is_right) throw std::runtime_error("wrong result: " + what);
}

template <auto release>
struct Release {
  void operator()(auto *handle) const { release(handle); }
};

using Context = std::unique_ptr<gpucontext, Release<gpucontext_deref>>;
using Buffer = std::unique_ptr<gpudata, Release<gpudata_release>>;
using Program = std::unique_ptr<gpuprogram, Release<gpuprogram_release>>;
using Stream = std::unique_ptr<gpustream, Release<gpustream_release>>;
using Graph = std::unique_ptr<gpugraph, Release<gpugraph_release>>;
using Event = std::unique_ptr<gpuevent, Release<gpuevent_release>>;

/// Calls a function that gives a new handle through its first parameter.
template <class Owner>
Owner make(auto function, auto... arguments) {
  typename Owner::pointer handle = nullptr;
  check(function(&handle, arguments...));
  return Owner(handle);
}

/// A struct of the C interface with every default.
template <class Struct>
Struct defaults() {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}

/// A buffer that starts with the bytes of a vector.
Buffer upload(gpucontext *context, const auto &values) {
  int code = GA_NO_ERROR;
  const size_t bytes = values.size() * sizeof values[0];
  Buffer buffer(gpudata_alloc(context, bytes, nullptr, 0, &code));
  check(code);
  check(gpudata_write(buffer.get(), 0, values.data(), bytes));
  return buffer;
}

template <class Value>
std::vector<Value> download(const Buffer &buffer, size_t count) {
  std::vector<Value> values(count);
  check(gpudata_read(values.data(), buffer.get(), 0, count * sizeof(Value)));
  return values;
}

/// The CUdeviceptr or cl_mem.
inline void *memory_of(gpudata *buffer) { return *reinterpret_cast<void **>(buffer); }

class Kernel {
public:
  Kernel(const Program &program, const std::string &name, int flags = 0) {
    check(GpuKernel_from_program(&kernel_, program.get(), name.c_str(), flags));
  }
  Kernel(const Kernel &) = delete;
  Kernel &operator=(const Kernel &) = delete;
  ~Kernel() { GpuKernel_clear(&kernel_); }

  GpuKernel *get() { return &kernel_; }

  /// Sets all the arguments, in order: buffers, and the addresses of scalars.
  void set(std::initializer_list<void *> arguments) {
    unsigned int index = 0;
    for (void *argument : arguments) check(GpuKernel_setarg(&kernel_, index++, argument));
  }

private:
  GpuKernel kernel_{};
};

} // namespace bench
