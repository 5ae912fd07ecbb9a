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
};

} // namespace ga::array
