#include "array/algorithms/print.hpp"

#include "array/run/assign.hpp"
#include "core/memory/transfer.hpp"

#include <cerrno>
#include <cstring>

namespace ga::array {
namespace {

template <class Number>
void print_as(std::FILE *file, const Array &array, int typecode) {
  const Element type = element_of(typecode);
  const Array plain =
      allocate(array.context(), type, contiguous(array.layout.shape, type.size, Order::c));
  assign(plain, array);
  std::vector<Number> numbers(plain.layout.bytes() / sizeof(Number));
  read(numbers.data(), *plain.buffer, 0, plain.layout.bytes());
  for (size_t i = 0; i < numbers.size(); i += type.size / sizeof(Number)) {
    std::string line = formatted("{}\n", numbers[i]);
    if constexpr (std::is_floating_point_v<Number>)
      if (type.kind == Kind::complex) line = formatted("{}{:+}j\n", numbers[i], numbers[i + 1]);
    if (std::fputs(line.c_str(), file) == EOF)
      fail(GA_SYS_ERROR, "cannot print the array: {}", std::strerror(errno));
  }
}

} // namespace

void print_elements(std::FILE *file, const Array &array) {
  const int typecode = computed_as(array.type).typecode;
  if (typecode == GA_FLOAT || typecode == GA_CFLOAT) return print_as<float>(file, array, typecode);
  if (typecode == GA_DOUBLE || typecode == GA_CDOUBLE)
    return print_as<double>(file, array, typecode);
  if (typecode == GA_ULONG) return print_as<uint64_t>(file, array, typecode);
  print_as<int64_t>(file, array, GA_LONG);
}

} // namespace ga::array
