/** @file Tuning: what it chooses, what it leaves alone, and the file of results. */
#include "harness/harness.h"

#include <dlfcn.h>
#include <math.h>

#define N ((size_t)6000)
#define TUNING(...) SIZED(gputune_options, __VA_ARGS__)
#define SCHEDULED(size, ...) LAUNCH(.flags = GA_LAUNCH_SCHEDULE, .n = {size}, __VA_ARGS__)
/** The fields of a gpulaunch for the kernels of tuning.cl. */
#define WITH(size, liked, out)                                                                     \
  .args = ARGS(SIZE(size), UINT(slow()), UINT(liked), out), .arg_count = 4
/** Results last as long as the process, so tests of one kernel use different classes of n. */
#define PROGRAM(...) program_with(LIST(__VA_ARGS__))

typedef struct {
  size_t grid, block;
} Shape;

typedef struct {
  gputrial items[256];
  size_t count;
  size_t stop_after;
} Trials;

/** Rounds that take far longer than any noise. */
static uint32_t slow(void) { return rounds_for(on_cpu() ? 0.01 : 0.002); }

static gpuprogram *program_with(const char **defines) {
  return build(SOURCE(.path = data_file("tuning.cl"), .defines = defines));
}

static Shape shape_given(GpuKernel *k, size_t n, Shape shape) {
  OK(GpuKernel_sched(k, n, &shape.grid, &shape.block));
  return shape;
}

static Shape shape_for(GpuKernel *k, size_t n) { return shape_given(k, n, (Shape){0, 0}); }

static int keep_trial(void *user, const gputrial *trial) {
  Trials *trials = user;
  trials->items[trials->count] = *trial;
  trials->items[trials->count++].message = format("%s", trial->message);
  return trials->count == trials->stop_after || trials->count == COUNT(trials->items);
}

/** The last word on a variant, in this block or for 0 in any. NULL if there is none. */
static const gputrial *verdict(const Trials *trials, size_t variant, size_t block) {
  for (size_t i = trials->count; i-- > 0;)
    if (trials->items[i].variant == variant && (!block || trials->items[i].block[0] == block))
      return &trials->items[i];
  return NULL;
}

static gputrial tune(GpuKernel *k, const gpulaunch *launch, gputune_options *tuning,
                     Trials *trials) {
  gputrial best = {.struct_size = sizeof best};
  if (trials) tuning->report = keep_trial, tuning->user = trials;
  OK(GpuKernel_tune(k, launch, tuning, &best));
  return best;
}

/** Makes half of the scheduler's block the quick one, and returns it. */
static size_t tune_to_half(GpuKernel *k, size_t n) {
  const size_t liked = shape_for(k, n).block / 2;
  const gputrial best = tune(k, SCHEDULED(n, WITH(n, liked, zeros(4 * n))), NULL, NULL);
  assert_int_equal(best.block[0], liked);
  return liked;
}

static void check_counts_once(GpuKernel *k, size_t n) {
  gpudata *out = zeros(4 * n);
  run(k, n, ARGS(&n, UINT(0), UINT(0), out));
  const uint32_t *counts = contents(out);
  for (size_t i = 0; i < n; i++) CHECK(counts[i] == 1, "%zu of %zu ran %u times", i, n, counts[i]);
}

TEST(tuning_starts_from_the_scheduler_and_finds_the_quick_shape) {
  const size_t n = 4 * N;
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "count");
  const Shape before = shape_for(k, n);
  Trials trials = {0};
  void *bytes = random_bytes(4 * n, 1);
  gpudata *out = buffer_of(bytes, 4 * n);
  const gputrial best = tune(k, SCHEDULED(n, WITH(n, before.block / 2, out)), TUNING(), &trials);
  assert_int_equal(trials.items[0].block[0], before.block);
  assert_int_equal(trials.items[0].grid[0], before.grid);
  assert_int_equal(best.block[0], before.block / 2);
  assert_true(best.seconds > 0 && best.seconds < trials.items[0].seconds / 2);
  assert_memory_equal(contents(out), bytes, 4 * n);
}

