// How a function of the driver is defined, and how a wrong call to it is reported.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#define FAKE_QUOTED(name) #name
#define FAKE_EXPORT extern "C" __attribute__((visibility("default")))

/// Begins a function, which cuGetProcAddress offers for that version alone. It is also exported
/// under the name that cuda.h gives it. The arguments after the version are its parameters.
#define DRIVER_CALL(name, version, ...)                                                            \
  FAKE_EXPORT CUresult name##_v##version(__VA_ARGS__) __asm__(FAKE_QUOTED(name));                  \
  const Offer name##_offer##version(#name, version, PFN_##name##_v##version{name##_v##version});   \
  CUresult name##_v##version(__VA_ARGS__)

namespace fake {

struct Offer {
  template <class Function>
  Offer(const char *name, int version, Function *function) {
    add(name, version, reinterpret_cast<void *>(function));
  }
  static void add(const char *name, int version, void *function);
};

/// Holds the one lock over all state, and names the call in messages.
struct Call {
  explicit Call(const char *name = __builtin_FUNCTION());
  std::unique_lock<std::mutex> held;
};

/// Ends the process, because a caller may ignore a code, and a real driver may give none. Only what
/// a right caller can meet, such as a full device, is returned as a code.
[[noreturn, gnu::format(printf, 1, 2)]] void misuse(const char *pattern, ...);

/// A number from the environment.
int setting(const char *name, int otherwise);
int driver_version();

/// Other threads may call while the process exits, so state is never destroyed.
template <class State>
State &lasting() {
  static auto *const state = new State;
  return *state;
}

/// Each object has a handle that no other has had, so that a stale one is always noticed.
template <class Object>
class Handles {
public:
  using Handle = typename Object::Handle;

  static Handle add(Object object) {
    const auto handle = reinterpret_cast<Handle>(lasting<uintptr_t>() += 0x100);
    all().emplace(handle, std::move(object));
    return handle;
  }
  static Object &at(Handle handle) {
    const auto found = all().find(handle);
    if (found == all().end())
      misuse("the %s %p was destroyed, or never made", Object::kind, static_cast<void *>(handle));
    return found->second;
  }
  static std::map<Handle, Object> &all() { return lasting<std::map<Handle, Object>>(); }
};

} // namespace fake
