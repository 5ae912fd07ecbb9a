#include "array/algorithms/sort.hpp"

#include "array/algorithms/indexing.hpp"
#include "array/algorithms/kernels.hpp"
#include "array/run/eager.hpp"
#include "array/run/reductions.hpp"
#include "core/error.hpp"

#include <numeric>

namespace ga::array {
namespace {

/// Counting takes a row's length for each element, and a radix pass 256 entries for each row.
constexpr size_t longest_counted_row = 128;

/// What move_by_digit declares beside its tile.
constexpr size_t radix_table_bytes = 18 << 10;

/// Rows that lie end to end, and where their results go.
struct SortedRows {
  const Array &source;
  size_t rows;
  size_t length;
  SortRequest request;
  Sorted result;
};

/// False where the rows are too long for it, or the device cannot run the kernel.
bool sort_short_rows(const SortedRows &work, bool serial, const Machine &machine) {
  const Element &type = work.source.type;
  const auto levels = static_cast<size_t>(std::bit_width(work.length - 1));
  const size_t tile_levels = std::max<size_t>(levels, 11), entry_bytes = type.size > 4 ? 10 : 8;
  if (serial ? work.length > longest_counted_row
             : tile_levels > 12 || entry_bytes << tile_levels > machine.shared_bytes)
    return false;
  Macros macros;
  macros.set_order(type).set("GA_SERIAL", serial).set("GA_WIDE_KEYS", type.size > 4);
  GeneratedKernel &kernel =
      algorithm_kernel(work.source.context(), {"sort_short", {"order", "sort_short"}, 6},
                       macros.set("GA_TILE_LEVELS", tile_levels));
  if (!serial && kernel.largest_block() < tile_threads) return false;
  const size_t tiles = divide_up(work.rows, size_t{1} << (tile_levels - levels));
  const auto &[values, positions] = work.result;
  launch_on(
      kernel, serial ? work.rows * work.length : tiles * tile_threads, serial ? 0 : tile_threads,
      {&work.source, values.buffer ? &values : &positions, positions.buffer ? &positions : &values},
      {work.rows, work.length, levels, order_flip(type, work.request.descending),
       work.request.values, work.request.positions});
  return true;
}

size_t radix_tile(size_t entry_bytes, const Machine &machine) {
  const size_t room = machine.shared_bytes - std::min(machine.shared_bytes, radix_table_bytes);
  return std::clamp<size_t>(room / entry_bytes / tile_threads, 1, 24) * tile_threads;
}

/// False where the device cannot run the kernels.
bool sort_by_radix(const SortedRows &work, bool serial, const Machine &machine) {
  Context &context = work.source.context();
  const Element &type = work.source.type;
  const SortRequest &request = work.request;
  const size_t count = work.rows * work.length;
  const Element place = element_of(count < size_t{1} << 31 ? GA_UINT : GA_ULONG);
  const size_t tile = serial
                          ? serial_tile(machine)
                          : radix_tile(type.size + (request.positions ? place.size : 0), machine);
  Macros macros;
  macros.set_order(type).set("GA_SERIAL", serial).set("GA_TILE", tile).set("GA_PLACE", place);
  macros.set("GA_POSITIONS", request.positions);
  const auto kernel_named = [&](const char *name) -> auto & {
    return algorithm_kernel(context, {name, {"order", "prefix", "sort_radix"}, 6}, macros);
  };
  GeneratedKernel &counter = kernel_named("count_digits"), &mover = kernel_named("move_by_digit");
  const size_t block = serial ? 1 : tile_threads, tiles = divide_up(work.length, tile);
  if (std::min(counter.largest_block(), mover.largest_block()) < block) return false;

  // Passes write to these in turn, and the last one to the result.
  const auto spare = [&](const Element &of) { return new_array(context, of, {count}); };
  const Array ends = new_array(context, place, {work.rows * tiles * 256});
  Array values[] = {work.result.values, ends}, positions[] = {ends, ends};
  if (!request.values) values[0] = type.size > 2 ? spare(type) : ends;
  if (type.size > 1) values[1] = spare(type);
  if (request.positions) positions[0] = work.result.positions;
  if (request.positions && type.size > 1) positions[1] = spare(place);

  for (size_t pass = 0; pass < type.size; ++pass) {
    const size_t left = type.size - 1 - pass, to = left % 2;
    const Array &source = pass == 0 ? work.source : values[1 - to];
    const auto fields = {work.length,
                         tiles,
                         order_flip(type, request.descending),
                         8 * pass,
                         size_t{left == 0},
                         size_t{left > 0 || request.values}};
    launch_on(counter, work.rows * tiles * block, block, {&source, &ends}, fields);
    cumsum(ends, ends, 0);
    launch_on(mover, work.rows * tiles * block, block,
              {&source, &ends, &positions[1 - to], &values[to], &positions[to]}, fields);
  }
  return true;
}

/// Along the last axis, of numbers that are not complex.
Sorted sorted_rows(const Array &array, SortRequest request) {
  Context &context = array.context();
  const Array source = packed(array);
  const size_t count = source.layout.count(), length = source.layout.shape.back();
  SortedRows work{source, count / std::max<size_t>(length, 1), length, request, {}};
  if (request.values) work.result.values = new_array(context, array.type, array.layout.shape);
  if (request.positions)
    work.result.positions = new_array(context, element_of(GA_LONG), array.layout.shape);
  if (count == 0) return work.result;
  const Machine machine = machine_of(context);
  for (const bool serial : {is_serial(machine), true})
    if (sort_short_rows(work, serial, machine) || sort_by_radix(work, serial, machine)) break;
  return work.result;
}

/// By the real parts, and then the imaginary ones. Numbers with a NaN in either come last.
Sorted sorted_complex_rows(const Array &array, SortRequest request) {
  const Array source = packed(array);
  const size_t axis = source.layout.rank() - 1;
  const auto part = [&](int64_t which) {
    Array view{source.buffer, source.layout, part_of(source.type)};
    view.layout.itemsize = view.type.size;
    view.layout.offset += which * static_cast<int64_t>(view.type.size);
    return view;
  };
  const ArrayOrNumber operand[] = {source};
  const std::pair<Array, bool> keys[] = {{part(0), request.descending},
                                         {applied(operation_named("isnan"), operand), false}};
  Array order = sorted_rows(part(1), {false, true, request.descending}).positions;
  for (const auto &[key, descending] : keys) {
    const Sorted step = sorted_rows(taken_along(key, order, axis), {false, true, descending});
    order = taken_along(order, step.positions, axis);
  }
  return {request.values ? taken_along(source, order, axis) : Array{},
          request.positions ? order : Array{}};
}

} // namespace

Sorted sorted(const Array &array, unsigned axis, SortRequest request) {
  check_number(array.type);
  check_axes({&axis, 1}, array.layout.rank());
  std::vector<unsigned> swap(array.layout.rank());
  std::iota(swap.begin(), swap.end(), 0U);
  std::swap(swap[axis], swap.back());
  const Array rows = array.with(transposed(array.layout, swap));
  Sorted result = array.type.kind == Kind::complex ? sorted_complex_rows(rows, request)
                                                   : sorted_rows(rows, request);
  for (Array *made : {&result.values, &result.positions})
    if (made->buffer) *made = packed(made->with(transposed(made->layout, swap)));
  return result;
}

Array searched(const Array &sorted, const Array &values, Search search) {
  Context &context = sorted.context();
  values.check_context(context, "the values");
  if (sorted.layout.rank() != 1)
    fail(GA_VALUE_ERROR, "a search needs a sorted vector; got the shape {}",
         describe(sorted.layout.shape));
  for (const Array *array : {&sorted, &values}) check_number(array->type);
  const Element type = promoted(sorted.type, values.type);
  if (type.kind == Kind::complex) fail(GA_TYPE_ERROR, "complex numbers cannot be searched for");
  Array places = new_array(context, element_of(GA_LONG), values.layout.shape);
  const size_t count = places.layout.count(), length = sorted.layout.count();
  if (count == 0) return places;
  const Array sought = packed(values, type), among = length ? packed(sorted, type) : sought;
  launch_on(
      algorithm_kernel(context, {"search", {"order", "search"}, 5, length < size_t{1} << 31},
                       Macros().set_order(type)),
      count, 0, {&among, &sought, &places},
      {count, length, order_flip(type), search != Search::before_equals, search == Search::bins});
  return places;
}

} // namespace ga::array
