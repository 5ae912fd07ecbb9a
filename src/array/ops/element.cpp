#include "array/ops/element.hpp"

#include "core/error.hpp"
#include "core/types.hpp"

namespace ga::array {
namespace {

Kind kind_of(int typecode) {
  switch (typecode) {
  case GA_BOOL: return Kind::boolean;
  case GA_BYTE:
  case GA_SHORT:
  case GA_INT:
  case GA_LONG: return Kind::signed_integer;
  case GA_UBYTE:
  case GA_USHORT:
  case GA_UINT:
  case GA_ULONG: return Kind::unsigned_integer;
  case GA_HALF:
  case GA_BFLOAT16:
  case GA_FLOAT:
  case GA_DOUBLE: return Kind::real;
  case GA_CFLOAT:
  case GA_CDOUBLE: return Kind::complex;
  default: return Kind::other;
  }
}

/// The integer that NumPy truncates a real number to, on its way to `to`.
const char *truncated_through(const Element &to) {
  if (to.typecode == GA_ULONG) return "ulong";
  return to.typecode == GA_LONG || to.typecode == GA_UINT ? "long" : "int";
}

} // namespace

Element element_of(int declared) {
  int typecode = declared;
  if (typecode == GA_SIZE) typecode = GA_ULONG;
  if (typecode == GA_SSIZE) typecode = GA_LONG;
  const gpuarray_type &type = type_of(typecode);
  if (type.size == 0) fail(GA_VALUE_ERROR, "{} is not the code of a type of element", typecode);
  return {typecode, type.cluda_name, type.size, kind_of(typecode), declared};
}

Element bits_of_size(size_t size) {
  switch (size) {
  case 1: return element_of(GA_UBYTE);
  case 2: return element_of(GA_USHORT);
  case 4: return element_of(GA_UINT);
  case 8: return element_of(GA_ULONG);
  default: return {GA_UINT4, "uint4", size, Kind::other};
  }
}

Element computed_as(const Element &element) {
  return element.is_half() ? element_of(GA_FLOAT) : element;
}

std::string cast(const Element &from, const Element &to, std::string value) {
  if (from.typecode == to.typecode) return value;
  if (from.kind == Kind::other || to.kind == Kind::other)
    fail(GA_VALUE_ERROR, "there is no cast from {} to {}", from.name, to.name);
  if (from.is_half()) {
    const char *name = from.typecode == GA_HALF ? "half" : "bfloat";
    return cast(computed_as(from), to, formatted("ga_{}2float({})", name, value));
  }
  if (to.kind == Kind::boolean) return formatted("({} != 0)", value);
  if (from.kind == Kind::complex && to.kind != Kind::complex) {
    const Element part = element_of(from.typecode == GA_CFLOAT ? GA_FLOAT : GA_DOUBLE);
    return cast(part, to, formatted("ga_real({})", value));
  }
  if (to.is_half()) {
    const char *name = to.typecode == GA_HALF ? "half" : "bfloat";
    return from.typecode == GA_DOUBLE ? formatted("ga_double2{}({})", name, value)
                                      : formatted("ga_float2{}((ga_float){})", name, value);
  }
  if (from.kind == Kind::real && to.is_integer())
    value = formatted("{}2{}({})", from.name, truncated_through(to), value);
  return formatted("(({}){})", to.name, value);
}

} // namespace ga::array
