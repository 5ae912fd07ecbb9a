// Rewrites a module so that its kernels check their accesses, as backend_checks.h describes.
#pragma once

#include <gpuarray/backend.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ga::ptx {

struct KernelToCheck {
  std::vector<bool> has_bounds; ///< For each parameter.
  size_t most_threads = 1024;   ///< Of a block, which the checks' registers must not lower.
};

struct CheckRequest {
  std::vector<KernelToCheck> kernels; ///< In the module's order.
  std::function<bool(std::string_view file)> is_users;
  std::function<std::string(std::string_view symbol)> variable_name;
};

struct CheckedKernel {
  ga_checks checks = GA_CHECKS_NONE;
  std::string problem{}; ///< Why it has none.
};

struct CheckedPtx {
  std::string text;
  std::vector<CheckedKernel> kernels{};
  std::vector<std::string> texts{}; ///< For the sink.
  size_t function_registers = 0;    ///< The most that a function may use, if it has any of its own.
};

/// The PTX must have line information.
CheckedPtx with_checks(std::string_view ptx, const CheckRequest &request);

} // namespace ga::ptx
