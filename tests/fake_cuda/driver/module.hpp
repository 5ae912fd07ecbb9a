// Modules and their functions.
#pragma once

#include "context.hpp"
#include "cubin.hpp"

namespace fake {

struct Module {
  using Handle = CUmodule;
  static constexpr const char *kind = "module";

  Owner owner{kind};
  History code{}; ///< Each launch reads it.
  int constant_bytes = 0;
  std::map<std::string, CUfunction> functions{};
  std::map<std::string, CUdeviceptr> variables{};
};

struct Function : KernelFacts {
  using Handle = CUfunction;
  static constexpr const char *kind = "function";

  std::string name;
  CUmodule module;
  Owner owner;
  int dynamic_shared_limit;

  /// For each multiprocessor.
  int resident_blocks(size_t threads, size_t dynamic_shared) const;
  size_t blocks_on_device(size_t threads, size_t dynamic_shared) const;
};

} // namespace fake
