#include "frontend/checks/checks.hpp"

#include "backends/entry.hpp"
#include "backends/fault_site.hpp"
#include "frontend/accesses.hpp"
#include "frontend/bitcode.hpp"
#include "frontend/checks/bounds.hpp"
#include "frontend/checks/loops.hpp"
#include "frontend/checks/offsets.hpp"
#include "frontend/clang.hpp"
#include "frontend/flow_graph.hpp"
#include "frontend/inlining.hpp"
#include "frontend/new_parameters.hpp"

#include <algorithm>

namespace ga::frontend {
namespace checks {
namespace {

using plugin::FaultSite;
using plugin::Meeting;

/// At least those of a __ga_thread_checks.
constexpr unsigned state_words = 16;

void link_runtime(DeviceCode &code) {
  static const auto *const bitcode = new std::string(built_in_bitcode("checks"));
  Module runtime = read_module(code.context, *bitcode);
  LLVM(SetTarget)(runtime.get(), LLVM(GetTarget)(code.module.get()));
  LLVM(LinkModules2)(code.module.get(), runtime.release());
  code.context.check();
}

/// The new function takes OpenCL's vectors as CUDA's are taken.
Value with_hidden_params(Emitter &out, Value old) {
  const Values given = parameters(old);
  std::vector<LLVMTypeRef> types;
  const auto is_vector = [](Value parameter) {
    return LLVM(GetTypeKind)(LLVM(TypeOf)(parameter)) == LLVMVectorTypeKind;
  };
  for (Value parameter : given)
    types.push_back(is_vector(parameter) ? out.pointer_type : LLVM(TypeOf)(parameter));
  types.insert(types.end(), 3, out.pointer_type);
  Value made = with_parameters(old, types);
  const Values taken = parameters(made);
  const auto words = static_cast<unsigned>(2 + 3 * bounded_params(given).size());
  pass_by_value(taken.back(), LLVM(ArrayType)(out.word_type, words));
  size_t next = given.size();
  for (const std::string_view name : {"ga_report", "ga_allocations", "ga_facts"})
    LLVM(SetValueName2)(taken[next++], name.data(), name.size());
  for (size_t i = 0; i < given.size(); ++i) {
    Value value = taken[i];
    take_after(value, given[i]);
    if (is_vector(given[i])) {
      pass_by_value(value, LLVM(TypeOf)(given[i]));
      const Values entry = instructions(LLVM(GetEntryBasicBlock)(made));
      out.go_before(*std::ranges::find_if_not(entry, LLVM(IsAAllocaInst)));
      value = LLVM(BuildLoad2)(out.builder(), LLVM(TypeOf)(given[i]), value, "");
    }
    LLVM(ReplaceAllUsesWith)(given[i], value);
  }
  retire(old, made);
  return made;
}

/// Only a store is left of it.
bool is_unused_exchange(Value instruction) {
  return LLVM(IsAAtomicRMWInst)(instruction) && users(instruction).empty() &&
         LLVM(GetAtomicRMWBinOp)(instruction) == LLVMAtomicRMWBinOpXchg;
}

bool is_shared(Value origin) { return address_space_of(origin) == shared_space; }

bool is_unchanging(Value origin) {
  return LLVM(IsAGlobalVariable)(origin) &&
         (LLVM(IsGlobalConstant)(origin) || address_space_of(origin) == constant_space);
}

bool is_hint(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name == "llvm.assume" || name.starts_with("_Z8prefetch");
}

bool is_fence(Value instruction) { return callee_name(instruction) == "__ga_fence"; }

/// By a flag in shared memory, or by one anywhere that a loop waits for.
bool may_signal_within_block(Value kernel) {
  const FlowGraph graph(kernel);
  if (!graph.is_reducible()) return true;
  const auto may_be_shared = [](Value origin) { return is_shared(origin) || !is_object(origin); };
  for (int node = 0; node < graph.size(); ++node) {
    const bool repeats = graph[node].loop != FlowGraph::none;
    for (Value instruction : instructions(graph[node].block)) {
      if (repeats && is_fence(instruction)) return true;
      for (const Access &access : accesses_of(instruction))
        if (is_synchronising(access) &&
            (repeats || std::ranges::any_of(objects_of(access.pointer), may_be_shared)))
          return true;
    }
  }
  return false;
}

/// Empty if there is none.
std::string obstacle_in(Value kernel) {
  bool allocates = false;
  Value untraced = nullptr;
  for (Value instruction : instructions(kernel)) {
    const auto at_line = [&](std::string_view what) {
      return fmt::format("{} {}", place_of(instruction).text(), what);
    };
    const std::vector<Access> accesses = accesses_of(instruction);
    for (const Access &access : accesses)
      if (!std::ranges::all_of(objects_of(access.pointer), is_object)) untraced = instruction;
    if (!LLVM(IsACallInst)(instruction)) continue;
    Value callee = LLVM(GetCalledValue)(instruction);
    if (!LLVM(IsAFunction)(callee)) return at_line("calls through a pointer");
    if (!LLVM(IsDeclaration)(callee)) return at_line("calls a recursive function");
    allocates |= name_of(callee) == "__ga_malloc";
    if (name_of(callee).starts_with("_Z") && accesses.empty() && !is_hint(instruction) &&
        !bounded_params(parameters(callee)).empty())
      return at_line("calls " + plugin::source_name(std::string(name_of(callee))));
  }
  if (!allocates || !untraced) return "";
  return place_of(untraced).text() + " follows a pointer that may be from the kernel's malloc";
}

class KernelChecks {
public:
  KernelChecks(Emitter &out, const Kernel &kernel, bool finds_races)
      : out_(out), kernel_(kernel), finds_races_(finds_races),
        code_(instructions(kernel.function)) {
    Values given = parameters(kernel.function);
    hidden_ = {given.end()[-3], given.end()[-2], given.end()[-1]};
    given.resize(given.size() - 3);
    params_ = bounded_params(given);
    has_fence_ = std::ranges::any_of(code_, is_fence);
    fences_shared_ = has_fence_ && may_signal_within_block(kernel.function);
    out.go_before(code_[0]);
    state_ = LLVM(BuildAlloca)(out.builder(), LLVM(ArrayType)(out.word_type, state_words), "fault");
    out.go_before(*std::ranges::find_if_not(code_, LLVM(IsAAllocaInst)));
    start_ = out.call("begin", {state_});
  }

