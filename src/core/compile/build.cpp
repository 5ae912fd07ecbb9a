#include "core/compile/build.hpp"

#include "core/compile/includes.hpp"
#include "core/compile/linker.hpp"
#include "core/compile/memory_cache.hpp"
#include "core/device/trace.hpp"
#include "core/digest.hpp"
#include "core/process.hpp"

#include <span>

namespace ga {
namespace {

/// Raise it when the library would make another binary or signature from the same input.
constexpr int build_revision = 10;

std::string build_key(const Target &target, const char *compiler, const Source &source,
                      std::span<const Unit> units) {
  std::string all;
  const auto add = [&](std::string_view part) { all += formatted("{}:{}", part.size(), part); };
  add(formatted("{} {} {} {} {}", build_revision, source.debug, source.is_late_instance,
                source.options.size(), source.instances.size()));
  if (source.checks) add("checked");
  add(target.plugin->name());
  add(target.info->architecture);
  add(compiler);
  for (const std::string &option : source.options) add(option);
  for (const std::string &instance : source.instances) add(instance);
  for (const Unit &unit : units) {
    if (&unit != units.data()) add("link");
    for (const UnitFile &file : unit.files) add(digest(file.text));
  }
  return digest(all);
}

} // namespace

SharedBinary build(const Target &target, const Source &source, const DiskCache &disk,
                   const Loader &load) {
  const double start = trace_clock();
  const ga_backend &backend = target.plugin->backend();
  const char *compiler = nullptr;
  const char *const *compiler_dirs = nullptr;
  target.plugin->check(backend.compiler_info(&compiler, &compiler_dirs));
  const auto units = resolve_parts(source, backend.dialect, compiler_dirs, backend.own_header);
  const std::string key = build_key(target, compiler, source, units);
  auto &cache = immortal<MemoryCache>();
  bool was_refused = false;
  bool is_fresh = false;
  const auto make = [&] {
    if (auto stored = was_refused ? std::nullopt : disk.load(key)) {
      ++cache.disk_hits;
      return std::make_shared<const Binary>(std::move(*stored));
    }
    ++cache.compiles;
    is_fresh = true;
    auto made = std::make_shared<const Binary>(compile(target, source, units, compiler_dirs, key));
    disk.store(*made);
    return made;
  };
  SharedBinary binary = cache.get(key, make);
  const std::string &name = binary->kernels.size() == 1 ? binary->kernels[0].name : source.name;
  trace_host({"build", name.c_str()}, start);
  for (;; binary = cache.get(key, make)) try {
      if (target.context && load) load(binary);
      return binary;
    } catch (const Error &error) {
      // A driver can change in ways that its version does not show.
      if (is_fresh || error.code() == GA_MEMORY_ERROR) throw;
      was_refused = true;
      cache.forget(binary);
    }
}

gpucache_info cache_info() {
  thread_local std::string path;
  const DiskCache disk;
  const auto &memory = immortal<MemoryCache>();
  const auto entries = disk.entries();
  size_t bytes = 0;
  for (const auto &entry : entries) bytes += entry.size;
  path = disk.folder();
  return {0,           path.c_str(),     entries.size(), bytes, disk.limit(),
          memory.hits, memory.disk_hits, memory.compiles};
}

void clear_caches() {
  immortal<MemoryCache>().clear();
  DiskCache().clear();
}

} // namespace ga
