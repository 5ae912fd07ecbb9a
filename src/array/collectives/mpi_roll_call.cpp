#include "array/collectives/mpi_roll_call.hpp"

#include "core/error.hpp"
#include "core/process.hpp"

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

namespace ga::collectives {
namespace {

constexpr MpiConstant answer_type{"ompi_mpi_uint64_t", 0x4c00083e, 0x259};
constexpr uint64_t has_left = 0;

/// Larger than any interface's MPI_Status.
using MpiStatus = std::array<uint64_t, 8>;

const auto in_turn = [](auto... args) { Mpi::get().call(args...); };
const auto directly = [](auto... args) { Mpi::call_directly(args...); };

} // namespace

/// MPI writes to it until the last call is answered, which may be long after its owner has gone.
struct RollCall::Roll {
  MpiHandle communicator;
  std::vector<uint64_t> answers;
  uint64_t own = has_left;
  MpiHandle request = 0;
  bool is_waiting = false;
  bool is_over = false; ///< Some rank has left, so no call follows the latest.
  bool is_owned = true;

  void answer(const auto &call, uint64_t value) {
    own = value;
    const MpiHandle type = Mpi::get()[answer_type];
    call("MPI_Iallgather", &own, 1, type, answers.data(), 1, type, communicator, &request);
    is_waiting = true;
  }

  void leave(const auto &call) {
    if (!std::exchange(is_over, true)) answer(call, has_left);
  }

  bool is_answered(const auto &call) {
    MpiStatus status{};
    int done = 1;
    if (is_waiting) call("MPI_Test", &request, &done, status.data());
    is_waiting = !done;
    return done != 0;
  }

  void wait(const auto &call) {
    while (!is_answered(call)) std::this_thread::yield();
  }
};

namespace {

struct Rolls {
  std::mutex mutex;
  std::list<RollCall::Roll> list;

  Rolls() {
    Mpi::get().before_end([] { immortal<Rolls>().leave_all(); });
  }

  void leave_all() {
    const std::lock_guard lock(mutex);
    for (auto &roll : list) roll.leave(directly);
    for (auto &roll : list) roll.wait(directly);
    for (auto &roll : list) directly("MPI_Comm_free", &roll.communicator);
  }
};

} // namespace

void RollCall::tend() {
  auto &rolls = immortal<Rolls>();
  const std::lock_guard lock(rolls.mutex);
  rolls.list.remove_if([](Roll &roll) {
    if (roll.is_owned || !roll.is_answered(in_turn)) return false;
    in_turn("MPI_Comm_free", &roll.communicator);
    return true;
  });
}

RollCall::RollCall(MpiHandle communicator, int size) {
  tend();
  auto &rolls = immortal<Rolls>();
  const std::lock_guard lock(rolls.mutex);
  roll_ = rolls.list.insert(rolls.list.end(), {communicator, std::vector<uint64_t>(size)});
}

RollCall::~RollCall() {
  succeeds([this] {
    const std::lock_guard lock(immortal<Rolls>().mutex);
    roll_->is_owned = false;
    roll_->leave(in_turn);
  });
}

bool RollCall::is_unanimous(uint64_t answer) {
  Roll &roll = *roll_;
  if (answer == has_left) ++answer;
  Mpi::get().check_running();
  if (!roll.is_over) {
    roll.answer(in_turn, answer);
    roll.wait(in_turn);
  }
  if (const auto gone = std::ranges::find(roll.answers, has_left); gone != roll.answers.end()) {
    roll.is_over = true;
    fail(GA_COMM_ERROR, "rank {} has left the group: it exited, or freed its communicator",
         gone - roll.answers.begin());
  }
  return std::ranges::all_of(roll.answers, [&](uint64_t other) { return other == answer; });
}

} // namespace ga::collectives
