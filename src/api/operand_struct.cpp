#include "api/operand_struct.hpp"

namespace ga::array {

ArrayOrNumber unwrap(const gpuoperand &operand) {
  if (operand.array) return unwrap(operand.array, "an operand");
  const Number number{element_of(operand.typecode), operand.weak != 0, operand.integer,
                      operand.real, operand.imag};
  if (number.type.is_integer() && !number.weak && !number.fits(number.type))
    fail(GA_OVERFLOW_ERROR, "the number {} is out of bounds for {}", number.integer,
         numpy_name(number.type));
  return number;
}

SmallVector<IndexItem> unwrap(std::span<const gpuindex> items) {
  if (items.size() > 2 * max_rank + 1)
    fail(GA_INDEX_ERROR, "an index of {} items suits no array", items.size());
  SmallVector<IndexItem> index;
  for (const gpuindex &item : items) {
    if (item.kind < GA_INDEX_SLICE || item.kind > GA_INDEX_ELLIPSIS)
      fail(GA_VALUE_ERROR, "{} is not a kind of item in an index", item.kind);
    index.push_back({static_cast<IndexItem::Kind>(item.kind), item.start, item.stop, item.step});
  }
  return index;
}

} // namespace ga::array
