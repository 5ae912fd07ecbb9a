#include "array/algorithms/take.hpp"

#include "array/codegen/generated_kernel.hpp"
#include "array/codegen/memo.hpp"
#include "array/run/stand_ins.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"

namespace ga::array {
namespace {

void check_operands(const Array &result, const Array &source, const Array &indices, int code) {
  if (!result.writeable) fail(code, "the result is read-only");
  if (&source.context() != &result.context() || &indices.context() != &result.context())
    fail(code, "the result, the source and the indices belong to different contexts");
  if (!indices.type.is_integer() || indices.layout.rank() != 1)
    fail(code, "the indices must be a vector of integers; got {} of shape {}", indices.type.name,
         describe(indices.layout.shape));
  if (source.layout.rank() == 0) fail(code, "the source has no axis to take from");
  Sizes shape = source.layout.shape;
  shape[0] = indices.layout.shape[0];
  if (result.layout.shape != shape || result.type.typecode != source.type.typecode)
    fail(code, "the result must be {} of shape {}; got {} of shape {}", source.type.name,
         describe(shape), result.type.name, describe(result.layout.shape));
}

/// Makes one element of each contiguous row, so that it is copied in the widest units.
void join_rows(Array &result, Array &source) {
  const auto is_row = [](const Layout &layout) {
    return layout.rank() > 1 && layout.strides.back() == static_cast<int64_t>(layout.itemsize);
  };
  if (!is_row(result.layout) || !is_row(source.layout)) return;
  for (Array *array : {&result, &source}) {
    array->type.size = array->layout.itemsize *= array->layout.shape.back();
    array->layout.shape.pop_back();
    array->layout.strides.pop_back();
  }
}

void gather(Array result, Array source, const Array &indices, Buffer *failed) {
  Context &context = result.context();
  join_rows(result, source);
  view_as_bits(result, source);
  const auto rows = static_cast<int64_t>(source.layout.shape[0]);
  const int64_t row_stride = source.layout.strides[0] / static_cast<int64_t>(source.type.size);
  source.layout.shape[0] = 1;
  broadcast(source.layout, result.layout.shape);
  Layout repeated = indices.layout;
  repeated.shape = result.layout.shape;
  repeated.strides.resize(repeated.rank());

  const Layout *const layouts[] = {&result.layout, &source.layout, &repeated};
  Axes axes = axes_of(layouts);
  Starts starts = starts_of(layouts);
  simplify(axes, starts, 0);
  pad(axes, 2);
  const Machine machine = machine_of(context);
  const size_t count = element_count(axes);
  const bool narrow = fits_32_bits(axes);
  PackedArguments words(starts.begin(), starts.end());
  words.insert(words.end(), {static_cast<int64_t>(count), rows, row_stride, failed != nullptr});
  append(words, axes);

  const std::array key = {result.type.typecode, indices.type.typecode,
                          static_cast<int>(axes.size()), static_cast<int>(narrow)};
  auto &kernel = ready_made<GeneratedKernel>(context, key, [&] {
    return std::make_unique<GeneratedKernel>(
        context, take_source(result.type, indices.type, axes.size(), narrow, machine));
  });
  Buffer *const buffers[] = {result.buffer.get(), source.buffer.get(), indices.buffer.get(),
                             failed ? failed : result.buffer.get()};
  kernel.launch(count, 0, words, buffers);
}

} // namespace

void take(Array result, Array source, Array indices, bool checked) {
  check_operands(result, source, indices, checked ? GA_INVALID_ERROR : GA_VALUE_ERROR);
  Context &context = result.context();
  const size_t rows = source.layout.shape[0];
  if (result.layout.count() == 0) {
    if (!checked || indices.layout.count() == 0) return;
    // The rows are empty, so rows of one byte stand in while the indices are checked.
    const Element byte = element_of(GA_UBYTE);
    result = allocate(context, byte, contiguous(indices.layout.shape, 1, Order::c));
    source = allocate(context, byte, contiguous({1}, 1, Order::c));
    fill(*source.buffer, 0, 1, 0);
    broadcast(source.layout, {rows});
  }
  uint32_t has_failed = 0;
  Ref<Buffer> failed;
  if (checked) {
    {
      const auto held = context.lock();
      context.refuse_recording("a check of indices");
    }
    failed = Buffer::allocate(context, sizeof has_failed);
    fill(*failed, 0, sizeof has_failed, 0);
  }

  // The result counts as read, since a bad index leaves its row as it was.
  const Variable variables[] = {
      {"", result.type, true, true}, {"", source.type}, {"", indices.type}};
  Array arrays[] = {std::move(result), std::move(source), std::move(indices)};
  const StandIns stand_ins(arrays, variables, false);
  gather(arrays[0], arrays[1], arrays[2], failed.get());
  stand_ins.write_back();

  if (checked) read(&has_failed, *failed, 0, sizeof has_failed);
  if (has_failed) fail(GA_VALUE_ERROR, "an index is out of bounds for an axis of size {}", rows);
}

} // namespace ga::array
