// NCCL, which is loaded on first use. The build does not need its header.
#include "backends/cuda/driver.hpp"
#include "backends/cuda/library_search.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

namespace ga::cuda {
namespace {

/// NCCL 2. Its operations have the values of gpucomm_reduce_ops, and its id is a gpucommCliqueId.
struct Nccl {
  using Reduction = int (*)(const void *, void *, size_t, int type, int op, ga_comm, ga_stream);

  const char *(*describe)(int result);
  const char *(*last_error)(ga_comm); ///< Null before 2.13.
  int (*new_id)(gpucommCliqueId *);
  int (*join)(ga_comm *, int count, gpucommCliqueId, int rank);
  int (*destroy)(ga_comm);
  int (*abort)(ga_comm);
  int (*state)(ga_comm, int *result);
  int (*reduce)(const void *, void *, size_t, int type, int op, int root, ga_comm, ga_stream);
  Reduction all_reduce;
  Reduction reduce_scatter;
  int (*broadcast)(void *, size_t, int type, int root, ga_comm, ga_stream);
  int (*all_gather)(const void *, void *, size_t, int type, ga_comm, ga_stream);

  void check(int result, const char *action) const {
    if (result == 0) return;
    const char *detail = last_error ? last_error(nullptr) : nullptr;
    fail(GA_COMM_ERROR, "NCCL failed while {}: {}. {}", action, describe(result),
         detail ? detail : "");
  }
};

Nccl load_nccl() {
  const LibrarySearch search{{"libnccl.so.2"}, "nccl"};
  const auto path = search.find();
  if (!path)
    fail(GA_LOAD_ERROR,
         "NCCL was not found; install libnccl2, or pip install nvidia-nccl-cu{}. Looked in: {}",
         driver_version() / 1000, search.places());
  void *library = dlopen(path->c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) fail(GA_LOAD_ERROR, "NCCL did not load: {}", dlerror());
  const auto find = [&]<class Function>(Function &function, const char *name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (!function)
      fail(GA_LOAD_ERROR, "{} is not NCCL 2.4 or later: it lacks {}", path->string(), name);
  };
  Nccl loaded{};
  find(loaded.describe, "ncclGetErrorString");
  find(loaded.new_id, "ncclGetUniqueId");
  find(loaded.join, "ncclCommInitRank");
  find(loaded.destroy, "ncclCommDestroy");
  find(loaded.abort, "ncclCommAbort");
  find(loaded.state, "ncclCommGetAsyncError");
  find(loaded.reduce, "ncclReduce");
  find(loaded.all_reduce, "ncclAllReduce");
  find(loaded.reduce_scatter, "ncclReduceScatter");
  find(loaded.broadcast, "ncclBcast");
  find(loaded.all_gather, "ncclAllGather");
  loaded.last_error =
      reinterpret_cast<decltype(loaded.last_error)>(dlsym(library, "ncclGetLastError"));
  return loaded;
}

const Nccl &nccl() {
  static const Nccl loaded = load_nccl();
  return loaded;
}

void require_nccl() { nccl(); }

/// An ncclDataType_t, or -1.
int nccl_type(int typecode) {
  constexpr int in_order[] = {GA_BYTE,  GA_UBYTE, GA_INT,   GA_UINT,  GA_LONG,
                              GA_ULONG, GA_HALF,  GA_FLOAT, GA_DOUBLE};
  const int *found = std::find(std::begin(in_order), std::end(in_order), typecode);
  return found == std::end(in_order) ? -1 : static_cast<int>(found - in_order);
}

void comm_id_new(ga_context context, gpucommCliqueId *id) {
  const Current current(context);
  nccl().check(nccl().new_id(id), "making an id");
}

/// With an id whose group has met, NCCL waits for ranks that never come. But where NCCL_COMM_ID
/// names the meeting place, every id is the same, and each group meets there anew.
void spend(const gpucommCliqueId &id, int rank) {
  static std::mutex mutex;
  static std::set<std::pair<std::string, int>> spent;
  const std::lock_guard lock(mutex);
  if (!secure_getenv("NCCL_COMM_ID") &&
      !spent.emplace(std::string(id.internal, sizeof id.internal), rank).second)
    fail(GA_VALUE_ERROR,
         "rank {} has used this id already, and an id makes one group; get a new one from "
         "gpucomm_gen_clique_id",
         rank);
}

/// A communicator of NCCL's, which an abort frees.
class Comm {
public:
  Comm() = default;
  Comm(const Comm &) = delete;
  Comm &operator=(const Comm &) = delete;
  ~Comm() {
    if (native_) nccl().destroy(native_);
  }

