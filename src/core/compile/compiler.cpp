#include "core/compile/compiler.hpp"

#include "core/compile/attempt.hpp"
#include "core/compile/compact_views.hpp"
#include "core/compile/declarations.hpp"
#include "core/compile/dialect.hpp"
#include "core/compile/host_code.hpp"
#include "core/compile/identity.hpp"
#include "core/compile/linker.hpp"

#include <algorithm>
#include <shared_mutex>

namespace ga {
namespace {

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

Attempt attempt_both_dialects(const Target &target, const Source &source,
                              std::span<const Unit> units) {
  Attempt made = attempt_both_forms(target, source, units);
  if (const auto bare = made.is_refused() ? without_additions(units) : std::nullopt)
    if (Attempt other = attempt_both_forms(target, source, *bare); other.code == GA_NO_ERROR)
      return other;
  return made;
}

void add_compact_build(const Target &target, const Source &source, std::span<const Unit> units,
                       Binary &binary) {
  const std::vector<Unit> compact = with_compact_views(binary, units);
  if (compact.empty()) return;
  Attempt made = attempt_both_dialects(target, source, compact);
  if (made.code == GA_NO_ERROR)
    adopt_compact_build(binary, std::move(made.binary));
  else if (made.code != GA_IMPL_ERROR)
    fail(made.code, "{} did not build: {}", source.name, made.message);
}

} // namespace

Binary compile(const Target &target, const Source &source, std::span<const Unit> units,
               const char *const *compiler_dirs, const std::string &key) {
  const std::vector<Declaration> declarations = declarations_in(units);
  // A compiler may take minutes over such a kernel.
  for (const Declaration &found : declarations) check_param_count(found.name, found.params.size());
  auto [binary, code, message, has_compiled] = attempt_both_dialects(target, source, units);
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
  if (!source.checks && !source.debug) add_compact_build(target, source, units, binary);
  return std::move(binary);
}

} // namespace ga