  ga_checks add() {
    KernelBounds bounds(out_, params_, hidden_, state_, start_);
    leave_loops_after_fault(out_, kernel_.function, hidden_, state_);
    std::vector<std::pair<Value, Value>> guards;
    for (Value instruction : code_) {
      if (Value is_allowed = check_accesses(instruction, bounds))
        guards.emplace_back(instruction, is_allowed);
      note_fault(instruction, bounds);
      if (finds_races_) note_meeting(instruction);
    }
    report_at_end();
    for (const auto &[instruction, is_allowed] : guards) out_.guard(instruction, is_allowed);
    return bounds.has_looked_up() ? GA_CHECKS_WITH_ALLOCATIONS : GA_CHECKS_ALL;
  }

private:
  FaultSite site_of(Value instruction, ga_fault fault) {
    const Place place = place_of(instruction);
    FaultSite site;
    site.fault = fault;
    site.file = out_.number_of(place.file);
    site.line = place.line;
    return site;
  }

  Value both(Value one, Value other) const {
    return one ? LLVM(BuildAnd)(out_.builder(), one, other, "") : other;
  }
  Value has_failed() const { return out_.call("has_failed", {state_}); }
  Value difference(Value one, Value other) const {
    return LLVM(BuildSub)(out_.builder(), one, other, "");
  }

  /// Null if it makes none that could be wrong.
  Value check_accesses(Value instruction, KernelBounds &bounds) {
    Value is_allowed = nullptr;
    for (const Access &access : accesses_of(instruction))
      if (Value is_right = check(access, bounds)) is_allowed = both(is_allowed, is_right);
    return is_allowed;
  }

