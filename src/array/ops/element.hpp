// The types of elements, and the device code that converts between them.
#pragma once

#include <cstdint>
#include <string>

namespace ga::array {

enum class Kind : std::uint8_t { boolean, signed_integer, unsigned_integer, real, complex, other };

struct Element {
  int typecode = -1; ///< GA_SIZE and GA_SSIZE become the integers that they are.
  const char *name = "";
  size_t size = 0;
  Kind kind = Kind::other;
  int declared = typecode; ///< The code that the caller gave.

  bool is_integer() const { return kind == Kind::signed_integer || kind == Kind::unsigned_integer; }
  /// A float16 or a bfloat16.
  bool is_half() const { return kind == Kind::real && size == 2; }
};

/// Refuses an unknown code.
Element element_of(int typecode);

/// A type of `size` bytes, a power of two up to 16, that is good for copying.
Element bits_of_size(size_t size);

/// The type that arithmetic on elements is done in: float for a half, and else their own.
Element computed_as(const Element &element);

/// Device code that converts the expression `value` as NumPy's astype() does.
std::string cast(const Element &from, const Element &to, std::string value);

} // namespace ga::array
