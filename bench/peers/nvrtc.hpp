#pragma once

#include <string>

namespace bench {

/// A cubin from bare NVRTC, with -minimal and no cache, for an architecture such as "sm_90". It
/// uses the NVRTC that the library has loaded, so build a CUDA kernel there first.
std::string nvrtc_cubin(const std::string &source, const std::string &architecture);

} // namespace bench
