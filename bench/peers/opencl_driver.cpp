#include "axpby.hpp"
#include "peers/driver.hpp"
#include "peers/shared_library.hpp"

#include <CL/cl.h>

namespace bench {
namespace {

const SharedLibrary &opencl() {
  static const SharedLibrary library("libOpenCL.so.1");
  return library;
}

void check_opencl(const char *call, cl_int code) {
  if (code != CL_SUCCESS)
    throw std::runtime_error(std::string(call) + ": error " + std::to_string(code));
}

#define CL(name, ...) check_opencl(#name, BENCH_CALL(opencl(), name, __VA_ARGS__))

/// For the calls that return a handle, and give their code through the last parameter.
#define CL_CREATE(name, ...)                                                                       \
  [&] {                                                                                            \
    cl_int code = CL_SUCCESS;                                                                      \
    const auto handle = BENCH_CALL(opencl(), name, __VA_ARGS__, &code);                            \
    check_opencl(#name, code);                                                                     \
    return handle;                                                                                 \
  }()

class OpenclDriver final : public Driver {
public:
  explicit OpenclDriver(const Device &device)
      : stream_(device.stream()), queue_(static_cast<cl_command_queue>(device.native_stream())) {
    cl_device_id id = nullptr;
    CL(clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT, sizeof(cl_context), &context_, nullptr);
    CL(clGetCommandQueueInfo, queue_, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, nullptr);
    const std::string text = read_text(resource("kernels/axpby.cl"));
    const char *source = text.c_str();
    cl_program program = CL_CREATE(clCreateProgramWithSource, context_, 1, &source, nullptr);
    CL(clBuildProgram, program, 1, &id, "", nullptr, nullptr);
    axpby_ = CL_CREATE(clCreateKernel, program, "axpby");
    for (cl_mem *buffer : {&x_, &y_}) {
      std::vector<float> values(Axpby::size, buffer == &x_ ? 1 : 0);
      *buffer = CL_CREATE(clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR,
                          values.size() * sizeof(float), values.data());
    }
  }

  const char *launch_name() const override { return "set and enqueue"; }

  void queue(size_t count) override {
    const cl_uint n = Axpby::size;
    const float a = 1, b = 1;
    const size_t threads = n;
    for (size_t i = 0; i < count; i++) {
      CL(clSetKernelArg, axpby_, 0, sizeof n, &n);
      CL(clSetKernelArg, axpby_, 1, sizeof a, &a);
      CL(clSetKernelArg, axpby_, 2, sizeof(cl_mem), &x_);
      CL(clSetKernelArg, axpby_, 3, sizeof b, &b);
      CL(clSetKernelArg, axpby_, 4, sizeof(cl_mem), &y_);
      CL(clEnqueueNDRangeKernel, queue_, axpby_, 1, nullptr, &threads, &threads, 0, nullptr,
         nullptr);
    }
  }

  void wait() override { CL(clFinish, queue_); }

  size_t launches_run() override {
    float count = 0;
    CL(clEnqueueReadBuffer, queue_, y_, CL_TRUE, 0, sizeof count, &count, 0, nullptr, nullptr);
    return static_cast<size_t>(count);
  }

  void reserve(size_t bytes) override {
    reserved_ = CL_CREATE(clCreateBuffer, context_, CL_MEM_READ_WRITE, bytes, nullptr);
  }

  void write(const void *host, size_t bytes, size_t count) override {
    for (size_t i = 0; i < count; i++) {
      CL(clEnqueueWriteBuffer, queue_, reserved_, CL_FALSE, 0, bytes, host, 0, nullptr, nullptr);
      wait();
    }
  }

  void read(void *host, size_t bytes, size_t count) override {
    for (size_t i = 0; i < count; i++)
      CL(clEnqueueReadBuffer, queue_, reserved_, CL_TRUE, 0, bytes, host, 0, nullptr, nullptr);
  }

  Work record(const Work &work) override { return work; }

  double device_seconds(const Work &work) override {
    const auto start = make<Event>(gpuevent_record, stream_);
    work();
    const auto end = make<Event>(gpuevent_record, stream_);
    double elapsed = 0;
    check(gpuevent_elapsed(start.get(), end.get(), &elapsed));
    return elapsed;
  }

private:
  gpustream *stream_;
  cl_command_queue queue_;
  cl_context context_ = nullptr;
  cl_kernel axpby_ = nullptr;
  cl_mem x_ = nullptr, y_ = nullptr, reserved_ = nullptr;
};

} // namespace

std::unique_ptr<Driver> open_opencl_driver(const Device &device) {
  return std::make_unique<OpenclDriver>(device);
}

} // namespace bench
