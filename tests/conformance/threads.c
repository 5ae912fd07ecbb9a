/** @file Calls from sixteen threads at once, on shared handles. */
#include "harness/harness.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 16, ROUNDS = 40, SUM_OF_NUMBERS = THREADS * (THREADS + 1) / 2 };

static struct {
  GpuKernel *add;
  gpudata *buffer;
  gpustream *streams[3];
  gpuprogram *program;
  gpugraph *graph;
  const char *source;
  GpuArray table;
  GpuElemwise *scale;
} shared;

typedef struct {
  void (*body)(uint32_t number);
  uint32_t number; /**< From 1. */
  char failure[512];
} Worker;

static _Thread_local Worker *worker;
static pthread_barrier_t all_started;

static bool holds(bool condition, int line, const char *text) {
  if (!condition && !*worker->failure)
    snprintf(worker->failure, sizeof worker->failure, "line %d: %s; the last message is \"%s\"",
             line, text, gpucontext_error(NULL, GA_NO_ERROR));
  return condition;
}

/** The checks for a worker, which may not use CMocka's. */
#define EXPECT(condition) holds(condition, __LINE__, #condition)
#define DO(call) holds((call) == GA_NO_ERROR, __LINE__, #call)

static void *work(void *own) {
  worker = own;
  pthread_barrier_wait(&all_started);
  worker->body(worker->number);
  return NULL;
}

static void run_threads(void (*body)(uint32_t number)) {
  pthread_t threads[THREADS];
  Worker *workers = host_memory(THREADS * sizeof *workers);
  pthread_barrier_init(&all_started, NULL, THREADS);
  for (uint32_t i = 0; i < THREADS; i++) {
    workers[i] = (Worker){.body = body, .number = i + 1};
    assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&all_started);
  for (int i = 0; i < THREADS; i++) CHECK(!*workers[i].failure, "%s", workers[i].failure);
}

static void share_handles(void) {
  shared.add = kernel("add");
  shared.buffer = zeros(4);
  shared.source = read_file(data_file("basic.cl"), NULL);
  for (size_t i = 1; i < COUNT(shared.streams); i++) shared.streams[i] = new_stream();
}

static gpustream *some_stream(uint32_t turn) {
  return shared.streams[turn % COUNT(shared.streams)];
}

static int add(GpuKernel *k, uint32_t amount, gpudata *out, const gpuorder *order) {
  return GpuKernel_launch(k,
                          LAUNCH(.flags = GA_LAUNCH_SCHEDULE, .n = {1}, .arg_count = 3,
                                 .args = ARGS(SIZE(1), &amount, out)),
                          order);
}

static uint32_t word_of(gpudata *buffer) {
  uint32_t word = 0;
  DO(gpudata_read(&word, buffer, 0, sizeof word));
  return word;
}

static void add_on_many_streams(uint32_t number) {
  uint32_t seen = 0;
  for (uint32_t round = 1; round <= ROUNDS; round++) {
    gpustream *own = NULL;
    if (round % 4 == 0) DO(gpustream_new(&own, context, 0));
    DO(add(shared.add, number, shared.buffer, ORDER(.stream = own ? own : some_stream(round))));
    gpustream_release(own);
    if (round % 8 != 0) continue;
    const uint32_t before = seen;
    EXPECT((seen = word_of(shared.buffer)) >= before + 8 * number);
  }
}

TEST(threads_share_a_kernel_a_buffer_and_streams) {
  share_handles();
  run_threads(add_on_many_streams);
  assert_int_equal(first_word(shared.buffer), ROUNDS * SUM_OF_NUMBERS);
}

static void set_stage_and_launch(uint32_t number) {
  for (uint32_t round = 0; round < ROUNDS; round++) {
    DO(GpuKernel_stage(shared.add, LAUNCH(.grid = {1}, .block = {number}, .arg_count = 3,
                                          .args = ARGS(SIZE(1), UINT(1), shared.buffer))));
    DO(GpuKernel_setarg(shared.add, 2, shared.buffer));
    DO(GpuKernel_set_stream(shared.add, some_stream(number + round)));
    DO(GpuKernel_sched_nd(shared.add, 1, SIZE(1000), number, 0, SIZE(0), SIZE(0)));
    DO(GpuKernel_launch(shared.add, NULL, NULL));
  }
}

TEST(threads_change_a_kernel_while_others_launch_it) {
  share_handles();
  run_threads(set_stage_and_launch);
  assert_int_equal(first_word(shared.buffer), ROUNDS * THREADS);
}

