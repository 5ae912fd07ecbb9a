// A vendor's optional library, which a plugin does not link.
#pragma once

#include "backends/entry.hpp"

#include <dlfcn.h>

namespace ga::plugin {

/// It is never unloaded. Each failure is a GA_LOAD_ERROR that ends with `advice`.
class LoadedLibrary {
public:
  LoadedLibrary(std::string path, std::string advice)
      : path_(std::move(path)), advice_(std::move(advice)),
        handle_(dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (!handle_) fail(GA_LOAD_ERROR, "{}; {}", dlerror(), advice_);
  }

  template <class Function>
  void find(Function *&function, const std::string &name) const {
    function = reinterpret_cast<Function *>(dlsym(handle_, name.c_str()));
    if (!function) fail(GA_LOAD_ERROR, "{} lacks {}; {}", path_, name, advice_);
  }

private:
  std::string path_;
  std::string advice_;
  void *handle_;
};

} // namespace ga::plugin
