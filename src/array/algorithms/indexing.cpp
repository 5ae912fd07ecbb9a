#include "array/algorithms/indexing.hpp"

#include "array/algorithms/kernels.hpp"
#include "array/algorithms/pick.hpp"
#include "array/algorithms/select.hpp"
#include "array/algorithms/sort.hpp"
#include "array/codegen/memo.hpp"
#include "array/run/eager.hpp"
#include "array/run/elementwise.hpp"

#include <algorithm>

namespace ga::array {
namespace {

bool is_mask(const Array &index) { return index.type.kind == Kind::boolean; }

size_t rows_of(const Sizes &shape, const Picked &picked) {
  size_t rows = 1;
  for (size_t k = 0; k < picked.count; ++k) rows *= shape[picked.axis + k];
  return rows;
}

/// Each array of an index with its axes. It fails unless they suit the array.
std::vector<Picked> parts_of(const Array &array, const ArrayIndex &index) {
  const Sizes &shape = array.layout.shape;
  if (index.arrays.empty()) fail(GA_VALUE_ERROR, "there are no arrays to index by");
  if (index.is_flat && (index.arrays.size() > 1 || is_mask(index.arrays[0])))
    fail(GA_VALUE_ERROR, "a flat index is one array of integers");
  std::vector<Picked> parts;
  size_t axis = index.axis;
  for (const Array &each : index.arrays) {
    each.check_context(array.context(), "an index");
    if (!is_mask(each) && !each.type.is_integer())
      fail(GA_INDEX_ERROR, "an index holds integers or bools; got {}", numpy_name(each.type));
    size_t count = is_mask(each) ? each.layout.rank() : 1;
    if (index.is_flat) count = shape.size() - std::min(axis, shape.size());
    if (axis + count > shape.size())
      fail(GA_INDEX_ERROR, "too many indices for an array of shape {}", describe(shape));
    for (size_t k = 0; k < count && is_mask(each); ++k) {
      if (each.layout.shape[k] == shape[axis + k] || each.layout.shape[k] == 0) continue;
      fail(GA_INDEX_ERROR, "a mask of shape {} does not fit axes of the sizes {}",
           describe(each.layout.shape),
           describe({shape.begin() + axis, shape.begin() + axis + count}));
    }
    parts.push_back({axis, count, each});
    axis += count;
  }
  return parts;
}

void refuse_bad_index(std::optional<int64_t> bits, const Sizes &shape, const Picked &part) {
  if (!bits) return;
  const std::string index = part.indices.type.kind == Kind::signed_integer
                                ? std::to_string(*bits)
                                : std::to_string(static_cast<uint64_t>(*bits));
  fail(GA_INDEX_ERROR, "index {} is out of bounds for an axis of size {}", index,
       rows_of(shape, part));
}

/// Turns masks into positions, and checks the integers. It gives the shape that they broadcast to.
Sizes resolve_parts(std::vector<Picked> &parts, const Sizes &shape, bool checks) {
  Sizes common;
  std::vector<const Picked *> unchecked;
  for (Picked &part : parts) {
    if (is_mask(part.indices))
      part.indices = true_positions(part.indices);
    else if (checks)
      unchecked.push_back(&part);
    try {
      broadcast_shape(common, part.indices.layout.shape);
    } catch (const Error &) {
      fail(GA_INDEX_ERROR, "indices of the shapes {} and {} do not broadcast together",
           describe(common), describe(part.indices.layout.shape));
    }
  }
  if (std::ranges::count(common, size_t{0}) > 0) return common;
  for (const Picked *part : unchecked)
    refuse_bad_index(find_bad_index(part->indices, rows_of(shape, *part)), shape, *part);
  return common;
}

/// Adds a further index to a flat one. One that is out of range gives the greatest number.
struct JoinIndex : Elementwise {
  JoinIndex(Context &context, const Element &flat, const Element &index, bool is_first)
      : Elementwise(context, {{{{"flat", flat, !is_first, true}, input("index", index)},
                               {input("rows", element_of(GA_ULONG))}},
                              formatted("const ga_ulong row = (ga_ulong)index + ({} ? rows : 0);\n"
                                        "const bool is_bad = row >= rows || flat == ({})-1;\n"
                                        "flat = is_bad ? ~(ga_ulong)0 : flat * rows + row",
                                        index.kind == Kind::signed_integer ? "index < 0" : "0",
                                        flat.name)}) {}
};

/// One index for all the axes of the parts, which is unsigned and in C order.
Picked joined(const std::vector<Picked> &parts, const Sizes &shape, const Sizes &common) {
  Context &context = parts[0].indices.context();
  Picked whole{parts[0].axis, parts.back().axis + parts.back().count - parts[0].axis, {}};
  const Element type = element_of(rows_of(shape, whole) < UINT32_MAX ? GA_UINT : GA_ULONG);
  whole.indices = new_array(context, type, common);
  for (const Picked &part : parts) {
    const bool is_first = &part == parts.data();
    const Element &given = part.indices.type;
    ready_made<JoinIndex>(
        context, {type.typecode, given.typecode, is_first},
        [&] { return std::make_unique<JoinIndex>(context, type, given, is_first); })
        .run({whole.indices, repeated(part.indices, common)},
             {static_cast<int64_t>(rows_of(shape, part))});
  }
  return whole;
}

/// Gives every index of a joined one that comes again later the greatest number.
void drop_superseded(const Array &indices) {
  const Array flat = flattened(indices);
  const size_t count = flat.layout.count();
  const auto [values, order] = sorted(flat, 0, {true, true});
  const Array earlier = values.with(section(values.layout, 0, 0, count - 1));
  const ArrayOrNumber neighbours[] = {earlier, values.with(section(values.layout, 0, 1, count))};
  const int64_t greatest = flat.type.size == 4 ? UINT32_MAX : -1;
  const ArrayOrNumber choice[] = {applied(operation_named("equal"), neighbours),
                                  Number{flat.type, false, greatest}, earlier};
  pick(Move::write, applied(operation_named("where"), choice), flat,
       {0, 1, order.with(section(order.layout, 0, 0, count - 1))});
}

/// The values in the array's type, and still with their own shape.
Array stored_as(const Array &values, const Array &array) {
  array.check_writeable("the array");
  values.check_context(array.context(), "the values");
  if (values.type.typecode == array.type.typecode) return values;
  Array cast = packed(values.with(without_repeats(values.layout)), array.type);
  broadcast(cast.layout, values.layout.shape);
  return cast;
}

/// Stores values that are the same for all of a mask's elements, without waiting. False for others.
bool store_under_mask(const Array &array, const Picked &mask, Array values) {
  const size_t after = array.layout.rank() - mask.axis - mask.count;
  const size_t rank = values.layout.rank();
  if (!is_mask(mask.indices) || mask.indices.layout.count() == 0 ||
      array.type.kind == Kind::other || (rank > after && !squeezed(values.layout.shape).empty()))
    return false;
  broadcast(values.layout, {array.layout.shape.end() - after, array.layout.shape.end()});
  Array condition = mask.indices;
  condition.layout.shape.resize(mask.count + after, 1);
  condition.layout.strides.resize(mask.count + after);
  const ArrayOrNumber operands[] = {condition, values, array};
  applied(operation_named("where"), operands, array);
  return true;
}

void check_take(const Array &result, const Array &source, const Array &indices, int code) {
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

} // namespace

Array gathered(const Array &array, const ArrayIndex &index) {
  const Sizes &shape = array.layout.shape;
  std::vector<Picked> parts = parts_of(array, index);
  const bool is_single = parts.size() == 1, has_mask = is_mask(parts[0].indices);
  if (is_single && has_mask && parts[0].count == shape.size() && is_selectable(array))
    return selected(array, parts[0].indices);
  const Sizes common = resolve_parts(parts, shape, !index.is_valid && !is_single);
  const Picked picked = is_single ? parts[0] : joined(parts, shape, common);
  Array result = new_array(array.context(), array.type, dense_shape(shape, picked));
  if (is_single && !has_mask && !index.is_valid)
    refuse_bad_index(read_and_check(result, array, picked), shape, picked);
  else
    pick(Move::read, result, array, picked);
  return result;
}

void scatter(const Array &array, const ArrayIndex &index, const Array &values) {
  const Sizes &shape = array.layout.shape;
  std::vector<Picked> parts = parts_of(array, index);
  Array dense = stored_as(values, array);
  if (parts.size() == 1 && store_under_mask(array, parts[0], dense)) return;
  const bool may_repeat = !std::ranges::all_of(index.arrays, is_mask);
  const Sizes common = resolve_parts(parts, shape, !index.is_valid);
  Picked picked = parts.size() == 1 ? parts[0] : joined(parts, shape, common);
  broadcast(dense.layout, dense_shape(shape, picked));
  if (dense.layout.count() == 0) return;
  const Sizes distinct = without_repeats(dense.layout).shape;
  const auto *const first = distinct.begin() + picked.axis;
  if (may_repeat && std::any_of(first, first + common.size(), [](size_t n) { return n > 1; })) {
    if (parts.size() == 1) picked = joined(parts, shape, common);
    drop_superseded(picked.indices);
  }
  pick(Move::write, dense, array, picked);
}

void scatter_add(const Array &array, const ArrayIndex &index, const Array &values) {
  const Sizes &shape = array.layout.shape;
  for (const Array *each : {&array, &values}) check_number(each->type);
  if (!casts_within_kind(values.type, array.type))
    fail(GA_TYPE_ERROR, "values of {} cannot be added to an array of {}", numpy_name(values.type),
         numpy_name(array.type));
  std::vector<Picked> parts = parts_of(array, index);
  Array dense = stored_as(values, array);
  const Sizes common = resolve_parts(parts, shape, !index.is_valid);
  const Picked picked = parts.size() == 1 ? parts[0] : joined(parts, shape, common);
  broadcast(dense.layout, dense_shape(shape, picked));
  pick(Move::add, dense, array, picked);
}

Array taken_along(const Array &array, const Array &positions, size_t axis) {
  std::vector<Array> indices(array.layout.rank(), positions);
  for (size_t other = 0; other < indices.size(); ++other) {
    if (other == axis) continue;
    Sizes shape(indices.size(), 1);
    shape[other] = array.layout.shape[other];
    indices[other] = new_array(array.context(), element_of(GA_LONG), shape);
    fill_with_positions(indices[other]);
  }
  return gathered(array, {.arrays = indices, .is_valid = true});
}

void take(const Array &result, const Array &source, Array indices, bool checked) {
  check_take(result, source, indices, checked ? GA_INVALID_ERROR : GA_VALUE_ERROR);
  const size_t rows = source.layout.shape[0];
  const Picked picked{0, 1, std::move(indices)};
  if (!checked)
    pick(Move::read, result, source, picked);
  else if (read_and_check(result, source, picked))
    fail(GA_VALUE_ERROR, "an index is out of bounds for an axis of size {}", rows);
}

} // namespace ga::array
