/** @file Listing, choosing, configuring and resetting devices, and copies between them. */
#include "harness/harness.h"

#include <pthread.h>

/** All devices, with NULL after them. */
static gpudevice **all_devices(void) {
  unsigned int count = 0;
  OK(gpudevice_count(&count));
  gpudevice **devices = host_memory((count + 1) * sizeof(gpudevice *));
  for (unsigned int i = 0; i < count; i++) OK(gpudevice_get(&devices[i], i));
  FAILS(gpudevice_get(&devices[count], count), GA_VALUE_ERROR, format("%u", count));
  return devices;
}

static const char *text_of(gpudevice *which, int id) {
  const char *text = NULL;
  OK(gpudevice_property(which, id, NULL, &text));
  return text;
}

static void *current_device(void *unused) {
  gpudevice *current = unused;
  gpudevice_current(&current);
  return current;
}

static gpudevice *device_of_a_new_thread(void) {
  pthread_t thread;
  void *current = NULL;
  assert_int_equal(pthread_create(&thread, NULL, current_device, NULL), 0);
  pthread_join(thread, &current);
  return current;
}

HOST_TEST(devices_are_listed_best_first_and_found_by_id) {
  int64_t last_rank = -1;
  assert_non_null(all_devices()[0]);
  for (gpudevice **each = all_devices(); *each; each++) {
    const char *id = text_of(*each, GA_DEVICE_ID);
    gpudevice *found = NULL;
    int64_t kind = 0;
    OK(gpudevice_find(&found, id));
    assert_ptr_equal(found, *each);
    OK(gpudevice_property(*each, GA_DEVICE_KIND, &kind, NULL));
    const int64_t rank = strstr(id, "cuda") ? -1 : kind;
    assert_true(rank >= last_rank);
    last_rank = rank;
  }
  assert_ptr_equal(current_device(NULL), all_devices()[0]);
}

TEST(every_property_is_given_by_name_or_refused) {
  int id = 0;
  for (;; id++) {
    const char *name = NULL;
    int64_t numbers[] = {-1, -1};
    const char *texts[] = {NULL, NULL};
    OK(gpudevice_property_name(id, &name));
    if (!name) break;
    const int code = gpudevice_property(device, id, &numbers[0], &texts[0]);
    if (code != GA_NO_ERROR && !on_cuda()) FAILS(code, GA_DEVSUP_ERROR, name);
    FAILS(gpudevice_property_by_name(device, name, &numbers[1], &texts[1]),
          on_cuda() ? GA_NO_ERROR : code);
    if (id == GA_DEVICE_WARP_SIZE) assert_string_equal(name, "warp_size");
    if (id != GA_DEVICE_FREE_MEMORY) assert_int_equal(numbers[0], numbers[1]);
    if (texts[0]) assert_string_equal(texts[0], texts[1]);
  }
  assert_true(id > GA_DEVICE_DOUBLE_PRECISION);
  FAILS(gpudevice_property(device, id, &(int64_t){0}, NULL), GA_VALUE_ERROR, format("%d", id));
  FAILS(gpudevice_property_by_name(device, "colour", NULL, NULL), GA_VALUE_ERROR, "colour");
}

TEST(current_device_belongs_to_the_thread) {
  gpudevice *opened = NULL;
  OK(gpudevice_set_current(device));
  assert_ptr_equal(current_device(NULL), device);
  OK(gpucontext_device(new_context(NULL), &opened));
  assert_ptr_equal(opened, device);
  assert_ptr_equal(device_of_a_new_thread(), all_devices()[0]);
  OK(gpudevice_set_current(NULL));
  assert_ptr_equal(current_device(NULL), all_devices()[0]);
}

TEST(order_of_preference_belongs_to_the_process) {
  OK(gpudevice_set_order(&device, 1));
  assert_ptr_equal(device_of_a_new_thread(), device);
  OK(gpudevice_set_order(NULL, 0));
  assert_ptr_equal(device_of_a_new_thread(), all_devices()[0]);
}

CHILD(takes_the_device_of_the_environment) {
  gpucontext *ctx = NULL;
  if (strcmp(setting("GPUARRAY_DEVICE"), device_id) == 0)
    assert_ptr_equal(current_device(NULL), device);
  else
    FAILS(gpucontext_open(&ctx, NULL), GA_VALUE_ERROR, setting("GPUARRAY_DEVICE"));
}

TEST(environment_names_the_default_device) {
  RUN_CHILD("takes_the_device_of_the_environment", format("GPUARRAY_DEVICE=%s", device_id));
  RUN_CHILD("takes_the_device_of_the_environment", "GPUARRAY_DEVICE=metal0");
}

