/** @file Each check of the fake fires on a wrong call, and not on its right neighbour. */
#include "harness/harness.h"

#include <cuda.h>
#include <dlfcn.h>
#include <gpuarray/backend.h>
#include <sys/resource.h>

#define CUDA(call) assert_int_equal(call, CUDA_SUCCESS)

static CUcontext primary;
static CUstream one, other, blocking;
static CUevent event;
static CUdeviceptr memory;
static CUmodule module;

static void start_driver(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  CUDA(cuInit(0));
  CUDA(cuDevicePrimaryCtxRetain(&primary, 0));
  CUDA(cuCtxPushCurrent(primary));
  CUDA(cuStreamCreate(&one, CU_STREAM_NON_BLOCKING));
  CUDA(cuStreamCreate(&other, CU_STREAM_NON_BLOCKING));
  CUDA(cuStreamCreate(&blocking, CU_STREAM_DEFAULT));
  CUDA(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  CUDA(cuMemAlloc(&memory, 64));
}

/** What comes before it in a test is right, and must pass. */
static void now_wrongly(void) { puts("The next call is wrong."); }

static void check_it_fires(const char *child_name, const char *words) {
  const Child child =
      start_child(child_name, LIST("FAKE_CUDA_CARDS=90 90", "FAKE_CUDA_EXIT_TRIES=0"));
  const int status = child_status(child);
  CONTAINS(read_file(child.log, NULL), "The next call is wrong.", "fake CUDA: ", words);
  assert_int_not_equal(status, 0);
}

#define FIRES(name, words)                                                                         \
  static void name##_body(void);                                                                   \
  CHILD(name##_child) { start_driver(), name##_body(); }                                           \
  HOST_TEST(name) { check_it_fires(#name "_child", words); }                                       \
  static void name##_body(void)

/** The call is the wrong one. */
#define WRONG(call) (now_wrongly(), (void)(call))

static CUresult fill(CUstream stream) { return cuMemsetD8Async(memory, 1, 64, stream); }

static CUresult read_back(CUstream stream) {
  static char bytes[64];
  return cuMemcpyDtoHAsync(bytes, memory, sizeof bytes, stream);
}

static void enter_second_card(void) {
  CUcontext second = NULL;
  CUDA(cuDevicePrimaryCtxRetain(&second, 1));
  CUDA(cuCtxPushCurrent(second));
}

/** `size` counts what follows the cubin in a saved program too. */
static const char *cubin_of(const char *file, size_t *size) {
  OK(gpuprogram_save(build_file(file), scratch("program")));
  const char *saved = read_file(scratch("program"), size);
  const char *cubin = memmem(saved, *size, "\177ELF", 4);
  *size -= (size_t)(cubin - saved);
  return cubin;
}

static CUfunction function_of(const char *file, const char *name) {
  CUfunction function = NULL;
  CUDA(cuModuleLoadDataEx(&module, cubin_of(file, SIZE(0)), 0, NULL, NULL));
  CUDA(cuModuleGetFunction(&function, module, name));
  return function;
}

static CUfunction add(void) { return function_of("basic.cl", "add"); }
static CUfunction bounded(void) { return function_of("native.cu", "bounded"); }

static CUresult launch(CUfunction function, unsigned grid_y, unsigned block, unsigned shared,
                       CUstream stream) {
  return cuLaunchKernel(function, 1, grid_y, 1, block, 1, 1, shared, stream,
                        ARGS(SIZE(16), SIZE(1), &memory), NULL);
}

FIRES(call_with_no_context, "cuMemAlloc: no context is current") {
  CUDA(cuCtxPopCurrent(NULL));
  WRONG(cuMemAlloc(&memory, 1));
}

FIRES(call_in_another_context, "the stream belongs to a context that is not current") {
  enter_second_card();
  WRONG(fill(one));
}

FIRES(launch_on_a_stream_of_another_context, "different contexts") {
  enter_second_card();
  WRONG(launch(add(), 1, 1, 0, one));
}

FIRES(context_popped_twice, "cuCtxPopCurrent: no context") {
  CUDA(cuCtxPopCurrent(NULL));
  WRONG(cuCtxPopCurrent(NULL));
}

FIRES(context_released_twice, "more often than retained") { WRONG(cuDevicePrimaryCtxRelease(1)); }

FIRES(stream_used_after_it_is_destroyed, "was destroyed") {
  CUDA(cuStreamDestroy(one));
  WRONG(fill(one));
}

FIRES(event_destroyed_twice, "cuEventDestroy: the event") {
  CUDA(cuEventDestroy(event));
  WRONG(cuEventDestroy(event));
}

FIRES(function_used_after_its_module, "the function") {
  CUfunction function = add();
  CUDA(cuModuleUnload(module));
  WRONG(launch(function, 1, 1, 0, one));
}

FIRES(memory_freed_twice, "was freed") {
  CUDA(cuMemFree(memory));
  WRONG(cuMemFree(memory));
}

FIRES(memory_freed_by_the_wrong_call, "another call frees") {
  WRONG(cuMemFreeHost((void *)memory));
}

FIRES(freed_memory_given_to_a_kernel, "which was freed") {
  CUDA(cuMemFree(memory));
  WRONG(launch(bounded(), 1, 1, 0, one));
}

FIRES(leak_at_the_last_release,
      "cuDevicePrimaryCtxRelease: these leak: allocation (1) event (1) stream (3)") {
  WRONG(cuDevicePrimaryCtxRelease(0));
}

FIRES(leak_at_exit, "exit: these leak") { now_wrongly(); }

FIRES(allocation_of_no_bytes, "no bytes") { WRONG(cuMemAlloc(&memory, 0)); }

FIRES(copy_past_the_end, "past the end of an allocation of 64") {
  CUDA(cuMemcpyHtoDAsync(memory + 60, "1234", 4, one));
  WRONG(cuMemcpyHtoDAsync(memory + 60, "1234", 5, one));
}

FIRES(copy_onto_itself, "overlap") {
  CUDA(cuMemcpyAsync(memory, memory + 8, 8, one));
  WRONG(cuMemcpyAsync(memory, memory + 8, 9, one));
}

FIRES(grid_over_the_limit, "of the grid is 65536") {
  CUDA(launch(add(), 65535, 1, 0, one));
  WRONG(launch(add(), 65536, 1, 0, one));
}

FIRES(empty_grid, "of the grid is 0") { WRONG(launch(add(), 0, 1, 0, one)); }

FIRES(block_over_the_kernels_limit, "97 threads, and bounded allows 96") {
  CUDA(launch(bounded(), 1, 96, 0, one));
  WRONG(launch(bounded(), 1, 97, 0, one));
}

FIRES(shared_memory_without_opting_in, "has opted in to 49152") {
  CUfunction function = add();
  CUDA(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 49153));
  CUDA(launch(function, 1, 1, 49153, one));
  WRONG(launch(add(), 1, 1, 49153, one));
}

FIRES(opting_in_forgets_static_shared_memory, "and 40960 of static") {
  WRONG(cuFuncSetAttribute(function_of("shared_memory.cl", "reverse_both"),
                           CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 227 * 1024));
}

FIRES(cooperative_grid_that_is_not_resident, "264 can be resident") {
  void **args = ARGS(SIZE(0), UINT(0), &memory);
  CUDA(cuLaunchCooperativeKernel(add(), 264, 1, 1, 1024, 1, 1, 0, one, args));
  WRONG(cuLaunchCooperativeKernel(add(), 265, 1, 1, 1024, 1, 1, 0, one, args));
}

FIRES(launch_without_arguments, "argument 0 of add is missing") {
  WRONG(cuLaunchKernel(add(), 1, 1, 1, 1, 1, 1, 0, one, NULL, NULL));
}

static const ga_backend *watched_plugin(void) {
  void *plugin = dlopen(format("%s/cuda.so", setting("GPUARRAY_BACKEND_PATH")), RTLD_NOW);
  return ((const ga_backend *(*)(void))dlsym(plugin, "gpuarray_backend"))();
}

static int launch_through_the_plugin(size_t count, const size_t *sizes) {
  const ga_backend *plugin = watched_plugin();
  ga_context opened = NULL;
  OK(plugin->platform_count(UINT(0)));
  OK(plugin->context_open((ga_device){0, 0}, &opened));
  size_t size = 0;
  const char *cubin = cubin_of("basic.cl", &size);
  ga_module loaded = NULL;
  ga_function function = NULL;
  OK(plugin->module_load(opened, TARGET, cubin, size, &loaded));
  OK(plugin->function_get(opened, loaded, "add", 3, &function,
                          SIZED(ga_function_info, .registers = 0)));
  const int code = plugin->launch(
      opened, one,
      SIZED(ga_launch, .function = function, .nd = 1, .grid = {1, 1, 1}, .block = {1, 1, 1},
            .arg_count = count, .args = ARGS(SIZE(1), SIZE(1), &memory), .arg_sizes = sizes));
  plugin->context_close(opened);
  return code;
}

FIRES(too_few_arguments, "add has 3 parameters, and gets 2") {
  OK(launch_through_the_plugin(3, SIZES(8, 4, 8)));
  WRONG(launch_through_the_plugin(2, SIZES(8, 4)));
}

FIRES(argument_of_the_wrong_size, "parameter 1 of add has 4 bytes, and its argument 8") {
  WRONG(launch_through_the_plugin(3, SIZES(8, 8, 8)));
}

static int forget_to_pop(ga_context unused, ga_stream stream) {
  (void)unused, (void)stream;
  return cuCtxPushCurrent(primary);
}

static const void *empty_table(const char *name) {
  static void *const zeros[64];
  return name ? zeros : NULL;
}

/** With no FAKE_CUDA_PLUGIN, the plugin that is watched is this program. */
const ga_backend *gpuarray_backend(void) {
  static const ga_backend careless = {.table = empty_table, .stream_sync = forget_to_pop};
  return &careless;
}

FIRES(plugin_that_leaves_its_context_current, "did not leave the caller's context") {
  unsetenv("FAKE_CUDA_PLUGIN");
  WRONG(watched_plugin()->stream_sync(NULL, NULL));
}

FIRES(two_unordered_writes, "a fill writes bytes 0 to 32 of an allocation, and is not ordered") {
  CUDA(cuMemsetD8Async(memory, 1, 32, one));
  CUDA(cuMemsetD8Async(memory + 32, 1, 32, other));
  WRONG(fill(other));
}

FIRES(write_that_follows_only_one_of_two_readers, "not ordered after a copy to the host") {
  CUDA(read_back(one));
  CUDA(read_back(other));
  WRONG(fill(other));
}

FIRES(event_that_is_recorded_too_early, "not ordered after the kernel add, which writes") {
  CUDA(fill(one));
  CUDA(cuEventRecord(event, one));
  CUDA(cuStreamWaitEvent(other, event, 0));
  CUDA(launch(add(), 1, 16, 0, other));
  WRONG(read_back(one));
}

FIRES(null_stream_with_a_stream_that_does_not_block, "not ordered") {
  CUDA(fill(blocking));
  CUDA(fill(NULL));
  CUDA(fill(blocking));
  CUDA(cuStreamSynchronize(NULL));
  CUDA(fill(one));
  WRONG(fill(NULL));
}

FIRES(host_that_waits_for_the_wrong_stream, "not ordered") {
  CUDA(fill(one));
  CUDA(cuEventRecord(event, one));
  CUDA(cuEventQuery(event));
  CUDA(fill(other));
  CUDA(cuStreamSynchronize(one));
  WRONG(fill(one));
}

FIRES(wait_for_an_event_that_was_never_recorded, "never recorded") {
  WRONG(cuStreamWaitEvent(one, event, 0));
}

FIRES(time_of_an_event_without_timing, "without timing") {
  CUDA(cuEventRecord(event, one));
  WRONG(cuEventElapsedTime(&(float){0}, event, event));
}

FIRES(free_of_memory_that_work_still_uses, "cuMemFree: queued work may still use it: a fill") {
  CUDA(fill(one));
  WRONG(cuMemFree(memory));
}

FIRES(unload_of_a_module_that_work_still_uses, "cuModuleUnload: queued work may still use it") {
  CUDA(launch(add(), 1, 1, 0, one));
  WRONG(cuModuleUnload(module));
}

static CUresult add_fill(CUgraph graph, CUgraphNode *node, size_t dependencies) {
  const CUDA_MEMSET_NODE_PARAMS step = {.dst = memory, .elementSize = 1, .width = 64, .height = 1};
  return cuGraphAddMemsetNode(node, graph, &(CUgraphNode){*node}, dependencies, &step, primary);
}

FIRES(graph_with_unordered_steps, "does not follow") {
  CUgraph graph = NULL;
  CUgraphNode node = NULL;
  CUDA(cuGraphCreate(&graph, 0));
  CUDA(add_fill(graph, &node, 0));
  CUDA(add_fill(graph, &node, 1));
  WRONG(add_fill(graph, &node, 0));
}

FIRES(replay_after_its_memory_is_freed, "cuGraphLaunch: a fill uses") {
  CUgraph graph = NULL;
  CUgraphExec executable = NULL;
  CUDA(cuGraphCreate(&graph, 0));
  CUDA(add_fill(graph, &(CUgraphNode){NULL}, 0));
  CUDA(cuGraphInstantiateWithFlags(&executable, graph, 0));
  CUDA(cuGraphLaunch(executable, one));
  CUDA(cuCtxSynchronize());
  CUDA(cuMemFree(memory));
  WRONG(cuGraphLaunch(executable, one));
}

FIRES(function_that_the_fake_lacks, "cuMemAlloc@2000") {
  CUresult (*find)(const char *, CUresult (**)(void), int, cuuint64_t) =
      dlsym(RTLD_DEFAULT, "cuGetProcAddress");
  CUresult (*older)(void) = NULL;
  CUDA(find("cuMemAlloc", &older, 2000, 0));
  WRONG(older());
}

TEST(host_that_does_not_wait_gets_the_old_bytes) {
  gpudata *mapped = buffer_in(context, 4, UINT(0), GA_BUFFER_HOST);
  uint32_t *word = native_memory(mapped);
  OK(gpudata_sync(mapped));
  OK(gpudata_memset_async(mapped, 0, 1, 7, NULL));
  assert_int_equal(*word, 0);
  OK(gpudata_sync(mapped));
  assert_int_equal(*word, 7);
}
