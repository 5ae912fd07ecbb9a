#include "core/launch/tuning/comparison.hpp"

#include "core/error.hpp"
#include "core/types.hpp"

#include <gpuarray/launch.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace ga {
namespace {

struct Half {
  uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    const double beyond = fraction ? NAN : INFINITY;
    const double size = exponent == 31  ? beyond
                        : exponent == 0 ? std::ldexp(fraction, -24)
                                        : std::ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -size : size;
  }
};

struct BrainFloat {
  uint16_t bits;

  explicit operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

std::optional<std::string> byte_difference(std::string_view found, std::string_view expected,
                                           size_t offset, int typecode) {
  const auto at = std::mismatch(found.begin(), found.end(), expected.begin()).first;
  if (at == found.end()) return std::nullopt;
  const size_t size = is_integer(element_type(typecode)) ? type_of(typecode).size : 0;
  return formatted("{} {} differs", size ? "element" : "byte",
                   (offset + static_cast<size_t>(at - found.begin())) / std::max<size_t>(size, 1));
}

template <class Number>
std::optional<std::string> number_difference(std::string_view found, std::string_view expected,
                                             size_t offset, double tolerance) {
  const size_t count = found.size() / sizeof(Number);
  const auto value = [](std::string_view bytes, size_t i) {
    Number number;
    std::memcpy(&number, bytes.data() + i * sizeof number, sizeof number);
    return static_cast<double>(number);
  };
  for (size_t i = 0; i < count; ++i) {
    const double got = value(found, i);
    const double wanted = value(expected, i);
    const bool agrees = std::isfinite(wanted)
                            ? std::abs(got - wanted) <= tolerance * std::abs(wanted)
                            : got == wanted || (std::isnan(got) && std::isnan(wanted));
    if (!agrees)
      return formatted("number {} is {:.9g}, and the reference has {:.9g}",
                       offset / sizeof(Number) + i, got, wanted);
  }
  const size_t whole = count * sizeof(Number);
  return byte_difference(found.substr(whole), expected.substr(whole), offset + whole, GA_OPAQUE);
}

} // namespace

bool is_floating(int typecode) {
  const int type = number_type(typecode);
  return type == GA_HALF || type == GA_BFLOAT16 || type == GA_FLOAT || type == GA_DOUBLE;
}

size_t number_size(int typecode) { return type_of(number_type(typecode)).size; }

std::optional<std::string> first_difference(std::string_view found, std::string_view expected,
                                            size_t offset, int typecode, double tolerance) {
  if (found == expected) return std::nullopt;
  const auto given_or = [&](double usual) { return tolerance > 0 ? tolerance : usual; };
  switch (number_type(typecode)) {
  case GA_HALF: return number_difference<Half>(found, expected, offset, given_or(1e-2));
  case GA_BFLOAT16: return number_difference<BrainFloat>(found, expected, offset, given_or(4e-2));
  case GA_FLOAT: return number_difference<float>(found, expected, offset, given_or(1e-4));
  case GA_DOUBLE: return number_difference<double>(found, expected, offset, given_or(1e-10));
  default: return byte_difference(found, expected, offset, typecode);
  }
}

} // namespace ga
