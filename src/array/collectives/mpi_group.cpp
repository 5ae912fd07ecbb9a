#include "array/collectives/mpi_group.hpp"

#include <algorithm>
#include <cstdio>

namespace ga::collectives {
namespace {

constexpr MpiConstant errors_return{"ompi_mpi_errors_return", 0x54000001};
constexpr MpiConstant byte_type{"ompi_mpi_byte", 0x4c00010d};

/// In the order of gpucomm_reduce_ops.
constexpr MpiConstant operators[] = {{"ompi_mpi_op_sum", 0x58000003},
                                     {"ompi_mpi_op_prod", 0x58000004},
                                     {"ompi_mpi_op_max", 0x58000001},
                                     {"ompi_mpi_op_min", 0x58000002}};

/// Narrower integers are left out: Open MPI 4's vector code saturates their sums.
constexpr std::pair<int, MpiConstant> number_types[] = {
    {GA_INT, {"ompi_mpi_int32_t", 0x4c000439}},  {GA_UINT, {"ompi_mpi_uint32_t", 0x4c00043d}},
    {GA_LONG, {"ompi_mpi_int64_t", 0x4c00083a}}, {GA_ULONG, {"ompi_mpi_uint64_t", 0x4c00083e}},
    {GA_FLOAT, {"ompi_mpi_float", 0x4c00040a}},  {GA_DOUBLE, {"ompi_mpi_double", 0x4c00080b}}};

const MpiConstant &mpi_type(int typecode) {
  for (const auto &[code, type] : number_types)
    if (code == typecode) return type;
  return byte_type;
}

struct Outcome {
  int code = GA_NO_ERROR;
  char message[1024] = {};
};

} // namespace

MpiGroup::MpiGroup(const int *fortran_handle, int key) {
  mpi_.call("MPI_Comm_split", mpi_.communicator(fortran_handle), 0, key, &handle_);
  mpi_.call("MPI_Comm_set_errhandler", handle_, mpi_[errors_return]);
  mpi_.call("MPI_Comm_rank", handle_, &rank_);
  mpi_.call("MPI_Comm_size", handle_, &size_);
}

MpiGroup::~MpiGroup() {
  succeeds([this] { mpi_.call("MPI_Comm_free", &handle_); });
}

bool MpiGroup::combines(int typecode) { return &mpi_type(typecode) != &byte_type; }

void MpiGroup::run(const Operation &operation, int typecode, int count, const void *src,
                   void *dst) {
  const MpiHandle type = mpi_[mpi_type(typecode)];
  const MpiHandle op = mpi_[operators[operation.opcode]];
  switch (operation.kind) {
  case GA_COLLECTIVE_REDUCE:
    return mpi_.call("MPI_Reduce", src, dst, count, type, op, operation.root, handle_);
  case GA_COLLECTIVE_ALL_REDUCE:
    return mpi_.call("MPI_Allreduce", src, dst, count, type, op, handle_);
  case GA_COLLECTIVE_REDUCE_SCATTER:
    return mpi_.call("MPI_Reduce_scatter_block", src, dst, count, type, op, handle_);
  case GA_COLLECTIVE_BROADCAST:
    return mpi_.call("MPI_Bcast", rank_ == operation.root ? src : dst, count, type, operation.root,
                     handle_);
  case GA_COLLECTIVE_ALL_GATHER:
    return mpi_.call("MPI_Allgather", src, count, type, dst, count, type, handle_);
  }
}

void MpiGroup::together(const std::function<void()> &step) {
  Outcome own;
  try {
    step();
  } catch (...) {
    own.code = report_exception();
    std::snprintf(own.message, sizeof own.message, "%s", last_message());
  }
  const auto all = gather(own);
  for (size_t rank = 0; rank < all.size(); ++rank)
    if (all[rank].code != GA_NO_ERROR) fail(all[rank].code, "rank {}: {}", rank, all[rank].message);
}

} // namespace ga::collectives
