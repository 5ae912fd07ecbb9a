// Puts a kernel's report of a fault into words.
#pragma once

#include "core/compile/binary.hpp"

#include <gpuarray/backend_checks.h>

namespace ga {

/// `texts` are those of the kernel's binary.
std::string fault_message(const ga_fault_report &report, const Signature &kernel,
                          const std::vector<std::string> &texts);

} // namespace ga
