// What the library must know of its process: the environment, fork and exit.
#pragma once

#include <atomic>
#include <string>

namespace ga {

/// Empty if the variable is not set.
std::string environment(const char *name);

/// From now on, a forked child may not use the library. Called before a driver or thread starts.
void forbid_fork();

inline std::atomic<bool> is_forked_child{false};

/// Set as the process starts to exit. Background threads then begin nothing new.
inline std::atomic<bool> is_exiting{false};

/// Runs `action` once at exit, ahead of the destructors of compilers and drivers.
void before_exit(void (*action)());

/// An object that is never destroyed: threads and exit handlers may outlast static destructors.
template <class T>
T &immortal() {
  static T *const object = new T;
  return *object;
}

} // namespace ga
