/**
 * @file Each call to the driver, and each host allocation, fails in its turn.
 *
 * After a single fault the workload repeats the call, and must still get the right results. After
 * a lasting one it gives up, and releases its handles while everything goes on failing.
 * Where faults are slow to try, a sweep takes a sample, unless CONFORMANCE_EVERY_FAULT is set.
 */
#include "harness/harness.h"

#include <limits.h>

static Faulty faulty;
static _Atomic long attempts, first_fault, last_fault;
static const char *sweep_name;

static bool is_due(void) {
  const long attempt = ++attempts;
  return attempt >= first_fault && attempt <= last_fault;
}

static int driver_verdict(const char *function) {
  if (!is_due()) return GA_NO_ERROR;
  return strcmp(function, "memory_new") == 0 ? GA_MEMORY_ERROR : GA_IMPL_ERROR;
}

static bool allows_allocation(size_t size) { return (void)size, !is_due(); }

#define EXPECT(condition)                                                                          \
  CHECK(condition, "%s, fault %ld: not %s", sweep_name, first_fault, #condition)

/** All that a workload holds. */
static struct {
  gpucontext *ctx, *other;
  gpuprogram *program, *loaded;
  GpuKernel k;
  gpudata *a, *b, *view, *wrapped, *mapped, *far;
  gpustream *first, *second, *borrowed;
  gpuevent *start, *end;
  gpugraph *graph, *outer;
  GpuArray x, turned, y, total;
  GpuElemwise *twice;
  void *pinned;
  bool is_tracing;
} held;

static _Atomic int callbacks_due;
static void on_due_callback(void *user, int status) { (void)user, (void)status, callbacks_due--; }
static void on_release(void *owner) { on_due_callback(owner, GA_NO_ERROR); }

/** Notes that a call which gave this code owes a callback. */
static int owing(int code) {
  callbacks_due += code == GA_NO_ERROR;
  return code;
}

static void release_all(void) {
  if (held.pinned) gpucontext_free_pinned(held.ctx, held.pinned);
  gpucontext_deref(held.ctx);
  gpucontext_deref(held.other);
  gpuprogram_release(held.program);
  gpuprogram_release(held.loaded);
  GpuKernel_clear(&held.k);
  gpugraph_release(held.graph);
  gpugraph_release(held.outer);
  gpudata *buffers[] = {held.wrapped, held.a, held.b, held.view, held.mapped, held.far};
  for (size_t i = 0; i < COUNT(buffers); i++) gpudata_release(buffers[i]);
  gpustream *streams[] = {held.borrowed, held.first, held.second};
  for (size_t i = 0; i < COUNT(streams); i++) gpustream_release(streams[i]);
  gpuevent_release(held.start);
  gpuevent_release(held.end);
  GpuArray *arrays[] = {&held.x, &held.turned, &held.y, &held.total};
  for (size_t i = 0; i < COUNT(arrays); i++) GpuArray_clear(arrays[i]);
  GpuElemwise_free(held.twice);
  if (held.is_tracing) gpuarray_trace_stop();
  memset(&held, 0, sizeof held);
}

static bool has_failed;

/** Whether the call that gave this code is to be made again. */
static bool repeats(int code, const char *call) {
  if (code == GA_NO_ERROR) return false;
  const char *message = gpucontext_error(NULL, code);
  const bool names_the_cause = strstr(message, "an injected fault") ||
                               (code == GA_MEMORY_ERROR && strstr(message, "out of memory"));
  CHECK(attempts >= first_fault && !has_failed && names_the_cause, "%s, fault %ld: %s gave %d: %s",
        sweep_name, first_fault, call, code, message);
  has_failed = true;
  return true;
}

#define TRY(call)                                                                                  \
  while (repeats(call, #call))                                                                     \
    if (last_fault != first_fault) return

/** For a call that has ended something, even if it fails. */
#define TRY_ONCE(call)                                                                             \
  if (repeats(call, #call) && last_fault != first_fault) return

static int allocate(gpudata **buffer, gpucontext *ctx, size_t size, uint32_t word, int flags) {
  uint32_t words[256] = {word};
  int code = GA_NO_ERROR;
  *buffer = gpudata_alloc(ctx, size, words, flags | GA_BUFFER_INIT, &code);
  return code;
}

static const char *basic_source, *saved_path, *trace_path;

static int init_add(void) {
  return GpuKernel_init(&held.k, held.ctx, 1, &basic_source, NULL, "add", 3,
                        (int[]){GA_SIZE, GA_UINT, GA_BUFFER}, 0, NULL);
}

static int add(uint32_t amount, gpudata *out, const gpuorder *order) {
  return GpuKernel_launch(&held.k,
                          LAUNCH(.flags = GA_LAUNCH_SCHEDULE, .n = {1}, .arg_count = 3,
                                 .args = ARGS(SIZE(1), &amount, out)),
                          order);
}

static uint32_t word;
#define EXPECT_WORD(buffer, expected)                                                              \
  TRY(gpudata_read(&word, buffer, 0, sizeof word));                                                \
  EXPECT(word == (expected))

static int build_and_wait(void) {
  gpuprogram_release(held.program);
  int code = gpuprogram_build(&held.program, held.ctx,
                              SOURCE(STRING("#include \"seven.h\"\n" VALUE_KERNEL("SEVEN")),
                                     .defines = LIST("SIX=6"),
                                     .headers = LIST("seven.h", "#define SEVEN (SIX + 1)"),
                                     .flags = GA_PROGRAM_OWN_STREAM));
  if (code == GA_NO_ERROR) code = owing(gpuprogram_notify(held.program, on_due_callback, NULL));
  return code == GA_NO_ERROR ? gpuprogram_wait(held.program) : code;
}

static void compiles(void) {
  TRY(gpuprogram_cache_clear());
  TRY(build_and_wait());
  TRY(gpuprogram_kernel_count(held.program, &word));
  EXPECT(word == 1);
}

static void programs(void) {
  TRY(build_and_wait());
  TRY(gpuprogram_save(held.program, saved_path));
  TRY(gpuprogram_load(&held.loaded, held.ctx, saved_path, 0));
  TRY(GpuKernel_from_program(&held.k, held.loaded, "value", 0));
  TRY(allocate(&held.a, held.ctx, 4, 0, 0));
  TRY(call_once(&held.k, ARGS(held.a)));
  EXPECT_WORD(held.a, 7);
}

static void launches(void) {
  TRY(init_add());
  TRY(allocate(&held.a, held.ctx, KIB, 1, 0));
  TRY(add(10, held.a, NULL));
  TRY(GpuKernel_stage(&held.k, LAUNCH(.grid = {1}, .block = {1}, .arg_count = 3,
                                      .args = ARGS(SIZE(1), UINT(100), held.a))));
  TRY(GpuKernel_launch(&held.k, NULL, NULL));
  TRY(GpuKernel_sched_nd(&held.k, 1, SIZE(1000), 16, 4, SIZE(0), SIZE(0)));
  EXPECT_WORD(held.a, 111);
}

static void copies(void) {
  TRY(allocate(&held.a, held.ctx, KIB, 5, 0));
  TRY(gpudata_view(&held.view, held.a, 512, 4));
  TRY(gpudata_move(held.a, 512, held.a, 0, 4));
  TRY(allocate(&held.mapped, held.ctx, 8, 0, GA_BUFFER_HOST));
  TRY(gpudata_move(held.mapped, 0, held.view, 0, 4));
  TRY(gpudata_move(held.mapped, 1, held.mapped, 0, 4));
  TRY(gpucontext_open(&held.other, faulty.device_id));
  TRY(allocate(&held.far, held.other, 4, 0, 0));
  TRY(gpudata_transfer(held.far, 0, held.mapped, 0, 4));
  EXPECT_WORD(held.far, 0x0505);
  TRY(owing(gpudata_wrap(&held.wrapped, held.ctx, native_memory(held.a), 4, 0, on_release, NULL)));
  TRY(gpucontext_alloc_pinned(held.ctx, 4, &held.pinned));
  TRY(gpudata_read_async(held.pinned, held.wrapped, 0, 4, NULL));
}

static void large_copies(void) {
  static unsigned char bytes[24 * MIB];
  int code = GA_NO_ERROR;
  TRY((held.a = gpudata_alloc(held.ctx, sizeof bytes, NULL, 0, &code), code));
  TRY(gpudata_memset(held.a, 0, 7));
  memset(bytes, 0, sizeof bytes);
  TRY(gpudata_read(bytes, held.a, 0, sizeof bytes));
  EXPECT(memchr(bytes, 0, sizeof bytes) == NULL);
}

static void streams(void) {
  TRY(init_add());
  TRY(allocate(&held.a, held.ctx, 4, 0, 0));
  TRY(allocate(&held.b, held.ctx, 4, 0, 0));
  TRY(gpustream_new(&held.first, held.ctx, 0));
  TRY(gpustream_new(&held.second, held.ctx, 0));
  TRY(gpuevent_record(&held.start, held.first));
  TRY(add(1, held.a, ORDER(.stream = held.first)));
  TRY(add(10, held.a, ORDER(.stream = held.second)));
  TRY(add(100, held.a, ORDER(.stream = held.first)));
  TRY(add(1000, held.a, ORDER(.stream = held.second)));
  TRY(gpudata_move_async(held.b, 0, held.a, 0, 4, ORDER(.stream = held.first, .done = &held.end)));
  TRY(owing(gpuevent_notify(held.end, on_due_callback, NULL)));
  TRY(gpustream_wait(held.second, held.end));
  void *native = NULL;
  TRY(gpustream_native(held.second, &native));
  TRY(gpustream_wrap(&held.borrowed, held.ctx, native));
  TRY(add(10000, held.b, ORDER(.stream = held.borrowed)));
  gpustream_release(held.borrowed);
  gpustream_release(held.second);
  held.borrowed = held.second = NULL;
  TRY(gpustream_new(&held.second, held.ctx, 0));
  TRY(gpuevent_elapsed(held.start, held.end, &(double){0}));
  TRY(gpudata_poll(held.b, 0, &(int){0}));
  TRY(gpucontext_sync(held.ctx));
  EXPECT_WORD(held.b, 11111);
}

static void traced(void) {
  TRY(gpuarray_trace_start(trace_path));
  held.is_tracing = true;
  TRY(init_add());
  TRY(allocate(&held.a, held.ctx, 4, 1, 0));
  TRY(add(10, held.a, NULL));
  EXPECT_WORD(held.a, 11);
}

// A replay that fails may have run some steps, so the graph starts by clearing its sum.
static void graphs(void) {
  TRY(init_add());
  TRY(allocate(&held.a, held.ctx, 4, 0, 0));
  TRY(allocate(&held.b, held.ctx, 4, 0, 0));
  TRY(allocate(&held.far, held.ctx, 4, 0, 0));
  TRY(gpustream_new(&held.first, held.ctx, 0));
  TRY(gpugraph_begin(&held.graph, held.ctx));
  TRY(gpudata_memset(held.a, 0, 0));
  TRY(add(1, held.a, NULL));
  TRY(add(10, held.a, NULL));
  TRY(gpudata_move(held.b, 0, held.a, 0, 4));
  TRY_ONCE(gpugraph_end(held.graph));
  TRY(gpugraph_launch(held.graph, ORDER(.stream = held.first)));
  EXPECT_WORD(held.b, 11);
  TRY(gpugraph_setarg(held.graph, 2, 1, UINT(100)));
  TRY(gpugraph_launch(held.graph, NULL));
  EXPECT_WORD(held.b, 101);
  TRY(gpugraph_replace(held.graph, held.b, held.far));
  TRY(gpugraph_begin(&held.outer, held.ctx));
  TRY(gpugraph_launch(held.graph, NULL));
  TRY_ONCE(gpugraph_end(held.outer));
  TRY(gpugraph_step_count(held.outer, &word));
  EXPECT(word == 4);
  TRY(gpugraph_launch(held.outer, NULL));
  EXPECT_WORD(held.far, 101);
}

static void native_graphs(void) {
  *faulty.has_graphs = true;
  graphs();
}

static int make_arrays(void) {
  static const uint32_t values[] = {1, 2, 3, 4, 5, 6};
  GpuArray_clear(&held.x);
  const int code = GpuArray_empty(&held.x, held.ctx, GA_UINT, 2, SIZES(2, 3), GA_C_ORDER);
  return code == GA_NO_ERROR ? GpuArray_write(&held.x, values, sizeof values) : code;
}

static void elementwise(void) {
  const gpuelemwise_arg args[] = {{"y", GA_UINT, GE_WRITE}, {"x", GA_UINT, GE_READ}};
  uint32_t got[6] = {0};
  TRY(make_arrays());
  TRY(GpuArray_transpose(&held.turned, &held.x, NULL));
  TRY(GpuElemwise_build(&held.twice, held.ctx, NULL, "y = 2 * x", 2, args, 0));
  TRY(GpuElemwise_call(held.twice, ARGS(&held.y, &held.turned), GE_ALLOCATE));
  TRY(GpuArray_read(got, sizeof got, &held.y));
  EXPECT(memcmp(got, (uint32_t[]){2, 4, 6, 8, 10, 12}, sizeof got) == 0);
}

static void reductions(void) {
  TRY(make_arrays());
  TRY(GpuArray_zeros(&held.total, held.ctx, GA_UINT, 0, NULL, GA_C_ORDER));
  TRY(GpuArray_reduce_axes(&held.total, &held.x, GA_REDUCE_SUM, 2, (unsigned int[]){0, 1}));
  EXPECT_WORD(held.total.data, 21);
}

static void open_and_run(void (*workload)(void)) {
  TRY(gpucontext_open(&held.ctx, faulty.device_id));
  workload();
}

/** Runs the workload with faults at these attempts, and returns how many it made. */
static long run_with_faults(void (*workload)(void), long first, long last) {
  first_fault = first;
  last_fault = last;
  attempts = 0;
  has_failed = false;
  open_and_run(workload);
  release_all();
  // The library's threads may still hold something.
  for (const double start = seconds_now(); callbacks_due != 0 || *faulty.handles != 0; usleep(50))
    CHECK(seconds_now() - start < 20, "%s, fault %ld: %d callbacks are lost, and %ld handles leak",
          sweep_name, first, callbacks_due, *faulty.handles);
  return attempts;
}

static void sweep(const char *name, void (*workload)(void), long stride) {
  if (getenv("CONFORMANCE_EVERY_FAULT")) stride = 1;
  sweep_name = name;
  run_with_faults(workload, LONG_MAX, LONG_MAX);
  for (int is_lasting = 0; is_lasting < 2; is_lasting++) {
    sweep_name = format("%s, %s", name, is_lasting ? "lasting" : "single");
    long fault = 1 + is_lasting * (stride / 2);
    while (run_with_faults(workload, fault, is_lasting ? LONG_MAX : fault) >= fault)
      fault += stride;
    CHECK(fault > 5, "%s met only %ld faults", sweep_name, fault - 1);
  }
}

static void sweep_all(long stride, long compiler_stride) {
  basic_source = read_file(data_file("basic.cl"), NULL);
  saved_path = scratch("saved");
  trace_path = scratch("trace.json");
#define SWEEP(workload) sweep(#workload, workload, stride)
  sweep("compiles", compiles, compiler_stride);
  SWEEP(programs);
  SWEEP(launches);
  SWEEP(copies);
  SWEEP(large_copies);
  SWEEP(streams);
  SWEEP(traced);
  SWEEP(graphs);
  SWEEP(native_graphs);
  SWEEP(elementwise);
  SWEEP(reductions);
}

CHILD(sweeps_the_driver) {
  faulty = find_faulty();
  *faulty.verdict = driver_verdict;
  sweep_all(1, 1);
  *faulty.verdict = NULL;
}

CHILD(sweeps_the_heap) {
  faulty = find_faulty();
  watch_allocations(allows_allocation);
  // A compiler is slow, and so is a sanitised library.
#ifdef __SANITIZE_ADDRESS__
  sweep_all(3, 23);
#else
  sweep_all(1, 23);
#endif
  watch_allocations(NULL);
}

TEST(any_call_to_the_driver_may_fail) { run_with_faulty("sweeps_the_driver", NULL); }
TEST(any_host_allocation_may_fail) { run_with_faulty("sweeps_the_heap", NULL); }

static int fail_the_named(const char *function) {
  return strcmp(function, setting("FAILING")) == 0 ? GA_IMPL_ERROR : GA_NO_ERROR;
}

CHILD(starts_a_failing_driver) {
  faulty = find_faulty();
  *faulty.verdict = fail_the_named;
  FAILS(gpucontext_open(&held.ctx, faulty.device_id), GA_IMPL_ERROR, "an injected fault");
  assert_int_equal(first_word(buffer_in(new_context(NULL), 4, UINT(7), 0)), 7);
}

TEST(driver_that_fails_to_start_leaves_the_others_working) {
  for (const char **name = LIST("platform_count", "device_count", "device_info", "context_open");
       *name; name++)
    run_with_faulty("starts_a_failing_driver", format("FAILING=%s", *name));
}
