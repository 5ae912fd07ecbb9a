#include "axpby.hpp"
#include "peers/driver.hpp"
#include "peers/nvrtc.hpp"
#include "peers/shared_library.hpp"

#include <cuda.h>

#include <array>
#include <bit>
#include <cstdio>

namespace bench {
namespace {

const SharedLibrary &cuda() {
  static const SharedLibrary library("libcuda.so.1");
  return library;
}

std::string cuda_failure(const char *call, CUresult result) {
  const char *name = nullptr;
  const bool known = BENCH_CALL(cuda(), cuGetErrorName, result, &name) == CUDA_SUCCESS;
  return std::string(call) + ": " + (known ? name : std::to_string(result));
}

void check_cuda(const char *call, CUresult result) {
  if (result != CUDA_SUCCESS) throw std::runtime_error(cuda_failure(call, result));
}

/// For destructors, which cannot throw.
void warn_cuda(const char *call, CUresult result) {
  if (result != CUDA_SUCCESS) std::printf("  warning: %s\n", cuda_failure(call, result).c_str());
}

#define CU(name, ...) check_cuda(#name, BENCH_CALL(cuda(), name, __VA_ARGS__))
#define CU_OR_WARN(name, ...) warn_cuda(#name, BENCH_CALL(cuda(), name, __VA_ARGS__))

/// The context is current only for the peer, so the library pays for its own switching.
class CurrentContext {
public:
  explicit CurrentContext(CUcontext context) { CU(cuCtxPushCurrent, context); }
  CurrentContext(const CurrentContext &) = delete;
  CurrentContext &operator=(const CurrentContext &) = delete;
  ~CurrentContext() {
    CUcontext popped = nullptr;
    CU_OR_WARN(cuCtxPopCurrent, &popped);
  }
};

class CudaDriver final : public Driver {
public:
  explicit CudaDriver(const Device &device)
      : stream_(static_cast<CUstream>(device.native_stream())) {
    CUdevice handle = 0;
    CU(cuInit, 0);
    CU(cuDeviceGet, &handle, std::stoi(device.text(GA_DEVICE_ID).substr(sizeof "cuda" - 1)));
    CU(cuDevicePrimaryCtxRetain, &context_, handle);

    device.build("axpby.cu"); // Makes the library load NVRTC.
    const std::string cubin =
        nvrtc_cubin(read_text(resource("kernels/axpby.cu")), cuda_architecture(device));
    const CurrentContext current(context_);
    CUmodule loaded = nullptr;
    CU(cuModuleLoadData, &loaded, cubin.data());
    CU(cuModuleGetFunction, &axpby_, loaded, "axpby");
    for (CUdeviceptr *buffer : {&x_, &y_}) {
      CU(cuMemAlloc, buffer, Axpby::size * sizeof(float));
      CU(cuMemsetD32Async, *buffer, buffer == &x_ ? std::bit_cast<unsigned int>(1.0F) : 0,
         Axpby::size, stream_);
    }
    CU(cuEventCreate, &start_, CU_EVENT_DEFAULT);
    CU(cuEventCreate, &end_, CU_EVENT_DEFAULT);
    run(1); // Kernels load on first use, which must not fall inside a recording.
  }

  const char *launch_name() const override { return "cuLaunchKernel"; }

  void queue(size_t count) override {
    const CurrentContext current(context_);
    unsigned int n = Axpby::size;
    float a = 1, b = 1;
    std::array<void *, 5> arguments{&n, &a, &x_, &b, &y_};
    for (size_t i = 0; i < count; i++)
      CU(cuLaunchKernel, axpby_, 1, 1, 1, n, 1, 1, 0, stream_, arguments.data(), nullptr);
  }

  void wait() override {
    const CurrentContext current(context_);
    CU(cuStreamSynchronize, stream_);
  }

  size_t launches_run() override {
    wait();
    const CurrentContext current(context_);
    float count = 0;
    CU(cuMemcpyDtoH, &count, y_, sizeof count);
    return static_cast<size_t>(count);
  }

  void reserve(size_t bytes) override {
    const CurrentContext current(context_);
    CU(cuMemAlloc, &reserved_, bytes);
  }

  void write(const void *host, size_t bytes, size_t count) override {
    const CurrentContext current(context_);
    for (size_t i = 0; i < count; i++) {
      CU(cuMemcpyHtoDAsync, reserved_, host, bytes, stream_);
      CU(cuStreamSynchronize, stream_);
    }
  }

  void read(void *host, size_t bytes, size_t count) override {
    const CurrentContext current(context_);
    for (size_t i = 0; i < count; i++) CU(cuMemcpyDtoH, host, reserved_, bytes);
  }

  Work record(const Work &work) override {
    const CurrentContext current(context_);
    CUgraph graph = nullptr;
    CU(cuStreamBeginCapture, stream_, CU_STREAM_CAPTURE_MODE_RELAXED);
    work();
    CU(cuStreamEndCapture, stream_, &graph);
    size_t nodes = 0;
    CU(cuGraphGetNodes, graph, nullptr, &nodes);
    if (nodes == 0) throw std::runtime_error("the recorded work went to another stream");

    CUgraphExec instance = nullptr;
    CU(cuGraphInstantiateWithFlags, &instance, graph, 0);
    const std::shared_ptr<CUgraphExec_st> owner(instance, [context = context_](CUgraphExec old) {
      const CurrentContext destroying(context);
      CU_OR_WARN(cuGraphExecDestroy, old);
    });
    CU(cuGraphDestroy, graph);
    CU(cuGraphUpload, instance, stream_);
    return [this, owner] {
      const CurrentContext launching(context_);
      CU(cuGraphLaunch, owner.get(), stream_);
    };
  }

  double device_seconds(const Work &work) override {
    const CurrentContext current(context_);
    CU(cuEventRecord, start_, stream_);
    work();
    CU(cuEventRecord, end_, stream_);
    CU(cuEventSynchronize, end_);
    float milliseconds = 0;
    CU(cuEventElapsedTime, &milliseconds, start_, end_);
    return milliseconds * 1e-3;
  }

private:
  CUstream stream_;
  CUcontext context_ = nullptr;
  CUfunction axpby_ = nullptr;
  CUdeviceptr x_ = 0, y_ = 0, reserved_ = 0;
  CUevent start_ = nullptr, end_ = nullptr;
};

} // namespace

std::string cuda_architecture(const Device &device) {
  return "sm_" + std::to_string(device.number(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR)) +
         std::to_string(device.number(GA_DEVICE_COMPUTE_CAPABILITY_MINOR));
}

std::unique_ptr<Driver> open_cuda_driver(const Device &device) {
  return std::make_unique<CudaDriver>(device);
}

} // namespace bench
