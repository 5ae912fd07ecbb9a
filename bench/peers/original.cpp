#include "peers/original.hpp"

#include "peers/shared_library.hpp"

#include <cstdio>

namespace bench {
namespace {

/// 0.7.6 opens vendor libraries by their names without a version, which only development packages
/// install. Its folder is on this program's DT_RPATH, which serves every library in the process.
void lend_vendor_libraries(const std::filesystem::path &folder) {
  for (const char *name : {"libcuda.so", "libnvrtc.so", "libOpenCL.so"}) {
    const std::filesystem::path loaded = loaded_path(name);
    if (loaded.empty()) continue;
    const auto file = std::filesystem::canonical(loaded);
    std::filesystem::remove(folder / name);
    std::filesystem::create_symlink(file, folder / name);
  }
}

SharedLibrary load_original() {
  const auto path = resource("peer/libgpuarray-0.7.6.so");
  if (!std::filesystem::exists(path))
    throw std::runtime_error(path.string() + " is missing; scripts/bench fetches it");
  lend_vendor_libraries(path.parent_path());
  // Both libraries export the same names: without RTLD_DEEPBIND its inner calls would reach ours.
  const SharedLibrary library(path, RTLD_DEEPBIND);
  if (library.has("gpucontext_open") || BENCH_FUNCTION(library, GpuKernel_call) == GpuKernel_call)
    throw std::runtime_error(path.string() + " is not " + original_name);
  return library;
}

} // namespace

ClassicApi open_original(const Device &device) {
  const SharedLibrary library = load_original();
  ClassicApi api{nullptr,
                 BENCH_FUNCTION(library, gpucontext_error),
                 BENCH_FUNCTION(library, gpudata_alloc),
                 BENCH_FUNCTION(library, gpudata_release),
                 BENCH_FUNCTION(library, gpudata_read),
                 BENCH_FUNCTION(library, gpudata_write),
                 BENCH_FUNCTION(library, gpudata_sync),
                 BENCH_FUNCTION(library, GpuKernel_init),
                 BENCH_FUNCTION(library, GpuKernel_clear),
                 BENCH_FUNCTION(library, GpuKernel_sched),
                 BENCH_FUNCTION(library, GpuKernel_call)};

  gpucontext_props *props = nullptr;
  api.check(BENCH_FUNCTION(library, gpucontext_props_new)(&props));
  const std::string id = device.text(GA_DEVICE_ID);
  int platform = 0, index = 0;
  if (std::sscanf(id.c_str(), "cuda%d", &index) == 1)
    api.check(BENCH_FUNCTION(library, gpucontext_props_cuda_dev)(props, index));
  else if (std::sscanf(id.c_str(), "opencl%d:%d", &platform, &index) == 2)
    api.check(BENCH_FUNCTION(library, gpucontext_props_opencl_dev)(props, platform, index));
  else
    throw std::runtime_error(std::string(original_name) + " has no device " + id);
  const char *backend = device.is_cuda() ? "cuda" : "opencl";
  api.check(BENCH_FUNCTION(library, gpucontext_init)(&api.context, backend, props));
  return api;
}

} // namespace bench
