#include "core/compile/library_headers.hpp"

#include <utility>

namespace ga {

std::optional<std::string_view> library_header(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> headers[] = {
      {
          "gpuarray/random.cuh",
#include "random.cuh.inc"
      },
      {
          "gpuarray/view.cuh",
#include "view.cuh.inc"
      },
  };
  for (const auto &[known, text] : headers)
    if (known == name) return text;
  return std::nullopt;
}

} // namespace ga
