#pragma once

#include "device.hpp"

namespace bench {

/// The functions that both this library and libgpuarray 0.7.6 export, and a context of theirs.
struct ClassicApi {
  gpucontext *context;
  decltype(&gpucontext_error) error = gpucontext_error;
  decltype(&gpudata_alloc) alloc = gpudata_alloc;
  decltype(&gpudata_release) release = gpudata_release;
  decltype(&gpudata_read) read = gpudata_read;
  decltype(&gpudata_sync) sync = gpudata_sync;
  decltype(&GpuKernel_init) init = GpuKernel_init;
  decltype(&GpuKernel_clear) clear = GpuKernel_clear;
  decltype(&GpuKernel_sched) sched = GpuKernel_sched;
  decltype(&GpuKernel_call) call = GpuKernel_call;

  void check(int code) const {
    if (code != GA_NO_ERROR) throw std::runtime_error(error(context, code));
  }

  using Buffer = std::unique_ptr<gpudata, decltype(&gpudata_release)>;

  Buffer buffer(size_t bytes, void *contents = nullptr) const {
    int code = GA_NO_ERROR;
    Buffer result(alloc(context, bytes, contents, contents ? GA_BUFFER_INIT : 0, &code), release);
    check(code);
    return result;
  }
};

/// The small kernel of five arguments that every launch is timed with, in either library.
class Axpby {
public:
  static constexpr unsigned int size = 32;

  Axpby(const Device &device, const ClassicApi &api);
  explicit Axpby(const Device &device) : Axpby(device, {device.context()}) {}
  Axpby(const Axpby &) = delete;
  Axpby &operator=(const Axpby &) = delete;
  ~Axpby() { api_.clear(&kernel_); }

  /// Queues `count` launches, and passes all five arguments to each.
  void queue(size_t count);
  /// The same, and waits for them.
  void run(size_t count);
  /// Asks for the shape of each size.
  void schedule(const std::vector<size_t> &sizes);

private:
  ClassicApi api_;
  ClassicApi::Buffer x_, y_;
  GpuKernel kernel_{};
};

} // namespace bench
