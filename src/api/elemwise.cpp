#include "api/elemwise_args.hpp"
#include "api/handles.hpp"
#include "array/run/elementwise.hpp"
#include "core/types.hpp"

using namespace ga;
using namespace ga::array;

struct _GpuElemwise : Counted<_GpuElemwise> {
  _GpuElemwise(Context &context, Declarations given, const char *statements, const char *preamble)
      : declarations(std::move(given)),
        operation(context, {declarations.variables(), statements, preamble ? preamble : ""}) {}

  Declarations declarations;
  Elementwise operation;
};

namespace {

void check_flags(int flags, int allowed) {
  if (flags & ~allowed) fail(GA_VALUE_ERROR, "unknown flags {:#x}", flags & ~allowed);
}

void stretch(Layout &layout, const Sizes &shape, const array::Variable &variable, int flags) {
  if (layout.shape == shape) return;
  const char *problem = nullptr;
  const bool repeats =
      !std::equal(layout.shape.rbegin(), layout.shape.rend(), shape.rbegin()) ||
      std::any_of(shape.begin(), shape.end() - static_cast<ptrdiff_t>(layout.rank()),
                  [](size_t size) { return size != 1; });
  if (repeats && !(flags & GE_BROADCAST)) problem = "GE_BROADCAST is not set";
  if (repeats && variable.writes) problem = "an output is not broadcast";
  if (layout.rank() != shape.size() && !(flags & GE_PADSHAPE)) problem = "GE_PADSHAPE is not set";
  if (problem)
    fail(GA_VALUE_ERROR, "{} has the shape {} and the operation {}, but {}", variable.name,
         describe(layout.shape), describe(shape), problem);
  broadcast(layout, shape);
}

void call(GpuElemwise &ge, void **args, int flags) {
  check_flags(flags, GE_BROADCAST | GE_NOCOLLAPSE | GE_PADSHAPE | GE_ALLOCATE);
  Context &context = ge.operation.context();
  const std::vector<array::Variable> &variables = ge.declarations.variables().arrays;
  std::vector<Array> arrays = ge.declarations.arrays(args, context, (flags & GE_ALLOCATE) != 0);
  const Sizes shape = ge.declarations.common_shape(arrays);
  std::vector<const Layout *> given;
  given.reserve(arrays.size());
  for (size_t k = 0; k < arrays.size(); ++k) {
    if (!arrays[k].buffer || variables[k].as == Passed::pointer) continue;
    stretch(arrays[k].layout, shape, variables[k], flags);
    given.push_back(&arrays[k].layout);
  }

  std::vector<std::pair<size_t, Array>> made;
  for (size_t k = 0; k < arrays.size(); ++k) {
    if (arrays[k].buffer) continue;
    const Element &type = variables[k].type;
    arrays[k] = allocate(context, type, contiguous_like(shape, type.size, given));
    made.emplace_back(k, arrays[k]);
  }
  ge.operation.run(std::move(arrays), ge.declarations.scalars(args));
  for (auto &[k, array] : made) *ge.declarations.array_in(args, k) = wrap(std::move(array));
}

} // namespace

int GpuElemwise_build(GpuElemwise **ge, gpucontext *ctx, const char *preamble, const char *expr,
                      unsigned int n, const gpuelemwise_arg *args, int flags) {
  return guard([&] {
    GpuElemwise *&built = result(ge, "ge");
    check_flags(flags, GE_NOADDR64 | GE_CONVERT_F16);
    auto made = make_ref<GpuElemwise>(
        unwrap(ctx), Declarations(listed(args, n, "args"), (flags & GE_CONVERT_F16) != 0),
        required_text(expr, "the expression"), preamble);
    made->operation.prepare();
    built = made.detach();
  });
}

GpuElemwise *GpuElemwise_new(gpucontext *ctx, const char *preamble, const char *expr,
                             unsigned int n, gpuelemwise_arg *args, unsigned int, int flags) {
  GpuElemwise *ge = nullptr;
  GpuElemwise_build(&ge, ctx, preamble, expr, n, args, flags);
  return ge;
}

void GpuElemwise_free(GpuElemwise *ge) { release_handle<GpuElemwise>(ge); }

int GpuElemwise_call(GpuElemwise *ge, void **args, int flags) {
  return guard([&] { call(required(ge, "ge"), args, flags); });
}

int gpuarray_type_flagsa(unsigned int n, gpuelemwise_arg *arg) {
  int flags = 0;
  for (unsigned k = 0; arg && k < n; ++k) flags |= flags_for_type(arg[k].typecode);
  return flags;
}

void gpuarray_elemwise_collapse(unsigned int n, unsigned int *nd, size_t *dim, ssize_t **strs) {
  guard([&] {
    const auto sizes = listed(dim, required(nd, "nd"), "dim");
    const auto lists = listed(strs, n, "strs");
    Axes axes;
    for (size_t axis = sizes.size(); axis-- > 0;) {
      axes.push_back({sizes[axis], {}});
      for (const ssize_t *strides : lists)
        axes.back().strides.push_back(strides ? strides[axis] : 0);
    }
    merge(axes);
    *nd = axes.empty() ? std::min(*nd, 1U) : static_cast<unsigned>(axes.size());
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      const Axis &merged = axes[axes.size() - 1 - axis];
      sizes[axis] = merged.size;
      for (size_t k = 0; k < n; ++k)
        if (lists[k]) lists[k][axis] = merged.strides[k];
    }
  });
}
