#include "api/classic_codes.hpp"
#include "api/elemwise_args.hpp"
#include "api/handles.hpp"
#include "array/run/fold_runner.hpp"
#include "array/run/reductions.hpp"

#include <gpuarray/reduction.h>

using namespace ga;
using namespace ga::array;

namespace {

Fold fold_of(const gpureduction_source &source, const Variables &variables) {
  const size_t outputs = variables.output_count();
  if (outputs == 0 || outputs == variables.arrays.size())
    fail(GA_VALUE_ERROR, "a reduction needs an array to read and another to write");
  for (const array::Variable &variable : variables.arrays)
    if (variable.as == Passed::pointer)
      fail(GA_VALUE_ERROR, "{} is indexed freely, which a reduction does not offer", variable.name);
  std::string each_is_total;
  for (const array::Variable &output : std::span(variables.arrays).first(outputs)) {
    if (output.reads)
      fail(GA_VALUE_ERROR, "{} is an output of a reduction, and cannot be read", output.name);
    if (output.name == "a") fail(GA_VALUE_ERROR, "an output cannot be named a, which is the total");
    each_is_total += output.name + " = a;";
  }
  return {variables,
          computed_as(element_of(source.total_type)),
          required_text(source.map, "map"),
          required_text(source.combine, "combine"),
          required_text(source.identity, "identity"),
          source.finish ? source.finish : each_is_total,
          source.preamble ? source.preamble : ""};
}

} // namespace

struct GpuReduction : Counted<GpuReduction> {
  GpuReduction(Context &context, const gpureduction_source &source)
      : declarations(listed(source.args, source.arg_count, "args"), true),
        runner(context, fold_of(source, declarations.variables())) {}

  Declarations declarations;
  FoldRunner runner;
};

int GpuArray_reduce_axes(GpuArray *out, const GpuArray *a, int op, unsigned int axis_count,
                         const unsigned int *axes) {
  return guard([&] {
    reduce(op, unwrap(out, "the output"), unwrap(a, "the input"), listed(axes, axis_count, "axes"));
  });
}

int GpuArray_maxandargmax(GpuArray *dstMax, GpuArray *dstArgmax, const GpuArray *src,
                          unsigned reduxLen, const unsigned *reduxList) {
  return guard([&] {
    const Array largest = unwrap(dstMax, "dstMax");
    const Array places = unwrap(dstArgmax, "dstArgmax");
    const Array source = unwrap(src, "src");
    const auto axes = listed(reduxList, reduxLen, "reduxList");
    wrong_value_is_invalid([&] { max_and_argmax(largest, places, source, axes); });
  });
}

int GpuArray_cumsum(GpuArray *out, const GpuArray *a, unsigned int axis) {
  return guard([&] { cumsum(unwrap(out, "the output"), unwrap(a, "the input"), axis); });
}

int GpuReduction_build(GpuReduction **reduction, gpucontext *ctx,
                       const gpureduction_source *source) {
  return guard([&] {
    GpuReduction *&built = result(reduction, "reduction");
    auto made = make_ref<GpuReduction>(unwrap(ctx), sized(source, "gpureduction_source"));
    made->runner.prepare();
    built = made.detach();
  });
}

void GpuReduction_free(GpuReduction *reduction) { release_handle<GpuReduction>(reduction); }

int GpuReduction_call(GpuReduction *reduction, void **args, unsigned int axis_count,
                      const unsigned int *axes) {
  return guard([&] {
    const Declarations &declarations = required(reduction, "reduction").declarations;
    FoldRunner &runner = reduction->runner;
    std::vector<Array> arrays = declarations.arrays(args, runner.context(), false);
    const size_t outputs = declarations.variables().output_count();
    const Sizes shape = declarations.common_shape(arrays, outputs);
    for (Array &input : std::span(arrays).subspan(outputs)) broadcast(input.layout, shape);
    runner.reduce(std::move(arrays), listed(axes, axis_count, "axes"), declarations.scalars(args));
  });
}
