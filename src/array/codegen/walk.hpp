// The axes that a kernel runs over. This is the host's side of device/walk.cluda.
#pragma once

#include "array/ops/layout.hpp"
#include "core/rounding.hpp"

#include <algorithm>
#include <bit>

namespace ga::array {

/// Below this many packs, a row's ends cost more than its wide loads save.
inline constexpr size_t shortest_ragged_row = 16;

/// The words of an axis in a plan, before its strides.
inline constexpr size_t axis_fields = 3;

/// What plans need to know of a device.
struct Machine {
  bool cpu = false;
  bool doubles = true;
  bool blocks_can_wait = false;   ///< A block that has started goes on while others wait for it.
  size_t block = 256;             ///< Threads per block, a power of two.
  size_t largest_block = 1024;    ///< For a block that holds a long row. A power of two.
  size_t shared_bytes = 48 << 10; ///< That a block may declare.
  size_t resident_threads = 0;    ///< On all its multiprocessors together.
  size_t loop_limit = 0;          ///< See ga_device_info.

  /// The elements that a thread may work through, of those `wanted`. Each can take hundreds of
  /// rounds of a loop, in fmod for example.
  size_t thread_share(size_t wanted) const {
    return loop_limit == 0 ? wanted : std::min(wanted, std::bit_ceil(loop_limit / 1024));
  }
};

/// An array, as plans see it.
struct Operand {
  size_t itemsize = 0;
  size_t address = 0; ///< Of its buffer. Only the low bits count.
  bool reads = false;
  bool writes = false;
  std::optional<size_t> buffer = {}; ///< Where given, equal for the views of one array.
};

/// How a pack of neighbouring elements is loaded or stored.
enum class Route : char {
  whole = 'w',     ///< At once.
  shifted = 's',   ///< Cut from two aligned loads.
  same = '0',      ///< One element, repeated.
  each = 'e',      ///< Element by element.
  transposed = 't' ///< Through a tile in shared memory.
};

struct Axis {
  size_t size = 1;
  Strides strides;     ///< For each operand, in elements.
  size_t parts = size; ///< The pieces of work that it is cut into.
};

/// The fastest is first.
using Axes = std::vector<Axis>;
/// For each operand, the offset of its first element.
using Starts = SmallVector<int64_t>;
/// A kernel's plan, as its struct has it.
using PackedArguments = std::vector<int64_t>;

/// The axes of layouts that have one shape, and are aligned to their items.
Axes axes_of(std::span<const Layout *const> layouts);
Starts starts_of(std::span<const Layout *const> layouts);

/// Drops axes of size 1, and joins neighbours that every operand runs through with one stride.
void merge(Axes &axes);

/// Makes the operand `leader` run forwards and through memory in order, then merges. Leaves an
/// axis.
void simplify(Axes &axes, Starts &starts, size_t leader);

/// Adds axes of size 1 up to `least` or a power of two, so that few ranks need a build.
void pad(Axes &axes, size_t least);

size_t element_count(const Axes &axes);
size_t part_count(const Axes &axes);

/// Whether 32 bits hold every index and every offset, with room for a block to run past the end.
bool fits_32_bits(const Axes &axes, const Axes &more = {});

/// Whether all packs of `width` elements along `along` are aligned for one load.
bool is_aligned(const Operand &operand, size_t index, size_t width, const Starts &starts,
                const Axis &along, std::initializer_list<const Axes *> all);

/// The widest pack that suits all the operands that are read, or written too; 0 if there is none.
size_t widest_pack(std::span<const Operand> operands, bool written_too);

/// A multiplier, with a shift in the upper half, that divides any number below 2^31 by `divisor`.
uint64_t reciprocal(size_t divisor);

/// The first words of a plan: the starts, in bytes for the operands that are arrays.
PackedArguments start_words(const Starts &starts, std::span<const Operand> operands);

void append(PackedArguments &words, const Axes &axes);

} // namespace ga::array
