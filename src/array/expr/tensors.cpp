#include "array/expr/tensors.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>

namespace ga::array {
namespace {

/// What one formula may take. Each load costs registers and bytes of a kernel's parameters.
constexpr size_t most_loads = 28;
constexpr size_t most_scalars = 48;
constexpr size_t most_depth = 200;
constexpr size_t longest_unrolled = 8;
/// A costly formula is computed once where so many elements would each repeat it so often.
constexpr size_t elements_worth_a_launch = 1 << 18;
constexpr size_t repeats_worth_a_launch = 8;

size_t mixed(size_t hash, const Layout &layout) {
  const auto mix = [&](uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  };
  mix(static_cast<uint64_t>(layout.offset));
  for (const int64_t stride : layout.strides) mix(static_cast<uint64_t>(stride));
  return hash;
}

void make_set(std::vector<size_t> &values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// Whether its formula calls a function or divides.
bool calls_or_divides(const Loop &loop) {
  return loop.result.kind == Kind::real && loop.code.find_first_of("(/") != std::string::npos;
}

Layout one_element() { return contiguous({}, 1, Order::c); }

bool stays_still(const Layout &layout) {
  return std::ranges::all_of(layout.strides, [](int64_t stride) { return stride == 0; });
}

/// For each axis of `dense`, its index as a function of those of `wanted`. There is none where an
/// axis of `wanted` runs on from one axis of `dense` into the next, as after a reshape.
std::optional<std::vector<Layout>> indices_in(const Layout &dense, const Layout &wanted) {
  std::vector<Layout> indices(dense.rank(), {wanted.shape, Strides(wanted.rank()), 0, 1});
  for (size_t axis = 0; axis < dense.rank(); ++axis) {
    const auto size = static_cast<int64_t>(dense.shape[axis]);
    if (size == 1) continue;
    const auto index_at = [&](int64_t offset) { return offset / dense.strides[axis] % size; };
    Layout &index = indices[axis];
    index.offset = index_at(wanted.offset);
    for (size_t k = 0; k < wanted.rank(); ++k)
      index.strides[k] = index_at(wanted.offset + wanted.strides[k]) - index.offset;
    const Bounds reach = bounds(index);
    if (reach.begin < 0 || reach.end > size) return {};
  }
  return indices;
}

} // namespace

Layout in_elements(Layout layout) {
  const auto size = static_cast<int64_t>(std::exchange(layout.itemsize, 1));
  layout.offset /= size;
  for (size_t axis = 0; axis < layout.rank(); ++axis)
    layout.strides[axis] = layout.shape[axis] == 1 ? 0 : layout.strides[axis] / size;
  return layout;
}

Layout in_bytes(Layout layout, const Element &type) {
  layout.itemsize = type.size;
  layout.offset *= static_cast<int64_t>(type.size);
  for (int64_t &stride : layout.strides) stride *= static_cast<int64_t>(type.size);
  return layout;
}

Layout Tensors::through(const Tensor &tensor, const Layout &wanted, const Layout &operand) {
  Layout result{wanted.shape, Strides(wanted.rank()), operand.offset, 1};
  const auto add = [&](const Layout &index, int64_t stride) {
    result.offset += index.offset * stride;
    for (size_t k = 0; k < wanted.rank(); ++k) result.strides[k] += index.strides[k] * stride;
  };
  if (stays_still(operand)) return result;
  if (const auto indices = indices_in(tensor.layout, wanted)) {
    for (size_t axis = 0; axis < operand.rank(); ++axis)
      add((*indices)[axis], operand.strides[axis]);
  } else {
    add(wanted, 1);
  }
  return result;
}

BufferId Tensors::keep(TensorId id) {
  Tensor &tensor = tensors_[id];
  if (!tensor.buffer)
    tensor.buffer = schedule_.add_buffer(tensor.layout.count() * tensor.term.type.size);
  return *tensor.buffer;
}

void Tensors::count_work(Tensor &tensor) const {
  tensor.loads.clear();
  tensor.scalars.clear();
  tensor.depth = tensor.largest_load = 0;
  tensor.is_costly = tensor.term.loop && calls_or_divides(*tensor.term.loop);
  tensor.is_flat = true;
  for (const auto &[id, layout] : tensor.operands) {
    const Tensor &operand = tensors_[id];
    const size_t distinct = without_repeats(layout).count();
    tensor.is_flat &= stays_still(layout) || (layout.strides == tensor.layout.strides &&
                                              (operand.buffer || operand.is_flat));
    if (operand.buffer) {
      tensor.loads.push_back(mixed(id, layout));
      tensor.largest_load = std::max(tensor.largest_load, distinct);
      continue;
    }
    const bool is_whole = layout.offset == 0 && layout.strides == operand.layout.strides;
    for (const size_t load : operand.loads)
      tensor.loads.push_back(is_whole ? load : mixed(load, layout));
    tensor.scalars.insert(tensor.scalars.end(), operand.scalars.begin(), operand.scalars.end());
    tensor.depth = std::max(tensor.depth, operand.depth + 1);
    tensor.is_costly |= operand.is_costly;
    tensor.largest_load = std::max(tensor.largest_load, std::min(operand.largest_load, distinct));
  }
  make_set(tensor.loads);
  make_set(tensor.scalars);
}

void Tensors::limit_work(Tensor &tensor) {
  for (const auto &[id, layout] : tensor.operands) {
    const Tensor &operand = tensors_[id];
    if (operand.buffer) continue;
    const bool repeats = operand.is_costly && !operand.loads.empty() &&
                         layout.count() >= elements_worth_a_launch &&
                         layout.count() / operand.layout.count() >= repeats_worth_a_launch;
    if (repeats || (!operand.is_flat && !indices_in(operand.layout, layout))) keep(id);
  }
  const auto work = [&](const View &view) {
    const Tensor &operand = tensors_[view.tensor];
    return operand.buffer ? 0 : operand.loads.size() + operand.scalars.size() + operand.depth;
  };
  for (count_work(tensor); tensor.loads.size() > most_loads ||
                           tensor.scalars.size() > most_scalars || tensor.depth > most_depth;
       count_work(tensor))
    keep(std::ranges::max_element(tensor.operands, {}, work)->tensor);
}

TensorId Tensors::add(const Term &term, const Layout &layout, std::vector<View> operands) {
  Tensor tensor{term, layout, std::move(operands)};
  if (!tensor.operands.empty()) {
    if (tensor.layout.count() == 0) return unset(tensor.term.type, tensor.layout);
    limit_work(tensor);
  }
  tensors_.push_back(std::move(tensor));
  return tensors_.size() - 1;
}

TensorId Tensors::memory(BufferId buffer, const Element &type) {
  const TensorId id = add({Term::Form::load, type}, {});
  tensors_[id].buffer = buffer;
  return id;
}

TensorId Tensors::unset(const Element &type, const Layout &layout) {
  const TensorId id = add({Term::Form::load, type}, layout);
  keep(id);
  return id;
}

View Tensors::scalar(const ScalarUse &use) {
  // Most loops take a number as any other of that type does.
  const bool is_plain = !use.loop || !(use.loop->saturates || use.loop->refuses_negative());
  const std::tuple key(use.number, use.type.typecode, is_plain ? nullptr : use.loop,
                       is_plain ? 0 : use.operand);
  const auto [known, is_new] = scalars_.try_emplace(key);
  if (is_new) {
    const size_t index = schedule_.scalars.size();
    schedule_.scalars.push_back(use);
    known->second = add({Term::Form::scalar, use.type, {}, index}, one_element());
    tensors_.back().scalars = {index};
  }
  return whole(known->second);
}

TensorId Tensors::apply(const Loop &loop, const Layout &layout, std::vector<View> operands) {
  for (View &operand : operands) broadcast(operand.layout, layout.shape);
  return add({Term::Form::apply, loop.result, {}, 0, &loop}, layout, std::move(operands));
}

TensorId Tensors::cast(const Element &type, const Layout &layout, View operand) {
  broadcast(operand.layout, layout.shape);
  return add({Term::Form::cast, type}, layout, {operand});
}

/// A short reduction of all pairs from two arrays, such as a distance, becomes a formula. Its
/// result, which is larger than they are, then need not be stored on its way to another reduction.
std::optional<TensorId> Tensors::unrolled(int reduction, const Layout &layout, const View &operand,
                                          const SmallVector<unsigned> &axes) {
  const Tensor &pairs = tensors_[operand.tensor];
  const Element type = pairs.term.type;
  const char *name = reduction == GA_REDUCE_SUM   ? "add"
                     : reduction == GA_REDUCE_MAX ? "maximum"
                     : reduction == GA_REDUCE_MIN ? "minimum"
                                                  : nullptr;
  if (!name || axes.size() != 1 || pairs.buffer || type.kind != Kind::real || type.is_half())
    return {};
  const unsigned axis = axes[0];
  const size_t length = operand.layout.shape[axis];
  if (length < 2 || length > longest_unrolled || length * pairs.loads.size() > most_loads ||
      pairs.largest_load >= operand.layout.count())
    return {};

  const auto element = [&](size_t k) {
    const Layout one = section(operand.layout, axis, k, k + 1);
    return View{operand.tensor, in_elements(*reshaped(one, layout.shape, Order::c))};
  };
  const Loop &loop = schedule_.loops.emplace_back(
      resolve(operation_named(name), std::array{OperandType{type}, OperandType{type}}));
  View total = element(0);
  for (size_t k = 1; k < length; ++k) total = whole(apply(loop, layout, {total, element(k)}));
  return total.tensor;
}

TensorId Tensors::reduce(int reduction, const Element &type, const Layout &layout,
                         const View &operand, const SmallVector<unsigned> &axes) {
  if (operand.layout.count() == 0) {
    Term total{Term::Form::literal, element_of(GA_FLOAT)};
    total.literal = reduction == GA_REDUCE_MEAN                                 ? "NAN"
                    : reduction == GA_REDUCE_PROD || reduction == GA_REDUCE_ALL ? "1"
                                                                                : "0";
    return cast(type, layout, whole(add(total, one_element())));
  }
  if (type.typecode == tensors_[operand.tensor].term.type.typecode)
    if (const auto formula = unrolled(reduction, layout, operand, axes)) return *formula;
  const TensorId id = add({Term::Form::reduce, type, {}, 0, nullptr, reduction}, layout, {operand});
  tensors_[id].axes = axes;
  keep(id);
  return id;
}

} // namespace ga::array
