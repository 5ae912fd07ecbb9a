#include "api/array_struct.hpp"
#include "api/classic_codes.hpp"
#include "api/handles.hpp"
#include "array/collectives/collective.hpp"

#include <gpuarray/collectives.h>

#include <climits>

using namespace ga;
using namespace ga::collectives;
using array::Array;

namespace {

Communicator &communicator_of(gpucomm *handle) {
  return static_cast<Communicator &>(required(handle, "the communicator"));
}

/// Gives an operand. It is called only if this rank has a use for one.
using Getter = std::function<Array(const char *name, size_t parts)>;

Getter whole(const GpuArray *given) {
  return [given](const char *name, size_t) { return array::unwrap(given, name); };
}

/// `count` is that of one rank's part.
Getter range(gpudata *handle, size_t offset, size_t count, int typecode) {
  return [=](const char *name, size_t parts) {
    auto &buffer = static_cast<Buffer &>(required(handle, name));
    const array::Element type = wrong_value_is_invalid([&] { return array::element_of(typecode); });
    array::check_size({parts, count}, type.size);
    array::Layout layout = array::contiguous({parts * count}, type.size, array::Order::c);
    const int too_long = count > INT_MAX ? GA_XLARGE_ERROR : GA_VALUE_ERROR;
    with_classic_code(GA_VALUE_ERROR, too_long,
                      [&] { buffer.check_range(name, offset, layout.bytes()); });
    layout.offset = static_cast<int64_t>(offset);
    return Array{Ref(&buffer), std::move(layout), type};
  };
}

void run_on(gpucomm *handle, const Operation &operation, const Getter &src, const Getter &dest) {
  Communicator &comm = communicator_of(handle);
  check_operation(comm, operation);
  const bool is_root = comm.rank() == operation.root;
  const auto parts_if = [&](ga_collective_kind kind) {
    return operation.kind == kind ? comm.size() : 1;
  };
  std::optional<Array> sent;
  std::optional<Array> received;
  if (operation.kind != GA_COLLECTIVE_BROADCAST || is_root)
    sent = src("the source", parts_if(GA_COLLECTIVE_REDUCE_SCATTER));
  if (operation.kind != (is_root ? GA_COLLECTIVE_BROADCAST : GA_COLLECTIVE_REDUCE))
    received = dest("the destination", parts_if(GA_COLLECTIVE_ALL_GATHER));
  run(comm, operation, sent, received);
}

int on_arrays(gpucomm *comm, const Operation &operation, const GpuArray *src,
              const GpuArray *dest) {
  return guard([&] { run_on(comm, operation, whole(src), whole(dest)); });
}

int on_buffers(gpucomm *comm, const Operation &operation, gpudata *src, size_t offsrc,
               gpudata *dest, size_t offdest, size_t count, int typecode) {
  return guard([&] {
    run_on(comm, operation, range(src, offsrc, count, typecode),
           range(dest, offdest, count, typecode));
  });
}

} // namespace

int gpucomm_gen_clique_id(gpucontext *ctx, gpucommCliqueId *comm_id) {
  return guard([&] {
    auto &id = result(comm_id, "comm_id");
    id = Communicator::new_id(unwrap(ctx));
  });
}

int gpucomm_new(gpucomm **comm, gpucontext *ctx, gpucommCliqueId comm_id, int ndev, int rank) {
  return guard([&] {
    auto &made = result(comm, "comm");
    made = Communicator::join(unwrap(ctx), comm_id, ndev, rank).detach();
  });
}

int gpucomm_from_mpi(gpucomm **comm, gpucontext *ctx, const int *mpi_comm, int engine) {
  return guard([&] {
    auto &made = result(comm, "comm");
    made = Communicator::from_mpi(unwrap(ctx), mpi_comm, engine).detach();
  });
}

int gpucomm_mpi_device(const char **device, const int *mpi_comm) {
  return guard([&] {
    auto &name = result(device, "device");
    name = device_for_rank(mpi_comm).id().c_str();
  });
}

