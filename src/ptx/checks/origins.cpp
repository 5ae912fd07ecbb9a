#include "ptx/checks/origins.hpp"

#include "ptx/tokens.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace ga::ptx {
namespace {

constexpr std::string_view drivers = "%envreg";

/// An operand and its factor in the result.
using Term = std::pair<size_t, int>;

std::vector<Term> terms_of(const Instruction &instruction) {
  const std::vector<Operand> &operands = instruction.operands;
  if (operands[0].words.size() != 1 || operands[1].words.size() != 1) return {};
  if (instruction.is_one_of({"mov", "cvta", "cvt"})) return {{1, 1}};
  if (instruction.is_one_of({"neg", "not"})) return {{1, -1}};
  if (operands.size() < 3) return {};
  if (instruction.is_one_of({"add", "sub"}))
    return {{1, 1}, {2, instruction.operation() == "add" ? 1 : -1}};
  if (instruction.operation() == "mad" && operands.size() == 4) return {{3, 1}};
  // These round an address, or add to one that is round.
  const bool has_constant = is_number(operands[2].first());
  if (instruction.operation() == "and" && has_constant && operands[2].is_negative) return {{1, 1}};
  if (instruction.operation() == "or" && has_constant && !operands[2].is_negative) return {{1, 1}};
  return {};
}

} // namespace

Origins::Origins(std::span<const Instruction> code, std::span<const std::string_view> objects) {
  for (const std::string_view name : objects) values_[name].sum = Sum{{name, 1}};
  for (const Instruction &instruction : code)
    if (instruction.has_result())
      for (const std::string_view result : instruction.operands[0].words) values_[result];
  bool is_changed = true;
  for (size_t round = 1; std::exchange(is_changed, false); ++round)
    for (const Instruction &instruction : code) {
      if (!instruction.has_result()) continue;
      const std::vector<Operand> &operands = instruction.operands;
      if (instruction.operation() == "selp" && operands.size() == 4) {
        for (const Operand &choice : std::span(operands).subspan(1, 2))
          is_changed |= define(operands[0].first(), sum_of(choice.first()), round);
        continue;
      }
      for (const std::string_view result : operands[0].words)
        is_changed |= define(result, result_of(instruction, result), round);
    }
}

bool Origins::define(std::string_view name, const std::optional<Sum> &sum, size_t round) {
  Value &value = values_[name];
  if (!sum || value.changes) return false;
  // A sum that is still growing after so many rounds feeds itself.
  constexpr size_t most_rounds = 32;
  const bool is_rival = std::exchange(value.round, round) == round || round > most_rounds;
  if (value.sum == sum) return false;
  value.changes = is_rival;
  value.sum = is_rival ? Sum{{name, 1}} : sum;
  return true;
}

std::optional<Origins::Sum> Origins::sum_of(std::string_view word) const {
  if (word.starts_with(drivers)) return Sum{{drivers, 1}};
  const auto value = values_.find(word);
  return value == values_.end() ? Sum() : value->second.sum;
}

std::optional<Origins::Sum> Origins::result_of(const Instruction &instruction,
                                               std::string_view result) const {
  const std::vector<Operand> &operands = instruction.operands;
  if (instruction.operation() == "ld" && instruction.has("param")) {
    const Operand &from = operands[1];
    const auto value = values_.find(from.first());
    const bool is_object = value != values_.end() && value->second.round == 0;
    const bool is_start = from.displacement() == 0 && result == operands[0].first();
    return is_object && is_start ? value->second.sum : Sum();
  }
  if (instruction.is_one_of({"bfi", "mov", "or", "shl"}))
    for (const Operand &operand : std::span(operands).subspan(1))
      for (const std::string_view word : operand.words)
        if (const auto sum = sum_of(word); sum && sum->contains(drivers)) return sum;
  Sum total;
  for (const auto &[index, factor] : terms_of(instruction)) {
    const auto sum = sum_of(operands[index].first());
    if (!sum) return std::nullopt;
    for (const auto &[name, count] : *sum)
      if ((total[name] += factor * count) == 0) total.erase(name);
  }
  // Nothing adds an address to itself so often, and the factors must not overflow.
  const auto is_large = [](const auto &term) { return std::abs(term.second) > 1000; };
  return std::ranges::any_of(total, is_large) ? Sum() : total;
}

Origin Origins::origin_of(const Sum &sum, std::string_view holder) const {
  if (sum.contains(drivers)) return {Origin::Kind::driver};
  if (sum.size() != 1 || sum.begin()->second != 1) return {};
  const std::string_view name = sum.begin()->first;
  if (!values_.at(name).changes) return {Origin::Kind::object, name};
  return holder.empty() ? Origin() : Origin{Origin::Kind::changing, holder};
}

Origin Origins::of(std::string_view word) const {
  return origin_of(sum_of(word).value_or(Sum()), word);
}

Origin Origins::of_result(const Instruction &instruction, std::string_view result) const {
  const Sum sum = result_of(instruction, result).value_or(Sum());
  std::string_view holder;
  for (const auto &[index, factor] : terms_of(instruction))
    if (const std::string_view word = instruction.operands[index].first(); sum_of(word) == sum)
      holder = word;
  return origin_of(sum, holder);
}

} // namespace ga::ptx
