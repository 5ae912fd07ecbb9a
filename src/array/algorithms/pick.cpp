#include "array/algorithms/pick.hpp"

#include "array/algorithms/kernels.hpp"
#include "array/ops/promotion.hpp"
#include "array/run/assign.hpp"
#include "array/run/stand_ins.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"
#include "core/types.hpp"

namespace ga::array {
namespace {

/// Where a kernel leaves an index that is out of range.
class Report {
public:
  explicit Report(Context &context) {
    {
      const auto held = context.lock();
      context.refuse_recording("a check of indices");
    }
    buffer_ = Buffer::allocate(context, sizeof(Fields));
    fill(*buffer_, 0, sizeof(Fields), 0);
  }

  Buffer *buffer() const { return buffer_.get(); }

  std::optional<int64_t> bad_index() const {
    Fields fields{};
    read(fields.data(), *buffer_, 0, sizeof fields);
    if (fields[0] == 0) return std::nullopt;
    return static_cast<int64_t>(uint64_t{fields[2]} << 32 | fields[1]);
  }

private:
  /// Whether an index was bad, and the low and the high half of that index.
  using Fields = std::array<uint32_t, 3>;
  Ref<Buffer> buffer_;
};

/// Operands of one shape, and the axes that the indices add to the table.
struct Picking {
  Array dense;
  Array table;
  Array indices;
  Axes picked;
};

template <class List>
List spliced(const List &list, size_t at, size_t count, const List &inserted) {
  List result(list.begin(), list.begin() + at);
  for (const auto value : inserted) result.push_back(value);
  for (size_t k = at + count; k < list.size(); ++k) result.push_back(list[k]);
  return result;
}

/// Makes one element of each contiguous row, so that it is copied in the widest units.
void join_rows(Array &dense, Array &table) {
  const auto is_row = [](const Layout &layout) {
    return layout.strides.back() == static_cast<int64_t>(layout.itemsize);
  };
  if (!is_row(dense.layout) || !is_row(table.layout)) return;
  for (Array *array : {&dense, &table}) {
    array->type.size = array->layout.itemsize *= array->layout.shape.back();
    array->layout.shape.pop_back();
    array->layout.strides.pop_back();
  }
}

Picking picking_of(Move move, Array dense, Array table, const Picked &picked) {
  if (move != Move::add) {
    if (picked.axis + picked.count < table.layout.rank()) join_rows(dense, table);
    view_as_bits(dense, table);
  } else if (table.type.kind == Kind::complex) {
    for (Array *array : {&dense, &table}) {
      array->type = part_of(array->type);
      array->layout = in_units(std::move(array->layout), array->type.size);
    }
  }
  Axes axes;
  for (size_t axis = picked.axis + picked.count; axis-- > picked.axis;) {
    const int64_t stride = table.layout.strides[axis] / static_cast<int64_t>(table.type.size);
    axes.push_back({table.layout.shape[axis], {stride}});
  }
  merge(axes);
  if (axes.empty()) axes.push_back({1, {0}});
  pad(axes, 1);

  Array indices = picked.indices;
  const size_t rank = indices.layout.rank();
  table.layout.strides = spliced(table.layout.strides, picked.axis, picked.count, Strides(rank));
  indices.layout.strides =
      spliced(Strides(dense.layout.rank()), picked.axis, rank, indices.layout.strides);
  table.layout.shape = indices.layout.shape = dense.layout.shape;
  return {std::move(dense), std::move(table), std::move(indices), std::move(axes)};
}

/// Without a `move` it only checks.
Macros macros_for(std::optional<Move> move, const Element &type) {
  Macros macros;
  macros.set("GA_UNIT", type).set("GA_REPORTS", !move || move == Move::read);
  macros.set("GA_DENSE", move == Move::read ? "GA_UNIT" : "const GA_UNIT");
  macros.set("GA_TABLE", move && move != Move::read ? "GA_UNIT" : "const GA_UNIT");
  macros.set("GA_REPORT", move && move != Move::read ? "const ga_uint" : "ga_uint");
  if (!move) return macros;
  macros.set("GA_FROM(dense, table)", move == Move::read ? "table" : "dense");
  const char *const stores[] = {"dense = value", "table = value", "atomicAdd(&table, value)"};
  return macros.set("GA_STORE(dense, table, value)", stores[static_cast<size_t>(*move)]);
}

void launch_picking(std::optional<Move> move, const Picking &work, Buffer *report) {
  const Layout *const layouts[] = {&work.dense.layout, &work.table.layout, &work.indices.layout};
  Axes axes = axes_of(layouts);
  Starts starts = starts_of(layouts);
  simplify(axes, starts, move == Move::read || !move ? 0 : 1);
  pad(axes, 2);
  const size_t count = element_count(axes);
  PackedArguments words(starts.begin(), starts.end());
  words.insert(words.end(), {static_cast<int64_t>(count),
                             static_cast<int64_t>(element_count(work.picked)), report != nullptr});
  for (const Axis &axis : work.picked) words.push_back(static_cast<int64_t>(axis.size));
  for (const Axis &axis : work.picked) words.push_back(axis.strides[0]);
  append(words, axes);

  Macros macros = macros_for(move, work.table.type);
  macros.set("GA_ROW_TYPE", work.indices.type).set("GA_RANK", axes.size());
  macros.set("GA_SIGNED_ROWS", work.indices.type.kind == Kind::signed_integer);
  Context &context = work.dense.context();
  const Machine machine = machine_of(context);
  // A GPU needs several loads of each thread under way to keep its memory busy.
  const size_t items = machine.cpu ? 1 : 4;
  macros.set("GA_PICKED", work.picked.size()).set("GA_ITEMS", items);
  Buffer *const buffers[] = {work.dense.buffer.get(), work.table.buffer.get(),
                             work.indices.buffer.get(), report ? report : work.dense.buffer.get()};
  GeneratedKernel &kernel =
      algorithm_kernel(context, {"pick", {"pick"}, words.size() - 2, fits_32_bits(axes)}, macros);
  const size_t block = machine.cpu ? 0 : std::min(machine.block, kernel.largest_block());
  kernel.launch(machine.cpu ? count : divide_up(count, items * block) * block, block, words,
                buffers);
}

void move_picked(Move move, const Array &dense, const Array &table, Picked picked, Buffer *report) {
  if (dense.layout.count() == 0 || table.layout.count() == 0) return;
  const bool reads = move == Move::read;
  // What is written counts as read too, since some of it stays as it was.
  const Variable variables[] = {
      {"", table.type, true, true}, {"", table.type}, {"", picked.indices.type}};
  Array arrays[] = {reads ? dense : table, reads ? table : dense, picked.indices};
  const StandIns stand_ins(arrays, variables, false);
  picked.indices = arrays[2];
  launch_picking(move, picking_of(move, arrays[reads ? 0 : 1], arrays[reads ? 1 : 0], picked),
                 report);
  stand_ins.write_back();
}

} // namespace

Sizes dense_shape(const Sizes &table, const Picked &picked) {
  return spliced(table, picked.axis, picked.count, picked.indices.layout.shape);
}

void pick(Move move, const Array &dense, const Array &table, const Picked &picked) {
  const size_t size = part_of(table.type).size;
  if (move != Move::add || size >= 4) return move_picked(move, dense, table, picked, nullptr);
  // Devices have no atomic sums this narrow.
  const Element wide = element_of(table.type.kind == Kind::real ? GA_FLOAT : GA_INT);
  const Array sums = packed(table, wide);
  Array terms = packed(dense.with(without_repeats(dense.layout)), wide);
  broadcast(terms.layout, dense.layout.shape);
  move_picked(move, terms, sums, picked, nullptr);
  assign(table, sums);
}

std::optional<int64_t> read_and_check(const Array &dense, const Array &table,
                                      const Picked &picked) {
  if (dense.layout.count() == 0 || table.layout.count() == 0) {
    size_t rows = 1;
    for (size_t k = 0; k < picked.count; ++k) rows *= table.layout.shape[picked.axis + k];
    return find_bad_index(picked.indices, rows);
  }
  const Report report(table.context());
  move_picked(Move::read, dense, table, picked, report.buffer());
  return report.bad_index();
}

std::optional<int64_t> find_bad_index(const Array &indices, size_t rows) {
  if (indices.layout.count() == 0) return std::nullopt;
  const Report report(indices.context());
  Array distinct = indices.with(without_repeats(indices.layout));
  if (!distinct.is_aligned(distinct.type.size)) distinct = packed(distinct);
  launch_picking(std::nullopt, {distinct, distinct, distinct, {{rows, {0}}}}, report.buffer());
  return report.bad_index();
}

} // namespace ga::array
