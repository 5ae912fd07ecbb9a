#include "api/array_struct.hpp"
#include "api/classic_codes.hpp"
#include "api/handles.hpp"
#include "array/algorithms/indexing.hpp"
#include "array/algorithms/print.hpp"
#include "array/run/assign.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"
#include "core/types.hpp"

#include <cstdlib>

using namespace ga;
using namespace ga::array;

namespace {

Order order_of(const ga_order &given, Order any) {
  const int order = value_of(given);
  if (order == GA_ANY_ORDER) return any;
  if (order != GA_C_ORDER && order != GA_F_ORDER) fail(GA_VALUE_ERROR, "unknown order {}", order);
  return order == GA_C_ORDER ? Order::c : Order::fortran;
}

Sizes shape_of(unsigned nd, const size_t *dims) {
  check_rank(nd);
  const auto sizes = listed(dims, nd, "dims");
  return {sizes.begin(), sizes.end()};
}

Array empty(gpucontext *ctx, int typecode, unsigned nd, const size_t *dims, const ga_order &order) {
  const Element type = element_of(typecode);
  return allocate(unwrap(ctx), type,
                  contiguous(shape_of(nd, dims), type.size, order_of(order, Order::c)));
}

/// Puts `changed`, which was made from `a`, in its place.
int replace(GpuArray *a, const GpuArray &changed, int code) {
  if (code != GA_NO_ERROR) return code;
  GpuArray_clear(a);
  *a = changed;
  return code;
}

int reshape_into(GpuArray *res, const GpuArray *a, unsigned nd, const size_t *dims,
                 const ga_order &ord, bool must_view) {
  return guard_new(res, [&] {
    const Array array = unwrap(a, "the array");
    const Order order = order_of(ord, array.layout.own_order());
    const Sizes shape = shape_of(nd, dims);
    auto layout = wrong_value_is_invalid([&] { return reshaped(array.layout, shape, order); });
    if (layout) return array.with(std::move(*layout));
    if (must_view)
      fail(GA_COPY_ERROR, "this view of shape {} needs a copy to get the shape {}",
           describe(array.layout.shape), describe(shape));
    return copied(array, order).with(contiguous(shape, array.type.size, order));
  });
}

} // namespace

int GpuArray_empty(GpuArray *a, gpucontext *ctx, int typecode, unsigned int nd, const size_t *dims,
                   ga_order ord) {
  return guard_new(a, [&] { return empty(ctx, typecode, nd, dims, ord); });
}

int GpuArray_zeros(GpuArray *a, gpucontext *ctx, int typecode, unsigned int nd, const size_t *dims,
                   ga_order ord) {
  return guard_new(a, [&] {
    Array array = empty(ctx, typecode, nd, dims, ord);
    fill(*array.buffer, 0, array.layout.bytes(), 0);
    return array;
  });
}

int GpuArray_fromdata(GpuArray *a, gpudata *data, size_t offset, int typecode, unsigned int nd,
                      const size_t *dims, const ssize_t *strides, int writeable) {
  return guard_new(a, [&] {
    const GpuArray given{&required(data, "data"),
                         const_cast<size_t *>(dims),
                         const_cast<ssize_t *>(strides),
                         offset,
                         nd,
                         writeable ? GA_WRITEABLE : 0,
                         typecode};
    return unwrap(&given, "the array");
  });
}

void GpuArray_clear(GpuArray *a) {
  if (!a) return;
  release_handle<Buffer>(a->data);
  std::free(a->dimensions);
  std::free(a->strides);
  *a = {};
}

void GpuArray_fix_flags(GpuArray *a) {
  guard([&] {
    required(a, "the array").flags &= ~(GA_C_CONTIGUOUS | GA_F_CONTIGUOUS | GA_ALIGNED);
    a->flags |= layout_flags(unchecked(*a));
  });
}

gpucontext *GpuArray_context(const GpuArray *a) { return a ? gpudata_context(a->data) : nullptr; }

int GpuArray_share(const GpuArray *a, const GpuArray *b) {
  return a && b && a->data && b->data && gpudata_share(a->data, b->data, nullptr) == 1;
}

int GpuArray_sync(GpuArray *a) {
  return guard([&] { unwrap(a, "the array").buffer->sync(); });
}

const char *GpuArray_error(const GpuArray *, int err) { return gpucontext_error(nullptr, err); }

int GpuArray_view(GpuArray *v, const GpuArray *a) {
  return guard_new(v, [&] { return unwrap(a, "the array"); });
}

int GpuArray_index(GpuArray *r, const GpuArray *a, const ssize_t *starts, const ssize_t *stops,
                   const ssize_t *steps) {
  return guard_new(r, [&] {
    const Array array = unwrap(a, "the array");
    SmallVector<Slice> slices(a->nd);
    for (size_t axis = 0; axis < a->nd; ++axis)
      slices[axis] = {listed(starts, a->nd, "starts")[axis], listed(stops, a->nd, "stops")[axis],
                      listed(steps, a->nd, "steps")[axis]};
    return array.with(sliced(array.layout, slices));
  });
}

int GpuArray_index_inplace(GpuArray *a, const ssize_t *starts, const ssize_t *stops,
                           const ssize_t *steps) {
  GpuArray view;
  return replace(a, view, GpuArray_index(&view, a, starts, stops, steps));
}

int GpuArray_reshape(GpuArray *res, const GpuArray *a, unsigned int nd, const size_t *newdims,
                     ga_order ord, int nocopy) {
  return reshape_into(res, a, nd, newdims, ord, nocopy);
}

int GpuArray_reshape_inplace(GpuArray *a, unsigned int nd, const size_t *newdims, ga_order ord) {
  GpuArray view;
  return replace(a, view, reshape_into(&view, a, nd, newdims, ord, true));
}

