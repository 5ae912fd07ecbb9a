// Puts NVRTC's log in the user's terms, where it speaks of what the library did to the source.
#pragma once

#include <string>
#include <string_view>

namespace ga::cuda {

std::string tidy_log(std::string_view log, bool has_failed);

/// With each C++ symbol between single quotes as it is in the source.
std::string with_source_names(std::string log);

/// Whether a build may have failed for want of the device runtime, which NVRTC declares only in
/// relocatable code.
bool misses_device_runtime(std::string_view log);

} // namespace ga::cuda
