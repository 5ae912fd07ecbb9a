// Arrays that are defined by a formula, and need not be in memory. Layouts here count elements.
#pragma once

#include "array/expr/schedule.hpp"

#include <map>

namespace ga::array {

/// A tensor's operands have lower numbers.
using TensorId = size_t;

struct View {
  TensorId tensor;
  Layout layout;
};

struct Tensor {
  /// A load stands for a buffer that is given, or whose elements are not set.
  Term term;
  Layout layout = {};              ///< It has no gaps.
  std::vector<View> operands = {}; ///< They have its shape, but for that of a reduction.
  SmallVector<unsigned> axes = {}; ///< Of a reduction.
  /// With a buffer, one kernel computes it and others load it. With none, each computes it anew.
  std::optional<BufferId> buffer = {};

  // What computing one element takes.
  std::vector<size_t> loads = {}; ///< A hash of each, sorted.
  std::vector<size_t> scalars = {};
  size_t depth = 0;
  bool is_costly = false;
  size_t largest_load = 0; ///< The elements of the largest array that it reads.
  /// Each operand is laid out as it is, so any layout over it is one over them too.
  bool is_flat = true;
};

/// Makes tensors, and gives a buffer to those that should not be computed where they are used.
class Tensors {
public:
  explicit Tensors(Schedule &schedule) : schedule_(schedule) {}

  const Tensor &operator[](TensorId id) const { return tensors_[id]; }
  View whole(TensorId id) const { return {id, tensors_[id].layout}; }

  TensorId memory(BufferId buffer, const Element &type);
  TensorId unset(const Element &type, const Layout &layout);
  View scalar(const ScalarUse &use);
  /// These broadcast their operands to `layout`.
  TensorId apply(const Loop &loop, const Layout &layout, std::vector<View> operands);
  TensorId cast(const Element &type, const Layout &layout, View operand);
  TensorId reduce(int reduction, const Element &type, const Layout &layout, const View &operand,
                  const SmallVector<unsigned> &axes);

  BufferId keep(TensorId id);

  /// Where the elements `wanted` of a tensor have their operand.
  static Layout through(const Tensor &tensor, const Layout &wanted, const Layout &operand);

private:
  TensorId add(const Term &term, const Layout &layout, std::vector<View> operands = {});
  void count_work(Tensor &tensor) const;
  void limit_work(Tensor &tensor);
  std::optional<TensorId> unrolled(int reduction, const Layout &layout, const View &operand,
                                   const SmallVector<unsigned> &axes);

  Schedule &schedule_;
  std::vector<Tensor> tensors_;
  std::map<std::tuple<NodeId, int, const Loop *, size_t>, TensorId> scalars_;
};

/// An aligned layout in elements, and back in bytes.
Layout in_elements(Layout layout);
Layout in_bytes(Layout layout, const Element &type);

} // namespace ga::array
