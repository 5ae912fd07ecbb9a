/** @file Builds with no GPU, saved programs, nvcc's files, and the search for NVRTC. */
#include "harness/harness.h"

#include <link.h>

static const char *saved(gpuprogram *program, const char *name) {
  OK(gpuprogram_save(program, scratch(name)));
  return scratch(name);
}

static int try_load(const char *path) {
  gpuprogram *program = NULL;
  const int code = gpuprogram_load(&program, context, path, 0);
  gpuprogram_release(program);
  return code;
}

HOST_TEST(every_kernel_of_the_suite_compiles_for_a_target) {
  skip_without_nvrtc();
  const char **files = files_matching(data_file("*.c[lu]"));
  assert_non_null(files[0]);
  for (; *files; files++) OK(gpuprogram_wait(build(SOURCE(.path = *files))));
}

HOST_TEST(target_lists_cpp_names_and_instances) {
  skip_without_nvrtc();
  gpuprogram *program = build(SOURCE(.path = data_file("templates.cu"),
                                     .instances = LIST("scale<float>", "scale<double>")));
  const char *names[] = {"mangled", "outer::nested", "scale<double>", "scale<float>"};
  unsigned int count = 0;
  OK(gpuprogram_kernel_count(program, &count));
  assert_int_equal(count, COUNT(names));
  for (unsigned int i = 0; i < COUNT(names); i++) {
    gpukernel_info info = {.struct_size = sizeof info};
    OK(gpuprogram_kernel_info(program, i, &info));
    assert_string_equal(info.name, names[i]);
  }
  gpuparam param = {.struct_size = sizeof param};
  OK(gpuprogram_kernel_param(program, 2, 1, &param));
  assert_string_equal(param.type, "const double *");
  assert_int_equal(param.flags, GA_PARAM_POINTER | GA_PARAM_CONST);
}

HOST_TEST(target_reports_what_cannot_be_built_or_run) {
  skip_without_nvrtc();
  const char *text = VALUE_KERNEL("1");
  gpuprogram *program = NULL;
  FAILS(gpuprogram_build(&program, NULL, SOURCE(STRING(text))), GA_VALUE_ERROR, "target");
  FAILS(gpuprogram_wait(build(SOURCE(STRING(VALUE_KERNEL("mistake"))))), GA_IMPL_ERROR, "mistake",
        "(2)");
  FAILS(gpuprogram_wait(build(SOURCE(STRING(text), .instances = LIST("absent<int>")))),
        GA_IMPL_ERROR, "absent");
  FAILS(gpuprogram_build(&program, NULL, SOURCE(STRING(text), .target = "sm_10")), GA_VALUE_ERROR,
        "sm_10", TARGET);
  FAILS(GpuKernel_from_program(empty_kernel(), build(SOURCE(STRING(text))), "value", 0),
        GA_INVALID_ERROR, TARGET);
}

// Version 13 dropped the first, and the second came with 12.9.
HOST_TEST(architecture_that_nvrtc_lacks_is_named_with_its_version) {
  skip_without_nvrtc();
  int refusals = 0;
  for (const char **target = LIST("sm_50", "sm_110"); *target; target++) {
    const int code = gpuprogram_wait(build(SOURCE(STRING(new_source(1)), .target = *target)));
    if (code != GA_NO_ERROR) FAILS(code, GA_DEVSUP_ERROR, *target, "NVRTC 1");
    refusals += code != GA_NO_ERROR;
  }
  skip_unless(refusals > 0, "NVRTC 12.9 knows every target that the library does");
}

CHILD(runs_the_saved_program) {
  GpuKernel *k = kernel_of(load(scratch("saved \u00e9")), "axpy");
  gpuparam param = {.struct_size = sizeof param};
  OK(GpuKernel_param(k, 2, &param));
  assert_string_equal(param.name, "x");
  assert_string_equal(param.type, "const float *");
  gpudata *y = buffer_of(&(float){3}, 4);
  OK(call_once(k, ARGS(SIZE(1), &(float){2}, y, y)));
  assert_true(*(float *)contents(y) == 9);

  gpucache_info info = {.struct_size = sizeof info};
  OK(gpuprogram_cache_info(&info));
  assert_int_equal(info.compiles, 0);
}

TEST(saved_program_runs_elsewhere_with_no_compiler) {
  saved(build_file("basic.cl"), "saved \u00e9");
  RUN_CHILD("runs_the_saved_program", "GPUARRAY_NVRTC=off", "GPUARRAY_CACHE_PATH=off");
}

