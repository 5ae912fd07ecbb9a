#pragma once

#include "device.hpp"
#include "timing.hpp"

namespace bench {

/// Hand-written calls to the vendor's driver, on the stream that the library itself uses. What
/// they allocate lasts as long as the process, which runs one section.
class Driver {
public:
  virtual ~Driver() = default;

  /// What a launch by hand is called in the table.
  virtual const char *launch_name() const = 0;
  /// Queues `count` launches of axpby, with all five arguments each.
  virtual void queue(size_t count) = 0;
  virtual void wait() = 0;
  /// Waits, and counts them as Axpby does.
  virtual size_t launches_run() = 0;

  /// Makes the device memory for write() and read().
  virtual void reserve(size_t bytes) = 0;
  /// Copies `count` times, and waits each time until the copy has finished.
  virtual void write(const void *host, size_t bytes, size_t count) = 0;
  virtual void read(void *host, size_t bytes, size_t count) = 0;

  /// What queues `work` again: on CUDA as one graph, without the host's gaps between launches.
  virtual Work record(const Work &work) = 0;
  /// The device's time for what `work` queues.
  virtual double device_seconds(const Work &work) = 0;

  /// The device's time for each of `calls` runs of `work`.
  Sample each_call(size_t calls, const Work &work) {
    const Work all = [=] {
      for (size_t i = 0; i < calls; i++) work();
    };
    return [=, this] { return device_seconds(all) / static_cast<double>(calls); };
  }

  void run(size_t count) {
    queue(count);
    wait();
  }
};

/// Such as "sm_90".
std::string cuda_architecture(const Device &device);

std::unique_ptr<Driver> open_cuda_driver(const Device &device);
std::unique_ptr<Driver> open_opencl_driver(const Device &device);

inline std::unique_ptr<Driver> open_driver(const Device &device) {
  return device.is_cuda() ? open_cuda_driver(device) : open_opencl_driver(device);
}

} // namespace bench
