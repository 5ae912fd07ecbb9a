#include "core/launch/tuning/outputs.hpp"

#include "core/launch/tuning/comparison.hpp"
#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"

#include <algorithm>
#include <cmath>

namespace ga {
namespace {

// These moves pass over the check of flags, as a write-only buffer must be saved too.
void move_range(const Ref<Buffer> &to, const Ref<Buffer> &from, size_t begin, size_t end) {
  if (begin < end) submit({to, begin, from, begin, end - begin}, default_order);
}

Ref<Buffer> copy_of(const Ref<Buffer> &buffer) {
  Ref<Buffer> copy;
  try {
    copy = Buffer::allocate(buffer->context(), buffer->size());
  } catch (const Error &error) {
    fail(error.code(), "tuning needs two copies of each buffer that the kernel may write: {}",
         error.what());
  }
  move_range(copy, buffer, 0, buffer->size());
  return copy;
}

void rewind(const Outputs::Output &output, size_t begin, size_t end) {
  move_range(output.live, output.starts_as_zeros ? Ref<Buffer>() : output.original, begin, end);
}

bool is_changed(const Outputs::Output &output) {
  return output.changed && output.changed->first < output.changed->second;
}

bool needs_undo(const Outputs::Output &output, bool numbers_too) {
  return is_changed(output) && (numbers_too || !is_floating(output.typecode));
}

} // namespace

Outputs::Outputs(const Signature &signature, const Arguments &arguments, double tolerance)
    : tolerance_(tolerance) {
  for (size_t i = 0; i < arguments.count(); ++i) {
    const Param &param = signature.params[i];
    if (arguments.buffer(i) && arguments.writes(i))
      add(param.name.empty() ? formatted("argument {}", i) : param.name, param.typecode,
          *arguments.buffer(i), false);
  }
}

Outputs::~Outputs() {
  succeeds([&] { put_back(); });
}

void Outputs::add(std::string name, int typecode, Buffer &buffer, bool is_variable) {
  const auto is_same = [&](const Output &output) { return output.live.get() == &buffer; };
  if (buffer.size() == 0 || std::ranges::any_of(outputs_, is_same)) return;
  const Ref<Buffer> live(&buffer);
  outputs_.push_back({std::move(name), typecode, is_variable, live, copy_of(live), {}, false, {}});
}

void Outputs::watch_variables(Module &module) {
  for (; !outputs_.empty() && outputs_.back().is_variable; outputs_.pop_back())
    rewind(outputs_.back(), 0, outputs_.back().live->size());
  for (const Variable &variable : module.binary()->variables)
    add(variable.name, GA_OPAQUE, *module.variable(variable.name), true);
}

std::pair<std::string_view, std::string_view> Outputs::pieces(Buffer &live, Buffer *other,
                                                              size_t offset) {
  const size_t size = std::min(suspect_size, live.size() - offset);
  for (std::string *piece : {&live_piece_, &other_piece_})
    piece->resize(std::max(piece->size(), size));
  read(live_piece_.data(), live, offset, size);
  if (other)
    read(other_piece_.data(), *other, offset, size);
  else
    std::fill_n(other_piece_.data(), size, 0);
  return {{live_piece_.data(), size}, {other_piece_.data(), size}};
}

// From both ends, so that an output which changes throughout costs two pieces.
std::pair<size_t, size_t> Outputs::changed_bytes(const Output &output) {
  Buffer &live = *output.live;
  Buffer *before = output.starts_as_zeros ? nullptr : output.original.get();
  const std::vector<size_t> suspects = finder_.find(live, before);
  for (auto front = suspects.begin(); front != suspects.end(); ++front) {
    auto piece = pieces(live, before, *front);
    if (piece.first == piece.second) continue;
    const size_t begin =
        *front + (std::ranges::mismatch(piece.first, piece.second).in1 - piece.first.begin());
    for (auto back = suspects.end() - 1;; --back) {
      if (suspects.size() > 1) piece = pieces(live, before, *back);
      const auto [now, then] = piece;
      if (now == then && back > front) continue;
      const size_t end =
          *back + (now.rend() - std::mismatch(now.rbegin(), now.rend(), then.rbegin()).first);
      // Whole lines copy faster, and a number may change in its other bytes on another run.
      constexpr size_t line = 256;
      return {begin / line * line, std::min(live.size(), (end / line + 1) * line)};
    }
  }
  return {0, 0};
}

void Outputs::note_changes() {
  for (Output &output : outputs_)
    if (!output.changed) output.changed = changed_bytes(output);
}

bool Outputs::is_unchanged() const { return std::ranges::none_of(outputs_, is_changed); }

void Outputs::take_reference(const std::function<void()> &run) {
  run();
  note_changes();
  if (std::isinf(tolerance_)) return;
  for (Output &output : outputs_) output.expected = copy_of(output.live);
  // An output that holds the answer already would pass a run that wrote nothing, so it starts as
  // zeros if the kernel makes it again from those. It may as well be an input, and integers that
  // the caller never gave could send the kernel anywhere.
  for (Output &output : outputs_) {
    if (is_changed(output) || !is_floating(output.typecode)) continue;
    output.starts_as_zeros = true;
    reset();
    run();
    output.starts_as_zeros = !difference();
    if (output.starts_as_zeros) output.changed = changed_bytes(output);
  }
}

std::optional<std::string> Outputs::difference() {
  for (const Output &output : outputs_) {
    if (!output.expected) continue;
    for (const size_t offset : finder_.find(*output.live, output.expected.get())) {
      const auto [found, expected] = pieces(*output.live, output.expected.get(), offset);
      if (const auto why = first_difference(found, expected, offset, output.typecode, tolerance_))
        return formatted("in {}, {}", output.name, *why);
    }
  }
  return std::nullopt;
}

bool Outputs::repeats_itself(const std::function<void()> &run) {
  std::vector<std::pair<Buffer *, Ref<Buffer>>> firsts;
  const bool has_room = succeeds([&] {
    for (const Output &output : outputs_)
      if (is_floating(output.typecode))
        firsts.emplace_back(output.live.get(), copy_of(output.live));
  });
  if (!has_room) return false;
  undo(false);
  run();
  for (const auto &[live, first] : firsts)
    for (const size_t offset : finder_.find(*live, first.get()))
      if (const auto [now, then] = pieces(*live, first.get(), offset); now != then) return false;
  return true;
}

// Numbers that drift may become an index into another output, or start a write that the first run
// did not make.
bool Outputs::may_drift(const std::function<void()> &run) {
  const auto drifts = [](const Output &output) {
    return is_changed(output) && is_floating(output.typecode);
  };
  return std::ranges::any_of(outputs_, drifts) && (outputs_.size() == 1 || repeats_itself(run));
}

bool Outputs::has_undo(bool numbers_too) const {
  return std::ranges::any_of(outputs_,
                             [&](const Output &output) { return needs_undo(output, numbers_too); });
}

void Outputs::reset() {
  for (const Output &output : outputs_) rewind(output, 0, output.live->size());
}

void Outputs::undo(bool numbers_too) {
  for (const Output &output : outputs_)
    if (needs_undo(output, numbers_too))
      rewind(output, output.changed->first, output.changed->second);
}

void Outputs::put_back() {
  for (Output &output : outputs_) output.starts_as_zeros = false;
  reset();
  outputs_.clear();
}

} // namespace ga
