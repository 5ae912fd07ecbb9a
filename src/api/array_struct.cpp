#include "api/array_struct.hpp"

#include "core/types.hpp"

#include <cstdlib>

namespace ga::array {
namespace {

struct Free {
  void operator()(void *memory) const { std::free(memory); }
};

template <class T>
std::unique_ptr<T, Free> copy_for_caller(const SmallVector<T> &values) {
  std::unique_ptr<T, Free> copy(static_cast<T *>(std::malloc((values.size() + 1) * sizeof(T))));
  if (!copy) throw std::bad_alloc();
  std::ranges::copy(values, copy.get());
  return copy;
}

} // namespace

Array unchecked(const GpuArray &given) {
  check_rank(given.nd);
  const Element type = element_of(given.typecode);
  const auto shape = listed(given.dimensions, given.nd, "the list of dimensions");
  const auto strides = listed(given.strides, given.nd, "the list of strides");
  return {Ref(static_cast<Buffer *>(given.data)),
          {{shape.begin(), shape.end()},
           {strides.begin(), strides.end()},
           static_cast<int64_t>(given.offset),
           type.size},
          type,
          (given.flags & GA_WRITEABLE) != 0};
}

Array unwrap(const GpuArray *array, const char *name) {
  if (!required(array, name).data)
    fail(GA_VALUE_ERROR, "{} has no buffer: it was cleared, or never made", name);
  Array result = unchecked(*array);
  result.check_bounds();
  return result;
}

int layout_flags(const Array &array) {
  return (array.layout.is_contiguous(Order::c) ? GA_C_CONTIGUOUS : 0) |
         (array.layout.is_contiguous(Order::fortran) ? GA_F_CONTIGUOUS : 0) |
         (array.is_aligned(std::max<size_t>(type_of(array.type.declared).align, 1)) ? GA_ALIGNED
                                                                                    : 0);
}

GpuArray wrap(Array array) {
  auto shape = copy_for_caller(array.layout.shape);
  auto strides = copy_for_caller(array.layout.strides);
  const int flags = layout_flags(array) | (array.writeable ? GA_WRITEABLE : 0);
  return {array.buffer.detach(),
          shape.release(),
          strides.release(),
          static_cast<size_t>(array.layout.offset),
          static_cast<unsigned>(array.layout.rank()),
          flags,
          array.type.declared};
}

} // namespace ga::array
