#include "backends/cuda/nvjitlink.hpp"

#include "backends/cuda/library_search.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/loaded_library.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>
#include <utility>

namespace ga::cuda {
namespace {

/// A path is empty where there is no such file.
struct LinkerFiles {
  std::string linker;
  std::string why_no_linker;
  std::string runtime;
  std::string package_suffix;
};

std::string first_file(const std::vector<std::filesystem::path> &folders, const std::string &name) {
  for (const std::filesystem::path &folder : folders)
    if (std::error_code missing; std::filesystem::is_regular_file(folder / name, missing))
      return folder / name;
  return "";
}

/// nvJitLink takes nothing from a newer NVRTC, so the one that came with it is preferred, even to
/// one that is loaded. The loader's cache is not asked: that would load 100 MB in every process.
LinkerFiles find_linker_files() {
  namespace fs = std::filesystem;
  const fs::path nvrtc = fs::canonical(nvrtc_file().path);
  const bool is_13 = nvrtc.filename().string().starts_with("libnvrtc.so.13");
  const std::string name = is_13 ? "libnvJitLink.so.13" : "libnvJitLink.so.12";
  const fs::path beside = nvrtc.parent_path();
  const fs::path wheels = beside.parent_path().parent_path();
  const LibrarySearch search{{name}, "nvjitlink"};
  std::vector<fs::path> folders = search.folders();
  folders.insert(folders.begin(), {beside, wheels / "nvjitlink/lib"});
  LinkerFiles files{first_file(folders, name), "",
                    first_file({beside, wheels / "cuda_runtime/lib"}, "libcudadevrt.a"),
                    is_13 ? "" : "-cu12"};
  if (const char *chosen = secure_getenv("GPUARRAY_NVJITLINK"); chosen && *chosen) {
    files.linker =
        std::string_view(chosen) == "off" ? "" : first_file({fs::current_path()}, chosen);
    files.why_no_linker = fmt::format("GPUARRAY_NVJITLINK is {}", chosen);
  } else {
    files.why_no_linker = name + " is in none of";
    for (const fs::path &folder : folders) files.why_no_linker += ' ' + folder.string();
  }
  return files;
}

// What is static here is never destroyed, since builds may run until the process has ended.
const LinkerFiles &linker_files() {
  static const LinkerFiles *const files = new LinkerFiles(find_linker_files());
  return *files;
}

std::string linker_advice() {
  return fmt::format("install the CUDA toolkit, or pip install nvidia-nvjitlink{}, or set "
                     "GPUARRAY_NVJITLINK to the library's path",
                     linker_files().package_suffix);
}

/// Its header is not among those that the plugin is built with, and binds to one version.
struct NvJitLink {
  struct Output {
    int (*size)(void *link, size_t *size) = nullptr;
    int (*get)(void *link, void *bytes) = nullptr;
  };

  explicit NvJitLink(const plugin::LoadedLibrary &library) {
    const auto find = [&](auto &function, std::string_view name) {
      // Every release of a major version keeps the names of its first.
      library.find(function, fmt::format("__nvJitLink{}_{}_0", name, nvrtc().version / 1000));
    };
    find(create, "Create");
    find(destroy, "Destroy");
    find(add_data, "AddData");
    find(add_file, "AddFile");
    find(complete, "Complete");
    for (const auto &[output, name] : {std::pair(&cubin, "GetLinkedCubin"),
                                       {&ptx, "GetLinkedPtx"},
                                       {&errors, "GetErrorLog"},
                                       {&remarks, "GetInfoLog"}}) {
      find(output->get, name);
      find(output->size, name + std::string("Size"));
    }
  }

