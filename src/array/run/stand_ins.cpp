#include "array/run/stand_ins.hpp"

#include "array/ops/overlap.hpp"
#include "array/run/assign.hpp"

namespace ga::array {
namespace {

Layout placed(const Array &array) {
  Layout layout = array.layout;
  layout.offset += static_cast<int64_t>(array.buffer->position());
  return layout;
}

bool conflict(const Array &output, const Array &other, bool in_step) {
  if (!output.buffer->overlaps(0, output.buffer->size(), *other.buffer, 0, other.buffer->size()) ||
      output.layout.count() == 0 || other.layout.count() == 0)
    return false;
  const Layout written = placed(output);
  const Layout used = placed(other);
  return in_step && coincide(written, used) ? may_overlap_itself(written)
                                            : may_overlap(written, used);
}

} // namespace

bool may_share_bytes(const Array &a, const Array &b) { return conflict(a, b, false); }

StandIns::StandIns(std::span<Array> arrays, std::span<const Variable> variables, bool in_step) {
  for (size_t k = 0; k < arrays.size(); ++k) {
    const bool updates = variables[k].reads && variables[k].writes;
    if (!arrays[k].is_aligned(arrays[k].type.size) ||
        (updates && may_overlap_itself(arrays[k].layout)))
      replace(arrays[k], variables[k]);
  }
  for (size_t out = 0; out < arrays.size() && variables[out].writes; ++out) {
    for (size_t k = out + 1; k < arrays.size(); ++k) {
      const bool by_element =
          variables[out].as == Passed::element && variables[k].as == Passed::element;
      if (!conflict(arrays[out], arrays[k], in_step && by_element)) continue;
      const bool output_is_smaller =
          arrays[out].layout.bytes() < without_repeats(arrays[k].layout).bytes();
      const size_t chosen = output_is_smaller && !variables[k].writes ? out : k;
      replace(arrays[chosen], variables[chosen]);
    }
  }
}

void StandIns::replace(Array &array, const Variable &variable) {
  const Array original = variable.writes ? array : array.with(without_repeats(array.layout));
  Array stand_in = allocate_like(original);
  if (variable.reads) assign(stand_in, original);
  if (variable.writes) outputs_.emplace_back(original, stand_in);
  broadcast(stand_in.layout, array.layout.shape);
  array = std::move(stand_in);
}

void StandIns::write_back() const {
  for (const auto &[output, stand_in] : outputs_) assign(output, stand_in);
}

} // namespace ga::array
