/** @file The functions of gpuarray_get_extension(), beside the vendor's own API. */
#include "harness/harness.h"

static const char *message(void) { return gpucontext_error(NULL, GA_VALUE_ERROR); }
static void release_buffer(void *buffer) { gpudata_release(buffer); }

/** Triples a word of any context, and adds 1, with a kernel. */
static void triple(gpudata *word) {
  GpuKernel *k = empty_kernel();
  gpucontext *ctx = gpudata_context(word);
  gpudata *zero = gpudata_alloc(ctx, 4, UINT(0), GA_BUFFER_INIT, NULL);
  OK(GpuKernel_init(k, ctx, 1, LIST(read_file(data_file("basic.cl"), NULL)), NULL, "blend", 3,
                    (int[]){GA_UINT, GA_BUFFER, GA_BUFFER}, 0, NULL));
  OK(call_once(k, ARGS(UINT(0), zero, word)));
  gpudata_release(zero);
  GpuKernel_clear(k);
}

HOST_TEST(every_extension_is_known_before_there_is_a_context) {
  for (const char **name = LIST("cuda_enter", "cuda_exit", "cuda_make_ctx", "cuda_get_stream",
                                "cuda_make_buf", "cuda_get_sz", "cuda_wait", "cuda_record",
                                "cuda_get_ipc_handle", "cuda_open_ipc_handle", "cl_make_ctx",
                                "cl_get_stream", "cl_make_buf", "cl_get_buf");
       *name; name++)
    CHECK(gpuarray_get_extension(*name), "%s is missing", *name);
  assert_null(gpuarray_get_extension("cuda"));
  assert_null(gpuarray_get_extension(NULL));
}

#define EXTENSION(result, name, ...)                                                               \
  result (*name)(__VA_ARGS__) = __extension__(result(*)(__VA_ARGS__)) gpuarray_get_extension(#name)

TEST(extension_of_another_backend_is_refused) {
  EXTENSION(void *, cl_get_stream, gpucontext *);
  EXTENSION(void *, cuda_get_stream, gpucontext *);
  assert_null((on_cuda() ? cl_get_stream : cuda_get_stream)(context));
  CONTAINS(message(), on_cuda() ? "for opencl" : "for cuda", device_id);
  assert_null((on_cuda() ? cuda_get_stream : cl_get_stream)(NULL));
  CONTAINS(message(), "NULL");
}

#ifdef HAVE_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

TEST(opencl_context_and_memory_of_the_caller_are_shared) {
  skip_unless(on_opencl(), "these extensions are OpenCL's");
  EXTENSION(gpucontext *, cl_make_ctx, cl_context, int);
  EXTENSION(cl_command_queue, cl_get_stream, gpucontext *);
  EXTENSION(gpudata *, cl_make_buf, gpucontext *, cl_mem);
  EXTENSION(cl_mem, cl_get_buf, gpudata *);

  cl_device_id card = NULL;
  clGetCommandQueueInfo(cl_get_stream(context), CL_QUEUE_DEVICE, sizeof(void *), (void *)&card,
                        NULL);
  cl_context native = clCreateContext(NULL, 1, &card, NULL, NULL, NULL);
  cl_mem memory = clCreateBuffer(native, CL_MEM_COPY_HOST_PTR, 4, UINT(5), NULL);
  assert_null(cl_make_ctx(NULL, 0));
  assert_null(cl_make_buf(context, NULL));
  assert_null(cl_make_buf(context, memory));
  CONTAINS(message(), "context");

  gpucontext *ctx = cl_make_ctx(native, 0);
  gpudata *word = defer(release_buffer, cl_make_buf(ctx, memory));
  CHECK(word, "%s", message());
  cl_command_queue queue = cl_get_stream(ctx);
  gpucontext_deref(ctx);
  clReleaseMemObject(memory);
  clReleaseContext(native);

  uint32_t result = 0;
  triple(word);
  assert_ptr_equal(cl_get_buf(word), memory);
  assert_int_equal(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, 4, &result, 0, NULL, NULL), 0);
  assert_int_equal(result, 16);
  FAILS(gpudata_read(host_memory(8), word, 0, 8), GA_VALUE_ERROR);
}
#endif

#ifdef HAVE_CUDA_RUNTIME
#include "cuda_driver.h"

#include <gpuarray/ext_cuda.h>

static void use_cuda(void) {
  skip_unless(on_cuda(), "these extensions are CUDA's");
  setup_ext_cuda();
}

static CUcontext current(void) {
  CUcontext found = NULL;
  DRIVER(cuCtxGetCurrent, &found);
  return found;
}

