/** @file How #include finds files, and files as people save them. */
#include "harness/harness.h"

static void put(const char *name, const char *text) { write_text(scratch(name), text); }

static gpuprogram *build_main(void) { return build(SOURCE(.path = scratch("main.cl"))); }

static const char *place(const char *file, int line) {
  return format(!context || on_cuda() ? "%s(%d)" : "%s:%d:", file, line);
}

TEST(include_is_found_by_the_order_of_search) {
  put("main.cl", "#include \"sub/outer.h\"\n#include \"beside.h\"\n#include \"memory.h\"\n"
                 "#include <first.h>\n  #  include \"option.h\" // comment\n" VALUE_KERNEL(
                     "INNER + BESIDE + MEMORY + FIRST + OPTION"));
  put("sub/outer.h", "#include \"deep/middle.h\"\n");
  put("sub/deep/middle.h", "#include \"../inner.h\"\n");
  put("sub/inner.h", "#define INNER 1");
  put("beside.h", "#define BESIDE 20\n");
  put("one/first.h", "#define FIRST 4000\n");
  put("three/option.h", "#define OPTION 50000\n");
  for (const char **loser = LIST("inner.h", "one/beside.h", "one/memory.h", "two/first.h"); *loser;
       loser++)
    put(*loser, "#error the wrong file\n");
  gpuprogram *program =
      build(SOURCE(.path = scratch("main.cl"), .include_dirs = LIST(scratch("one"), scratch("two")),
                   .options = LIST(format("-I%s", scratch("three"))),
                   .headers = LIST("memory.h", "#include \"nested.h\"\n", "nested.h",
                                   "#define MEMORY 300\n")));
  assert_int_equal(value_of(program), 54321);
}

TEST(includes_obey_the_preprocessor) {
  put("once.h", "#pragma once\nenum { ONCE = 1 };\n");
  put("ping.h", "#ifndef PING\n#define PING 20\n#include \"pong.h\"\n#endif\n");
  put("pong.h", "#ifndef PONG\n#define PONG 300\n#include \"ping.h\"\n#endif\n");
  put("term.h", "+ 2000\n");
  put("main.cl", "#include \"once.h\"\n#include \"./once.h\"\n#include \"ping.h\"\n"
                 "#if 0\n#include \"absent.h\"\n#endif\n/*\n#include \"absent.h\"\n*/\n"
                 "#include \"cluda.h\"\n" VALUE_KERNEL(
                     "ONCE + PING + PONG\n#include \"term.h\"\n#include \"term.h\"\n"));
  assert_int_equal(value_of(build_main()), 4321);
}

TEST(files_may_have_marks_crlf_spaces_and_accents) {
  put("d\u00e9j\u00e0 vu/en t\u00eate.h", "\xef\xbb\xbf#define SUM 5 + \\\r\n 6 /* \xe9 */\r\n");
  const char *path = write_text(scratch("mon noyau \u00e9.cl"),
                                "\xef\xbb\xbf#include \"en t\u00eate.h\"\r\n" VALUE_KERNEL("SUM"));
  assert_int_equal(
      value_of(build(SOURCE(.path = path, .include_dirs = LIST(scratch("d\u00e9j\u00e0 vu"))))),
      11);
}

TEST(lines_are_right_after_an_include_that_is_skipped) {
  put("long.h", "\n\n\n\n\n\n");
  put("main.cl",
      "#include \"cluda.h\"\n#if 0\n#include \"long.h\"\n#endif\n" VALUE_KERNEL("__LINE__"));
  assert_int_equal(value_of(build_main()), 6);
}

TEST(errors_name_the_real_file_and_line) {
  put("caf\u00e9 noir/inner.h", "\n\nint inner(void) { return first_mistake; }\n");
  put("main.cl", "#include \"cluda.h\"\n#include \"caf\u00e9 noir/inner.h\"\n\n" VALUE_KERNEL(
                     "second_mistake"));
  gpuprogram *program = build_main();
  FAILS(gpuprogram_wait(program), GA_IMPL_ERROR);
  CONTAINS(log_of(program), place("caf\u00e9 noir/inner.h", 3), place("main.cl", 5));
}

TEST(log_is_readable_outside_a_utf8_locale) {
  RUN_CHILD("errors_name_the_real_file_and_line", "LC_ALL=C");
}

TEST(missing_include_is_named_with_its_place) {
  put("main.cl", "\n#include \"absent.h\"\n" VALUE_KERNEL("1"));
  FAILS(gpuprogram_wait(build_main()), GA_IMPL_ERROR, "absent.h", place("main.cl", 2));
}

TEST(include_cycle_is_an_error) {
  put("ping.h", "#include \"pong.h\"\n");
  put("pong.h", "#include \"ping.h\"\n");
  put("main.cl", "#include \"ping.h\"\n" VALUE_KERNEL("1"));
  FAILS(gpuprogram_wait(build_main()), GA_IMPL_ERROR, "ng.h");
}

static void go_back(void *folder) { assert_int_equal(chdir(folder), 0); }

TEST(working_directory_is_not_searched) {
  put("here/stray.h", "#define STRAY 1\n");
  put("main.cl", "#include \"stray.h\"\n" VALUE_KERNEL("STRAY"));
  defer(go_back, defer(free, get_current_dir_name()));
  assert_int_equal(chdir(scratch("here")), 0);
  FAILS(gpuprogram_wait(build_main()), GA_IMPL_ERROR, "stray.h");
  for (const char **line = LIST("#include \"stray.h\"", "#include <stray.h>",
                                "#define NAME \"stray.h\"\n#include NAME");
       *line; line++)
    FAILS(gpuprogram_wait(build(SOURCE(STRING(format("%s\n" VALUE_KERNEL("STRAY"), *line))))),
          GA_IMPL_ERROR);
}

TEST(edited_or_newly_shadowing_header_is_seen) {
  const gpusource *source =
      SOURCE(.path = scratch("main.cl"), .include_dirs = LIST(scratch("folder")));
  put("main.cl", "#include \"outer.h\"\n" VALUE_KERNEL("INNER"));
  put("folder/outer.h", "#include \"inner.h\"\n");
  put("folder/inner.h", "#define INNER 1\n");
  assert_int_equal(value_of(build(source)), 1);
  put("folder/inner.h", "#define INNER 2\n");
  assert_int_equal(value_of(build(source)), 2);
  put("outer.h", "#define INNER 3\n");
  assert_int_equal(value_of(build(source)), 3);
}

// Builds for a target take the same path as those for a CUDA device, and need no GPU.
HOST_TEST(nvrtc_follows_the_same_rules) {
  skip_without_nvrtc();
  errors_name_the_real_file_and_line();
  missing_include_is_named_with_its_place();
  include_cycle_is_an_error();
  working_directory_is_not_searched();
}
