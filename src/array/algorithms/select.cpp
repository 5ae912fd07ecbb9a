#include "array/algorithms/select.hpp"

#include "array/algorithms/kernels.hpp"
#include "array/codegen/memo.hpp"
#include "array/run/elementwise.hpp"
#include "array/run/reductions.hpp"
#include "core/memory/transfer.hpp"

namespace ga::array {
namespace {

/// Without a `source`, it keeps positions.
Array kept(const Array &given_mask, const Array *source) {
  Context &context = given_mask.context();
  const Element type = source ? source->type : element_of(GA_LONG);
  const size_t count = given_mask.layout.count();
  if (count == 0) return new_array(context, type, {0});
  {
    const auto held = context.lock();
    context.refuse_recording("a selection, whose size depends on the values,");
  }
  const Array mask = packed(given_mask, element_of(GA_BOOL));
  const Machine machine = machine_of(context);
  for (bool serial = is_serial(machine);; serial = true) {
    const size_t tile = serial ? serial_tile(machine) : 16 * tile_threads;
    Macros macros;
    macros.set("GA_SERIAL", serial).set("GA_TILE", tile).set("GA_POSITIONS", source == nullptr);
    macros.set("GA_UNIT", bits_of_size(type.size));
    GeneratedKernel &counter =
        algorithm_kernel(context, {"count_kept", {"prefix", "select"}, 1}, macros);
    GeneratedKernel &keeper = algorithm_kernel(context, {"keep", {"prefix", "select"}, 1}, macros);
    const size_t block = serial ? 1 : tile_threads, tiles = divide_up(count, tile);
    if (std::min(counter.largest_block(), keeper.largest_block()) < block) continue;

    const Array ends = new_array(context, element_of(GA_ULONG), {tiles});
    launch_on(counter, tiles * block, block, {&mask, &ends}, {count});
    if (tiles > 1) cumsum(ends, ends, 0);
    uint64_t total = 0;
    read(&total, *ends.buffer, (tiles - 1) * sizeof total, sizeof total);
    Array result = new_array(context, type, {total});
    if (total > 0)
      launch_on(keeper, tiles * block, block, {&mask, source ? source : &ends, &ends, &result},
                {count});
    return result;
  }
}

struct Unravel : Elementwise {
  explicit Unravel(Context &context, const Element &index = element_of(GA_LONG))
      : Elementwise(context, {{{output("index", index), input("position", index)},
                               {input("step", index), input("size", index)}},
                              "index = position / step % size"}) {}
};

} // namespace

Array true_positions(const Array &mask) { return kept(mask, nullptr); }

bool is_selectable(const Array &array) {
  const size_t size = array.type.size;
  return std::has_single_bit(size) && size <= pack_bytes && array.is_aligned(size) &&
         array.layout.is_contiguous(Order::c);
}

Array selected(const Array &array, const Array &mask) { return kept(mask, &array); }

Array nonzero(const Array &array) {
  if (array.layout.rank() == 0)
    fail(GA_VALUE_ERROR, "an array with no dimensions has no indices; give it an axis first");
  Context &context = array.context();
  const Array positions = true_positions(array);
  const size_t rank = array.layout.rank(), count = positions.layout.count();
  if (rank == 1) return positions.with(contiguous({1, count}, positions.type.size, Order::c));
  Array indices = new_array(context, positions.type, {rank, count});
  int64_t step = 1;
  for (size_t axis = rank; axis-- > 0 && count > 0;) {
    Array row = indices.with(positions.layout);
    row.layout.offset = static_cast<int64_t>(axis * positions.layout.bytes());
    const auto size = static_cast<int64_t>(array.layout.shape[axis]);
    ready_made<Unravel>(context, {}, [&] {
      return std::make_unique<Unravel>(context);
    }).run({row, positions}, {step, size});
    step *= size;
  }
  return indices;
}

} // namespace ga::array
