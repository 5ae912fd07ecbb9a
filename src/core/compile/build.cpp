#include "core/compile/build.hpp"

#include "core/compile/binary_file.hpp"
#include "core/compile/declarations.hpp"
#include "core/compile/host_code.hpp"
#include "core/compile/identity.hpp"
#include "core/compile/includes.hpp"
#include "core/compile/linker.hpp"
#include "core/compile/members.hpp"
#include "core/device/trace.hpp"
#include "core/process.hpp"

#include <algorithm>
#include <future>
#include <list>
#include <span>

namespace ga {
namespace {

using SharedBinary = std::shared_ptr<const Binary>;

/// Raise it when the library would make another binary or signature from the same input.
constexpr int build_revision = 9;

class MemoryCache {
public:
  std::atomic<size_t> hits{0};
  std::atomic<size_t> disk_hits{0};
  std::atomic<size_t> compiles{0};

  /// A failure reaches those who wait for it, and is not kept.
  template <class Make>
  SharedBinary get(const std::string &key, Make make) {
    std::promise<SharedBinary> promise;
    std::list<SharedBinary> node(1);
    std::unique_lock lock(mutex_);
    const auto [found, is_new] = entries_.try_emplace(key, Entry{promise.get_future(), {}});
    Entry &entry = found->second;
    if (!is_new) {
      ++hits;
      if (entry.place) recent_.splice(recent_.begin(), recent_, *entry.place);
      const auto result = entry.result;
      lock.unlock();
      return result.get();
    }
    lock.unlock();
    try {
      node.front() = make();
    } catch (...) {
      lock.lock();
      entries_.erase(key);
      promise.set_exception(std::current_exception());
      throw;
    }
    SharedBinary binary = node.front();
    promise.set_value(binary);
    lock.lock();
    recent_.splice(recent_.begin(), node);
    entry.place = recent_.begin();
    bytes_ += weight(*binary);
    shrink_to(limit);
    return binary;
  }

  void forget(const SharedBinary &binary) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(binary->key);
    if (found == entries_.end()) return;
    const auto place = found->second.place;
    if (!place || **place != binary) return;
    bytes_ -= weight(*binary);
    recent_.erase(*place);
    entries_.erase(found);
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    shrink_to(0);
  }

private:
  static constexpr size_t limit = size_t{128} << 20;

  struct Entry {
    std::shared_future<SharedBinary> result;
    std::optional<std::list<SharedBinary>::iterator> place; ///< Empty while it is in flight.
  };

  static size_t weight(const Binary &binary) {
    return sizeof binary + binary.image.size() + binary.log.size();
  }

