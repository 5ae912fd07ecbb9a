/** @file Collectives among the processes of a job, against loops on the host. */
#include "array_fixtures.h"

#include <math.h>
#include <netinet/in.h>

static gpucomm *comm;
static int rank, ranks;

static void free_comm(void *handle) { gpucomm_free(handle); }

static gpucomm *from_mpi(int engine) {
  gpucomm *made = NULL;
  OK(gpucomm_from_mpi(&made, context, NULL, engine));
  return defer(free_comm, made);
}

static int engine_of(gpucomm *handle) {
  int engine = GA_ENGINE_AUTO;
  OK(gpucomm_get_engine(handle, &engine));
  return engine;
}

static int wanted_engine(void) {
  return strcmp(setting("ENGINE"), "vendor") == 0 ? GA_ENGINE_VENDOR : GA_ENGINE_MPI;
}

/** The tests of a job share one communicator, because NCCL is slow to make one. */
static void join(void) {
  if (comm) return;
  OK(gpucomm_from_mpi(&comm, context, NULL, wanted_engine()));
  OK(gpucomm_get_rank(comm, &rank));
  OK(gpucomm_get_count(comm, &ranks));
}

#define RANKS(name)                                                                                \
  static void name(void);                                                                          \
  CHILD(ranks_##name) {                                                                            \
    join();                                                                                        \
    name();                                                                                        \
  }                                                                                                \
  static void name(void)

/** What a rank has at an index. Products of a few of them fit every type. */
static int64_t value(int of_rank, size_t index) {
  uint64_t state = index * 16 + of_rank;
  next_random(&state);
  return (int64_t)(next_random(&state) % 15) - 7;
}

static int64_t combined(int opcode, size_t index, bool is_unsigned) {
  int64_t result = value(0, index);
  for (int other = 1; other < ranks; other++) {
    const int64_t next = value(other, index);
    const bool is_larger = is_unsigned ? (uint64_t)next > (uint64_t)result : next > result;
    if (opcode == GA_SUM) result += next;
    if (opcode == GA_PROD) result *= next;
    if (opcode == (is_larger ? GA_MAX : GA_MIN)) result = next;
  }
  return result;
}

/** Integers wrap. Zero is stored as positive. */
static void put(void *elements, size_t index, int type, int64_t number) {
  const size_t size = gpuarray_get_elsize(type);
  const ga_half_t half = ga_float2half((float)number);
  const float single = (float)number;
  const double wide = (double)number;
  const void *bits = &number;
  if (type == GA_HALF) bits = &half;
  if (type == GA_FLOAT) bits = &single;
  if (type == GA_DOUBLE) bits = &wide;
  memcpy((char *)elements + index * size, bits, size);
}

static void *values_of(int of_rank, int type, size_t count) {
  void *values = host_memory(count * gpuarray_get_elsize(type));
  for (size_t i = 0; i < count; i++) put(values, i, type, value(of_rank, i));
  return values;
}

static gpudata *own_part(int type, size_t count) {
  return buffer_of(values_of(rank, type, count), count * gpuarray_get_elsize(type));
}

static int32_t *sums(size_t count) {
  int32_t *all = host_memory(count * sizeof *all);
  for (size_t i = 0; i < count; i++) all[i] = (int32_t)combined(GA_SUM, i, false);
  return all;
}

static void check_all_reduce(int type, int opcode, bool is_unsigned) {
  const size_t count = 101, size = gpuarray_get_elsize(type);
  const bool is_real = type == GA_HALF || type == GA_FLOAT || type == GA_DOUBLE;
  gpudata *out = zeros(count * size);
  OK(gpucomm_all_reduce(own_part(type, count), 0, out, 0, count, type, opcode, comm));
  char *got = contents(out);
  for (size_t i = 0; i < count; i++) {
    char expected[8];
    const int64_t number = combined(opcode, i, is_unsigned);
    put(expected, 0, type, number);
    if (is_real && number == 0) got[(i + 1) * size - 1] &= 0x7f;
    CHECK(memcmp(got + i * size, expected, size) == 0, "element %zu of operator %d on %s is wrong",
          i, opcode, gpuarray_get_type(type)->cluda_name);
  }
}

