#include "core/launch/tuning/outputs.hpp"

#include "core/launch/tuning/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace ga {

Outputs::Outputs(const std::vector<Part> &parts, Module &module, double tolerance)
    : tolerance_(tolerance) {
  for (const Part &part : parts) parts_.push_back({part});
  for (const Variable &variable : module.binary()->variables) {
    const Bytes live{module.variable(variable.name)};
    const size_t size = live.buffer->size();
    parts_.push_back(
        {{Part::Role::output, variable.name, GA_OPAQUE, 0, size, live, copy_of(live, size)}});
    parts_.back().is_variable = true;
  }
}

Outputs::~Outputs() {
  succeeds([&] { put_back(); });
}

bool Outputs::agree(const Watched &part, const Bytes &other, size_t offset) {
  const size_t size = std::min(suspect_size, part.size - offset);
  fetch(live_piece_, part.live + offset, size);
  fetch(other_piece_, other + offset, size);
  return live_piece_ == other_piece_;
}

// From both ends, so that an output which changes throughout costs two pieces.
Outputs::Range Outputs::differing(const Watched &part, const Bytes &other) {
  const std::vector<size_t> suspects = finder_.find(part.live, other, part.size);
  const std::string &now = live_piece_;
  const std::string &then = other_piece_;
  for (auto front = suspects.begin(); front != suspects.end(); ++front) {
    if (agree(part, other, *front)) continue;
    const size_t begin = *front + (std::ranges::mismatch(now, then).in1 - now.begin());
    auto back = suspects.end() - 1;
    while (suspects.size() > 1 && agree(part, other, *back) && back > front) --back;
    const size_t end =
        *back + (now.rend() - std::mismatch(now.rbegin(), now.rend(), then.rbegin()).first);
    // Whole lines copy faster, and a number may change in its other bytes on another run.
    constexpr size_t line = 256;
    return {begin / line * line, std::min(part.size, (end / line + 1) * line)};
  }
  return {};
}

bool Outputs::is_zero(const Watched &part) { return differing(part, Bytes{}) == Range{}; }

/// Where the reference changed nothing, a number that is still the filler counts as right.
void Outputs::excuse_untouched(const Watched &part, size_t offset) {
  std::string start;
  fetch(start, part.start + offset, live_piece_.size());
  const std::string mark(number_size(part.typecode), static_cast<char>(filler().value));
  const size_t size = mark.size();
  for (size_t at = 0; at < start.size(); at += size)
    if (mark.starts_with(std::string_view(live_piece_).substr(at, size)) &&
        other_piece_.compare(at, size, start, at, size) == 0)
      live_piece_.replace(at, size, start, at, size);
}

std::optional<std::string> Outputs::difference(double tolerance, const Watched *filled) {
  for (const Watched &part : parts_) {
    if (!part.is_output()) continue;
    std::vector<size_t> suspects = finder_.find(part.live, part.expected, part.size);
    if (&part == filled && !suspects.empty()) {
      // A piece that neither run has touched need not be read.
      const auto written = finder_.find(part.live, filler(), part.size);
      const auto changed = finder_.find(part.expected, part.start, part.size);
      std::erase_if(suspects, [&](size_t offset) {
        return !std::ranges::binary_search(written, offset) &&
               !std::ranges::binary_search(changed, offset);
      });
    }
    for (const size_t offset : suspects) {
      if (agree(part, part.expected, offset)) continue;
      if (&part == filled) excuse_untouched(part, offset);
      if (const auto why = first_difference(live_piece_, other_piece_, part.skipped + offset,
                                            part.typecode, tolerance))
        return formatted("in {}, {}", part.name, *why);
    }
  }
  return std::nullopt;
}

/// Mends all that was written outside the outputs.
std::optional<std::string> Outputs::trespass() {
  std::optional<std::string> why;
  for (const Watched &part : parts_) {
    if (part.is_output() || differing(part, part.start) == Range{}) continue;
    put(part.live, part.start, part.size);
    why = formatted("it writes out of bounds, next to {}", part.name);
  }
  return why;
}