TEST(tuned_shape_serves_every_handle_and_covers_its_class_alone) {
  gpuprogram *program = PROGRAM("ALL");
  GpuKernel *other = kernel_of(program, "count");
  const Shape below = shape_for(other, 4096), above = shape_for(other, 8193);
  const size_t liked = tune_to_half(kernel_of(program, "count"), N);
  for (size_t n = 4097; n <= 8192; n++) {
    const Shape shape = shape_for(other, n);
    assert_int_equal(shape.block, liked);
    assert_int_equal(shape.grid, (n + liked - 1) / liked);
  }
  check_counts_once(other, 8192);
  assert_int_equal(shape_for(other, 4096).block, below.block);
  assert_int_equal(shape_for(other, 8193).block, above.block);
  assert_int_not_equal(shape_for(kernel_of(program, "per_block"), N).block, liked);
}

TEST(tuned_shape_never_overrides_a_fixed_size) {
  const size_t n = 8 * N;
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "count");
  const Shape few_blocks = shape_given(k, n, (Shape){240, 0});
  tune_to_half(k, n);
  assert_int_equal(shape_given(k, n, (Shape){0, 96}).block, 96);
  const Shape after = shape_given(k, n, (Shape){240, 0});
  assert_memory_equal(&after, &few_blocks, sizeof after);
}

TEST(block_tuned_for_a_fixed_grid_is_used_only_where_it_covers) {
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "count");
  const size_t liked = shape_given(k, N, (Shape){4096, 0}).block / 2, grid = N / liked + 1;
  const size_t start = shape_given(k, N, (Shape){grid, 0}).block;
  skip_unless(start == 2 * liked, "the scheduler's block follows the grid");
  const gputrial best =
      tune(k, SCHEDULED(N, .grid = {grid}, WITH(N, liked, zeros(4 * N))), NULL, NULL);
  assert_int_equal(best.grid[0], grid);
  assert_int_equal(shape_given(k, N, (Shape){grid, 0}).block, liked);
  assert_true(shape_given(k, 8192, (Shape){grid, 0}).block * grid >= 8192);
}

TEST(only_a_kernel_that_loops_is_tuned_to_fewer_threads) {
  gpuprogram *program = PROGRAM("ALL");
  GpuKernel *looping = empty_kernel(), *plain = kernel_of(program, "count_looping");
  OK(GpuKernel_from_program(looping, program, "count_looping", GA_USE_GRID_STRIDE));
  const gputrial best = tune(looping, SCHEDULED(N, WITH(N, 0, zeros(4 * N))), NULL, NULL);
  assert_true(best.grid[0] * best.block[0] < N);
  assert_int_equal(shape_for(looping, N).grid, best.grid[0]);
  check_counts_once(looping, 4097);
  check_counts_once(looping, 8192);
  assert_true(shape_for(plain, N).grid * shape_for(plain, N).block >= N);
}

TEST(tuning_works_in_two_dimensions) {
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "count_square");
  size_t grid[2] = {0}, block[2] = {0};
  OK(GpuKernel_sched_nd(k, 2, SIZES(200, 200), 0, 0, grid, block));
  const size_t liked = block[0] / 2;
  tune(k,
       LAUNCH(.nd = 2, .flags = GA_LAUNCH_SCHEDULE, .n = {200, 200},
              WITH(200, liked, zeros(160000))),
       NULL, NULL);
  grid[0] = grid[1] = block[0] = block[1] = 0;
  OK(GpuKernel_sched_nd(k, 2, SIZES(256, 129), 0, 0, grid, block));
  assert_int_equal(block[0], liked);
  assert_true(grid[0] * block[0] >= 256 && grid[1] * block[1] >= 129);
}

TEST(quick_shape_with_a_wrong_output_is_never_chosen) {
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "cheat");
  const size_t liked = shape_for(k, N).block / 2;
  gpudata *out = zeros(4 * N);
  Trials trials = {0};
  const gpulaunch *launch = SCHEDULED(N, WITH(N, liked, out));
  assert_int_not_equal(tune(k, launch, TUNING(), &trials).block[0], liked);
  assert_int_equal(verdict(&trials, 0, liked)->status, GA_TRIAL_WRONG);
  CONTAINS(verdict(&trials, 0, liked)->message, "element 5999");
  assert_int_equal(first_word(out), 0);
  // Once the buffer holds the answer, nothing would tell the shapes apart.
  run(k, N, ARGS(SIZE(N), UINT(0), UINT(0), out));
  FAILS(GpuKernel_tune(k, launch, NULL, NULL), GA_VALUE_ERROR, "changes no byte");
  assert_int_equal(first_word(out), 7);
}

