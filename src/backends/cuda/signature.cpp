#include "backends/cuda/signature.hpp"

#include "backends/entry.hpp"

namespace ga::cuda {
namespace {

using plugin::is_triple;
using plugin::remove_suffix;
using plugin::split_last_list;

/// Or point to one. An enum's name looks the same.
bool may_be_struct(std::string_view type) {
  if (!remove_suffix(type, "*")) remove_suffix(type, "&");
  remove_suffix(type, " volatile");
  remove_suffix(type, " const");
  return type != "void" && !type.ends_with('*') && typecode_of(type) == GA_OPAQUE &&
         !is_triple(type);
}

} // namespace

bool take_types_from_symbol(KernelEntry &kernel) {
  const std::string text = demangled(kernel.symbol);
  if (!text.ends_with(')')) return false;
  const auto [name, types] = split_last_list(text);
  if (types.size() != kernel.params.size()) return false;
  bool is_complete = true;
  for (size_t i = 0; i < types.size(); ++i) {
    KernelParam param = kernel.params[i];
    plugin::set_type(param, types[i], types[i]);
    // In a template's symbol, a member type such as Traits<float>::pointer is not resolved.
    const bool is_unresolved =
        name.ends_with('>') && (param.type.find("::") != std::string::npos ||
                                param.type.find("decltype") != std::string::npos);
    is_complete &= !is_unresolved && !may_be_struct(param.type);
    if (!is_unresolved || param.type.ends_with('*')) kernel.params[i] = std::move(param);
  }
  return is_complete;
}

std::string probe_expression(const std::string &kernel) {
  return fmt::format("__ga_probe<decltype(__ga_describe(&{}))>", kernel);
}

std::vector<KernelParam> probed_params(const std::string &lowered) {
  const std::string name = source_name(lowered);
  std::vector<KernelParam> params;
  for (const std::string_view param : split_last_list(split_last_list(name).second.at(0)).second) {
    const auto facts = split_last_list(param).second;
    params.push_back({std::stoul(std::string(facts.at(2))), std::stoul(std::string(facts.at(3)))});
    plugin::set_type(params.back(), facts[0], facts[1]);
  }
  return params;
}

void report_kernel(const KernelEntry &kernel, const ga_sink &sink) {
  const auto &block = kernel.required_block;
  const ga_kernel_info info{sizeof info,
                            kernel.name.c_str(),
                            kernel.symbol.c_str(),
                            kernel.problem.empty() ? nullptr : kernel.problem.c_str(),
                            {block[0], block[1], block[2]},
                            kernel.attributes ? &*kernel.attributes : nullptr,
                            kernel.merging,
                            kernel.reach,
                            kernel.traffic,
                            kernel.unwritten,
                            kernel.checks};
  sink.kernel(sink.self, &info);
  for (const KernelParam &param : kernel.params) report_param(param, sink);
}

} // namespace ga::cuda
