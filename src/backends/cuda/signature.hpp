// Signatures, from the names that the C++ compiler mangles.
#pragma once

#include "backends/cuda_types.hpp"

#include <gpuarray/backend.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ga::cuda {

using plugin::demangled;
using plugin::is_pointer;
using plugin::KernelParam;
using plugin::source_name;
using plugin::typecode_of;

struct KernelEntry {
  std::string symbol;
  std::string name{};
  std::vector<KernelParam> params{};
  std::array<size_t, 3> required_block{};
  std::optional<ga_function_info> attributes{};
  ga_merging merging = GA_MERGES_NOTHING;
  ga_reach reach = GA_REACH_UNKNOWN;
  size_t unwritten = 0;
  ga_traffic traffic{};
  ga_checks checks = GA_CHECKS_NONE;
  std::string problem{};
};

/// Adds the types that a C++ symbol spells. False where it has none, or the compiler can tell more.
bool take_types_from_symbol(KernelEntry &kernel);

/// The name expression that asks probe.cu about a kernel, and the reading of its answer.
std::string probe_expression(const std::string &kernel);
std::vector<KernelParam> probed_params(const std::string &lowered);

void report_kernel(const KernelEntry &kernel, const ga_sink &sink);

} // namespace ga::cuda