TEST(one_wrong_element_at_the_end_of_a_large_output_is_found) {
  const size_t n = 4200001;
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "cheat");
  const size_t liked = shape_for(k, n).block / 2;
  const int flags[] = {0, GA_BUFFER_WRITE_ONLY};
  OK(gpuarray_trace_start(scratch("trace")));
  for (size_t i = 0; i < COUNT(flags); i++) {
    gpudata *out = buffer_in(context, 4 * n, host_memory(4 * n), flags[i]);
    Trials trials = {0};
    tune(k, SCHEDULED(n, .args = ARGS(SIZE(n), UINT(2 * slow()), UINT(liked), out), .arg_count = 4),
         TUNING(), &trials);
    CONTAINS(verdict(&trials, 0, liked)->message, "element 4200000");
  }
  OK(gpuarray_trace_stop());
  // The device helped with the first buffer. It may not read the second.
  CONTAINS(read_file(scratch("trace"), NULL), "mark_suspects");
}

TEST(every_timed_run_sees_the_callers_data) {
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "settle");
  const size_t liked = shape_for(k, N).block / 2;
  // Short enough to be repeated in a graph on a GPU.
  const double stall = on_cpu() ? 0.02 : 60e-6;
  Trials trials = {0};
  const gputrial best =
      tune(k,
           SCHEDULED(N, .args = ARGS(SIZE(N), UINT(rounds_for(stall)), UINT(liked), zeros(4 * N)),
                     .arg_count = 4),
           TUNING(), &trials);
  assert_int_equal(best.block[0], liked);
  // Not a ratio: without graphs, queuing a launch can take a good part of so short a stall.
  const double other = verdict(&trials, 0, 2 * liked)->seconds;
  CHECK(other - best.seconds > stall / 4, "a stall of %g s shows as %g s beside %g s", stall, other,
        best.seconds);
}

TEST(counters_are_taken_back_between_repeats) {
  gpudata *list = zeros(4 * 65);
  Trials trials = {0};
  tune(kernel_of(PROGRAM("ALL"), "append"),
       SCHEDULED(64, .args = ARGS(SIZE(64), list), .arg_count = 2), TUNING(), &trials);
  assert_int_equal(first_word(list), 0);
  // A repeat that overran the list would leave its mark for the next shape's check to find.
  assert_true(trials.count > 2);
  for (size_t i = 0; i < trials.count; i++) assert_string_equal(trials.items[i].message, "");
}

TEST(output_for_each_block_is_not_overrun) {
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "per_block");
  const Shape shape = shape_for(k, N);
  gpudata *whole = zeros(4 * N);
  const gputrial best = tune(
      k, SCHEDULED(N, WITH(N, shape.block / 2, view_of(whole, 0, 4 * shape.grid))), NULL, NULL);
  assert_int_equal(best.block[0], shape.block);
  assert_memory_equal(contents(whole), host_memory(4 * N), 4 * N);
}

TEST(shared_array_gets_a_larger_block_only_if_the_caller_allows_it) {
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "staged");
  const size_t liked = 2 * shape_for(k, N).block;
  skip_unless(liked <= attribute(k, GA_KERNEL_MAX_THREADS_PER_BLOCK), "no block is larger");
  const gpulaunch *launch = SCHEDULED(N, WITH(N, liked, zeros(4 * N)));
  Trials trials = {0};
  tune(k, launch, TUNING(), &trials);
  assert_null(verdict(&trials, 0, liked));
  assert_int_equal(tune(k, launch, TUNING(.max_block = liked), NULL).block[0], liked);
}

