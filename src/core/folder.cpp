#include "core/folder.hpp"

#include <dirent.h>

#include <memory>

namespace ga {

// libstdc++'s directory_iterator ends the process if it runs out of memory.
std::vector<std::string> paths_in(const std::string &folder) {
  std::vector<std::string> paths;
  const std::unique_ptr<DIR, int (*)(DIR *)> listing(opendir(folder.c_str()), closedir);
  while (const dirent *entry = listing ? readdir(listing.get()) : nullptr)
    if (const std::string name = entry->d_name; name != "." && name != "..")
      paths.push_back(folder + "/" + name);
  return paths;
}

} // namespace ga
