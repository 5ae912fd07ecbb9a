#include "harness.h"

#include <time.h>

static void release_context(void *handle) { gpucontext_deref(handle); }
static void release_stream(void *handle) { gpustream_release(handle); }
static void release_future(void *place) { gpuevent_release(*(gpuevent **)place); }
static void release_buffer(void *handle) { gpudata_release(handle); }
static void release_program(void *handle) { gpuprogram_release(handle); }
static void clear_kernel(void *handle) { GpuKernel_clear(handle); }

bool on_cuda(void) { return strncmp(device_id, "cuda", 4) == 0; }
bool on_opencl(void) { return strcmp(backend(), "opencl") == 0; }
bool takes_cuda(void) { return on_cuda() || strcmp(backend(), "cpu") == 0; }
const char *backend(void) {
  return format("%.*s", (int)strcspn(device_id, "0123456789"), device_id);
}
bool on_cpu(void) { return property(GA_DEVICE_KIND) == GA_KIND_CPU; }

int64_t property(int id) {
  int64_t number = 0;
  const int code = gpudevice_property(device, id, &number, NULL);
  skip_unless(code != GA_DEVSUP_ERROR, gpucontext_error(NULL, code));
  OK(code);
  return number;
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

uint32_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 32);
}

void *random_bytes(size_t size, uint64_t seed) {
  uint32_t *words = host_memory(size + sizeof *words);
  for (size_t i = 0; i * sizeof *words < size; i++) words[i] = next_random(&seed);
  return words;
}

gpucontext *new_context(const char *id) {
  gpucontext *ctx = NULL;
  OK(gpucontext_open(&ctx, id));
  return defer(release_context, ctx);
}

gpustream *new_stream(void) {
  gpustream *stream = NULL;
  OK(gpustream_new(&stream, context, 0));
  return defer(release_stream, stream);
}

gpuevent **new_future(void) { return defer(release_future, host_memory(sizeof(gpuevent *))); }

gpuevent *record(gpustream *stream) {
  gpuevent **event = new_future();
  if (!stream) OK(gpucontext_stream(context, &stream));
  OK(gpuevent_record(event, stream));
  return *event;
}

bool is_done(gpuevent *event) {
  int done = -1;
  OK(gpuevent_poll(event, 0, &done));
  return done;
}

gpudata *buffer_in(gpucontext *ctx, size_t size, const void *data, int flags) {
  int code = GA_NO_ERROR;
  gpudata *buffer =
      gpudata_alloc(ctx, size, (void *)data, flags | (data ? GA_BUFFER_INIT : 0), &code);
  OK(code);
  assert_non_null(buffer);
  return defer(release_buffer, buffer);
}

gpudata *buffer_of(const void *data, size_t size) { return buffer_in(context, size, data, 0); }
gpudata *zeros(size_t size) { return buffer_of(host_memory(size), size); }

gpudata *view_of(gpudata *buffer, size_t offset, size_t size) {
  gpudata *view = NULL;
  OK(gpudata_view(&view, buffer, offset, size));
  return defer(release_buffer, view);
}

int try_alloc(gpucontext *ctx, size_t size, void *data, int flags) {
  int code = GA_NO_ERROR;
  gpudata *buffer = gpudata_alloc(ctx, size, data, flags, &code);
  assert_int_equal(buffer != NULL, code == GA_NO_ERROR);
  gpudata_release(buffer);
  return code;
}

void *contents(gpudata *buffer) {
  size_t size = 0;
  OK(gpudata_property(buffer, GA_BUFFER_PROP_SIZE, &size));
  void *bytes = host_memory(size);
  OK(gpudata_read(bytes, buffer, 0, size));
  return bytes;
}

uint32_t first_word(gpudata *buffer) {
  uint32_t word = 0;
  OK(gpudata_read(&word, buffer, 0, sizeof word));
  return word;
}

void *native_memory(gpudata *buffer) { return *(void **)buffer; }

gpuprogram *build(const gpusource *source) {
  gpusource completed = *source;
  if (!context && !completed.target) completed.target = TARGET;
  gpuprogram *program = NULL;
  OK(gpuprogram_build(&program, completed.target ? NULL : context, &completed));
  return defer(release_program, program);
}

