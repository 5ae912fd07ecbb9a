// Has Clang make bitcode of a source. The sink gets the log.
#pragma once

#include <gpuarray/backend.h>

#include <string>
#include <string_view>
#include <vector>

namespace ga::frontend {

/// An expression that names a kernel. A guess from the host code may not compile.
struct Instance {
  std::string expression;
  bool is_guess = false;
};

std::vector<Instance> instances_of(const ga_build &build);
/// Of the variable that points to the kernel.
std::string instance_symbol(size_t index);
/// Stands for a file's name in the log.
std::string instance_file(const Instance &instance);

/// It drops the guesses that do not compile.
std::string cuda_bitcode(const ga_build &build, std::vector<Instance> &instances,
                         const std::vector<std::string> &flags, const ga_sink &sink);
std::string opencl_bitcode(const ga_build &build, const ga_sink &sink);
/// Of one of the files in headers/, such as "checks", by itself.
std::string built_in_bitcode(std::string_view name);

} // namespace ga::frontend
