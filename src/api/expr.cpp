#include "api/handles.hpp"
#include "api/operand_struct.hpp"
#include "array/run/fused.hpp"

#include <gpuarray/expr.h>

#include <numeric>
#include <shared_mutex>

using namespace ga;
using namespace ga::array;

struct gpuexpr : Counted<gpuexpr> {
  explicit gpuexpr(Context &context) : runner(context) {}

  std::shared_mutex mutex; ///< Held alone to add a step.
  FusedRunner runner;
};

namespace {

template <class Edit>
int guard_edit(gpuexpr *expr, Edit edit) {
  return guard([&] {
    const std::lock_guard lock(required(expr, "the expression").mutex);
    edit(expr->runner.edit());
  });
}

template <class Add>
int guard_step(gpuexpr *expr, gpuvalue *value, Add add) {
  // After a failure it names no value, so that the steps that use it fail too.
  gpuvalue added = ~gpuvalue{0};
  const int code = guard_edit(expr, [&](ExprGraph &graph) {
    required(value, "the result");
    added = add(graph);
  });
  if (value) *value = added;
  return code;
}

template <class Use>
int guard_use(gpuexpr *expr, unsigned count, const gpuoperand *operands, Use use) {
  return guard([&] {
    const std::shared_lock lock(required(expr, "the expression").mutex);
    const auto given = listed(operands, count, "the list of inputs");
    expr->runner.check_input_count(count);
    std::vector<ArrayOrNumber> inputs;
    inputs.reserve(count);
    for (const gpuoperand &input : given) inputs.push_back(unwrap(input));
    use(expr->runner, inputs);
  });
}

Number number_from(const gpuoperand *operand) {
  if (required(operand, "the number").array)
    fail(GA_TYPE_ERROR, "the operand is an array, where a number is needed");
  return std::get<Number>(unwrap(*operand));
}

} // namespace

int gpuexpr_new(gpuexpr **expr, gpucontext *ctx) {
  return guard([&] {
    gpuexpr *&made = result(expr, "expr");
    made = make_ref<gpuexpr>(unwrap(ctx)).detach();
  });
}

void gpuexpr_free(gpuexpr *expr) { release_handle<gpuexpr>(expr); }

int gpuexpr_array(gpuexpr *expr, gpuvalue *result, int typecode, unsigned int nd) {
  return guard_step(expr, result,
                    [&](ExprGraph &graph) { return graph.array(element_of(typecode), nd); });
}

int gpuexpr_number(gpuexpr *expr, gpuvalue *result, const gpuoperand *like) {
  return guard_step(expr, result,
                    [&](ExprGraph &graph) { return graph.number(number_from(like)); });
}

int gpuexpr_constant(gpuexpr *expr, gpuvalue *result, const gpuoperand *number) {
  return guard_step(expr, result,
                    [&](ExprGraph &graph) { return graph.constant(number_from(number)); });
}

int gpuexpr_apply(gpuexpr *expr, gpuvalue *result, const char *name, unsigned int count,
                  const gpuvalue *operands) {
  return guard_step(expr, result, [&](ExprGraph &graph) {
    return graph.apply(operation_named(required_text(name, "the name")),
                       listed(operands, count, "the list of operands"));
  });
}

int gpuexpr_apply_into(gpuexpr *expr, gpuvalue target, const char *name, unsigned int count,
                       const gpuvalue *operands) {
  return guard_edit(expr, [&](ExprGraph &graph) {
    graph.apply_into(target, operation_named(required_text(name, "the name")),
                     listed(operands, count, "the list of operands"));
  });
}

int gpuexpr_cast(gpuexpr *expr, gpuvalue *result, gpuvalue a, int typecode, ga_order order) {
  return guard_step(expr, result, [&](ExprGraph &graph) {
    const int given = value_of(order);
    if (given < GA_ANY_ORDER || given > GA_F_ORDER) fail(GA_VALUE_ERROR, "unknown order {}", given);
    const Order chosen = given == GA_C_ORDER ? Order::c : Order::fortran;
    return graph.cast(a, element_of(typecode),
                      given == GA_ANY_ORDER ? std::nullopt : std::optional(chosen));
  });
}

int gpuexpr_empty_like(gpuexpr *expr, gpuvalue *result, gpuvalue a, int typecode) {
  return guard_step(expr, result,
                    [&](ExprGraph &graph) { return graph.empty_like(a, element_of(typecode)); });
}

