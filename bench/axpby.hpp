#pragma once

#include "device.hpp"
#include "timing.hpp"

namespace bench {

/// The functions that both this library and libgpuarray 0.7.6 export, and a context of theirs.
struct ClassicApi {
  gpucontext *context;
  decltype(&gpucontext_error) error = gpucontext_error;
  decltype(&gpudata_alloc) alloc = gpudata_alloc;
  decltype(&gpudata_release) release = gpudata_release;
  decltype(&gpudata_read) read = gpudata_read;
  decltype(&gpudata_write) write = gpudata_write;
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

/// The small kernel of five arguments that every launch is timed with, in either library. Each
/// launch adds 1 to its output.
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
  /// As the output tells, which stops counting at 2^24.
  size_t launches_run();
  /// Asks for the shape of each size, and counts the shapes that cover theirs.
  size_t schedule(const std::vector<size_t> &sizes);

private:
  ClassicApi api_;
  ClassicApi::Buffer x_, y_;
  GpuKernel kernel_{};
};

/// A sample that also checks, off the clock, that `launcher` ran `count` launches.
Sample counted(auto &launcher, size_t count, const Sample &sample) {
  return [&launcher, count, sample] {
    const size_t before = launcher.launches_run();
    const double measured = sample();
    require(launcher.launches_run() == std::min(before + count, size_t{1} << 24),
            "not every launch ran once");
    return measured;
  };
}

} // namespace bench
