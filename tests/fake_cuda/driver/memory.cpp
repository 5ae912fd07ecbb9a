#include "memory.hpp"

#include "device.hpp"
#include "stream.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace fake {
namespace {

struct Heap {
  std::map<CUdeviceptr, Block> blocks;
  std::map<CUdeviceptr, size_t> freed;
  std::map<CUdevice, size_t> used;
  CUdeviceptr next = CUdeviceptr{0xFA4E} << 48;
};

bool has_host_address(Place place) { return place == Place::managed || place == Place::host; }

CUdeviceptr address_of(const void *host) { return reinterpret_cast<CUdeviceptr>(host); }

CUresult allocate_into(CUdeviceptr *address, Place place, size_t size) {
  const CUdeviceptr made = allocate(place, size);
  if (made) *address = made;
  return made ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult submit_here(CUstream stream, Work work) {
  check_current(stream);
  submit(stream, std::move(work));
  return CUDA_SUCCESS;
}

} // namespace

CUdeviceptr allocate(Place place, size_t size) {
  if (size == 0) misuse("an allocation of no bytes");
  auto &heap = lasting<Heap>();
  size_t &used = heap.used[current().device];
  if (size > device_memory - used) return 0;
  void *bytes = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return 0;
  used += size;
  const CUdeviceptr address = has_host_address(place) ? address_of(bytes) : heap.next;
  heap.next += (size / 512 + 2) * 512;
  heap.blocks.emplace(address, Block{place, size, static_cast<char *>(bytes)});
  return address;
}

void release(CUdeviceptr address, std::initializer_list<Place> places) {
  auto &heap = lasting<Heap>();
  const auto found = heap.blocks.find(address);
  if (found == heap.blocks.end()) misuse("%#llx was freed, or starts no allocation", address);
  const Block &block = found->second;
  if (std::ranges::count(places, block.place) == 0)
    misuse("another call frees this kind of memory");
  block.owner.check_current();
  block.history.check_idle();
  munmap(block.bytes, block.size);
  if (block.file >= 0) close(block.file);
  heap.used[current().device] -= block.size;
  if (!has_host_address(block.place)) heap.freed[address] = block.size;
  heap.blocks.erase(found);
}

std::pair<const CUdeviceptr, Block> *block_at(CUdeviceptr address) {
  auto &blocks = lasting<Heap>().blocks;
  auto found = blocks.upper_bound(address);
  if (found == blocks.begin()) return nullptr;
  --found;
  return address - found->first < found->second.size ? &*found : nullptr;
}

bool was_freed(CUdeviceptr address) {
  const auto &freed = lasting<Heap>().freed;
  const auto above = freed.upper_bound(address);
  return above != freed.begin() && address - std::prev(above)->first < std::prev(above)->second;
}

char *touch(Work &work, CUdeviceptr address, size_t size, bool writes) {
  auto *found = block_at(address);
  if (!found)
    misuse("%s uses %#llx, which %s", work.name.c_str(), address,
           was_freed(address) ? "was freed" : "is in no allocation");
  auto &[start, block] = *found;
  block.owner.context();
  const size_t offset = address - start;
  if (size > block.size - offset)
    misuse("%s uses %zu bytes at %zu, past the end of an allocation of %zu", work.name.c_str(),
           size, offset, block.size);
  work.accesses.emplace_back(&block.history, Access{offset, offset + size, writes});
  return block.bytes + offset;
}

Work copy_work(CUdeviceptr to, CUdeviceptr from, size_t size) {
  Work work{"a copy"};
  work.effect = [target = touch(work, to, size, true), source = touch(work, from, size, false),
                 size] { std::memcpy(target, source, size); };
  if (to < from + size && from < to + size) misuse("the ranges of a copy overlap");
  return work;
}

Work fill_work(CUdeviceptr to, unsigned value, size_t width, size_t count) {
  Work work{"a fill"};
  if (to % width != 0) misuse("a fill is not aligned to its %zu bytes", width);
  work.effect = [=, target = touch(work, to, width * count, true)] {
    if (width == 1)
      std::memset(target, static_cast<int>(value), count);
    else
      for (size_t i = 0; i < count; ++i) std::memcpy(target + i * width, &value, width);
  };
  return work;
}

DRIVER_CALL(cuMemGetInfo, 3020, size_t *free, size_t *total) {
  const Call call;
  *total = device_memory;
  *free = device_memory - lasting<Heap>().used[current().device];
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemAlloc, 3020, CUdeviceptr *address, size_t size) {
  const Call call;
  return allocate_into(address, Place::device, size);
}

DRIVER_CALL(cuMemAllocManaged, 6000, CUdeviceptr *address, size_t size, unsigned) {
  const Call call;
  return allocate_into(address, Place::managed, size);
}

DRIVER_CALL(cuMemHostAlloc, 2020, void **host, size_t size, unsigned) {
  const Call call;
  *host = reinterpret_cast<void *>(allocate(Place::host, size));
  return *host ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

DRIVER_CALL(cuMemFree, 3020, CUdeviceptr address) {
  const Call call;
  release(address, {Place::device, Place::managed});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemFreeHost, 2000, void *host) {
  const Call call;
  release(address_of(host), {Place::host});
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuMemGetAddressRange, 3020, CUdeviceptr *start, size_t *size, CUdeviceptr address) {
  const Call call;
  current();
  const auto *found = block_at(address);
  if (!found) return CUDA_ERROR_NOT_FOUND;
  if (start) *start = found->first;
  if (size) *size = found->second.size;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuPointerGetAttributes, 7000, unsigned count, CUpointer_attribute *ids, void **values,
            CUdeviceptr address) {
  const Call call;
  const auto *found = block_at(address);
  const Block *block = found ? &found->second : nullptr;
  for (unsigned i = 0; i < count; ++i) {
    const auto give = [&](auto value) { std::memcpy(values[i], &value, sizeof value); };
    switch (ids[i]) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      give(!block ? 0
                  : int{block->place == Place::host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE});
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      give(block ? block->owner.context().device : CU_DEVICE_INVALID);
      break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: give(int{block && block->place == Place::managed}); break;
    default: misuse("the fake lacks pointer attribute %d", ids[i]);
    }
  }
  return CUDA_SUCCESS;
}

// Pageable memory is read before the call returns, and is not written until the host has waited.
DRIVER_CALL(cuMemcpyHtoDAsync, 3020, CUdeviceptr to, const void *from, size_t size,
            CUstream stream) {
  const Call call;
  if (block_at(address_of(from))) return submit_here(stream, copy_work(to, address_of(from), size));
  Work work{"a copy from the host"};
  char *target = touch(work, to, size, true);
  work.effect = [target, bytes = std::string(static_cast<const char *>(from), size)] {
    bytes.copy(target, bytes.size());
  };
  return submit_here(stream, std::move(work));
}

DRIVER_CALL(cuMemcpyDtoHAsync, 3020, void *to, CUdeviceptr from, size_t size, CUstream stream) {
  const Call call;
  if (block_at(address_of(to))) return submit_here(stream, copy_work(address_of(to), from, size));
  Work work{"a copy to the host"};
  work.effect = [=, source = touch(work, from, size, false)] { std::memcpy(to, source, size); };
  return submit_here(stream, std::move(work));
}

DRIVER_CALL(cuMemcpyAsync, 4000, CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  const Call call;
  return submit_here(stream, copy_work(to, from, size));
}

DRIVER_CALL(cuMemcpyDtoDAsync, 3020, CUdeviceptr to, CUdeviceptr from, size_t size,
            CUstream stream) {
  const Call call;
  return submit_here(stream, copy_work(to, from, size));
}

DRIVER_CALL(cuMemsetD8Async, 3020, CUdeviceptr to, unsigned char value, size_t count,
            CUstream stream) {
  const Call call;
  return submit_here(stream, fill_work(to, value, 1, count));
}

DRIVER_CALL(cuMemsetD32, 3020, CUdeviceptr to, unsigned value, size_t count) {
  const Call call;
  return submit_here(nullptr, fill_work(to, value, 4, count));
}

} // namespace fake