TEST(stopped_tuning_restores_buffers_and_keeps_no_result) {
  const size_t n = 16 * N;
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "count");
  const size_t block = shape_for(k, n).block;
  void *bytes = random_bytes(4 * n, 2);
  gpudata *out = buffer_in(context, 4 * n, bytes, GA_BUFFER_WRITE_ONLY);
  Trials trials = {.stop_after = 3};
  FAILS(GpuKernel_tune(k, SCHEDULED(n, WITH(n, block / 2, out)),
                       TUNING(.report = keep_trial, .user = &trials), NULL),
        GA_MISC_ERROR, "stopped");
  assert_int_equal(trials.count, 3);
  assert_memory_equal(contents(out), bytes, 4 * n);
  assert_int_equal(shape_for(k, n).block, block);
}

TEST(variants_that_fail_or_differ_are_reported_and_never_chosen) {
  gpuprogram *variants[] = {PROGRAM("STEP=3"), PROGRAM("STEP=4", "ERROR=1"), PROGRAM("STEP=4"),
                            PROGRAM("STEP=1", "OUT=float"), PROGRAM("STEP=4")};
  const gpulaunch *launches[] = {NULL, NULL, LAUNCH(.grid = {1}, .block = {1 << 20}), NULL,
                                 SCHEDULED(N / 4, .nd = 1)};
  Trials trials = {0};
  gpudata *out = zeros(4 * N);
  const gputrial best =
      tune(kernel_of(PROGRAM("STEP=1"), "ramp"), SCHEDULED(N, WITH(N, 4, out)),
           TUNING(.variants = variants, .launches = launches, .variant_count = 5), &trials);
  const char *reasons[] = {"three is no good", "element 0", "1048576", "other parameters"};
  for (size_t i = 0; i < COUNT(reasons); i++) {
    assert_int_equal(verdict(&trials, i + 1, 0)->status, i == 1 ? GA_TRIAL_WRONG : GA_TRIAL_FAILED);
    CONTAINS(verdict(&trials, i + 1, 0)->message, reasons[i]);
  }
  assert_int_equal(best.variant, 5);
  assert_int_equal(shape_for(kernel_of(variants[4], "ramp"), N / 4).block, best.block[0]);
  assert_memory_equal(contents(out), host_memory(4 * N), 4 * N);
}

TEST(tolerance_decides_which_variants_agree) {
  gpuprogram *variants[] = {PROGRAM("STEP=1", "OUT=float", "ERROR=1e-6f"),
                            PROGRAM("STEP=1", "OUT=float", "ERROR=0.01f"),
                            PROGRAM("STEP=1", "OUT=float", "ERROR=(0.0f/zero)")};
  GpuKernel *k = kernel_of(PROGRAM("STEP=1", "OUT=float"), "ramp");
  const struct {
    double tolerance;
    size_t agreeing;
  } cases[] = {{1e-9, 0}, {0, 1}, {0.1, 2}, {INFINITY, 3}};
  for (size_t c = 0; c < COUNT(cases); c++) {
    Trials trials = {0};
    tune(k, LAUNCH(.grid = {2}, .block = {32}, WITH(64, 1, zeros(256))),
         TUNING(.variants = variants, .variant_count = 3, .tolerance = cases[c].tolerance),
         &trials);
    for (size_t i = 0; i < COUNT(variants); i++)
      assert_int_equal(verdict(&trials, i + 1, 0)->status,
                       i < cases[c].agreeing ? GA_TRIAL_TIMED : GA_TRIAL_WRONG);
  }
}

TEST(tuning_restores_a_programs_variables_and_refuses_it_variants) {
  skip_unless(takes_cuda(), "OpenCL C 1.2 has no variables that a kernel can change");
  gpuprogram *program = build(SOURCE(STRING("__device__ unsigned calls = 5;\n"
                                            "extern \"C\" __global__ void note() {\n"
                                            "  if (blockIdx.x + threadIdx.x == 0) ++calls;\n}\n")));
  tune(kernel_of(program, "note"), SCHEDULED(N, .nd = 1), NULL, NULL);
  gpudata *calls = NULL;
  OK(gpuprogram_variable(program, "calls", &calls));
  assert_int_equal(first_word(calls), 5);
  gpudata_release(calls);
  FAILS(GpuKernel_tune(kernel_of(program, "note"), SCHEDULED(N, .nd = 1),
                       TUNING(.variants = &program, .variant_count = 1), NULL),
        GA_VALUE_ERROR, "variable calls");
}

