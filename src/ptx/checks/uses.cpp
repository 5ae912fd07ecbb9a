#include "ptx/checks/uses.hpp"

#include "ptx/tokens.hpp"

#include <string>

namespace ga::ptx {
namespace {

Use use_at(const Operand &address, std::string_view space, size_t bytes, ga_access access) {
  return {address.first(), address.displacement(), space, bytes, bytes, access};
}

std::string_view space_of(const Instruction &instruction) {
  for (const std::string_view space : {"global", "shared", "const", "local", "param"})
    if (instruction.has(space)) return space;
  return {};
}

/// NVIDIA's headers put the type anywhere among the modifiers.
Use plain_use(const Instruction &instruction, ga_access access) {
  Use use = use_at(*instruction.address(), space_of(instruction), 0, access);
  size_t lanes = 1;
  for (std::string_view rest = instruction.opcode; rest.find('.') != std::string_view::npos;) {
    rest.remove_prefix(rest.find('.') + 1);
    const std::string_view modifier = rest.substr(0, rest.find('.'));
    const bool has_number = modifier.size() > 1 && is_number(modifier.substr(1));
    if (has_number && modifier[0] == 'v') lanes = number_in(modifier.substr(1));
    if (modifier.starts_with("bf16") || (has_number && modifier.find_first_of("bfsu") == 0))
      use.element = value_size(modifier);
  }
  use.bytes = use.element * lanes;
  return use;
}

std::vector<Use> known_uses(const Instruction &instruction) {
  const std::vector<Operand> &operands = instruction.operands;
  if (instruction.opcode.find("::cluster") != std::string_view::npos) return {};
  if (instruction.is_one_of({"ld", "ldu"})) return {plain_use(instruction, GA_ACCESS_READ)};
  if (instruction.operation() == "st" && !instruction.has("bulk"))
    return {plain_use(instruction, GA_ACCESS_WRITE)};
  if (instruction.is_one_of({"atom", "red", "mbarrier"}) || instruction.has("mbarrier"))
    return instruction.has("bulk") ? std::vector<Use>()
                                   : std::vector{plain_use(instruction, GA_ACCESS_ATOMIC)};
  if (instruction.is_one_of({"ldmatrix", "stmatrix"}) && instruction.has("x4"))
    return {use_at(*instruction.address(), space_of(instruction), 16,
                   instruction.operation() == "ldmatrix" ? GA_ACCESS_READ : GA_ACCESS_WRITE)};
  const bool copies_all =
      operands.size() == 3 || (operands.size() == 4 && operands[2].first() == operands[3].first());
  if (instruction.operation() != "cp" || instruction.has("bulk") || !copies_all) return {};
  const size_t bytes = number_in(operands[2].first());
  return {use_at(operands[1], "global", bytes, GA_ACCESS_READ),
          use_at(operands[0], "shared", bytes, GA_ACCESS_WRITE)};
}

} // namespace

std::vector<Use> uses_of(const Instruction &instruction) {
  // The hardware keeps these inside their textures, or ignores a bad address.
  const bool is_harmless =
      instruction.is_one_of({"tex", "tld4", "txq", "suld", "sust", "sured", "suq", "prefetch",
                             "prefetchu", "createpolicy", "applypriority", "fence"});
  const bool is_indirect = instruction.is_one_of({"mapa", "wgmma", "tcgen05"});
  if (is_harmless || instruction.has("param") || (!instruction.address() && !is_indirect))
    return {};
  std::vector<Use> uses = is_indirect ? std::vector<Use>() : known_uses(instruction);
  if (uses.empty() || uses[0].bytes == 0)
    throw Uncheckable("has the instruction " + std::string(instruction.opcode) +
                      ", whose accesses the checks cannot follow");
  return uses;
}

} // namespace ga::ptx
