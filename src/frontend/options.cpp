#include "frontend/options.hpp"

#include "backends/entry.hpp"

#include <algorithm>
#include <array>

namespace ga::frontend {
namespace {

/// They choose a GPU, tune code for one, or allow what is allowed or no more than a licence here.
constexpr std::array idle_options{"G",
                                  "O0",
                                  "O1",
                                  "O2",
                                  "O3",
                                  "Xptxas",
                                  "arch",
                                  "dc",
                                  "device-c",
                                  "device-debug",
                                  "device-int128",
                                  "diag-error",
                                  "diag-suppress",
                                  "diag-warn",
                                  "dlink-time-opt",
                                  "dlto",
                                  "dopt",
                                  "expt-extended-lambda",
                                  "expt-relaxed-constexpr",
                                  "extended-lambda",
                                  "extra-device-vectorization",
                                  "ftz",
                                  "generate-line-info",
                                  "gpu-architecture",
                                  "lineinfo",
                                  "maxrregcount",
                                  "minimal",
                                  "prec-div",
                                  "prec-sqrt",
                                  "ptxas-options",
                                  "rdc",
                                  "relocatable-device-code",
                                  "restrict",
                                  "use_fast_math"};

constexpr std::array standards{"c++11", "c++14", "c++17", "c++20"};

/// Those that change what a source means.
constexpr std::array opencl_options{"-cl-fast-relaxed-math", "-cl-single-precision-constant",
                                    "-cl-std=CL1.1", "-cl-std=CL2.0", "-cl-std=CL3.0"};

template <class List>
bool has(const List &list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

void add_option(std::string_view option, std::vector<std::string> &arguments) {
  const std::string_view bare = option.substr(std::min(option.find_first_not_of('-'), size_t{2}));
  const std::string_view name = bare.substr(0, bare.find('='));
  const std::string_view value = bare.substr(std::min(name.size() + 1, bare.size()));
  if (option.starts_with("-U") && option.size() > 2)
    arguments.emplace_back(option);
  else if (name == "std" && has(standards, value))
    arguments.push_back(fmt::format("-std={}", value));
  else if (name == "fmad")
    arguments.emplace_back(value == "false" ? "-ffp-contract=off" : "-ffp-contract=on");
  else if (name == "w" || name == "disable-warnings")
    arguments.emplace_back("-w");
  else if (name == "default-device" || name == "device-as-default-execution-space")
    arguments.emplace_back("-D__GA_DEFAULT_DEVICE");
  else if (!has(idle_options, name))
    plugin::fail(GA_IMPL_ERROR, "{} is no option for CUDA C++ on this device", option);
}

} // namespace

std::vector<std::string> cuda_arguments(const ga_build &build) {
  std::vector<std::string> arguments{
      "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80", "--cuda-feature=+ptx70",
      "-std=c++17",
      // An installed toolkit must make no difference.
      "-nogpulib", "-nogpuinc", "--cuda-path=none", "-nobuiltininc", "-fno-exceptions",
      "-fno-threadsafe-statics", "-fno-math-errno", "-ffp-contract=on", "-Xclang",
      "-fcuda-allow-variadic-functions",
      // CUDA code puns types, and shuffles values that it never set, and nvcc lets it.
      "-fno-strict-aliasing", "-fno-strict-return", "-Xclang", "-no-enable-noundef-analysis",
      "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
      "-Wno-unknown-pragmas", "-Wno-unknown-attributes", "-Wno-ignored-attributes",
      "-Wno-deprecated", "-Wno-cuda-compat", "-Wno-pass-failed", "-Wno-unused-value",
      "-Wno-unused-command-line-argument"};
  if (build.flags & GA_BUILD_DEVICE_CODE) arguments.emplace_back("-D__GA_WITHOUT_HOST_CODE");
  if (build.flags & GA_BUILD_CHECKED) arguments.emplace_back("-D__GA_CHECKED__");
  for (const char *const *option = build.options; *option; ++option) add_option(*option, arguments);
  return arguments;
}

std::vector<std::string> opencl_arguments(const ga_build &build) {
  // This target numbers the address spaces as it does for CUDA, and no macro may give it away.
  std::vector<std::string> arguments{"-x",
                                     "cl",
                                     "--target=nvptx64-nvidia-nvcl",
                                     "-cl-std=CL1.2",
                                     "-nogpulib",
                                     "--cuda-path=none",
                                     "-nostdlibinc",
                                     "-U__CUDA_ARCH__",
                                     "-U__NVPTX__",
                                     "-U__PTX__",
                                     "-D__GA_CHECKED__",
                                     "-fno-strict-aliasing",
                                     "-w",
                                     "-Xclang",
                                     "-cl-ext=-all"};
  std::string extensions;
  for (const char *const *at = build.options; *at; ++at) {
    const std::string_view option = *at;
    if (option.starts_with("-cl-ext=+"))
      extensions.append(",").append(option.substr(8));
    else if (option.starts_with("-D") || option.starts_with("-U") || has(opencl_options, option))
      arguments.emplace_back(option);
  }
  *std::ranges::find(arguments, "-cl-ext=-all") += extensions;
  return arguments;
}

} // namespace ga::frontend
