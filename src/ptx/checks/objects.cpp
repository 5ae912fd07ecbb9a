#include "ptx/checks/objects.hpp"

#include <algorithm>

namespace ga::ptx {
namespace {

std::string what_of(ga_object_kind kind, size_t name = 0) {
  return std::to_string(name << 16 | static_cast<uint16_t>(kind));
}

std::map<std::string_view, Variable> variables_of(const CheckedModule &module,
                                                  std::string_view body) {
  std::map<std::string_view, Variable> all{{all_shared, {all_shared, "shared"}}};
  for (const Variable &variable : read_variables(body)) all.emplace(variable.name, variable);
  for (const Variable &variable : module.variables) all.emplace(variable.name, variable);
  return all;
}

std::vector<std::string_view> names_of(const std::map<std::string_view, Variable> &variables,
                                       std::span<const std::string_view> pointers) {
  std::vector<std::string_view> names(pointers.begin(), pointers.end());
  for (const auto &[name, variable] : variables) names.push_back(name);
  return names;
}

} // namespace

Objects::Objects(const CheckedModule &module, std::string_view body,
                 std::span<const std::string_view> pointers, std::span<const Instruction> code)
    : module_(module), pointers_(pointers), code_(code), variables_(variables_of(module, body)),
      origins_(code, names_of(variables_, pointers)) {}

Origin Objects::origin_of(const Use &use) const {
  Origin origin = origins_.of(use.base);
  if (origin.kind == Origin::Kind::object && !use.space.empty()) {
    const auto variable = variables_.find(origin.name);
    if (use.space != (variable == variables_.end() ? "global" : variable->second.space))
      origin = {};
  }
  if (origin.kind != Origin::Kind::unknown || use.space != "shared") return origin;
  return {Origin::Kind::object, all_shared};
}

std::string Objects::new_register(int bits) {
  std::string name = fmt::format("%ga_{}", registers_++);
  declarations_(".reg .b{} {};", bits, name);
  return name;
}

Extent Objects::extent_of_parameter(size_t place) {
  const auto [known, is_new] = parameters_.try_emplace(place);
  Extent &extent = known->second;
  if (!is_new) return extent;
  extent = {new_register(64), new_register(64), std::to_string(place)};
  const size_t at = sizeof(ga_launch_facts) + place * sizeof(ga_bounds);
  prologue_("ld.param.u64 {}, [{}];", extent.base, pointers_[place]);
  prologue_("ld.param.u64 %ga_t, [__ga_facts+{}];", at + offsetof(ga_bounds, before));
  prologue_("sub.s64 {0}, {0}, %ga_t;", extent.base);
  prologue_("ld.param.u64 {}, [__ga_facts+{}];", extent.total, at + offsetof(ga_bounds, total));
  return extent;
}

Extent Objects::extent_of_variable(std::string_view name, std::string_view space, Writer &out) {
  const Variable &variable = variables_.at(name);
  Extent extent{"%ga_base", std::to_string(variable.bytes), what_of(GA_OBJECT_PRIVATE)};
  out("mov.u64 %ga_base, {};", name);
  if (variable.bytes == 0) {
    extent = {"%ga_base", "%ga_total", what_of(GA_OBJECT_DYNAMIC_SHARED)};
    out("mov.u32 %ga_r, %dynamic_smem_size; cvt.u64.u32 %ga_total, %ga_r;");
  } else if (variable.space != "local") {
    extent.what = what_of(GA_OBJECT_VARIABLE, module_.number_of_variable(name));
  }
  if (name == all_shared) {
    // Dynamic shared memory comes last. In a cluster, the high byte is the block's rank.
    extent.what = what_of(GA_OBJECT_SHARED);
    out("and.b64 %ga_t, %ga_base, 0xffffff;");
    out("add.s64 %ga_total, %ga_total, %ga_t; sub.s64 %ga_base, %ga_base, %ga_t;");
  }
  if (space.empty()) out("cvta.{}.u64 %ga_base, %ga_base;", variable.space);
  return extent;
}

Extent Objects::extent_of_register(std::string_view name) {
  const auto [known, is_new] = changing_.try_emplace(name);
  if (is_new) {
    known->second = {new_register(64), new_register(64), new_register(32)};
    unfollowed_.push_back(name);
  }
  return known->second;
}

Extent Objects::extent_of(const Origin &origin, std::string_view space, Writer &out) {
  if (origin.kind == Origin::Kind::changing) return extent_of_register(origin.name);
  if (origin.kind != Origin::Kind::object) return {"0", "0", what_of(GA_OBJECT_NONE)};
  const auto pointer = std::ranges::find(pointers_, origin.name);
  if (pointer == pointers_.end()) return extent_of_variable(origin.name, space, out);
  return extent_of_parameter(static_cast<size_t>(pointer - pointers_.begin()));
}

std::string Objects::limit_of(const Origin &origin, const Extent &extent, size_t bytes,
                              Writer &out) {
  const auto compute = [&](Writer &where, const std::string &limit) {
    where("sub.s64 {0}, {1}, {2}; max.s64 {0}, {0}, 0;", limit, extent.total, bytes - 1);
    return limit;
  };
  if (origin.kind != Origin::Kind::object || variables_.contains(origin.name))
    return compute(out, "%ga_t");
  std::string &limit = limits_[{origin.name, bytes}];
  if (limit.empty()) limit = compute(prologue_, new_register(64));
  return limit;
}

bool Objects::follow_changes(std::span<const std::string_view> registers,
                             std::span<Writer> before) {
  for (const std::string_view name : registers) extent_of_register(name);
  std::unordered_multimap<std::string_view, size_t> definitions;
  for (size_t i = 0; i < code_.size(); ++i)
    if (code_[i].has_result())
      for (const std::string_view result : code_[i].operands[0].words)
        definitions.emplace(result, i);
  bool may_become_unknown = false;
  while (!unfollowed_.empty()) {
    const std::string_view name = unfollowed_.back();
    unfollowed_.pop_back();
    const Extent to = changing_.at(name);
    const auto take = [&](const Origin &origin, const std::string &guard, Writer &out) {
      const Extent from = extent_of(origin, "", out);
      may_become_unknown |= from.base == "0";
      out("{0} mov.b64 {1}, {2}; {0} mov.b64 {3}, {4}; {0} mov.b32 {5}, {6};", guard, to.base,
          from.base, to.total, from.total, to.what, from.what);
    };
    for (auto [at, end] = definitions.equal_range(name); at != end; ++at) {
      const Instruction &instruction = code_[at->second];
      const std::vector<Operand> &operands = instruction.operands;
      Writer &out = before[at->second];
      const std::string guard =
          instruction.guard.empty() ? "" : "@" + std::string(instruction.guard);
      if (instruction.operation() != "selp") {
        take(origins_.of_result(instruction, name), guard, out);
      } else if (guard.empty() && operands.size() == 4) {
        take(origins_.of(operands[1].first()), fmt::format("@{}", operands[3].first()), out);
        take(origins_.of(operands[2].first()), fmt::format("@!{}", operands[3].first()), out);
      } else {
        take({}, guard, out);
      }
    }
  }
  return may_become_unknown;
}

} // namespace ga::ptx
