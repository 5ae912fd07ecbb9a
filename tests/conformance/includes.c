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

TEST(later_instance_comes_from_the_same_text_as_its_program) {
  skip_unless(takes_cuda(), "OpenCL C has no templates");
  put("main.cl", "template <int N> __global__ void value(int *out) { *out = N + 10; }");
  gpuprogram *program = build_main();
  OK(gpuprogram_wait(program));
  put("main.cl", "template <int N> __global__ void value(int *out) { *out = N + 20; }");
  gpudata *out = zeros(4);
  OK(call_once(kernel_of(program, "value<1>"), ARGS(out)));
  assert_int_equal(first_word(out), 11);
}

TEST(lines_are_right_after_an_include_that_is_skipped) {
  put("long.h", "\n\n\n\n\n\n");
  put("main.cl",
      "#include \"cluda.h\"\n#if 0\n#include \"long.h\"\n#endif\n" VALUE_KERNEL("__LINE__"));
  assert_int_equal(value_of(build_main()), 6);
}

TEST(errors_name_the_real_file_and_line) {
  put("caf\u00e9 noir/inner.h", "\n\nWITHIN_KERNEL int inner(void) { return first_mistake; }\n");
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
  for (const char **line =
           LIST("#include \"stray.h\"", "#include <stray.h>", "#include_next \"stray.h\"",
                "#import \"stray.h\"", "#inc\\\nlude \"stray.h\"",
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

static void list_file(void *list, const char *name, const char *text) {
  const char *slash = strrchr(name, '/');
  const char **all = list;
  *all = format("%s%s=%.5s;", *all, slash ? slash + 1 : name, text ? text : "NULL");
}

HOST_TEST(files_of_a_source_are_listed_with_no_device) {
  put("main.cl", "/*1*/\n#include \"cluda.h\"\n#include \"own.h\"\n// #include \"unread.h\"\n");
  put("own.h", "\xEF\xBB\xBF/*2*/\n#include <absent.h>\n");
  const char *list = "";
  OK(gpusource_files(SOURCE(.path = scratch("main.cl")), list_file, (void *)&list));
  assert_string_equal(list, "main.cl=/*1*/;own.h=/*2*/;cluda.h=NULL;absent.h=NULL;");
}

// The rest is the same on every backend, and NVRTC is the quickest compiler to ask.

#define HOLDS(condition) "static_assert(" condition ", \"wrong files\");\n"

HOST_TEST(macro_may_name_an_include_only_if_it_has_one_meaning) {
  skip_without_nvrtc();
  const char **headers = LIST("one.h", "+ 1", "two.h", "+ 20", "any.h", "#include NAME");
  const char **defines = LIST("NAME=\"one.h\"", "SECOND=\"two.h\"");
  const char *once = HOLDS("1 ==\n#include NAME\n");
  const char *changed = HOLDS("21 ==\n#include \"any.h\"\n#undef NAME\n#define NAME SECOND\n"
                              "#include \"any.h\"\n");
  const char *chosen = HOLDS("20 ==\n#if 0\n#define NAME \"one.h\"\n#else\n"
                             "#define NAME SECOND\n#endif\n#include NAME\n");
  OK(gpuprogram_wait(build(SOURCE(STRING(once), .headers = headers, .defines = defines))));
  FAILS(gpuprogram_wait(build(SOURCE(STRING(changed), .headers = headers, .defines = defines))),
        GA_IMPL_ERROR, "cannot include NAME");
  FAILS(gpuprogram_wait(build(SOURCE(STRING(chosen), .headers = headers, .defines = defines + 1))),
        GA_IMPL_ERROR, "cannot include NAME");
}

HOST_TEST(has_include_answers_for_the_same_files) {
  skip_without_nvrtc();
  put("there.h", "");
  put("main.cl", "#define HAS(name) __has_include(name)\n#define THERE \"there.h\"\n"
                 "#if !__has_include(\"there.h\") || !HAS(\"there.h\") || !__has_include(THERE)\n"
                 "#error missed\n#elif __has_include(\"absent.h\") || HAS(<there.h>)\n"
                 "#error imagined\n#endif\n");
  OK(gpuprogram_wait(build_main()));
}

HOST_TEST(linked_header_includes_from_the_folder_of_each_link) {
  skip_without_nvrtc();
  put("shared.h", "#include \"own.h\"\n");
  put("once.h", "#pragma once\n+ 300\n");
  put("a/own.h", "+ 1\n");
  put("b/own.h", "+ 20\n");
  for (const char **name = LIST("a/shared.h", "b/shared.h", "a/once.h"); *name; name++)
    assert_int_equal(symlink(scratch(*name + 2), scratch(*name)), 0);
  put("main.cl", HOLDS("321 ==\n#include \"a/shared.h\"\n#include \"b/shared.h\"\n"
                       "#include \"a/once.h\"\n#include \"once.h\"\n"));
  OK(gpuprogram_wait(build_main()));
}

HOST_TEST(files_are_read_when_the_build_is_asked_for) {
  skip_without_nvrtc();
  gpuprogram *programs[12];
  for (size_t i = 0; i < COUNT(programs); i++) {
    put("tens.h", format("#define TENS %zu\n", 10 * i));
    put("main.cl", format("#include \"tens.h\"\n" HOLDS("TENS + %zu == SUM"), i));
    programs[i] =
        build(SOURCE(.path = scratch("main.cl"), .defines = LIST(format("SUM=%zu", 11 * i))));
  }
  assert_int_equal(unlink(scratch("main.cl")) | unlink(scratch("tens.h")), 0);
  for (size_t i = 0; i < COUNT(programs); i++) OK(gpuprogram_wait(programs[i]));
}
