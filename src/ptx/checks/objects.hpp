// The code that finds the start and the size of the object that an address came from.
#pragma once

#include "ptx/checks/function_checks.hpp"
#include "ptx/checks/origins.hpp"
#include "ptx/checks/uses.hpp"
#include "ptx/checks/writer.hpp"

namespace ga::ptx {

/// Operands of 64 bits, and the value of %ga_what.
struct Extent {
  std::string base;
  std::string total;
  std::string what;
};

/// Stands for all of the block's shared memory.
constexpr std::string_view all_shared = "__ga_dynamic";

class Objects {
public:
  Objects(const CheckedModule &module, std::string_view body,
          std::span<const std::string_view> pointers, std::span<const Instruction> code);

  /// Unknown where its object is in another space.
  Origin origin_of(const Use &use) const;
  Origin origin_of(std::string_view word) const { return origins_.of(word); }
  bool is_variable(std::string_view word) const { return variables_.contains(word); }
  std::string_view space_of(std::string_view variable) const {
    return variables_.at(variable).space;
  }

  /// Its base is an address in `space`. It may use %ga_base and %ga_total.
  Extent extent_of(const Origin &origin, std::string_view space, Writer &out);
  /// An operand that every offset is below at which `bytes` fit. It may use %ga_t.
  std::string limit_of(const Origin &origin, const Extent &extent, size_t bytes, Writer &out);

  /// Writes for each instruction what makes the extents of these registers follow their changing
  /// addresses, and tells whether one may become unknown. Comes before their extent_of().
  bool follow_changes(std::span<const std::string_view> registers, std::span<Writer> before);

  const std::string &declarations() const { return declarations_.text; }
  const std::string &prologue() const { return prologue_.text; }

private:
  Extent extent_of_parameter(size_t place);
  Extent extent_of_variable(std::string_view name, std::string_view space, Writer &out);
  Extent extent_of_register(std::string_view name);
  std::string new_register(int bits);

  const CheckedModule &module_;
  std::span<const std::string_view> pointers_;
  std::span<const Instruction> code_;
  std::map<std::string_view, Variable> variables_;
  Origins origins_;
  Writer declarations_;
  Writer prologue_;
  size_t registers_ = 0;
  std::map<size_t, Extent> parameters_;
  std::map<std::pair<std::string_view, size_t>, std::string> limits_;
  std::map<std::string_view, Extent> changing_;
  std::vector<std::string_view> unfollowed_;
};

} // namespace ga::ptx
