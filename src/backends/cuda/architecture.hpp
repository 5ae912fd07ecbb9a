// What a compute capability fixes, for builds with no GPU to ask.
#pragma once

#include <gpuarray/backend.h>

#include <string_view>

namespace ga::cuda {

/// 90 for "sm_90", "sm_90a" or "compute_90", and 0 for what is no such name.
int capability_of(std::string_view architecture);

/// CUDA 13's libraries have no code for Volta and older.
constexpr bool needs_cuda_12(int capability) { return capability < 75; }

/// The units of allocation, which the driver does not report either.
void describe_units(int capability, ga_device_info &info);

void target_info(const char *architecture, ga_device_info *info);

} // namespace ga::cuda
