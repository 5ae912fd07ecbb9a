#include "core/compile/build.hpp"

#include "core/compile/dialect.hpp"
#include "core/compile/includes.hpp"
#include "core/compile/language.hpp"
#include "core/compile/linker.hpp"
#include "core/compile/memory_cache.hpp"
#include "core/compile/translation.hpp"
#include "core/device/trace.hpp"
#include "core/digest.hpp"
#include "core/process.hpp"

#include <span>

namespace ga {
namespace {

/// Raise it when the library would make another binary or signature from the same input.
constexpr int build_revision = 11;

const char *identity_of_compiler(const Target &target) {
  const char *compiler = nullptr;
  const char *const *compiler_dirs = nullptr;
  target.plugin->check(target.plugin->backend().compiler_info(&compiler, &compiler_dirs));
  return compiler;
}

std::string build_key(const Target &target, const char *compiler, const Source &source,
                      std::span<const Unit> units) {
  std::string all;
  const auto add = [&](std::string_view part) { all += formatted("{}:{}", part.size(), part); };
  add(formatted("{} {} {} {} {}", build_revision, source.debug, source.is_late_instance,
                source.options.size(), source.instances.size()));
  if (source.checks) add("checked");
  // Clang adds the checks to OpenCL C.
  if (source.checks && target.plugin->backend().language == GA_USE_OPENCL)
    add(identity_of_compiler(translation_target()));
  add(target.plugin->name());
  add(target.info->architecture);
  add(compiler);
  add(additions_identity());
  for (const std::string &option : source.options) add(option);
  for (const std::string &instance : source.instances) add(instance);
  for (const Unit &unit : units) {
    if (&unit != units.data()) add("link");
    for (const UnitFile &file : unit.files) add(digest(file.text));
  }
  return digest(all);
}

/// What a target's own compiler needs to be given a source.
struct Input {
  Input(const Target &target, const Source &source) {
    const ga_backend &backend = target.plugin->backend();
    target.plugin->check(backend.compiler_info(&compiler, &compiler_dirs));
    units = resolve_parts(source, backend.dialect, compiler_dirs, backend.own_header);
  }

  const char *compiler = nullptr;
  const char *const *compiler_dirs = nullptr;
  std::vector<Unit> units;
};

/// `load` is empty where there is no device. `name` is for the trace, from `start` on.
SharedBinary cached(const std::string &key, const DiskCache &disk,
                    const std::function<Binary()> &compile, const Loader &load,
                    const std::string &name, double start) {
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
    auto made = std::make_shared<const Binary>(compile());
    disk.store(*made);
    return made;
  };
  SharedBinary binary = cache.get(key, make);
  trace_host({"build", (binary->kernels.size() == 1 ? binary->kernels[0].name : name).c_str()},
             start);
  for (;; binary = cache.get(key, make)) try {
      if (load) load(binary);
      return binary;
    } catch (const Error &error) {
      // A driver can change in ways that its version does not show.
      if (is_fresh || error.code() == GA_MEMORY_ERROR) throw;
      was_refused = true;
      cache.forget(binary);
    }
}

bool takes_opencl(const Target &target) {
  return target.plugin->backend().language == GA_USE_OPENCL;
}

SharedBinary build_by_translating(const Target &target, const Source &source, const DiskCache &disk,
                                  const Loader &load) {
  const SharedBinary translation = build(translation_target(), source, disk);
  return build_translation(target, *translation, source.debug, disk, load);
}

} // namespace

SharedBinary build(const Target &target, const Source &source, const DiskCache &disk,
                   const Loader &load) {
  const double start = trace_clock();
  if (source.language == GA_USE_CUDA && takes_opencl(target))
    return build_by_translating(target, source, disk, load);
  if (source.language != 0 && source.language != target.plugin->backend().language)
    fail(GA_DEVSUP_ERROR, "{} does not take {}",
         target.context ? target.context->device().id() : "this target",
         source.language == GA_USE_CUDA ? "CUDA C++" : "OpenCL C");
  const Input input(target, source);
  const Guess guess =
      source.language == 0 && takes_opencl(target) ? guess_language(input.units) : Guess::own;
  if (guess == Guess::cuda || (guess == Guess::either && !source.instances.empty()))
    return build_by_translating(target, source, disk, load);
  const std::string key = build_key(target, input.compiler, source, input.units);
  const auto make = [&] {
    std::vector<Unit> units = with_additions(input.units);
    if (takes_opencl(target)) units = with_long_long_of_64_bits(std::move(units));
    return compile(target, source, units, input.compiler_dirs, key);
  };
  try {
    return cached(key, disk, make, target.context ? load : Loader(), source.name, start);
  } catch (const CompileError &) {
    SharedBinary binary;
    if (guess == Guess::either &&
        succeeds([&] { binary = build_by_translating(target, source, disk, load); }))
      return binary;
    throw;
  }
}

SharedBinary build_translation(const Target &target, const Binary &translation, bool debug,
                               const DiskCache &disk, const Loader &load) {
  const double start = trace_clock();
  Source source;
  source.debug = debug;
  source.options = {translation.key};
  const std::string key = build_key(target, identity_of_compiler(target), source, {});
  const auto make = [&] {
    Binary binary = compile_translation(target, translation, debug);
    binary.key = key;
    return binary;
  };
  return cached(key, disk, make, target.context ? load : Loader(), "a translation", start);
}

bool has_templates(const Target &target, const Source &source) {
  if (target.plugin->backend().flags & GA_BACKEND_TEMPLATES) return true;
  if (!takes_opencl(target) || source.language != 0)
    return takes_opencl(target) && source.language == GA_USE_CUDA;
  return guess_language(Input(target, source).units) != Guess::own;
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
