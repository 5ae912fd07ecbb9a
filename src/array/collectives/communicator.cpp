#include "array/collectives/communicator.hpp"

#include "array/collectives/mpi_engine.hpp"
#include "array/collectives/vendor_engine.hpp"
#include "core/device/properties.hpp"
#include "core/device/selection.hpp"
#include "core/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>
#include <random>
#include <set>

namespace ga::collectives {
namespace {

/// How the id of a group on MPI begins.
constexpr std::string_view mpi_id_prefix = "gpuarray on MPI ";

std::string_view bytes_of(const gpucommCliqueId &id) { return {id.internal, sizeof id.internal}; }

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Tells a card from every other, though each process may number the cards in its own way.
std::string card_name(const Device &device) {
  std::string name = host_name();
  for (const int property : {GA_DEVICE_PCI_DOMAIN, GA_DEVICE_PCI_BUS, GA_DEVICE_PCI_DEVICE})
    name += formatted(":{}", number_if_known(device, property).value_or(0));
  return name;
}

size_t count_distinct(const std::vector<std::string> &texts) {
  return std::set(texts.begin(), texts.end()).size();
}

bool suits_vendor_engine(MpiGroup &group, const Device &device) {
  return count_distinct(group.gather_texts(device.plugin().name())) == 1 &&
         count_distinct(group.gather_texts(card_name(device))) ==
             static_cast<size_t>(group.size()) &&
         succeeds([&] { group.together([&] { require_vendor_engine(device); }); });
}

} // namespace

gpucommCliqueId Communicator::new_id(Context &context) {
  context.check_alive();
  if (has_vendor_engine(context.device())) return new_vendor_id(context);
  std::random_device random;
  gpucommCliqueId id{};
  formatted("{}{:08x}{:08x}", mpi_id_prefix, random(), random()).copy(id.internal, sizeof id);
  return id;
}

Ref<Communicator> Communicator::join(Context &context, const gpucommCliqueId &id, int size,
                                     int rank) {
  if (size < 1) fail(GA_VALUE_ERROR, "a group has at least one rank; got {}", size);
  if (rank < 0 || rank >= size)
    fail(GA_VALUE_ERROR, "rank {} is out of range: the ranks are 0 to {}", rank, size - 1);
  context.check_alive();
  if (!bytes_of(id).starts_with(mpi_id_prefix)) {
    if (!has_vendor_engine(context.device()) || bytes_of(id) == bytes_of({}))
      fail(GA_VALUE_ERROR, "the id is not one that gpucomm_gen_clique_id made for {}",
           context.device().plugin().name());
    auto made = make_ref<Communicator>(context, size, rank, nullptr);
    made->engine_ = vendor_engine(context, id, size, rank);
    return made;
  }
  auto made =
      make_ref<Communicator>(context, size, rank, std::make_unique<MpiGroup>(nullptr, rank));
  MpiGroup &group = *made->group_;
  const gpucommCliqueId first_id = group.gather(id)[0];
  group.together([&] {
    if (size != group.size())
      fail(GA_VALUE_ERROR,
           "a group from this id runs on MPI, and needs the job's {} processes, not {}; start "
           "that many with mpirun, or use gpucomm_from_mpi",
           group.size(), size);
    if (rank != group.rank()) fail(GA_VALUE_ERROR, "two processes ask for the same rank");
    if (bytes_of(id) != bytes_of(first_id)) fail(GA_VALUE_ERROR, "its id is not that of rank 0");
  });
  made->engine_ = std::make_unique<MpiEngine>(group);
  return made;
}

Ref<Communicator> Communicator::from_mpi(Context &context, const int *fortran_handle, int engine) {
  if (engine < GA_ENGINE_AUTO || engine > GA_ENGINE_MPI)
    fail(GA_VALUE_ERROR, "{} is no gpucomm_engine", engine);
  context.check_alive();
  auto owned = std::make_unique<MpiGroup>(fortran_handle);
  MpiGroup &group = *owned;
  auto made = make_ref<Communicator>(context, group.size(), group.rank(), std::move(owned));
  made->agree([&] {
    return formatted("for {} engine", std::array{"any", "the vendor's", "the MPI"}[engine]);
  });
  if (engine == GA_ENGINE_MPI ||
      (engine == GA_ENGINE_AUTO && !suits_vendor_engine(group, context.device()))) {
    made->engine_ = std::make_unique<MpiEngine>(group);
    return made;
  }
  gpucommCliqueId id{};
  group.together([&] {
    require_vendor_engine(context.device());
    if (group.rank() == 0) id = new_vendor_id(context);
  });
  id = group.gather(id)[0];
  group.together([&] { made->engine_ = vendor_engine(context, id, group.size(), group.rank()); });
  return made;
}

Communicator::Communicator(Context &context, int size, int rank, std::unique_ptr<MpiGroup> group)
    : context_(context), size_(size), rank_(rank), group_(std::move(group)) {
  context_.add_user();
}

Communicator::~Communicator() {
  // NCCL's end can wait for ranks that have yet to hear, by MPI, that this one has left.
  if (group_ && engine_ && engine_->kind() == GA_ENGINE_VENDOR)
    succeeds([this] {
      group_.reset();
      const auto freed = std::async(std::launch::async, [this] { engine_.reset(); });
      while (freed.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
        RollCall::tend();
    });
  engine_.reset();
  context_.drop_user();
}

void Communicator::agree(const std::function<std::string()> &describe) {
  if (!group_) return;
  const auto calls = group_->gather_texts(describe());
  for (size_t rank = 1; rank < calls.size(); ++rank)
    if (calls[rank] != calls[0])
      fail(GA_VALUE_ERROR, "the ranks disagree: rank 0 asks {}, and rank {} {}", calls[0], rank,
           calls[rank]);
}

Device &device_for_rank(const int *fortran_handle) {
  MpiGroup group(fortran_handle);
  const auto hosts = group.gather_texts(host_name());
  const auto turn = std::count(hosts.begin(), hosts.begin() + group.rank(), hosts[group.rank()]);
  Device &best = current_device();
  if (!environment("GPUARRAY_DEVICE").empty()) return best;
  std::vector<Device *> alike;
  std::ranges::copy_if(
      best.plugin().devices(), std::back_inserter(alike),
      [&](const Device *device) { return device->info().kind == best.info().kind; });
  return *alike[turn % alike.size()];
}

} // namespace ga::collectives