static void allocate_in(gpucontext *ctx, uint32_t number, uint32_t rounds) {
  GpuKernel k = {0};
  DO(GpuKernel_init(&k, ctx, 1, &shared.source, NULL, "add", 3,
                    (int[]){GA_SIZE, GA_UINT, GA_BUFFER}, 0, NULL));
  for (uint32_t round = 0; round < rounds; round++) {
    gpudata *whole = gpudata_alloc(ctx, 4, &round, GA_BUFFER_INIT, NULL);
    gpudata *view = NULL;
    DO(gpudata_view(&view, whole, 0, 4));
    gpudata_release(whole);
    DO(add(&k, number, view, NULL));
    EXPECT(word_of(view) == round + number);
    DO(add(&k, number, view, NULL));
    gpudata_release(view);
    if (round == number) DO(gpucontext_clear_pool(ctx));
  }
  GpuKernel_clear(&k);
}

static void use_own_handles(uint32_t number) { allocate_in(context, number, ROUNDS); }

TEST(threads_build_allocate_and_launch_in_one_context) {
  share_handles();
  run_threads(use_own_handles);
}

static void use_own_context(uint32_t number) {
  gpucontext *ctx = NULL;
  DO(gpucontext_open(&ctx, device_id));
  allocate_in(ctx, number, 3);
  DO(gpudevice_sync(device));
  gpucontext_deref(ctx);
}

TEST(threads_open_and_close_contexts) {
  share_handles();
  run_threads(use_own_context);
}

static _Atomic int callbacks;
static void count_callback(void *unused, int status) { (void)unused, callbacks += !status; }

static void await_callbacks(int count) {
  for (const double start = seconds_now(); callbacks != count; usleep(1000))
    CHECK(seconds_now() - start < 50, "%d of %d callbacks were called", callbacks, count);
  callbacks = 0;
}

static void take_from_the_program(uint32_t number) {
  GpuKernel k = {0};
  gpustream *stream = NULL;
  DO(gpuprogram_notify(shared.program, count_callback, NULL));
  DO(gpuprogram_add_stream(shared.program, 0, &stream));
  DO(gpuprogram_poll(shared.program, 0, &(int){0}));
  DO(GpuKernel_from_program(&k, shared.program, "add", 0));
  DO(add(&k, number, shared.buffer, ORDER(.stream = stream)));
  GpuKernel_clear(&k);
}

TEST(threads_share_a_program_that_is_still_building) {
  share_handles();
  shared.program = build(SOURCE(STRING(shared.source), .defines = LIST("IN_NO_CACHE")));
  run_threads(take_from_the_program);
  await_callbacks(THREADS);
  assert_int_equal(first_word(shared.buffer), SUM_OF_NUMBERS);
}

static void pass_events(uint32_t number) {
  for (uint32_t round = 0; round < ROUNDS; round++) {
    gpuevent *done = NULL;
    DO(add(shared.add, number, shared.buffer, ORDER(.stream = some_stream(round), .done = &done)));
    DO(gpuevent_notify(done, count_callback, NULL));
    DO(gpustream_wait(shared.streams[1], done));
    if (round % THREADS == number) DO(gpucontext_sync(context));
    gpuevent_release(done);
  }
}

TEST(threads_pass_events_and_take_callbacks_under_a_trace) {
  share_handles();
  OK(gpuarray_trace_start(scratch("trace.json")));
  run_threads(pass_events);
  OK(gpuarray_trace_stop());
  await_callbacks(ROUNDS * THREADS);
  assert_int_equal(first_word(shared.buffer), ROUNDS * SUM_OF_NUMBERS);
}

static void replay_and_record(uint32_t number) {
  gpugraph *own = NULL;
  DO(gpugraph_begin(&own, context));
  DO(add(shared.add, number, shared.buffer, NULL));
  DO(gpugraph_launch(shared.graph, NULL));
  DO(gpugraph_end(own));
  for (uint32_t round = 0; round < ROUNDS / 2; round++) {
    DO(gpugraph_setarg(shared.graph, 0, 1, UINT(1000)));
    DO(gpugraph_launch(shared.graph, ORDER(.stream = some_stream(round))));
    DO(gpugraph_launch(own, ORDER(.stream = some_stream(number))));
  }
  gpugraph_release(own);
}

TEST(threads_share_a_graph_and_record_their_own) {
  share_handles();
  OK(gpugraph_begin(&shared.graph, context));
  OK(add(shared.add, 1000, shared.buffer, NULL));
  OK(gpugraph_end(shared.graph));
  run_threads(replay_and_record);
  gpugraph_release(shared.graph);
  assert_int_equal(first_word(shared.buffer), ROUNDS / 2 * (SUM_OF_NUMBERS + 2000 * THREADS));
}

