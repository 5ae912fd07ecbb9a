/** @file Backends, the names of devices, contexts and error codes. */
#include "harness/harness.h"

static gpucontext_props *props_for_device(void) {
  gpucontext_props *props = NULL;
  OK(gpucontext_props_new(&props));
  char *rest = NULL;
  const int first = (int)strtol(device_id + strcspn(device_id, "0123456789"), &rest, 10);
  if (on_cuda())
    OK(gpucontext_props_cuda_dev(props, first));
  else if (on_opencl())
    OK(gpucontext_props_opencl_dev(props, first, (int)strtol(rest + 1, NULL, 10)));
  return props;
}

static gpudevice *device_of(gpucontext *ctx) {
  gpudevice *found = NULL;
  OK(gpucontext_device(ctx, &found));
  return found;
}

HOST_TEST(every_error_code_has_its_own_description) {
  for (int code = GA_NO_ERROR; code <= GA_KERNEL_ERROR; code++)
    for (int other = -1; other < code; other++)
      assert_string_not_equal(gpuarray_error_str(code), gpuarray_error_str(other));
  assert_string_equal(gpuarray_error_str(1000), "Unknown GA error");
}

HOST_TEST(unknown_backend_is_refused) {
  gpucontext *ctx = NULL;
  unsigned int count = 0;
  FAILS(gpucontext_open(&ctx, "metal0"), GA_VALUE_ERROR, "metal");
  FAILS(gpucontext_init(&ctx, "metal", NULL), GA_VALUE_ERROR, "metal");
  FAILS(gpu_get_platform_count("metal", &count), GA_INVALID_ERROR, "metal");
  FAILS(gpu_get_device_count("metal", 0, &count), GA_INVALID_ERROR, "metal");
  assert_null(ctx);
}

HOST_TEST(malformed_device_name_is_refused) {
  gpucontext *ctx = NULL;
  for (const char **name = LIST("0", "cuda0:0", "cuda0x", "opencl0:", "opencl0:0:0", "opencl0",
                                "cuda99999999999999999999");
       *name; name++)
    FAILS(gpucontext_open(&ctx, *name), GA_VALUE_ERROR, *name);
}

HOST_TEST(backend_without_devices_keeps_its_reason) {
  unsigned int backends = 0;
  for (;; backends++) {
    const char *name = NULL;
    const char *problem = NULL;
    gpudevice *found = NULL;
    OK(gpudevice_backend(backends, &name, &problem));
    if (!name) break;
    const int code = gpudevice_find(&found, name);
    assert_int_equal(code != GA_NO_ERROR, problem != NULL);
    if (problem) FAILS(code, code == GA_LOAD_ERROR ? code : GA_NODEV_ERROR, problem);
  }
  assert_true(backends > 0);
}

CHILD(finds_no_device) {
  unsigned int count = 1;
  gpucontext *ctx = NULL;
  OK(gpudevice_count(&count));
  assert_int_equal(count, 0);
  FAILS(gpucontext_open(&ctx, NULL), GA_NODEV_ERROR, "nstall");
}

HOST_TEST(machine_without_devices_is_told_what_to_install) {
  // The first plugin of a name hides the others.
  write_text(scratch("cpu.so"), "");
  RUN_CHILD("finds_no_device", "CUDA_VISIBLE_DEVICES=", "OCL_ICD_FILENAMES",
            with_plugins(scratch_folder()), format("OCL_ICD_VENDORS=%s", scratch("empty/")));
}

CHILD(ignores_plugins_in_the_working_directory) {
  assert_int_equal(chdir(scratch_folder()), 0);
  const char *name = "";
  const char *problem = NULL;
  for (unsigned int i = 0; name; i++) {
    assert_string_not_equal(name, "stray");
    OK(gpudevice_backend(i, &name, &problem));
  }
}

