// CUDA C++ as an LLVM module, in which all of CUDA is reduced to headers/primitives.h.
#pragma once

#include "backends/cuda_types.hpp"
#include "frontend/library_calls.hpp"
#include "frontend/llvm.hpp"

#include <gpuarray/backend.h>

namespace ga::frontend {

/// Those of variables. Every other pointer is generic.
enum AddressSpace : unsigned {
  generic_space = 0,
  global_space = 1,
  shared_space = 3, ///< A variable that is only declared is the dynamic shared memory.
  constant_space = 4
};

struct Kernel {
  LLVMValueRef function;
  std::string symbol;
  std::string name; ///< As users write it.
  /// One for each of the function's. A struct is passed as a `byval` pointer, and a view as in
  /// views.hpp.
  std::vector<plugin::KernelParam> params{};
  size_t max_threads = 0; ///< From __launch_bounds__, or 0.
  ga_reach reach = GA_REACH_UNKNOWN;
  size_t unwritten = 0;  ///< As in a ga_kernel_info.
  std::string problem{}; ///< Why it cannot be launched, if it cannot.
  /// With any, the function has the parameters of backend_checks.h after those of `params`.
  ga_checks checks = GA_CHECKS_NONE;
};

struct Variable {
  LLVMValueRef global;
  std::string symbol;
  std::string name;
};

/// Only the kernels and the variables are external. Every function has been inlined, unless it is
/// recursive or called through a pointer.
struct DeviceCode {
  Context context;
  Module module;
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
  LibraryCalls library_calls;
};

/// The sink gets the log. `flags` go to Clang, such as the macros that primitives.h describes.
/// `finds_races` is for a checked build, as checks/checks.hpp describes.
DeviceCode compile_cuda(const ga_build &build, const ga_sink &sink,
                        const std::vector<std::string> &flags = {}, bool finds_races = false);

/// The same for OpenCL C, whose pointers have address spaces, and whose built-in functions stay.
DeviceCode compile_opencl(const ga_build &build, const ga_sink &sink);

/// With its parameters. `attributes` may be null.
void report_kernel(const Kernel &kernel, const ga_function_info *attributes, const ga_sink &sink);
/// The kernels and the variables.
void report(const DeviceCode &code, const ga_sink &sink);

/// Fails the build with an error at that line.
[[noreturn]] void refuse(const ga_sink &sink, const Place &place, const std::string &message);

} // namespace ga::frontend