TEST(tuning_refuses_bad_requests) {
  GpuKernel *k = kernel_of(PROGRAM("ALL"), "count");
  const gpulaunch *launch = SCHEDULED(N, WITH(N, 0, zeros(4 * N)));
  FAILS(GpuKernel_tune(NULL, launch, NULL, NULL), GA_VALUE_ERROR, "NULL");
  FAILS(GpuKernel_tune(k, NULL, NULL, NULL), GA_VALUE_ERROR, "NULL");
  FAILS(GpuKernel_tune(k, launch, TUNING(.variant_count = 1), NULL), GA_VALUE_ERROR, "NULL");
  FAILS(GpuKernel_tune(k, launch, TUNING(.tolerance = NAN), NULL), GA_VALUE_ERROR, "tolerance");
  FAILS(GpuKernel_tune(k, launch, TUNING(.flags = 64), NULL), GA_VALUE_ERROR, "0x40");
  FAILS(GpuKernel_tune(k, launch, TUNING(.max_block = 1), NULL), GA_VALUE_ERROR, "block=");
  FAILS(GpuKernel_tune(k, SCHEDULED(N, .nd = 1), NULL, NULL), GA_VALUE_ERROR, "not set");
  FAILS(GpuKernel_tune(k, SCHEDULED(0, WITH(0, 0, zeros(4))), NULL, NULL), GA_VALUE_ERROR,
        "n is 0");
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  const int code = GpuKernel_tune(k, launch, NULL, NULL);
  gpugraph_release(graph);
  FAILS(code, GA_INVALID_ERROR, "recording");
}

static double no_time(double seconds) { return 0 * seconds; }

static double every_third_time_is_lost(double seconds) {
  static unsigned calls;
  return ++calls % 3 == 0 ? 0 : seconds;
}

CHILD(tunes_by_a_false_clock) {
  use_faulty_context();
  double (*_Atomic *clock)(double) =
      dlsym(dlopen(data_file("faulty/faulty.so"), RTLD_NOW), "faulty_clock");
  GpuKernel *k = kernel_of(PROGRAM("A", "B"), "count");
  double (*const clocks[])(double) = {no_time, every_third_time_is_lost};
  // The host's clock also counts the turns that other processes take on the device.
  const uint32_t rounds = rounds_for(on_cpu() ? 0.02 : 0.2);
  for (size_t i = 0, n = N; i < COUNT(clocks); i++, n *= 2) {
    const size_t liked = shape_for(k, n).block / 2;
    void **args = ARGS(SIZE(n), UINT(rounds), UINT(liked), zeros(4 * n));
    *clock = clocks[i];
    assert_int_equal(tune(k, SCHEDULED(n, .args = args, .arg_count = 4), NULL, NULL).block[0],
                     liked);
  }
}

TEST(a_time_of_zero_is_not_the_quickest) {
  run_with_faulty("tunes_by_a_false_clock", format("XDG_STATE_HOME=%s", scratch("state")));
}

/** SIZE is the n to tune for. Leaves the block in a file of that name. */
CHILD(tunes_and_stores) {
  const size_t block =
      tune_to_half(kernel_of(PROGRAM("A", "B"), "count"), strtoul(setting("SIZE"), NULL, 10));
  write_text(scratch(setting("SIZE")), format("%zu", block));
}

static size_t stored_block(void) {
  return strtoul(read_file(scratch(setting("SIZE")), NULL), NULL, 10);
}

static size_t scheduled_block(gpuprogram *program) {
  return shape_for(kernel_of(program, "count"), strtoul(setting("SIZE"), NULL, 10)).block;
}

/** KNOWN is 1 if SIZE must be tuned. */
CHILD(schedules_from_the_store) {
  assert_int_equal(scheduled_block(PROGRAM("A", "B")),
                   stored_block() * (setting("KNOWN")[0] == '1' ? 1 : 2));
}

