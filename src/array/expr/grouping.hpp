// Puts the tensors that must be in memory into as few kernels as it can.
#pragma once

#include "array/expr/tensors.hpp"

#include <set>

namespace ga::array {

/// The elements of a tensor, on their way into memory that holds other values until then.
struct Write {
  TensorId value;
  Region target;
  bool is_plain = true; ///< The target is aligned, and no two of its elements overlap.
};

class Grouping {
public:
  Grouping(const Tensors &tensors, const Circumstances &run, Schedule &schedule)
      : tensors_(tensors), run_(run), schedule_(schedule) {}

  /// Adds steps that compute the `kept` tensors, which have buffers, and make the writes, which do
  /// not overlap. They act as if all memory were read before any write.
  void compute(std::span<const TensorId> kept, std::span<const Write> writes);

private:
  class Draft;

  std::set<TensorId> missing(std::vector<TensorId> wanted) const;
  size_t place(std::vector<Draft> &drafts, size_t earliest, TensorId id, const Region &target);
  bool meet(const Region &a, const Region &b) const;
  bool spoils_a_load(std::span<const Draft> drafts, const Region &store) const;

  const Tensors &tensors_;
  const Circumstances &run_;
  Schedule &schedule_;
  std::map<BufferId, size_t> producers_; ///< The step that computes each kept tensor.
};

} // namespace ga::array