TEST(chosen_device_meets_every_wish) {
  gpudevice *chosen = NULL;
  int64_t kind = -1;
  const int64_t wishes[] = {property(GA_DEVICE_KIND), 1, INT64_MAX};
  const char **names = LIST("kind", "multiprocessors", "global_memory");
  FAILS(gpudevice_choose(&chosen, names, wishes, 3), GA_NODEV_ERROR, "no device meets", device_id,
        format("global_memory is %ld", property(GA_DEVICE_GLOBAL_MEMORY)));
  OK(gpudevice_choose(&chosen, names, wishes, 2));
  OK(gpudevice_property(chosen, GA_DEVICE_KIND, &kind, NULL));
  assert_int_equal(kind, wishes[0]);
  OK(gpudevice_choose(&chosen, NULL, NULL, 0));
  assert_ptr_equal(chosen, all_devices()[0]);
  FAILS(gpudevice_choose(&chosen, LIST("colour"), wishes, 1), GA_VALUE_ERROR, "colour");
}

TEST(flags_are_set_and_read_back_or_refused) {
  int flags = 0;
  if (!on_cuda()) {
    FAILS(gpudevice_flags(device, &flags), GA_DEVSUP_ERROR);
    FAILS(gpudevice_set_flags(device, GA_DEVICE_FLAG_WAIT_SPIN), GA_DEVSUP_ERROR);
    return;
  }
  const int choices[] = {GA_DEVICE_FLAG_WAIT_SPIN, GA_DEVICE_FLAG_WAIT_YIELD,
                         GA_DEVICE_FLAG_WAIT_BLOCKING | GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY,
                         GA_DEVICE_FLAG_WAIT_AUTO};
  for (size_t i = 0; i < COUNT(choices); i++) {
    OK(gpudevice_set_flags(device, choices[i]));
    OK(gpudevice_flags(device, &flags));
    // Current drivers always keep local memory, whatever they say of that flag.
    assert_int_equal(flags | GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY,
                     choices[i] | GA_DEVICE_FLAG_MAP_HOST | GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY);
  }
  FAILS(gpudevice_set_flags(device, GA_DEVICE_FLAG_WAIT_SPIN | GA_DEVICE_FLAG_WAIT_YIELD),
        GA_VALUE_ERROR);
  FAILS(gpudevice_set_flags(device, 0x1000), GA_VALUE_ERROR);
}

TEST(limits_are_set_and_read_back_or_refused) {
  const size_t wanted[][2] = {{GA_SETTING_STACK_SIZE, 2 * KIB},
                              {GA_SETTING_PRINTF_BUFFER_SIZE, 16 * MIB},
                              {GA_SETTING_MALLOC_HEAP_SIZE, 16 * MIB},
                              {GA_SETTING_PENDING_LAUNCHES, 4096}};
  size_t value = 0;
  for (size_t i = 0; i < COUNT(wanted); i++) {
    const int id = (int)wanted[i][0];
    FAILS(gpucontext_set_setting(context, id, wanted[i][1]),
          on_cuda() ? GA_NO_ERROR : GA_DEVSUP_ERROR);
    FAILS(gpucontext_get_setting(context, id, &value),
          on_cuda() || (on_opencl() && id == GA_SETTING_PRINTF_BUFFER_SIZE) ? GA_NO_ERROR
                                                                            : GA_DEVSUP_ERROR);
    if (on_cuda()) assert_in_range(value, wanted[i][1], 2 * wanted[i][1]);
  }
  // Which of these a CUDA device has depends on its generation.
  const int optional[] = {GA_SETTING_SYNC_DEPTH, GA_SETTING_L2_FETCH_SIZE,
                          GA_SETTING_PERSISTING_L2_SIZE};
  for (size_t i = 0; i < COUNT(optional); i++) {
    int code = gpucontext_get_setting(context, optional[i], &value);
    if (code == GA_NO_ERROR) code = gpucontext_set_setting(context, optional[i], value);
    if (code != GA_NO_ERROR || !on_cuda()) FAILS(code, GA_DEVSUP_ERROR);
  }
  FAILS(gpucontext_get_setting(context, 99, &value), GA_VALUE_ERROR, "99");
  FAILS(gpucontext_set_setting(context, -1, 0), GA_VALUE_ERROR, "-1");
}

