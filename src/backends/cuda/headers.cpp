#include "backends/cuda/headers.hpp"

#include "backends/cuda/library_search.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/header_lists.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

namespace ga::cuda {
namespace {

using plugin::c_headers;
using plugin::host_headers;
using plugin::is_listed;
using plugin::library_headers;
using plugin::names_in;

constexpr const char *host_library = "gpuarray/host_library.h";

// clang-format off
constexpr std::pair<const char *, const char *> embedded_headers[] = {
    {"gpuarray/c_library.h",
#include "c_library.h.inc"
    },
    {"gpuarray/constants.h",
#include "constants.h.inc"
    },
    {"gpuarray/device_code.h",
#include "device_code.h.inc"
    },
    {host_library,
#include "host_library.h.inc"
    },
    {"gpuarray/libcudacxx.h",
#include "libcudacxx.h.inc"
    },
    {"gpuarray/promotions.h",
#include "promotions.h.inc"
    },
    {"cmath",
#include "math_names.h.inc"
    },
    {"cub/cub.cuh",
#include "cub.h.inc"
    },
    {"float.h",
#include "float_limits.h.inc"
    },
    {"thrust/detail/allocator/temporary_allocator.inl",
#include "thrust_allocator.h.inc"
    },
};
// clang-format on

/// Each with the names that it has under `using namespace std`.
constexpr std::pair<std::string_view, std::string_view> libcudacxx_headers[] = {
    {"array", "array"},
    {"bit", ""},
    {"bitset", ""},
    {"climits", ""},
    {"complex", "complex"},
    {"concepts", ""},
    {"cstddef", ""},
    {"cstdint", ""},
    {"cstdlib", ""},
    {"cstring", ""},
    {"functional", ""},
    {"initializer_list", ""},
    {"iterator", ""},
    {"limits", "numeric_limits"},
    {"numbers", ""},
    {"numeric", ""},
    {"optional", ""},
    {"ratio", ""},
    {"span", ""},
    {"tuple", "get make_tuple tie tuple"},
    {"type_traits", "conditional enable_if is_floating_point is_integral is_same"},
    {"utility", "make_pair pair swap"},
    {"variant", ""}};

/// Thrust's containers, whose headers bring in its pointers.
constexpr std::string_view container_headers =
    "thrust/device_allocator.h thrust/device_free.h thrust/device_malloc* thrust/device_new* "
    "thrust/device_vector.h thrust/host_vector.h thrust/mr/* thrust/system/cuda/* "
    "thrust/system_error.h thrust/universal_*";

/// The toolkit's folder may be /usr/include or conda's, with others' headers that the core must
/// read.
constexpr std::string_view toolkit_headers =
    "builtin_types.h channel_descriptor.h cooperative_groups* crt/* cuComplex.h cub/* cuda.h "
    "cuda/* cuda_* cufft* curand* device_* driver_* host_defines.h library_types.h "
    "math_constants.h math_functions.h mma.h nv/* sm_* surface_* texture_* thrust/* vector_*";
/// NVRTC has what these declare built in, so they need not be installed.
constexpr std::string_view runtime_headers =
    "cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h vector_functions.h "
    "vector_types.h";
constexpr std::string_view mixed_toolkit_headers = "cuda.h cufft* curand.h thrust/*";
constexpr std::string_view plain_thrust_headers =
    "thrust/functional.h thrust/iterator/* thrust/pair.h thrust/swap.h thrust/tuple.h "
    "thrust/version.h";

/// An older libcu++ lacks some headers, which matters only if device code uses their names.
std::string mapped_header(std::string_view name, std::string_view unqualified) {
  std::string text = fmt::format("#include <gpuarray/libcudacxx.h>\n"
                                 "#if __has_include(<cuda/std/{0}>)\n#include <cuda/std/{0}>\n",
                                 name);
  for (const std::string_view word : names_in(unqualified))
    text += fmt::format("namespace __ga_std {{ using ::cuda::std::{}; }}\n", word);
  return text + "#endif\n";
}

using HeaderTexts = std::map<std::string, std::string, std::less<>>;

HeaderTexts make_header_texts() {
  HeaderTexts texts(std::begin(embedded_headers), std::end(embedded_headers));
  for (const std::string_view name : names_in(c_headers))
    texts.emplace(name, "#include <gpuarray/c_library.h>\n");
  for (const auto &[name, unqualified] : libcudacxx_headers)
    texts.emplace(name, mapped_header(name, unqualified));
  // The toolkit's headers include some of these.
  for (const std::string_view name : names_in(host_headers))
    if (!name.ends_with('*')) texts.emplace(name, fmt::format("#include <{}>\n", host_library));
  texts["algorithm"] = mapped_header("algorithm", "") + mapped_header("__algorithm_", "");
  texts["cfloat"] = "#include <float.h>\n";
  texts["cinttypes"] = texts["inttypes.h"] = texts["stdint.h"] = "#include <cstdint>\n";
  texts["gpuarray/elements.h"] = "#include <gpuarray/host_library.h>\n#include <cuComplex.h>\n"
                                 "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n";
  texts["gpuarray/containers.h"] = "#include <thrust/device_ptr.h>\n";
  return texts;
}

const HeaderTexts &header_texts() {
  static const HeaderTexts *const texts = new HeaderTexts(make_header_texts());
  return *texts;
}

bool has_libcudacxx(const std::vector<std::string> &folders) {
  return std::ranges::any_of(folders, [](const std::string &folder) {
    std::error_code missing;
    return std::filesystem::exists(folder + "/cuda/std/version", missing);
  });
}

/// PyTorch's wheels have NVRTC and the runtime's headers, and not CCCL. Another installation of
/// the same major version can make up for that.
std::vector<std::string> find_toolkit_folders() {
  namespace fs = std::filesystem;
  std::vector<std::string> folders = nvrtc_file().include_dirs;
  if (has_libcudacxx(folders)) return folders;
  const std::string name = fs::canonical(nvrtc_file().path).filename();
  const std::string soname = name.substr(0, name.find('.', std::size("libnvrtc.so.")));
  for (const fs::path &lib : LibrarySearch{{}, "cuda_nvrtc"}.folders()) {
    std::error_code missing;
    const fs::path twin = fs::canonical(lib / soname, missing);
    const fs::path include = twin.parent_path().parent_path() / "include";
    const std::vector<std::string> more{include, include / "cccl"};
    if (missing || !has_libcudacxx(more)) continue;
    folders.insert(folders.end(), more.begin(), more.end());
    break;
  }
  return folders;
}

bool is_in_toolkit(const std::filesystem::path &name) {
  if (!is_listed(name.native(), toolkit_headers) || name != name.lexically_normal()) return false;
  return std::ranges::any_of(toolkit_folders(), [&](const std::string &folder) {
    std::error_code missing;
    return std::filesystem::is_regular_file(folder / name, missing);
  });
}

std::string describe_toolkit() {
  namespace fs = std::filesystem;
  std::string identity = nvrtc_file().identity;
  // As wheels, the runtime's headers, CCCL and cuRAND are upgraded apart from NVRTC.
  for (const std::string &folder : toolkit_folders())
    for (const char *name : {"cuda_fp16.h", "cuda/std/version", "crt/mma.h", "curand_kernel.h"}) {
      const fs::path path = fs::path(folder) / name;
      std::error_code missing;
      if (const auto time = fs::last_write_time(path, missing); !missing)
        identity += fmt::format(" {} {} {}", path.string(), fs::file_size(path, missing),
                                time.time_since_epoch().count());
    }
  std::string texts;
  for (const auto &[name, text] : header_texts()) texts.append(name).append(text);
  return fmt::format("{} {}", identity, std::hash<std::string>()(texts));
}

} // namespace

// What is static here is never destroyed, since builds may run until the process has ended.
const HeaderList &built_in_headers() {
  static const HeaderList *const list = [] {
    HeaderList made;
    for (const auto &[name, text] : header_texts()) {
      made.names.push_back(name.c_str());
      made.texts.push_back(text.c_str());
    }
    return new HeaderList(std::move(made));
  }();
  return *list;
}

const std::vector<std::string> &toolkit_folders() {
  static const auto *const folders = new std::vector<std::string>(find_toolkit_folders());
  return *folders;
}

void own_header(const char *name, ga_own_header *header) {
  header->name = is_listed(name, host_headers)        ? host_library
                 : is_listed(name, library_headers)   ? "gpuarray/elements.h"
                 : is_listed(name, container_headers) ? "gpuarray/containers.h"
                                                      : nullptr;
  header->has_host_code = header->name || (is_listed(name, mixed_toolkit_headers) &&
                                           !is_listed(name, plain_thrust_headers));
  if (!header->name && (header_texts().contains(name) || is_in_toolkit(name))) header->name = "";
  if (!header->name && is_listed(name, runtime_headers)) header->name = "gpuarray/c_library.h";
}

const std::string &toolkit_identity() {
  static const std::string *const identity = new std::string(describe_toolkit());
  return *identity;
}

} // namespace ga::cuda
