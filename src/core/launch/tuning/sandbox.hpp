// Copies of a launch's buffers, on which trials run in place of the caller's.
#pragma once

#include "core/launch/arguments.hpp"
#include "core/launch/tuning/bytes.hpp"

namespace ga {

/// A stretch of the memory that a trial is given.
struct Part {
  enum class Role {
    output,    ///< An argument lets the kernel write it.
    neighbour, ///< It is in one allocation with an output.
    input,     ///< It is in an allocation with no output.
    margin     ///< It lies outside the allocation of an output.
  };

  Role role = Role::output;
  std::string name; ///< Of its argument, or the nearest one.
  int typecode = GA_OPAQUE;
  size_t skipped = 0; ///< The bytes of that argument that come before it.
  size_t size = 0;
  Bytes live;
  Bytes start; ///< What it holds before a run.
};

struct Sandbox {
  /// Arguments that share memory share it here too, and a view keeps what lies around it. Past the
  /// end of each allocation is a margin, for a kernel that uses twice what it was given, or
  /// `growth` times as much if that takes little memory. A parameter whose bit is set in
  /// `unwritten` is an input, const or not.
  Sandbox(const Signature &signature, const Arguments &given, size_t growth, size_t unwritten);

  KeptArguments arguments;
  std::vector<Part> parts;
};

} // namespace ga
