// One rank's end of a group, and the ways to form a group.
#pragma once

#include "array/collectives/mpi_group.hpp"

struct _gpucomm {};

namespace ga::collectives {

class Communicator : public _gpucomm, public Counted<Communicator> {
public:
  static gpucommCliqueId new_id(Context &context);
  static Ref<Communicator> join(Context &context, const gpucommCliqueId &id, int size, int rank);
  /// See Mpi::communicator().
  static Ref<Communicator> from_mpi(Context &context, const int *fortran_handle, int engine);

  Communicator(Context &context, int size, int rank, std::unique_ptr<MpiGroup> group);
  ~Communicator();

  Context &context() const { return context_; }
  int size() const { return size_; }
  int rank() const { return rank_; }
  Engine &engine() const { return *engine_; }

  /// Held through a collective.
  std::unique_lock<std::mutex> take_turn() { return std::unique_lock(turn_); }
  /// Where the ranks have MPI to ask by, fails on all of them unless all describe the same call.
  void agree(const std::function<std::string()> &describe);

private:
  Context &context_;
  int size_;
  int rank_;
  std::mutex turn_;
  std::unique_ptr<MpiGroup> group_;
  std::unique_ptr<Engine> engine_;
};

/// This process's turn among the devices that are like the default one.
Device &device_for_rank(const int *fortran_handle);

} // namespace ga::collectives
