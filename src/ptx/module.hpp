// Finds the kernels and variables of a PTX module. What it does not understand, it passes over.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

namespace ga::ptx {

struct Param {
  size_t size = 0;
  size_t align = 0;
  std::string_view name{};
};

/// A shape that the kernel does not name is zeros.
struct Kernel {
  std::string_view symbol;
  std::vector<Param> params{};
  std::array<size_t, 3> largest_block{};
  std::array<size_t, 3> required_block{};
  std::string_view body{}; ///< Between its braces.
  std::string_view head{}; ///< From its symbol to its first brace.
};

/// A function or a kernel, as its callers see it.
struct Function {
  std::string_view symbol{};
  size_t result_size = 0;
  std::vector<size_t> param_sizes{};

  bool operator==(const Function &) const = default;
};

/// A function that is no kernel.
struct Definition {
  std::string_view symbol;
  std::string_view body;
};

/// All its texts are parts of the PTX.
struct Module {
  std::vector<Kernel> kernels;             ///< Those that it defines,
  std::vector<std::string_view> variables; ///< and the same in global and constant memory.
  bool has_global_variables = false;       ///< Some that a kernel could write.
  std::vector<Function> imports;           ///< Those that another module must define,
  std::vector<Function> exports;           ///< and those that another may call.
  std::vector<Definition> functions;
};

Module read_module(std::string_view ptx);

} // namespace ga::ptx
