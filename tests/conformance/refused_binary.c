/** @file A cached binary that the driver refuses is built again from its source. */
#include "harness/harness.h"

static int compiles;
/** The driver takes only what this compile, or a later one, has made. */
static int first_good_compile;

static int refuse_stale(const char *function) {
  compiles += strcmp(function, "compile") == 0;
  const bool refuses = strcmp(function, "module_load") == 0 && compiles < first_good_compile;
  return refuses ? GA_IMPL_ERROR : GA_NO_ERROR;
}

CHILD(builds_on_a_changed_driver) {
  *use_faulty_context().verdict = refuse_stale;
  const gpusource *source = SOURCE(STRING(VALUE_KERNEL("77")));
  first_good_compile = 1;
  assert_int_equal(value_of(build(source)), 77);
  assert_int_equal(compiles, 1);

  // The same for one that is in memory.
  first_good_compile = 2;
  assert_int_equal(value_of(build(source)), 77);
  assert_int_equal(compiles, 2);

  first_good_compile = INT32_MAX;
  FAILS(gpuprogram_wait(build(source)), GA_IMPL_ERROR, "injected");
  assert_int_equal(compiles, 3);
}

TEST(a_refused_binary_is_compiled_again_and_only_once) {
  // The first process leaves its binary on disk.
  for (int process = 0; process < 2; process++) run_with_faulty("builds_on_a_changed_driver", NULL);
}
