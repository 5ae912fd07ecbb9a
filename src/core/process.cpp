#include "core/process.hpp"

#include "core/error.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <vector>

namespace ga {
namespace {

struct ExitActions {
  std::mutex mutex;
  std::vector<void (*)()> list;
};

void run_exit_actions() {
  if (is_forked_child || is_exiting.exchange(true)) return;
  auto &actions = immortal<ExitActions>();
  std::unique_lock lock(actions.mutex);
  const auto list = std::move(actions.list);
  lock.unlock();
  for (auto *action : list) succeeds(action);
}

// A compiler registers destructors while it runs, so they would come before any atexit handler of
// ours. The exiting thread's own destructors come before them all, and the main thread's run only
// at exit.
void watch_main_thread() {
  struct Watch {
    ~Watch() { run_exit_actions(); }
  };
  if (gettid() == getpid()) thread_local const Watch watch;
}

[[gnu::constructor]] void watch_at_load() { watch_main_thread(); }

} // namespace

std::string environment(const char *name) {
  const char *value = secure_getenv(name);
  return value ? value : "";
}

void forbid_fork() {
  [[maybe_unused]] static const int once =
      pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
}

void before_exit(void (*action)()) {
  watch_main_thread();
  auto &actions = immortal<ExitActions>();
  const std::lock_guard lock(actions.mutex);
  if (std::find(actions.list.begin(), actions.list.end(), action) != actions.list.end()) return;
  actions.list.push_back(action);
  std::atexit(run_exit_actions);
}

} // namespace ga
