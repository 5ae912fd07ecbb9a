// The cards: an H100 in all but the capability, which FAKE_CUDA_CARDS lists, and the memory.
#pragma once

#include "call.hpp"

namespace fake {

constexpr size_t device_memory = size_t{8} << 30;

int attribute(CUdevice device, CUdevice_attribute id);
/// Such as 90.
int capability(CUdevice device);

} // namespace fake