  void shrink_to(size_t bytes) {
    for (; bytes_ > bytes; recent_.pop_back()) {
      bytes_ -= weight(*recent_.back());
      entries_.erase(recent_.back()->key);
    }
  }

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::list<SharedBinary> recent_;
  size_t bytes_ = 0;
};

std::string build_key(const Target &target, const char *compiler, const Source &source,
                      std::span<const Unit> units) {
  std::string all;
  const auto add = [&](std::string_view part) { all += formatted("{}:{}", part.size(), part); };
  add(formatted("{} {} {} {} {}", build_revision, source.debug, source.is_late_instance,
                source.options.size(), source.instances.size()));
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

/// Strings, and the list of them that C takes.
class TextList {
public:
  TextList() = default;
  explicit TextList(std::vector<std::string> texts) : texts_(std::move(texts)) {}
  void add(std::string text) { texts_.push_back(std::move(text)); }
  const char *const *get() {
    for (const std::string &text : texts_) pointers_.push_back(text.c_str());
    pointers_.push_back(nullptr);
    return pointers_.data();
  }

private:
  std::vector<std::string> texts_;
  std::vector<const char *> pointers_;
};

std::string_view first_error(std::string_view log) {
  size_t at = log.find("error:");
  if (at == std::string_view::npos) at = log.find("error");
  if (at == std::string_view::npos) at = 0;
  log.remove_prefix(log.rfind('\n', at) + 1);
  return log.substr(0, log.find('\n'));
}

void name_params(Binary &binary, const std::vector<Declaration> &declarations) {
  for (Signature &kernel : binary.kernels) {
    const auto names = param_names(declarations, kernel.name, kernel.params.size());
    for (size_t i = 0; i < names.size(); ++i)
      if (kernel.params[i].name.empty()) kernel.params[i].name = names[i];
  }
}

void check_param_count(std::string_view kernel, size_t count) {
  if (count > max_params)
    fail(GA_XLARGE_ERROR, "{} has {} parameters, which is over the limit of {}", kernel, count,
         max_params);
}

void check_param_limits(const Signature &kernel) {
  check_param_count(kernel.name, kernel.params.size());
  if (kernel.packed_size > max_param_bytes)
    fail(GA_XLARGE_ERROR, "the parameters of {} are larger than the limit of {} bytes", kernel.name,
         max_param_bytes);
}

/// Headers come first, and the last of them before those that include it.
std::vector<std::string> likely_members_of(const Unit &unit) {
  std::vector<std::string_view> texts;
  for (const UnitFile &file : unit.files)
    if (file.is_users) texts.insert(texts.begin(), file.text);
  return find_struct_members(texts);
}

/// One run of a backend's compiler.
struct Attempt {
  Binary binary;
  int code = GA_NO_ERROR;
  std::string message;       ///< The backend's, after a failure.
  bool has_compiled = false; ///< A failure is the linker's.

  bool is_refused() const { return code == GA_IMPL_ERROR && !binary.log.empty() && !has_compiled; }
};

Attempt attempt(const Target &target, const Source &source, const Unit &files,
                std::vector<std::string> likely, size_t flags, Linker *linker) {
  const ga_backend &backend = target.plugin->backend();
  const bool joins = (backend.flags & GA_BACKEND_JOINS_SOURCES) && !(flags & GA_BUILD_DEVICE_CODE);
  const auto joined = joins ? files.joined() : std::nullopt;
  const Unit &unit = joined ? *joined : files;
  TextList header_names;
  TextList headers;
  for (size_t file = 1; file < unit.files.size(); ++file) {
    header_names.add(Unit::header_name(file));
    headers.add(unit.files[file].text);
  }
  const std::string source_name = Unit::header_name(0);
  TextList likely_kernels(std::move(likely));
  TextList likely_members(likely_members_of(files));
  TextList options(source.options);
  TextList instances(source.instances);

  std::shared_lock<std::shared_mutex> alive;
  if (target.context) alive = target.context->keep_alive();
  const ga_build request{sizeof request,
                         target.context ? target.context->native() : nullptr,
                         target.info->architecture,
                         source_name.c_str(),
                         unit.files[0].text.c_str(),
                         header_names.get(),
                         headers.get(),
                         options.get(),
                         instances.get(),
                         likely_kernels.get(),
                         source.debug,
                         flags | (source.is_late_instance ? GA_BUILD_USED_VARIABLES : 0),
                         likely_members.get()};
  Attempt made;
  BinarySink sink(made.binary);
  made.code = linker ? linker->compile(&request, source.name, sink.get())
                     : backend.compile(&request, sink.get());
  if (made.code != GA_NO_ERROR) made.message = backend.error();
  sink.finish();
  made.binary.log = unit.with_real_places(std::move(made.binary.log));
  return made;
}

std::vector<Declaration> declarations_in(std::span<const Unit> units) {
  std::vector<Declaration> declarations;
  for (const Unit &unit : units)
    for (const UnitFile &file : unit.files)
      if (file.is_users)
        for (Declaration &found : find_kernel_declarations(file.text))
          declarations.push_back(std::move(found));
  return declarations;
}

enum class Form { whole, without_host_code };

Attempt attempt_part(const Target &target, const Source &source, const Unit &unit, Form form,
                     Linker *linker) {
  std::vector<std::string> likely;
  for (const Declaration &found : declarations_in({&unit, 1}))
    if (!found.is_template && (found.has_body || !linker)) likely.push_back(found.name);
  if (form == Form::whole) return attempt(target, source, unit, likely, 0, linker);
  DeviceCode code = without_host_code(source, unit);
  if (source.is_late_instance) code.launched.clear();
  code.launched.insert(code.launched.end(), likely.begin(), likely.end());
  return attempt(target, source, code.unit, code.launched, GA_BUILD_DEVICE_CODE, linker);
}

/// All sources take one form, since the forms' macros differ, and with them perhaps a layout.
Attempt attempt_form(const Target &target, const Source &source, std::span<const Unit> units,
                     Form form) {
  if (units.size() == 1) return attempt_part(target, source, units[0], form, nullptr);
  Linker linker(*target.plugin, units.size());
  const auto instances = share_instances(source.instances, units);
  Attempt made;
  for (size_t index = 0; index < units.size(); ++index) {
    Source part = part_of(source, index);
    part.instances = instances[index];
    Attempt compiled = attempt_part(target, part, units[index], form, &linker);
    if (compiled.code != GA_NO_ERROR) return compiled;
    made.binary.log += compiled.binary.log;
  }
  std::shared_lock<std::shared_mutex> alive;
  if (target.context) alive = target.context->keep_alive();
  BinarySink sink(made.binary);
  made.has_compiled = true;
  made.code = linker.link(sink.get());
  if (made.code != GA_NO_ERROR) made.message = target.plugin->backend().error();
  sink.finish();
  return made;
}

/// A source that compiles as it is stays as it is. If it compiles in neither form, the errors that
/// count are those without its host code.
Attempt attempt_both_forms(const Target &target, const Source &source,
                           std::span<const Unit> units) {
  const auto whole = [&] { return attempt_form(target, source, units, Form::whole); };
  if (!(target.plugin->backend().flags & GA_BACKEND_DEVICE_CODE)) return whole();
  const bool has_host_code = std::ranges::any_of(
      units, [&](const Unit &unit) { return has_plain_host_code(source, unit); });
  if (!has_host_code)
    if (Attempt made = whole(); !made.is_refused()) return made;
  Attempt made = attempt_form(target, source, units, Form::without_host_code);
  if (has_host_code && made.is_refused())
    if (Attempt other = whole(); other.code == GA_NO_ERROR) return other;
  return made;
}

Binary compile(const Target &target, const Source &source, std::span<const Unit> units,
               const char *const *compiler_dirs, const std::string &key) {
  const std::vector<Declaration> declarations = declarations_in(units);
  // A compiler may take minutes over such a kernel.
  for (const Declaration &found : declarations) check_param_count(found.name, found.params.size());
  auto [binary, code, message, has_compiled] = attempt_both_forms(target, source, units);
  // Warnings say nothing of a linker that is missing.
  if (code == GA_LOAD_ERROR) binary.log.clear();
  if (code != GA_NO_ERROR)
    throw CompileError(code,
                       formatted("{} did not build: {}", source.name,
                                 binary.log.empty() ? message : first_error(binary.log)),
                       binary.log.empty() ? message : binary.log);
  binary.key = key;
  binary.identity = units.size() == 1 ? code_identity(source, units[0], compiler_dirs)
                                      : linked_identity(source, units);
  binary.backend = target.plugin->name();
  binary.architecture = target.info->architecture;
  for (const Signature &kernel : binary.kernels) check_param_limits(kernel);
  name_params(binary, declarations);
  return std::move(binary);
}

} // namespace

Target Target::of(Context &context) {
  // A device is never destroyed, so its facts need no owner.
  return {&context.device().plugin(), {std::shared_ptr<void>(), &context.info()}, Ref(&context)};
}

Target Target::named(const std::string &architecture) {
  const auto info = std::make_shared<ga_device_info>();
  info->struct_size = sizeof *info;
  for (const auto &plugin : plugins()) {
    if (!plugin->is_loaded() || !plugin->backend().target_info) continue;
    const int code = plugin->backend().target_info(architecture.c_str(), info.get());
    if (code == GA_NODEV_ERROR) continue;
    plugin->check(code);
    return {plugin.get(), info, {}};
  }
  fail(GA_VALUE_ERROR, "no backend knows the target \"{}\"; those of CUDA look like sm_90",
       architecture);
}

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