int GpuArray_transpose(GpuArray *res, const GpuArray *a, const unsigned int *new_axes) {
  return guard_new(res, [&] {
    const Array array = unwrap(a, "the array");
    SmallVector<unsigned> axes(a->nd);
    for (unsigned axis = 0; axis < a->nd; ++axis)
      axes[axis] = new_axes ? new_axes[axis] : a->nd - 1 - axis;
    return array.with(transposed(array.layout, axes));
  });
}

int GpuArray_transpose_inplace(GpuArray *a, const unsigned int *new_axes) {
  GpuArray view;
  return replace(a, view, GpuArray_transpose(&view, a, new_axes));
}

int GpuArray_split(GpuArray **rs, const GpuArray *a, size_t n, size_t *p, unsigned int axis) {
  const auto view = [&](size_t k) {
    const Array array = unwrap(a, "the array");
    check_axes({&axis, 1}, a->nd);
    const size_t size = array.layout.shape[axis];
    const size_t stop = k < n ? listed(p, n, "p")[k] : size;
    if (stop > size)
      fail(GA_VALUE_ERROR, "cannot split at {}: axis {} has the size {}", stop, axis, size);
    return array.with(section(array.layout, axis, k == 0 ? 0 : p[k - 1], stop));
  };
  int code = guard([&] { required(rs, "rs"); });
  size_t made = 0;
  for (; made <= n && code == GA_NO_ERROR; ++made)
    code = guard_new(rs[made], [&] { return view(made); });
  while (code != GA_NO_ERROR && made > 0) GpuArray_clear(rs[--made]);
  return code;
}

int GpuArray_write(GpuArray *dst, const void *src, size_t src_sz) {
  return guard([&] {
    const Array array = unwrap(dst, "the destination");
    array.check_writeable("the destination");
    const auto bytes = listed(static_cast<const char *>(src), src_sz, "src");
    write(*array.buffer, segment_start(array, src_sz, "a write"), bytes.data(), src_sz);
  });
}

int GpuArray_read(void *dst, size_t dst_sz, const GpuArray *src) {
  return guard([&] {
    const Array array = unwrap(src, "the source");
    const auto bytes = listed(static_cast<char *>(dst), dst_sz, "dst");
    read(bytes.data(), *array.buffer, segment_start(array, dst_sz, "a read"), dst_sz);
  });
}

int GpuArray_memset(GpuArray *a, int data) {
  return guard([&] {
    const Array array = unwrap(a, "the array");
    array.check_writeable("the array");
    const size_t bytes = array.layout.bytes();
    fill(*array.buffer, segment_start(array, bytes, "a memset"), bytes,
         static_cast<unsigned char>(data));
  });
}

int GpuArray_transfer(GpuArray *res, const GpuArray *a) {
  return guard([&] { transfer(unwrap(res, "the destination"), unwrap(a, "the source")); });
}

int GpuArray_move(GpuArray *dst, const GpuArray *src) {
  return guard([&] {
    const Array target = unwrap(dst, "the destination");
    const Array source = unwrap(src, "the source");
    if (target.layout.shape != source.layout.shape)
      fail(GA_VALUE_ERROR, "the destination has the shape {}, and the source {}",
           describe(target.layout.shape), describe(source.layout.shape));
    assign(target, source);
  });
}

int GpuArray_setarray(GpuArray *a, const GpuArray *v) {
  return guard([&] {
    const Array target = unwrap(a, "the destination");
    const Array source = unwrap(v, "the source");
    wrong_value_is_invalid([&] { source.check_context(target.buffer->context(), "the source"); });
    assign(target, source);
  });
}

int GpuArray_copy(GpuArray *res, const GpuArray *a, ga_order order) {
  return guard_new(res, [&] {
    const Array array = unwrap(a, "the source");
    return copied(array, order_of(order, array.layout.own_order()));
  });
}

int GpuArray_concatenate(GpuArray *r, const GpuArray **as, size_t n, unsigned int axis,
                         int restype) {
  return guard_new(r, [&] {
    std::vector<Array> arrays;
    for (const GpuArray *array : listed(as, n, "as"))
      arrays.push_back(unwrap(array, "an array to concatenate"));
    return concatenated(arrays, axis, element_of(restype));
  });
}

int GpuArray_take1(GpuArray *a, const GpuArray *v, const GpuArray *i, int check_error) {
  return guard([&] {
    const Array target = unwrap(a, "the result");
    target.check_writeable("the result");
    take(target, unwrap(v, "the source"), unwrap(i, "the indices"), check_error != 0);
  });
}

void GpuArray_fprintf(FILE *fd, const GpuArray *a) {
  guard([&] {
    const Array array = unchecked(required(a, "the array"));
    std::string text =
        formatted("GpuArray of {} in buffer {}\n  shape: {}\n  strides:", array.type.name,
                  static_cast<const void *>(a->data), describe(array.layout.shape));
    for (const int64_t stride : array.layout.strides) text += formatted(" {}", stride);
    text += formatted("\n  offset: {}\n  flags:", a->offset);
    for (const auto &[flag, name] : {std::pair{GA_C_CONTIGUOUS, " GA_C_CONTIGUOUS"},
                                     {GA_F_CONTIGUOUS, " GA_F_CONTIGUOUS"},
                                     {GA_ALIGNED, " GA_ALIGNED"},
                                     {GA_WRITEABLE, " GA_WRITEABLE"}})
      if (a->flags & flag) text += name;
    std::fprintf(&required(fd, "the file"), "%s\n", text.c_str());
  });
}

int GpuArray_fdump(FILE *fd, const GpuArray *a) {
  return guard([&] { print_elements(&required(fd, "the file"), unwrap(a, "the array")); });
}
