#include "ptx/strides.hpp"

#include "ptx/tokens.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <unordered_map>

namespace ga::ptx {
namespace {

struct Value {
  Strides strides{};
  std::optional<double> constant{};

  bool is_uniform() const { return strides == Strides{}; }
};

template <class Combine>
Value combined(const Value &a, const Value &b, Combine combine) {
  Value result;
  std::ranges::transform(a.strides, b.strides, result.strides.begin(), combine);
  return result;
}

Value sum(const Value &a, const Value &b) { return combined(a, b, std::plus()); }

Value scaled(const Value &a, double factor) {
  return combined(a, a, [&](double stride, double) { return stride == 0 ? 0 : stride * factor; });
}

/// One of two, as when an index is clamped to an edge: most threads take the one that moves.
Value either(const Value &a, const Value &b) {
  return combined(a, b, [](double one, double other) { return one != 0 ? one : other; });
}

Value irregular(const Value &a, const Value &b) {
  return combined(a, b, [](double one, double other) { return one == 0 && other == 0 ? 0 : NAN; });
}

Value product(const Value &a, const Value &b, double if_unknown) {
  if (b.is_uniform()) return scaled(a, b.constant.value_or(if_unknown));
  return a.is_uniform() ? scaled(b, a.constant.value_or(if_unknown)) : irregular(a, b);
}

/// Floats are spelled by their bits, as in 0f3F800000.
double literal_value(std::string_view word) {
  const bool is_single = word.starts_with("0f") || word.starts_with("0F");
  if (!is_single && !word.starts_with("0d") && !word.starts_with("0D"))
    return static_cast<double>(number_in(word));
  uint64_t bits = 0;
  std::from_chars(word.data() + 2, word.data() + word.size(), bits, 16);
  return is_single ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                   : std::bit_cast<double>(bits);
}

/// Division by a constant is compiled as the high half of a product with its reciprocal.
Value high_product(const Instruction &instruction, const Value &a, const Value &b) {
  if (!b.constant) return irregular(a, b);
  const double part = *b.constant / std::exp2(8 * value_size(instruction.opcode));
  return scaled(a, part < 0 && instruction.opcode.find(".u") != std::string_view::npos ? part + 1
                                                                                       : part);
}

/// Of an instruction whose sources are a, b and c.
Value result_of(const Instruction &instruction, const Value &a, const Value &b, const Value &c) {
  const std::string_view name = instruction.operation();
  // Coordinates are scaled by about one, and indices by the length of a row.
  const double factor = instruction.has("f32") || instruction.has("f64") ? 1 : unknown_factor;
  if (instruction.is_one_of({"mov", "cvt", "cvta", "abs"})) return a;
  if (instruction.is_one_of({"neg", "not"})) return scaled(a, -1);
  if (instruction.is_one_of({"add", "or", "xor"})) return sum(a, b);
  if (name == "sub") return sum(a, scaled(b, -1));
  if (instruction.is_one_of({"min", "max", "selp", "and"})) return either(a, b);
  if (instruction.is_one_of({"mul", "mul24", "mad", "mad24", "fma"}))
    return sum(instruction.has("hi") ? high_product(instruction, a, b) : product(a, b, factor), c);
  if (b.is_uniform()) {
    const double power = b.constant ? std::exp2(*b.constant) : unknown_factor;
    if (name == "shl") return scaled(a, power);
    if (name == "shr" || name == "bfe") return scaled(a, 1 / power);
    if (name == "div") return scaled(a, 1 / b.constant.value_or(factor));
    if (name == "rem") return scaled(a, 1);
  }
  return irregular(a, irregular(b, c));
}

bool is_global_access(const Instruction &instruction) {
  return instruction.is_one_of({"ld", "ldu", "st", "atom", "red"}) && instruction.address() &&
         !instruction.has("shared") && !instruction.has("local") && !instruction.has("param") &&
         !instruction.has("const");
}

class Registers {
public:
  explicit Registers(std::span<const Instruction> code) {
    registers_["%tid.x"].value.strides[0] = 1;
    registers_["%tid.y"].value.strides[1] = 1;
    registers_["%tid.z"].value.strides[2] = 1;
    for (const Instruction &instruction : code)
      if (instruction.has_result())
        for (const std::string_view name : instruction.operands[0].words) ++registers_[name].writes;
  }

  Value value_of(const Operand &operand) const {
    if (is_number(operand.first()))
      return {{}, (operand.is_negative ? -1 : 1) * literal_value(operand.first())};
    const auto found = registers_.find(operand.first());
    return found == registers_.end() ? Value() : found->second.value;
  }

  void run(const Instruction &instruction) {
    if (!instruction.has_result()) return;
    const auto &operands = instruction.operands;
    const auto source = [&](size_t i) {
      return i < operands.size() ? value_of(operands[i]) : Value();
    };
    const Value result = result_of(instruction, source(1), source(2), source(3));
    // The compiler sets a register twice only where paths meet, as for a loop's counter.
    for (const std::string_view name : operands[0].words) {
      Register &target = registers_[name];
      target.value = target.writes == 1 ? result : either(target.value, result);
    }
  }

private:
  struct Register {
    Value value;
    size_t writes = 0;
  };

  std::unordered_map<std::string_view, Register> registers_;
};

} // namespace

std::vector<Access> accesses_of(std::span<const Instruction> code) {
  Registers registers(code);
  // The compiler may put a block after the one that it leads to, so the first pass only learns.
  for (const Instruction &instruction : code) registers.run(instruction);
  std::vector<Access> accesses;
  for (const Instruction &instruction : code) {
    if (is_global_access(instruction))
      accesses.push_back({registers.value_of(*instruction.address()).strides,
                          !instruction.opcode.starts_with("ld"), instruction.loop_depth});
    registers.run(instruction);
  }
  return accesses;
}

} // namespace ga::ptx
