/** @file Calls from several threads at once, on shared handles. */
#include "harness/harness.h"

#include <pthread.h>

enum { THREADS = 6, ROUNDS = 200 };

typedef struct {
  uint32_t index;
  GpuKernel *kernel;
  gpudata *buffer;
  const char *source;
  char failure[512];
} Worker;

static bool succeeded(Worker *worker, int code) {
  if (code != GA_NO_ERROR)
    snprintf(worker->failure, sizeof worker->failure, "%s", gpucontext_error(NULL, code));
  return code == GA_NO_ERROR;
}

static void run_threads(void *(*body)(void *), Worker shared) {
  pthread_t threads[THREADS];
  Worker *workers = host_memory(THREADS * sizeof *workers);
  for (uint32_t i = 0; i < THREADS; i++) {
    workers[i] = shared;
    workers[i].index = i;
    assert_int_equal(pthread_create(&threads[i], NULL, body, &workers[i]), 0);
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < THREADS; i++) assert_string_equal(workers[i].failure, "");
}

static void *add_on_a_stream(void *argument) {
  Worker *worker = argument;
  gpustream *stream = NULL;
  if (worker->index % 2 && !succeeded(worker, gpustream_new(&stream, context, 0))) return NULL;
  const gpulaunch *launch = LAUNCH(.flags = GA_LAUNCH_SCHEDULE, .n = {1}, .arg_count = 3,
                                   .args = ARGS(SIZE(1), UINT(worker->index + 1), worker->buffer));
  for (int round = 0; round < ROUNDS; round++)
    succeeded(worker, GpuKernel_launch(worker->kernel, launch, ORDER(.stream = stream)));
  gpustream_release(stream);
  return NULL;
}

TEST(threads_share_a_kernel_and_a_buffer) {
  gpudata *sum = zeros(4);
  run_threads(add_on_a_stream, (Worker){.kernel = kernel("add"), .buffer = sum});
  assert_int_equal(first_word(sum), ROUNDS * THREADS * (THREADS + 1) / 2);
}

static void *use_own_handles(void *argument) {
  Worker *worker = argument;
  GpuKernel k = {0};
  if (!succeeded(worker, GpuKernel_init(&k, context, 1, &worker->source, NULL, "add", 3,
                                        (int[]){GA_SIZE, GA_UINT, GA_BUFFER}, 0, NULL)))
    return NULL;
  for (uint32_t round = 0; round < ROUNDS; round++) {
    uint32_t got = 0;
    gpudata *buffer = gpudata_alloc(context, 4, &round, GA_BUFFER_INIT, NULL);
    if (succeeded(worker, call_once(&k, ARGS(SIZE(1), &worker->index, buffer))) &&
        succeeded(worker, gpudata_read(&got, buffer, 0, 4)) && got != round + worker->index)
      snprintf(worker->failure, sizeof worker->failure, "round %u gave %u", round, got);
    gpudata_release(buffer);
  }
  GpuKernel_clear(&k);
  return NULL;
}

TEST(threads_build_allocate_and_launch_in_one_context) {
  run_threads(use_own_handles, (Worker){.source = read_file(data_file("basic.cl"), NULL)});
}

static void *fail_in_its_own_way(void *argument) {
  Worker *worker = argument;
  char offset[16];
  snprintf(offset, sizeof offset, "%u", 7000 + worker->index);
  for (int round = 0; round < ROUNDS; round++) {
    const int code = gpudata_memset(worker->buffer, 7000 + worker->index, 0);
    sched_yield();
    if (!strstr(gpucontext_error(context, code), offset)) succeeded(worker, GA_MISC_ERROR);
  }
  return NULL;
}

TEST(each_thread_has_its_own_message) {
  gpudata *buffer = zeros(4);
  const int code = gpudata_memset(buffer, 123456, 0);
  run_threads(fail_in_its_own_way, (Worker){.buffer = buffer});
  FAILS(code, GA_VALUE_ERROR, "123456");
}
