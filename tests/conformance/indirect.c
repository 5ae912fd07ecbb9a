/** @file Memory that work reaches by another way than a buffer of its own is ordered too. */
#include "array_fixtures.h"

#define MOMENT 0.04

typedef struct {
  uint64_t address;
  uint64_t value;
} Errand;

static gpudata *word(uint32_t value) { return buffer_of(&value, sizeof value); }
static void release_graph(void *graph) { gpugraph_release(graph); }
static void release_buffer(void *buffer) { gpudata_release(buffer); }

static void queue(GpuKernel *k, gpustream *stream, size_t count, void **args) {
  OK(GpuKernel_launch(k, LAUNCH(.grid = {1}, .block = {1}, .args = args, .arg_count = count),
                      ORDER(.stream = stream)));
}
#define QUEUE(k, stream, ...) queue(k, stream, COUNT(ARGS(__VA_ARGS__)), ARGS(__VA_ARGS__))

static gpugraph *begin_graph(void) {
  gpugraph *graph = NULL;
  OK(gpugraph_begin(&graph, context));
  return defer(release_graph, graph);
}

static uint64_t address_of(GpuKernel *locate, gpudata *buffer) {
  gpudata *address = zeros(sizeof(uint64_t));
  OK(call_once(locate, ARGS(buffer, address)));
  return *(uint64_t *)contents(address);
}

/** A kernel that adds 7 to a word which it is not given as a buffer. */
typedef struct {
  GpuKernel *kernel;
  gpudata *word;
  void *argument;
} Adder;

static Adder adder(gpuprogram *program, const char *name, gpudata *target) {
  Errand *errand = host_memory(sizeof *errand);
  *errand = (Errand){address_of(kernel_of(program, "locate"), target), 7};
  const bool takes_buffer = strstr(name, "buffer") || strstr(name, "table");
  const Adder made = {kernel_of(program, name), target,
                      takes_buffer ? (void *)buffer_of(errand, sizeof *errand) : errand};
  // A driver may compile or load a kernel at its first launch, and wait for other work then.
  QUEUE(made.kernel, NULL, UINT(0), made.argument);
  OK(gpudata_memset(target, 0, 0));
  return made;
}

static void add_after(double seconds, Adder adder, gpustream *stream) {
  QUEUE(adder.kernel, stream, UINT(rounds_for(seconds)), adder.argument);
}

static void check_ordered_both_ways(Adder adder) {
  gpudata *out = word(0);
  gpustream *stream = new_stream();
  add_after(MOMENT, adder, stream);
  assert_int_equal(first_word(adder.word), 7);

  add_after(MOMENT, adder, stream);
  blend_after(0, adder.word, out, ORDER(.stream = new_stream()));
  assert_int_equal(first_word(out), 15);

  blend_after(MOMENT, adder.word, out, ORDER(.stream = new_stream()));
  add_after(0, adder, stream);
  assert_int_equal(first_word(out), 60);
  assert_int_equal(first_word(adder.word), 21);
}

TEST(buffer_behind_an_address_is_ordered) {
  gpuprogram *program = build_file("indirect.cl");
  for (const char **name =
           LIST("add_by_struct", "add_by_struct_in_buffer", "add_by_table", "add_by_number");
       *name; name++)
    check_ordered_both_ways(adder(program, *name, word(0)));
}

TEST(block_behind_an_address_is_reused_after_its_work) {
  OK(gpucontext_clear_pool(context));
  gpudata *block = gpudata_alloc(context, 4, NULL, 0, NULL);
  const void *native = native_memory(block);
  add_after(MOMENT, adder(build_file("indirect.cl"), "add_by_struct", block), new_stream());
  gpudata_release(block);
  gpudata *next = word(100);
  assert_ptr_equal(native_memory(next), native);
  OK(gpucontext_sync(context));
  assert_int_equal(first_word(next), 100);
}

static gpuevent *add_slowly(Adder adder) {
  void **args = ARGS(UINT(rounds_for(A_WHILE)), adder.argument);
  gpuevent **added = new_future();
  OK(GpuKernel_launch(adder.kernel, LAUNCH(.grid = {1}, .block = {1}, .args = args, .arg_count = 2),
                      ORDER(.stream = new_stream(), .done = added)));
  return *added;
}

