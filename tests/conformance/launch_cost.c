/** @file A launch takes no heap memory, and leaves none behind. */
#include "harness/harness.h"

#include <malloc.h>

static _Thread_local bool watching;
static _Thread_local int allocations;

static void note_allocation(void) {
  if (!watching) return;
  watching = false;
  allocations += library_is_calling();
  watching = true;
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
size_t __sanitizer_get_current_allocated_bytes(void);
static size_t heap_bytes(void) { return __sanitizer_get_current_allocated_bytes(); }

GPUARRAY_PUBLIC void __sanitizer_malloc_hook(const volatile void *memory, size_t size) {
  (void)memory, (void)size;
  note_allocation();
}
#else
void *__libc_malloc(size_t size);
static size_t heap_bytes(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

GPUARRAY_PUBLIC void *malloc(size_t size) {
  note_allocation();
  return __libc_malloc(size);
}
#endif

TEST(launch_allocates_nothing_in_the_library) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4);
  void **args = ARGS(SIZE(1), UINT(1), out);
  const gpulaunch *launch =
      LAUNCH(.flags = GA_LAUNCH_SCHEDULE, .n = {1}, .args = args, .arg_count = 3);
  OK(GpuKernel_stage(k, launch));
  locate_library();
  for (int round = 0; round < 101; round++) {
    watching = round > 0;
    OK(GpuKernel_setarg(k, 1, args[1]));
    OK(GpuKernel_setarg(k, 2, args[2]));
    run(k, 1, NULL);
    run(k, 1, args);
    OK(GpuKernel_launch(k, launch, NULL));
    OK(GpuKernel_launch(k, NULL, NULL));
    watching = false;
  }
  assert_int_equal(allocations, 0);
  assert_int_equal(first_word(out), 404);

  watching = true;
  kernel("add");
  watching = false;
  CHECK(allocations > 0, "the watch misses the allocations of a new kernel");
}

static void check_memory_stays_flat(uint32_t launches, gpustream *first, gpustream *second) {
  GpuKernel *k = kernel("add");
  gpudata *out = zeros(4);
  const gpulaunch *launch =
      LAUNCH(.grid = {1}, .block = {1}, .args = ARGS(SIZE(1), UINT(1), out), .arg_count = 3);
  size_t before = 0;
  for (uint32_t done = 1; done <= 2 * launches; done++) {
    OK(GpuKernel_launch(k, launch, ORDER(.stream = done % 2 ? first : second)));
    if (done % 500 == 0) OK(gpucontext_sync(context));
    if (done == launches) before = heap_bytes();
  }
  // The smallest block that could leak with each launch is four times this.
  assert_in_range(heap_bytes(), 0, before + (size_t)launches * 8);
  assert_int_equal(first_word(out), 2 * launches);
}

TEST(many_launches_leave_memory_flat) {
  check_memory_stays_flat(on_cuda() ? 500000 : 20000, NULL, NULL);
}

TEST(many_waits_between_streams_leave_memory_flat) {
  check_memory_stays_flat(on_cuda() ? 50000 : 10000, new_stream(), new_stream());
}
