#include "frontend/header_texts.hpp"

namespace ga::frontend {

std::span<const HeaderText> header_texts() {
  static constexpr HeaderText texts[] = {
#include "device_headers.inc"
  };
  return texts;
}

} // namespace ga::frontend
