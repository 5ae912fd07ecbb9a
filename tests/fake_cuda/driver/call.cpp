#include "call.hpp"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

namespace fake {
namespace {

struct Offers {
  std::map<std::pair<std::string, int>, void *> functions;
  std::string lacking;
};

thread_local std::string_view call_in_progress;

CUresult lacking_function() {
  const Call call;
  misuse("one of these was called, and needs a DRIVER_CALL in tests/fake_cuda/driver:%s",
         lasting<Offers>().lacking.c_str());
}

} // namespace

void Offer::add(const char *name, int version, void *function) {
  lasting<Offers>().functions[{name, version}] = function;
}

Call::Call(const char *name) : held(lasting<std::mutex>()) { call_in_progress = name; }

void misuse(const char *pattern, ...) {
  const std::string name(call_in_progress.substr(0, call_in_progress.find("_v")));
  std::fprintf(stderr, "fake CUDA: %s: ", name.c_str());
  va_list values;
  va_start(values, pattern);
  std::vfprintf(stderr, pattern, values);
  va_end(values);
  std::fputc('\n', stderr);
  std::abort();
}

int setting(const char *name, int otherwise) {
  const char *text = std::getenv(name);
  return text ? std::stoi(text) : otherwise;
}

int driver_version() {
  static const int version = setting("FAKE_CUDA_VERSION", 13000);
  return version;
}

DRIVER_CALL(cuDriverGetVersion, 2020, int *version) {
  *version = driver_version();
  return CUDA_SUCCESS;
}

// cuda.h would export it under the name of a later signature.
#undef cuGetProcAddress
DRIVER_CALL(cuGetProcAddress, 11030, const char *name, void **address, int version, cuuint64_t) {
  const Call call;
  *address = nullptr;
  if (version > driver_version()) return CUDA_ERROR_NOT_FOUND;
  auto &offers = lasting<Offers>();
  const auto [offer, is_lacking] =
      offers.functions.try_emplace({name, version}, reinterpret_cast<void *>(lacking_function));
  if (is_lacking) offers.lacking += " " + std::string(name) + "@" + std::to_string(version);
  *address = offer->second;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGetErrorName, 6000, CUresult result, const char **name) {
  thread_local char text[32];
  std::snprintf(text, sizeof text, "CUresult %d", result);
  *name = text;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGetErrorString, 6000, CUresult, const char **text) {
  *text = "an error of the fake driver";
  return CUDA_SUCCESS;
}

} // namespace fake
