#include "core/device/properties.hpp"

#include <iterator>

namespace ga {
namespace {

struct PropertyEntry {
  enum Sort { text, amount, label };
  const char *name;
  Sort sort;
};

const PropertyEntry *property_entry(int property) {
  using enum PropertyEntry::Sort;
  static constexpr PropertyEntry table[] = {{"name", text},
                                            {"id", text},
                                            {"kind", label},
                                            {"platform", text},
                                            {"compute_capability_major", amount},
                                            {"compute_capability_minor", amount},
                                            {"global_memory", amount},
                                            {"constant_memory", amount},
                                            {"free_memory", amount},
                                            {"max_allocation", amount},
                                            {"shared_memory_per_block", amount},
                                            {"shared_memory_per_multiprocessor", amount},
                                            {"registers_per_block", amount},
                                            {"registers_per_multiprocessor", amount},
                                            {"warp_size", amount},
                                            {"max_threads_per_block", amount},
                                            {"max_threads_per_multiprocessor", amount},
                                            {"max_blocks_per_multiprocessor", amount},
                                            {"max_block_x", amount},
                                            {"max_block_y", amount},
                                            {"max_block_z", amount},
                                            {"max_grid_x", amount},
                                            {"max_grid_y", amount},
                                            {"max_grid_z", amount},
                                            {"max_texture_1d", amount},
                                            {"max_texture_2d_width", amount},
                                            {"max_texture_2d_height", amount},
                                            {"max_texture_3d_width", amount},
                                            {"max_texture_3d_height", amount},
                                            {"max_texture_3d_depth", amount},
                                            {"texture_alignment", amount},
                                            {"max_pitch", amount},
                                            {"clock_khz", amount},
                                            {"memory_clock_khz", amount},
                                            {"memory_bus_bits", amount},
                                            {"l2_cache_size", amount},
                                            {"multiprocessors", amount},
                                            {"compute_mode", label},
                                            {"copy_overlap", label},
                                            {"concurrent_kernels", label},
                                            {"async_engines", amount},
                                            {"ecc", label},
                                            {"pci_domain", label},
                                            {"pci_bus", label},
                                            {"pci_device", label},
                                            {"tcc_driver", label},
                                            {"kernel_timeout", label},
                                            {"integrated", label},
                                            {"mapped_host_memory", label},
                                            {"unified_addressing", label},
                                            {"managed_memory", label},
                                            {"stream_priorities", label},
                                            {"max_stream_priority", amount},
                                            {"global_l1_cache", label},
                                            {"local_l1_cache", label},
                                            {"multi_gpu_board", label},
                                            {"multi_gpu_board_group", label},
                                            {"cooperative_launch", label},
                                            {"double_precision", label},
                                            {"dlpack_type", label},
                                            {"native_addresses", label},
                                            {"padded_triples", label}};
  static_assert(std::size(table) == GA_DEVICE_PADDED_TRIPLES + 1);
  return property >= 0 && property <= GA_DEVICE_PADDED_TRIPLES ? &table[property] : nullptr;
}

size_t amount_in_info(const ga_device_info &info, int property) {
  switch (property) {
  case GA_DEVICE_GLOBAL_MEMORY: return info.global_memory;
  case GA_DEVICE_MAX_ALLOCATION: return info.max_allocation;
  case GA_DEVICE_SHARED_MEMORY_PER_BLOCK: return info.shared_per_block;
  case GA_DEVICE_SHARED_MEMORY_PER_MULTIPROCESSOR: return info.shared_per_mp;
  case GA_DEVICE_REGISTERS_PER_MULTIPROCESSOR: return info.registers_per_mp;
  case GA_DEVICE_WARP_SIZE: return info.warp_size;
  case GA_DEVICE_MAX_THREADS_PER_BLOCK: return info.threads_per_block;
  case GA_DEVICE_MAX_THREADS_PER_MULTIPROCESSOR: return info.threads_per_mp;
  case GA_DEVICE_MAX_BLOCKS_PER_MULTIPROCESSOR: return info.blocks_per_mp;
  case GA_DEVICE_MAX_BLOCK_X:
  case GA_DEVICE_MAX_BLOCK_Y:
  case GA_DEVICE_MAX_BLOCK_Z: return info.max_block[property - GA_DEVICE_MAX_BLOCK_X];
  case GA_DEVICE_MAX_GRID_X:
  case GA_DEVICE_MAX_GRID_Y:
  case GA_DEVICE_MAX_GRID_Z: return info.max_grid[property - GA_DEVICE_MAX_GRID_X];
  case GA_DEVICE_MULTIPROCESSORS: return info.multiprocessors;
  default: return 0;
  }
}

} // namespace

const char *property_name(int property) {
  const PropertyEntry *entry = property_entry(property);
  return entry ? entry->name : nullptr;
}

int property_named(std::string_view name) {
  for (int property = 0; property_name(property); ++property)
    if (name == property_name(property)) return property;
  fail(GA_VALUE_ERROR, "unknown device property \"{}\"", name);
}

PropertyValue property_of(const Device &device, int property) {
  static constexpr const char *kinds[] = {"gpu", "other", "cpu"};
  static constexpr const char *modes[] = {"default", "exclusive", "prohibited",
                                          "exclusive_process"};
  if (!property_name(property)) fail(GA_VALUE_ERROR, "unknown device property {}", property);
  const ga_device_info &info = device.info();
  switch (property) {
  case GA_DEVICE_NAME: return {0, info.name};
  case GA_DEVICE_ID: return {0, device.id().c_str()};
  case GA_DEVICE_PLATFORM: return {0, info.platform};
  case GA_DEVICE_KIND: return {info.kind, kinds[static_cast<size_t>(info.kind) % std::size(kinds)]};
  case GA_DEVICE_DOUBLE_PRECISION: return {info.has_double};
  case GA_DEVICE_NATIVE_ADDRESSES:
    return {(device.plugin().backend().flags & GA_BACKEND_ADDRESSES) != 0};
  default: break;
  }
  PropertyValue value{static_cast<int64_t>(amount_in_info(device.told(), property))};
  if (value.number != 0) return value;
  const int code =
      device.plugin().backend().device_property(device.address(), property, &value.number);
  if (code == GA_DEVSUP_ERROR)
    fail(code, "{} does not report the property {}", device.id(), property_name(property));
  device.plugin().check(code);
  if (property == GA_DEVICE_COMPUTE_MODE)
    value.text = modes[static_cast<size_t>(value.number) % std::size(modes)];
  return value;
}

std::optional<int64_t> number_if_known(const Device &device, int property) {
  try {
    return property_of(device, property).number;
  } catch (const Error &error) {
    if (error.code() != GA_DEVSUP_ERROR) throw;
    return std::nullopt;
  }
}

bool meets(const Device &device, int property, int64_t wish) {
  const PropertyEntry &entry = *property_entry(property);
  if (entry.sort == PropertyEntry::text)
    fail(GA_VALUE_ERROR, "the property {} is text, and a wish is a number", entry.name);
  const auto number = number_if_known(device, property);
  return number && (entry.sort == PropertyEntry::label ? *number == wish : *number >= wish);
}

} // namespace ga
