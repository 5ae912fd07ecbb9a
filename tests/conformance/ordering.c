/** @file Random work on several streams gives the bytes of the same work done in order. */
#include "harness/harness.h"

enum { SEEDS = 12, STEPS = 150, STREAMS = 4, BUFFERS = 5, BLOCK = 32 };
// A half is large enough for a view of it to be aligned on any OpenCL device.
enum { HALF = 1024, WORDS = 2 * HALF, BYTES = 4 * WORDS };

typedef struct {
  uint64_t random;
  GpuKernel *blend;
  gpustream *streams[STREAMS]; /**< The first stays NULL, for the context's. */
  gpudata *buffers[BUFFERS];
  uint32_t model[BUFFERS][WORDS];
  /** What each asynchronous read got, and what it should have. */
  uint32_t read[STEPS][2][WORDS];
} Sequence;

static uint32_t below(Sequence *s, uint32_t limit) { return next_random(&s->random) % limit; }

static void renew_buffer(Sequence *s, size_t i, const gpuorder *order) {
  const int byte = (int)below(s, 256);
  gpudata_release(s->buffers[i]);
  s->buffers[i] = gpudata_alloc(context, BYTES, NULL, 0, NULL);
  OK(gpudata_memset_async(s->buffers[i], 0, BYTES, byte, order));
  memset(s->model[i], byte, BYTES);
}

/** Blends into the whole buffer, or through a view into its upper half. */
static void blend(Sequence *s, size_t from, size_t to, size_t start, const gpuorder *order) {
  gpudata *view = NULL;
  if (start) OK(gpudata_view(&view, s->buffers[to], start * 4, BYTES - start * 4));
  const size_t blocks = (WORDS - start) / BLOCK;
  // A GPU runs all blocks at once, and a CPU one after another.
  const uint32_t rounds = below(s, 3) ? 0 : rounds_for(0.002) / (on_cpu() ? blocks : 1);
  void **args = ARGS(UINT(rounds), s->buffers[from], view ? view : s->buffers[to]);
  OK(GpuKernel_launch(
      s->blend, LAUNCH(.grid = {blocks}, .block = {BLOCK}, .args = args, .arg_count = 3), order));
  gpudata_release(view);
  for (size_t i = start; i < WORDS; i++)
    s->model[to][i] = s->model[to][i] * 3 + s->model[from][i - start] + 1;
}

static void take_step(Sequence *s, size_t step) {
  const size_t stream = below(s, STREAMS);
  const gpuorder *order = ORDER(.stream = s->streams[stream]);
  const size_t to = below(s, BUFFERS);
  const size_t from = (to + 1 + below(s, BUFFERS - 1)) % BUFFERS;
  const size_t at = below(s, HALF);
  const size_t size = sizeof(uint32_t) * (1 + below(s, HALF));
  const void *fresh = random_bytes(size, s->random);
  switch (below(s, 16)) {
  case 0:
  case 1:
    OK(gpudata_move_async(s->buffers[to], at * 4, s->buffers[from], 0, size, order));
    memcpy(s->model[to] + at, s->model[from], size);
    break;
  case 2:
    OK(gpudata_memset_async(s->buffers[to], at * 4, size, (int)step, order));
    memset(s->model[to] + at, (int)step, size);
    break;
  case 3:
    OK(below(s, 4) ? gpudata_write_async(s->buffers[to], at * 4, fresh, size, order)
                   : gpudata_write(s->buffers[to], at * 4, fresh, size));
    memcpy(s->model[to] + at, fresh, size);
    break;
  case 4:
  case 5:
    OK(below(s, 4) ? gpudata_read_async(s->read[step][0], s->buffers[from], 0, BYTES, order)
                   : gpudata_read(s->read[step][0], s->buffers[from], 0, BYTES));
    memcpy(s->read[step][1], s->model[from], BYTES);
    break;
  case 6: renew_buffer(s, to, order); break;
  case 7:
    if (stream == 0) break;
    gpustream_release(s->streams[stream]);
    s->streams[stream] = NULL;
    OK(gpustream_new(&s->streams[stream], context, 0));
    break;
  case 8: blend(s, from, to, HALF, order); break;
  default: blend(s, from, to, 0, order);
  }
}

static void release_sequence(void *sequence) {
  Sequence *s = sequence;
  for (size_t i = 0; i < BUFFERS; i++) gpudata_release(s->buffers[i]);
  for (size_t i = 0; i < STREAMS; i++) gpustream_release(s->streams[i]);
  gpucontext_free_pinned(context, s);
}

/** What first differs from the model, or NULL. */
static const char *first_difference(void) {
  GpuKernel *k = kernel("blend");
  for (int seed = 1; seed <= SEEDS; seed++) {
    // Pinned, because CUDA would wait for each read into ordinary memory.
    Sequence *s = NULL;
    OK(gpucontext_alloc_pinned(context, sizeof *s, (void **)&s));
    defer(release_sequence, memset(s, 0, sizeof *s));
    s->random = seed;
    s->blend = k;
    for (size_t i = 1; i < STREAMS; i++) OK(gpustream_new(&s->streams[i], context, 0));
    for (size_t i = 0; i < BUFFERS; i++) renew_buffer(s, i, NULL);
    for (size_t step = 0; step < STEPS; step++) take_step(s, step);

    for (size_t i = 0; i < BUFFERS; i++)
      if (memcmp(contents(s->buffers[i]), s->model[i], BYTES) != 0)
        return format("seed %d: buffer %zu", seed, i);
    OK(gpucontext_sync(context));
    for (size_t step = 0; step < STEPS; step++)
      if (memcmp(s->read[step][0], s->read[step][1], BYTES) != 0)
        return format("seed %d: the read of step %zu", seed, step);
  }
  return NULL;
}

TEST(random_work_on_several_streams_matches_the_host) {
  const char *difference = first_difference();
  CHECK(!difference, "%s differs from the model", difference);
}

CHILD(runs_random_work_without_waits) {
  *use_faulty_context().drops_waits = true;
  CHECK(first_difference(), "the sequences did not notice that no stream waits");
}

TEST(random_work_notices_missing_waits) {
  const char *platform = NULL;
  OK(gpudevice_property(device, GA_DEVICE_PLATFORM, NULL, &platform));
  skip_unless(takes_cuda() || strstr(platform, "Portable"),
              "of the OpenCL drivers, only PoCL is known to run streams out of order");
  run_with_faulty("runs_random_work_without_waits", NULL);
}
