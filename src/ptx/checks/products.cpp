#include "ptx/checks/products.hpp"

#include "ptx/tokens.hpp"

#include <algorithm>
#include <unordered_map>

namespace ga::ptx {
namespace {

bool has_any(const Instruction &instruction, std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(modifiers, [&](auto modifier) { return instruction.has(modifier); });
}

bool may_be_fused(const Instruction &instruction) {
  return has_any(instruction, {"f32", "f64", "f16", "f16x2", "bf16", "bf16x2"}) &&
         !has_any(instruction, {"rn", "rz", "rm", "rp"});
}

/// The assembler makes a branch of an exact division or root.
bool ends_block(const Instruction &instruction) {
  if (instruction.is_one_of({"div", "rem", "sqrt", "rcp"}))
    return !has_any(instruction, {"approx", "full", "s16", "u16", "s32", "u32"});
  return instruction.is_one_of({"bra", "brx", "call", "exit", "ret", "trap"});
}

/// Unlike a register of inline assembly, which may have a scope of its own.
bool is_compilers(std::string_view word) {
  return is_number(word) || (word.starts_with('%') && is_number(word.substr(word.size() - 1)));
}

class Products {
public:
  explicit Products(std::span<const Instruction> code) : code_(code) {
    for (size_t i = 0; i < code.size(); ++i) {
      const bool starts_block = i == 0 || code[i].follows_label || ends_block(code[i - 1]);
      blocks_.push_back(starts_block ? i : blocks_.back());
      for (const Operand &operand : code[i].operands) {
        const bool is_result = code[i].has_result() && &operand == code[i].operands.data();
        for (const std::string_view word : operand.words)
          (is_result ? writers_ : readers_)[word].push_back(i);
      }
    }
  }

  std::vector<std::string> repeated() {
    std::vector<std::string> texts(code_.size());
    for (size_t i = 0; i < code_.size(); ++i)
      if (std::vector<Sum> sums;
          code_[i].operation() == "mul" && may_be_fused(code_[i]) && find_sums(i, i, "", sums))
        for (const auto &[index, text] : sums) texts[index] += text;
    return texts;
  }

private:
  /// An instruction, and the steps from the product to its operand.
  using Sum = std::pair<size_t, std::string>;

  /// Whether nothing else takes the value of `step`, which is the product or a copy of it.
  bool find_sums(size_t product, size_t step, std::string steps, std::vector<Sum> &sums) {
    const Instruction &instruction = code_[step];
    const auto is_plain = [](const Operand &operand) {
      return operand.words.size() == 1 && is_compilers(operand.first());
    };
    if (!instruction.has_result() || !instruction.guard.empty() ||
        !std::ranges::all_of(instruction.operands, is_plain))
      return false;
    const std::string_view result = instruction.operands[0].first();
    steps.append(instruction.text) += '\n';
    return writers_[result].size() == 1 && std::ranges::all_of(readers_[result], [&](size_t next) {
             if (next <= step || blocks_[next] != blocks_[step]) return false;
             if (code_[next].is_one_of({"neg", "mov"}))
               return find_sums(product, next, steps, sums);
             sums.emplace_back(next, steps);
             return code_[next].is_one_of({"add", "sub"}) && may_be_fused(code_[next]) &&
                    keeps_factors(product, next);
           });
  }

  bool keeps_factors(size_t product, size_t until) {
    const auto is_between = [&](size_t writer) { return writer >= product && writer < until; };
    return std::ranges::none_of(
        std::span(code_[product].operands).subspan(1),
        [&](const Operand &one) { return std::ranges::any_of(writers_[one.first()], is_between); });
  }

  std::span<const Instruction> code_;
  std::vector<size_t> blocks_; ///< For each instruction, the first of its block.
  std::unordered_map<std::string_view, std::vector<size_t>> writers_;
  std::unordered_map<std::string_view, std::vector<size_t>> readers_;
};

} // namespace

std::vector<std::string> repeated_products(std::span<const Instruction> code) {
  return Products(code).repeated();
}

} // namespace ga::ptx
