// The variables of a translated program. OpenCL C 1.2 has none, so each is a buffer that its
// kernels take after the user's arguments.
#pragma once

#include "core/compile/binary.hpp"
#include "core/device/context.hpp"

#include <map>

namespace ga {

class VariableBuffers {
public:
  struct Memory {
    Memory(Context &context, size_t size);

    Resource native;
    size_t size;
  };

  /// Returns when they hold their initial values.
  void allocate(Context &context, const Binary &binary);
  bool is_empty() const { return memories_.empty(); }
  const Memory &find(const std::string &symbol) const;

private:
  std::map<std::string, Memory> memories_;
};

/// The arguments of a kernel that no user gives.
class HiddenArguments {
public:
  HiddenArguments(const Signature &signature, const VariableBuffers &buffers);

  bool is_empty() const { return values_.empty(); }
  /// Needs the context's lock. The launch's lists are then valid until the next call.
  void append_to(ga_launch &launch) const;

private:
  std::vector<ga_memory> values_;
  mutable std::vector<void *> addresses_;
  mutable std::vector<size_t> sizes_;
};

} // namespace ga
