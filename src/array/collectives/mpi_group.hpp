// The processes of an MPI communicator, and collectives on their host memory.
#pragma once

#include "array/collectives/engine.hpp"
#include "array/collectives/mpi_roll_call.hpp"

namespace ga::collectives {

/// It has a communicator of its own, so that its messages never meet the program's.
class MpiGroup {
public:
  /// See Mpi::communicator(). With a `key`, the ranks are numbered in the order of their keys.
  explicit MpiGroup(const int *fortran_handle, int key = 0);

  int rank() const { return rank_; }
  int size() const { return size_; }

  static bool combines(int typecode);
  /// `count` is that of one rank's part. The two ranges are apart.
  void run(const Operation &operation, int typecode, int count, const void *src, void *dst);

  /// Every rank's value.
  template <class T>
  std::vector<T> gather(const T &value) {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    run({GA_COLLECTIVE_ALL_GATHER}, GA_UBYTE, sizeof value, &value, all.data());
    return all;
  }

  /// Every rank's text. Fails if a rank has left, which run() and gather() would wait for, so it
  /// or together() comes before those.
  std::vector<std::string> gather_texts(std::string text);

  /// Runs a step on every rank. If any fails they all do, so that none is left waiting.
  void together(const std::function<void()> &step);

private:
  MpiGroup(MpiHandle parent, int key);
  static MpiHandle attended(MpiHandle parent);

  Mpi &mpi_ = Mpi::get();
  MpiHandle handle_ = 0;
  int rank_ = 0;
  int size_ = 0;
  std::unique_ptr<RollCall> roll_call_;
};

} // namespace ga::collectives
