#include "backends/cuda/checks.hpp"

#include "backends/cuda/headers.hpp"
#include "ptx/checks/checks.hpp"

#include <algorithm>
#include <filesystem>

namespace ga::cuda {
namespace {

bool is_users_file(std::string_view file) {
  const auto holds = [&](const std::string &folder) {
    const std::string start = std::filesystem::path(folder).lexically_normal() / "";
    return std::filesystem::path(file).lexically_normal().string().starts_with(start);
  };
  // NVRTC puts the working directory before a name that is no path.
  const auto is_called = [&](std::string_view name) {
    return file == name || file.ends_with("/" + std::string(name));
  };
  return !std::ranges::any_of(toolkit_folders(), holds) &&
         !std::ranges::any_of(built_in_headers().names, is_called) && !is_called("cluda.h") &&
         !is_called("gpuarray/view.cuh") && !is_called("<gpuarray>") &&
         !is_called("__nv_nvrtc_builtin_header.h");
}

/// A function's own variable has that function before its name.
std::string variable_name(std::string_view symbol) {
  const std::string name = demangled(std::string(symbol));
  const size_t scope = name.rfind("::");
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

} // namespace

std::string checked_ptx(std::string_view ptx, std::span<KernelEntry> kernels, LinkOptions &options,
                        const ga_sink &sink) {
  ptx::CheckRequest request{{}, is_users_file, variable_name};
  for (const KernelEntry &kernel : kernels) {
    ptx::KernelToCheck &wanted = request.kernels.emplace_back();
    for (const KernelParam &param : kernel.params) wanted.has_bounds.push_back(is_pointer(param));
    if (kernel.attributes) wanted.most_threads = kernel.attributes->max_threads;
  }
  ptx::CheckedPtx checked = ptx::with_checks(ptx, request);
  for (size_t i = 0; i < kernels.size(); ++i) {
    kernels[i].checks = checked.kernels[i].checks;
    kernels[i].problem = checked.kernels[i].problem;
  }
  for (const std::string &text : checked.texts) sink.text(sink.self, text.c_str());
  const auto is_limit = [](const std::string &option) { return option.starts_with("-maxrreg"); };
  if (checked.function_registers != 0 && std::ranges::none_of(options.assembling, is_limit))
    options.assembling.push_back(fmt::format("-maxrregcount={}", checked.function_registers));
  return std::move(checked.text);
}

} // namespace ga::cuda
