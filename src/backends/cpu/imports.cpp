#include "backends/cpu/imports.hpp"

#include "backends/cpu/runner.hpp"

#include <dlfcn.h>

#include <chrono>
#include <cstdarg>

namespace ga::cpu {
namespace {

/// No exception can pass through a kernel's frames, and a frame that is dropped must own nothing.
template <class Describe>
[[gnu::noinline]] void note_failure(Describe describe) noexcept {
  try {
    Runner::current().failure = describe();
  } catch (const std::bad_alloc &) {
    Runner::current().failure = KernelFailure{"?", "failed"};
  }
}

GPUARRAY_SUSPENDS void assert_fail(const char *text, const char *file, uint32_t line, const char *,
                                   uint32_t x, uint32_t y, uint32_t z) {
  note_failure([=] {
    return KernelFailure{fmt::format("{}:{}", file, line),
                         fmt::format("failed the assertion `{}`", text), Index{x, y, z}};
  });
  Runner::current().stop();
}

GPUARRAY_SUSPENDS void trap(const char *site, uint32_t x, uint32_t y, uint32_t z) {
  note_failure([=] { return KernelFailure{site, "called __trap", Index{x, y, z}}; });
  Runner::current().stop();
}

GPUARRAY_SUSPENDS void missed_barrier(const char *site, const char *other_site) {
  note_failure([=] { return KernelFailure::missed_barrier(site, other_site); });
  Runner::current().stop();
}

GPUARRAY_SUSPENDS void late_lanes(const char *site) {
  note_failure([=] {
    return KernelFailure{site, "has lanes that come to a warp's call after the rest of their mask "
                               "have made theirs (on cpu0 those wait only with debug=True)"};
  });
  Runner::current().stop();
}

int print(const char *format, ...) {
  Runner::current().has_printed = true;
  va_list values;
  va_start(values, format);
  const int result = std::vprintf(format, values);
  va_end(values);
  return result;
}

int64_t nanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

const Block *current_block() { return &Runner::current().block(); }

template <auto Method, class... Args>
GPUARRAY_SUSPENDS uint32_t in_thread(Args... args) {
  return (Runner::current().threads().*Method)(args...);
}

GPUARRAY_SUSPENDS void spin(uint32_t goes_round) {
  if (goes_round) Runner::current().threads().spin();
}

template <class Action>
[[gnu::noinline]] bool could_watch(Action action) noexcept {
  try {
    action(Runner::current().races());
    return true;
  } catch (const std::exception &) {
    note_failure([] { return KernelFailure{"?", "has no memory in which to look for races"}; });
    return false;
  }
}

GPUARRAY_SUSPENDS void watch_access(ga_fault_report *report, uint64_t kernel, const std::byte *at,
                                    uint64_t bytes, uint64_t site, uint64_t object, int64_t offset,
                                    uint32_t rank) {
  if (!could_watch([=](RaceFinder &races) {
        races.access({report, kernel, at, bytes, std::bit_cast<plugin::FaultSite>(site), object,
                      offset, rank});
      }))
    Runner::current().stop();
}

GPUARRAY_SUSPENDS void watch_meeting(plugin::Meeting step, uint32_t rank) {
  if (!could_watch([=](RaceFinder &races) { races.meet(step, rank); })) Runner::current().stop();
}

void *own_function(std::string_view name) {
  using Word = uint32_t;
  const auto address = [](auto *function) { return reinterpret_cast<void *>(function); };
  const std::pair<std::string_view, void *> functions[] = {
      {"__ga_cpu_block", address(current_block)},
      {"__ga_cpu_assert_fail", address(assert_fail)},
      {"__ga_cpu_trap", address(trap)},
      {"__ga_cpu_missed_barrier", address(missed_barrier)},
      {"__ga_cpu_late_lanes", address(late_lanes)},
      {"__ga_cpu_barrier", address(in_thread<&BlockThreads::barrier, const char *, Word>)},
      {"__ga_cpu_shuffle", address(in_thread<&BlockThreads::shuffle, Word, Word, Word, Word>)},
      {"__ga_cpu_ballot", address(in_thread<&BlockThreads::ballot, Word, Word, Word>)},
      {"__ga_cpu_converge", address(in_thread<&BlockThreads::converge, Word>)},
      {"__ga_cpu_spin", address(spin)},
      {"__ga_watch_access", address(watch_access)},
      {"__ga_watch_meeting", address(watch_meeting)},
      {"__ga_printf", address(print)},
      {"__ga_clock", address(nanoseconds)},
      {"__ga_malloc", address(std::malloc)},
      {"__ga_free", address(std::free)}};
  for (const auto &[known, function] : functions)
    if (known == name) return function;
  return nullptr;
}

} // namespace

void *imported_function(const std::string &name) {
  if (void *function = own_function(name)) return function;
  // The first brings libm and libc with it. The second has what compilers call for wide integers.
  static void *const libraries[] = {dlopen("libmvec.so.1", RTLD_NOW | RTLD_LOCAL),
                                    dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL)};
  for (void *library : libraries)
    if (void *function = dlsym(library, name.c_str())) return function;
  fail(GA_LOAD_ERROR,
       "the program calls {}, which neither this release of gpuarray nor this machine's C library "
       "has; build it again here",
       name);
}

} // namespace ga::cpu
