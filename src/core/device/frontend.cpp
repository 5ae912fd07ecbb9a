#include "core/device/frontend.hpp"

#include "core/device/plugin.hpp"

#include <dlfcn.h>

namespace ga {
namespace {

const ga_frontend *load_frontend() {
  const std::string path = own_plugin_folder() + "/frontend/clang.so";
  void *module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *entry = module ? dlsym(module, "gpuarray_frontend") : nullptr;
  if (!entry)
    fail(GA_LOAD_ERROR,
         "the front end for CUDA C++ did not load: {}; install llvm-dev, and build gpuarray again",
         dlerror());
  return reinterpret_cast<const ga_frontend *(*)()>(entry)();
}

} // namespace

const ga_frontend &frontend() {
  static const ga_frontend *const table = load_frontend();
  return *table;
}

} // namespace ga
