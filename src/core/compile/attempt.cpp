#include "core/compile/attempt.hpp"

#include "core/compile/members.hpp"

#include <shared_mutex>

namespace ga {
namespace {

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

/// Headers come first, and the last of them before those that include it.
std::vector<std::string> likely_members_of(const Unit &unit) {
  std::vector<std::string_view> texts;
  for (const UnitFile &file : unit.files)
    if (file.is_users) texts.insert(texts.begin(), file.text);
  return find_struct_members(texts);
}

} // namespace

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
  std::vector<ga_known_type> known_types = source.known_types;
  known_types.emplace_back();

  if (source.checks) flags |= GA_BUILD_CHECKED;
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
                         likely_members.get(),
                         known_types.data()};
  Attempt made;
  BinarySink sink(made.binary);
  made.code = linker ? linker->compile(&request, source.name, sink.get())
                     : backend.compile(&request, sink.get());
  if (made.code != GA_NO_ERROR) made.message = backend.error();
  sink.finish();
  made.binary.log = unit.with_real_places(std::move(made.binary.log));
  return made;
}

} // namespace ga
