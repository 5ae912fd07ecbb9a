#include "core/compile/compact_views.hpp"

#include <algorithm>

namespace ga {
namespace {

bool has_strides(const Signature &kernel) {
  return kernel.problem.empty() &&
         std::ranges::any_of(kernel.params, [](const Param &param) { return param.rank() != 0; });
}

} // namespace

std::vector<Unit> with_compact_views(const Binary &first, std::span<const Unit> units) {
  if (std::ranges::none_of(first.kernels, has_strides)) return {};
  constexpr std::string_view setting = "#define __GA_COMPACT_VIEWS 0";
  std::vector<Unit> changed(units.begin(), units.end());
  bool is_found = false;
  for (Unit &unit : changed)
    for (UnitFile &file : unit.files)
      if (const size_t at = file.text.find(setting); at != std::string::npos) {
        file.text[at + setting.size() - 1] = '1';
        is_found = true;
      }
  if (!is_found) changed.clear();
  return changed;
}

void adopt_compact_build(Binary &first, Binary second) {
  const bool is_alike = first.texts == second.texts && first.storage == second.storage;
  for (Signature &kernel : first.kernels) {
    const auto twin = std::ranges::find(second.kernels, kernel.symbol, &Signature::symbol);
    kernel.has_compact_form = is_alike && has_strides(kernel) && twin != second.kernels.end() &&
                              twin->problem.empty() && twin->translated == kernel.translated &&
                              twin->attributes.shared_bytes == kernel.attributes.shared_bytes;
  }
  const bool is_used = std::ranges::any_of(first.kernels, &Signature::has_compact_form);
  first.compact_image = is_used ? std::move(second.image) : "";
}

} // namespace ga
