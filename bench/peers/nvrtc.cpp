#include "peers/nvrtc.hpp"

#include "device.hpp"
#include "peers/shared_library.hpp"

#include <nvrtc.h>

namespace bench {
namespace {

const SharedLibrary &compiler() {
  static const SharedLibrary library = [] {
    const std::string path = loaded_path("libnvrtc.so");
    if (path.empty()) throw std::runtime_error("the library has not loaded NVRTC");
    return SharedLibrary(path);
  }();
  return library;
}

void check_nvrtc(const char *call, nvrtcResult result) {
  if (result != NVRTC_SUCCESS)
    throw std::runtime_error(std::string(call) + ": " +
                             BENCH_CALL(compiler(), nvrtcGetErrorString, result));
}

#define NVRTC(name, ...) check_nvrtc(#name, BENCH_CALL(compiler(), name, __VA_ARGS__))

bool is_at_least(std::pair<int, int> version) {
  int major = 0, minor = 0;
  NVRTC(nvrtcVersion, &major, &minor);
  return std::pair(major, minor) >= version;
}

} // namespace

std::string nvrtc_cubin(const std::string &source, const std::string &architecture) {
  static const std::string cluda = read_text(resource("cuda/cluda.h"));
  const char *header = cluda.c_str(), *header_name = "cluda.h";
  const std::string target = "--gpu-architecture=" + architecture;
  std::vector<const char *> options{target.c_str()};
  // The library gives it these too.
  if (is_at_least({12, 4})) options.push_back("-minimal");
  if (is_at_least({12, 9})) options.push_back("--no-cache");

  nvrtcProgram program = nullptr;
  NVRTC(nvrtcCreateProgram, &program, source.c_str(), "kernel.cu", 1, &header, &header_name);
  NVRTC(nvrtcCompileProgram, program, static_cast<int>(options.size()), options.data());
  size_t size = 0;
  NVRTC(nvrtcGetCUBINSize, program, &size);
  std::string cubin(size, '\0');
  NVRTC(nvrtcGetCUBIN, program, cubin.data());
  NVRTC(nvrtcDestroyProgram, &program);
  return cubin;
}

} // namespace bench