static CUcontext new_native_context(void) {
  CUcontext made = NULL;
  const CUdevice card = (CUdevice)strtol(device_id + strlen("cuda"), NULL, 10);
  // Later versions of this function take more arguments.
  CUDA(((CUresult(*)(CUcontext *, unsigned, CUdevice))driver("cuCtxCreate_v2"))(&made, 0, card));
  DRIVER(cuCtxPopCurrent, &made);
  return made;
}

TEST(cuda_enter_and_exit_nest) {
  use_cuda();
  CUcontext before = current();
  cuda_enter(context);
  CUcontext inside = current();
  assert_non_null(inside);
  cuda_enter(context);
  assert_int_equal(first_word(buffer_of(UINT(3), 4)), 3);
  cuda_exit(context);
  assert_ptr_equal(current(), inside);
  cuda_exit(context);
  assert_ptr_equal(current(), before);
  cuda_exit(context);
  CONTAINS(message(), "has not entered");
}

TEST(cuda_context_and_memory_of_the_caller_are_shared) {
  use_cuda();
  assert_null(cuda_make_ctx(NULL, 0));
  CUcontext native = new_native_context();
  gpucontext *ctx = cuda_make_ctx(native, GPUARRAY_CUDA_CTX_NOFREE);
  CHECK(ctx, "%s", message());
  CUdeviceptr address = 0;
  cuda_enter(ctx);
  assert_ptr_equal(current(), native);
  DRIVER(cuMemAlloc, &address, 8);
  DRIVER(cuMemsetD32, address, 5, 2);
  cuda_exit(ctx);

  // The second context owns the CUcontext, and finds that the first left it and its memory alone.
  for (uint32_t turn = 0; turn < 2; turn++) {
    if (turn) ctx = cuda_make_ctx(native, 0);
    gpudata *word = cuda_make_buf(ctx, address + 4, 4);
    CHECK(word, "%s", message());
    gpucontext_deref(ctx);
    assert_int_equal(cuda_get_sz(word), 4);
    triple(word);
    assert_int_equal(first_word(word), turn ? 49 : 16);
    gpudata_release(word);
  }
}

TEST(cuda_wait_and_record_order_the_callers_work) {
  use_cuda();
  gpustream *other = new_stream();
  gpudata *in = buffer_of(UINT(6), 4);
  gpudata *out = zeros(4);
  blend_after(0.1, in, out, ORDER(.stream = other));
  cuda_enter(context);
  OK(cuda_wait(out, GPUARRAY_CUDA_WAIT_READ));
  OK(cuda_wait(in, GPUARRAY_CUDA_WAIT_WRITE));
  blend_after(0.1, zeros(4), zeros(4), NULL);
  DRIVER(cuMemcpyDtoDAsync, (CUdeviceptr)native_memory(in), (CUdeviceptr)native_memory(out), 4,
         cuda_get_stream(context));
  OK(cuda_record(out, GPUARRAY_CUDA_WAIT_READ));
  OK(cuda_record(in, GPUARRAY_CUDA_WAIT_WRITE));
  cuda_exit(context);
  blend_after(0, in, out, ORDER(.stream = other));
  assert_int_equal(first_word(out), 7 * 3 + 7 + 1);
}

CHILD(opens_an_ipc_handle) {
  use_cuda();
  GpuArrayIpcMemHandle *handle = (void *)read_file(scratch("handle"), NULL);
  assert_null(cuda_open_ipc_handle(context, handle, GIB));
  CONTAINS(message(), "IPC handle has");
  gpudata *word = defer(release_buffer, cuda_open_ipc_handle(context, handle, 4));
  CHECK(word, "%s", message());
  assert_int_equal(first_word(word), 7);
  triple(word);
}

TEST(another_process_reads_and_writes_through_an_ipc_handle) {
  use_cuda();
  GpuArrayIpcMemHandle handle = {0};
  assert_null(cuda_open_ipc_handle(context, &handle, 4));
  CONTAINS(message(), "IPC handle");
  gpudata *in = buffer_of(UINT(6), 4);
  gpudata *shared = zeros(8);
  FAILS(cuda_get_ipc_handle(view_of(shared, 4, 4), &handle), GA_VALUE_ERROR, "whole allocation");
  blend_after(0.1, in, shared, NULL);
  OK(cuda_get_ipc_handle(shared, &handle));
  write_bytes(scratch("handle"), &handle, sizeof handle);
  gpudevice *device = NULL;
  OK(gpudevice_find(&device, device_id));
  FAILS(gpudevice_reset(device), GA_INVALID_ERROR, "cannot be reset");
  RUN_CHILD("opens_an_ipc_handle");
  assert_int_equal(first_word(shared), 22);
}
#endif