TEST(sync_of_a_buffer_waits_for_work_that_has_its_address) {
  const Adder hidden = adder(build_file("indirect.cl"), "add_by_struct", word(0));
  gpuevent *added = add_slowly(hidden);
  OK(gpudata_sync(hidden.word));
  assert_true(is_done(added));
}

TEST(block_behind_an_address_goes_back_to_the_driver_after_its_work) {
  gpudata *block = gpudata_alloc(context, 4, NULL, 0, NULL);
  gpuevent *added = add_slowly(adder(build_file("indirect.cl"), "add_by_struct", block));
  gpudata_release(block);
  OK(gpucontext_clear_pool(context));
  assert_true(is_done(added));
}

TEST(graph_that_is_given_an_address_is_ordered) {
  const Adder hidden = adder(build_file("indirect.cl"), "add_by_number", word(0));
  const uint32_t rounds = rounds_for(MOMENT);
  gpugraph *graph = begin_graph();
  QUEUE(hidden.kernel, NULL, UINT(rounds), &(uint64_t){0});
  OK(gpugraph_end(graph));
  OK(gpugraph_setarg(graph, 0, 1, hidden.argument));
  OK(gpugraph_launch(graph, ORDER(.stream = new_stream())));
  assert_int_equal(first_word(hidden.word), 7);
}

static void check_variable(GpuKernel *set, GpuKernel *get) {
  gpustream *first = new_stream();
  gpustream *second = new_stream();
  gpudata *out = word(0);
  const uint32_t rounds = rounds_for(MOMENT);
  QUEUE(set, NULL, UINT(0), UINT(0));
  QUEUE(get, NULL, UINT(0), out);
  OK(gpucontext_sync(context));

  QUEUE(set, first, UINT(rounds), UINT(7));
  QUEUE(get, second, UINT(0), out);
  assert_int_equal(first_word(out), 7);

  QUEUE(get, second, UINT(rounds), out);
  QUEUE(set, first, UINT(0), UINT(8));
  assert_int_equal(first_word(out), 7);

  gpugraph *graph = begin_graph();
  QUEUE(set, NULL, UINT(rounds), UINT(9));
  OK(gpugraph_end(graph));
  OK(gpugraph_launch(graph, ORDER(.stream = first)));
  QUEUE(get, second, UINT(0), out);
  assert_int_equal(first_word(out), 9);
}

static void check_variables(gpuprogram *program) {
  check_variable(kernel_of(program, "set_variable"), kernel_of(program, "get_variable"));
  check_variable(kernel_of(program, "set_static"), kernel_of(program, "get_static"));

  Adder table = {kernel_of(program, "add_by_pointers"), word(0), NULL};
  table.argument = buffer_of(&(void *){native_memory(table.word)}, sizeof(void *));
  check_ordered_both_ways(table);

  GpuKernel *add = kernel_of(program, "add_at_target");
  gpudata *target = word(0);
  QUEUE(kernel_of(program, "aim"), NULL, target);
  QUEUE(add, new_stream(), UINT(rounds_for(MOMENT)));
  assert_int_equal(first_word(target), 7);
}

TEST(variables_are_ordered_between_streams) {
  skip_unless(takes_cuda(), "OpenCL C 1.2 has no variables that a kernel can change");
  check_variables(build_file("variables.cu"));
}

TEST(variables_of_a_loaded_program_are_ordered_between_streams) {
  skip_unless(on_cuda() && property(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR) == 9,
              "the files are for " TARGET);
  skip_unless(access(data_file("variables.ptx"), R_OK) == 0, "the suite was built without nvcc");
  for (const char **name =
           LIST("variables_v1.bin", "variables.ptx", "variables.cubin", "variables.fatbin");
       *name; name++)
    check_variables(load(data_file(*name)));
}

