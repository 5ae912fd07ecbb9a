// The kernels of device/, which are fitted to their types by macros.
#pragma once

#include "array/codegen/generated_kernel.hpp"

#include <initializer_list>

namespace ga::array {

class Macros {
public:
  Macros &set(std::string_view name, std::string_view text);
  Macros &set(std::string_view name, size_t number);
  /// Defines a macro for a type that the kernel uses.
  Macros &set(std::string_view name, const Element &type);
  /// What order.cluda needs.
  Macros &set_order(const Element &type);

  const std::string &text() const { return text_; }
  int flags() const { return flags_; }

private:
  std::string text_;
  int flags_ = 0;
};

/// The `flip` of order.cluda.
size_t order_flip(const Element &type, bool descending = false);

struct Algorithm {
  const char *name;
  std::array<std::string_view, 3> files; ///< Without their ending.
  size_t fields;                         ///< The words of its plan after the first two.
  bool narrow = false;                   ///< A ga_index has 32 bits.
};

/// It is built on its first use in a context.
GeneratedKernel &algorithm_kernel(Context &context, const Algorithm &algorithm,
                                  const Macros &macros);

/// Launches a kernel whose plan has the first elements of its two first arrays, and then `fields`.
/// Any further array starts its buffer.
void launch_on(GeneratedKernel &kernel, size_t threads, size_t block,
               std::initializer_list<const Array *> arrays, std::initializer_list<size_t> fields);

/// The threads of a block that shares a tile.
inline constexpr size_t tile_threads = 256;

/// Whether each tile goes to one thread, and not to a block.
inline bool is_serial(const Machine &machine) {
  return machine.cpu || machine.block < tile_threads;
}

/// The elements of such a tile.
inline size_t serial_tile(const Machine &machine) { return machine.loop_limit ? 8192 : 65536; }

/// A new array in C order.
Array new_array(Context &context, const Element &type, Sizes shape);

/// The elements as `type`, aligned and in C order: a copy, unless they are so already.
Array packed(const Array &array, const Element &type);
inline Array packed(const Array &array) { return packed(array, array.type); }

/// The same as a vector.
Array flattened(const Array &array);

} // namespace ga::array
