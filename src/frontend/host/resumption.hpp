// Splits a gang's function at its barriers, so that each call runs it as far as the next.
#pragma once

#include "frontend/host/code.hpp"

namespace ga::frontend::host {

/// Stands for a barrier until the function is split. It takes what the function is to return there.
constexpr const char *suspension = "__ga_suspend";

/// The memory that a gang has to itself. It starts with a word that is 0 before the first call.
class Frame {
public:
  size_t add(size_t bytes, size_t alignment);
  size_t size() const;

private:
  size_t end_ = sizeof(uint32_t);
  size_t alignment_ = sizeof(uint32_t);
};

/// `address` is the parameter that points to the frame, and `gang` the one other that differs
/// between the gangs of a block. After the function has returned 0, it does nothing but that.
void split_at_barriers(Code &code, Value function, Value address, Value gang, Frame &frame);

} // namespace ga::frontend::host