gpuprogram *build_file(const char *name) { return build(SOURCE(.path = data_file(name))); }

gpuprogram *load(const char *path) {
  gpuprogram *program = NULL;
  OK(gpuprogram_load(&program, context, path, 0));
  return defer(release_program, program);
}

const char *log_of(gpuprogram *program) {
  const char *log = NULL;
  OK(gpuprogram_log(program, &log));
  return log;
}

void skip_without_nvrtc(void) {
#ifndef HAVE_CUDA_PLUGIN
  skip_unless(false, "the library was built without its CUDA plugin");
#endif
}

const char *new_source(uint32_t value) {
  return format(VALUE_KERNEL("%u + 0 * %d"), value, getpid());
}

uint32_t value_of(gpuprogram *program) {
  gpudata *out = zeros(sizeof(uint32_t));
  OK(call_once(kernel_of(program, "value"), ARGS(out)));
  return first_word(out);
}

GpuKernel *empty_kernel(void) { return defer(clear_kernel, host_memory(sizeof(GpuKernel))); }

GpuKernel *kernel_of(gpuprogram *program, const char *name) {
  GpuKernel *k = empty_kernel();
  OK(GpuKernel_from_program(k, program, name, 0));
  return k;
}

GpuKernel *kernel(const char *name) { return kernel_of(build_file("basic.cl"), name); }

size_t attribute(GpuKernel *k, int id) {
  size_t value = 0;
  OK(GpuKernel_attribute(k, id, &value));
  return value;
}

size_t static_shared_bytes(GpuKernel *k) {
  const size_t bytes = attribute(k, GA_KERNEL_SHARED_BYTES);
  skip_unless(bytes > 0 || !on_cpu(), "this CPU driver reports no kernel's static local memory");
  return bytes;
}

void run(GpuKernel *k, size_t n, void **args) {
  size_t gs = 0;
  size_t ls = 0;
  OK(GpuKernel_sched(k, n, &gs, &ls));
  OK(GpuKernel_call(k, 1, &gs, &ls, 0, args));
}

int call_once(GpuKernel *k, void **args) { return GpuKernel_call(k, 1, SIZE(1), SIZE(1), 0, args); }

static GpuKernel *blend;
static void forget_blend(void *unused) { blend = unused; }

static void queue_blend(uint32_t rounds, gpudata *in, gpudata *out, const gpuorder *order) {
  // One handle serves the whole test, because loading a program may wait for running work.
  if (!blend) {
    blend = kernel("blend");
    defer(forget_blend, NULL);
  }
  OK(GpuKernel_launch(
      blend, LAUNCH(.grid = {1}, .block = {1}, .args = ARGS(&rounds, in, out), .arg_count = 3),
      order));
}

uint32_t rounds_for(double seconds) {
  static double rounds_per_second;
  if (rounds_per_second == 0) {
    gpudata *word = zeros(sizeof(uint32_t));
    const uint32_t rounds = 2000000;
    // The fastest try is the one that neither a compiler nor another process held up.
    for (int try = 0; try < 6; try++) {
      const double start = seconds_now();
      queue_blend(rounds, word, word, NULL);
      OK(gpudata_sync(word));
      rounds_per_second = fmax(rounds_per_second, rounds / (seconds_now() - start));
    }
  }
  return (uint32_t)(seconds * rounds_per_second);
}

void blend_after(double seconds, gpudata *in, gpudata *out, const gpuorder *order) {
  queue_blend(rounds_for(seconds), in, out, order);
}

Callback *new_callback(void) {
  // They outlive their test, so that a late call after a failure harms nothing.
  static Callback callbacks[64];
  static size_t used;
  assert_true(used < COUNT(callbacks));
  return &callbacks[used++];
}

void on_callback(void *callback, int status) {
  Callback *seen = callback;
  seen->status = status;
  snprintf(seen->message, sizeof seen->message, "%s", gpucontext_error(NULL, status));
  seen->calls++;
}

void await_callback(Callback *callback) {
  for (const double start = seconds_now(); !callback->calls; usleep(1000))
    CHECK(seconds_now() - start < 50, "the callback was not called");
  assert_int_equal(callback->calls, 1);
}
