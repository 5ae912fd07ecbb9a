// A kernel's parameters, read from the bytes that a launch gives.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

class Arguments {
public:
  /// A struct becomes a plain pointer to the launch's bytes, which a thread that changes it copies.
  Arguments(Code &code, Value kernel);

  Values read(Code &code, Value bytes) const;
  size_t size() const { return size_; }

private:
  struct Slot {
    size_t offset;
    Type type; ///< Null for a struct.
  };

  std::vector<Slot> slots_;
  size_t size_ = 0;
};

} // namespace ga::frontend::host