HOST_TEST(empty_backend_path_is_not_the_working_directory) {
  write_text(scratch("stray.so"), "not a library");
  RUN_CHILD("ignores_plugins_in_the_working_directory", "GPUARRAY_BACKEND_PATH=:");
}

TEST(missing_device_is_named) {
  gpucontext *ctx = NULL;
  const char *name = format("%s%s99", backend(), on_opencl() ? "0:" : "");
  FAILS(gpucontext_open(&ctx, name), GA_NODEV_ERROR, name);
}

TEST(old_calls_count_the_same_devices) {
  unsigned int platforms = 0;
  unsigned int by_platform = 0;
  unsigned int count = 0;
  OK(gpu_get_platform_count(backend(), &platforms));
  for (unsigned int platform = 0; platform < platforms; platform++) {
    OK(gpu_get_device_count(backend(), platform, &count));
    by_platform += count;
  }
  OK(gpudevice_count(&count));
  for (unsigned int i = 0; i < count; i++) {
    gpudevice *each = NULL;
    const char *id = NULL;
    OK(gpudevice_get(&each, i));
    OK(gpudevice_property(each, GA_DEVICE_ID, NULL, &id));
    by_platform -= strstr(id, backend()) == id;
  }
  assert_int_equal(by_platform, 0);
}

TEST(init_takes_its_options) {
  gpucontext_props *props = props_for_device();
  OK(gpucontext_props_sched(props, GA_CTX_SCHED_AUTO));
  OK(gpucontext_props_set_single_stream(props));
  OK(gpucontext_props_alloc_cache(props, 0, 3 * MIB));
  OK(gpucontext_props_kernel_cache(props, scratch("own cache")));
  close_context();
  OK(gpucontext_init(&context, backend(), props));
  size_t limit = 0;
  OK(gpucontext_get_setting(context, GA_SETTING_POOL_LIMIT, &limit));
  assert_int_equal(limit, 3 * MIB);
  assert_ptr_equal(device_of(context), device);
  OK(gpuprogram_wait(build(SOURCE(STRING(VALUE_KERNEL("1"))))));
  assert_int_equal(count_files(scratch("own cache/*")), 1);
  close_context();
}

TEST(init_takes_null_options) {
  gpucontext *ctx = NULL;
  gpudevice *best = NULL;
  OK(gpucontext_init(&ctx, backend(), NULL));
  OK(gpudevice_find(&best, backend()));
  assert_ptr_equal(device_of(ctx), best);
  gpucontext_deref(ctx);
}

// LeakSanitizer is what sees options that were not consumed.
TEST(init_consumes_its_options_when_it_fails) {
  gpucontext *ctx = NULL;
  gpucontext_props *props = props_for_device();
  FAILS(gpucontext_props_sched(props, 9), GA_INVALID_ERROR, "9");
  FAILS(gpucontext_props_alloc_cache(props, 200, 100), GA_VALUE_ERROR, "200", "100");
  FAILS(gpucontext_init(&ctx, "metal", props), GA_VALUE_ERROR);
  gpucontext_props_del(props_for_device());
}

TEST(context_properties_answer_through_buffers_and_kernels) {
  static const int pairs[][2] = {{GA_CTX_PROP_TOTAL_GMEM, GA_DEVICE_GLOBAL_MEMORY},
                                 {GA_CTX_PROP_MAXGSIZE0, GA_DEVICE_MAX_GRID_X},
                                 {GA_CTX_PROP_MAXGSIZE1, GA_DEVICE_MAX_GRID_Y},
                                 {GA_CTX_PROP_MAXGSIZE2, GA_DEVICE_MAX_GRID_Z},
                                 {GA_CTX_PROP_MAXLSIZE0, GA_DEVICE_MAX_BLOCK_X},
                                 {GA_CTX_PROP_MAXLSIZE1, GA_DEVICE_MAX_BLOCK_Y},
                                 {GA_CTX_PROP_MAXLSIZE2, GA_DEVICE_MAX_BLOCK_Z},
                                 {GA_CTX_PROP_LMEMSIZE, GA_DEVICE_SHARED_MEMORY_PER_BLOCK}};
  gpudata *buffer = zeros(4);
  GpuKernel *k = kernel("add");
  for (size_t i = 0; i < COUNT(pairs); i++) {
    size_t answers[3] = {0};
    OK(gpucontext_property(context, pairs[i][0], &answers[0]));
    OK(gpudata_property(buffer, pairs[i][0], &answers[1]));
    OK(gpukernel_property(k->k, pairs[i][0], &answers[2]));
    for (int way = 0; way < 3; way++) assert_int_equal(answers[way], property(pairs[i][1]));
  }
  FAILS(gpucontext_property(context, 99, SIZE(0)), GA_INVALID_ERROR, "99");
  FAILS(gpucontext_property(context, GA_BUFFER_PROP_SIZE, SIZE(0)), GA_VALUE_ERROR);
}

