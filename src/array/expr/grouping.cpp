#include "array/expr/grouping.hpp"

#include "array/ops/overlap.hpp"

#include <algorithm>

namespace ga::array {
namespace {

/// How far back a tensor looks for a kernel to join, and how large it may make that.
constexpr size_t kernels_tried = 8;
constexpr size_t most_kernel_arrays = 32;
constexpr size_t most_kernel_scalars = 64;
constexpr size_t most_kernel_terms = 1024;
constexpr size_t most_kernel_reductions = 8;

/// A layout over a kernel's shape, which has no axes of size 1, that stays still along `skipped`.
/// There is none unless the layout's other axes are the rest of that shape.
std::optional<Layout> laid_over(const Layout &layout, const Sizes &shape,
                                const SmallVector<unsigned> &skipped = {}) {
  Layout result{shape, Strides(shape.size()), layout.offset, layout.itemsize};
  size_t next = 0;
  const auto has_next = [&] {
    while (next < layout.rank() && layout.shape[next] == 1) ++next;
    return next < layout.rank();
  };
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (std::ranges::find(skipped, axis) != skipped.end()) continue;
    if (!has_next() || layout.shape[next] != shape[axis]) return {};
    result.strides[axis] = layout.strides[next++];
  }
  if (has_next()) return {};
  return result;
}

/// What the axes become in the squeezed shape.
SmallVector<unsigned> squeezed_axes(const SmallVector<unsigned> &axes, const Sizes &shape) {
  SmallVector<unsigned> result;
  for (const unsigned axis : axes) {
    const auto dropped = static_cast<unsigned>(std::count(shape.begin(), &shape[axis], 1));
    if (shape[axis] != 1) result.push_back(axis - dropped);
  }
  return result;
}

} // namespace

/// A kernel that tensors can still join.
class Grouping::Draft {
public:
  /// It will be the step `step`, and has the shape that the tensor's work has.
  Draft(const Grouping &grouping, size_t step, const Tensor &first)
      : grouping_(&grouping), step_(step) {
    const bool reduces = first.term.form == Term::Form::reduce;
    kernel.shape = squeezed((reduces ? first.operands[0].layout : first.layout).shape);
  }

  /// Stores a tensor, whose layout is `target` there. If it cannot, the draft is spoilt.
  bool add(TensorId id, Region target) {
    const Tensor &tensor = grouping_->tensors_[id];
    const bool reduces = tensor.term.form == Term::Form::reduce;
    if (reduces && !adopt_rows(tensor)) return false;
    const bool is_per_row = reduces || !laid_over(tensor.layout, kernel.shape);
    const SmallVector<unsigned> skipped = is_per_row ? kernel.folded : SmallVector<unsigned>();
    const std::optional<Layout> own = laid_over(tensor.layout, kernel.shape, skipped);
    if (!own) return false;

    first_own_term_ = kernel.terms.size();
    shares_work_ = false;
    const size_t term = is_computed(tensor) ? term_for(id, *own) : computed(id, *own);
    terms_[key_of(id, *own)] = term;
    target.layout = *laid_over(target.layout, kernel.shape, skipped);
    kernel.stores.push_back({target, term});
    return !is_spoilt_;
  }

  /// Whether the last tensor is better here than in a kernel of its own.
  bool gains() const {
    const size_t reductions = kernel.reduction_count();
    if (kernel.loads.size() + kernel.stores.size() > most_kernel_arrays ||
        kernel.scalars.size() > most_kernel_scalars || kernel.terms.size() > most_kernel_terms ||
        reductions > most_kernel_reductions)
      return false;
    if (reductions != 0)
      return shares_work_ && (kernel.is_one_fold() || grouping_->run_.suits_rows(kernel));
    return shares_work_ || in_elements(kernel.stores.front().region.layout).strides ==
                               in_elements(kernel.stores.back().region.layout).strides;
  }

  FusedKernel kernel;

private:
  using Key = std::vector<int64_t>;

  static Key key_of(TensorId id, const Layout &wanted) {
    Key key(wanted.strides.begin(), wanted.strides.end());
    key.insert(key.end(), {wanted.offset, static_cast<int64_t>(id)});
    return key;
  }

  bool is_computed(const Tensor &tensor) const {
    return tensor.buffer && grouping_->producers_.contains(*tensor.buffer);
  }

  bool adopt_rows(const Tensor &reduction) {
    const Sizes &shape = reduction.operands[0].layout.shape;
    const SmallVector<unsigned> folded = squeezed_axes(reduction.axes, shape);
    if (kernel.reduction_count() == 0) kernel.folded = folded;
    return squeezed(shape) == kernel.shape && folded == kernel.folded;
  }

  size_t append(Term term) {
    kernel.terms.push_back(std::move(term));
    return kernel.terms.size() - 1;
  }

  size_t computed(TensorId id, const Layout &wanted) {
    const Tensor &tensor = grouping_->tensors_[id];
    Term term = tensor.term;
    if (term.form == Term::Form::scalar) {
      kernel.scalars.push_back(term.index);
      term.index = kernel.scalars.size() - 1;
    }
    for (const auto &[operand, layout] : tensor.operands) {
      term.operands.push_back(term_for(operand, term.form == Term::Form::reduce
                                                    ? *laid_over(layout, kernel.shape)
                                                    : Tensors::through(tensor, wanted, layout)));
    }
    const bool changes_nothing = term.form == Term::Form::cast &&
                                 kernel.terms[term.operands[0]].type.typecode == term.type.typecode;
    return changes_nothing ? term.operands[0] : append(std::move(term));
  }

