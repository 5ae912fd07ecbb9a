// What generated kernels compute, whatever the layout.
#pragma once

#include "array/ops/element.hpp"

#include <vector>

namespace ga::array {

/// What a variable has of its array.
enum class Passed : std::uint8_t {
  element,
  pointer, ///< To the first element of a contiguous array of any shape.
  position ///< The element's offset. The array has no memory.
};

struct Variable {
  std::string name;
  Element type;
  bool reads = true;
  bool writes = false;
  bool as_float = false; ///< A half that is a float in the expression.
  Passed as = Passed::element;

  bool is_loaded() const { return reads && as == Passed::element; }
  bool is_stored() const { return writes && as == Passed::element; }
};

struct Variables {
  std::vector<Variable> arrays; ///< The outputs come first.
  std::vector<Variable> scalars;

  size_t output_count() const {
    size_t count = 0;
    while (count < arrays.size() && arrays[count].writes) ++count;
    return count;
  }
};

inline Variable input(const char *name, const Element &type) { return {name, type}; }
inline Variable output(const char *name, const Element &type) { return {name, type, false, true}; }

struct Expression {
  Variables variables;
  std::string statements;
  std::string preamble = {};
};

/// A reduction or a scan, with the meanings in reduction.h.
struct Fold {
  Variables variables;
  Element total; ///< For a struct of the preamble, its size may be an upper bound.
  std::string map;
  std::string combine;
  std::string identity;
  std::string finish;
  std::string preamble = {};
  /// A cheaper `combine` for when all of `a` has lower positions than all of `b`, or empty.
  std::string combine_in_order = {};
  std::string before_map = {}; ///< Statements that declare variables for `map`.

  bool has_positions() const {
    return map.find("ga_position") != std::string::npos ||
           preamble.find("ga_position") != std::string::npos;
  }
};

/// Work on rows, in the macros of device/rows.cluda.
struct RowWork {
  /// A run through a row's elements.
  struct Pass {
    std::vector<size_t> reads; ///< The arrays.
    std::vector<size_t> writes;
    std::vector<size_t> totals; ///< The folds that it adds to.
    std::string before;         ///< Statements that run once for the row,
    std::string each;           ///< and those for each element.
  };

  Variables variables;
  std::vector<Fold> folds;
  std::vector<Pass> passes; ///< The last has no totals.
  std::string preamble;
};

} // namespace ga::array
