// The instructions of a kernel's body, in the order of the text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace ga::ptx {

struct Operand {
  /// Its registers, symbols and numbers: two for "[%rd1+4]", and four for a vector of four.
  std::vector<std::string_view> words;
  bool is_address = false;
  bool is_negative = false;
  std::string_view text{};

  std::string_view first() const { return words.empty() ? "" : words[0]; }
  /// The number that an address adds to its first word.
  int64_t displacement() const;
};

struct Instruction {
  std::string_view opcode; ///< With its modifiers, such as "ld.global.f32".
  std::vector<Operand> operands{};
  size_t loop_depth = 0;    ///< The loops around it: labels before it that a later branch goes to.
  size_t loop_length = 0;   ///< The instructions of the longest loop that starts with it.
  std::string_view guard{}; ///< Such as "!%p1", or empty.
  std::string_view text{};  ///< From its guard to its semicolon.
  bool follows_label = false;

  /// Such as "ld".
  std::string_view operation() const { return opcode.substr(0, opcode.find('.')); }
  bool is_one_of(std::initializer_list<std::string_view> operations) const;
  /// `modifier` has no dot. "shared" also finds "shared::cta".
  bool has(std::string_view modifier) const;
  /// Whether its first operand is the registers that it sets.
  bool has_result() const;
  /// Its first operand in brackets, if any.
  const Operand *address() const;
};

std::vector<Instruction> read_instructions(std::string_view body);

/// The bytes of the type that ends `modifiers`, such as 16 for "ld.global.v4.f32", or 0.
size_t value_size(std::string_view modifiers);

} // namespace ga::ptx
