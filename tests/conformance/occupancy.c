/** @file Kernel attributes, and the model of occupancy. */
#include "harness/harness.h"

static gpuprogram *hungry_kernels(const char **instances) {
  return build(SOURCE(.path = data_file("occupancy.cu"), .instances = instances));
}

static gpuoccupancy occupancy_of(gpuprogram *program, unsigned int k, size_t block, size_t shared) {
  gpuoccupancy occupancy = {.struct_size = sizeof occupancy};
  OK(gpuprogram_kernel_occupancy(program, k, block, shared, &occupancy));
  return occupancy;
}

static size_t attribute_of(gpuprogram *program, unsigned int k, int id) {
  size_t value = 0;
  OK(gpuprogram_kernel_attribute(program, k, id, &value));
  return value;
}

TEST(static_shared_memory_is_reported) {
  GpuKernel *k = kernel_of(build_file("shared_memory.cl"), "reverse_both");
  assert_in_range(static_shared_bytes(k), 40 * KIB, 41 * KIB);
}

TEST(attributes_describe_the_kernel) {
  GpuKernel *k = kernel("add");
  assert_in_range(attribute(k, GA_KERNEL_MAX_THREADS_PER_BLOCK), 64,
                  property(GA_DEVICE_MAX_THREADS_PER_BLOCK));
  assert_in_range(attribute(k, GA_KERNEL_BLOCK_MULTIPLE), 1, 128);
  FAILS(GpuKernel_attribute(k, 99, SIZE(0)), GA_VALUE_ERROR, "99");
  if (on_cuda()) {
    k = kernel_of(build_file("native.cu"), "spills");
    assert_in_range(attribute(k, GA_KERNEL_REGISTERS), 4, 255);
    assert_in_range(attribute(k, GA_KERNEL_LOCAL_BYTES), KIB, 2 * KIB);
    k = kernel_of(build_file("native.cu"), "accumulate");
    assert_in_range(attribute(k, GA_KERNEL_CONSTANT_BYTES), 16, KIB);
  } else {
    OK(GpuKernel_attribute(k, GA_KERNEL_LOCAL_BYTES, SIZE(0)));
    FAILS(GpuKernel_attribute(k, GA_KERNEL_REGISTERS, SIZE(0)), GA_DEVSUP_ERROR);
    FAILS(GpuKernel_attribute(k, GA_KERNEL_CONSTANT_BYTES, SIZE(0)), GA_DEVSUP_ERROR);
  }
}

TEST(shared_memory_lowers_occupancy_to_none) {
  GpuKernel *k = kernel_of(build_file("shared_memory.cl"), "reverse");
  const size_t limit = property(GA_DEVICE_SHARED_MEMORY_PER_BLOCK);
  gpuoccupancy occupancy = {.struct_size = sizeof occupancy};
  OK(GpuKernel_occupancy(k, 64, 0, &occupancy));
  assert_true(occupancy.blocks > 0 && occupancy.fraction > 0 && occupancy.fraction <= 1);
  OK(GpuKernel_occupancy(k, 64, limit / 4 * 3, &occupancy));
  assert_in_range(occupancy.blocks, 1, 2);
  OK(GpuKernel_occupancy(k, 64, limit + 1, &occupancy));
  assert_int_equal(occupancy.blocks, 0);
  assert_int_equal(occupancy.limited_by, GA_LIMITED_BY_SHARED_MEMORY);
  FAILS(GpuKernel_occupancy(k, 0, 0, &occupancy), GA_VALUE_ERROR);
}

TEST(model_agrees_with_the_driver_on_many_kernels) {
  skip_unless(on_cuda(), "only CUDA's driver computes occupancy");
  const int live[] = {1, 12, 20, 28, 36, 44, 52, 60, 72, 88, 104, 120, 150, 180, 230};
  const int shared_words[] = {0, 33, 0, 1000, 5003, 0, 12000};
  const char *instances[COUNT(live) + 1] = {0};
  for (size_t i = 0; i < COUNT(live); i++)
    instances[i] = format("hungry<%d, %d>", live[i], shared_words[i % COUNT(shared_words)]);
  gpuprogram *program = hungry_kernels(instances);

  int differences = 0;
  int limits_seen = 0;
  for (unsigned int k = 0; k < COUNT(live); k++) {
    const size_t fixed = attribute_of(program, k, GA_KERNEL_SHARED_BYTES);
    const size_t room = property(GA_DEVICE_SHARED_MEMORY_PER_BLOCK) - fixed;
    const size_t most = attribute_of(program, k, GA_KERNEL_MAX_THREADS_PER_BLOCK);
    for (size_t shared = 0; shared <= room; shared += 97 + shared / 4) {
      for (size_t block = 1; block <= most; block += block % 32 ? 31 : 1) {
        const gpuoccupancy got = occupancy_of(program, k, block, shared);
        limits_seen |= 1 << got.limited_by;
        if ((got.blocks == 0 || got.blocks != got.modelled_blocks) && differences++ < 8)
          printf("%zu registers, %zu + %zu shared, %zu threads: driver %zu, model %zu\n",
                 attribute_of(program, k, GA_KERNEL_REGISTERS), fixed, shared, block, got.blocks,
                 got.modelled_blocks);
      }
    }
  }
  assert_int_equal(differences, 0);
  assert_int_equal(limits_seen, 15);
}

TEST(block_over_what_registers_allow_gives_the_kernels_limit) {
  skip_unless(on_cuda(), "the kernel that needs many registers is CUDA C++");
  GpuKernel *k = kernel_of(hungry_kernels(LIST("hungry<150, 0>")), "hungry<150, 0>");
  const size_t most = attribute(k, GA_KERNEL_MAX_THREADS_PER_BLOCK);
  void **args = ARGS(UINT(1), zeros(MIB));
  size_t gs = 0;
  size_t ls = 0;
  assert_in_range(most, 32, 512);
  FAILS(GpuKernel_call(k, 1, SIZE(1), SIZE(1024), 0, args), GA_VALUE_ERROR, format("%zu", most));
  OK(GpuKernel_call(k, 1, SIZE(1), &most, 0, args));
  OK(GpuKernel_sched(k, GIB, &gs, &ls));
  assert_in_range(ls, 1, most);
}

// A multiprocessor of sm_90 has 2048 threads, 32 blocks, 65536 registers and 228 KiB.
HOST_TEST(model_names_each_limit_of_a_target) {
  skip_without_nvrtc();
  gpuprogram *program = hungry_kernels(LIST("hungry<1, 0>", "hungry<150, 0>"));
  assert_in_range(attribute_of(program, 0, GA_KERNEL_REGISTERS), 1, 32);
  assert_in_range(attribute_of(program, 1, GA_KERNEL_REGISTERS), 150, 255);
  const struct {
    unsigned int kernel;
    int limit;
    size_t block, shared, blocks;
  } cases[] = {{0, GA_LIMITED_BY_THREADS, 1024, 0, 2},
               {0, GA_LIMITED_BY_BLOCKS, 32, 0, 32},
               {0, GA_LIMITED_BY_SHARED_MEMORY, 128, 70 * KIB, 3},
               {1, GA_LIMITED_BY_REGISTERS, 256, 0, 1}};
  for (size_t i = 0; i < COUNT(cases); i++) {
    const gpuoccupancy got =
        occupancy_of(program, cases[i].kernel, cases[i].block, cases[i].shared);
    assert_int_equal(got.blocks, cases[i].blocks);
    assert_int_equal(got.limited_by, cases[i].limit);
    assert_true(got.fraction == (double)(cases[i].blocks * cases[i].block) / 2048);
  }
}
