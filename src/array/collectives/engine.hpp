// What moves the data of a collective between ranks.
#pragma once

#include "core/memory/buffer.hpp"

#include <gpuarray/backend_collectives.h>

namespace ga::collectives {

/// A collective, and those of its settings that it has. The others are 0.
struct Operation {
  ga_collective_kind kind;
  int opcode = 0;
  int root = 0;

  bool combines() const {
    return kind != GA_COLLECTIVE_BROADCAST && kind != GA_COLLECTIVE_ALL_GATHER;
  }
  const char *name() const {
    constexpr const char *names[] = {"reduce", "all_reduce", "reduce_scatter", "broadcast",
                                     "all_gather"};
    return names[kind];
  }
  const char *operator_name() const {
    constexpr const char *names[] = {"sum", "prod", "max", "min"};
    return names[opcode];
  }
};

struct Place {
  Buffer *buffer = nullptr; ///< Null where this rank sends, or receives, nothing.
  size_t offset = 0;
};

/// A collective under the terms of ga_collective.
struct Exchange {
  Operation operation;
  int typecode;
  size_t count;
  Place src;
  Place dst;
};

class Engine {
public:
  virtual ~Engine() = default;

  virtual gpucomm_engine kind() const = 0;
  /// True at least of the types that ga_collectives_table requires, GA_UBYTE aside.
  virtual bool combines(int typecode) const = 0;
  /// What does not combine is of GA_UBYTE.
  virtual void run(const Exchange &exchange) = 0;
};

} // namespace ga::collectives
