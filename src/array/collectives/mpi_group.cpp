#include "array/collectives/mpi_group.hpp"

#include <algorithm>

namespace ga::collectives {
namespace {

constexpr MpiConstant errors_return{"ompi_mpi_errors_return", 0x54000001, 0x143};
constexpr MpiConstant byte_type{"ompi_mpi_byte", 0x4c00010d, 0x247};

/// In the order of gpucomm_reduce_ops.
constexpr MpiConstant operators[] = {{"ompi_mpi_op_sum", 0x58000003, 0x21},
                                     {"ompi_mpi_op_prod", 0x58000004, 0x24},
                                     {"ompi_mpi_op_max", 0x58000001, 0x23},
                                     {"ompi_mpi_op_min", 0x58000002, 0x22}};

/// Narrower integers are left out: Open MPI 4's vector code saturates their sums.
constexpr std::pair<int, MpiConstant> number_types[] = {
    {GA_INT, {"ompi_mpi_int32_t", 0x4c000439, 0x250}},
    {GA_UINT, {"ompi_mpi_uint32_t", 0x4c00043d, 0x251}},
    {GA_LONG, {"ompi_mpi_int64_t", 0x4c00083a, 0x258}},
    {GA_ULONG, {"ompi_mpi_uint64_t", 0x4c00083e, 0x259}},
    {GA_FLOAT, {"ompi_mpi_float", 0x4c00040a, 0x210}},
    {GA_DOUBLE, {"ompi_mpi_double", 0x4c00080b, 0x214}}};

const MpiConstant &mpi_type(int typecode) {
  for (const auto &[code, type] : number_types)
    if (code == typecode) return type;
  return byte_type;
}

} // namespace

MpiGroup::MpiGroup(const int *fortran_handle, int key)
    : MpiGroup(attended(Mpi::get().communicator(fortran_handle)), key) {}

MpiGroup::MpiGroup(MpiHandle parent, int key) {
  mpi_.call("MPI_Comm_split", parent, 0, key, &handle_);
  mpi_.call("MPI_Comm_set_errhandler", handle_, mpi_[errors_return]);
  mpi_.call("MPI_Comm_rank", handle_, &rank_);
  mpi_.call("MPI_Comm_size", handle_, &size_);
  roll_call_ = std::make_unique<RollCall>(handle_, size_);
}

/// A rank may also exit between two groups of the whole job, so one such group lasts.
MpiHandle MpiGroup::attended(MpiHandle parent) {
  if (parent != Mpi::get().communicator(nullptr)) return parent;
  static auto *const job = new MpiGroup(parent, 0);
  job->gather_texts({});
  return parent;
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

std::vector<std::string> MpiGroup::gather_texts(std::string text) {
  std::vector<std::string> texts(size_, text);
  if (roll_call_->is_unanimous(std::hash<std::string>()(text))) return texts;
  const auto lengths = gather(text.size());
  const size_t longest = std::ranges::max(lengths);
  text.resize(longest);
  std::string joined(longest * lengths.size(), '\0');
  run({GA_COLLECTIVE_ALL_GATHER}, GA_UBYTE, static_cast<int>(longest), text.data(), joined.data());
  for (size_t rank = 0; rank < texts.size(); ++rank)
    texts[rank] = joined.substr(rank * longest, lengths[rank]);
  return texts;
}

void MpiGroup::together(const std::function<void()> &step) {
  // A failure travels as its code, in one byte, and its message.
  std::string own;
  try {
    step();
  } catch (...) {
    own = static_cast<char>(report_exception());
    own += last_message();
  }
  const auto all = gather_texts(own);
  for (size_t rank = 0; rank < all.size(); ++rank)
    if (!all[rank].empty()) fail(all[rank][0], "rank {}: {}", rank, all[rank].substr(1));
}

} // namespace ga::collectives
