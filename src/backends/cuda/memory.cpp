#include "backends/cuda/driver.hpp"

namespace ga::cuda {
namespace {

// With unified addressing, which every 64-bit process has, host and device share one address.
void memory_new(ga_context context, int kind, size_t size, ga_memory *memory, void **host) {
  const Current current(context);
  CUdeviceptr address = 0;
  if (kind == GA_MEMORY_DEVICE) {
    check(driver.cuMemAlloc(&address, size), "allocating device memory");
    *memory = memory_at(address);
  } else if (kind == GA_MEMORY_MANAGED) {
    check(driver.cuMemAllocManaged(&address, size, CU_MEM_ATTACH_GLOBAL),
          "allocating managed memory");
    *memory = *host = memory_at(address);
  } else {
    check(driver.cuMemHostAlloc(host, size, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP),
          fmt::format("pinning {} bytes of host memory", size).c_str());
    *memory = *host;
  }
}

// The core has waited for its work. A wait for the whole context would ruin a capture in any mode.
void free_device_memory(ga_context context, ga_memory memory) {
  const Current current(context);
  const OutsideCaptures outside;
  driver.cuMemFree(address_of(memory));
}

// Other libraries' work may still use these kinds, and the driver does not promise to wait for it.
void free_managed_memory(ga_context context, ga_memory memory) {
  const Current current(context);
  driver.cuCtxSynchronize();
  driver.cuMemFree(address_of(memory));
}

void free_host_memory(ga_context context, ga_memory memory) {
  const Current current(context);
  driver.cuCtxSynchronize();
  driver.cuMemFreeHost(memory);
}

struct Pointee {
  unsigned type = 0; ///< A CUmemorytype, or 0 for memory that the driver does not know.
  int device = 0;
  unsigned is_managed = 0;
};

Pointee pointee_at(CUdeviceptr address) {
  Pointee found;
  CUpointer_attribute attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  void *values[] = {&found.type, &found.device, &found.is_managed};
  const CUresult result = driver.cuPointerGetAttributes(3, attributes, values, address);
  if (result != CUDA_ERROR_INVALID_VALUE) check(result, "inspecting a pointer");
  return found;
}

void memory_check(ga_context context, ga_memory memory, size_t size) {
  const Current current(context);
  const Pointee first = pointee_at(address_of(memory));
  if (first.type == 0) fail(GA_VALUE_ERROR, "{} is not the address of CUDA memory", memory);
  if (first.type == CU_MEMORYTYPE_DEVICE && !first.is_managed &&
      first.device != Context::of(context).device())
    fail(GA_VALUE_ERROR, "the memory at {} is on another device, cuda{}", memory, first.device);
  if (address_of(memory, size) < address_of(memory) ||
      pointee_at(address_of(memory, size - 1)).type == 0)
    fail(GA_VALUE_ERROR, "the memory at {} has fewer than {} bytes", memory, size);
}

void memory_is_pinned(ga_context context, const void *host, int *pinned) {
  const Current current(context);
  *pinned = pointee_at(reinterpret_cast<CUdeviceptr>(host)).type != 0;
}

void write_memory(ga_context context, ga_stream stream, ga_memory dst, size_t offset,
                  const void *src, size_t size, int wait) {
  const Current current(context);
  check(driver.cuMemcpyHtoDAsync(address_of(dst, offset), src, size, static_cast<CUstream>(stream)),
        "a write");
  if (wait) check(driver.cuStreamSynchronize(static_cast<CUstream>(stream)), "a write");
}

void read_memory(ga_context context, ga_stream stream, void *dst, ga_memory src, size_t offset,
                 size_t size, int wait) {
  const Current current(context);
  check(driver.cuMemcpyDtoHAsync(dst, address_of(src, offset), size, static_cast<CUstream>(stream)),
        "a read");
  if (wait) check(driver.cuStreamSynchronize(static_cast<CUstream>(stream)), "a read");
}

void copy_memory(ga_context context, ga_stream stream, ga_memory dst, size_t dst_offset,
                 ga_memory src, size_t src_offset, size_t size) {
  const Current current(context);
  check(driver.cuMemcpyAsync(address_of(dst, dst_offset), address_of(src, src_offset), size,
                             static_cast<CUstream>(stream)),
        "a copy");
}

void fill_memory(ga_context context, ga_stream stream, ga_memory dst, size_t offset, size_t size,
                 unsigned char value) {
  const Current current(context);
  check(driver.cuMemsetD8Async(address_of(dst, offset), value, size, static_cast<CUstream>(stream)),
        "a fill");
}

} // namespace

void add_memory_functions(ga_backend &table) {
  table.memory_new = entry<memory_new>;
  table.memory_free[GA_MEMORY_DEVICE] = quiet_entry<free_device_memory>;
  table.memory_free[GA_MEMORY_MANAGED] = quiet_entry<free_managed_memory>;
  table.memory_free[GA_MEMORY_MAPPED] = quiet_entry<free_host_memory>;
  table.memory_free[GA_MEMORY_PINNED] = quiet_entry<free_host_memory>;
  table.memory_check = entry<memory_check>;
  table.memory_is_pinned = entry<memory_is_pinned>;
  table.write = entry<write_memory>;
  table.read = entry<read_memory>;
  table.copy = entry<copy_memory>;
  table.fill = entry<fill_memory>;
}

} // namespace ga::cuda