void gpucomm_free(gpucomm *comm) { release_handle<Communicator>(comm); }

const char *gpucomm_error(gpucontext *ctx) { return gpucontext_error(ctx, GA_NO_ERROR); }

gpucontext *gpucomm_context(gpucomm *comm) {
  return guard_value<gpucontext *>(nullptr, nullptr,
                                   [&] { return &communicator_of(comm).context(); });
}

int gpucomm_get_count(gpucomm *comm, int *devcount) {
  return guard([&] { required(devcount, "devcount") = communicator_of(comm).size(); });
}

int gpucomm_get_rank(gpucomm *comm, int *rank) {
  return guard([&] { required(rank, "rank") = communicator_of(comm).rank(); });
}

int gpucomm_get_engine(gpucomm *comm, int *engine) {
  return guard([&] { required(engine, "engine") = communicator_of(comm).engine().kind(); });
}

int gpucomm_reduce(gpudata *src, size_t offsrc, gpudata *dest, size_t offdest, size_t count,
                   int typecode, int opcode, int root, gpucomm *comm) {
  return on_buffers(comm, {GA_COLLECTIVE_REDUCE, opcode, root}, src, offsrc, dest, offdest, count,
                    typecode);
}

int gpucomm_all_reduce(gpudata *src, size_t offsrc, gpudata *dest, size_t offdest, size_t count,
                       int typecode, int opcode, gpucomm *comm) {
  return on_buffers(comm, {GA_COLLECTIVE_ALL_REDUCE, opcode}, src, offsrc, dest, offdest, count,
                    typecode);
}

int gpucomm_reduce_scatter(gpudata *src, size_t offsrc, gpudata *dest, size_t offdest, size_t count,
                           int typecode, int opcode, gpucomm *comm) {
  return on_buffers(comm, {GA_COLLECTIVE_REDUCE_SCATTER, opcode}, src, offsrc, dest, offdest, count,
                    typecode);
}

int gpucomm_broadcast(gpudata *array, size_t offset, size_t count, int typecode, int root,
                      gpucomm *comm) {
  return on_buffers(comm, {GA_COLLECTIVE_BROADCAST, 0, root}, array, offset, array, offset, count,
                    typecode);
}

int gpucomm_all_gather(gpudata *src, size_t offsrc, gpudata *dest, size_t offdest, size_t count,
                       int typecode, gpucomm *comm) {
  return on_buffers(comm, {GA_COLLECTIVE_ALL_GATHER}, src, offsrc, dest, offdest, count, typecode);
}

int GpuArray_reduce(const GpuArray *src, GpuArray *dest, int opcode, int root, gpucomm *comm) {
  return on_arrays(comm, {GA_COLLECTIVE_REDUCE, opcode, root}, src, dest);
}

int GpuArray_reduce_from(const GpuArray *src, int opcode, int root, gpucomm *comm) {
  return GpuArray_reduce(src, nullptr, opcode, root, comm);
}

int GpuArray_all_reduce(const GpuArray *src, GpuArray *dest, int opcode, gpucomm *comm) {
  return on_arrays(comm, {GA_COLLECTIVE_ALL_REDUCE, opcode}, src, dest);
}

int GpuArray_reduce_scatter(const GpuArray *src, GpuArray *dest, int opcode, gpucomm *comm) {
  return on_arrays(comm, {GA_COLLECTIVE_REDUCE_SCATTER, opcode}, src, dest);
}

int GpuArray_broadcast(GpuArray *array, int root, gpucomm *comm) {
  return on_arrays(comm, {GA_COLLECTIVE_BROADCAST, 0, root}, array, array);
}

int GpuArray_all_gather(const GpuArray *src, GpuArray *dest, gpucomm *comm) {
  return on_arrays(comm, {GA_COLLECTIVE_ALL_GATHER}, src, dest);
}
