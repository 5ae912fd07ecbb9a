#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace bench {

/// A library that is loaded at run time, so that the benchmark starts on any machine.
class SharedLibrary {
public:
  explicit SharedLibrary(const std::string &name, int flags = 0);

  bool has(const char *symbol) const { return dlsym(handle_, symbol) != nullptr; }
  void *address(const char *symbol) const;

private:
  void *handle_;
};

/// Calls a function that returns a status, and whose parameters have the types of the arguments.
template <class... Args>
void call_vendor(void *function, Args... args) {
  if (const int status = reinterpret_cast<int (*)(Args...)>(function)(args...))
    throw std::runtime_error("the vendor's library gave the status " + std::to_string(status));
}

/// The path of the loaded library whose file name starts with `prefix`, or "".
std::string loaded_path(const std::string &prefix);

} // namespace bench

#define BENCH_QUOTE(name) #name

/// The function `name` of a library, with the type that its header declares. The header's macros
/// apply first, so cuMemAlloc finds cuMemAlloc_v2.
#define BENCH_FUNCTION(library, name)                                                              \
  reinterpret_cast<decltype(&(name))>((library).address(BENCH_QUOTE(name)))

/// Calls a function of a library that is global, and looks it up only once.
#define BENCH_CALL(library, name, ...)                                                             \
  [] {                                                                                             \
    static const auto function = BENCH_FUNCTION(library, name);                                    \
    return function;                                                                               \
  }()(__VA_ARGS__)