static void scale_and_sum(uint32_t number) {
  for (int round = 0; round < ROUNDS / 4; round++) {
    GpuArray scaled = {0};
    GpuArray total = {0};
    DO(GpuElemwise_call(shared.scale, ARGS(&scaled, &shared.table, &number), GE_ALLOCATE));
    DO(GpuArray_empty(&total, context, GA_UINT, 0, NULL, GA_C_ORDER));
    DO(GpuArray_reduce_axes(&total, &scaled, GA_REDUCE_SUM, 2, (unsigned int[]){0, 1}));
    GpuArray_clear(&scaled);
    EXPECT(word_of(total.data) == 21 * number);
    GpuArray_clear(&total);
  }
}

TEST(threads_share_an_array_and_an_expression) {
  const gpuelemwise_arg args[] = {
      {"y", GA_UINT, GE_WRITE}, {"x", GA_UINT, GE_READ}, {"a", GA_UINT, GE_SCALAR}};
  OK(GpuArray_fromdata(&shared.table, buffer_of((uint32_t[]){1, 2, 3, 4, 5, 6}, 24), 0, GA_UINT, 2,
                       SIZES(2, 3), (ssize_t[]){12, 4}, 0));
  OK(GpuElemwise_build(&shared.scale, context, NULL, "y = a * x", 3, args, 0));
  run_threads(scale_and_sum);
  GpuElemwise_free(shared.scale);
  GpuArray_clear(&shared.table);
}

static void fail_in_its_own_way(uint32_t number) {
  char offset[16];
  snprintf(offset, sizeof offset, "%u", 7000 + number);
  for (int round = 0; round < ROUNDS; round++) {
    const int code = gpudata_memset(shared.buffer, 7000 + number, 0);
    pthread_barrier_wait(&all_started);
    EXPECT(strstr(gpucontext_error(context, code), offset));
  }
}

TEST(each_thread_has_its_own_message) {
  shared.buffer = zeros(4);
  const int code = gpudata_memset(shared.buffer, 123456, 0);
  run_threads(fail_in_its_own_way);
  FAILS(code, GA_VALUE_ERROR, "123456");
}

static void work_until_the_reset(uint32_t number) {
  int code = GA_NO_ERROR;
  for (uint32_t round = 0; code == GA_NO_ERROR; round++) {
    if (number <= 2 && round == 5) DO(gpudevice_reset(device));
    gpustream *stream = NULL;
    gpudata *own = gpudata_alloc(context, (size_t)number * KIB, NULL, 0, &code);
    if (!code) code = gpustream_new(&stream, context, 0);
    if (!code) code = add(shared.add, 1, own, ORDER(.stream = stream));
    if (!code) code = gpudata_read(UINT(0), own, 0, 4);
    gpustream_release(stream);
    gpudata_release(own);
  }
  EXPECT(code == GA_INVALID_ERROR && strstr(gpucontext_error(NULL, code), "reset"));
}

TEST(reset_stops_working_threads_with_a_clear_error) {
  share_handles();
  run_threads(work_until_the_reset);
  close_context();
}

static void start_up(uint32_t number) {
  gpucontext *ctx = NULL;
  DO(gpucontext_open(&ctx, NULL));
  gpudata *buffer = gpudata_alloc(ctx, 4, &number, GA_BUFFER_INIT, NULL);
  gpucontext_deref(ctx);
  EXPECT(word_of(buffer) == number);
  gpudata_release(buffer);
}

HOST_TEST(threads_make_the_first_call_together) { run_threads(start_up); }

static void move_to_faulty(void) {
  close_context();
  OK(gpucontext_open(&context, find_faulty().device_id));
}

static void copy_little_and_much(uint32_t number) {
  allocate_in(context, number, ROUNDS / 4);
  if (number % 8 != 0) return;
  char *bytes = calloc(24, MIB);
  DO(gpudata_read(bytes, shared.buffer, 0, 24 * MIB));
  EXPECT(memchr(bytes, 0, 24 * MIB) == NULL);
  free(bytes);
}

CHILD(copies_through_pinned_memory) {
  move_to_faulty();
  share_handles();
  shared.buffer = buffer_in(context, 24 * MIB, NULL, 0);
  OK(gpudata_memset(shared.buffer, 0, 7));
  run_threads(copy_little_and_much);
}

TEST(threads_share_the_memory_that_stages_copies) {
  run_with_faulty("copies_through_pinned_memory", NULL);
}

/** A thread that waits for the paused one, as it should, cannot end the pause, so it is bounded. */
static void pause_until(const _Atomic bool *has_happened) {
  for (const double start = seconds_now(); !*has_happened && seconds_now() - start < A_WHILE;)
    usleep(1000);
}

static GpuKernel *slow_blend;
static pthread_t blender;
static _Atomic bool has_launched;

static void *blend_meanwhile(void *blend) {
  has_launched = GpuKernel_launch(blend, NULL, ORDER(.stream = shared.streams[1])) == GA_NO_ERROR;
  return NULL;
}

