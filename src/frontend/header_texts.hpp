// The files in headers/.
#pragma once

#include <span>
#include <string_view>

namespace ga::frontend {

struct HeaderText {
  std::string_view name; ///< Such as "gpuarray/half.h".
  std::string_view text;
};

std::span<const HeaderText> header_texts();

} // namespace ga::frontend
