// What a compute capability fixes, for builds with no GPU to ask.
#pragma once

#include <gpuarray/backend.h>

#include <string_view>

namespace ga::cuda {

/// 90 for "sm_90", "sm_90a" or "compute_90", and 0 for what is no such name.
int capability_of(std::string_view architecture);

/// The units of allocation, which the driver does not report either.
void describe_units(int capability, ga_device_info &info);

void target_info(const char *architecture, ga_device_info *info);

} // namespace ga::cuda
