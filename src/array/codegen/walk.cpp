#include "array/codegen/walk.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace ga::array {
namespace {

bool continues(const Axis &inner, const Axis &outer) {
  return std::ranges::equal(inner.strides, outer.strides, [&](int64_t step, int64_t next) {
    return !__builtin_mul_overflow(step, inner.size, &step) && step == next;
  });
}

} // namespace

Axes axes_of(std::span<const Layout *const> layouts) {
  const Sizes &shape = layouts.front()->shape;
  Axes axes;
  axes.reserve(shape.size() + 1);
  for (size_t axis = shape.size(); axis-- > 0;) {
    Strides strides(layouts.size());
    for (size_t operand = 0; operand < layouts.size() && shape[axis] > 1; ++operand) {
      strides[operand] =
          layouts[operand]->strides[axis] / static_cast<int64_t>(layouts[operand]->itemsize);
    }
    axes.push_back({shape[axis], std::move(strides)});
  }
  return axes;
}

Starts starts_of(std::span<const Layout *const> layouts) {
  Starts starts(layouts.size());
  std::ranges::transform(layouts, starts.begin(), [](const Layout *layout) {
    return layout->offset / static_cast<int64_t>(layout->itemsize);
  });
  return starts;
}

void merge(Axes &axes) {
  std::erase_if(axes, [](const Axis &axis) { return axis.size == 1; });
  for (size_t outer = axes.size(); outer-- > 1;) {
    Axis &inner = axes[outer - 1];
    if (!continues(inner, axes[outer])) continue;
    inner.parts = inner.size *= axes[outer].size;
    axes.erase(axes.begin() + static_cast<ptrdiff_t>(outer));
  }
}

void simplify(Axes &axes, Starts &starts, size_t leader) {
  for (Axis &axis : axes) {
    if (axis.strides[leader] >= 0) continue;
    for (size_t operand = 0; operand < starts.size(); ++operand) {
      starts[operand] += axis.strides[operand] * static_cast<int64_t>(axis.size - 1);
      axis.strides[operand] = -axis.strides[operand];
    }
  }
  // An axis that the leader stays still on goes last.
  const auto pace = [&](const Axis &axis) { return static_cast<size_t>(axis.strides[leader]) - 1; };
  if (!std::ranges::is_sorted(axes, {}, pace)) std::ranges::stable_sort(axes, {}, pace);
  merge(axes);
  if (axes.empty()) axes.push_back({1, Strides(starts.size(), 1)});
}

void pad(Axes &axes, size_t least) {
  const size_t rank = std::max(least, std::bit_ceil(axes.size()));
  while (axes.size() < rank) axes.push_back({1, Strides(axes[0].strides.size())});
}

size_t element_count(const Axes &axes) {
  size_t count = 1;
  for (const Axis &axis : axes) count *= axis.size;
  return count;
}

size_t part_count(const Axes &axes) {
  size_t count = 1;
  for (const Axis &axis : axes) count *= axis.parts;
  return count;
}

bool fits_32_bits(const Axes &axes, const Axes &more) {
  constexpr size_t limit = (size_t{1} << 31) - (size_t{1} << 20);
  for (size_t operand = 0; operand < axes[0].strides.size(); ++operand) {
    size_t reach = 0;
    for (const Axes *group : {&axes, &more}) {
      for (const Axis &axis : *group) {
        if (axis.size > 1)
          reach += static_cast<size_t>(std::abs(axis.strides[operand])) * (axis.size - 1);
      }
    }
    if (reach > limit) return false;
  }
  return element_count(axes) * std::max<size_t>(element_count(more), 1) <= limit;
}

bool is_aligned(const Operand &operand, size_t index, size_t width, const Starts &starts,
                const Axis &along, std::initializer_list<const Axes *> all) {
  const size_t address = operand.address + static_cast<size_t>(starts[index]) * operand.itemsize;
  if (address % (width * operand.itemsize) != 0) return false;
  return std::ranges::all_of(all, [&](const Axes *axes) {
    return std::ranges::all_of(*axes, [&](const Axis &axis) {
      return &axis == &along || axis.size == 1 ||
             axis.strides[index] % static_cast<int64_t>(width) == 0;
    });
  });
}

size_t widest_pack(std::span<const Operand> operands, bool written_too) {
  size_t width = pack_bytes;
  for (const Operand &operand : operands) {
    if (!operand.reads && !written_too) continue;
    if (!std::has_single_bit(operand.itemsize)) return 0;
    width = std::min(width, pack_bytes / operand.itemsize);
  }
  return width;
}

uint64_t reciprocal(size_t divisor) {
  if (divisor == 0 || divisor >> 31 != 0) return 0;
  const uint64_t shift = 31 + std::bit_width(divisor - 1);
  return divide_up(uint64_t{1} << shift, divisor) | shift << 32;
}

PackedArguments start_words(const Starts &starts, std::span<const Operand> operands) {
  PackedArguments words;
  words.reserve(16 * starts.size());
  words.assign(starts.begin(), starts.end());
  for (size_t k = 0; k < operands.size(); ++k)
    words[k] *= static_cast<int64_t>(operands[k].itemsize);
  return words;
}

void append(PackedArguments &words, const Axes &axes) {
  for (const Axis &axis : axes) {
    for (const size_t word : {axis.size, axis.parts, reciprocal(axis.parts)}) {
      words.push_back(static_cast<int64_t>(word));
    }
    words.insert(words.end(), axis.strides.begin(), axis.strides.end());
  }
}

} // namespace ga::array