// A number that holds the answer already would pass a run that does not write it. The array may as
// well be an input, so it starts as the filler only if the kernel then gives the same answer.
// Says whether the kernel then writes it.
bool Outputs::try_as_overwritten(Watched &part, const std::function<void()> &run) {
  const auto agrees_from = [&](const Bytes &initial, const Watched *filled) {
    part.stand_in = initial;
    run();
    part.stand_in.reset();
    return !trespass() && !difference(std::numeric_limits<double>::denorm_min(), filled);
  };
  if (!agrees_from(filler(), &part)) return false;
  const bool is_written = differing(part, filler()) != Range{};
  const Bytes answer = is_written ? copy_of(part.live, part.size) : filler();
  const Bytes before = std::exchange(part.expected, answer);
  // A sum may be so large that it rounds the filler away, which it cannot do to itself.
  if (is_written && !agrees_from(answer, nullptr)) {
    part.expected = before;
    return false;
  }
  part.stand_in = filler();
  return is_written;
}

void Outputs::take_reference(const char *kernel, bool has_rivals,
                             const std::function<void()> &run) {
  run();
  for (Watched &part : parts_) {
    part.changed = differing(part, part.start);
    part.expected = part.start;
    if (!part.is_changed()) continue;
    if (part.role == Part::Role::margin)
      fail(GA_VALUE_ERROR, "{}: the untuned launch writes out of bounds, next to {}", kernel,
           part.name);
    part.role = Part::Role::output;
    part.expected = copy_of(part.live, part.size);
  }
  std::erase_if(parts_, [](const Watched &part) { return part.role == Part::Role::input; });

  const bool compares = std::isfinite(tolerance_);
  bool has_proof = std::ranges::any_of(parts_, &Watched::is_changed);
  std::vector<std::pair<Watched *, bool>> numbers;
  const Watched *doubtful = nullptr;
  for (Watched &part : parts_) {
    if (!part.is_output() || part.is_variable) continue;
    const bool may_hold_answer = !part.is_changed() && !is_zero(part);
    if (is_floating(part.typecode))
      numbers.emplace_back(&part, may_hold_answer);
    else if (may_hold_answer)
      doubtful = &part;
  }
  for (const auto &[part, may_hold_answer] : numbers)
    has_proof |= try_as_overwritten(*part, run) && may_hold_answer;
  if (compares && !has_proof)
    fail(GA_VALUE_ERROR,
         "{}: the launch changes no byte, so a wrong shape would pass for a right one; tune on "
         "real inputs, with outputs that do not hold the answer yet",
         kernel);
  // Integers get no filler, as ones that the caller never gave could send the kernel anywhere.
  if (compares && has_rivals && doubtful)
    fail(GA_VALUE_ERROR,
         "{}: the launch may write {} and leaves it as it was, so a trial that fails to write it "
         "would pass; if it is an input, declare it const, and if it is an output, clear it",
         kernel, doubtful->name);
}

std::optional<std::string> Outputs::fault() {
  if (auto why = trespass()) return why;
  if (std::isfinite(tolerance_)) return difference(tolerance_);
  // Each shape may then change other bytes.
  for (Watched &part : parts_) {
    if (!part.is_output() || part.stand_in) continue;
    const auto [begin, end] = differing(part, part.start);
    if (begin < end)
      part.changed = {part.is_changed() ? std::min(begin, part.changed.first) : begin,
                      std::max(end, part.changed.second)};
  }
  return std::nullopt;
}

std::vector<Outputs::Unmarked> Outputs::unmarked() const {
  std::vector<Unmarked> found;
  for (const Watched &part : parts_)
    if (part.is_output() && !part.is_variable && !is_floating(part.typecode))
      found.push_back({part.size, part.typecode, part.is_changed()});
  return found;
}

bool Outputs::has_undo() const { return std::ranges::any_of(parts_, &Watched::needs_undo); }

void Outputs::reset() {
  for (const Watched &part : parts_)
    if (part.is_output()) put(part.live, part.stand_in.value_or(part.start), part.size);
}

void Outputs::undo() {
  for (const Watched &part : parts_)
    if (const auto [begin, end] = part.changed; part.needs_undo())
      put(part.live + begin, part.start + begin, end - begin);
}

void Outputs::put_back() {
  for (const Watched &part : parts_)
    if (part.is_variable) put(part.live, part.start, part.size);
  parts_.clear();
}

} // namespace ga
