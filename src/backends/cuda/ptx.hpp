// Reads the kernels and variables of a build from its PTX, and their resources from the
// assembler's report.
#pragma once

#include "backends/cuda/signature.hpp"

#include <string_view>

namespace ga::cuda {

struct PtxContents {
  std::vector<KernelEntry> kernels; ///< Their parameters have sizes, and no types.
  std::vector<std::string> variables;
};

PtxContents read_ptx(std::string_view ptx);

/// NVRTC makes a variable of every constant, also of those that it has folded into the code.
void drop_unused(std::vector<std::string> &variables, std::string_view ptx);

/// Sets what the kernels of read_ptx() may reach, once their parameters have types.
void find_reaches(std::string_view ptx, std::vector<KernelEntry> &kernels);

/// Sets a kernel's registers, and lowers its most threads to suit.
void note_registers(size_t count, ga_function_info &info);

/// Moves what ptxas -v said into the kernels' attributes, and returns the rest of the log.
std::string take_resource_report(std::string_view log, std::vector<KernelEntry> &kernels);

} // namespace ga::cuda
