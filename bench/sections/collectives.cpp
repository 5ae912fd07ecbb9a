#include "axpby.hpp"
#include "own_process.hpp"
#include "peers/driver.hpp"
#include "peers/shared_library.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

#include <sys/prctl.h>

#include <array>
#include <csignal>
#include <fstream>

namespace bench {
namespace {

/// Of the library's communicator, and of the one that is made by hand.
using CliqueIds = std::array<gpucommCliqueId, 2>;

CliqueIds new_clique_ids(const Device &device) {
  CliqueIds ids{};
  for (gpucommCliqueId &id : ids) check(gpucomm_gen_clique_id(device.context(), &id));
  return ids;
}

/// Every rank runs this. Returns the seconds through the library, and by hand.
std::vector<double> race_all_reduce(const Device &device, const CliqueIds &ids, int ranks,
                                    int rank) {
  using Communicator = std::unique_ptr<gpucomm, Release<gpucomm_free>>;
  const auto comm = make<Communicator>(gpucomm_new, device.context(), ids[0], ranks, rank);
  const Axpby loads_the_compiler(device);
  const auto driver = open_driver(device);
  const SharedLibrary nccl(loaded_path("libnccl.so"));
  void *by_hand = nullptr;
  driver->device_seconds(
      [&] { call_vendor(nccl.address("ncclCommInitRank"), &by_hand, ranks, ids[1], rank); });

  const size_t count = (size_t{256} << 20) / sizeof(float);
  auto values = random_floats(count);
  const Buffer in = upload(device.context(), values);
  const Buffer ours = upload(device.context(), values), theirs = upload(device.context(), values);
  const size_t calls = ranks == 1 ? 20 : 1;
  const Work through_library = [&] {
    check(gpucomm_all_reduce(in.get(), 0, ours.get(), 0, count, GA_FLOAT, GA_SUM, comm.get()));
  };
  const Work direct = [&, function = nccl.address("ncclAllReduce")] {
    const int float32 = 7, sum = 0;
    call_vendor(function, memory_of(in.get()), memory_of(theirs.get()), count, float32, sum,
                by_hand, device.native_stream());
  };
  auto times =
      race(15, {driver->each_call(calls, through_library), driver->each_call(calls, direct)});
  call_vendor(nccl.address("ncclCommDestroy"), by_hand);

  for (float &value : values) value *= static_cast<float>(ranks);
  std::vector<float> sums(count);
  for (gpudata *result : {ours.get(), theirs.get()}) {
    check(gpudata_read(sums.data(), result, 0, count * sizeof(float)));
    if (sums != values) throw std::runtime_error("an all-reduce gave wrong sums");
  }
  return times;
}

} // namespace

void collectives_section(const Device &device, const Options &options) {
  if (!device.is_cuda()) {
    std::puts("  nothing to compare with: only CUDA has a vendor's collectives");
    return;
  }
  const std::string own = device.text(GA_DEVICE_ID), next = own == "cuda0" ? "cuda1" : "cuda0";
  gpudevice *found = nullptr;
  const bool has_two = gpudevice_find(&found, next.c_str()) == GA_NO_ERROR;
  setenv("NCCL_SOCKET_IFNAME", "lo", 1);
  setenv("NCCL_IB_DISABLE", "1", 1);
  const auto report = [](const std::string &ranks, const std::vector<double> &times) {
    compare("256 MiB, " + ranks, times[0], "ncclAllReduce", times[1], at_most(1.05));
  };
  report("one rank", race_all_reduce(device, new_clique_ids(device), 1, 0));

  const CliqueIds ids = new_clique_ids(device);
  const std::string id_file = options.scratch / "ids";
  std::ofstream(id_file).write(reinterpret_cast<const char *>(&ids), sizeof ids);
  // NCCL lets ranks share a GPU only if it takes them for different hosts.
  if (!has_two) setenv("NCCL_HOSTID", "second rank", 1);
  // With a kernel from the disk it would not load the compiler, which open_driver() borrows.
  setenv("GPUARRAY_CACHE_PATH", "off", 1);
  OwnProcess second({second_rank_command, has_two ? next : own, id_file});
  unsetenv("NCCL_HOSTID");
  report(has_two ? "two GPUs" : "two ranks on one GPU, by loopback",
         race_all_reduce(device, ids, 2, 0));
  second.finish();
}

void run_second_rank(const Device &device, const std::string &id_file) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  CliqueIds ids{};
  read_text(id_file).copy(reinterpret_cast<char *>(&ids), sizeof ids);
  race_all_reduce(device, ids, 2, 1);
}

} // namespace bench