  size_t loaded(const Tensor &tensor, const Layout &wanted) {
    // Of what this kernel computes, a thread has only its own elements.
    const auto producer = grouping_->producers_.find(*tensor.buffer);
    is_spoilt_ |= producer != grouping_->producers_.end() && producer->second >= step_;
    kernel.loads.push_back({*tensor.buffer, tensor.term.type, in_bytes(wanted, tensor.term.type)});
    return append({Term::Form::load, tensor.term.type, {}, kernel.loads.size() - 1});
  }

  size_t term_for(TensorId id, Layout wanted) {
    const Tensor &tensor = grouping_->tensors_[id];
    // All elements of a tensor that loads nothing are the same.
    if (!tensor.buffer && tensor.loads.empty())
      wanted = {wanted.shape, Strides(wanted.rank()), 0, 1};
    const Key key = key_of(id, wanted);
    if (const auto known = terms_.find(key); known != terms_.end()) {
      shares_work_ |= known->second < first_own_term_ && (tensor.buffer || !tensor.loads.empty());
      return known->second;
    }
    const size_t term = tensor.buffer ? loaded(tensor, wanted) : computed(id, wanted);
    return terms_[key] = term;
  }

  const Grouping *grouping_;
  size_t step_;
  std::map<Key, size_t> terms_;
  size_t first_own_term_ = 0; ///< Of the tensor that was added last.
  bool shares_work_ = false;
  bool is_spoilt_ = false;
};

/// The kept tensors that `wanted` are or need, and that no step computes yet.
std::set<TensorId> Grouping::missing(std::vector<TensorId> wanted) const {
  std::set<TensorId> seen;
  std::set<TensorId> found;
  while (!wanted.empty()) {
    const TensorId id = wanted.back();
    wanted.pop_back();
    const Tensor &tensor = tensors_[id];
    if (!seen.insert(id).second || tensor.term.form == Term::Form::load) continue;
    if (tensor.buffer && producers_.contains(*tensor.buffer)) continue;
    if (tensor.buffer) found.insert(id);
    for (const View &operand : tensor.operands) wanted.push_back(operand.tensor);
  }
  return found;
}

size_t Grouping::place(std::vector<Draft> &drafts, size_t earliest, TensorId id,
                       const Region &target) {
  earliest = std::max(earliest, drafts.size() - std::min(drafts.size(), kernels_tried));
  for (size_t k = earliest; k < drafts.size(); ++k) {
    Draft joined = drafts[k];
    if (!joined.add(id, target) || !joined.gains()) continue;
    drafts[k] = std::move(joined);
    return k;
  }
  const size_t step = schedule_.steps.size() + drafts.size();
  drafts.emplace_back(*this, step, tensors_[id]).add(id, target);
  return drafts.size() - 1;
}

bool Grouping::meet(const Region &a, const Region &b) const {
  return a.buffer == b.buffer ? may_overlap(a.layout, b.layout) : run_.overlap(a.buffer, b.buffer);
}

/// For a store of the first draft. Only the thread that writes an element may read it there.
bool Grouping::spoils_a_load(std::span<const Draft> drafts, const Region &store) const {
  const FusedKernel &own = drafts[0].kernel;
  const bool is_one_thread = own.reduction_count() == 0 || own.moves_along_rows(store);
  return std::ranges::any_of(drafts, [&](const Draft &draft) {
    return std::ranges::any_of(draft.kernel.loads, [&](const Region &load) {
      const bool in_step = &draft.kernel == &own && is_one_thread && load.buffer == store.buffer &&
                           coincide(load.layout, store.layout);
      return !in_step && meet(load, store);
    });
  });
}

void Grouping::compute(std::span<const TensorId> kept, std::span<const Write> writes) {
  std::vector<TensorId> wanted(kept.begin(), kept.end());
  for (const Write &write : writes) wanted.push_back(write.value);
  const size_t first_step = schedule_.steps.size();
  std::vector<Draft> drafts;
  for (const TensorId id : missing(std::move(wanted))) {
    const Tensor &tensor = tensors_[id];
    const Region own{*tensor.buffer, tensor.term.type, in_bytes(tensor.layout, tensor.term.type)};
    const size_t draft = place(drafts, 0, id, own);
    producers_[own.buffer] = first_step + draft;
  }

  std::vector<std::pair<size_t, size_t>> stores;
  for (const Write &write : writes) {
    const auto producer = producers_.find(write.target.buffer);
    const bool is_new = producer != producers_.end() && producer->second >= first_step;
    size_t earliest = is_new ? producer->second - first_step + 1 : 0;
    for (size_t k = earliest; k < drafts.size(); ++k)
      for (const Region &load : drafts[k].kernel.loads)
        if (meet(load, write.target)) earliest = k;
    const size_t draft = place(drafts, earliest, write.value, write.target);
    stores.emplace_back(draft, drafts[draft].kernel.stores.size() - 1);
  }

  std::vector<CopyStep> copies;
  for (size_t k = 0; k < writes.size(); ++k) {
    const auto [draft, store] = stores[k];
    FusedKernel &kernel = drafts[draft].kernel;
    Region &region = kernel.stores[store].region;
    if (writes[k].is_plain && !spoils_a_load(std::span(drafts).subspan(draft), region)) continue;
    const Layout own = in_bytes(tensors_[writes[k].value].layout, region.type);
    const Region stand_in{schedule_.add_buffer(own.bytes()), region.type, own};
    copies.push_back({writes[k].target, stand_in});
    const std::optional<Layout> each = laid_over(own, kernel.shape);
    region = {stand_in.buffer, region.type,
              each ? *each : *laid_over(own, kernel.shape, kernel.folded)};
  }
  for (Draft &draft : drafts) schedule_.steps.emplace_back(std::move(draft.kernel));
  schedule_.steps.insert(schedule_.steps.end(), copies.begin(), copies.end());
}

} // namespace ga::array
