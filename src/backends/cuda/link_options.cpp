#include "backends/cuda/link_options.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace ga::cuda {
namespace {

class NvrtcOptions {
public:
  explicit NvrtcOptions(const std::vector<std::string> &options) : options_(options) {}

  /// One for each use of the option. The names have no dashes before them.
  std::vector<std::string> values(std::initializer_list<std::string_view> names) const {
    std::vector<std::string> found;
    for (size_t i = 0; i < options_.size(); ++i) {
      std::string_view option = options_[i];
      option.remove_prefix(std::min(option.find_first_not_of('-'), option.size()));
      const size_t end = option.find_first_of("= ");
      if (std::ranges::count(names, option.substr(0, end)) == 0) continue;
      if (end != option.npos)
        found.emplace_back(option.substr(end + 1));
      else
        found.push_back(i + 1 < options_.size() ? options_[i + 1] : "");
    }
    return found;
  }

  std::optional<std::string> last(std::initializer_list<std::string_view> names) const {
    const std::vector<std::string> all = values(names);
    return all.empty() ? std::nullopt : std::optional(all.back());
  }

  std::string bit(std::string_view name, bool otherwise) const {
    return last({name}).value_or(otherwise ? "true" : "false") == "true" ? "1" : "0";
  }

private:
  const std::vector<std::string> &options_;
};

} // namespace

LinkOptions link_options(const std::vector<std::string> &nvrtc_options) {
  const NvrtcOptions given(nvrtc_options);
  const std::string architecture = given.last({"arch", "gpu-architecture"}).value_or("");
  std::vector<std::string> both{"-arch=sm_" + architecture.substr(architecture.find('_') + 1)};
  if (given.last({"G", "device-debug"}))
    both.emplace_back("-g");
  else if (given.last({"lineinfo", "generate-line-info"}))
    both.emplace_back("-lineinfo");
  if (const auto most = given.last({"maxrregcount"})) both.push_back("-maxrregcount=" + *most);

  LinkOptions options{both, both, architecture.starts_with("compute_")};
  const bool is_fast = given.last({"use_fast_math"}).has_value();
  options.optimising.insert(options.optimising.end(),
                            {"-lto", "-ptx", "-ftz=" + given.bit("ftz", is_fast),
                             "-prec-div=" + given.bit("prec-div", !is_fast),
                             "-prec-sqrt=" + given.bit("prec-sqrt", !is_fast),
                             "-fma=" + given.bit("fmad", true)});
  options.assembling.emplace_back("-verbose");
  if (given.bit("fmad", true) == "0") options.assembling.emplace_back("-Xptxas=--fmad=false");
  for (const std::string &option : given.values({"Xptxas", "ptxas-options"}))
    options.assembling.push_back("-Xptxas=" + option);
  return options;
}

} // namespace ga::cuda
