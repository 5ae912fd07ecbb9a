// Puts NVRTC's log in the user's terms, where it speaks of what the library did to the source.
#pragma once

#include <string>
#include <string_view>

namespace ga::cuda {

std::string tidy_log(std::string_view log, bool has_failed);

} // namespace ga::cuda
