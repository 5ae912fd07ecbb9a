/** @file The timeline of builds, launches and copies. */
#include "harness/harness.h"

static double field(const char *trace, const char *name, const char *key) {
  const char *span = strstr(trace, format("\"name\":\"%s\"", name));
  CHECK(span, "%s is not in: %s", name, trace);
  return strtod(strstr(span, format("\"%s\":", key)) + strlen(key) + 3, NULL);
}

static const char *finished_trace(void) {
  size_t size = 0;
  const char *trace = read_file(scratch("trace.json"), &size);
  assert_ptr_equal(strstr(trace, "{\"traceEvents\":["), trace);
  assert_string_equal(trace + size - 3, "]}\n");
  return trace;
}

TEST(trace_has_builds_launches_and_copies_with_device_times) {
  gpudata *out = zeros(4);
  rounds_for(0);
  OK(gpuarray_trace_start(scratch("trace.json")));
  OK(gpuprogram_wait(build(SOURCE(STRING(VALUE_KERNEL("501"))))));
  blend_after(0.1, out, out, NULL);
  OK(gpudata_read(host_memory(3), out, 0, 3));
  OK(gpuarray_trace_stop());
  OK(gpudata_write(out, 0, UINT(1), 4));

  const char *trace = finished_trace();
  CONTAINS(trace, "\"cat\":\"build\"", device_id);
  assert_null(strstr(trace, "\"write\""));
  assert_in_range(field(trace, "blend", "dur"), 3e4, 1e7);
  assert_int_equal(field(trace, "read", "bytes"), 3);
  assert_true(field(trace, "read", "ts") > field(trace, "blend", "ts") - 1000);
}

CHILD(launches_and_exits) {
  gpudata *out = zeros(4);
  GpuKernel *k = kernel("add");
  for (int i = 0; i < 1000; i++) OK(call_once(k, ARGS(SIZE(1), UINT(1), out)));
  exit(EXIT_SUCCESS);
}

TEST(trace_from_the_environment_is_completed_at_exit) {
  RUN_CHILD("launches_and_exits", format("GPUARRAY_TRACE=%s", scratch("trace.json")));
  int launches = 0;
  for (const char *rest = finished_trace(); (rest = strstr(rest + 1, "\"add\""));) launches++;
  assert_int_equal(launches, 1000);
}

TEST(second_process_writes_a_trace_of_its_own) {
  OK(gpuarray_trace_start(scratch("trace.json")));
  const Child child =
      start_child("launches_and_exits", LIST(format("GPUARRAY_TRACE=%s", scratch("trace.json"))));
  finish_child(child);
  OK(gpuarray_trace_stop());
  assert_null(strstr(finished_trace(), "\"add\""));
  CONTAINS(read_file(scratch(format("trace.json.%d", child.pid)), SIZE(0)), "\"add\"");
}

TEST(trace_lets_go_of_a_closed_context) {
  skip_unless(takes_cuda(), "OpenCL does not tell how much memory is free");
  OK(gpuarray_trace_start(scratch("trace.json")));
  const size_t size = property(GA_DEVICE_GLOBAL_MEMORY) / 16;
  const int64_t before = property(GA_DEVICE_FREE_MEMORY);
  for (int round = 0; round < 8; round++) {
    gpucontext *ctx = NULL;
    OK(gpucontext_open(&ctx, device_id));
    gpudata *buffer = gpudata_alloc(ctx, size, NULL, 0, NULL);
    OK(gpudata_write(buffer, 0, "abcde", 5));
    gpudata_release(buffer);
    gpucontext_deref(ctx);
  }
  const int64_t kept = before - property(GA_DEVICE_FREE_MEMORY);
  OK(gpuarray_trace_stop());
  assert_true(kept < (int64_t)(4 * size));
  assert_int_equal(field(finished_trace(), "write", "bytes"), 5);
}

HOST_TEST(one_trace_runs_at_a_time_to_a_file_that_can_be_written) {
  FAILS(gpuarray_trace_stop(), GA_INVALID_ERROR);
  FAILS(gpuarray_trace_start(NULL), GA_VALUE_ERROR, "NULL");
  FAILS(gpuarray_trace_start(scratch("folder/")), GA_SYS_ERROR, "folder");
  OK(gpuarray_trace_start(scratch("trace.json")));
  FAILS(gpuarray_trace_start(scratch("second.json")), GA_INVALID_ERROR, "trace.json");
  OK(gpuarray_trace_stop());
  finished_trace();
}

HOST_TEST(name_in_a_trace_stays_text) {
  skip_without_nvrtc();
  OK(gpuarray_trace_start(scratch("trace.json")));
  for (const char **name = LIST("caf\u00e9\"},\n\\", "th\xe9"); *name; name++)
    OK(gpuprogram_wait(build(SOURCE(STRING("\n"), .path = *name))));
  OK(gpuarray_trace_stop());
  CONTAINS(finished_trace(), "\"caf\\u00e9\\\"},\\n\\\\\"", "\"th\\ufffd\"");
}
