/** @file Programs: sources, options, and builds in the background. */
#include "harness/harness.h"

static size_t compiles(void) {
  gpucache_info info = {.struct_size = sizeof info};
  OK(gpuprogram_cache_info(&info));
  return info.compiles;
}

TEST(program_lists_its_kernels_by_name) {
  gpuprogram *program = build_file("basic.cl");
  const char *names[] = {"add", "axpy", "blend"};
  gpukernel_info info = {.struct_size = sizeof info};
  unsigned int count = 0;
  OK(gpuprogram_kernel_count(program, &count));
  assert_int_equal(count, COUNT(names));
  for (unsigned int i = 0; i < COUNT(names); i++) {
    OK(gpuprogram_kernel_info(program, i, &info));
    assert_string_equal(info.name, names[i]);
  }
  FAILS(gpuprogram_kernel_info(program, 7, &info), GA_VALUE_ERROR, "7", "3");
}

TEST(kernel_outlives_its_program) {
  gpuprogram *program = NULL;
  OK(gpuprogram_build(&program, context, SOURCE(.path = data_file("basic.cl"))));
  GpuKernel *k = kernel_of(program, "add");
  gpuprogram_release(program);
  gpudata *out = zeros(4);
  OK(call_once(k, ARGS(SIZE(1), UINT(4), out)));
  assert_int_equal(first_word(out), 4);
}

TEST(defines_and_options_reach_the_compiler_and_are_copied) {
  char *define = format("TENS=10 + 10");
  gpuprogram *program = build(
      SOURCE(STRING(VALUE_KERNEL("\n#ifndef GONE\nONE + TENS + HUNDREDS + THOUSANDS\n#endif\n")),
             .defines = LIST("ONE", define),
             .options = LIST("-DHUNDREDS=300", "-DTHOUSANDS", "-UTHOUSANDS", "-D", "THOUSANDS=4000",
                             "-DGONE", "-U", "GONE",
                             takes_cuda() ? "--use_fast_math" : "-cl-fast-relaxed-math")));
  define[0] = '?';
  assert_int_equal(value_of(program), 4321);
}

TEST(unknown_option_fails_the_build) {
  gpuprogram *program = build(SOURCE(STRING(VALUE_KERNEL("1")), .options = LIST("--no-such")));
  FAILS(gpuprogram_wait(program), GA_IMPL_ERROR, "no-such");
}

HOST_TEST(options_that_would_be_misread_or_hide_a_file_are_refused) {
  skip_without_nvrtc();
  gpuprogram *program = NULL;
  for (const char **option = LIST("-DA=1 -DB", "-I/a -w", "-w -DB", "-w -I/a", "-D=", "-U1",
                                  "--pre-include=a.h", "-imacros a.h", "--pch", "@options");
       *option; option++)
    FAILS(gpuprogram_build(&program, NULL,
                           SOURCE(STRING("\n"), .options = LIST(*option), .target = TARGET)),
          GA_VALUE_ERROR);
  OK(gpuprogram_wait(build(SOURCE(STRING("static_assert(A == 1 && B == 2, \"\");"),
                                  .options = LIST("-DA=3 - 2", "-D", "B=7 -A")))));
}

HOST_TEST(debug_build_keeps_the_assemblers_errors) {
  skip_without_nvrtc();
  FAILS(gpuprogram_wait(build(SOURCE(STRING("__global__ void k() { asm volatile(\"bogus;\"); }"),
                                     .flags = GA_PROGRAM_DEBUG))),
        GA_IMPL_ERROR, "bogus");
}

TEST(debug_build_is_another_build_with_the_same_result) {
  assert_int_equal(value_of(build(SOURCE(STRING(new_source(77))))), 77);
  const size_t before = compiles();
  assert_int_equal(value_of(build(SOURCE(STRING(new_source(77)), .flags = GA_PROGRAM_DEBUG))), 77);
  assert_int_equal(compiles(), before + 1);
}

TEST(log_keeps_warnings_after_a_success) {
  // The first two are the same once they are preprocessed, and the third comes from the cache.
  for (const char **words = LIST("mind the gap", "mind the step", "mind the gap"); *words;
       words++) {
    gpuprogram *program = build(SOURCE(STRING(format("#warning %s\n" VALUE_KERNEL("1"), *words))));
    OK(gpuprogram_wait(program));
    CONTAINS(log_of(program), format(": %s", *words));
  }
}

