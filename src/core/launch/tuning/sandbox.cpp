#include "core/launch/tuning/sandbox.hpp"

#include "core/launch/tuning/comparison.hpp"
#include "core/rounding.hpp"

#include <algorithm>
#include <set>

namespace ga {
namespace {

/// A copy begins as far past a multiple of this as its original, so that it is as well aligned.
constexpr size_t copy_alignment = 4096;
constexpr size_t least_margin = size_t{16} << 10;
constexpr size_t most_spare_margin = size_t{256} << 20;
constexpr int placing_flags = GA_BUFFER_HOST | GA_BUFFER_MANAGED;

struct BufferArgument {
  size_t index;
  std::string name;
  int typecode;
  bool writes;
  Buffer *buffer;
};

/// Arguments whose allocations overlap, the lowest allocation first.
using Region = std::vector<BufferArgument>;

size_t end_of(const Buffer &buffer) { return buffer.position() + buffer.size(); }

bool holds(const Buffer &buffer, size_t at) {
  return buffer.position() <= at && at < end_of(buffer);
}

std::vector<Region> regions_of(const Signature &signature, const Arguments &given,
                               size_t unwritten) {
  std::vector<BufferArgument> all;
  for (size_t i = 0; i < given.count(); ++i, unwritten >>= 1) {
    const Param &param = signature.params[i];
    if (given.buffer(i) && given.buffer(i)->size() != 0)
      all.push_back({i, param.name.empty() ? formatted("argument {}", i) : param.name,
                     param.typecode, given.writes(i) && (unwritten & 1) == 0, given.buffer(i)});
  }
  std::ranges::stable_sort(all, {}, [](const auto &a) { return a.buffer->whole().position(); });
  std::vector<Region> regions;
  for (const BufferArgument &argument : all) {
    const Buffer &whole = argument.buffer->whole();
    const auto meets = [&](const BufferArgument &other) {
      return whole.overlaps(0, whole.size(), other.buffer->whole(), 0,
                            other.buffer->whole().size());
    };
    const auto found = std::ranges::find_if(
        regions, [&](const Region &region) { return std::ranges::any_of(region, meets); });
    (found == regions.end() ? regions.emplace_back() : *found).push_back(argument);
  }
  return regions;
}

/// The argument's own integers over and over, since others could be indices that lead anywhere.
Bytes margin_content(const BufferArgument &model, size_t size) {
  if (is_floating(model.typecode)) return filler();
  Bytes own{Ref(model.buffer)};
  if (size <= model.buffer->size()) return own;
  Bytes content = trial_memory(model.buffer->context(), size);
  put(content, own, model.buffer->size());
  for (size_t done = model.buffer->size(); done < size; done *= 2)
    put(content + done, content, std::min(done, size - done));
  return content;
}

/// What lies from `begin` to `end`, where no argument or allocation starts or ends.
Part part_of(const Region &region, size_t begin, size_t end, const Bytes &live, bool has_output) {
  const auto rank = [&](const BufferArgument &argument) {
    return std::tuple(holds(argument.buffer->whole(), begin), holds(*argument.buffer, begin),
                      argument.writes);
  };
  const BufferArgument &owner = *std::ranges::max_element(region, {}, rank);
  Buffer &whole = owner.buffer->whole();
  const bool is_inside = holds(*owner.buffer, begin);
  return {is_inside && owner.writes ? Part::Role::output
          : has_output              ? Part::Role::neighbour
                                    : Part::Role::input,
          owner.name,
          is_inside ? owner.typecode : GA_OPAQUE,
          is_inside ? begin - owner.buffer->position() : 0,
          end - begin,
          live,
          {Ref(&whole), begin - whole.position()}};
}

void copy_region(const Region &region, size_t growth, Sandbox &sandbox) {
  std::set<size_t> cuts;
  size_t largest = 0;
  for (const BufferArgument &argument : region) {
    for (const Buffer *buffer : {argument.buffer, &argument.buffer->whole()})
      cuts.insert({buffer->position(), end_of(*buffer)});
    largest = std::max(largest, argument.buffer->size());
  }
  const size_t begin = *cuts.begin();
  const size_t size = *cuts.rbegin() - begin;
  const size_t spare = largest * std::min(growth - 1, most_spare_margin / largest);
  const size_t back = std::max({largest, spare, least_margin});
  const Buffer &first = *region[0].buffer;
  const int flags = first.flags() & placing_flags;
  // Another library's array may be a view, whose kernel reads what comes before it.
  const size_t front = first.is_pooled() || flags != 0 ? 0 : round_up(largest, copy_alignment);
  const size_t skew = begin % copy_alignment;
  const Bytes data =
      trial_memory(first.context(), skew + front + size + back, flags) + skew + front;

  const bool has_output = std::ranges::any_of(region, &BufferArgument::writes);
  const auto add_margin = [&](const BufferArgument &model, size_t offset, size_t bytes) {
    const Bytes live{data.buffer, offset};
    const Bytes content = margin_content(model, bytes);
    put(live, content, bytes);
    if (has_output && bytes != 0)
      sandbox.parts.push_back({Part::Role::margin, model.name, GA_OPAQUE, 0, bytes, live, content});
  };
  add_margin(region[0], skew, front);
  add_margin(*std::ranges::max_element(
                 region, {}, [](const auto &a) { return std::pair(end_of(*a.buffer), a.writes); }),
             data.offset + size, back);
  for (auto from = cuts.begin(), to = std::next(from); to != cuts.end(); from = to++) {
    const Part &part =
        sandbox.parts.emplace_back(part_of(region, *from, *to, data + (*from - begin), has_output));
    put(part.live, part.start, part.size);
  }
  for (const BufferArgument &argument : region) {
    const Ref<Buffer> view = data.buffer->view(data.offset + argument.buffer->position() - begin,
                                               argument.buffer->size());
    sandbox.arguments.replace_buffer(argument.index, *view);
  }
}

} // namespace

Sandbox::Sandbox(const Signature &signature, const Arguments &given, size_t growth,
                 size_t unwritten)
    : arguments(given) {
  arguments.keep_bounds_of(given);
  for (const Region &region : regions_of(signature, given, unwritten))
    copy_region(region, growth, *this);
}

} // namespace ga
