// A kernel's values as a gang has them, one in each lane, and computations on those.
#pragma once

#include "frontend/host/strides.hpp"

#include <map>

namespace ga::frontend::host {

class Lanes {
public:
  struct Forms {
    Value first = nullptr; ///< If it has a stride: lane 0's, whether that is active or not.
    Value holds = nullptr; ///< If the stride is not exact: whether it holds.
    Value all = nullptr;   ///< Unless it has an exact stride: the vector.
  };

  Lanes(Code &code, const GangAnalysis &analysis, bool has_avx2);

  Code &code;
  const GangAnalysis &analysis;
  const unsigned count;
  const bool has_avx2;
  /// An integer with a bit for each lane. It is never 0.
  Value active = nullptr;

  Type mask_type() const { return code.integer(count); }
  Type wide(Type type) const;
  Value all_are_active();
  /// From a vector of conditions to a bit for each active lane, and back.
  Value active_where(Value conditions);
  Value conditions_of(Value mask);
  /// The same from one of the kernel's own conditions.
  Value active_if(Value condition, int depth = 0);

  void define(Value value, const Forms &forms) { forms_[value] = forms; }
  void define_as_same(Value value, Value scalar);
  Value first(Value value) const;
  Value holds(Value value) const;
  Value all(Value value);
  Value at(Value value, Value lane);
  Value spread(Value first, int64_t step);
  /// What a value with a stride would be in a lane, if that holds.
  Value extrapolate(Value value, Value lane);
  /// What `first` would be some blocks further along x. Null if that is the same, or hard to tell.
  Value first_in_later_block(Value value, int64_t blocks);
  Values operands_at(Value instruction, Value lane);

  /// For an instruction that is uniform, or `is_computation`, or takes a field of a struct.
  void compute(Value instruction);
  /// Runs the body for each active lane, in order, and gathers the results, if there are any.
  Value for_each(Type result, const std::function<Value(Value lane)> &body);
  /// The way that does for any instruction.
  Value copy_for_each(Value instruction);

private:
  Value recompute(Value value, Value lane, int depth);
  Value active_by_bound(Value comparison, const std::function<Value()> &in_general);
  Value does_not_wrap(Value value, bool is_signed);
  Value check_ends(Value instruction, Value first, int64_t step);
  Value compute_all(Value instruction);
  Value scratch(Type element, size_t field);

  std::unordered_map<Value, Forms> forms_;
  std::map<std::pair<Type, size_t>, Value> scratches_;
};

} // namespace ga::frontend::host
