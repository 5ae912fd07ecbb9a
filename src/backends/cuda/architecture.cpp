#include "backends/cuda/architecture.hpp"

#include "backends/cuda/driver.hpp"

#include <algorithm>
#include <charconv>

namespace ga::cuda {

int capability_of(std::string_view architecture) {
  if (!architecture.starts_with("sm_") && !architecture.starts_with("compute_")) return 0;
  architecture.remove_prefix(architecture.find('_') + 1);
  if (architecture.ends_with('a') || architecture.ends_with('f')) architecture.remove_suffix(1);
  int capability = 0;
  const char *end = architecture.data() + architecture.size();
  return std::from_chars(architecture.data(), end, capability).ptr == end ? capability : 0;
}

void describe_units(int capability, ga_device_info &info) {
  info.kind = GA_KIND_GPU;
  info.has_double = 1;
  info.register_files = capability == 60 ? 2 : 4;
  info.register_unit = 256;
  info.shared_unit = capability >= 80 ? 128 : 256;
  store_text(info.binary_id, fmt::format("compute_{}", capability));
}

void target_info(const char *architecture, ga_device_info *info) {
  struct Row {
    int capability;
    size_t threads;
    size_t blocks;
    size_t shared_kib;
  };
  constexpr Row rows[] = {{50, 2048, 32, 64},   {52, 2048, 32, 96},   {53, 2048, 32, 64},
                          {60, 2048, 32, 64},   {61, 2048, 32, 96},   {62, 2048, 32, 64},
                          {70, 2048, 32, 96},   {72, 2048, 32, 96},   {75, 1024, 16, 64},
                          {80, 2048, 32, 164},  {86, 1536, 16, 100},  {87, 1536, 16, 164},
                          {88, 1536, 16, 100},  {89, 1536, 24, 100},  {90, 2048, 32, 228},
                          {100, 2048, 32, 228}, {101, 1536, 24, 228}, {103, 2048, 32, 228},
                          {110, 1536, 24, 228}, {120, 1536, 24, 100}, {121, 1536, 24, 100}};
  const int capability = capability_of(architecture);
  if (capability == 0) fail(GA_NODEV_ERROR, "{} is no CUDA architecture", architecture);
  const Row *row = std::find_if(std::begin(rows), std::end(rows),
                                [&](const Row &r) { return r.capability == capability; });
  if (row == std::end(rows)) {
    std::string known;
    for (const Row &each : rows) known += fmt::format(" sm_{}", each.capability);
    fail(GA_VALUE_ERROR, "unknown target {}; these are known:{}", architecture, known);
  }
  describe_units(capability, *info);
  store_text(info->architecture, architecture);
  info->warp_size = 32;
  info->threads_per_block = 1024;
  info->threads_per_mp = row->threads;
  info->blocks_per_mp = row->blocks;
  info->registers_per_mp = 65536;
  info->shared_per_mp = row->shared_kib * 1024;
  info->shared_reserved = capability >= 80 ? 1024 : 0;
  info->shared_per_block = capability >= 70 ? info->shared_per_mp - info->shared_reserved : 49152;
}

} // namespace ga::cuda
