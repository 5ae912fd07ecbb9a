// A graph cut into kernels, for inputs of certain layouts.
#pragma once

#include "array/expr/graph.hpp"

#include <deque>
#include <functional>
#include <set>
#include <variant>

namespace ga::array {

/// The first buffers are those of the graph's inputs, with offsets from each one's first element.
using BufferId = size_t;

struct Region {
  BufferId buffer;
  Element type;
  Layout layout;
};

/// One value in a kernel. Its operands are earlier terms.
struct Term {
  enum class Form : std::uint8_t { load, scalar, literal, apply, cast, reduce };

  Form form;
  Element type;
  SmallVector<size_t> operands = {};
  size_t index = 0; ///< Among the kernel's loads or scalars.
  const Loop *loop = nullptr;
  int reduction = 0;
  const char *literal = ""; ///< A float, in device code.
};

/// Runs over one shape. The elements that differ only on the folded axes are a row, and all of a
/// kernel's reductions are of those rows.
struct FusedKernel {
  struct Store {
    Region region;
    size_t term;
  };

  Sizes shape;
  SmallVector<unsigned> folded; ///< Positions count through them in this order, the last fastest.
  std::vector<Term> terms;
  std::vector<Region> loads; ///< These have the kernel's shape, as have the stores.
  std::vector<Store> stores;
  std::vector<size_t> scalars; ///< Of the schedule.

  size_t reduction_count() const;
  bool moves_along_rows(const Region &region) const;
  /// Whether it has one reduction, and stores only what follows from that and from scalars.
  bool is_one_fold() const;
  /// Marks the terms that the marked ones need, up to any reductions unless `through` them.
  void mark_operands(std::vector<bool> &marked, bool through) const;
};

/// An assignment, which takes any alignment, and a target whose elements overlap.
struct CopyStep {
  Region target;
  Region source;
};

/// Waits for a GA_LONG, the least exponent of a power of integers, and refuses a negative one.
struct ExponentCheck {
  BufferId buffer;
};

/// A number of the graph, in the type in which a kernel takes it.
struct ScalarUse {
  NodeId number;
  Element type;
  const Loop *loop = nullptr; ///< If it is the operand `operand` of one.
  size_t operand = 0;
};

struct Schedule {
  using Step = std::variant<FusedKernel, CopyStep, ExponentCheck>;

  std::vector<Step> steps;
  std::vector<size_t> buffer_bytes; ///< Those of the inputs are 0.
  std::vector<ScalarUse> scalars;
  std::vector<Region> outputs;
  std::set<size_t> written; ///< The inputs that it stores in.
  std::deque<Loop> loops;   ///< Those that terms point to, and the graph lacks.

  BufferId add_buffer(size_t bytes) {
    buffer_bytes.push_back(bytes);
    return buffer_bytes.size() - 1;
  }
};

/// What the cutting knows of a run.
struct Circumstances {
  std::vector<Layout> inputs; ///< Their offsets are 0.
  std::vector<bool> aligned;  ///< Whether kernels can reach an input's elements.
  /// The pairs of inputs that may have bytes in common, in order, the lower number first.
  std::vector<std::pair<size_t, size_t>> overlaps;
  /// Whether a kernel that is more than one fold would run well.
  std::function<bool(const FusedKernel &)> suits_rows;

  bool overlap(BufferId a, BufferId b) const;
};

/// Drops the stores that nothing reads, and the terms and steps that only they needed.
void prune(Schedule &schedule, size_t input_count);

} // namespace ga::array