  static Comm &of(ga_comm comm) { return *static_cast<Comm *>(comm); }

  void join(const gpucommCliqueId &id, int count, int rank) {
    ga_comm made = nullptr;
    int result = nccl().join(&made, count, id, rank);
    if (result == 0 || result == in_progress) native_ = made;
    result = outcome(result);
    if (result != 0) abort();
    nccl().check(result, "joining the other ranks");
  }

  ga_comm native() {
    const std::lock_guard lock(mutex_);
    return alive();
  }

  /// With NCCL_COMM_BLOCKING=0 a call returns before its work is in the stream.
  int outcome(int result) {
    while (result == in_progress) {
      std::this_thread::yield();
      result = state();
    }
    return result;
  }

  void check() {
    if (const int result = state(); result != in_progress)
      nccl().check(result, "exchanging data with the other ranks");
  }

  void abort() {
    std::unique_lock lock(mutex_);
    ga_comm native = std::exchange(native_, nullptr);
    lock.unlock();
    if (native) nccl().abort(native);
  }

private:
  static constexpr int in_progress = 7;

  ga_comm alive() const {
    if (!native_) fail(GA_COMM_ERROR, "the communicator has lost a rank");
    return native_;
  }

  int state() {
    const std::lock_guard lock(mutex_);
    int result = 0;
    const int asked = nccl().state(alive(), &result);
    return asked != 0 ? asked : result;
  }

  std::mutex mutex_;
  ga_comm native_ = nullptr;
};

void comm_new(ga_context context, const gpucommCliqueId *id, int count, int rank, ga_comm *comm) {
  const Current current(context);
  spend(*id, rank);
  auto made = std::make_unique<Comm>();
  made->join(*id, count, rank);
  *comm = made.release();
}

void comm_free(ga_context context, ga_comm comm) {
  const Current current(context);
  const std::unique_ptr<Comm> freed(&Comm::of(comm));
}

void comm_check(ga_context, ga_comm comm) { Comm::of(comm).check(); }

void comm_abort(ga_context context, ga_comm comm) {
  const Current current(context);
  Comm::of(comm).abort();
}

int queue_collective(ga_stream stream, ga_comm comm, const ga_collective &call) {
  const Nccl &library = nccl();
  void *src = memory_at(address_of(call.src, call.src_offset));
  void *dst = memory_at(address_of(call.dst, call.dst_offset));
  const int type = nccl_type(call.typecode);
  switch (call.kind) {
  case GA_COLLECTIVE_REDUCE:
    return library.reduce(src, dst, call.count, type, call.opcode, call.root, comm, stream);
  case GA_COLLECTIVE_ALL_REDUCE:
    return library.all_reduce(src, dst, call.count, type, call.opcode, comm, stream);
  case GA_COLLECTIVE_REDUCE_SCATTER:
    return library.reduce_scatter(src, dst, call.count, type, call.opcode, comm, stream);
  case GA_COLLECTIVE_BROADCAST:
    return library.broadcast(src ? src : dst, call.count, type, call.root, comm, stream);
  case GA_COLLECTIVE_ALL_GATHER:
    return library.all_gather(src, dst, call.count, type, comm, stream);
  default: fail(GA_DEVSUP_ERROR, "NCCL has no collective {}", call.kind);
  }
}

void run_collective(ga_context context, ga_stream stream, ga_comm comm, const ga_collective *call) {
  const Current current(context);
  Comm &group = Comm::of(comm);
  nccl().check(group.outcome(queue_collective(stream, group.native(), *call)),
               "queueing a collective");
}

} // namespace

const ga_collectives_table &collectives_table() {
  static constexpr ga_collectives_table table{
      .struct_size = sizeof table,
      .load = entry<require_nccl>,
      .has_type = [](int typecode) -> int { return nccl_type(typecode) >= 0; },
      .id_new = entry<comm_id_new>,
      .comm_new = entry<comm_new>,
      .comm_free = quiet_entry<comm_free>,
      .run = entry<run_collective>,
      .comm_check = entry<comm_check>,
      .comm_abort = entry<comm_abort>};
  return table;
}

} // namespace ga::cuda
