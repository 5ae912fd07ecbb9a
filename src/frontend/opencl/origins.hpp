// Which objects a pointer may point into. OpenCL C must be told the address space of each pointer.
#pragma once

#include "frontend/opencl/ir.hpp"

#include <unordered_map>

namespace ga::frontend::opencl {

struct Origin {
  /// Parameters, variables and allocas, in no particular order.
  Values objects{};
  /// It may have come from outside the kernel, and so point anywhere in global memory.
  bool is_foreign = false;
  bool may_be_null = false;

  /// Returns whether that changed it.
  bool add(const Origin &other);
};

/// Addresses are followed through integers and through memory, where an object counts as one cell.
class Origins {
public:
  explicit Origins(Value function);

  Origin of(Value value) const;
  /// Those that the function names, in the order in which it does, each with its first user.
  const std::vector<std::pair<Value, Value>> &objects() const { return objects_; }

private:
  bool visit(Value instruction);
  Origin computed(Value value) const;
  Origin load(Value pointer) const;
  bool store(Value pointer, const Origin &stored);
  void note_objects(Value value, Value user);

  std::unordered_map<Value, Origin> values_;
  std::unordered_map<Value, Origin> cells_;
  std::vector<std::pair<Value, Value>> objects_;
  Value dynamic_shared_ = nullptr; ///< The first of the variables that are all the same bytes.
};

bool is_dynamic_shared(Value object);
unsigned address_space_of(Value pointer);
/// Whether all that the call does with a pointer is to print the constant text at it.
bool only_prints(Value instruction);

} // namespace ga::frontend::opencl
