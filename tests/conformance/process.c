/** @file Exit, fork and faults on the device. */
#include "harness/harness.h"

#include <signal.h>
#include <sys/wait.h>

CHILD(exits_with_live_handles) {
  gpudata *out = zeros(4);
  gpuevent **done = new_future();
  OK(GpuKernel_setarg(kernel("add"), 2, out));
  blend_after(A_WHILE, out, out, ORDER(.stream = new_stream(), .done = done));
  OK(gpuevent_notify(*done, on_callback, new_callback()));
  exit(EXIT_SUCCESS);
}

TEST(exit_with_live_handles_and_running_work_is_clean) { RUN_CHILD("exits_with_live_handles"); }

enum { QUEUED_BUILDS = 200 };

CHILD(exits_with_running_builds) {
  for (int i = 0; i < QUEUED_BUILDS; i++) build(SOURCE(STRING(new_source(i))));
  usleep(strtol(setting("MICROSECONDS"), NULL, 10));
  exit(EXIT_SUCCESS);
}

TEST(exit_with_running_builds_is_clean_and_prompt) {
  for (const char **delay = LIST("MICROSECONDS=0", "MICROSECONDS=30000"); *delay; delay++)
    RUN_CHILD("exits_with_running_builds", *delay,
              format("GPUARRAY_CACHE_PATH=%s", scratch("cache")));
  assert_in_range(count_files(format("%s/*/*", scratch("cache"))), 0, QUEUED_BUILDS / 2);
}

HOST_TEST(exit_while_nvrtc_runs_is_clean_and_prompt) {
  skip_without_nvrtc();
  exit_with_running_builds_is_clean_and_prompt();
}

static bool blames_fork(int code) {
  const char *message = gpucontext_error(NULL, code);
  if (code == GA_INVALID_ERROR && strstr(message, "fork")) return true;
  printf("after the fork, a call gave %d: %s\n", code, message);
  return false;
}

TEST(child_of_a_fork_gets_an_error_that_names_it) {
  gpudata *out = zeros(4);
  GpuKernel *k = kernel("add");
  void **args = ARGS(SIZE(1), UINT(1), out);
  OK(call_once(k, args));
  const pid_t pid = fork();
  if (pid == 0) {
    alarm(20);
    signal(SIGSEGV, SIG_DFL);
    gpucontext *ctx = NULL;
    gpuprogram *program = NULL;
    const bool refused =
        blames_fork(gpudata_read(UINT(0), out, 0, 4)) && blames_fork(call_once(k, args)) &&
        blames_fork(gpucontext_sync(context)) && blames_fork(gpucontext_open(&ctx, device_id)) &&
        blames_fork(gpuprogram_build(&program, context, SOURCE(STRING(VALUE_KERNEL("1")))));
    GpuKernel_clear(k);
    gpudata_release(out);
    close_context();
    _exit(refused ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  assert_int_equal(child_status((Child){.pid = pid}), 0);
  assert_int_equal(first_word(out), 1);
}

CHILD(writes_to_an_illegal_address) {
  gpudata *out = zeros(4);
  gpustream *stream = new_stream();
  gpuevent **done = new_future();
  Callback *callback = new_callback();
  GpuKernel *k = kernel_of(build_file("shapes.cl"), "store_at");
  // The slow kernel keeps the fault from coming before the calls that only queue.
  blend_after(A_WHILE, out, out, ORDER(.stream = stream));
  OK(GpuKernel_launch(k,
                      LAUNCH(.grid = {1}, .block = {1}, .arg_count = 3,
                             .args = ARGS(SIZE(GIB << 14), UINT(1), out)),
                      ORDER(.stream = stream, .done = done)));
  OK(gpuevent_notify(*done, on_callback, callback));
  FAILS(gpuevent_wait(*done), GA_RUN_ERROR, on_cuda() ? "restart" : NULL);
  await_callback(callback);
  assert_int_equal(callback->status, GA_RUN_ERROR);
  if (on_cuda()) {
    FAILS(gpustream_sync(stream), GA_RUN_ERROR, "illegal", "restart");
    FAILS(gpudata_read(UINT(0), out, 0, 4), GA_RUN_ERROR, "restart");
  }
  close_context();
}

TEST(illegal_address_reaches_whoever_waits_and_clean_up_is_safe) {
  skip_unless(!on_cpu(), "on a CPU the kernel's fault is the process's own");
  RUN_CHILD("writes_to_an_illegal_address");
}
