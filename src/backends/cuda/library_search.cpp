#include "backends/cuda/library_search.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <sstream>

namespace ga::cuda {
namespace {

namespace fs = std::filesystem;

fs::path path_in_environment(const char *name) {
  const char *value = secure_getenv(name);
  return value ? value : "";
}

bool is_file(const fs::path &path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

std::optional<fs::path> loaded_library(const std::string &name) {
  struct Query {
    const std::string suffix;
    const char *path = nullptr;
  } query{"/" + name};
  dl_iterate_phdr(
      [](dl_phdr_info *library, size_t, void *data) {
        auto &wanted = *static_cast<Query *>(data);
        if (std::string_view(library->dlpi_name).find(wanted.suffix) == std::string_view::npos)
          return 0;
        wanted.path = library->dlpi_name;
        return 1;
      },
      &query);
  return query.path ? std::optional<fs::path>(query.path) : std::nullopt;
}

/// The one that holds this plugin, and those of the active environments.
std::vector<fs::path> site_packages() {
  std::vector<fs::path> found;
  Dl_info plugin{};
  if (dladdr(reinterpret_cast<void *>(&site_packages), &plugin))
    for (fs::path folder = fs::path(plugin.dli_fname).parent_path(); folder.has_relative_path();
         folder = folder.parent_path())
      if (std::error_code missing; fs::is_directory(folder / "nvidia", missing))
        found.push_back(folder);
  for (const char *variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const fs::path prefix = path_in_environment(variable);
    if (!prefix.is_absolute()) continue;
    // libstdc++'s directory_iterator ends the process if it runs out of memory.
    const std::unique_ptr<DIR, int (*)(DIR *)> lib(opendir((prefix / "lib").c_str()), closedir);
    while (const dirent *entry = lib ? readdir(lib.get()) : nullptr)
      if (std::string_view(entry->d_name).starts_with("python"))
        found.push_back(prefix / "lib" / entry->d_name / "site-packages");
  }
  return found;
}

/// The folders in which the loader's cache has one of these files. The cache ends with its paths,
/// as C strings.
std::vector<fs::path> cached_folders(const std::vector<std::string> &names) {
  std::ostringstream bytes;
  bytes << std::ifstream("/etc/ld.so.cache").rdbuf();
  const std::string cache = bytes.str();
  std::vector<fs::path> found;
  for (const std::string &name : names)
    if (const size_t end = cache.find("/" + name + '\0'); end != std::string::npos) {
      const size_t start = cache.rfind('\0', end) + 1;
      found.emplace_back(cache.substr(start, end - start));
    }
  return found;
}

} // namespace

std::vector<fs::path> LibrarySearch::folders() const {
  std::vector<fs::path> all;
  const auto add = [&](const fs::path &folder) {
    if (folder.is_absolute() && std::find(all.begin(), all.end(), folder) == all.end())
      all.push_back(folder);
  };
  for (const fs::path &site : site_packages()) {
    add(site / "nvidia/cu13/lib");
    add(site / "nvidia" / wheel / "lib");
  }
  add(path_in_environment("CONDA_PREFIX") / "lib");
  std::istringstream loader_path(path_in_environment("LD_LIBRARY_PATH").string());
  for (std::string folder; std::getline(loader_path, folder, ':');) add(folder);
  for (const fs::path &folder : cached_folders(names)) add(folder);
  for (const fs::path &toolkit : {path_in_environment("CUDA_HOME"),
                                  path_in_environment("CUDA_PATH"), fs::path("/usr/local/cuda")}) {
    add(toolkit / "lib64");
    add(toolkit / "lib");
  }
  return all;
}

std::optional<fs::path> LibrarySearch::find() const {
  for (const std::string &name : names)
    if (auto path = loaded_library(name)) return path;
  for (const fs::path &folder : folders())
    for (const std::string &name : names)
      if (is_file(folder / name)) return folder / name;
  return std::nullopt;
}

std::string LibrarySearch::places() const {
  std::string text = "the loaded libraries, NVIDIA's wheels, the loader's cache";
  for (const fs::path &folder : folders()) text += ", " + folder.string();
  return text;
}

} // namespace ga::cuda
