#include "ptx/reach.hpp"

#include "ptx/instructions.hpp"
#include "ptx/tokens.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace ga::ptx {
namespace {

/// What a register may hold, at any point of the kernel: a set of these.
enum Origin : size_t {
  in_own_memory = 1, ///< An address in an argument's buffer, or in shared or local memory.
  in_variable = 2,
  in_driver = 4, ///< The workspace of a cooperative launch, or half of its address.
  zero = 8,
  of_unknown_origin = 16 ///< Any other value: an index, or an address that was loaded.
};

/// The bits above those tell which parameters an address in_own_memory may come from.
constexpr size_t first_param_bit = 8;
constexpr size_t most_params = 8 * sizeof(size_t) - first_param_bit;

/// Beside an address, zero is the null pointer, which is not followed. Alone, it is a number.
size_t without_zero(size_t origin) { return origin == zero ? of_unknown_origin : origin & ~zero; }

/// An address stays in its object, whatever is added to it.
size_t origin_of_sum(size_t a, size_t b) {
  return ((a | b) & ~of_unknown_origin) | (a & b & of_unknown_origin);
}

class Origins {
public:
  Origins(const Module &module, const Kernel &kernel, const std::vector<bool> &is_pointer)
      : module_(module), kernel_(kernel), is_pointer_(is_pointer) {}

  /// False if it takes more passes than a compiler's output does.
  bool find(std::span<const Instruction> code) {
    for (const Instruction &instruction : code)
      if (instruction.has_result())
        for (const std::string_view name : instruction.operands[0].words) registers_[name] = 0;
    constexpr int most_passes = 32;
    for (int pass = 0; pass < most_passes; ++pass) {
      bool has_grown = false;
      for (const Instruction &instruction : code) has_grown |= note(instruction);
      if (!has_grown) return true;
    }
    return false;
  }

  size_t of(const Operand &operand) const {
    const std::string_view name = operand.first();
    if (name == "0" && operand.words.size() == 1) return zero;
    if (name.empty() || is_number(name) ||
        (operand.words.size() > 1 && !operand.is_address && !is_number(operand.words[1])))
      return of_unknown_origin;
    if (const auto found = registers_.find(name); found != registers_.end()) return found->second;
    if (name.starts_with("%envreg")) return in_driver;
    if (name.starts_with('%')) return of_unknown_origin;
    return std::ranges::count(module_.variables, name) != 0 ? in_variable : in_own_memory;
  }

private:
  bool note(const Instruction &instruction) {
    if (!instruction.has_result()) return false;
    const auto &names = instruction.operands[0].words;
    const bool loads_param = instruction.operation() == "ld" && instruction.has("param");
    size_t origin = names.size() == 1 || loads_param ? of_result(instruction) : of_unknown_origin;
    bool has_grown = false;
    for (const std::string_view name : names) {
      size_t &known = registers_[name];
      has_grown |= (origin & ~known) != 0;
      known |= std::exchange(origin, of_unknown_origin);
    }
    return has_grown;
  }

  size_t of_param(std::string_view name) const {
    constexpr std::string_view infix = "_param_";
    if (!name.starts_with(kernel_.symbol)) return of_unknown_origin;
    name.remove_prefix(kernel_.symbol.size());
    if (!name.starts_with(infix)) return of_unknown_origin;
    const size_t index = number_in(name.substr(infix.size()));
    if (index >= is_pointer_.size() || !is_pointer_[index]) return of_unknown_origin;
    return in_own_memory | (index < most_params ? size_t{1} << (first_param_bit + index) : 0);
  }

