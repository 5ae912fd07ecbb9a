#include "frontend/checks/bounds.hpp"

#include "backends/fault_site.hpp"
#include "frontend/device_code.hpp"

#include <algorithm>
#include <array>

namespace ga::frontend::checks {
namespace {

using plugin::object_word;

constexpr std::array bounds_members{&Bounds::start, &Bounds::total, &Bounds::object};

bool is_pointer_value(Value value) {
  return LLVM(GetTypeKind)(LLVM(TypeOf)(value)) == LLVMPointerTypeKind;
}

bool is_nothing(Value origin) { return LLVM(IsNull)(origin) || LLVM(IsUndef)(origin); }

/// Without the function that it is in.
std::string variable_name(Value global) {
  const std::string name = plugin::demangled(std::string(name_of(global)));
  return name.starts_with(".str") ? "a string" : name.substr(name.find_last_of(":.") + 1);
}

/// Adds the variables in a constant, and in what those start as.
void add_variables(Value value, Values &objects) {
  if (!LLVM(IsAConstant)(value) || LLVM(IsAFunction)(value)) return;
  if (LLVM(IsAGlobalVariable)(value)) {
    if (std::ranges::find(objects, value) != objects.end()) return;
    objects.push_back(value);
  }
  for (Value part : operands(value)) add_variables(part, objects);
}

} // namespace

Values bounded_params(const Values &parameters) {
  Values bounded;
  for (Value parameter : parameters)
    if (is_pointer_value(parameter) && !is_private(parameter)) bounded.push_back(parameter);
  return bounded;
}

bool is_object(Value origin) {
  return LLVM(IsAArgument)(origin) || LLVM(IsAGlobalVariable)(origin) ||
         LLVM(IsAAllocaInst)(origin) || is_nothing(origin) || callee_name(origin) == "__ga_malloc";
}

KernelBounds::KernelBounds(Emitter &emitter, Values params, const HiddenParams &hidden, Value state,
                           Value start)
    : emitter_(emitter), params_(std::move(params)), hidden_(hidden), state_(state), start_(start) {
  Value kernel = LLVM(GetParamParent)(hidden.facts);
  for (Value parameter : parameters(kernel)) {
    if (parameter == hidden.report) break;
    if (is_pointer_value(parameter)) objects_.push_back(parameter);
  }
  for (Value instruction : instructions(LLVM(GetEntryBasicBlock)(kernel))) {
    if (instruction == start) break;
    if (LLVM(IsAAllocaInst)(instruction) && instruction != state) objects_.push_back(instruction);
  }
  for (Value instruction : instructions(kernel))
    if (!callee_name(instruction).ends_with("printf") &&
        callee_name(instruction) != "__ga_failed_assertion")
      for (Value used : operands(instruction)) add_variables(used, objects_);
}

Bounds KernelBounds::of(Value pointer, Value user) {
  const Values origins = objects_of(pointer);
  if (!std::ranges::all_of(origins, is_object)) return looked_up(pointer, user);
  const Bounds bounds = traced(origins.size() == 1 ? origins[0] : pointer);
  emitter_.go_before(user);
  return bounds;
}

Bounds KernelBounds::traced(Value pointer) {
  Value base = source_of(pointer);
  if (const auto found = known_.find(base); found != known_.end()) return found->second;
  const Bounds bounds = is_object(base) ? of_object(base) : chosen(base);
  return known_[base] = bounds;
}

Bounds KernelBounds::chosen(Value choice) {
  Bounds bounds{};
  const Values choices = choices_of(choice);
  if (!LLVM(IsAPHINode)(choice)) {
    const Bounds first = traced(choices[0]);
    const Bounds second = traced(choices[1]);
    emitter_.go_before(LLVM(IsAInstruction)(choice) ? choice : start_);
    for (const auto member : bounds_members)
      bounds.*member = LLVM(BuildSelect)(emitter_.builder(), LLVM(GetOperand)(choice, 0),
                                         first.*member, second.*member, "");
    return bounds;
  }
  emitter_.go_before(choice);
  for (const auto member : bounds_members)
    bounds.*member = LLVM(BuildPhi)(emitter_.builder(), emitter_.word_type, "");
  known_[choice] = bounds;
  for (unsigned i = 0; i < choices.size(); ++i) {
    Bounds incoming = traced(choices[i]);
    LLVMBasicBlockRef from = LLVM(GetIncomingBlock)(choice, i);
    for (const auto member : bounds_members)
      LLVM(AddIncoming)(bounds.*member, &(incoming.*member), &from, 1);
  }
  return bounds;
}

Bounds KernelBounds::of_object(Value object) {
  Emitter &out = emitter_;
  if (is_nothing(object))
    return {out.word(uint64_t{0}), out.word(uint64_t{0}), out.word(object_word(GA_OBJECT_NONE))};
  const bool is_at_start = std::ranges::find(objects_, object) != objects_.end();
  if (is_at_start || !LLVM(IsAInstruction)(object))
    out.go_before(start_);
  else
    out.go_after(object);
  Value address = out.word(object);
  Value own = out.word(object_word(GA_OBJECT_PRIVATE));
  if (const auto param = std::ranges::find(params_, object); param != params_.end()) {
    const auto place = static_cast<unsigned>(param - params_.begin());
    return {LLVM(BuildSub)(out.builder(), address, out.load(hidden_.facts, 2 + 3 * place), "start"),
            out.load(hidden_.facts, 3 + 3 * place), out.word(place)};
  }
  if (LLVM(IsAArgument)(object)) {
    LLVMTypeRef type = LLVM(GetTypeAttributeValue)(LLVM(GetEnumAttributeAtIndex)(
        LLVM(GetParamParent)(object), position_of(object) + 1, attribute_kind("byval")));
    return {address, out.word(out.size_of(type)), own};
  }
  if (LLVM(IsAInstruction)(object)) {
    const size_t size =
        LLVM(IsAAllocaInst)(object) ? out.size_of(LLVM(GetAllocatedType)(object)) : 1;
    Value count = out.word(LLVM(GetOperand)(object, 0));
    return {address, LLVM(BuildMul)(out.builder(), count, out.word(size), ""), own};
  }
  if (LLVM(IsDeclaration)(object))
    return {address, out.load(hidden_.facts, 1), out.word(object_word(GA_OBJECT_DYNAMIC_SHARED))};
  return {address, out.word(out.size_of(LLVM(GlobalGetValueType)(object))),
          out.word(object_word(GA_OBJECT_VARIABLE, out.number_of(variable_name(object))))};
}

// By the address of the access, since a pointer that is kept in memory may lie outside its object.
Bounds KernelBounds::looked_up(Value pointer, Value user) {
  has_looked_up_ = true;
  std::vector<Bounds> candidates;
  for (Value object : objects_) candidates.push_back(traced(object));
  emitter_.go_before(user);
  Value address = emitter_.word(pointer);
  emitter_.call("forget", {state_});
  for (const auto &[start, total, object] : candidates)
    emitter_.call("consider", {state_, address, start, total, object});
  emitter_.call("look_up", {state_, address, hidden_.allocations});
  return {emitter_.load(state_, 0), emitter_.load(state_, 1), emitter_.load(state_, 2)};
}

} // namespace ga::frontend::checks