CHILD(schedules_copies_of_the_code) {
  OK(gpuprogram_cache_clear());
  const char *text = format("/* moved */\r\n\r\n  %s", read_file(data_file("tuning.cl"), NULL));
  gpuprogram *program = build(SOURCE(STRING(text), .defines = LIST("B", "A")));
  OK(gpuprogram_save(program, scratch("saved")));
  assert_int_equal(scheduled_block(program), stored_block());
  assert_int_equal(scheduled_block(load(scratch("saved"))), stored_block());
  gpuprogram *edited =
      build(SOURCE(STRING(format("%s\n#define C\n", text)), .defines = LIST("A", "B")));
  assert_int_equal(scheduled_block(edited), 2 * stored_block());
}

CHILD(cannot_store) {
  GpuKernel *k = kernel_of(PROGRAM("A", "B"), "count");
  const size_t liked = shape_for(k, N).block / 2;
  const gpulaunch *launch = SCHEDULED(N, WITH(N, liked, zeros(4 * N)));
  FAILS(GpuKernel_tune(k, launch, NULL, NULL), GA_SYS_ERROR, "cannot store", setting("CAUSE"));
  tune(k, launch, TUNING(.flags = GA_TUNE_NO_STORE), NULL);
  assert_int_equal(shape_for(k, N).block, liked);
}

static const char *state(void) { return format("XDG_STATE_HOME=%s", scratch("my state")); }
static const char *results(void) { return scratch("my state/gpuarray/tuning.txt"); }

TEST(result_survives_a_cleared_cache_and_a_new_layout_but_not_an_edit) {
  RUN_CHILD("tunes_and_stores", state(), "SIZE=6000");
  RUN_CHILD("schedules_copies_of_the_code", state(), "SIZE=6000",
            format("GPUARRAY_CACHE_PATH=%s", scratch("my state")));
}

TEST(processes_that_tune_together_all_keep_their_results) {
  const char *sizes[] = {"SIZE=3000", "SIZE=6000", "SIZE=12000"};
  Child children[COUNT(sizes)];
  for (size_t i = 0; i < COUNT(sizes); i++)
    children[i] = start_child("tunes_and_stores", LIST(state(), sizes[i]));
  for (size_t i = 0; i < COUNT(sizes); i++) finish_child(children[i]);
  for (size_t i = 0; i < COUNT(sizes); i++)
    RUN_CHILD("schedules_from_the_store", state(), sizes[i], "KNOWN=1");
}

TEST(damaged_result_is_not_used_and_not_lost) {
  RUN_CHILD("tunes_and_stores", state(), "SIZE=3000");
  RUN_CHILD("tunes_and_stores", state(), "SIZE=6000");
  char *heading = read_file(results(), NULL), *first = strchr(heading, '\n') + 1;
  char *second = strchr(first, '\n') + 1;
  first[-1] = second[-1] = *strchr(second, '\n') = '\0';
  assert_string_equal(heading, "gpuarray tuning 1");
  strstr(first, " count on ")[-1] = '2';
  write_text(results(), format("\xEF\xBB\xBF%s\r\n%s\r\nmy note\r\n%s", heading, first, second));
  RUN_CHILD("schedules_from_the_store", state(), "SIZE=3000", "KNOWN=0");
  RUN_CHILD("schedules_from_the_store", state(), "SIZE=6000", "KNOWN=1");
  RUN_CHILD("tunes_and_stores", state(), "SIZE=3000");
  CONTAINS(read_file(results(), NULL), first, "my note", second);
}

TEST(store_of_a_newer_version_is_left_alone) {
  const char *text = "gpuarray tuning 2\nwhatever comes next\n";
  write_text(results(), text);
  RUN_CHILD("cannot_store", state(), "CAUSE=version 2");
  assert_string_equal(read_file(results(), NULL), text);
}

TEST(store_that_cannot_be_made_is_a_clear_error) {
  write_text(scratch("my state"), "a file in the folder's place");
  RUN_CHILD("cannot_store", state(), "CAUSE=my state");
  RUN_CHILD("cannot_store", "XDG_STATE_HOME", "HOME", "CAUSE=HOME");
}
