// A plugin's C boundary. Code inside throws a Failure, and the table's entries turn it into a code.
#pragma once

#include <fmt/format.h>
#include <gpuarray/backend.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <stdexcept>

namespace ga::plugin {

struct Failure : std::runtime_error {
  Failure(int code, const std::string &message) : std::runtime_error(message), code(code) {}
  int code;
};

template <class... Args>
[[noreturn]] void fail(int code, fmt::format_string<const Args &...> pattern, const Args &...args) {
  throw Failure(code, fmt::vformat(pattern, fmt::make_format_args(args...)));
}

inline thread_local std::array<char, 2048> failure_message;

inline const char *last_failure() { return failure_message.data(); }

/// Keeps a text in one of ga_device_info's arrays.
template <size_t Size>
void store_text(char (&place)[Size], const std::string &text) {
  place[text.copy(place, Size - 1)] = '\0';
}

inline int report_failure() noexcept {
  const auto keep = [](int code, const char *message) {
    std::snprintf(failure_message.data(), failure_message.size(), "%s", message);
    return code;
  };
  try {
    throw;
  } catch (const Failure &failure) {
    return keep(failure.code, failure.what());
  } catch (const std::bad_alloc &) {
    return keep(GA_MEMORY_ERROR, "the host is out of memory");
  } catch (const std::exception &error) {
    return keep(GA_IMPL_ERROR, error.what());
  } catch (...) {
    return keep(GA_IMPL_ERROR, "the driver threw an unknown exception");
  }
}

/// A plugin sets this when it finds a driver that is not safe for threads.
inline std::atomic<bool> takes_one_call_at_a_time = false;
inline std::recursive_mutex call_mutex;

template <auto Function>
struct EntryPoint;

template <class... Args, void (*Function)(Args...)>
struct EntryPoint<Function> {
  static int call(Args... args) noexcept {
    try {
      std::unique_lock turn(call_mutex, std::defer_lock);
      if (takes_one_call_at_a_time.load(std::memory_order_relaxed)) turn.lock();
      Function(args...);
      return GA_NO_ERROR;
    } catch (...) {
      return report_failure();
    }
  }
  static void call_quietly(Args... args) noexcept { call(args...); }
};

template <auto Function>
constexpr auto entry = &EntryPoint<Function>::call;

/// For a function that frees: its failure has no one to be reported to.
template <auto Function>
constexpr auto quiet_entry = &EntryPoint<Function>::call_quietly;

} // namespace ga::plugin