  Value check(const Access &access, KernelBounds &all_bounds) {
    const Values origins = objects_of(access.pointer);
    const auto all_are = [&](auto test) { return std::ranges::all_of(origins, test); };
    const Bounds bounds = all_bounds.of(access.pointer, access.instruction);
    const size_t size = access.type ? out_.size_of(access.type) : 0;
    Value bytes = access.type ? out_.word(size) : out_.word(access.bytes);
    // Where a variable starts is the compiler's choice, and a GPU's may be luckier than ours.
    const bool is_placed =
        all_are([](Value origin) { return LLVM(IsAGlobalVariable)(origin) || is_private(origin); });
    // An array of halves or bytes need not fill its last word.
    Value part = size == 4 ? part_of_swapped_word(access.pointer) : nullptr;
    Value offset = is_placed && !part && origins.size() == 1
                       ? offset_by_indices(out_, access.pointer, origins[0])
                       : nullptr;
    Value start = offset ? out_.word(uint64_t{0}) : bounds.start;
    Value address = offset ? offset : out_.word(access.pointer);
    if (access.index)
      address = LLVM(BuildAdd)(
          out_.builder(), address,
          LLVM(BuildMul)(out_.builder(), access.index, out_.word(access.stride), ""), "");
    FaultSite site = site_of(access.instruction, GA_FAULT_BOUNDS);
    site.access = static_cast<unsigned>(access.kind);
    site.is_fenced = all_are(is_shared) ? fences_shared_ : has_fence_;
    site.is_volatile = access.kind != Access::Kind::atomic && is_synchronising(access);
    site.element = std::min<size_t>(size ? size : alignment_of(access), 128);
    if (is_placed)
      for (Value origin : origins)
        if (!LLVM(IsAArgument)(origin) && LLVM(GetAlignment)(origin) < alignment_of(access))
          LLVM(SetAlignment)(origin, alignment_of(access));
    Value aligned = is_placed ? difference(address, start) : address;
    if (part) {
      Value is_in_word = LLVM(BuildICmp)(out_.builder(), LLVMIntULT,
                                         difference(out_.word(part), address), bytes, "");
      aligned = address;
      address = LLVM(BuildSelect)(out_.builder(), is_in_word, out_.word(part), address, "");
      bytes = LLVM(BuildSelect)(out_.builder(), is_in_word, out_.word(1), bytes, "");
    }
    Value is_right =
        out_.call("access", {state_, out_.word(site.word()), address, bytes, start, bounds.total,
                             bounds.object, aligned, out_.word(alignment_of(access))});
    // What follows from a fault stays out of the user's arrays. Others may wait for an atomic.
    if (access.kind == Access::Kind::write && !site.is_volatile &&
        !all_are([](Value origin) { return is_private(origin) || is_shared(origin); }))
      is_right = both(is_right, LLVM(BuildNot)(out_.builder(), has_failed(), ""));
    if (finds_races_ && !part && !all_are(is_private) && !all_are(is_unchanging))
      watch(access, origins, bytes, site, bounds, all_bounds);
    return is_right;
  }

  /// No access races on an argument that is only read, unless another is the same memory.
  Value may_be_written(const Values &origins, KernelBounds &all_bounds, Value user) {
    LLVMTypeRef flag = LLVM(Int1TypeInContext)(out_.context);
    const auto is_only_read = [&](Value origin) {
      return LLVM(IsAArgument)(origin) && position_of(origin) < 64 &&
             (kernel_.unwritten >> position_of(origin) & 1);
    };
    if (origins.size() != 1 || !is_only_read(origins[0])) return LLVM(ConstInt)(flag, 1, false);
    const Bounds own = all_bounds.of(origins[0], user);
    const auto starts_in = [&](const Bounds &one, const Bounds &other) {
      return LLVM(BuildICmp)(out_.builder(), LLVMIntULT, difference(one.start, other.start),
                             other.total, "");
    };
    Value overlaps = LLVM(ConstNull)(flag);
    for (Value param : params_) {
      if (is_only_read(param)) continue;
      const Bounds other = all_bounds.of(param, user);
      for (Value test : {starts_in(own, other), starts_in(other, own)})
        overlaps = LLVM(BuildOr)(out_.builder(), overlaps, test, "");
    }
    return overlaps;
  }

  void watch(const Access &access, const Values &origins, Value bytes, FaultSite site,
             const Bounds &bounds, KernelBounds &all_bounds) {
    Value is_watched = may_be_written(origins, all_bounds, access.instruction);
    Value start =
        origins.size() == 1 && LLVM(IsAArgument)(origins[0]) ? out_.word(origins[0]) : bounds.start;
    Value offset = difference(out_.word(access.pointer), start);
    Value at = LLVM(BuildPointerCast)(out_.builder(), access.pointer, out_.pointer_type, "");
    if (is_unused_exchange(access.instruction)) {
      site.access = GA_ACCESS_WRITE;
      site.is_volatile = true;
    }
    if (site.access == GA_ACCESS_WRITE) out_.go_after(access.instruction);
    out_.call("watch", {state_, is_watched, hidden_.report, out_.load(hidden_.facts, 0), at, bytes,
                        out_.word(site.word()), bounds.object, offset});
    out_.go_before(access.instruction);
  }

  void note_meeting(Value instruction) {
    const auto note = [&](Meeting step) { out_.call("meet", {out_.word(uint64_t(step))}); };
    // A warp makes its fences in lockstep.
    const bool is_of_warp = is_warp_meeting(instruction) || is_fence(instruction);
    if (is_of_warp) {
      out_.go_before(instruction);
      note(Meeting::joins_warp);
    } else if (!is_block_barrier(instruction)) {
      return;
    }
    out_.go_after(instruction);
    note(is_of_warp ? Meeting::leaves_warp : Meeting::leaves_barrier);
  }