  size_t of_result(const Instruction &instruction) const {
    const std::string_view name = instruction.operation();
    const auto &operands = instruction.operands;
    const auto copied = [&](size_t i) {
      return i < operands.size() ? of(operands[i]) : of_unknown_origin;
    };
    const auto source = [&](size_t i) { return without_zero(copied(i)); };
    // What follows the address in a view are numbers.
    if (name == "ld" && instruction.has("param"))
      return operands[1].displacement() == 0 ? of_param(operands[1].first()) : of_unknown_origin;
    if (name == "cvta" && instruction.has("const")) return in_variable;
    if (name == "cvta") return instruction.has("global") ? copied(1) : in_own_memory;
    if (name == "mov") return copied(1);
    if (name == "selp") return copied(1) | copied(2);
    if (instruction.is_one_of({"cvt", "bfi", "shl"}) && source(1) == in_driver) return in_driver;
    if (name == "add" || name == "or") return origin_of_sum(source(1), source(2));
    if (name == "mad") return source(3);
    // The distance between two addresses is a number.
    if (name == "sub")
      return source(1) | (source(2) & ~of_unknown_origin ? of_unknown_origin : size_t{0});
    if (name == "and" && operands.back().is_negative) return source(1);
    return of_unknown_origin;
  }

  const Module &module_;
  const Kernel &kernel_;
  const std::vector<bool> &is_pointer_;
  std::unordered_map<std::string_view, size_t> registers_;
};

/// Printing, and the slow paths of CUDA's math, which keep to local memory and constant tables.
bool is_harmless_callee(const Operand &operand) {
  const std::string_view name = operand.first();
  return name == "vprintf" || name == "__assertfail" || name.starts_with("__internal_");
}

/// Through the device runtime a kernel starts other kernels, copies and graphs.
bool is_runtimes(const Operand &operand) {
  return operand.first().starts_with("cuda") || operand.first().starts_with("__cudaCDP");
}

/// Adds the origins of the addresses that it writes through to `written`.
ga_reach reach_of_instruction(const Instruction &instruction, const Origins &origins,
                              size_t &written) {
  if (instruction.operation() == "call" && std::ranges::any_of(instruction.operands, is_runtimes))
    return GA_REACH_ANYWHERE;
  // A tensor map holds an address.
  if (instruction.has("tensor")) return GA_REACH_ANYWHERE;
  if (!instruction.address()) return GA_REACH_ARGUMENTS;
  if (instruction.has("const")) return GA_REACH_READS_VARIABLES;
  if (!instruction.has("global") &&
      (instruction.has("shared") || instruction.has("local") || instruction.has("param")))
    return GA_REACH_ARGUMENTS;
  const std::string_view name = instruction.operation();
  const bool fills_shared = name == "cp" && !instruction.has("bulk");
  const bool writes = name != "ld" && name != "ldu" && !instruction.has("load") && !fills_shared;
  ga_reach reach = GA_REACH_ARGUMENTS;
  for (const Operand &operand : std::span(instruction.operands).subspan(fills_shared ? 1 : 0)) {
    if (!operand.is_address) continue;
    const size_t origin = without_zero(origins.of(operand));
    if (origin == 0 || (origin & of_unknown_origin)) return GA_REACH_ANYWHERE;
    if (writes) written |= origin;
    if (origin & in_variable) reach = writes ? GA_REACH_WRITES_VARIABLES : GA_REACH_READS_VARIABLES;
  }
  return reach;
}

} // namespace

Reach reach_of(const Module &module, const Kernel &kernel, const std::vector<bool> &is_pointer) {
  const std::vector<Instruction> code = read_instructions(kernel.body);
  Origins origins(module, kernel, is_pointer);
  if (!origins.find(code)) return {GA_REACH_ANYWHERE};
  ga_reach reach = GA_REACH_ARGUMENTS;
  bool calls = false;
  size_t written = 0;
  for (const Instruction &instruction : code) {
    reach = std::max(reach, reach_of_instruction(instruction, origins, written));
    calls |= instruction.operation() == "call" &&
             std::ranges::none_of(instruction.operands, is_harmless_callee);
  }
  if (reach == GA_REACH_ANYWHERE) return {reach};
  return calls ? Reach{} : Reach{reach, ~written >> first_param_bit};
}

} // namespace ga::ptx
