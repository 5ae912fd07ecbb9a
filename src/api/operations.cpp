#include "api/operand_struct.hpp"

using namespace ga;
using namespace ga::array;

namespace {

/// An entry point whose `out` is made if it is zeroed, and else is given to `run`.
template <class Run>
int guard_output(GpuArray *out, Run run) {
  return guard([&] {
    if (required(out, "the output").data)
      run(unwrap(out, "the output"));
    else
      *out = wrap(run(std::nullopt));
  });
}

std::optional<Element> wanted_type(int typecode) {
  return typecode == GA_DEFAULT_TYPE ? std::nullopt : std::optional(element_of(typecode));
}

const array::Operation &operation_for(const char *name, unsigned count) {
  const array::Operation &operation = operation_named(required_text(name, "the operation"));
  check_arity(operation, count);
  return operation;
}

} // namespace

int GpuArray_apply(GpuArray *out, const char *operation, unsigned int count,
                   const gpuoperand *operands) {
  return guard_output(out, [&](const std::optional<Array> &given) {
    const array::Operation &row = operation_for(operation, count);
    std::array<ArrayOrNumber, max_arity> values;
    for (size_t k = 0; k < count; ++k) values[k] = unwrap(listed(operands, count, "operands")[k]);
    return applied(row, std::span(values).first(count), given);
  });
}

const char *gpuarray_operation_name(unsigned int index) {
  return index < operations().size() ? operations()[index].name.data() : nullptr;
}

int gpuarray_result_type(int *typecode, const char *operation, unsigned int count,
                         const gpuoperand *operands) {
  return guard([&] {
    int &found = result(typecode, "typecode");
    const array::Operation *row = operation ? &operation_for(operation, count) : nullptr;
    if (count == 0) fail(GA_VALUE_ERROR, "there are no operands to find a type for");
    std::vector<ArrayOrNumber> values;
    for (const gpuoperand &operand : listed(operands, count, "operands"))
      values.push_back(unwrap(operand));
    const std::vector<OperandType> types = operand_types(values);
    found = (row ? resolve(*row, types).result : result_type(types)).typecode;
  });
}

int GpuArray_apply_reduction(GpuArray *out, const GpuArray *a, int op, unsigned int axis_count,
                             const unsigned int *axes, int typecode, int keepdims) {
  return guard_output(out, [&](const std::optional<Array> &given) {
    return reduced(op, unwrap(a, "the input"), listed(axes, axis_count, "axes"), keepdims != 0,
                   wanted_type(typecode), given);
  });
}

int GpuArray_accumulate(GpuArray *out, const GpuArray *a, int op, const unsigned int *axis,
                        int typecode) {
  return guard_output(out, [&](const std::optional<Array> &given) {
    return accumulated(op, unwrap(a, "the input"), axis ? std::optional(*axis) : std::nullopt,
                       wanted_type(typecode), given);
  });
}

int GpuArray_iota(GpuArray *a) {
  return guard([&] { fill_with_positions(unwrap(a, "the array")); });
}

int GpuArray_slice(GpuArray *view, const GpuArray *a, unsigned int count, const gpuindex *items) {
  return guard_new(view, [&] {
    const Array array = unwrap(a, "the array");
    const SmallVector<IndexItem> index = unwrap(listed(items, count, "items"));
    return array.with(indexed(array.layout, {index.data(), index.size()}));
  });
}

int GpuArray_broadcast_to(GpuArray *view, const GpuArray *a, unsigned int nd, const size_t *dims) {
  return guard_new(view, [&] {
    check_rank(nd);
    const auto sizes = listed(dims, nd, "dims");
    return repeated(unwrap(a, "the array"), {sizes.begin(), sizes.end()});
  });
}

int GpuArray_reinterpret(GpuArray *view, const GpuArray *a, int typecode) {
  return guard_new(view,
                   [&] { return reinterpreted(unwrap(a, "the array"), element_of(typecode)); });
}

int GpuArray_empty_like(GpuArray *res, const GpuArray *a, int typecode) {
  return guard_new(
      res, [&] { return allocate_in_order_of(unwrap(a, "the array"), element_of(typecode)); });
}
