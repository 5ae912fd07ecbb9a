// A mistake that a kernel makes as it runs.
#pragma once

#include "backends/cpu/driver.hpp"

#include <optional>

namespace ga::cpu {

using Index = std::array<uint32_t, 3>;

struct KernelFailure {
  std::string site;
  std::string deed; ///< It follows the kernel's name.
  std::optional<Index> thread{};

  static KernelFailure missed_barrier(const char *site, const char *other_site) {
    if (site == other_site)
      return {site, "has a barrier that a warp's threads do not reach together"};
    return {site, fmt::format("has a barrier that some threads never reach: they wait at {}",
                              other_site)};
  }

  std::string text(std::string_view kernel, const Index &block) const {
    const auto written = [](const Index &at) {
      return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
    };
    return fmt::format("{}: {} {}, in {}block {}", site, kernel, deed,
                       thread ? "thread " + written(*thread) + " of " : "", written(block));
  }
};

} // namespace ga::cpu