  void note_fault(Value instruction, KernelBounds &bounds) {
    const std::string_view name = callee_name(instruction);
    const auto argument = [&](unsigned index) { return LLVM(GetOperand)(instruction, index); };
    Value zero = out_.word(uint64_t{0});
    const auto note = [&](ga_fault fault, Value index, Value axis, Value extent, Value object) {
      out_.go_before(instruction);
      out_.call("fail", {state_, out_.word(site_of(instruction, fault).word()), index, axis, extent,
                         object});
      ended_.push_back(instruction);
    };
    if (name == "__ga_failed_assertion") {
      size_t size = 0;
      const char *text = LLVM(GetAsString)(LLVM(GetInitializer)(base_of(argument(0))), &size);
      note(GA_FAULT_ASSERT, zero, zero, zero,
           out_.word(plugin::object_word(GA_OBJECT_NONE, out_.number_of({text, size - 1}))));
    } else if (name == "__ga_trap" || name == "llvm.trap") {
      note(GA_FAULT_TRAP, zero, zero, zero, zero);
    } else if (name == "__ga_bad_index") {
      Value object = bounds.of(argument(0), instruction).object;
      note(GA_FAULT_INDEX, argument(2), out_.word(argument(1)), argument(3), object);
    }
  }

  void report_at_end() {
    LLVMBasicBlockRef end = LLVM(AppendBasicBlockInContext)(out_.context, kernel_.function, "end");
    for (Value instruction : code_)
      if (opcode_of(instruction) == LLVMRet || opcode_of(instruction) == LLVMUnreachable) {
        out_.go_before(instruction);
        LLVM(BuildBr)(out_.builder(), end);
        ended_.push_back(instruction);
      }
    for (Value instruction : ended_) LLVM(InstructionEraseFromParent)(instruction);
    LLVM(PositionBuilderAtEnd)(out_.builder(), end);
    for (unsigned i = 0; i < params_.size(); ++i)
      out_.call("describe", {state_, out_.word(i), out_.load(hidden_.facts, 2 + 3 * i),
                             out_.load(hidden_.facts, 4 + 3 * i)});
    out_.call("end", {state_, hidden_.report, out_.load(hidden_.facts, 0)});
    LLVM(BuildRetVoid)(out_.builder());
  }

  Emitter &out_;
  const Kernel &kernel_;
  const bool finds_races_;
  const Values code_; ///< As it was before.
  HiddenParams hidden_{};
  Values params_;
  bool has_fence_ = false;
  bool fences_shared_ = false;
  Value state_ = nullptr;
  Value start_ = nullptr;
  Values ended_; ///< The instructions that have been replaced.
};

/// These promise what a faulty kernel does not keep, and LLVM would fold the checks away.
void drop_promises(Value kernel) {
  for (unsigned i = 1; i <= LLVM(CountParams)(kernel); ++i)
    for (const char *name : {"dereferenceable", "nonnull"})
      LLVM(RemoveEnumAttributeAtIndex)(kernel, i, attribute_kind(name));
  for (Value instruction : instructions(kernel))
    if (LLVM(IsAGetElementPtrInst)(instruction))
      LLVM(SetIsInBounds)(instruction, false);
    else if (is_hint(instruction))
      LLVM(InstructionEraseFromParent)(instruction);
}

} // namespace
} // namespace checks

void keep_accesses_as_written(LLVMModuleRef module) {
  for (LLVMValueRef function : functions(module))
    if (!LLVM(IsDeclaration)(function))
      for (const char *name : {"sanitize_thread", "null_pointer_is_valid"})
        add_attribute(function, name);
}

void add_checks(DeviceCode &code, const ga_sink &sink, bool finds_races) {
  run_passes(code.module.get(), clang().version >= 19 ? "lower-switch" : "lowerswitch");
  for (LLVMValueRef function : functions(code.module.get()))
    LLVM(RemoveEnumAttributeAtIndex)(function, whole_function, attribute_kind("sanitize_thread"));
  checks::link_runtime(code);
  LLVMModuleRef module = code.module.get();
  checks::Emitter out(module, sink);
  Values kept;
  for (Kernel &kernel : code.kernels) {
    if (const std::string obstacle = checks::obstacle_in(kernel.function); !obstacle.empty()) {
      kernel.problem = "it cannot be checked, as " + obstacle;
    } else {
      kernel.function = checks::with_hidden_params(out, kernel.function);
      checks::drop_promises(kernel.function);
      kernel.checks = checks::KernelChecks(out, kernel, finds_races).add();
    }
    kept.push_back(kernel.function);
  }
  // Only the kernels that are refused can still come to one of these.
  for (const char *name : {"__ga_failed_assertion", "__ga_bad_index"})
    if (LLVMValueRef function = LLVM(GetNamedFunction)(module, name))
      for (LLVMValueRef call : users(function)) LLVM(InstructionEraseFromParent)(call);
  for (const Variable &variable : code.variables) kept.push_back(variable.global);
  verify(module);
  inline_everything(module, kept, false);
}

} // namespace ga::frontend