TEST(variables_of_opencl_c_2_are_ordered_between_streams) {
  skip_unless(on_opencl(), "the source is OpenCL C");
  gpuprogram *program =
      build(SOURCE(.path = data_file("variables.cl3"), .options = LIST("-cl-std=CL3.0")));
  skip_unless(gpuprogram_wait(program) == GA_NO_ERROR, "this OpenCL C has no such variables");
  check_variable(kernel_of(program, "set_variable"), kernel_of(program, "get_variable"));
}

static gpudata *wrap_of(void *native, size_t size) {
  gpudata *wrap = NULL;
  OK(gpudata_wrap(&wrap, context, native, size, 0, NULL, NULL));
  return defer(release_buffer, wrap);
}

static void check_same_word(gpudata *one, gpudata *other) {
  gpudata *in = word(6);
  OK(gpudata_memset(one, 0, 0));
  blend_after(MOMENT, in, one, ORDER(.stream = new_stream()));
  assert_int_equal(first_word(other), 7);
  blend_after(MOMENT, in, other, ORDER(.stream = new_stream()));
  assert_int_equal(first_word(one), 28);
}

TEST(wraps_of_one_piece_of_memory_are_ordered) {
  gpudata *own = word(0);
  check_same_word(own, wrap_of(native_memory(own), 4));

  char *foreign = native_memory(buffer_in(new_context(device_id), 64, NULL, 0));
  check_same_word(wrap_of(foreign, 4), wrap_of(foreign, 8));
  if (!takes_cuda()) return;
  gpudata *apart = wrap_of(foreign + 32, 4);
  check_same_word(apart, view_of(wrap_of(foreign + 16, 32), 16, 4));
  check_same_word(apart, view_of(wrap_of(foreign, 64), 32, 4));
}

CHILD(counts_the_waits_of_ordinary_kernels) {
  use_counted_context();
  gpuprogram *program = build_file("indirect.cl");
  GpuKernel *add_point = kernel_of(program, "add_point");
  const Adder hidden = adder(program, "add_by_struct", word(0));
  gpudata *outs[] = {word(0), word(0)};
  GpuArray *from = random_array(GA_LONG, SHAPE(8), 1);
  GpuArray *to = array_of(GA_FLOAT, SHAPE(8), NULL);
  add_after(0, hidden, NULL);
  assert_int_equal(first_word(hidden.word), 7);
  CHECK(counted.events == 0 && counted.waits == 0, "one stream paid for ordering");

  gpustream *streams[] = {new_stream(), new_stream()};
  for (int turn = 0; turn < 4; turn++) {
    QUEUE(add_point, streams[turn % 2], SIZE(0), ((float[]){1, 2}), outs[turn % 2]);
    OK(GpuArray_setarray(to, from));
  }
  assert_int_equal(counted.waits, 0);
  add_after(0, hidden, NULL);
  add_after(0, hidden, NULL);
  assert_int_equal(counted.waits, 2);
  assert_int_equal(first_word(outs[1]), 6);
}

CHILD(counts_the_waits_of_a_program_with_variables) {
  use_counted_context();
  gpuprogram *program = build_file("variables.cu");
  GpuKernel *scale = kernel_of(program, "scale");
  GpuKernel *get = kernel_of(program, "get_variable");
  gpudata *outs[] = {word(2), word(2)};
  QUEUE(kernel_of(program, "set_variable"), NULL, UINT(0), UINT(5));
  OK(gpucontext_sync(context));
  gpustream *streams[] = {new_stream(), new_stream()};
  for (int turn = 0; turn < 4; turn++)
    QUEUE(turn < 2 ? get : scale, streams[turn % 2], UINT(0), outs[turn % 2]);
  assert_int_equal(counted.waits, 0);
  assert_int_equal(first_word(outs[0]), 15);
}

TEST(kernels_that_only_read_variables_do_not_wait_for_each_other) {
  skip_unless(takes_cuda(), "OpenCL does not tell what a kernel does with its variables");
  run_with_faulty("counts_the_waits_of_a_program_with_variables", NULL);
}

TEST(kernels_that_hide_no_pointer_wait_for_no_other_stream) {
  run_with_faulty("counts_the_waits_of_ordinary_kernels", NULL);
}
