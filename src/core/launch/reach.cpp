#include "core/launch/reach.hpp"

#include <cstring>

namespace ga {
namespace {

/// Sizes and strides lie below this range, and negative numbers and most seeds above it.
bool may_be_address(uint64_t number) { return number >> 32 != 0 && number >> 57 == 0; }

bool holds_address(const char *value, size_t size) {
  for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
    uint64_t number = 0;
    std::memcpy(&number, value + at, sizeof number);
    if (may_be_address(number)) return true;
  }
  return false;
}

} // namespace

// Not inlined, so that it takes no room in the launch of a kernel that does not need it.
[[gnu::noinline]] Reach reach_of(const Function &function, const Arguments &arguments) {
  for (const size_t index : function.wide_integers)
    if (const size_t place = arguments.place_of(index); holds_address(
            static_cast<const char *>(arguments.addresses()[place]), arguments.sizes()[place]))
      return Reach::anywhere;
  return function.reach;
}

} // namespace ga
