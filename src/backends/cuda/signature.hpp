// Signatures, from the names that the C++ compiler mangles.
#pragma once

#include "backends/members.hpp"

#include <gpuarray/backend.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ga::cuda {

struct KernelParam {
  size_t size = 0;
  size_t align = 0;
  std::string type{};      ///< As it is demangled. Empty if it is not known.
  std::string plain{};     ///< The same, but the integer under an enum.
  size_t struct_bytes = 0; ///< Of the struct that it is or points to.
  std::vector<plugin::Member> members{};
};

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
};

/// With the parameters' types, for a C++ function.
std::string demangled(const std::string &symbol);

/// The name that users write, such as "ns::scale<float>".
std::string source_name(const std::string &symbol);

/// Adds the types that a C++ symbol spells. False where it has none, or the compiler can tell more.
bool take_types_from_symbol(KernelEntry &kernel);

/// The name expression that asks probe.cu about a kernel, and the reading of its answer.
std::string probe_expression(const std::string &kernel);
std::vector<KernelParam> probed_params(const std::string &lowered);

/// Of a type's demangled name.
int typecode_of(std::string_view name);

bool is_pointer(const KernelParam &param);

void report_kernel(const KernelEntry &kernel, const ga_sink &sink);

} // namespace ga::cuda
