#include "backends/opencl/loader.hpp"

#include <dlfcn.h>
#include <filesystem>
#include <fstream>

namespace ga::opencl {
namespace {

std::string library_named_in(const std::filesystem::path &registration) {
  std::string name;
  std::getline(std::ifstream(registration), name);
  return name.erase(name.find_last_not_of(" \r") + 1);
}

/// OCL_ICD_VENDORS names a folder of .icd files, one such file, or a driver itself.
std::vector<std::string> registered_drivers() {
  std::vector<std::filesystem::path> folders{"/etc/OpenCL/vendors"};
  std::error_code error;
  if (const char *chosen = secure_getenv("OCL_ICD_VENDORS"); chosen && *chosen) {
    if (std::string_view(chosen).ends_with(".icd")) return {library_named_in(folders[0] / chosen)};
    if (!std::filesystem::is_directory(chosen, error)) return {chosen};
    folders = {chosen};
  } else if (const char *prefix = secure_getenv("CONDA_PREFIX")) {
    folders.push_back(std::filesystem::path(prefix) / "etc/OpenCL/vendors");
  }
  std::vector<std::string> drivers;
  for (const auto &folder : folders)
    for (const auto &file : std::filesystem::directory_iterator(folder, error))
      if (file.path().extension() == ".icd") drivers.push_back(library_named_in(file.path()));
  return drivers;
}

} // namespace

const LaterCalls &later_calls() {
#define GPUARRAY_FIND(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_DEFAULT, #name))
  static const LaterCalls calls{GPUARRAY_FIND(clSVMAlloc), GPUARRAY_FIND(clSVMFree),
                                GPUARRAY_FIND(clCreateCommandQueueWithProperties)};
#undef GPUARRAY_FIND
  return calls;
}

// The loader passes over a driver that does not load without a word.
std::string why_no_driver() {
  std::string failures;
  for (const std::string &driver : registered_drivers()) {
    if (driver.empty() || dlopen(driver.c_str(), RTLD_LAZY | RTLD_LOCAL)) continue;
    failures += fmt::format("{}the OpenCL driver {} did not load: {}", failures.empty() ? "" : "; ",
                            driver, dlerror());
  }
  if (failures.empty())
    return "no OpenCL driver is installed; install your GPU's, or pocl-opencl-icd to run on the "
           "CPU";
  if (failures.find("libstdc++") != std::string::npos)
    failures += "; it needs a newer libstdc++ than this process has, so name the one that came "
                "with the driver in LD_PRELOAD";
  return failures;
}

} // namespace ga::opencl
