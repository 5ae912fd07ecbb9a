#include "core/launch/occupancy.hpp"

#include "core/device/assumptions.hpp"
#include "core/rounding.hpp"

#include <algorithm>
#include <iterator>

namespace ga {
namespace {

size_t unit_or_one(size_t unit) { return std::max<size_t>(unit, 1); }

size_t blocks_by_registers(const ga_device_info &device, size_t registers, size_t warp,
                           size_t warps) {
  if (device.registers_per_mp == 0 || registers == 0 || registers == GA_UNKNOWN) return SIZE_MAX;
  const size_t files = unit_or_one(device.register_files);
  const size_t per_warp = round_up(registers * warp, unit_or_one(device.register_unit));
  return device.registers_per_mp / files / per_warp * files / warps;
}

size_t blocks_by_shared_memory(const ga_device_info &device, size_t fixed, size_t dynamic) {
  if (fixed > device.shared_per_block || dynamic > device.shared_per_block - fixed) return 0;
  const size_t per_block =
      round_up(fixed + dynamic + device.shared_reserved, unit_or_one(device.shared_unit));
  return per_block == 0 ? SIZE_MAX
                        : std::max(device.shared_per_mp, device.shared_per_block) / per_block;
}

} // namespace

size_t resident_threads(const ga_device_info &device) {
  if (device.threads_per_mp != 0) return device.threads_per_mp;
  constexpr size_t typical_of_gpus = 2048;
  return std::max(device.threads_per_block, device.kind == GA_KIND_CPU ? 1 : typical_of_gpus);
}

Occupancy modelled_occupancy(const ga_device_info &device, const ga_function_info &kernel,
                             size_t block, size_t shared) {
  if (block > device.threads_per_block) return {0, GA_LIMITED_BY_THREADS};
  const size_t warp = unit_or_one(device.warp_size);
  const size_t warps = divide_up(block, warp);
  // A core of a CPU runs one block at a time.
  const size_t most_blocks = device.kind == GA_KIND_CPU ? 1
                             : device.blocks_per_mp     ? device.blocks_per_mp
                                                        : SIZE_MAX;
  const Occupancy limits[] = {
      {resident_threads(device) / warp / warps, GA_LIMITED_BY_THREADS},
      {most_blocks, GA_LIMITED_BY_BLOCKS},
      {blocks_by_registers(device, kernel.registers, warp, warps), GA_LIMITED_BY_REGISTERS},
      {blocks_by_shared_memory(device, static_shared_bytes(kernel), shared),
       GA_LIMITED_BY_SHARED_MEMORY}};
  const Occupancy least =
      *std::min_element(std::begin(limits), std::end(limits),
                        [](Occupancy a, Occupancy b) { return a.blocks < b.blocks; });
  return least.blocks != 0 && block > kernel.max_threads ? Occupancy{0, GA_LIMITED_BY_THREADS}
                                                         : least;
}

} // namespace ga
