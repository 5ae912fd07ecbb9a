#include "core/device/plugin.hpp"

#include "core/device/device.hpp"
#include "core/device/frontend.hpp"
#include "core/device/plugin_struct.hpp"
#include "core/folder.hpp"
#include "core/process.hpp"

#include <gpuarray/backend_blas.h>
#include <gpuarray/backend_collectives.h>
#include <gpuarray/backend_fft.h>
#include <gpuarray/backend_interop.h>

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

namespace ga {
namespace {

namespace fs = std::filesystem;

// Taken at load, since the loader's name for the library may be relative to the working directory.
const char *const library_path = []() noexcept {
  Dl_info library{};
  const bool found = dladdr(&library_path, &library) != 0;
  return found ? realpath(library.dli_fname, nullptr) : nullptr;
}();

std::vector<fs::path> plugin_folders() {
  std::vector<fs::path> folders;
  std::istringstream list(environment("GPUARRAY_BACKEND_PATH"));
  list.exceptions(std::ios::badbit);
  for (std::string folder; std::getline(list, folder, ':');)
    if (!folder.empty()) folders.push_back(fs::absolute(folder));
  if (library_path) folders.emplace_back(own_plugin_folder());
  return folders;
}

struct PluginList {
  std::vector<std::unique_ptr<Plugin>> list;