RANKS(are_those_of_the_job) {
  assert_int_equal(rank, strtol(setting("RANK"), NULL, 10));
  assert_int_equal(ranks, strtol(setting("RANKS"), NULL, 10));
  assert_int_equal(engine_of(comm), wanted_engine());
  assert_ptr_equal(gpucomm_context(comm), context);
  // They share one device, which NCCL refuses unless it is told otherwise.
  assert_int_equal(engine_of(from_mpi(GA_ENGINE_AUTO)), GA_ENGINE_MPI);
}

RANKS(combine_each_type_by_each_operator) {
  const int types[] = {GA_UBYTE, GA_UINT,   GA_ULONG, GA_INT, GA_LONG,
                       GA_FLOAT, GA_DOUBLE, GA_SHORT, GA_HALF};
  // Each narrow type is widened by two kernels, which a CPU is slow to build.
  for (size_t t = 0; t < COUNT(types) - (on_cpu() ? 2 : 0); t++)
    for (int opcode = GA_SUM; opcode <= GA_MIN; opcode++) check_all_reduce(types[t], opcode, t < 3);
}

RANKS(keep_a_nan_in_a_maximum_and_a_minimum) {
  // Each rank has the NaN once, with either sign, and then come the ends of the range.
  enum { count = 10 };
  double own[count] = {[6] = rank ? INFINITY : -INFINITY, rank ? -1e-30 : -2, rank ? 0.0 : -0.0, 5};
  own[rank] = NAN;
  own[3 + rank] = -NAN;
  const double ends[2][4] = {{INFINITY, -1e-30, 0.0, 5}, {-INFINITY, -2, -0.0, 5}};
  float singles[count];
  for (size_t i = 0; i < count; i++) singles[i] = (float)own[i];
  for (int opcode = GA_MAX; opcode <= GA_MIN; opcode++) {
    gpudata *narrow = buffer_of(singles, sizeof singles), *wide = buffer_of(own, sizeof own);
    OK(gpucomm_all_reduce(narrow, 0, narrow, 0, count, GA_FLOAT, opcode, comm));
    OK(gpucomm_all_reduce(wide, 0, wide, 0, count, GA_DOUBLE, opcode, comm));
    const float *floats = contents(narrow);
    const double *doubles = contents(wide);
    for (int i = 0; i < 6; i++)
      CHECK(!isnan(floats[i]) == (i % 3 >= ranks) && !isnan(doubles[i]) == (i % 3 >= ranks),
            "element %d of operator %d is %g and %g", i, opcode, floats[i], doubles[i]);
    const double *expected = ends[opcode - GA_MAX];
    assert_memory_equal(doubles + 6, expected, sizeof ends[0]);
    for (int i = 0; i < 4; i++) assert_true(floats[6 + i] == (float)expected[i]);
  }
}

RANKS(add_complex_numbers) {
  gpudata *pair = buffer_of((float[]){1, -2}, 8);
  OK(gpucomm_all_reduce(pair, 0, pair, 0, 1, GA_CFLOAT, GA_SUM, comm));
  assert_memory_equal(contents(pair), ((float[]){(float)ranks, -2.0F * (float)ranks}), 8);
  FAILS(gpucomm_all_reduce(pair, 0, pair, 0, 1, GA_CFLOAT, GA_MAX, comm), GA_INVALID_ERROR,
        "no max");
}

RANKS(reduce_to_and_broadcast_from_each_root) {
  for (int root = 0; root < ranks; root++) {
    gpudata *part = own_part(GA_INT, 9);
    gpudata *out = rank == root ? zeros(40) : NULL;
    OK(gpucomm_reduce(part, 4, out, 8, 7, GA_INT, GA_SUM, root, comm));
    int32_t expected[10] = {0};
    memcpy(expected + 2, sums(8) + 1, 7 * sizeof(int32_t));
    if (out) assert_memory_equal(contents(out), expected, sizeof expected);

    OK(gpucomm_broadcast(part, 4, 7, GA_INT, root, comm));
    const int32_t *got = contents(part);
    for (size_t i = 0; i < 9; i++) assert_int_equal(got[i], value(i % 8 ? root : rank, i));
  }
}

