#include "backends/cuda/nvrtc.hpp"

#include "backends/cuda/architecture.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/library_search.hpp"

#include <dlfcn.h>

#include <memory>

namespace ga::cuda {
namespace {

/// The last major version that suits the driver and every card, or 0 with no driver.
int last_fitting_major() {
  const int major = driver_version() / 1000;
  int count = 0;
  if (driver_has_started) check(driver.cuDeviceGetCount(&count), "counting devices");
  for (CUdevice device = 0; device < count; ++device)
    if (needs_cuda_12(device_capability(device))) return std::min(major, 12);
  return major;
}

std::filesystem::path search_for_nvrtc() {
  const char *chosen = secure_getenv("GPUARRAY_NVRTC");
  if (chosen && std::string_view(chosen) == "off")
    fail(GA_LOAD_ERROR, "NVRTC is needed to compile for CUDA, and GPUARRAY_NVRTC is off");
  if (chosen && *chosen) {
    if (!std::filesystem::is_regular_file(chosen))
      fail(GA_LOAD_ERROR, "GPUARRAY_NVRTC is {}, and there is no such file", chosen);
    return std::filesystem::absolute(chosen);
  }
  // What a later major version compiles does not run here, so it is the last resort.
  const int last_major = last_fitting_major();
  LibrarySearch fitting{{}, "cuda_nvrtc"};
  LibrarySearch any{{}, "cuda_nvrtc"};
  for (const auto &[major, name] :
       {std::pair(13, "libnvrtc.so.13"), {12, "libnvrtc.so.12"}, {11, "libnvrtc.so.11.2"}}) {
    any.names.emplace_back(name);
    if (last_major == 0 || major <= last_major) fitting.names.emplace_back(name);
  }
  for (const LibrarySearch *search : {&fitting, &any})
    if (auto path = search->find()) return *path;
  fail(
      GA_LOAD_ERROR,
      "NVRTC is needed to compile for CUDA, and was not found; install the CUDA toolkit, or "
      "pip install nvidia-cuda-nvrtc{}, or set GPUARRAY_NVRTC to the library's path. Looked in: {}",
      last_major == 12 ? "-cu12" : "", any.places());
}

const NvrtcFile *describe_nvrtc_file() {
  namespace fs = std::filesystem;
  const fs::path path = search_for_nvrtc();
  const fs::path real = fs::canonical(path);
  auto file = std::make_unique<NvrtcFile>();
  file->path = path;
  file->identity = fmt::format("{} {} {}", real.string(), fs::file_size(real),
                               fs::last_write_time(real).time_since_epoch().count());
  const fs::path root = real.parent_path().parent_path();
  // The last two are where the wheels for CUDA 12 and Debian's packages have the headers.
  for (const fs::path &folder : {root / "include", root.parent_path() / "cuda_runtime/include",
                                 root.parent_path() / "include"})
    if (std::error_code missing; fs::exists(folder / "cuda_fp16.h", missing)) {
      file->include_dirs = {folder, folder / "cccl"};
      if (folder.parent_path().filename() == "cuda_runtime")
        for (const char *wheel : {"cuda_cccl", "cuda_nvcc", "curand"})
          file->include_dirs.push_back(root.parent_path() / wheel / "include");
      break;
    }
  // The core need not search the other wheels: all that they have is for NVRTC to find.
  for (size_t i = 0; i < std::min<size_t>(file->include_dirs.size(), 2); ++i)
    file->include_list.push_back(file->include_dirs[i].c_str());
  file->include_list.push_back(nullptr);
  return file.release();
}

const Nvrtc *load_nvrtc() {
  const std::filesystem::path path = nvrtc_file().path;
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) fail(GA_LOAD_ERROR, "NVRTC did not load: {}", dlerror());
  auto loaded = std::make_unique<Nvrtc>();
#define GPUARRAY_FIND(name)                                                                        \
  loaded->name = reinterpret_cast<decltype(loaded->name)>(dlsym(library, #name));                  \
  if (!loaded->name)                                                                               \
    fail(GA_LOAD_ERROR, "{} is not NVRTC 11.2 or later: it lacks {}", path.string(), #name);
  GPUARRAY_NVRTC_FUNCTIONS(GPUARRAY_FIND)
#undef GPUARRAY_FIND
  loaded->nvrtcGetLTOIRSize =
      reinterpret_cast<decltype(loaded->nvrtcGetLTOIRSize)>(dlsym(library, "nvrtcGetLTOIRSize"));
  loaded->nvrtcGetLTOIR =
      reinterpret_cast<decltype(loaded->nvrtcGetLTOIR)>(dlsym(library, "nvrtcGetLTOIR"));
  int major = 0;
  int minor = 0;
  int count = 0;
  loaded->check(loaded->nvrtcVersion(&major, &minor));
  loaded->version = 1000 * major + 10 * minor;
  loaded->check(loaded->nvrtcGetNumSupportedArchs(&count));
  loaded->capabilities.resize(static_cast<size_t>(count));
  loaded->check(loaded->nvrtcGetSupportedArchs(loaded->capabilities.data()));
  // NVRTC asks the loader for this by name, and a wheel's folder is not on the loader's path.
  const std::string builtins = "libnvrtc-builtins.so." + version_text(loaded->version);
  dlopen((std::filesystem::canonical(path).parent_path() / builtins).c_str(),
         RTLD_NOW | RTLD_LOCAL);
  return loaded.release();
}

} // namespace

// These two are never destroyed, since builds may run until the process has ended.
const NvrtcFile &nvrtc_file() {
  static const NvrtcFile *const file = describe_nvrtc_file();
  return *file;
}

const Nvrtc &nvrtc() {
  static const Nvrtc *const loaded = load_nvrtc();
  return *loaded;
}

void Nvrtc::check(nvrtcResult result) const {
  if (result != NVRTC_SUCCESS)
    fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? GA_MEMORY_ERROR : GA_IMPL_ERROR, "NVRTC failed: {}",
         nvrtcGetErrorString(result));
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

} // namespace ga::cuda
