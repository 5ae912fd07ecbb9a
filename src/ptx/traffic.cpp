#include "ptx/traffic.hpp"

#include "ptx/strides.hpp"

#include <algorithm>
#include <cmath>

namespace ga::ptx {
namespace {

constexpr double cache_line = 128;

/// A bit for each dimension. One that moves irregularly gets none, as nothing is known of it.
unsigned scattering_dimensions(const Strides &strides) {
  unsigned scattering = 0;
  unsigned moving = 0;
  unsigned nearest = 0;
  for (unsigned d = 0; d < strides.size(); ++d) {
    if (strides[d] == 0) continue;
    const double stride = std::isnan(strides[d]) ? 0 : std::abs(strides[d]);
    if (stride >= cache_line) scattering |= 1U << d;
    if (moving++ == 0 || 16 * stride < std::abs(strides[nearest])) nearest = d;
  }
  // An array has one axis along which its elements lie close, even where a factor such as the count
  // of channels hides it. Of indices that look alike, programmers give that axis to the first.
  return moving > 1 ? scattering & ~(1U << nearest) : scattering;
}

bool reads_y_or_z(const Instruction &instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand &operand) {
    return operand.first() == "%tid.y" || operand.first() == "%tid.z";
  });
}

bool exchanges_values(const Instruction &instruction) {
  return instruction.is_one_of({"shfl", "vote", "match", "redux", "activemask", "elect", "mma",
                                "wmma", "wgmma", "ldmatrix", "stmatrix", "movmatrix"}) ||
         instruction.has("warp") || instruction.has("shared") ||
         std::ranges::any_of(instruction.operands, [](const Operand &operand) {
           return operand.first().starts_with("%lane") || operand.first() == "%warpid";
         });
}

} // namespace

ga_traffic traffic_of(std::span<const Instruction> code) {
  ga_traffic traffic{};
  if (std::ranges::none_of(code, reads_y_or_z)) return traffic;
  // Such a kernel may count on a warp being one row of its block, or on a tile that is not tall.
  if (std::ranges::any_of(code, exchanges_values)) return traffic;
  for (const Access &access : accesses_of(code)) {
    // A loop counts as eight rounds.
    const size_t times = size_t{1} << (3 * std::min<size_t>(access.loop_depth, 4));
    (access.is_store ? traffic.stores : traffic.loads)[scattering_dimensions(access.strides)] +=
        times;
  }
  return traffic;
}

} // namespace ga::ptx