RANKS(scatter_and_gather_in_place_more_than_is_staged_at_once) {
  const size_t count = 16 * MIB / sizeof(int32_t) / ranks + 1001, bytes = count * sizeof(int32_t);
  gpudata *all = own_part(GA_INT, count * ranks);
  OK(gpucomm_reduce_scatter(all, 0, all, rank * bytes, count, GA_INT, GA_SUM, comm));
  OK(gpucomm_all_gather(all, rank * bytes, all, 0, count, GA_INT, comm));
  assert_true(memcmp(contents(all), sums(count * ranks), bytes * ranks) == 0);
}

RANKS(take_ranges_that_overlap) {
  gpudata *both = own_part(GA_INT, 1001);
  OK(gpucomm_all_reduce(both, 0, both, 4, 1000, GA_INT, GA_SUM, comm));
  assert_memory_equal((int32_t *)contents(both) + 1, sums(1000), 4000);
}

RANKS(may_differ_in_their_strides) {
  const int32_t *values = values_of(rank, GA_INT, 6);
  int32_t stored[12] = {0};
  const ssize_t first = rank == 1 ? 10 : 3, step = rank == 1 ? -2 : 1;
  for (ssize_t i = 0; i < 6; i++) stored[first + i * step] = values[i];
  GpuArray *base = array_of(GA_INT, SHAPE(12), stored);
  GpuArray *view = strided(base, first, SHAPE(6), STEPS(step));
  OK(GpuArray_all_reduce(view, view, GA_SUM, comm));
  for (ssize_t i = 0; i < 6; i++) stored[first + i * step] = sums(6)[i];
  assert_memory_equal(elements(base), stored, sizeof stored);
}

/** A matrix with these elements, which are given in C order, that lies in either order. */
static GpuArray *matrix(size_t rows, size_t columns, const int32_t *values, bool is_fortran) {
  if (!is_fortran) return array_of(GA_INT, SHAPE(rows, columns), values);
  int32_t *stored = host_memory(rows * columns * sizeof *stored);
  for (size_t i = 0; i < rows * columns; i++)
    stored[i % columns * rows + i / columns] = values ? values[i] : 0;
  return transposed(array_of(GA_INT, SHAPE(columns, rows), stored));
}

RANKS(meet_by_their_indices_whatever_their_layouts) {
  for (int turn = 0; turn < 2; turn++) {
    const bool is_fortran = (rank + turn) % 2;
    const size_t rows = 2 * (size_t)ranks;
    GpuArray *own = matrix(rows, rows, values_of(rank, GA_INT, rows * rows), is_fortran);
    GpuArray *flat = array_of(GA_INT, SHAPE(rows * rows), NULL);
    OK(GpuArray_all_reduce(own, flat, GA_SUM, comm));
    assert_memory_equal(elements(flat), sums(rows * rows), rows * rows * 4);
    GpuArray *part = matrix(2, rows, NULL, !is_fortran);
    OK(GpuArray_reduce_scatter(own, part, GA_SUM, comm));
    assert_memory_equal(elements(part), sums(rows * rows) + 2 * rows * rank, 2 * rows * 4);
    OK(GpuArray_broadcast(own, 0, comm));
    assert_memory_equal(elements(own), values_of(0, GA_INT, rows * rows), rows * rows * 4);
  }
}

