#include "array/ops/number.hpp"

#include "core/error.hpp"

#include <gpuarray/types.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace ga::array {
namespace {

bool is_in_integer(const Number &number) {
  return number.type.is_integer() || number.type.kind == Kind::boolean;
}

double real_part(const Number &number) {
  if (!is_in_integer(number)) return number.real;
  return number.type.typecode == GA_ULONG
             ? static_cast<double>(static_cast<uint64_t>(number.integer))
             : static_cast<double>(number.integer);
}

/// The nearest number of 16 bits, of which `digits` are the fraction.
uint16_t nearest_of_16_bits(double value, int digits) {
  const int bias = (1 << (14 - digits)) - 1;
  const int infinity = (2 * bias + 1) << digits;
  int bits = std::isnan(value) ? infinity | 1 << (digits - 1) : infinity;
  if (std::fabs(value) < std::ldexp(1.0, bias + 1)) {
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    bits = ((exponent + bias - 1) << digits) +
           static_cast<int>(std::nearbyint(std::ldexp(std::fabs(value), digits - exponent)));
  }
  return static_cast<uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
}

template <class Value>
ElementBytes filled_with(Value value) {
  ElementBytes bytes{};
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

std::string digits_of(const Number &number) {
  if (!is_in_integer(number)) return formatted("{}", number.real);
  return number.is_negative() ? std::to_string(number.integer)
                              : std::to_string(static_cast<uint64_t>(number.integer));
}

} // namespace

bool Number::is_negative() const { return real_part(*this) < 0; }

bool Number::fits(const Element &to) const {
  if (!is_in_integer(*this)) return false;
  const bool is_signed = to.kind == Kind::signed_integer;
  const uint64_t highest = ~uint64_t{0} >> (64 - 8 * to.size + (is_signed ? 1 : 0));
  if (is_negative()) return is_signed && static_cast<uint64_t>(~integer) <= highest;
  return static_cast<uint64_t>(integer) <= highest;
}

ElementBytes bytes_of(const Number &number, const Element &to) {
  const double real = real_part(number);
  const double imag = number.type.kind == Kind::complex ? number.imag : 0;
  if (number.type.typecode == GA_LONGLONG && std::isinf(real))
    fail(GA_OVERFLOW_ERROR, "an integer is too large for any type of number");
  switch (to.typecode) {
  case GA_BOOL: return filled_with(real != 0 || imag != 0);
  case GA_HALF: return filled_with(nearest_of_16_bits(real, 10));
  case GA_BFLOAT16: return filled_with(nearest_of_16_bits(real, 7));
  case GA_FLOAT: return filled_with(static_cast<float>(real));
  case GA_DOUBLE: return filled_with(real);
  case GA_CFLOAT:
    return filled_with(std::array{static_cast<float>(real), static_cast<float>(imag)});
  case GA_CDOUBLE: return filled_with(std::array{real, imag});
  default: break;
  }
  check_number(to);
  if (!number.fits(to))
    fail(GA_OVERFLOW_ERROR, "the number {} is out of bounds for {}", digits_of(number),
         numpy_name(to));
  switch (to.size) {
  case 1: return filled_with(static_cast<uint8_t>(number.integer));
  case 2: return filled_with(static_cast<uint16_t>(number.integer));
  case 4: return filled_with(static_cast<uint32_t>(number.integer));
  default: return filled_with(number.integer);
  }
}

} // namespace ga::array
