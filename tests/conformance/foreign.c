/** @file Memory and streams that the caller made with the vendor's own API. */
#include "harness/harness.h"

/** The few calls of a vendor that the tests need. */
typedef struct {
  void *(*new_stream)(void);
  void (*free_stream)(void *stream);
  void *(*new_word)(void);
  void (*free_word)(void *memory);
  void (*write)(void *stream, void *memory, uint32_t value);
  uint32_t (*read)(void *stream, void *memory);
} Vendor;

#ifdef HAVE_CUDA_RUNTIME
#include "cuda_driver.h"

static CUdevice card(void) { return (CUdevice)strtol(device_id + strlen("cuda"), NULL, 10); }

static void leave_primary_context(void *unused) {
  (void)unused;
  DRIVER(cuCtxPopCurrent, &(CUcontext){NULL});
  DRIVER(cuDevicePrimaryCtxRelease, card());
}

/** Until the test ends, as the CUDA runtime would. */
static void enter_primary_context(void) {
  CUcontext primary = NULL;
  DRIVER(cuDevicePrimaryCtxRetain, &primary, card());
  DRIVER(cuCtxPushCurrent, primary);
  defer(leave_primary_context, NULL);
}

static void *cuda_new_stream(void) {
  CUstream stream = NULL;
  enter_primary_context();
  DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return stream;
}

static void *cuda_new_word(void) {
  CUdeviceptr memory = 0;
  DRIVER(cuMemAlloc, &memory, 4);
  return (void *)memory;
}

static void cuda_free_stream(void *stream) { DRIVER(cuStreamDestroy, stream); }
static void cuda_free_word(void *memory) { DRIVER(cuMemFree, (CUdeviceptr)memory); }

static void cuda_write(void *stream, void *memory, uint32_t value) {
  DRIVER(cuMemcpyHtoDAsync, (CUdeviceptr)memory, &value, 4, stream);
  DRIVER(cuStreamSynchronize, stream);
}

static uint32_t cuda_read(void *stream, void *memory) {
  uint32_t value = 0;
  DRIVER(cuMemcpyDtoHAsync, &value, (CUdeviceptr)memory, 4, stream);
  DRIVER(cuStreamSynchronize, stream);
  return value;
}

static const Vendor cuda = {cuda_new_stream, cuda_free_stream, cuda_new_word,
                            cuda_free_word,  cuda_write,       cuda_read};
#else
static const Vendor cuda;
#endif

#ifdef HAVE_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static void *queue_property(cl_command_queue_info id) {
  gpustream *stream = NULL;
  void *queue = NULL;
  void *value = NULL;
  OK(gpucontext_stream(context, &stream));
  OK(gpustream_native(stream, &queue));
  assert_int_equal(clGetCommandQueueInfo(queue, id, sizeof value, (void *)&value, NULL), 0);
  return value;
}

static void *opencl_new_stream(void) {
  return clCreateCommandQueue(queue_property(CL_QUEUE_CONTEXT), queue_property(CL_QUEUE_DEVICE), 0,
                              NULL);
}

static void *opencl_new_word(void) {
  return clCreateBuffer(queue_property(CL_QUEUE_CONTEXT), CL_MEM_READ_WRITE, 4, NULL, NULL);
}

static void opencl_free_stream(void *stream) { clReleaseCommandQueue(stream); }
static void opencl_free_word(void *memory) { clReleaseMemObject(memory); }

static void opencl_write(void *stream, void *memory, uint32_t value) {
  assert_int_equal(clEnqueueWriteBuffer(stream, memory, CL_TRUE, 0, 4, &value, 0, NULL, NULL), 0);
  assert_int_equal(clFinish(stream), 0);
}

static uint32_t opencl_read(void *stream, void *memory) {
  uint32_t value = 0;
  assert_int_equal(clEnqueueReadBuffer(stream, memory, CL_TRUE, 0, 4, &value, 0, NULL, NULL), 0);
  return value;
}

static const Vendor opencl = {opencl_new_stream, opencl_free_stream, opencl_new_word,
                              opencl_free_word,  opencl_write,       opencl_read};
#else
static const Vendor opencl;
#endif

static const Vendor *vendor(void) {
  skip_unless(on_cuda() || on_opencl(), "the device has no vendor");
  const Vendor *own = on_cuda() ? &cuda : &opencl;
  skip_unless(own->read != NULL, "the suite was built without this vendor's SDK");
  return own;
}

static void *foreign_stream(void) { return defer(vendor()->free_stream, vendor()->new_stream()); }

static void release_wrapper(void *stream) { gpustream_release(stream); }

static gpustream *wrapped(void *native) {
  gpustream *stream = NULL;
  OK(gpustream_wrap(&stream, context, native));
  return defer(release_wrapper, stream);
}

TEST(first_word_of_a_buffer_is_the_drivers_handle) {
  gpudata *buffer = buffer_of(UINT(7), 4);
  OK(gpudata_sync(buffer));
  assert_int_equal(vendor()->read(foreign_stream(), native_memory(buffer)), 7);
}

TEST(work_runs_on_a_wrapped_stream) {
  void *native = foreign_stream();
  gpustream *stream = wrapped(native);
  gpudata *out = zeros(4);
  void *unwrapped = NULL;
  OK(gpustream_native(stream, &unwrapped));
  assert_ptr_equal(unwrapped, native);
  blend_after(0.05, buffer_of(UINT(6), 4), out, ORDER(.stream = stream));
  assert_int_equal(vendor()->read(native, native_memory(out)), 7);
}

TEST(foreign_work_is_ordered_once_it_is_declared) {
  void *native = foreign_stream();
  gpustream *stream = wrapped(native);
  gpudata *in = buffer_of(UINT(6), 4);
  gpudata *out = zeros(4);
  blend_after(0.1, in, out, ORDER(.stream = new_stream()));
  OK(gpudata_use(in, stream, 1));
  vendor()->write(native, native_memory(in), 100);
  OK(gpudata_use(in, stream, 1));
  blend_after(0.1, in, out, NULL);
  OK(gpudata_use(out, stream, 0));
  assert_int_equal(vendor()->read(native, native_memory(out)), 7 * 3 + 101);
}

static void note_release(void *callback) { on_callback(callback, GA_NO_ERROR); }

TEST(wrapped_memory_goes_back_to_its_owner_after_its_work) {
  void *native = foreign_stream();
  void *memory = defer(vendor()->free_word, vendor()->new_word());
  Callback *released = new_callback();
  gpudata *buffer = NULL;
  vendor()->write(native, memory, 2);
  FAILS(gpudata_wrap(&buffer, context, memory, 4, GA_BUFFER_INIT, note_release, released),
        GA_VALUE_ERROR);
  OK(gpudata_wrap(&buffer, context, memory, 4, 0, note_release, released));
  blend_after(A_WHILE, zeros(4), buffer, ORDER(.stream = new_stream()));
  gpudata_release(buffer);
  await_callback(released);
  assert_int_equal(vendor()->read(native, memory), 7);
}