RANKS(gather_vectors_into_rows_or_columns) {
  const size_t lengths[] = {5, ranks};
  for (int turn = 0; turn < 4; turn++) {
    const size_t length = lengths[turn / 2];
    const bool is_fortran = (rank + turn) % 2;
    GpuArray *vector = array_of(GA_INT, SHAPE(length), values_of(rank, GA_INT, length));
    GpuArray *rows = matrix(ranks, length, NULL, is_fortran);
    OK(GpuArray_all_gather(vector, rows, comm));
    const int32_t *got = elements(rows);
    for (size_t i = 0; i < length * ranks; i++)
      assert_int_equal(got[i], value((int)(i / length), i % length));
    if (length == (size_t)ranks) continue;
    GpuArray *columns = matrix(length, ranks, NULL, is_fortran);
    OK(GpuArray_all_gather(vector, columns, comm));
    assert_memory_equal(elements(transposed(columns)), got, length * ranks * 4);
    GpuArray *back = array_of(GA_INT, SHAPE(length), NULL);
    OK(GpuArray_reduce_scatter(columns, back, GA_MIN, comm));
    assert_memory_equal(elements(back), elements(vector), length * 4);
  }
}

RANKS(stack_fortran_squares_along_the_last_axis_as_pygpu_does) {
  const size_t side = ranks, count = side * side;
  GpuArray *square = array_of(GA_INT, SHAPE(side, side), values_of(rank, GA_INT, count));
  GpuArray *cube = array_of(GA_INT, SHAPE(side, side, side), NULL);
  OK(GpuArray_all_gather(transposed(square), transposed(cube), comm));
  const int32_t *got = elements(cube);
  for (size_t i = 0; i < side * count; i++)
    assert_int_equal(got[i], value((int)(i / count), i % count));
}

RANKS(stack_and_cut_arrays_along_the_first_or_last_axis) {
  GpuArray *part = array_of(GA_INT, SHAPE(4, 5), values_of(rank, GA_INT, 20));
  for (int fortran = 0; fortran < 2; fortran++) {
    GpuArray *stack = array_of(GA_INT, SHAPE(ranks, 4, 5), NULL);
    GpuArray *cut = array_of(GA_INT, SHAPE(4, 5), NULL);
    GpuArray *seen = fortran ? transposed(stack) : stack;
    OK(GpuArray_all_gather(fortran ? transposed(part) : part, seen, comm));
    OK(GpuArray_reduce_scatter(seen, fortran ? transposed(cut) : cut, GA_MAX, comm));
    const int32_t *got = elements(stack);
    for (size_t i = 0; i < 20 * (size_t)ranks; i++)
      assert_int_equal(got[i], value((int)i / 20, i % 20));
    assert_memory_equal(elements(cut), elements(part), 80);
  }
  OK(rank ? GpuArray_reduce_from(part, GA_SUM, 0, comm)
          : GpuArray_reduce(part, part, GA_SUM, 0, comm));
  OK(GpuArray_broadcast(part, 0, comm));
  assert_memory_equal(elements(part), sums(20), 80);
}

RANKS(are_ordered_with_other_streams) {
  gpudata *word = zeros(4);
  gpudata *later = zeros(4);
  gpustream *stream = new_stream();
  if (rank == 0) blend_after(0.05, buffer_of(UINT(6), 4), word, ORDER(.stream = stream));
  OK(gpucomm_all_reduce(word, 0, word, 0, 1, GA_UINT, GA_SUM, comm));
  OK(gpudata_move_async(later, 0, word, 0, 4, ORDER(.stream = stream)));
  assert_int_equal(first_word(later), 7);
}

