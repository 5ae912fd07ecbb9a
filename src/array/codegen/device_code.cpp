#include "array/codegen/device_code.hpp"

#include "core/error.hpp"

namespace ga::array {

std::string_view device_code(std::string_view name) {
  static constexpr std::pair<std::string_view, std::string_view> files[] = {
      {
          "complex",
#include "complex.cluda.inc"
      },
      {
          "cpu_math",
#include "cpu_math.cluda.inc"
      },
      {
          "elementwise",
#include "elementwise.cluda.inc"
      },
      {
          "elementwise_looped",
#include "elementwise_looped.cluda.inc"
      },
      {
          "elementwise_stencil",
#include "elementwise_stencil.cluda.inc"
      },
      {
          "elementwise_strided",
#include "elementwise_strided.cluda.inc"
      },
      {
          "elementwise_tiled",
#include "elementwise_tiled.cluda.inc"
      },
      {
          "elementwise_wide",
#include "elementwise_wide.cluda.inc"
      },
      {
          "extremum",
#include "extremum.cluda.inc"
      },
      {
          "fold",
#include "fold.cluda.inc"
      },
      {
          "look_back",
#include "look_back.cluda.inc"
      },
      {
          "numbers",
#include "numbers.cluda.inc"
      },
      {
          "operands",
#include "operands.cluda.inc"
      },
      {
          "reduce",
#include "reduce.cluda.inc"
      },
      {
          "reduce_short",
#include "reduce_short.cluda.inc"
      },
      {
          "rows",
#include "rows.cluda.inc"
      },
      {
          "rows_serial",
#include "rows_serial.cluda.inc"
      },
      {
          "rows_team",
#include "rows_team.cluda.inc"
      },
      {
          "scan",
#include "scan.cluda.inc"
      },
      {
          "walk",
#include "walk.cluda.inc"
      },
  };
  for (const auto &[known, text] : files)
    if (known == name) return text;
  fail(GA_MISC_ERROR, "the device code {} is not in the library", name);
}

} // namespace ga::array