  int (*create)(void **link, uint32_t option_count, const char *const *options) = nullptr;
  int (*destroy)(void **link) = nullptr;
  int (*add_data)(void *link, int kind, const void *bytes, size_t size, const char *name) = nullptr;
  int (*add_file)(void *link, int kind, const char *path) = nullptr;
  int (*complete)(void *link) = nullptr;
  Output cubin, ptx, errors, remarks;
};

const NvJitLink *load_nvjitlink() {
  const LinkerFiles &files = linker_files();
  if (nvrtc().version < 12000)
    fail(GA_LOAD_ERROR, "linking needs NVRTC and nvJitLink of CUDA 12 or later, and NVRTC is {}",
         version_text(nvrtc().version));
  if (files.linker.empty())
    fail(GA_LOAD_ERROR,
         "nvJitLink is needed to link sources and to launch from a kernel, and was not found; {}. "
         "{}",
         linker_advice(), files.why_no_linker);
  return new NvJitLink(plugin::LoadedLibrary(files.linker, linker_advice()));
}

const NvJitLink &nvjitlink() {
  static const NvJitLink *const loaded = load_nvjitlink();
  return *loaded;
}

std::string bytes_of(void *link, const NvJitLink::Output &output) {
  size_t size = 0;
  if (!link || output.size(link, &size) != 0 || size == 0) return "";
  // The size of a log may leave out its NUL.
  std::string bytes(size + 1, '\0');
  if (output.get(link, bytes.data()) != 0) fail(GA_IMPL_ERROR, "nvJitLink withheld its output");
  bytes.pop_back();
  return bytes;
}

std::string describe_linker() {
  std::string identity;
  for (const std::string &path : {linker_files().linker, linker_files().runtime})
    if (!path.empty())
      identity += fmt::format(" {} {} {}", std::filesystem::canonical(path).string(),
                              std::filesystem::file_size(path),
                              std::filesystem::last_write_time(path).time_since_epoch().count());
  return identity;
}

} // namespace

const std::string &linker_identity() {
  static const std::string *const identity = new std::string(describe_linker());
  return *identity;
}

const std::string &device_runtime_path() {
  const LinkerFiles &files = linker_files();
  if (files.runtime.empty())
    fail(GA_LOAD_ERROR,
         "libcudadevrt.a is needed to call the CUDA runtime from a kernel, and is not beside {}; "
         "install the CUDA toolkit, or pip install nvidia-cuda-runtime{}",
         nvrtc_file().path, files.package_suffix);
  return files.runtime;
}

LinkOutput run_nvjitlink(const std::vector<LinkInput> &inputs, std::vector<std::string> options) {
  const NvJitLink &api = nvjitlink();
  const bool makes_ptx = std::ranges::count(options, "-ptx") != 0;
  // Its own cache would start the driver, and skip the assembler's report.
  if (nvrtc().version >= 12040) options.emplace_back("-no-cache");
  std::vector<const char *> list;
  list.reserve(options.size());
  for (const std::string &option : options) list.push_back(option.c_str());
  void *link = nullptr;
  int result = api.create(&link, static_cast<uint32_t>(list.size()), list.data());
  const std::unique_ptr<void *, int (*)(void **)> owner(link ? &link : nullptr, api.destroy);
  for (const LinkInput &input : inputs) {
    if (result != 0) break;
    const int kind = static_cast<int>(input.kind);
    result =
        input.kind == LinkInput::Kind::library
            ? api.add_file(link, kind, input.name.c_str())
            : api.add_data(link, kind, input.bytes.data(), input.bytes.size(), input.name.c_str());
  }
  if (result == 0) result = api.complete(link);
  LinkOutput output{result == 0};
  // NOLINTBEGIN(readability-redundant-string-cstr): it drops the NUL at the end.
  output.errors = bytes_of(link, api.errors).c_str();
  output.remarks = bytes_of(link, api.remarks).c_str();
  // NOLINTEND(readability-redundant-string-cstr)
  if (output.succeeded)
    output.image = bytes_of(link, makes_ptx ? api.ptx : api.cubin);
  else if (output.errors.empty())
    output.errors =
        fmt::format("error: {} failed with code {}; it must be no older than NVRTC {}\n",
                    linker_files().linker, result, version_text(nvrtc().version));
  return output;
}

} // namespace ga::cuda