// Each result has exactly the size of its type, so AddressSanitizer sees a wider write.
static void *context_property(int id, size_t size) {
  void *result = host_memory(size);
  OK(gpucontext_property(context, id, result));
  return result;
}

TEST(context_properties_have_their_documented_types) {
  const char *name = NULL;
  OK(gpudevice_property(device, GA_DEVICE_NAME, NULL, &name));
  assert_string_equal(context_property(GA_CTX_PROP_DEVNAME, 256), name);
  assert_int_equal(*(unsigned int *)context_property(GA_CTX_PROP_NUMPROCS, sizeof(int)),
                   property(GA_DEVICE_MULTIPROCESSORS));
  assert_int_equal(*(int *)context_property(GA_CTX_PROP_NATIVE_FLOAT16, sizeof(int)), 0);
  assert_in_range(*(size_t *)context_property(GA_CTX_PROP_FREE_GMEM, sizeof(size_t)), 1,
                  property(GA_DEVICE_GLOBAL_MEMORY));
  assert_in_range(*(size_t *)context_property(GA_CTX_PROP_LARGEST_MEMBLOCK, sizeof(size_t)), 1,
                  property(GA_DEVICE_GLOBAL_MEMORY));

  const char *binary = *(char **)context_property(GA_CTX_PROP_BIN_ID, sizeof(char *));
  assert_true(strlen(binary) > 0);
  if (on_cuda())
    assert_string_equal(binary,
                        format("compute_%ld%ld", property(GA_DEVICE_COMPUTE_CAPABILITY_MAJOR),
                               property(GA_DEVICE_COMPUTE_CAPABILITY_MINOR)));
}

TEST(unique_id_is_the_pci_address) {
  int64_t bus = 0;
  if (gpudevice_property(device, GA_DEVICE_PCI_BUS, &bus, NULL) == GA_NO_ERROR)
    assert_non_null(
        strcasestr(context_property(GA_CTX_PROP_UNIQUE_ID, 16), format(":%02lx:", bus)));
  else
    FAILS(gpucontext_property(context, GA_CTX_PROP_UNIQUE_ID, host_memory(16)), GA_DEVSUP_ERROR);
}

TEST(error_buffer_is_eight_zeros) {
  gpudata *lent = *(gpudata **)context_property(GA_CTX_PROP_ERRBUF, sizeof(gpudata *));
  assert_ptr_equal(*(gpudata **)context_property(GA_CTX_PROP_ERRBUF, sizeof(gpudata *)), lent);
  assert_memory_equal(contents(lent), host_memory(8), 8);
}

TEST(handles_keep_their_context_alive) {
  close_context();
  OK(gpucontext_open(&context, device_id));
  gpudata *out = zeros(4);
  gpustream *stream = new_stream();
  GpuKernel *add = kernel("add");
  close_context();
  OK(GpuKernel_set_stream(add, stream));
  run(add, 1, ARGS(SIZE(1), UINT(5), out));
  assert_int_equal(first_word(out), 5);
  OK(gpucontext_sync(gpudata_context(out)));
}
