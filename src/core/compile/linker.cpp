#include "core/compile/linker.hpp"

#include "core/compile/declarations.hpp"

#include <map>
#include <string_view>

namespace ga {
namespace {

/// "scale" for "ns::scale <float>".
std::string template_name(std::string_view kernel) {
  kernel = kernel.substr(0, kernel.find('<'));
  std::string name(kernel.substr(kernel.rfind(':') + 1));
  std::erase(name, ' ');
  return name;
}

} // namespace

std::vector<std::vector<std::string>> share_instances(const std::vector<std::string> &instances,
                                                      std::span<const Unit> units) {
  std::map<std::string, size_t> homes;
  for (size_t index = 0; index < units.size() && !instances.empty(); ++index)
    for (const UnitFile &file : units[index].files)
      for (const Declaration &found : find_kernel_declarations(file.text))
        if (found.has_body) homes.try_emplace(template_name(found.name), index);
  std::vector<std::vector<std::string>> shares(units.size());
  for (const std::string &instance : instances) {
    const auto home = homes.find(template_name(instance));
    shares[home == homes.end() ? 0 : home->second].push_back(instance);
  }
  return shares;
}

Linker::Linker(const Plugin &plugin, size_t source_count)
    : table_(plugin.table<ga_link_table>(GA_LINK_TABLE)) {
  if (!table_ || !table_->link)
    fail(GA_DEVSUP_ERROR, "the {} backend cannot link sources; #include one in the other",
         plugin.name());
  objects_.reserve(source_count);
}

Linker::~Linker() {
  for (ga_object object : objects_) table_->object_free(object);
}

int Linker::compile(const ga_build *build, const std::string &name, const ga_sink *sink) {
  ga_object object = nullptr;
  const int code = table_->compile(build, name.c_str(), sink, &object);
  if (code == GA_NO_ERROR) objects_.push_back(object);
  return code;
}

int Linker::link(const ga_sink *sink) const {
  return table_->link(objects_.data(), objects_.size(), sink);
}

} // namespace ga
