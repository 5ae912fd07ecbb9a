/** @file What a plugin does not know is not taken for a limit. */
#include "harness/harness.h"

static void restore_context(void *earlier) { context = earlier; }
static void clear_array(void *array) { GpuArray_clear(array); }

CHILD(runs_on_the_vague_plugin) {
  const char *id = format("vague%s", device_id + strcspn(device_id, "0123456789"));
  gpudevice *vague = NULL;
  OK(gpudevice_find(&vague, id));
  FAILS(gpudevice_property(vague, GA_DEVICE_MAX_GRID_X, NULL, NULL), GA_DEVSUP_ERROR, "max_grid_x");

  defer(restore_context, context);
  context = new_context(id);
  enum { N = 100000 };
  GpuKernel *add = kernel("add");
  gpudata *out = zeros(N * sizeof(uint32_t));
  run(add, N, ARGS(SIZE(N), UINT(5), out));
  const uint32_t *sums = contents(out);
  assert_int_equal(sums[0] + sums[N - 1], 10);

  size_t value = 0;
  FAILS(GpuKernel_attribute(add, GA_KERNEL_SHARED_BYTES, &value), GA_DEVSUP_ERROR, "shared bytes");
  OK(gpukernel_property(add->k, GA_KERNEL_PROP_MAXLSIZE, &value));
  assert_int_equal(value, 1024);
  gpuoccupancy *occupancy = SIZED(gpuoccupancy, .blocks = 0);
  OK(GpuKernel_occupancy(add, 64, 128, occupancy));
  assert_true(occupancy->blocks > 0);

  GpuArray *numbers = defer(clear_array, host_memory(sizeof *numbers));
  GpuArray *total = defer(clear_array, host_memory(sizeof *total));
  OK(GpuArray_fromdata(numbers, out, 0, GA_UINT, 1, SIZES(N), (ssize_t[]){4}, 0));
  OK(GpuArray_empty(total, context, GA_UINT, 0, NULL, GA_C_ORDER));
  OK(GpuArray_reduce_axes(total, numbers, GA_REDUCE_SUM, 1, UINT(0)));
  assert_int_equal(first_word(total->data), 5 * N);
}

TEST(a_plugin_that_knows_no_limits_allocates_launches_and_reduces) {
  RUN_CHILD("runs_on_the_vague_plugin", with_plugins(data_file("vague")),
            format("VAGUE_WRAPS=%s", plugin_of_device()), "GPUARRAY_CACHE_PATH=off");
}