  PluginList() {
    std::set<std::string> names;
    for (const fs::path &folder : plugin_folders())
      for (const fs::path file : paths_in(folder))
        if (file.extension() == ".so" && names.insert(file.stem()).second)
          list.push_back(std::make_unique<Plugin>(file.stem(), file));
    std::sort(list.begin(), list.end(), [](const auto &a, const auto &b) {
      return a->rank() != b->rank() ? a->rank() > b->rank() : a->name() < b->name();
    });
  }
};

/// The name of a function without which the plugin cannot list its devices, if it lacks one.
const char *missing_field(const ga_backend &table) {
  return !table.error            ? "error"
         : !table.platform_count ? "platform_count"
         : !table.device_count   ? "device_count"
         : !table.device_info    ? "device_info"
                                 : nullptr;
}

/// A plugin is written step by step, so what it lacks fails only when it is needed.
ga_backend completed(ga_backend table) {
#define GPUARRAY_NEED(field)                                                                       \
  if (!table.field)                                                                                \
  table.field = [](auto...) -> int {                                                               \
    fail(GA_DEVSUP_ERROR, "the backend does not implement " #field);                               \
  }
  GPUARRAY_NEED(context_open);
  GPUARRAY_NEED(context_get);
  GPUARRAY_NEED(stream_new);
  GPUARRAY_NEED(stream_check);
  GPUARRAY_NEED(stream_sync);
  GPUARRAY_NEED(stream_wait);
  GPUARRAY_NEED(event_record);
  GPUARRAY_NEED(event_poll);
  GPUARRAY_NEED(event_wait);
  GPUARRAY_NEED(event_elapsed);
  GPUARRAY_NEED(memory_new);
  GPUARRAY_NEED(memory_check);
  GPUARRAY_NEED(write);
  GPUARRAY_NEED(read);
  GPUARRAY_NEED(copy);
  GPUARRAY_NEED(fill);
  GPUARRAY_NEED(compiler_info);
  GPUARRAY_NEED(compile);
  GPUARRAY_NEED(module_load);
  GPUARRAY_NEED(function_get);
  GPUARRAY_NEED(launch);
  if (!(table.flags & GA_BACKEND_ADDRESSES)) GPUARRAY_NEED(memory_view);
#undef GPUARRAY_NEED
  if (!table.device_property)
    table.device_property = [](auto...) -> int { return GA_DEVSUP_ERROR; };
  if (!table.context_close) table.context_close = [](ga_context) {};
  if (!table.dialect) table.dialect = "";
  return table;
}

// Each table as it was first released. What came later is optional.
#define GPUARRAY_UP_TO(Table, field) (offsetof(Table, field) + sizeof(Table::field))
constexpr size_t least_backend_size = GPUARRAY_UP_TO(ga_backend, launch);
constexpr std::pair<std::string_view, size_t> least_table_sizes[] = {
    {GA_BLAS_TABLE, GPUARRAY_UP_TO(ga_blas_table, run)},
    {GA_COLLECTIVES_TABLE, GPUARRAY_UP_TO(ga_collectives_table, run)},
    {GA_FFT_TABLE, GPUARRAY_UP_TO(ga_fft_table, run)},
    {GA_GRAPH_TABLE, GPUARRAY_UP_TO(ga_graph_table, launch)},
    {GA_INTEROP_TABLE, GPUARRAY_UP_TO(ga_interop_table, import_free)}};
#undef GPUARRAY_UP_TO

const void *find_service(const char *name) noexcept {
  const void *table = nullptr;
  if (std::string_view(name) == GA_FRONTEND_TABLE) succeeds([&] { table = &frontend(); });
  return table;
}

ga_backend load_table(const std::string &path) {
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) fail(GA_LOAD_ERROR, "{} did not load: {}", path, dlerror());
  auto *entry = reinterpret_cast<decltype(&gpuarray_backend)>(dlsym(library, "gpuarray_backend"));
  if (!entry) fail(GA_LOAD_ERROR, "{} is no plugin: it has no entry point gpuarray_backend", path);
  const ga_backend *table = entry();
  if (!table) fail(GA_LOAD_ERROR, "{} cannot be used: its entry point gave no table", path);
  if (table->version != GA_BACKEND_VERSION || table->struct_size < least_backend_size)
    fail(GA_LOAD_ERROR,
         "{} has a table of version {} and {} bytes, and this library needs version {} and at "
         "least {} bytes; rebuild the plugin",
         path, table->version, table->struct_size, GA_BACKEND_VERSION, least_backend_size);
  if (const char *field = missing_field(*table))
    fail(GA_LOAD_ERROR, "{} has a table that lacks {}, which is not optional", path, field);
  return completed(from_plugin(table));
}

} // namespace

Plugin::Plugin(std::string name, const std::string &path) : name_(std::move(name)) {
  try {
    table_ = load_table(path);
    if (table_->take_services) table_->take_services(find_service);
  } catch (const Error &error) {
    problem_ = error;
  }
}

const ga_backend &Plugin::backend() const {
  if (!table_) throw Error(*problem_);
  return *table_;
}

const void *Plugin::padded_table(const char *name, size_t size) const {
  const void *given = backend().table ? backend().table(name) : nullptr;
  if (!given) return nullptr;
  const size_t given_size = *static_cast<const size_t *>(given);
  if (given_size >= size) return given;
  for (const auto &[table, least] : least_table_sizes)
    if (table == name && given_size < least) return nullptr;
  const std::lock_guard lock(padding_);
  const auto [padded, is_new] = padded_.try_emplace(given, size);
  if (is_new) std::memcpy(padded->second.data(), given, given_size);
  return padded->second.data();
}

void Plugin::list_devices() {
  forbid_fork();
  check(backend().platform_count(&platforms_));
  // One broken platform must not hide the devices of another.
  Error failure(GA_NODEV_ERROR, formatted("the {} driver has no devices", name_));
  std::vector<std::unique_ptr<Device>> found;
  for (unsigned platform = 0; platform < platforms_; ++platform) try {
      unsigned count = 0;
      check(backend().device_count(platform, &count));
      for (unsigned index = 0; index < count; ++index)
        found.push_back(std::make_unique<Device>(*this, ga_device{platform, index}));
    } catch (const Error &error) {
      failure = error;
    }
  if (found.empty()) throw Error(failure);
  devices_.reserve(found.size());
  for (auto &device : found) devices_.push_back(device.release());
}

const std::vector<Device *> &Plugin::devices() {
  const std::lock_guard lock(listing_);
  if (table_ && !listed_) try {
      list_devices();
    } catch (const Error &error) {
      problem_ = error;
    }
  listed_ = true;
  return devices_;
}

const std::optional<Error> &Plugin::problem() {
  devices();
  return problem_;
}

unsigned Plugin::platform_count() {
  if (const auto &error = problem(); error && error->code() != GA_NODEV_ERROR) throw Error(*error);
  return platforms_;
}

std::string own_plugin_folder() {
  return library_path ? fs::path(library_path).parent_path() / "gpuarray" : "";
}

const std::vector<std::unique_ptr<Plugin>> &plugins() { return immortal<PluginList>().list; }

std::string why_no_plugin() {
  std::string folders;
  for (const fs::path &folder : plugin_folders())
    folders += (folders.empty() ? "" : ", ") + folder.string();
  return formatted("no plugin is in the folders that were searched: {}; install the library again, "
                   "or add the plugins' folder to GPUARRAY_BACKEND_PATH",
                   folders);
}

Plugin &plugin_named(std::string_view name) {
  std::string known;
  for (const auto &plugin : plugins()) {
    if (plugin->name() == name) return *plugin;
    known += (known.empty() ? "" : ", ") + plugin->name();
  }
  if (known.empty()) fail(GA_VALUE_ERROR, "unknown backend \"{}\": {}", name, why_no_plugin());
  fail(GA_VALUE_ERROR, "unknown backend \"{}\"; the plugins that were found are: {}", name, known);
}

} // namespace ga