RANKS(refuse_mistakes_before_anything_is_sent) {
  GpuArray *a = array_of(GA_INT, SHAPE(2, 3), values_of(rank, GA_INT, 6));
  gpudata *data = a->data;
  // Only one rank calls, so whatever was sent would spoil the collective at the end.
  if (rank == 0) {
    FAILS(GpuArray_all_reduce(a, array_of(GA_FLOAT, SHAPE(2, 3), NULL), GA_SUM, comm),
          GA_VALUE_ERROR, "int", "float");
    FAILS(GpuArray_all_reduce(a, array_of(GA_INT, SHAPE(3, 2), NULL), GA_SUM, comm), GA_VALUE_ERROR,
          "(2, 3)", "(3, 2)");
    FAILS(GpuArray_all_gather(a, a, comm), GA_VALUE_ERROR, "does not fit");
    FAILS(GpuArray_reduce_scatter(a, a, GA_SUM, comm), GA_VALUE_ERROR, "does not fit");
    FAILS(GpuArray_broadcast(a, ranks, comm), GA_VALUE_ERROR, "root", "out of range");
    FAILS(GpuArray_reduce(a, a, GA_SUM, -1, comm), GA_VALUE_ERROR, "root -1");
    FAILS(GpuArray_reduce_from(a, GA_SUM, 0, comm), GA_VALUE_ERROR, "destination", "NULL");
    FAILS(GpuArray_all_reduce(a, a, 4, comm), GA_INVALID_ERROR, "GA_SUM");
    FAILS(gpucomm_all_reduce(data, 4, data, 0, 6, GA_INT, GA_SUM, comm), GA_VALUE_ERROR, "source");
    FAILS(gpucomm_all_gather(data, 0, data, 0, 6, GA_INT, comm), GA_VALUE_ERROR, "destination");
    FAILS(gpucomm_broadcast(data, 0, 6, 9999, 0, comm), GA_INVALID_ERROR, "9999");
    FAILS(gpucomm_broadcast(data, 0, 2 * GIB, GA_BYTE, 0, comm), GA_XLARGE_ERROR);
    assert_int_not_equal(gpucomm_all_gather(data, 0, data, 0, SIZE_MAX / 2 + 2, GA_INT, comm), 0);
    gpudata *foreign = buffer_in(new_context(device_id), 24, NULL, 0);
    FAILS(gpucomm_broadcast(foreign, 0, 6, GA_INT, 0, comm), GA_VALUE_ERROR, "context");
    gpudata *constant = buffer_in(context, 24, NULL, GA_BUFFER_READ_ONLY);
    FAILS(gpucomm_broadcast(constant, 0, 6, GA_INT, 1, comm), GA_READONLY_ERROR);
  }
  OK(gpucomm_all_reduce(data, 0, data, 0, 0, GA_INT, GA_SUM, comm));
  OK(GpuArray_all_reduce(a, a, GA_SUM, comm));
  assert_memory_equal(elements(a), sums(6), 24);
}

RANKS(all_hear_when_they_disagree) {
  gpudata *data = own_part(GA_INT, 8);
  const bool odd = rank == ranks - 1;
  FAILS(gpucomm_all_reduce(data, 0, data, 0, odd ? 7 : 8, GA_INT, GA_SUM, comm), GA_VALUE_ERROR,
        "disagree", "(7", "(8");
  FAILS(gpucomm_all_reduce(data, 0, data, 0, 8, odd ? GA_FLOAT : GA_INT, GA_SUM, comm),
        GA_VALUE_ERROR, "disagree", "float");
  FAILS(gpucomm_all_reduce(data, 0, data, 0, 8, GA_INT, odd ? GA_MAX : GA_SUM, comm),
        GA_VALUE_ERROR, "disagree", "max");
  FAILS(gpucomm_broadcast(data, 0, 8, GA_INT, odd, comm), GA_VALUE_ERROR, "disagree", "root 1");
  assert_memory_equal(contents(data), values_of(rank, GA_INT, 8), 32);
}

RANKS(join_by_an_id_in_any_order) {
  if (on_cuda() && wanted_engine() == GA_ENGINE_MPI) return;
  gpucommCliqueId id = {0};
  if (rank == 0) OK(gpucomm_gen_clique_id(context, &id));
  gpudata *mail = buffer_of(&id, sizeof id);
  OK(gpucomm_broadcast(mail, 0, sizeof id, GA_UBYTE, 0, comm));
  OK(gpudata_read(&id, mail, 0, sizeof id));

  gpucomm *backwards = NULL;
  if (!on_cuda()) {
    FAILS(gpucomm_new(&backwards, context, id, ranks + 1, rank), GA_VALUE_ERROR, "mpirun");
    FAILS(gpucomm_new(&backwards, context, id, ranks, 0), GA_VALUE_ERROR, "same rank");
    FAILS(gpucomm_from_mpi(&backwards, context, NULL, GA_ENGINE_VENDOR), GA_DEVSUP_ERROR, "MPI");
  }
  OK(gpucomm_new(&backwards, context, id, ranks, ranks - 1 - rank));
  gpudata *all = zeros(ranks * sizeof(uint32_t));
  OK(gpucomm_all_gather(buffer_of(UINT(rank), 4), 0, all, 0, 1, GA_UINT, backwards));
  gpucomm_free(backwards);
  const uint32_t *got = contents(all);
  for (int i = 0; i < ranks; i++) assert_int_equal(got[i], ranks - 1 - i);
}