TEST(program_for_a_target_loads_only_on_such_a_device) {
  skip_without_nvrtc();
  const char *text = VALUE_KERNEL("5");
  const int64_t major = on_cuda() ? property(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR) : 0;
  const char *other = major == 12 ? "sm_90" : "sm_120";
  FAILS(try_load(saved(build(SOURCE(STRING(text), .target = other)), "other")), GA_VALUE_ERROR,
        other);
  if (!on_cuda()) return;
  const char *own = format("sm_%ld%ld", major, property(GA_DEVICE_COMPUTE_CAPABILITY_MINOR));
  assert_int_equal(value_of(load(saved(build(SOURCE(STRING(text), .target = own)), "own"))), 5);
}

// The sample holds PTX 6.3, which every driver compiles for a GPU of compute capability 7.5 or
// more.
TEST(program_saved_by_the_first_version_still_runs) {
  const char *path = data_file("saved_v1.bin");
  if (on_cuda() && property(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                           property(GA_DEVICE_COMPUTE_CAPABILITY_MINOR) >=
                       75)
    assert_int_equal(value_of(load(path)), 42);
  else
    FAILS(try_load(path), GA_VALUE_ERROR, "another device", "compute_75");
}

TEST(ptx_runs_unless_it_is_newer_than_the_driver) {
  skip_unless(on_cuda(), "only CUDA takes PTX");
  const char *path = saved(build(SOURCE(STRING(VALUE_KERNEL("6")), .target = "compute_75")), "ptx");
  assert_int_equal(value_of(load(path)), 6);
  path = write_text(scratch("new.ptx"), ".version 99.0\n.target sm_75\n.address_size 64\n"
                                        ".visible .entry k() { ret; }\n");
  FAILS(try_load(path), GA_VALUE_ERROR, "newer driver", "driver supports CUDA 1", "NVRTC is 1");
}

static void check_cuts_are_refused(const char *path) {
  size_t size = 0;
  const char *bytes = read_file(path, &size);
  const size_t lengths[] = {0, 3, 20, size / 2, size - 9};
  for (size_t i = 0; i < COUNT(lengths); i++)
    FAILS(try_load(write_bytes(scratch("cut"), bytes, lengths[i])), GA_VALUE_ERROR, "cut");
}

TEST(damaged_or_missing_program_is_refused) {
  size_t size = 0;
  const char *path = saved(build_file("basic.cl"), "whole");
  check_cuts_are_refused(path);
  char *bytes = read_file(path, &size);
  bytes[size / 2] ^= 1;
  FAILS(try_load(write_bytes(scratch("flipped"), bytes, size)), GA_VALUE_ERROR, "flipped");
  FAILS(try_load(data_file("basic.cl")), GA_VALUE_ERROR, "basic.cl");
  FAILS(try_load(scratch("absent")), GA_SYS_ERROR, "absent");
  FAILS(gpuprogram_save(load(path), format("%s/inside", path)), GA_SYS_ERROR, "inside");
}

static void skip_without_nvcc_files(void) {
  skip_unless(access(data_file("native.ptx"), R_OK) == 0, "the suite was built without nvcc");
}

CHILD(runs_nvcc_files) {
  const bool exact = property(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR) == 9;
  for (const char **file = LIST("native.ptx", "native.fatbin", exact ? "native.cubin" : NULL);
       *file; file++) {
    printf("loading %s\n", *file);
    gpuprogram *program = load(data_file(*file));
    unsigned int count = 0;
    OK(gpuprogram_kernel_count(program, &count));
    assert_int_equal(count, 5);
    assert_int_equal(value_of(program), 42);
    gpudata *out = zeros(8);
    GpuKernel *k = kernel_of(program, "bounded");
    gpuparam param = {.struct_size = sizeof param};
    OK(GpuKernel_param(k, 1, &param));
    assert_int_equal(param.size, sizeof(double));
    OK(call_once(k, ARGS(&(char){2}, &(double){0.5}, out)));
    assert_true(*(double *)contents(out) == 2.5);
  }
}

TEST(ptx_cubin_and_fatbin_run_with_no_compiler) {
  skip_without_nvcc_files();
  if (!on_cuda()) {
    FAILS(try_load(data_file("native.cubin")), GA_VALUE_ERROR, "native.cubin");
    return;
  }
  skip_unless(property(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR) >= 9, "the files are for " TARGET);
  RUN_CHILD("runs_nvcc_files", "GPUARRAY_NVRTC=off");
}

// The driver is given no length, so it would read past the end of these.
CHILD(refuses_cut_nvcc_files) {
  check_cuts_are_refused(data_file("native.cubin"));
  check_cuts_are_refused(data_file("native.fatbin"));
}

TEST(cubin_or_fatbin_that_is_cut_short_is_refused) {
  skip_without_nvcc_files();
  RUN_CHILD("refuses_cut_nvcc_files");
}

static int find_nvrtc(struct dl_phdr_info *library, size_t size, void *path) {
  (void)size;
  if (strstr(library->dlpi_name, "/libnvrtc.so")) *(const char **)path = library->dlpi_name;
  return 0;
}

static const char *nvrtc_in_use(void) {
  const char *path = NULL;
  OK(gpuprogram_wait(build(SOURCE(STRING(new_source(1))))));
  dl_iterate_phdr(find_nvrtc, (void *)&path);
  assert_non_null(path);
  return path;
}

CHILD(uses_nvrtc_from) { CONTAINS(nvrtc_in_use(), setting("FOLDER")); }

static const char *beside_nvrtc(const char *name) {
  const char *own = defer(free, realpath(nvrtc_in_use(), NULL));
  return format("%.*s%s", (int)(basename(own) - own), own, name);
}

/** Links NVRTC's versioned files into a folder, as packages have them. Returns a FOLDER setting. */
static const char *install_nvrtc(const char *folder) {
  for (const char **file = files_matching(beside_nvrtc("libnvrtc*.so.*")); *file; file++)
    assert_int_equal(symlink(*file, scratch(format("%s/%s", folder, basename(*file)))), 0);
  return format("FOLDER=%s", scratch(folder));
}

HOST_TEST(nvrtc_is_found_in_a_conda_prefix) {
  skip_without_nvrtc();
  RUN_CHILD("uses_nvrtc_from", install_nvrtc("conda env/lib"), "VIRTUAL_ENV", "GPUARRAY_NVRTC",
            format("CONDA_PREFIX=%s", scratch("conda env")));
}

HOST_TEST(nvrtc_is_found_in_a_wheel) {
  skip_without_nvrtc();
  RUN_CHILD("uses_nvrtc_from", install_nvrtc("venv/lib/python3.12/site-packages/nvidia/cu13/lib"),
            "GPUARRAY_NVRTC", format("VIRTUAL_ENV=%s", scratch("venv")));
}

HOST_TEST(another_release_of_nvrtc_does_not_get_the_cached_result) {
  skip_without_nvrtc();
  size_t size = 0;
  const char *bytes = read_file(nvrtc_in_use(), &size);
  install_nvrtc("lib");
  const char *copy = write_bytes(scratch("lib/replaced.so"), bytes, size);
  const char *settings[] = {format("GPUARRAY_NVRTC=%s", copy),
                            format("GPUARRAY_CACHE_PATH=%s", scratch("cache"))};
  RUN_CHILD("builds_steps", "STEPS=1c", settings[0], settings[1]);
  RUN_CHILD("builds_steps", "STEPS=1d", settings[0], settings[1]);
  write_bytes(copy, bytes, size + 1);
  RUN_CHILD("builds_steps", "STEPS=1c", settings[0], settings[1]);
}

CHILD(finds_only_the_stub_driver) {
  gpucontext *ctx = NULL;
  FAILS(gpucontext_open(&ctx, "cuda0"), GA_NODEV_ERROR, "stub", "driver");
  OK(gpuprogram_wait(build(SOURCE(STRING(new_source(1))))));
}

HOST_TEST(toolkits_stub_driver_gives_no_device_but_targets_build) {
  skip_without_nvrtc();
  const char *stub = beside_nvrtc("stubs/libcuda.so");
  const char *path = getenv("LD_LIBRARY_PATH");
  skip_unless(access(stub, R_OK) == 0, "this NVRTC has no stub driver beside it");
  assert_int_equal(symlink(stub, scratch("libcuda.so.1")), 0);
  RUN_CHILD("finds_only_the_stub_driver",
            format("LD_LIBRARY_PATH=%s%s%s", scratch_folder(), path ? ":" : "", path ? path : ""));
}

CHILD(finds_no_nvrtc) {
  FAILS(gpuprogram_wait(build(SOURCE(STRING(VALUE_KERNEL("404"))))), GA_LOAD_ERROR, "NVRTC",
        setting("GPUARRAY_NVRTC"));
}

HOST_TEST(absent_nvrtc_is_an_error_that_says_where_it_looked) {
  skip_without_nvrtc();
  RUN_CHILD("finds_no_nvrtc", format("GPUARRAY_NVRTC=%s", scratch("libnvrtc.so")));
  RUN_CHILD("finds_no_nvrtc", "GPUARRAY_NVRTC=off");
}
