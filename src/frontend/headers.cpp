#include "frontend/headers.hpp"

#include "backends/header_lists.hpp"
#include "frontend/header_texts.hpp"

#include <fmt/format.h>

#include <map>

namespace ga::frontend {
namespace {

using plugin::is_listed;
using plugin::names_in;

constexpr std::string_view header_folder = "<built-in>";

/// These come from the host's C++ library, as <NAME> and as <cuda/std/NAME>.
constexpr std::string_view standard_headers =
    "algorithm array bit bitset complex concepts cstddef cstdlib functional initializer_list "
    "iterator "
    "limits numbers numeric optional ratio span tuple type_traits utility variant";

/// That library must find ours under these names.
constexpr std::string_view replaced_headers = "assert.h bits/std_abs.h cassert cmath math.h";

/// Each of our headers, and the names that stand for it.
constexpr std::pair<const char *, std::string_view> header_aliases[] = {
    {"gpuarray/c_library.h",
     "cfloat cinttypes climits cmath cstdint cstdlib cstring float.h inttypes.h stdint.h "
     "cuda/std/cassert cuda/std/cfloat cuda/std/climits cuda/std/cmath cuda/std/cstdint"},
    {"gpuarray/runtime.h",
     "builtin_types.h channel_descriptor.h cuda.h cuda_device_runtime_api.h cuda_runtime.h "
     "cuda_runtime_api.h cuda_surface_types.h cuda_texture_types.h device_atomic_functions.h "
     "device_functions.h device_launch_parameters.h device_types.h driver_functions.h "
     "driver_types.h host_defines.h library_types.h math_functions.h sm_* surface_* texture_* "
     "vector_functions.h vector_types.h"},
    {"gpuarray/half.h", "cuda_fp16.h"},
    {"gpuarray/bfloat16.h", "cuda_bf16.h"},
    {"gpuarray/cooperative_groups.h", "cooperative_groups.h cooperative_groups/*"},
    {"gpuarray/complex.h", "cuComplex.h"},
    {"gpuarray/math_constants.h", "math_constants.h"},
    {"gpuarray/tensor_cores.h", "mma.h"},
    {"gpuarray/elements.h", "cufft* curand.h"}};

/// Written with inline PTX, or under a licence for NVIDIA's devices alone.
constexpr std::string_view refused_headers =
    "cub/* cuda/* cuda_awbarrier* cuda_fp4.h cuda_fp6.h cuda_fp8.h cuda_pipeline* curand_* nv/* "
    "thrust/*";

using HeaderFiles = std::map<std::string, std::string, std::less<>>;

HeaderFiles make_header_files() {
  HeaderFiles files;
  for (const auto &[name, text] : header_texts()) files.emplace(name, text);
  for (const std::string_view name : names_in(replaced_headers))
    files.emplace(name, "#include <gpuarray/c_library.h>\n");
  for (const std::string_view name : names_in(standard_headers))
    files[std::string(name)] = fmt::format("#include <gpuarray/cpp_library.h>\n"
                                           "#pragma clang force_cuda_host_device begin\n"
                                           "#include_next <{}>\n"
                                           "#pragma clang force_cuda_host_device end\n",
                                           name);
  return files;
}

const HeaderFiles &header_files() {
  static const HeaderFiles *const files = new HeaderFiles(make_header_files());
  return *files;
}

const char *stand_in_for(std::string_view name) {
  if (is_listed(name, plugin::c_headers)) return "gpuarray/c_library.h";
  if (is_listed(name, plugin::host_headers)) return "gpuarray/c_library.h";
  if (is_listed(name, plugin::library_headers)) return "gpuarray/elements.h";
  for (const auto &[header, aliases] : header_aliases)
    if (is_listed(name, aliases)) return header;
  const std::string_view plain = name.starts_with("cuda/std/") ? name.substr(9) : name;
  if (const auto found = header_files().find(plain); found != header_files().end())
    return found->first.c_str();
  return is_listed(name, refused_headers) ? "gpuarray/cuda_libraries.h" : nullptr;
}

/// The core writes all other includes with quotes.
std::vector<std::string_view> included_by(std::string_view text) {
  constexpr std::string_view mark = "include <";
  std::vector<std::string_view> names;
  for (size_t at = 0; (at = text.find(mark, at)) != text.npos;) {
    at += mark.size();
    names.push_back(text.substr(at, text.find_first_of(">\n", at) - at));
  }
  return names;
}

} // namespace

void own_header(const char *name, ga_own_header *header) {
  header->name = stand_in_for(name);
  header->has_host_code = is_listed(name, plugin::host_headers) ||
                          is_listed(name, plugin::library_headers) ||
                          is_listed(name, "cuda.h cufft* curand.h thrust/*");
}

std::string headers_identity() {
  std::string texts;
  for (const auto &[name, text] : header_files()) texts.append(name).append(text);
  return std::to_string(std::hash<std::string>()(texts));
}

std::set<std::string_view> headers_of(std::vector<std::string_view> texts) {
  std::set<std::string_view> names;
  while (!texts.empty()) {
    const std::string_view text = texts.back();
    texts.pop_back();
    for (const std::string_view name : included_by(text))
      if (const auto found = header_files().find(name);
          found != header_files().end() && names.insert(found->first).second)
        texts.emplace_back(found->second);
  }
  return names;
}

std::vector<std::string> provide_headers(const std::vector<std::string_view> &texts,
                                         const Workspace &workspace) {
  std::set<std::string_view> names = headers_of(texts);
  std::vector<std::string> arguments{"-isystem", std::string(header_folder)};
  if (names.contains("gpuarray/cpp_library.h")) {
    for (const std::string_view name : names_in(replaced_headers)) names.insert(name);
    arguments.insert(arguments.end(), {"-idirafter", clang_include_folder()});
  } else {
    arguments.emplace_back("-nostdinc");
  }
  for (const std::string_view name : names)
    workspace.write(fmt::format("{}/{}", header_folder, name), header_files().find(name)->second);
  return arguments;
}

} // namespace ga::frontend
