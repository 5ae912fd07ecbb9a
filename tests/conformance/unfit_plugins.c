/** @file Each file that cannot serve as a plugin is reported, and the other plugins work. */
#include "harness/harness.h"

static const char *problem_of(const char *backend) {
  const char *name = "";
  const char *problem = NULL;
  for (unsigned int i = 0; name && strcmp(name, backend) != 0; i++)
    OK(gpudevice_backend(i, &name, &problem));
  return problem;
}

CHILD(reports_each_unfit_plugin) {
  const char *const cases[][2] = {{"newer_version", "version 77"},
                                  {"short_table", "48 bytes"},
                                  {"empty_table", "lacks error"},
                                  {"no_table", "gave no table"},
                                  {"no_entry_point", "no entry point gpuarray_backend"},
                                  {"text", "did not load"},
                                  {"empty", "did not load"},
                                  {"folder", "did not load"},
                                  {"dangling", "did not load"}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    const char *file = format("/%s.so", cases[i][0]);
    gpucontext *ctx = NULL;
    CONTAINS(problem_of(cases[i][0]), file, cases[i][1]);
    FAILS(gpucontext_open(&ctx, format("%s0", cases[i][0])), GA_LOAD_ERROR, file, cases[i][1]);
    FAILS(gpu_get_platform_count(cases[i][0], UINT(0)), GA_LOAD_ERROR, file);
  }
  assert_int_equal(first_word(buffer_in(new_context(NULL), 4, UINT(7), 0)), 7);
  gpudata *out = zeros(4);
  run(kernel("add"), 1, ARGS(SIZE(1), UINT(5), out));
  assert_int_equal(first_word(out), 5);
}

TEST(unfit_plugins_leave_the_others_working) {
  write_text(scratch("plugins/text.so"), "not a library");
  write_text(scratch("plugins/empty.so"), "");
  scratch("plugins/folder.so/");
  assert_int_equal(symlink("gone", scratch("plugins/dangling.so")), 0);
  RUN_CHILD("reports_each_unfit_plugin", format("GPUARRAY_BACKEND_PATH=%s:%s:%s", scratch("absent"),
                                                scratch("plugins"), data_file("unfit")));
}
