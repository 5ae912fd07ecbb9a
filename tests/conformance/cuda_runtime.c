/** @file Agreement with the CUDA runtime, and life beside it in one process. */
#include "harness/harness.h"

#ifdef HAVE_CUDA_RUNTIME
#include "cuda_driver.h"

#include <cuda_runtime_api.h>

static int ordinal(void) {
  skip_unless(on_cuda(), "it compares with the CUDA runtime");
  return (int)strtol(device_id + strlen("cuda"), NULL, 10);
}

static void use_runtime(void) { CUDA(cudaSetDevice(ordinal())); }

static int runtime_attribute(enum cudaDeviceAttr id) {
  int value = 0;
  CUDA(cudaDeviceGetAttribute(&value, id, ordinal()));
  return value;
}

TEST(properties_match_the_runtimes) {
  use_runtime();
  struct cudaDeviceProp p;
  int least = 0;
  int greatest = 0;
  CUDA(cudaGetDeviceProperties(&p, ordinal()));
  CUDA(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  const int64_t expected[][2] = {
      {GA_DEVICE_KIND, GA_KIND_GPU},
      {GA_DEVICE_COMPUTE_CAPABILITY_MAJOR, p.major},
      {GA_DEVICE_COMPUTE_CAPABILITY_MINOR, p.minor},
      {GA_DEVICE_GLOBAL_MEMORY, (int64_t)p.totalGlobalMem},
      {GA_DEVICE_CONSTANT_MEMORY, (int64_t)p.totalConstMem},
      {GA_DEVICE_SHARED_MEMORY_PER_BLOCK, (int64_t)p.sharedMemPerBlockOptin},
      {GA_DEVICE_SHARED_MEMORY_PER_MULTIPROCESSOR, (int64_t)p.sharedMemPerMultiprocessor},
      {GA_DEVICE_REGISTERS_PER_BLOCK, p.regsPerBlock},
      {GA_DEVICE_REGISTERS_PER_MULTIPROCESSOR, p.regsPerMultiprocessor},
      {GA_DEVICE_WARP_SIZE, p.warpSize},
      {GA_DEVICE_MAX_THREADS_PER_BLOCK, p.maxThreadsPerBlock},
      {GA_DEVICE_MAX_THREADS_PER_MULTIPROCESSOR, p.maxThreadsPerMultiProcessor},
      {GA_DEVICE_MAX_BLOCKS_PER_MULTIPROCESSOR, p.maxBlocksPerMultiProcessor},
      {GA_DEVICE_MAX_BLOCK_X, p.maxThreadsDim[0]},
      {GA_DEVICE_MAX_BLOCK_Y, p.maxThreadsDim[1]},
      {GA_DEVICE_MAX_BLOCK_Z, p.maxThreadsDim[2]},
      {GA_DEVICE_MAX_GRID_X, p.maxGridSize[0]},
      {GA_DEVICE_MAX_GRID_Y, p.maxGridSize[1]},
      {GA_DEVICE_MAX_GRID_Z, p.maxGridSize[2]},
      {GA_DEVICE_MAX_TEXTURE_1D, p.maxTexture1D},
      {GA_DEVICE_MAX_TEXTURE_2D_WIDTH, p.maxTexture2D[0]},
      {GA_DEVICE_MAX_TEXTURE_2D_HEIGHT, p.maxTexture2D[1]},
      {GA_DEVICE_MAX_TEXTURE_3D_WIDTH, p.maxTexture3D[0]},
      {GA_DEVICE_MAX_TEXTURE_3D_HEIGHT, p.maxTexture3D[1]},
      {GA_DEVICE_MAX_TEXTURE_3D_DEPTH, p.maxTexture3D[2]},
      {GA_DEVICE_TEXTURE_ALIGNMENT, (int64_t)p.textureAlignment},
      {GA_DEVICE_MAX_PITCH, (int64_t)p.memPitch},
      {GA_DEVICE_CLOCK_KHZ, runtime_attribute(cudaDevAttrClockRate)},
      {GA_DEVICE_MEMORY_CLOCK_KHZ, runtime_attribute(cudaDevAttrMemoryClockRate)},
      {GA_DEVICE_MEMORY_BUS_BITS, p.memoryBusWidth},
      {GA_DEVICE_L2_CACHE_SIZE, p.l2CacheSize},
      {GA_DEVICE_MULTIPROCESSORS, p.multiProcessorCount},
      {GA_DEVICE_COMPUTE_MODE, runtime_attribute(cudaDevAttrComputeMode)},
      {GA_DEVICE_COPY_OVERLAP, runtime_attribute(cudaDevAttrGpuOverlap)},
      {GA_DEVICE_CONCURRENT_KERNELS, p.concurrentKernels},
      {GA_DEVICE_ASYNC_ENGINES, p.asyncEngineCount},
      {GA_DEVICE_ECC, p.ECCEnabled},
      {GA_DEVICE_PCI_DOMAIN, p.pciDomainID},
      {GA_DEVICE_PCI_BUS, p.pciBusID},
      {GA_DEVICE_PCI_DEVICE, p.pciDeviceID},
      {GA_DEVICE_TCC_DRIVER, p.tccDriver},
      {GA_DEVICE_KERNEL_TIMEOUT, runtime_attribute(cudaDevAttrKernelExecTimeout)},
      {GA_DEVICE_INTEGRATED, p.integrated},
      {GA_DEVICE_MAPPED_HOST_MEMORY, p.canMapHostMemory},
      {GA_DEVICE_UNIFIED_ADDRESSING, p.unifiedAddressing},
      {GA_DEVICE_MANAGED_MEMORY, p.managedMemory},
      {GA_DEVICE_STREAM_PRIORITIES, p.streamPrioritiesSupported},
      {GA_DEVICE_MAX_STREAM_PRIORITY, least - greatest},
      {GA_DEVICE_GLOBAL_L1_CACHE, p.globalL1CacheSupported},
      {GA_DEVICE_LOCAL_L1_CACHE, p.localL1CacheSupported},
      {GA_DEVICE_MULTI_GPU_BOARD, p.isMultiGpuBoard},
      {GA_DEVICE_MULTI_GPU_BOARD_GROUP, p.multiGpuBoardGroupID},
      {GA_DEVICE_COOPERATIVE_LAUNCH, p.cooperativeLaunch},
      {GA_DEVICE_DOUBLE_PRECISION, 1}};
  int differences = 0;
  const char *name = NULL;
  for (size_t i = 0; i < COUNT(expected); i++) {
    const int id = (int)expected[i][0];
    OK(gpudevice_property_name(id, &name));
    if (property(id) == expected[i][1]) continue;
    printf("%s is %ld, not %ld\n", name, property(id), expected[i][1]);
    differences++;
  }
  assert_int_equal(differences, 0);
  OK(gpudevice_property(device, GA_DEVICE_NAME, NULL, &name));
  assert_string_equal(name, p.name);
  assert_in_range(property(GA_DEVICE_FREE_MEMORY), 1, p.totalGlobalMem - 1);
}

TEST(limits_flags_and_priorities_reach_the_runtime) {
  use_runtime();
  size_t stack = 0;
  unsigned int flags = 0;
  OK(gpucontext_set_setting(context, GA_SETTING_STACK_SIZE, 2 * KIB));
  CUDA(cudaDeviceGetLimit(&stack, cudaLimitStackSize));
  assert_int_equal(stack, 2 * KIB);
  OK(gpudevice_set_flags(device, GA_DEVICE_FLAG_WAIT_YIELD));
  CUDA(cudaGetDeviceFlags(&flags));
  assert_int_equal(flags & cudaDeviceScheduleMask, cudaDeviceScheduleYield);

  gpustream *urgent = NULL;
  void *native = NULL;
  int priorities[2];
  OK(gpustream_new(&urgent, context, (int)property(GA_DEVICE_MAX_STREAM_PRIORITY)));
  OK(gpustream_native(urgent, &native));
  CUDA(cudaStreamGetPriority(native, &priorities[0]));
  CUDA(cudaDeviceGetStreamPriorityRange(&(int){0}, &priorities[1]));
  gpustream_release(urgent);
  assert_int_equal(priorities[0], priorities[1]);
}

TEST(default_stream_is_ordered_with_the_null_stream) {
  use_runtime();
  gpudata *out = zeros(4);
  uint32_t got = 0;
  blend_after(0.05, buffer_of(UINT(6), 4), out, NULL);
  CUDA(cudaMemcpy(&got, native_memory(out), 4, cudaMemcpyDeviceToHost));
  assert_int_equal(got, 7);
}

static void check_current_context_stays(CUcontext expected) {
  CUcontext current = NULL;
  gpudata *out = zeros(4);
  blend_after(0, out, out, ORDER(.stream = new_stream()));
  assert_int_equal(first_word(out), 1);
  run_deferred();
  DRIVER(cuCtxGetCurrent, &current);
  assert_ptr_equal(current, expected);
}

TEST(callers_current_context_is_left_as_it_was) {
  CUcontext own = NULL;
  const int index = ordinal();
  DRIVER(cuCtxSetCurrent, NULL);
  check_current_context_stays(NULL);
  CUDA(
      ((CUresult(*)(CUcontext *, unsigned int, CUdevice))driver("cuCtxCreate_v2"))(&own, 0, index));
  check_current_context_stays(own);
  DRIVER(cuCtxDestroy, own);
}

static bool primary_context_is_active(int index) {
  int active = -1;
  DRIVER(cuDevicePrimaryCtxGetState, index, UINT(0), &active);
  return active;
}

CHILD(lists_devices_with_no_context) {
  gpudevice *first = NULL;
  OK(gpudevice_find(&first, "cuda0"));
  for (int id = 0; id <= GA_DEVICE_DOUBLE_PRECISION; id++)
    if (id != GA_DEVICE_FREE_MEMORY && id != GA_DEVICE_MAX_STREAM_PRIORITY)
      OK(gpudevice_property(first, id, &(int64_t){0}, NULL));
  assert_false(primary_context_is_active(0));
}

TEST(listing_devices_makes_no_context) {
  ordinal();
  finish_child(start_tests(HOST, LIST("lists_devices_with_no_context"), NULL));
}

CHILD(resets_alone) {
  zeros(4);
  assert_true(primary_context_is_active(ordinal()));
  OK(gpudevice_reset(device));
  assert_false(primary_context_is_active(ordinal()));
  close_context();
}

TEST(reset_lets_go_of_the_primary_context) {
  ordinal();
  RUN_CHILD("resets_alone");
}

TEST(reset_frees_our_memory_and_leaves_the_runtimes) {
  use_runtime();
  void *theirs = NULL;
  uint32_t got = 0;
  CUDA(cudaMalloc(&theirs, 4));
  CUDA(cudaMemcpy(theirs, UINT(77), 4, cudaMemcpyHostToDevice));
  void *ours = native_memory(buffer_of(NULL, 64 * MIB));
  struct cudaPointerAttributes attributes;
  CUDA(cudaPointerGetAttributes(&attributes, ours));
  assert_int_equal(attributes.type, cudaMemoryTypeDevice);

  OK(gpudevice_reset(device));
  close_context();
  CUDA(cudaPointerGetAttributes(&attributes, ours));
  assert_int_equal(attributes.type, cudaMemoryTypeUnregistered);
  CUDA(cudaMemcpy(&got, theirs, 4, cudaMemcpyDeviceToHost));
  assert_int_equal(got, 77);
  CUDA(cudaFree(theirs));
}
#else
TEST(library_agrees_with_the_cuda_runtime) {
  skip_unless(false, "the suite was built without the CUDA runtime");
}
#endif
