#include "peers/shared_library.hpp"

#include <link.h>

#include <filesystem>
#include <stdexcept>
#include <vector>

namespace bench {

SharedLibrary::SharedLibrary(const std::string &name, int flags)
    : handle_(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL | flags)) {
  if (!handle_) throw std::runtime_error(dlerror());
}

void *SharedLibrary::address(const char *symbol) const {
  void *found = dlsym(handle_, symbol);
  if (!found) throw std::runtime_error(std::string("a peer lacks the function ") + symbol);
  return found;
}

std::string loaded_path(const std::string &prefix) {
  using Paths = std::vector<std::filesystem::path>;
  Paths paths;
  const auto collect = [](dl_phdr_info *library, size_t, void *list) {
    static_cast<Paths *>(list)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(collect, &paths);
  for (const auto &path : paths)
    if (path.filename().string().starts_with(prefix)) return std::filesystem::absolute(path);
  return "";
}

} // namespace bench
