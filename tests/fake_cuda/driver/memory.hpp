// Allocations. The host cannot reach device memory by its address, and no later one gets that.
#pragma once

#include "context.hpp"

namespace fake {

enum class Place { device, managed, host, variable, imported };

struct Block {
  Place place;
  size_t size;
  char *bytes;
  Owner owner{"allocation"};
  History history{};
  int file = -1; ///< What holds the bytes, once another process may map them.
};

/// 0 if the device is full.
CUdeviceptr allocate(Place place, size_t size);
void release(CUdeviceptr address, std::initializer_list<Place> places);

/// The allocation that holds an address, with the address at which it starts, or null.
std::pair<const CUdeviceptr, Block> *block_at(CUdeviceptr address);
bool was_freed(CUdeviceptr address);

/// Notes an access, which must lie in one allocation, and returns its bytes.
char *touch(Work &work, CUdeviceptr address, size_t size, bool writes);

Work copy_work(CUdeviceptr to, CUdeviceptr from, size_t size);
Work fill_work(CUdeviceptr to, unsigned value, size_t width, size_t count);

} // namespace fake
