#include "array/blas/list.hpp"

#include "array/blas/kernels.hpp"
#include "array/blas/multiply.hpp"
#include "array/blas/vendor.hpp"
#include "core/memory/transfer.hpp"

#include <algorithm>
#include <bit>

namespace ga::array::blas {
namespace {

using Entries = std::span<const Entry>;
/// Entries that can run at once, since each has an output of its own.
using Wave = std::vector<const Entry *>;

/// The bytes from each operand's first element to the end of its last.
std::array<size_t, 3> extents_of(const Product &model) {
  std::array<size_t, 3> extents{};
  for (size_t index = 0; const Array *operand : model.operands())
    extents[index++] = operand->layout.count() == 0 ? 0 : bounds(operand->layout).end;
  return extents;
}

void check_entries(const Product &model, Entries entries) {
  const std::array<size_t, 3> extents = extents_of(model);
  const size_t itemsize = model.c.type.size;
  for (size_t number = 0; number < entries.size(); ++number) {
    for (size_t index = 0; index < extents.size(); ++index) {
      const auto [buffer, offset] = entries[number][index];
      const char *name = model.names[index];
      if (&buffer->context() != &model.context())
        fail(GA_VALUE_ERROR, "{}[{}] belongs to another context", name, number);
      check_access(model, index, *buffer);
      const size_t extent = extents[index];
      if (extent != 0 && (extent > buffer->size() || offset > (buffer->size() - extent) / itemsize))
        fail(GA_VALUE_ERROR, "{}[{}] spans {} elements from offset {}, and its buffer has {}", name,
             number, extent / itemsize, offset, buffer->size() / itemsize);
    }
  }
}

size_t position_of(const Place &place, const Product &model) {
  return place.buffer->position() + place.offset * model.c.type.size;
}

size_t alignment_of(const Product &model, Entries entries) {
  size_t bits = 256;
  for (const Entry &entry : entries)
    for (const Place &place : entry) bits |= position_of(place, model);
  return size_t{1} << std::countr_zero(bits);
}

/// Entries with the very same output go to successive waves. Empty if outputs meet in any other
/// way, or meet inputs. `counts` says which operands have positions that compare with the output's.
std::vector<Wave> waves_of(const Product &model, Entries entries, std::array<bool, 3> counts) {
  struct Range {
    size_t begin;
    size_t operand;
    const Entry *entry;
    auto operator<=>(const Range &) const = default;
  };
  const std::array<size_t, 3> extents = extents_of(model);
  std::vector<Range> ranges;
  for (const Entry &entry : entries)
    for (size_t index = 0; index < entry.size(); ++index)
      if (counts[index] && extents[index] != 0)
        ranges.push_back({position_of(entry[index], model), index, &entry});
  std::sort(ranges.begin(), ranges.end());

  std::vector<Wave> waves;
  size_t wave = 0;
  size_t written_end = 0;
  size_t read_end = 0;
  for (const Range &range : ranges) {
    const size_t end = range.begin + extents[range.operand];
    const bool repeats = range.operand == 0 && end == written_end;
    if (range.begin < written_end && !repeats) return {};
    if (range.operand != 0) {
      read_end = std::max(read_end, end);
      continue;
    }
    if (range.begin < read_end) return {};
    written_end = end;
    wave = repeats ? wave + 1 : 0;
    if (wave == waves.size()) waves.emplace_back();
    waves[wave].push_back(range.entry);
  }
  return waves;
}

/// Sends a word for each place to the device: wave by wave, and in a wave operand by operand.
template <class Word>
Ref<Buffer> upload(Context &context, const std::vector<Wave> &waves, Word word_for) {
  const auto words = std::make_shared<std::vector<uint64_t>>();
  for (const Wave &wave : waves)
    for (size_t index = 0; index < std::tuple_size_v<Entry>; ++index)
      for (const Entry *entry : wave) words->push_back(word_for((*entry)[index]));
  const size_t bytes = words->size() * sizeof(uint64_t);
  Ref<Buffer> table = Buffer::allocate(context, bytes);
  write_async(*table, 0, words->data(), bytes, default_order);
  after_work(context, *table->access(true).history, [words] {});
  return table;
}

void run_in_turn(const Product &model, Entries entries) {
  for (const Entry &entry : entries) {
    Product one = model;
    for (size_t index = 0; Array * operand : one.operands()) {
      operand->buffer = Ref(entry[index].buffer);
      operand->layout.offset = static_cast<int64_t>(entry[index++].offset * operand->type.size);
    }
    multiply(std::move(one));
  }
}

bool try_vendor(const Product &model, Entries entries) {
  Context &context = model.context();
  auto &vendor = context.part<Vendor>();
  if (model.k() == 0) return false;
  const auto general = vendor.list_call(model, entries.size(), alignment_of(model, entries));
  if (!general) return false;
  const std::vector<Wave> waves = waves_of(model, entries, {true, true, true});
  if (waves.empty()) return false;
  const Ref<Buffer> table =
      upload(context, waves, [&](const Place &place) { return position_of(place, model); });

  for (size_t first = 0; const Wave &wave : waves) {
    ga_blas_call call = *general;
    call.count = wave.size();
    for (ga_blas_operand *operand : {&call.c, &call.a, &call.b}) {
      operand->memory = table->native;
      operand->offset = first + operand->offset * wave.size();
    }
    std::vector<Access> accesses{table->access(false)};
    for (const Entry *entry : wave)
      for (const Place &place : *entry)
        accesses.push_back(place.buffer->access(&place == entry->data()));
    vendor.queue(call, accesses);
    first += 3 * wave.size();
  }
  return true;
}

/// For entries that have the same three buffers, which is all that a kernel can be given.
bool try_kernel(Product model, Entries entries) {
  if (entries.size() == 1 || alignment_of(model, entries) < model.c.type.size) return false;
  const Buffer &output = *entries[0][0].buffer;
  std::array<bool, 3> counts{};
  for (size_t index = 0; Array * operand : model.operands()) {
    operand->buffer = Ref(entries[0][index].buffer);
    counts[index++] =
        output.overlaps(0, output.size(), *operand->buffer, 0, operand->buffer->size());
  }
  const std::vector<Wave> waves = waves_of(model, entries, counts);
  if (waves.empty()) return false;
  const Ref<Buffer> table =
      upload(model.context(), waves, [](const Place &place) { return place.offset; });
  for (size_t first = 0; const Wave &wave : waves) {
    multiply_at_offsets(model, *table, first, wave.size());
    first += 3 * wave.size();
  }
  return true;
}

} // namespace

void multiply_list(Product model, Entries entries) {
  check_entries(model, entries);
  model.check();
  model.simplify();
  if (model.c.layout.count() == 0) return;
  if (entries.size() > 1 && try_vendor(model, entries)) return;
  if (model.is_large() || !tiles_can_multiply(model)) return run_in_turn(model, entries);
  while (!entries.empty()) {
    const auto differs = [&](const Entry &entry) {
      return !std::ranges::equal(entry, entries[0], {}, &Place::buffer, &Place::buffer);
    };
    const Entries alike(entries.begin(), std::ranges::find_if(entries, differs));
    if (!try_kernel(model, alike)) run_in_turn(model, alike);
    entries = entries.subspan(alike.size());
  }
}

} // namespace ga::array::blas
