#include "ptx/instructions.hpp"

#include "ptx/tokens.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace ga::ptx {
namespace {

std::string_view from_to(std::string_view first, std::string_view last) {
  return {first.data(), last.data() + last.size()};
}

/// It leaves the semicolon.
std::vector<Operand> read_operands(Tokens &tokens) {
  std::vector<Operand> operands;
  bool starts = true;
  int depth = 0;
  while (!tokens.is_done() && tokens.next() != ";") {
    const std::string_view token = tokens.take();
    if (starts) operands.push_back({{}, token == "[", token == "-", token});
    if (is_word(token)) operands.back().words.push_back(token);
    if (token == "[" || token == "{" || token == "(") ++depth;
    if (token == "]" || token == "}" || token == ")") --depth;
    starts = token == "," && depth == 0;
    if (!starts) operands.back().text = from_to(operands.back().text, token);
  }
  return operands;
}

struct Label {
  size_t position;
  size_t loop_end = 0; ///< Past the last branch back to it.
};

void count_loops(const std::unordered_map<std::string_view, Label> &labels,
                 std::vector<Instruction> &code) {
  std::vector<size_t> ends(code.size() + 1);
  for (const auto &[name, label] : labels)
    if (label.loop_end > label.position) {
      Instruction &first = code[label.position];
      ++first.loop_depth;
      first.loop_length = std::max(first.loop_length, label.loop_end - label.position);
      ++ends[label.loop_end];
    }
  for (size_t i = 1; i < code.size(); ++i) code[i].loop_depth += code[i - 1].loop_depth - ends[i];
}

} // namespace

int64_t Operand::displacement() const {
  const size_t size = words.size() > 1 ? number_in(words[1]) : 0;
  return static_cast<int64_t>(text.find('-') == std::string_view::npos ? size : 0 - size);
}

bool Instruction::is_one_of(std::initializer_list<std::string_view> operations) const {
  return std::ranges::find(operations, operation()) != operations.end();
}

bool Instruction::has(std::string_view modifier) const {
  for (std::string_view rest = opcode; rest.find('.') != std::string_view::npos;) {
    rest.remove_prefix(rest.find('.') + 1);
    if (rest.substr(0, rest.find_first_of(".:")) == modifier) return true;
  }
  return false;
}

bool Instruction::has_result() const {
  return operands.size() > 1 && !operands[0].is_address &&
         !is_one_of({"bar", "barrier", "brx", "call"});
}

const Operand *Instruction::address() const {
  const auto found = std::ranges::find_if(operands, &Operand::is_address);
  return found == operands.end() ? nullptr : &*found;
}

std::vector<Instruction> read_instructions(std::string_view body) {
  std::vector<Instruction> code;
  std::unordered_map<std::string_view, Label> labels;
  std::string_view at;
  std::string_view guard;
  bool follows_label = false;
  for (Tokens tokens(body); !tokens.is_done();) {
    // These two directives alone end with their line.
    if (tokens.next() == ".loc" || tokens.next() == ".file") {
      tokens.skip_line();
      continue;
    }
    const std::string_view token = tokens.take();
    if (token == "@") {
      at = token;
      guard = tokens.next();
      tokens.take_if("!");
      guard = from_to(guard, tokens.take());
    } else if (token.starts_with('.')) {
      tokens.skip_past(";");
    } else if (is_word(token) && tokens.take_if(":")) {
      labels.insert_or_assign(token, Label{code.size()});
      follows_label = true;
    } else if (is_word(token)) {
      Instruction &read = code.emplace_back(Instruction{token, read_operands(tokens)});
      read.text = from_to(guard.empty() ? token : at, tokens.take());
      read.guard = std::exchange(guard, {});
      read.follows_label = std::exchange(follows_label, false);
      if (read.operation() != "bra" || read.operands.empty()) continue;
      if (const auto label = labels.find(read.operands[0].first()); label != labels.end())
        label->second.loop_end = code.size();
    }
  }
  count_loops(labels, code);
  return code;
}

size_t value_size(std::string_view modifiers) {
  const std::string_view type = modifiers.substr(modifiers.rfind('.') + 1);
  const size_t digits = std::min(type.find_first_of("123456789"), type.size());
  const size_t vector = modifiers.rfind(".v");
  const size_t lanes =
      vector == std::string_view::npos ? 0 : number_in(modifiers.substr(vector + 2));
  return number_in(type.substr(digits)) / 8 * (type.ends_with("x2") ? 2 : 1) *
         std::max<size_t>(lanes, 1);
}

} // namespace ga::ptx