static void check_transfer(gpucontext *other) {
  const size_t size = 3 * MIB;
  char *expected = random_bytes(size, 7);
  gpudata *here = buffer_of(expected, size);
  gpudata *there = buffer_in(other, size, NULL, 0);
  blend_after(0.02, zeros(4), here, ORDER(.stream = new_stream()));
  *(uint32_t *)expected = *(uint32_t *)expected * 3 + 1;
  OK(gpudata_transfer(there, 5, here, 0, size - 5));
  OK(gpudata_transfer(here, 1, there, 5, size - 5));
  memmove(expected + 1, expected, size - 5);
  assert_true(memcmp(contents(here), expected, size) == 0);
}

TEST(copy_reaches_a_context_on_every_device) {
  check_transfer(context);
  for (gpudevice **each = all_devices(); *each; each++)
    check_transfer(new_context(text_of(*each, GA_DEVICE_ID)));
}

TEST(peer_access_is_enabled_where_it_is_offered) {
  for (gpudevice **each = all_devices(); *each; each++) {
    if (*each == device) continue;
    gpucontext *peer = new_context(text_of(*each, GA_DEVICE_ID));
    int can = 0;
    const int code = gpudevice_can_access_peer(device, *each, &can);
    if (code != GA_NO_ERROR) FAILS(code, GA_DEVSUP_ERROR);
    FAILS(gpucontext_set_peer_access(context, peer, 1), can ? GA_NO_ERROR : GA_DEVSUP_ERROR);
    if (!can) continue;
    check_transfer(peer);
    OK(gpucontext_set_peer_access(context, peer, 0));
  }
  assert_int_not_equal(gpucontext_set_peer_access(context, context, 1), GA_NO_ERROR);
}

CHILD(uses_two_devices) {
  const char *second = format("%.*s1", (int)strlen(device_id) - 1, device_id);
  copy_reaches_a_context_on_every_device();
  peer_access_is_enabled_where_it_is_offered();

  gpudata *bystander = zeros(4);
  OK(gpudevice_find(&device, second));
  current_device_belongs_to_the_thread();
  order_of_preference_belongs_to_the_process();
  OK(gpudevice_sync(device));
  OK(gpudevice_reset(device));
  assert_int_equal(first_word(bystander), 0);
}

TEST(two_devices_work_together) {
  skip_unless(strstr(text_of(device, GA_DEVICE_PLATFORM), "Portable Computing Language") != NULL,
              "only PoCL can make a second device");
  RUN_CHILD("uses_two_devices", "POCL_DEVICES=pthread pthread");
}

TEST(device_sync_waits_for_every_stream) {
  gpudata *out = zeros(4);
  gpuevent **done = new_future();
  blend_after(A_WHILE, out, out, ORDER(.stream = new_stream(), .done = done));
  OK(gpudevice_sync(device));
  assert_true(is_done(*done));
}

TEST(handles_that_outlive_a_reset_give_a_clear_error) {
  gpudata *buffer = zeros(4);
  gpudata *view = view_of(buffer, 0, 4);
  gpuprogram *program = build_file("basic.cl");
  GpuKernel *k = kernel_of(program, "add");
  gpustream *stream = new_stream();
  void *pinned = NULL;
  OK(gpucontext_alloc_pinned(context, KIB, &pinned));
  OK(GpuKernel_setarg(k, 2, buffer));
  blend_after(0.05, buffer, buffer, ORDER(.stream = stream));
  gpuevent *event = record(stream);
  OK(gpudevice_reset(device));

  FAILS(gpudata_read(UINT(0), buffer, 0, 4), GA_INVALID_ERROR, "reset");
  FAILS(gpudata_memset(view, 0, 0), GA_INVALID_ERROR, "reset");
  FAILS(try_alloc(context, 4, NULL, 0), GA_INVALID_ERROR, "reset");
  FAILS(call_once(k, ARGS(SIZE(1), UINT(1), buffer)), GA_INVALID_ERROR, "reset");
  FAILS(GpuKernel_from_program(empty_kernel(), program, "axpy", 0), GA_INVALID_ERROR, "reset");
  FAILS(gpustream_sync(stream), GA_INVALID_ERROR, "reset");
  FAILS(gpuevent_wait(event), GA_INVALID_ERROR, "reset");
  FAILS(gpucontext_sync(context), GA_INVALID_ERROR, "reset");
  gpucontext_free_pinned(context, pinned);
  close_context();

  OK(gpucontext_open(&context, device_id));
  gpudata *fresh = zeros(4);
  OK(call_once(kernel("add"), ARGS(SIZE(1), UINT(6), fresh)));
  assert_int_equal(first_word(fresh), 6);
}
