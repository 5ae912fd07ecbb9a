// Pointers, kept as a variable and a sum, so that an access reads as an element of an array.
#pragma once

#include "frontend/opencl/expression.hpp"

#include <set>
#include <vector>

namespace ga::frontend::opencl {

enum class Space : char { global, local, thread, constant };

/// With a space at its end, unless it is empty.
std::string_view qualifier_of(Space space);

struct PointerType {
  Space space = Space::global;
  std::optional<Scalar> element{}; ///< Without it, C can do no arithmetic on the pointer.
  bool is_const = false;
  /// Whether C's rule on aliasing is harmless: all else that reaches its memory has the same type,
  /// or one that may alias.
  bool is_typed = false;
  /// OpenCL C 1.2 has no pointer into several spaces, and only in global memory is null no object's
  /// address. Such a pointer is declared as global, and holds the address as an integer does, with
  /// the tag of its space. These are the spaces that it may then be in, with global memory last.
  std::vector<Space> tagged{};

  /// To stand before a name.
  std::string text() const;
};

struct Address {
  struct Term {
    Expr index;
    int64_t stride; ///< In bytes.
  };

  std::string base; ///< A name, or something in parentheses. Empty for null.
  PointerType type{};
  std::vector<Term> terms{};
  int64_t offset = 0;

  Address plus(int64_t bytes) const;
  Address plus(const Expr &index, int64_t stride) const;
  bool is_multiple_of(size_t bytes) const;
  /// As a pointer of another type, which is tagged or in the same space.
  Expr as(const PointerType &wanted) const;
  /// With the tag of its space.
  Expr as_integer() const;
  /// The same without a tag, for each space that it may be in.
  std::vector<Address> in_each_space() const;
  /// Of one that is tagged, and for any space but global memory.
  Expr is_in(Space space) const;
};

/// The opposite of Address::as_integer.
Expr pointer_of(const Expr &bits, const PointerType &type);

struct Access {
  Scalar type;
  size_t align;
  size_t width = 1;
  bool is_store = false;
  bool is_volatile = false;
};

/// The typedefs through which memory is read as other than it was declared.
using Typedefs = std::set<std::string>;

/// Its type may differ from the access's in its sign.
Expr lvalue(const Address &address, const Access &access, Typedefs &typedefs);

} // namespace ga::frontend::opencl
