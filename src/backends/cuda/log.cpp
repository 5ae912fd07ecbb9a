#include "backends/cuda/log.hpp"

#include "backends/cuda/headers.hpp"
#include "backends/cuda/signature.hpp"

#include <algorithm>
#include <array>

namespace ga::cuda {
namespace {

/// Such as that libcu++ defines INFINITY again. To nvcc these are system headers, and it is silent.
bool is_toolkits_warning(std::string_view entry) {
  const auto is_within = [&](const std::string &folder) { return entry.starts_with(folder + '/'); };
  return std::ranges::any_of(toolkit_folders(), is_within) &&
         entry.find("): warning #") < entry.find('\n') &&
         entry.find(GA_HOST_FUNCTION) == entry.npos;
}

/// The core marks host functions as deprecated, since nothing else has a call reported at its line.
/// As with nvcc, a call from code that is never used is only a warning.
std::string with_host_call_named(std::string entry, bool has_failed) {
  constexpr std::string_view mark = "was declared deprecated (\"" GA_HOST_FUNCTION "\")";
  const size_t at = entry.find(mark);
  if (at == entry.npos) return entry;
  entry.replace(at, mark.size(), "is host code, which a kernel cannot call; mark it __device__");
  if (const size_t start = entry.rfind("): warning", at); has_failed && start != entry.npos)
    entry.replace(start, entry.find(':', start + 2) - start, "): error");
  return entry;
}

/// The second form is the core's message.
bool lacks_cccl(std::string_view log) {
  for (const std::string start : {"cannot open source file \"", "the include file "})
    for (const char *folder : {"cub/", "cuda/", "nv/", "thrust/"})
      if (log.find(start + folder) != log.npos) return true;
  return false;
}

} // namespace

std::string with_source_names(std::string log) {
  for (size_t at = 0; (at = log.find("'_Z", at)) != log.npos;) {
    ++at;
    const size_t size = log.find('\'', at) - at;
    log.replace(at, size, demangled(log.substr(at, size)));
  }
  return log;
}

bool misses_device_runtime(std::string_view log) {
  return std::ranges::any_of(std::array{"device-side kernel launch", "identifier \"cuda",
                                        "function \"cuda", "extern function 'cuda",
                                        "extern function '__cuda", "separate compilation mode"},
                             [&](std::string_view mark) { return log.find(mark) != log.npos; });
}

std::string tidy_log(std::string_view log, bool has_failed) {
  std::string tidy;
  while (!log.empty()) {
    const size_t gap = log.find("\n\n");
    const std::string_view entry = log.substr(0, gap == log.npos ? gap : gap + 2);
    log.remove_prefix(entry.size());
    const bool is_stray_remark = entry.starts_with("Remark: ") && tidy.find("warning") == tidy.npos;
    if (!is_stray_remark && !is_toolkits_warning(entry))
      tidy += with_host_call_named(std::string(entry), has_failed);
  }
  if (has_failed && lacks_cccl(tidy))
    tidy += "libcu++, CUB and Thrust come with the CUDA toolkit, or with pip install "
            "nvidia-cuda-cccl (nvidia-cuda-cccl-cu12 for CUDA 12).\n";
  if (tidy.find("Unresolved extern function") != tidy.npos)
    tidy = with_source_names(tidy) + "Define the function, or link the source that does.\n";
  return tidy.find_first_not_of('\n') == tidy.npos ? "" : tidy;
}

} // namespace ga::cuda
