// How the ranks of an MPI communicator hear that one has left, where they would wait for ever.
#pragma once

#include "array/collectives/mpi_library.hpp"

#include <list>
#include <vector>

namespace ga::collectives {

/// Each step that the ranks take together begins with a roll call. A rank that leaves, or ends MPI,
/// answers the next one in advance.
class RollCall {
public:
  /// It takes over the communicator.
  RollCall(MpiHandle communicator, int size);
  RollCall(const RollCall &) = delete;
  RollCall &operator=(const RollCall &) = delete;
  /// Leaves, and does not wait for the others.
  ~RollCall();

  /// Whether all gave the same answer. Fails with GA_COMM_ERROR once a rank has left.
  bool is_unanimous(uint64_t answer);

  /// Lets MPI pass on the answers of this process to the groups that it has left.
  static void tend();

  struct Roll;

private:
  std::list<Roll>::iterator roll_;
};

} // namespace ga::collectives
