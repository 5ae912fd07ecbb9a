#include "array/expr/schedule.hpp"

#include <algorithm>

namespace ga::array {
namespace {

std::vector<bool> stored_terms(const FusedKernel &kernel) {
  std::vector<bool> stored(kernel.terms.size());
  for (const FusedKernel::Store &store : kernel.stores) stored[store.term] = true;
  return stored;
}

void drop_unused_terms(FusedKernel &kernel) {
  std::vector<bool> used = stored_terms(kernel);
  kernel.mark_operands(used, true);
  FusedKernel kept{kernel.shape, kernel.folded, {}, {}, kernel.stores, {}};
  std::vector<size_t> renumbered(used.size());
  for (size_t k = 0; k < used.size(); ++k) {
    if (!used[k]) continue;
    renumbered[k] = kept.terms.size();
    Term &term = kept.terms.emplace_back(kernel.terms[k]);
    for (size_t &operand : term.operands) operand = renumbered[operand];
    if (term.form == Term::Form::load) {
      kept.loads.push_back(kernel.loads[term.index]);
      term.index = kept.loads.size() - 1;
    } else if (term.form == Term::Form::scalar) {
      kept.scalars.push_back(kernel.scalars[term.index]);
      term.index = kept.scalars.size() - 1;
    }
  }
  for (FusedKernel::Store &store : kept.stores) store.term = renumbered[store.term];
  kernel = std::move(kept);
}

/// Whether the step is of use, given the buffers that are read after it. It adds its own to them.
bool trim(Schedule::Step &step, std::vector<bool> &read) {
  if (const auto *check = std::get_if<ExponentCheck>(&step)) return read[check->buffer] = true;
  if (const auto *copy = std::get_if<CopyStep>(&step))
    return read[copy->target.buffer] && (read[copy->source.buffer] = true);
  auto &kernel = std::get<FusedKernel>(step);
  std::erase_if(kernel.stores, [&](const auto &store) { return !read[store.region.buffer]; });
  drop_unused_terms(kernel);
  for (const Region &load : kernel.loads) read[load.buffer] = true;
  return !kernel.stores.empty();
}

} // namespace

size_t FusedKernel::reduction_count() const {
  return static_cast<size_t>(std::ranges::count(terms, Term::Form::reduce, &Term::form));
}

bool FusedKernel::moves_along_rows(const Region &region) const {
  return std::ranges::any_of(folded, [&](unsigned axis) { return region.layout.strides[axis]; });
}

void FusedKernel::mark_operands(std::vector<bool> &marked, bool through) const {
  for (size_t k = terms.size(); k-- > 0;) {
    if (!marked[k] || (terms[k].form == Term::Form::reduce && !through)) continue;
    for (const size_t operand : terms[k].operands) marked[operand] = true;
  }
}

bool FusedKernel::is_one_fold() const {
  if (reduction_count() != 1) return false;
  std::vector<bool> after = stored_terms(*this);
  mark_operands(after, false);
  for (size_t k = 0; k < terms.size(); ++k)
    if (after[k] && terms[k].form == Term::Form::load) return false;
  return std::ranges::none_of(stores,
                              [&](const Store &store) { return moves_along_rows(store.region); });
}

bool Circumstances::overlap(BufferId a, BufferId b) const {
  return std::ranges::binary_search(overlaps, std::pair(std::min(a, b), std::max(a, b)));
}

void prune(Schedule &schedule, size_t input_count) {
  std::vector<bool> read(schedule.buffer_bytes.size());
  std::fill_n(read.begin(), input_count, true);
  for (const Region &output : schedule.outputs) read[output.buffer] = true;
  std::vector<Schedule::Step> kept;
  for (size_t k = schedule.steps.size(); k-- > 0;)
    if (trim(schedule.steps[k], read)) kept.push_back(std::move(schedule.steps[k]));
  std::ranges::reverse(kept);
  schedule.steps = std::move(kept);
}

} // namespace ga::array
