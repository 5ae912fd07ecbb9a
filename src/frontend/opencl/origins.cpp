#include "frontend/opencl/origins.hpp"

#include "frontend/device_code.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

const Origin foreign_origin{.is_foreign = true};

bool copies_memory(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name.starts_with("llvm.memcpy") || name.starts_with("llvm.memmove");
}

/// Whether a value of the type could be, or hold, a whole address.
bool is_wide(Type type) {
  return !is_single(type) || is_pointer(type) ||
         (LLVM(GetTypeKind)(type) == LLVMIntegerTypeKind && LLVM(GetIntTypeWidth)(type) >= 64);
}

bool is_number(const Origin &origin) { return origin.is_foreign || origin.may_be_null; }

/// Whether no one outside the block can reach it.
bool is_own(Value object) {
  return LLVM(IsAAllocaInst)(object) || address_space_of(object) == shared_space;
}

} // namespace

unsigned address_space_of(Value pointer) { return LLVM(GetPointerAddressSpace)(type_of(pointer)); }

bool is_dynamic_shared(Value object) {
  return LLVM(IsAGlobalVariable)(object) && LLVM(IsDeclaration)(object) &&
         address_space_of(object) == shared_space;
}

bool only_prints(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name == "__ga_printf" || name == "printf" || name == "__ga_assert_fail";
}

bool Origin::add(const Origin &other) {
  const size_t count = objects.size();
  const bool gains = (other.is_foreign && !is_foreign) || (other.may_be_null && !may_be_null);
  is_foreign |= other.is_foreign;
  may_be_null |= other.may_be_null;
  for (Value object : other.objects)
    if (std::ranges::find(objects, object) == objects.end()) objects.push_back(object);
  return gains || objects.size() != count;
}

Origins::Origins(Value function) {
  const Values code = instructions(function);
  for (Value instruction : code)
    for (Value used : operands(instruction))
      if (!only_prints(instruction) || !is_pointer(type_of(used)) || !string_at(used))
        note_objects(used, instruction);
  for (bool changed = true; changed;) {
    changed = false;
    for (Value instruction : code) changed |= visit(instruction);
  }
}

void Origins::note_objects(Value value, Value user) {
  if (LLVM(IsAGlobalVariable)(value) || LLVM(IsAAllocaInst)(value)) {
    if (!values_.try_emplace(value, Origin{{value}}).second) return;
    objects_.emplace_back(value, user);
    if (!dynamic_shared_ && is_dynamic_shared(value)) dynamic_shared_ = value;
  } else if (LLVM(IsAConstant)(value) && !LLVM(IsAFunction)(value)) {
    for (Value part : operands(value)) note_objects(part, user);
  }
}

Origin Origins::of(Value value) const {
  if (const auto found = values_.find(value); found != values_.end()) return found->second;
  if (LLVM(IsAInstruction)(value) || LLVM(IsUndef)(value)) return {};
  if (LLVM(IsAArgument)(value))
    return is_pointer(type_of(value)) ? Origin{{value}} : foreign_origin;
  if (!LLVM(IsAConstant)(value)) return {};
  if (LLVM(IsNull)(value)) return {.may_be_null = true};
  return LLVM(IsAFunction)(value) || LLVM(GetNumOperands)(value) == 0 ? foreign_origin
                                                                      : computed(value);
}

Origin Origins::load(Value pointer) const {
  const Origin place = of(pointer);
  Origin loaded;
  const auto read = [&](Value cell) {
    if (const auto found = cells_.find(cell); found != cells_.end()) loaded.add(found->second);
    loaded.is_foreign |= !cell;
  };
  if (place.is_foreign) read(nullptr);
  for (Value object : place.objects)
    read(is_dynamic_shared(object) ? dynamic_shared_ : is_own(object) ? object : nullptr);
  return loaded;
}

bool Origins::store(Value pointer, const Origin &stored) {
  const Origin place = of(pointer);
  bool changed = place.is_foreign && cells_[nullptr].add(stored);
  for (Value object : place.objects) {
    Value cell = is_dynamic_shared(object) ? dynamic_shared_ : is_own(object) ? object : nullptr;
    changed |= cells_[cell].add(stored);
  }
  return changed;
}

Origin Origins::computed(Value value) const {
  const Values used = operands(value);
  Origin origin;
  switch (opcode_of(value)) {
  case LLVMLoad:
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg: return load(used[0]);
  case LLVMICmp:
  case LLVMFCmp: return foreign_origin;
  case LLVMGetElementPtr:
    // An address may be made by adding it to null.
    return of(LLVM(IsAConstantPointerNull)(used[0]) ? used.back() : used[0]);
  case LLVMSelect:
    origin = of(used[1]);
    origin.add(of(used[2]));
    return origin;
  case LLVMSub:
    origin = of(used[0]);
    origin.is_foreign = is_number(origin) || !of(used[1]).objects.empty();
    return origin;
  default: break;
  }
  // An address and a number make an address in the same object.
  const bool is_arithmetic = LLVM(IsABinaryOperator)(value) || LLVM(IsAConstantExpr)(value);
  bool are_numbers = true;
  for (Value one : used) {
    const Origin other = of(one);
    are_numbers &= is_number(other);
    origin.add(other);
  }
  if (is_arithmetic && used.size() == 2) origin = {origin.objects, are_numbers};
  return origin;
}

bool Origins::visit(Value instruction) {
  const auto store_value = [&](Value pointer, Value value) {
    const Origin origin = of(value);
    return store(pointer, is_wide(type_of(value)) ? origin : Origin{origin.objects});
  };
  const auto at = [&](unsigned index) { return operand(instruction, index); };
  bool changed = false;
  switch (opcode_of(instruction)) {
  case LLVMAlloca: return false;
  case LLVMStore: return store_value(at(1), at(0));
  case LLVMAtomicRMW: changed = store_value(at(0), at(1)); break;
  case LLVMAtomicCmpXchg: changed = store_value(at(0), at(2)); break;
  default:
    if (copies_memory(instruction)) return store(at(0), load(at(1)));
    if (callee_name(instruction).starts_with("llvm.memset"))
      return store(at(0), {.may_be_null = true});
    if (is_void(type_of(instruction)) || only_prints(instruction)) return false;
  }
  const Origin origin = computed(instruction);
  return values_[instruction].add(origin) || changed;
}

} // namespace ga::frontend::opencl