RANKS(leave) { gpucomm_free(comm); }

static void run_job(int size, const char *engine) {
  const char *names[32] = {0};
  size_t count = 0;
  for (const Test *test = tests; test; test = test->next)
    if (strncmp(test->name, "ranks_", strlen("ranks_")) == 0) names[count++] = test->name;
  finish_child(start_job(size, names, LIST(format("ENGINE=%s", engine))));
}

// MPICH's ranks spin while they wait, so it is slow with more of them than cores.
TEST(a_job_on_mpi) { run_job(getenv("HYDRA") ? 2 : 3, "mpi"); }

TEST(two_ranks_on_the_vendors_library) {
  skip_unless(on_cuda(), "only CUDA has a vendor's collectives");
  run_job(2, "vendor");
}

TEST(vendors_library_may_be_non_blocking) {
  skip_unless(on_cuda(), "only CUDA has a vendor's collectives");
  finish_child(start_job(2, LIST("ranks_take_ranges_that_overlap", "ranks_leave"),
                         LIST("ENGINE=vendor", "NCCL_COMM_BLOCKING=0")));
}

CHILD(two_groups_one_after_the_other) {
  for (int turn = 0; turn < 2; turn++) {
    gpucommCliqueId id;
    OK(gpucomm_gen_clique_id(context, &id));
    OK(gpucomm_new(&comm, context, id, 1, 0));
    defer(free_comm, comm);
    gpudata *sum = zeros(4);
    OK(gpucomm_all_reduce(buffer_of(UINT(7), 4), 0, sum, 0, 1, GA_UINT, GA_SUM, comm));
    assert_int_equal(first_word(sum), 7);
  }
}

TEST(vendors_library_may_have_a_fixed_meeting_place) {
  skip_unless(on_cuda(), "only CUDA has a vendor's collectives");
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
  socklen_t size = sizeof address;
  const int free_port = socket(AF_INET, SOCK_STREAM, 0);
  assert_int_equal(bind(free_port, (struct sockaddr *)&address, size), 0);
  assert_int_equal(getsockname(free_port, (struct sockaddr *)&address, &size), 0);
  close(free_port);
  RUN_CHILD("two_groups_one_after_the_other", "NCCL_SOCKET_IFNAME=lo", "NCCL_IB_DISABLE=1",
            format("NCCL_COMM_ID=127.0.0.1:%d", ntohs(address.sin_port)));
}

TEST(impossible_group_is_refused_at_once) {
  gpucomm *made = NULL;
  const gpucommCliqueId blank = {0};
  FAILS(gpucomm_new(&made, context, blank, 2, 2), GA_VALUE_ERROR, "rank 2", "0 to 1");
  FAILS(gpucomm_new(&made, context, blank, 2, -1), GA_VALUE_ERROR, "rank -1");
  FAILS(gpucomm_new(&made, context, blank, 0, 0), GA_VALUE_ERROR, "at least one");
  FAILS(gpucomm_new(&made, context, blank, 1, 0), GA_VALUE_ERROR, "gpucomm_gen_clique_id");
  FAILS(gpucomm_from_mpi(&made, context, NULL, 3), GA_VALUE_ERROR, "gpucomm_engine");
  assert_null(made);
  CONTAINS(gpucomm_error(context), "gpucomm_engine");
}
