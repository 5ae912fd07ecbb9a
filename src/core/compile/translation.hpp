// CUDA C++ on a device that takes OpenCL C. The front end makes one text for all such devices,
// which is built and cached as for any target. The device's own compiler then takes that.
#pragma once

#include "core/compile/binary.hpp"
#include "core/compile/target.hpp"

namespace ga {

/// The target's name, and the architecture of what is built for it.
constexpr std::string_view translation_architecture = "opencl";

Target translation_target();

/// Compiles a binary of that target for a device. It keeps CUDA's signatures, and a kernel that the
/// device cannot run has the reason as its problem.
Binary compile_translation(const Target &target, const Binary &translation, bool debug);

/// Fails if the kernel runs on sub-groups, and in such a block they would not be its warps.
void check_warps(const Signature &kernel, const std::array<size_t, 3> &block);

} // namespace ga
