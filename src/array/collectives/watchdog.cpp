#include "array/collectives/watchdog.hpp"

#include "core/process.hpp"
#include "core/thread_pool.hpp"

#include <algorithm>
#include <list>

namespace ga::collectives {
namespace {

constexpr std::chrono::milliseconds watch_interval{100};
/// A rank that is killed, or calls _exit(), may have done its share of work that is still ending.
constexpr std::chrono::seconds grace{2};
constexpr double longest_wait_at_exit = 10;

struct Watchdogs {
  std::mutex mutex;
  std::list<Watchdog *> list;
};

} // namespace

Watchdog::Watchdog(Context &context, const ga_collectives_table &table, ga_comm comm,
                   Neighbours neighbours)
    : context_(context), table_(table), comm_(comm), neighbours_(std::move(neighbours)) {
  before_exit(leave_at_exit);
  std::list<Watchdog *> own{this};
  auto &all = immortal<Watchdogs>();
  start_thread([this] { watch(); });
  const std::lock_guard lock(all.mutex);
  all.list.splice(all.list.end(), own);
}

Watchdog::~Watchdog() {
  auto &all = immortal<Watchdogs>();
  {
    const std::lock_guard lock(all.mutex);
    all.list.remove(this);
  }
  succeeds([this] { leave(); });
}

/// The other ranks need this one's queued work to end, and no thread may be in a driver that is
/// being torn down.
void Watchdog::leave_at_exit() {
  auto &all = immortal<Watchdogs>();
  const std::lock_guard lock(all.mutex);
  for (Watchdog *watchdog : all.list) {
    std::unique_lock held(watchdog->mutex_);
    const Fence latest = watchdog->latest_;
    held.unlock();
    if (latest.event)
      succeeds([&] { are_reached(watchdog->context_, {&latest, 1}, longest_wait_at_exit); });
    watchdog->leave();
  }
}

void Watchdog::leave() {
  std::unique_lock lock(mutex_);
  is_leaving_ = true;
  changed_.notify_all();
  changed_.wait(lock, [this] { return !is_watching_; });
  const auto pinned = context_.resources().pin();
  const bool is_freed = context_.resources().is_freed();
  if (!is_aborted_ && (is_freed || !is_busy())) neighbours_.say_farewell(begun_);
  // Freeing the communicator in the usual way would wait for the rank that has died.
  const auto has_died = [](const auto &departure) { return !departure.collectives; };
  if (!is_freed && std::ranges::any_of(neighbours_.departures(), has_died) && !is_busy())
    abort(lock);
}

void Watchdog::run(const std::function<Fence()> &queue) {
  std::unique_lock lock(mutex_);
  if (loss_) fail(GA_COMM_ERROR, "{}", *loss_);
  ++begun_;
  is_queueing_ = true;
  lock.unlock();
  Fence fence;
  try {
    fence = queue();
  } catch (...) {
    lock.lock();
    is_queueing_ = false;
    if (loss_) fail(GA_COMM_ERROR, "{}", *loss_);
    --begun_;
    throw;
  }
  lock.lock();
  is_queueing_ = false;
  // The earlier event is freed without the mutex.
  std::swap(latest_, fence);
  lock.unlock();
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  while (!is_aborted_ && !changed_.wait_for(lock, watch_interval, [this] { return is_leaving_; }))
    succeeds([&] {
      // A reset waits for the work, so the context's end must not stop the watch.
      const auto pinned = context_.resources().pin();
      if (context_.resources().is_freed()) return;
      loss_ = find_loss();
      if (!loss_) return;
      if (is_busy())
        context_.spoil(
            {GA_COMM_ERROR, formatted("a collective was cut short, so the context's results are "
                                      "void: {}",
                                      *loss_)});
      abort(lock);
    });
  is_watching_ = false;
  changed_.notify_all();
}

bool Watchdog::is_busy() const {
  int done = 1;
  if (latest_.event) context_.backend().event_poll(context_.native(), latest_.event->get(), &done);
  return is_queueing_ || !done;
}

std::optional<std::string> Watchdog::find_loss() {
  for (const auto &[rank, collectives] : neighbours_.departures()) {
    if (collectives && *collectives < begun_)
      return formatted("rank {} has left the group: it exited, or freed its communicator", rank);
    if (collectives) continue;
    if (!death_seen_) death_seen_ = Clock::now();
    if (Clock::now() - *death_seen_ > grace)
      return formatted("rank {} has left the group: it died, or lost another rank", rank);
  }
  if (table_.comm_check(context_.native(), comm_) != GA_NO_ERROR) return context_.backend().error();
  return std::nullopt;
}

void Watchdog::abort(std::unique_lock<std::mutex> &lock) {
  if (std::exchange(is_aborted_, true)) return;
  neighbours_.hang_up();
  lock.unlock();
  table_.comm_abort(context_.native(), comm_);
  lock.lock();
}

} // namespace ga::collectives