static int launch_inside_a_write(const char *function) {
  if (strcmp(function, "write_memory") != 0) return GA_NO_ERROR;
  assert_int_equal(pthread_create(&blender, NULL, blend_meanwhile, slow_blend), 0);
  pause_until(&has_launched);
  return GA_NO_ERROR;
}

CHILD(launches_inside_a_write) {
  const uint32_t rounds = rounds_for(A_WHILE);
  const Faulty faulty = find_faulty();
  move_to_faulty();
  shared.streams[1] = new_stream();
  gpudata *out = zeros(8);
  slow_blend = kernel("blend");
  OK(GpuKernel_stage(slow_blend, LAUNCH(.grid = {1}, .block = {1}, .arg_count = 3,
                                        .args = ARGS(UINT(rounds), zeros(4), out))));
  *faulty.verdict = launch_inside_a_write;
  OK(gpudata_write_async(out, 4, UINT(9), 4, NULL));
  pthread_join(blender, NULL);
  *faulty.verdict = NULL;
  assert_true(has_launched);
  assert_memory_equal(contents(out), ((uint32_t[]){1, 9}), 8);
}

TEST(copy_from_the_host_hides_no_other_threads_work) {
  run_with_faulty("launches_inside_a_write", NULL);
}

static _Atomic bool is_dropping_caches, has_cast;

static void pause_once(const char *function) {
  (void)function;
  if (atomic_exchange(&is_dropping_caches, true)) return;
  pause_until(&has_cast);
}

static void *drop_context(void *ctx) { return gpucontext_deref(ctx), NULL; }

static void cast_in(gpucontext *ctx, GpuArray *to, GpuArray *from) {
  OK(GpuArray_zeros(from, ctx, GA_INT, 1, SIZES(4), GA_C_ORDER));
  OK(GpuArray_empty(to, ctx, GA_FLOAT, 1, SIZES(4), GA_C_ORDER));
  OK(GpuArray_setarray(to, from));
  OK(gpucontext_sync(ctx));
}

CHILD(casts_while_the_last_user_goes) {
  const Faulty faulty = use_counted_context();
  gpucontext *ctx = NULL;
  gpustream *keeper = NULL;
  OK(gpucontext_open(&ctx, faulty.device_id));
  OK(gpustream_new(&keeper, ctx, 0));
  // This kernel's cache is dropped before the cast's, and the pause comes between the two.
  gpukernel_release(gpukernel_init(ctx, 1, LIST(VALUE_KERNEL("1")), NULL, "value", 1,
                                   (int[]){GA_BUFFER}, 0, NULL, NULL));
  GpuArray to, from;
  cast_in(ctx, &to, &from);
  GpuArray_clear(&to);
  GpuArray_clear(&from);

  *faulty.before_free = pause_once;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, drop_context, ctx), 0);
  for (const double start = seconds_now(); !is_dropping_caches; usleep(1000))
    CHECK(seconds_now() - start < 50, "the last user's end freed nothing");
  cast_in(ctx, &to, &from);
  has_cast = true;
  pthread_join(thread, NULL);

  counted.loads = 0;
  OK(GpuArray_setarray(&to, &from));
  GpuArray_clear(&to);
  GpuArray_clear(&from);
  gpustream_release(keeper);
  CHECK(counted.loads == 0, "the cast's kernel was freed while its arrays lived");
}

TEST(cached_kernel_outlasts_an_operation_that_starts_as_the_last_user_goes) {
  run_with_faulty("casts_while_the_last_user_goes", NULL);
}

static _Atomic bool is_reading, has_written;

static int pause_read(const char *function) {
  if (strcmp(function, "read_memory") != 0 || atomic_exchange(&is_reading, true)) return 0;
  pause_until(&has_written);
  return GA_NO_ERROR;
}

static void *read_shared_word(void *word) {
  gpudata_read(word, shared.buffer, 0, sizeof(uint32_t));
  return NULL;
}

CHILD(writes_while_another_thread_reads) {
  const Faulty faulty = use_faulty_context();
  gpustream *stream = new_stream();
  shared.buffer = buffer_of(UINT(7), sizeof(uint32_t));
  *faulty.verdict = pause_read;
  uint32_t word = 1;
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, NULL, read_shared_word, &word), 0);
  for (const double start = seconds_now(); !is_reading; usleep(1000))
    CHECK(seconds_now() - start < 50, "the read did not start");
  OK(gpudata_memset_async(shared.buffer, 0, sizeof word, 0, ORDER(.stream = stream)));
  OK(gpustream_sync(stream));
  has_written = true;
  pthread_join(thread, NULL);
  assert_int_equal(word, 7);
}

TEST(write_on_another_stream_follows_a_read_that_has_begun) {
  run_with_faulty("writes_while_another_thread_reads", NULL);
}
