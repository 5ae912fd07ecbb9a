/** @file Programs of several sources, and kernels that launch kernels. */
#include "harness/harness.h"

#include <stdio.h>

static const char *const caller = "extern __device__ unsigned base;\n"
                                  "__device__ unsigned twice(unsigned x);\n"
                                  "__global__ void store(unsigned *out) { *out = twice(base); }";

static gpuprogram *linked_with(const char *const *link) {
  gpuprogram *program = NULL;
  OK(gpuprogram_build(&program, context,
                      SOURCE(.strings = &caller, .string_count = 1, .link = link,
                             .headers = LIST("base.cu", "__device__ unsigned base = 21;"))));
  return program;
}

static const char *twice_file(void) {
  return write_text(scratch("twice.cu"), "__device__ unsigned twice(unsigned x) { return 2 * x; }");
}

/** The file is gone before the build needs it. */
static gpudata *stored_by_linked_program(void) {
  skip_unless(on_cuda(), "only CUDA links");
  gpuprogram *program = linked_with(LIST("base.cu", twice_file()));
  assert_int_equal(remove(scratch("twice.cu")), 0);
  gpudata *base = NULL;
  OK(gpuprogram_variable(program, "base", &base));
  gpudata_release(base);
  gpudata *out = zeros(4);
  OK(call_once(kernel_of(program, "store"), ARGS(out)));
  gpuprogram_release(program);
  return out;
}

TEST(linked_sources_load_as_one_module) { OK(gpudata_sync(stored_by_linked_program())); }

TEST(linked_sources_call_each_other) {
  assert_int_equal(first_word(stored_by_linked_program()), 42);
}

TEST(link_that_lacks_a_source_or_a_linker_says_so) {
  gpuprogram *program = linked_with(LIST("base.cu"));
  if (on_cuda())
    FAILS(gpuprogram_wait(program), GA_IMPL_ERROR, "twice(unsigned int)");
  else
    FAILS(gpuprogram_wait(program), GA_DEVSUP_ERROR, "cannot link");
  gpuprogram_release(program);
}
