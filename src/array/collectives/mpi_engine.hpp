// Collectives for any backend: by MPI, through host memory.
#pragma once

#include "array/collectives/mpi_group.hpp"

namespace ga::collectives {

class MpiEngine : public Engine {
public:
  explicit MpiEngine(MpiGroup &group) : group_(group) {}

  gpucomm_engine kind() const override { return GA_ENGINE_MPI; }
  bool combines(int typecode) const override { return MpiGroup::combines(typecode); }
  void run(const Exchange &exchange) override;

private:
  MpiGroup &group_;
  std::vector<char> sent_;
  std::vector<char> received_;
};

} // namespace ga::collectives