TEST(failed_build_gives_its_error_to_all_who_ask) {
  Callback *callback = new_callback();
  gpuprogram *program = build(SOURCE(STRING(VALUE_KERNEL("mistake")), .path = "named.cl"));
  OK(gpuprogram_notify(program, on_callback, callback));
  FAILS(GpuKernel_from_program(empty_kernel(), program, "value", 0), GA_IMPL_ERROR, "mistake");
  FAILS(gpuprogram_wait(program), GA_IMPL_ERROR, "mistake");
  FAILS(gpuprogram_poll(program, 0, &(int){0}), GA_IMPL_ERROR);
  FAILS(gpuprogram_kernel_count(program, UINT(0)), GA_IMPL_ERROR);
  FAILS(gpuprogram_save(program, scratch("saved")), GA_IMPL_ERROR);
  CONTAINS(log_of(program), "mistake", on_cuda() ? "named.cl(2)" : "named.cl:2:");
  await_callback(callback);
  assert_int_equal(callback->status, GA_IMPL_ERROR);
  CONTAINS(callback->message, "mistake");
}

TEST(build_starts_at_once_and_can_be_polled) {
  const double start = seconds_now();
  gpuprogram *program = build(SOURCE(STRING(new_source(101))));
  const double started = seconds_now();
  int done = -1;
  OK(gpuprogram_poll(program, 0, &done));
  assert_int_equal(done, 0);
  OK(gpuprogram_poll(program, 200, &done));
  assert_int_equal(done, 1);
  assert_true(started - start < seconds_now() - started);
}

TEST(build_calls_back_before_or_after_it_ends_and_after_release) {
  Callback *early = new_callback();
  Callback *late = new_callback();
  gpuprogram *program = NULL;
  OK(gpuprogram_build(&program, context, SOURCE(STRING(VALUE_KERNEL("102")))));
  OK(gpuprogram_notify(program, on_callback, early));
  gpuprogram_release(program);
  await_callback(early);

  program = build(SOURCE(STRING(VALUE_KERNEL("102"))));
  OK(gpuprogram_wait(program));
  OK(gpuprogram_notify(program, on_callback, late));
  await_callback(late);
  assert_int_equal(early->status | late->status, GA_NO_ERROR);
}

TEST(equal_requests_in_flight_share_one_build) {
  const size_t before = compiles();
  gpuprogram *programs[24];
  for (size_t i = 0; i < COUNT(programs); i++)
    programs[i] = build(SOURCE(STRING(new_source(200 + i % 2))));
  for (size_t i = 0; i < COUNT(programs); i++) assert_int_equal(value_of(programs[i]), 200 + i % 2);
  assert_int_equal(compiles(), before + 2);
}

HOST_TEST(many_builds_share_a_few_threads) {
  skip_without_nvrtc();
  OK(gpuprogram_wait(build(SOURCE(STRING(VALUE_KERNEL("1"))))));
  const size_t threads = count_files("/proc/self/task/*");
  gpuprogram *programs[32];
  for (size_t i = 0; i < COUNT(programs); i++)
    programs[i] = build(SOURCE(STRING(new_source(300 + i))));
  assert_in_range(count_files("/proc/self/task/*"), 1, threads + COUNT(programs) / 2);
  for (size_t i = 0; i < COUNT(programs); i++) OK(gpuprogram_wait(programs[i]));
}

TEST(source_that_cannot_be_read_is_named) {
  FAILS(gpuprogram_wait(build(SOURCE(.path = scratch("absent.cl")))), GA_SYS_ERROR, "absent.cl");
  FAILS(gpuprogram_wait(build(SOURCE(.path = scratch("folder/")))), GA_SYS_ERROR, "folder");
  gpuprogram *program = NULL;
  FAILS(gpuprogram_build(&program, context, SOURCE()), GA_VALUE_ERROR);
  FAILS(gpuprogram_build(&program, context, SOURCE(STRING("\n"), .headers = LIST("lone.h"))),
        GA_VALUE_ERROR, "lone.h");
}

TEST(cpp_names_and_templates_need_no_extern_c) {
  skip_unless(takes_cuda(), "OpenCL C has no C++");
  gpuprogram *program =
      build(SOURCE(.path = data_file("templates.cu"), .instances = LIST("scale<float>")));
  gpudata *out = zeros(4);
  OK(call_once(kernel_of(program, "mangled"), ARGS(out)));
  assert_int_equal(first_word(out), 1);
  OK(call_once(kernel_of(program, "outer::nested"), ARGS(out)));
  assert_int_equal(first_word(out), 2);
  OK(call_once(kernel_of(program, "scale<unsigned>"), ARGS(UINT(5), out, out)));
  assert_int_equal(first_word(out), 10);
  OK(call_once(kernel_of(program, "scale<float>"),
               ARGS(&(float){3}, buffer_of(&(float){0.5F}, 4), out)));
  assert_true(*(float *)contents(out) == 1.5F);
}
