#include "backends/cuda/library_search.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <memory>
#include <span>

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

/// LD_LIBRARY_PATH, the program's own run path, and the system's folders.
std::vector<fs::path> loader_path() {
  void *program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  dlinfo(program, RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  dlinfo(program, RTLD_DI_SERINFO, room.data());
  std::vector<fs::path> found;
  for (const Dl_serpath &folder : std::span(&room[0].dls_serpath[0], size.dls_cnt))
    found.emplace_back(folder.dls_name);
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
  for (const fs::path &folder : loader_path()) add(folder);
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
  // The loader tells what its cache has only by loading it, so that comes last.
  for (const std::string &name : names)
    if (void *library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
      const link_map *file = nullptr;
      dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&file));
      return file->l_name;
    }
  return std::nullopt;
}

plugin::LoadedLibrary LibrarySearch::load(const char *variable, const std::string &advice) const {
  if (const fs::path chosen = path_in_environment(variable); !chosen.empty())
    return {chosen, advice};
  if (const auto path = find()) return {*path, advice};
  plugin::fail(GA_LOAD_ERROR, "{}. Looked in: {}", advice, places());
}

std::string LibrarySearch::places() const {
  std::string text = "the loaded libraries, NVIDIA's wheels, the loader's cache";
  for (const fs::path &folder : folders()) text += ", " + folder.string();
  return text;
}

} // namespace ga::cuda
