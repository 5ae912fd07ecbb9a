// Puts checks into the body of one kernel or function.
//
// A thread that fails one reports it and ends. So that loads can still overlap, a load from global
// memory is only skipped if its check fails, and one branch before the next effect serves several.
#pragma once

#include "ptx/checks/places.hpp"
#include "ptx/checks/variables.hpp"

#include <span>

namespace ga::ptx {

/// What all functions of a module share.
struct CheckedModule {
  Places places;
  std::vector<Variable> variables;
  std::function<size_t(std::string_view file)> number_of_file;
  std::function<size_t(std::string_view symbol)> number_of_variable;
};

struct CheckedBody {
  std::string text;
  bool finds_objects = false; ///< It calls __ga_find, with the table of allocations.
};

/// `pointers` are the names of a kernel's parameters that have a ga_bounds. With `shares_state`, it
/// leaves in shared memory what the functions that it calls need. Throws Uncheckable.
CheckedBody checked_kernel(const CheckedModule &module, std::string_view body,
                           std::span<const std::string_view> pointers, bool shares_state);
CheckedBody checked_function(const CheckedModule &module, std::string_view body);

} // namespace ga::ptx
