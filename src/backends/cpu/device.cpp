#include "backends/cpu/driver.hpp"

#include <cpuid.h>
#include <sched.h>
#include <unistd.h>

#include <optional>
#include <thread>

namespace ga::cpu {
namespace {

std::string processor_name() {
  unsigned words[13] = {};
  for (unsigned part = 0; part < 3; ++part) {
    unsigned *to = words + 4 * part;
    __get_cpuid(0x80000002 + part, to, to + 1, to + 2, to + 3);
  }
  std::string name = reinterpret_cast<const char *>(words);
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

void describe(std::string_view architecture, ga_device_info *info) {
  store_text(info->name, std::string(architecture));
  store_text(info->platform, "gpuarray");
  store_text(info->architecture, std::string(architecture));
  store_text(info->binary_id, std::string(architecture));
  info->kind = GA_KIND_CPU;
  info->has_double = info->shares_host_memory = 1;
  info->warp_size = warp_size;
  info->threads_per_block = info->threads_per_mp = most_threads;
  info->blocks_per_mp = 1;
  info->shared_per_block = info->shared_per_mp = most_shared_bytes;
  // CUDA's limits, so that what runs here also launches there.
  std::ranges::copy(std::array<size_t, 3>{most_threads, most_threads, 64}, info->max_block);
  std::ranges::copy(std::array<size_t, 3>{INT32_MAX, UINT16_MAX, UINT16_MAX}, info->max_grid);
}

void platform_count(unsigned *count) { *count = 1; }

void device_count(unsigned, unsigned *count) { *count = 1; }

void device_info(ga_device, ga_device_info *info) {
  describe(architectures[processor_level()], info);
  store_text(info->name, processor_name());
  info->global_memory = info->max_allocation = total_memory();
  info->multiprocessors = core_count();
}

void target_info(const char *architecture, ga_device_info *info) {
  if (std::ranges::find(architectures, architecture) == std::end(architectures))
    fail(GA_NODEV_ERROR, "the cpu backend's targets are x86-64, and x86-64-v2 to x86-64-v4");
  describe(architecture, info);
}

std::optional<int64_t> property_value(int property) {
  switch (property) {
  case GA_DEVICE_FREE_MEMORY: return total_memory() - allocated_memory();
  case GA_DEVICE_CONCURRENT_KERNELS:
  case GA_DEVICE_COPY_OVERLAP: return core_count() > 1;
  case GA_DEVICE_COOPERATIVE_LAUNCH:
  case GA_DEVICE_INTEGRATED:
  case GA_DEVICE_MANAGED_MEMORY:
  case GA_DEVICE_MAPPED_HOST_MEMORY:
  case GA_DEVICE_UNIFIED_ADDRESSING:
  case GA_DEVICE_DLPACK_TYPE: return 1; // For the last, kDLCPU.
  case GA_DEVICE_PADDED_TRIPLES:
  case GA_DEVICE_KERNEL_TIMEOUT:
  case GA_DEVICE_MAX_STREAM_PRIORITY:
  case GA_DEVICE_STREAM_PRIORITIES: return 0;
  default: return std::nullopt;
  }
}

void device_property(ga_device, int property, int64_t *value) {
  const auto found = property_value(property);
  if (!found) fail(GA_DEVSUP_ERROR, "a CPU has no property {}", property);
  *value = *found;
}

// All that contexts share belongs to the process, so a handle only has to be other than NULL.
void context_open(ga_device, ga_context *context) {
  static char only;
  *context = &only;
}

void context_get(ga_context, int, size_t *) {
  fail(GA_DEVSUP_ERROR, "cpu0 has none of these limits");
}

} // namespace

size_t core_count() {
  static const size_t count = [] {
    cpu_set_t allowed;
    // The call fails on a machine with more processors than the set has room for.
    return sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0
               ? CPU_COUNT(&allowed)
               : std::thread::hardware_concurrency();
  }();
  return count;
}

size_t processor_level() {
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return 0;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return 1;
  return __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                 __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd")
             ? 3
             : 2;
}

size_t total_memory() {
  static const auto bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

void add_device_functions(ga_backend &table) {
  table.platform_count = entry<platform_count>;
  table.device_count = entry<device_count>;
  table.device_info = entry<device_info>;
  table.target_info = entry<target_info>;
  table.device_property = entry<device_property>;
  table.context_open = entry<context_open>;
  table.context_close = [](ga_context) {};
  table.context_get = entry<context_get>;
}

} // namespace ga::cpu
