#include "array/algorithms/summaries.hpp"

#include "array/algorithms/kernels.hpp"
#include "array/algorithms/pick.hpp"
#include "array/algorithms/select.hpp"
#include "array/algorithms/sort.hpp"
#include "array/codegen/memo.hpp"
#include "array/run/assign.hpp"
#include "array/run/eager.hpp"
#include "array/run/elementwise.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"

#include <gpuarray/reduction.h>

#include <cmath>

namespace ga::array {
namespace {

Array call(std::string_view name, std::initializer_list<ArrayOrNumber> operands,
           const std::optional<Array> &out = {}) {
  return applied(operation_named(name), operands, out);
}

Number whole(size_t value) { return {element_of(GA_LONG), true, static_cast<int64_t>(value)}; }

Array stretch(const Array &vector, size_t start, size_t stop) {
  return vector.with(section(vector.layout, 0, start, stop));
}

Array zeroed(Context &context, const Element &type, Sizes shape) {
  Array array = new_array(context, type, std::move(shape));
  if (array.layout.count() > 0) fill(*array.buffer, 0, array.layout.bytes(), 0);
  return array;
}

Array taken(const Array &vector, const Array &positions) {
  Array result = new_array(vector.context(), vector.type, positions.layout.shape);
  pick(Move::read, result, vector, {0, 1, positions});
  return result;
}

/// Whether each element of a sorted vector differs from the one before it.
Array run_starts(const Array &values, bool joins_nans) {
  const size_t count = values.layout.count();
  Array starts = new_array(values.context(), element_of(GA_BOOL), {count});
  if (count > 0) fill(*starts.buffer, 0, 1, 1);
  if (count < 2) return starts;
  const Array before = stretch(values, 0, count - 1), later = stretch(starts, 1, count);
  call("not_equal", {before, stretch(values, 1, count)}, later);
  // What follows a NaN is one too.
  if (joins_nans && (values.type.kind == Kind::real || values.type.kind == Kind::complex))
    call("logical_and", {later, call("equal", {before, before})}, later);
  return starts;
}

/// A value between two neighbours of a sorted row, or NaN if the row's last is one.
struct Interpolation : Elementwise {
  Interpolation(Context &context, const Element &from, const Element &to)
      : Elementwise(context, {{{{"result", to, false, true, true},
                                {"low", from, true, false, true},
                                {"high", from, true, false, true},
                                {"last", from, true, false, true}},
                               {input("share", computed_as(to))}},
                              formatted("const {} a = low, b = high;\n"
                                        "result = share < 0.5f ? a + (b - a) * share\n"
                                        "                      : b - (b - a) * (1 - share);\n"
                                        "if (share == 0.5f || isinf(b - a))\n"
                                        "  result = a * (1 - share) + b * share;\n"
                                        "if (share == 0 || a == b) result = a;\n"
                                        "if (last != last) result = last",
                                        computed_as(to).name)}) {}
};

/// The bins that fit in shared memory, in two sizes so that few bins leave room for more blocks.
size_t shared_bins(size_t bins, const Machine &machine) {
  for (const size_t room : {size_t{1024}, size_t{8192}})
    if (bins <= room && room * sizeof(uint32_t) <= machine.shared_bytes) return room;
  return 0;
}

/// A number that names no bin is passed over. None is negative.
Array counted(const Array &numbers, const std::optional<Array> &weights, size_t bins) {
  Context &context = numbers.context();
  if (weights) {
    Array sums = zeroed(context, weights->type, {bins});
    pick(Move::add, *weights, sums, {0, 1, numbers});
    return sums;
  }
  const size_t count = numbers.layout.count();
  const Machine machine = machine_of(context);
  const size_t room = shared_bins(bins, machine);
  const Array counts = zeroed(context, element_of(count >> 32 ? GA_LONG : GA_UINT), {bins});
  if (count > 0 && room > 0 && counts.type.size == sizeof(uint32_t)) {
    Macros macros;
    macros.set("GA_BITS", bits_of_size(numbers.type.size)).set("GA_BINS", room);
    GeneratedKernel &kernel = algorithm_kernel(context, {"count_bins", {"count"}, 3}, macros);
    const size_t block = machine.cpu ? 1 : std::min(machine.block, kernel.largest_block());
    const size_t share = machine.cpu ? serial_tile(machine) : 16 * room;
    const Array source = packed(numbers);
    launch_on(kernel, divide_up(count, share) * block, block, {&source, &counts},
              {count, share, bins});
  } else {
    const Array one = new_array(context, counts.type, {});
    call("positive", {Number{counts.type, false, 1}}, one);
    pick(Move::add, repeated(one, numbers.layout.shape), counts, {0, 1, numbers});
  }
  return packed(counts, element_of(GA_LONG));
}

void check_weights(const std::optional<Array> &weights, const Array &array) {
  if (!weights) return;
  weights->check_context(array.context(), "the weights");
  check_number(weights->type);
  if (weights->layout.shape != array.layout.shape)
    fail(GA_VALUE_ERROR, "the weights have the shape {}, and the array {}",
         describe(weights->layout.shape), describe(array.layout.shape));
}

/// One more than the greatest of a vector of integers. It refuses a negative one.
size_t bins_needed(const Array &numbers) {
  if (numbers.layout.count() == 0) return 0;
  const size_t size = numbers.type.size;
  const unsigned axis = 0;
  const Array greatest = packed(
      reduced(GA_REDUCE_MAX, {numbers.buffer, numbers.layout, bits_of_size(size)}, {&axis, 1}));
  uint64_t bits = 0;
  read(&bits, *greatest.buffer, 0, size);
  if (numbers.type.kind == Kind::signed_integer && bits >> (8 * size - 1))
    fail(GA_VALUE_ERROR, "a negative number has no bin");
  if (bits >> 60) fail(GA_MEMORY_ERROR, "there is no room for the bins up to {}", bits);
  return bits + 1;
}

} // namespace

Unique unique(const Array &array, UniqueRequest request) {
  Context &context = array.context();
  const Element index = element_of(GA_LONG);
  const auto [values, order] =
      sorted(flattened(array), 0, {true, request.firsts || request.inverse});
  const Array starts = run_starts(values, request.joins_nans), places = true_positions(starts);
  const size_t count = places.layout.count();
  Unique result{taken(values, places), request.firsts ? taken(order, places) : Array{}, {}, {}};
  if (request.inverse) {
    result.inverse = new_array(context, index, array.layout.shape);
    const Array numbers = accumulated(GA_REDUCE_SUM, starts, 0, index);
    pick(Move::write, call("subtract", {numbers, whole(1)}, numbers), flattened(result.inverse),
         {0, 1, order});
  }
  if (request.counts) result.counts = new_array(context, index, {count});
  if (request.counts && count > 0) {
    call("subtract", {stretch(places, 1, count), stretch(places, 0, count - 1)},
         stretch(result.counts, 0, count - 1));
    call("subtract", {whole(values.layout.count()), stretch(places, count - 1, count)},
         stretch(result.counts, count - 1, count));
  }
  return result;
}

Array quantiles(const Array &array, unsigned axis, std::span<const double> fractions) {
  Context &context = array.context();
  if (array.type.kind == Kind::complex) fail(GA_TYPE_ERROR, "complex numbers have no quantiles");
  for (const double fraction : fractions) {
    if (std::isnan(fraction) || fraction < 0 || fraction > 1)
      fail(GA_VALUE_ERROR, "a quantile is from 0 to 1; got {}", fraction);
  }
  const Array rows = sorted(array, axis, {}).values;
  const Element type = reduction_type(GA_REDUCE_MEAN, array.type);
  const size_t length = array.layout.shape[axis];
  Sizes shape = {fractions.size()};
  for (size_t k = 0; k < array.layout.rank(); ++k)
    if (k != axis) shape.push_back(array.layout.shape[k]);
  Array result = new_array(context, type, shape);
  if (length == 0) return call("positive", {Number{element_of(GA_DOUBLE), true, 0, NAN}}, result);

  const auto element = [&](size_t place) {
    return rows.with(section(rows.layout, axis, place, place + 1));
  };
  auto &interpolation = ready_made<Interpolation>(context, {rows.type.typecode}, [&] {
    return std::make_unique<Interpolation>(context, rows.type, type);
  });
  Array out = result.with(contiguous(element(0).layout.shape, type.size, Order::c));
  for (const double fraction : fractions) {
    const double place = fraction * static_cast<double>(length - 1);
    const auto low = static_cast<size_t>(place);
    const Number share{element_of(GA_DOUBLE), true, 0, place - std::floor(place)};
    interpolation.run(
        {out, element(low), element(std::min(low + 1, length - 1)), element(length - 1)},
        {bytes_of(share, computed_as(type))[0]});
    out.layout.offset += static_cast<int64_t>(out.layout.bytes());
  }
  return result;
}

Array bincount(const Array &numbers, const std::optional<Array> &weights, size_t least_bins) {
  if (!numbers.type.is_integer() && numbers.type.kind != Kind::boolean)
    fail(GA_TYPE_ERROR, "bins are named by integers; got {}", numpy_name(numbers.type));
  if (numbers.layout.rank() != 1)
    fail(GA_VALUE_ERROR, "bins are counted in a vector; got the shape {}",
         describe(numbers.layout.shape));
  check_weights(weights, numbers);
  if (weights && weights->type.kind == Kind::complex)
    fail(GA_TYPE_ERROR, "the weights cannot be complex");
  const size_t bins = std::max(least_bins, bins_needed(numbers));
  return counted({numbers.buffer, numbers.layout, bits_of_size(numbers.type.size)},
                 weights ? std::optional(packed(*weights, element_of(GA_DOUBLE))) : std::nullopt,
                 bins);
}

Array histogram(const Array &array, const Array &edges, const std::optional<Array> &weights) {
  check_weights(weights, array);
  if (edges.layout.rank() != 1 || edges.layout.count() == 0)
    fail(GA_VALUE_ERROR, "the edges are a vector that is not empty; got the shape {}",
         describe(edges.layout.shape));
  const Array bins = searched(edges, array, Search::bins);
  const size_t count = edges.layout.count() - 1;
  if (!weights) return counted(bins, {}, count);
  // A sum of floats would stop growing at 2^24 times a weight.
  const bool widens = weights->type.kind == Kind::real && machine_of(array.context()).doubles;
  const Array terms = widens ? packed(*weights, element_of(GA_DOUBLE)) : *weights;
  return packed(counted(bins, terms, count), weights->type);
}

} // namespace ga::array