int gpuexpr_reduce(gpuexpr *expr, gpuvalue *result, gpuvalue a, int op, unsigned int axis_count,
                   const unsigned int *axes, int keepdims, int typecode) {
  return guard_step(expr, result, [&](ExprGraph &graph) {
    return graph.reduce(a, op, listed(axes, axis_count, "axes"), keepdims != 0,
                        typecode == GA_DEFAULT_TYPE ? std::nullopt
                                                    : std::optional(element_of(typecode)));
  });
}

int gpuexpr_index(gpuexpr *expr, gpuvalue *result, gpuvalue a, unsigned int count,
                  const gpuindex *items) {
  return guard_step(expr, result, [&](ExprGraph &graph) {
    return graph.index(a, unwrap(listed(items, count, "the index")));
  });
}

int gpuexpr_transpose(gpuexpr *expr, gpuvalue *result, gpuvalue a, const unsigned int *axes) {
  return guard_step(expr, result, [&](ExprGraph &graph) {
    std::vector<unsigned> reversed(graph.value(a).rank);
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    return graph.transpose(a, {axes ? axes : reversed.data(), reversed.size()});
  });
}

int gpuexpr_reshape(gpuexpr *expr, gpuvalue *result, gpuvalue a, unsigned int nd,
                    const ssize_t *dims) {
  return guard_step(expr, result, [&](ExprGraph &graph) {
    check_rank(nd);
    const auto sizes = listed(dims, nd, "the list of dimensions");
    return graph.reshape(a, {sizes.begin(), sizes.end()});
  });
}

int gpuexpr_broadcast(gpuexpr *expr, gpuvalue *result, gpuvalue a, unsigned int nd,
                      const size_t *dims) {
  return guard_step(expr, result, [&](ExprGraph &graph) {
    check_rank(nd);
    const auto sizes = listed(dims, nd, "the list of dimensions");
    return graph.broadcast(a, {sizes.begin(), sizes.end()});
  });
}

int gpuexpr_store(gpuexpr *expr, gpuvalue target, gpuvalue source) {
  return guard_edit(expr, [&](ExprGraph &graph) { graph.store(target, source); });
}

int gpuexpr_output(gpuexpr *expr, gpuvalue a) {
  return guard_edit(expr, [&](ExprGraph &graph) { graph.output(a); });
}

int gpuexpr_type(gpuexpr *expr, gpuvalue a, int *typecode, unsigned int *nd) {
  return guard([&] {
    const std::shared_lock lock(required(expr, "the expression").mutex);
    const Node &node = expr->runner.graph().value(a);
    required(typecode, "typecode") = node.type.declared;
    required(nd, "nd") = static_cast<unsigned>(node.rank);
  });
}

int gpuexpr_shape(gpuexpr *expr, gpuvalue a, unsigned int input_count, const gpuoperand *inputs,
                  size_t *dims) {
  return guard_use(expr, input_count, inputs, [&](FusedRunner &runner, FusedRunner::Inputs given) {
    const Sizes shape = runner.shape_of(a, given);
    std::ranges::copy(shape, listed(dims, shape.size(), "the list of dimensions").begin());
  });
}

int gpuexpr_compile(gpuexpr *expr, unsigned int input_count, const gpuoperand *inputs,
                    gpuexpr_listener listener, void *user) {
  std::vector<LaunchDescription> launches;
  const int code =
      guard_use(expr, input_count, inputs, [&](FusedRunner &runner, FusedRunner::Inputs given) {
        launches = runner.compile(given);
      });
  if (!listener) return code;
  for (const auto &[summary, source] : launches)
    listener(user, summary.c_str(), source.empty() ? nullptr : source.c_str());
  return code;
}

int gpuexpr_run(gpuexpr *expr, unsigned int input_count, const gpuoperand *inputs,
                unsigned int output_count, GpuArray *outputs) {
  // Nothing is written until the end, since an output may take the struct of an input.
  SmallVector<GpuArray> made;
  const int code =
      guard_use(expr, input_count, inputs, [&](FusedRunner &runner, FusedRunner::Inputs given) {
        if (output_count != runner.graph().outputs().size())
          fail(GA_TYPE_ERROR, "the expression has {} outputs, got room for {}",
               runner.graph().outputs().size(), output_count);
        made.resize(listed(outputs, output_count, "the list of outputs").size());
        runner.run(given, [&](size_t k, Array output) { made[k] = wrap(std::move(output)); });
      });
  if (code == GA_NO_ERROR)
    std::ranges::copy(made, outputs);
  else
    for (GpuArray &output : made) GpuArray_clear(&output);
  return code;
}
