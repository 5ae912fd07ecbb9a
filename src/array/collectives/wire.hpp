// The form in which elements reach an engine, so that every engine gives one result.
#pragma once

#include "array/collectives/engine.hpp"
#include "array/ops/array.hpp"

namespace ga::collectives {

/// Elements are cast to `element`, each of which the engine sees as some of `unit`.
struct Wire {
  array::Element element;
  array::Element unit;
  /// Each travels as a signed integer that sorts as it does. Libraries differ on whether a maximum
  /// keeps a NaN, and MPICH 4.0 compares unsigned integers as signed.
  bool has_keys = false;

  /// Fills `sent`, which is of `element`.
  void pack(const array::Array &sent, const array::Array &source, int opcode) const;
  /// Turns keys back into elements, in place.
  void unpack(const array::Array &received) const;
};

/// Fails if the operation cannot combine that type.
Wire wire_for(const Engine &engine, const Operation &operation, const array::Element &type);

} // namespace ga::collectives
