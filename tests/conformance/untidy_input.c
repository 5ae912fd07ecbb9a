/** @file Sources as people save them, names that must stay text, and input past the limits. */
#include "harness/harness.h"

// Every habit at once: a byte order mark, CRLF, accents in UTF-8 and Latin-1, no final newline.
#define MARK "\xef\xbb\xbf"
static const char header[] = MARK "#pragma once\r\n#define SUM 5 + \\\r\n 6 // th\xe9";
static const char source[] =
    MARK "#include \"en t\u00eate.h\" // caf\u00e9\r\n#include \"cluda.h\"\r\n/* th\xe9 */\r\n"
         "KERNEL void value(GLOBAL_MEM ga_uint *out) { *out = SUM + 100 * __LINE__; } // end";

static void check_is_as_if_clean(gpuprogram *program) {
  OK(gpuprogram_wait(program));
  assert_string_equal(log_of(program), "");
  if (context) assert_int_equal(value_of(program), 411);
}

TEST(untidy_file_builds_from_any_path) {
  const char *folder = "d\u00e9j\u00e0 vu, th\xe9 \"1\" \\ ?\?-\n#error";
  write_text(scratch(format("%s/en t\u00eate.h", folder)), header);
  const char *path = write_text(scratch(format("%s/mon noyau \u00e9.cl", folder)), source);
  check_is_as_if_clean(build(SOURCE(.path = path, .flags = GA_PROGRAM_DEBUG)));
  check_is_as_if_clean(build(SOURCE(STRING(source), .include_dirs = LIST(scratch(folder)))));
}

TEST(untidy_strings_build_wherever_they_are_cut) {
  const size_t cut = strchr(source, '\n') - source;
  check_is_as_if_clean(build(SOURCE(.strings = LIST(source, source + cut), .lengths = SIZES(cut, 0),
                                    .string_count = 2, .headers = LIST("en t\u00eate.h", header))));
}

TEST(nul_byte_is_refused_as_likely_utf16) {
  static const char marked[] = "\xff\xfe#\0i\0f\0";
  for (size_t skipped = 0; skipped <= 2; skipped += 2) {
    const char *bytes = marked + skipped;
    const size_t size = sizeof marked - 1 - skipped;
    const char *path = write_bytes(scratch("wide.h"), bytes, size);
    FAILS(gpuprogram_wait(build(SOURCE(.path = path))), GA_VALUE_ERROR, "wide.h", "UTF-16");
    FAILS(gpuprogram_wait(build(SOURCE(STRING(format("#include \"%s\"", path))))), GA_IMPL_ERROR,
          "wide.h", "UTF-16");
    if (context)
      FAILS(GpuKernel_init(empty_kernel(), context, 1, LIST(bytes), SIZE(size), "value", 0, NULL, 0,
                           NULL),
            GA_VALUE_ERROR, "UTF-16");
  }
}

HOST_TEST(nvrtc_takes_the_same_input) {
  skip_without_nvrtc();
  untidy_file_builds_from_any_path();
  untidy_strings_build_wherever_they_are_cut();
  nul_byte_is_refused_as_likely_utf16();
}

static int try_to_start(gpusource *request) {
  gpuprogram *program = NULL;
  request->target = TARGET;
  const int code = gpuprogram_build(&program, NULL, request);
  gpuprogram_release(program);
  return code;
}

HOST_TEST(define_or_kernel_name_cannot_add_code) {
  skip_without_nvrtc();
  for (const char **define = LIST("A=1\n#define B", "A=1\r", "A=/*", "A=\\", "A=//\\ ", "A=?\?/",
                                  "A=R\"(", "A B", "");
       *define; define++)
    FAILS(try_to_start(SOURCE(STRING("\n"), .defines = LIST(*define))), GA_VALUE_ERROR, "define");
  for (const char **name = LIST("k<int>; int x", "k<int>\n#define", "k<int>//", "k<\"\">", "");
       *name; name++)
    FAILS(try_to_start(SOURCE(STRING("\n"), .instances = LIST(*name))), GA_VALUE_ERROR,
          "not the name of a kernel");
}

HOST_TEST(source_past_the_size_limit_is_refused) {
  skip_without_nvrtc();
  const char *path = write_text(scratch("huge.h"), "");
  assert_int_equal(truncate(path, 64 * MIB + 1), 0);
  FAILS(gpuprogram_wait(build(SOURCE(.path = path))), GA_XLARGE_ERROR, "huge.h", "67108864");
  FAILS(gpuprogram_wait(build(SOURCE(STRING(format("#include \"%s\"", path))))), GA_XLARGE_ERROR,
        "huge.h", "67108864");
  FAILS(try_to_start(SOURCE(STRING(host_memory(64 * MIB + 1)), .lengths = SIZES(64 * MIB + 1))),
        GA_XLARGE_ERROR, "67108864");
}

static gpuprogram *build_nested(size_t depth) {
  const char **headers = host_memory((2 * depth + 1) * sizeof *headers);
  for (size_t i = 0; i < depth; i++) {
    headers[2 * i] = format("%zu.h", i);
    headers[2 * i + 1] = i + 1 < depth ? format("#include \"%zu.h\"", i + 1) : VALUE_KERNEL("7");
  }
  return build(SOURCE(STRING("#include \"0.h\""), .headers = headers));
}

TEST(includes_nest_deeply_up_to_a_limit) {
  assert_int_equal(value_of(build_nested(150)), 7);
  FAILS(gpuprogram_wait(build_nested(1001)), GA_XLARGE_ERROR, "includes", "1000");
}

TEST(parameters_past_the_limits_are_refused) {
  char *text = host_memory(64 * KIB);
  char *end = stpcpy(text, "#include \"cluda.h\"\nKERNEL void many(char first");
  for (int i = 0; i < 4096; i++) end += sprintf(end, ", char p%d", i);
  stpcpy(end, ") {}");
  FAILS(gpuprogram_wait(build(SOURCE(STRING(text)))), GA_XLARGE_ERROR, "many", "4097", "4096");
  // Some compilers refuse it first, in words of their own.
  const int code = gpuprogram_wait(build(SOURCE(STRING(
      "#include \"cluda.h\"\nstruct Big { char c[65540]; };\nKERNEL void big(struct Big b) {}"))));
  if (code != GA_IMPL_ERROR) FAILS(code, GA_XLARGE_ERROR, "big", "32764");
}

TEST(array_past_the_limit_of_dimensions_is_refused) {
  size_t shape[65];
  GpuArray array;
  for (size_t i = 0; i < COUNT(shape); i++) shape[i] = 1;
  FAILS(GpuArray_empty(&array, context, GA_FLOAT, 65, shape, GA_C_ORDER), GA_VALUE_ERROR, "65",
        "64");
  OK(GpuArray_empty(&array, context, GA_FLOAT, 64, shape, GA_C_ORDER));
  GpuArray_clear(&array);
}
