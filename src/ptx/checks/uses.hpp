// The bytes that an instruction reads or writes.
#pragma once

#include "ptx/instructions.hpp"

#include <gpuarray/backend_checks.h>

#include <stdexcept>

namespace ga::ptx {

struct Use {
  std::string_view base; ///< A register, a symbol or a number.
  int64_t displacement = 0;
  std::string_view space{}; ///< Empty for a generic address.
  size_t bytes = 0;         ///< Its address is a multiple of this.
  size_t element = 0;
  ga_access access = GA_ACCESS_READ;

  /// Whether addresses in its space have 32 bits.
  bool is_narrow() const { return !space.empty() && space != "global"; }
};

/// Its text follows "it cannot be checked, as it".
struct Uncheckable : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Throws Uncheckable where they are not known.
std::vector<Use> uses_of(const Instruction &instruction);

} // namespace ga::ptx
