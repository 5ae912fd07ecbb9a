#include "frontend/causes.hpp"

#include <algorithm>
#include <string_view>

namespace ga::frontend {
namespace {

constexpr std::string_view launches = "a kernel launches another";
constexpr std::string_view runtime = "a kernel uses CUDA's runtime";
constexpr std::string_view libcu = "libcu++ has more than cuda::std";

/// Words of Clang's, and what they mean. Our headers cannot declare every name to refuse it.
constexpr std::pair<std::string_view, std::string_view> causes[] = {
    {"reference to __global__ function", launches},
    {"kernel launch from", launches},
    {"undeclared identifier 'cuda", runtime},
    {"unknown type name 'cuda", runtime},
    {"undeclared identifier 'curand", "cuRAND runs"},
    {"unknown type name 'curand", "cuRAND runs"},
    {" in 'thrust'", "Thrust runs"},
    {" in 'cub'", "CUB runs"},
    {" in namespace 'cuda'", libcu},
    {" in 'cuda::", libcu}};

} // namespace

std::string with_causes(std::string log) {
  for (size_t at = 0; (at = log.find(": error: ", at)) != std::string::npos;) {
    const size_t end = std::min(log.find('\n', at), log.size());
    const std::string_view error = std::string_view(log).substr(at, end - at);
    const auto *cause = std::ranges::find_if(
        causes, [&](const auto &row) { return error.find(row.first) != error.npos; });
    if (cause != std::end(causes))
      log.insert(end, " (" + std::string(cause->second) + " only on CUDA devices)");
    at = end;
  }
  return log;
}

} // namespace ga::frontend
