#include "frontend/host/shared_memory.hpp"

#include "frontend/device_code.hpp"

#include <algorithm>
#include <unordered_set>

namespace ga::frontend::host {
namespace {

struct SharedLayout {
  std::unordered_map<Value, size_t> offsets;
  size_t size = 0;
};

/// Rewrites the constants of one function, as instructions at its start.
class SharedAddresses {
public:
  SharedAddresses(Code &code, SharedLayout &layout) : code_(code), layout_(layout) {}

  void rewrite(Value function) {
    const Values body = instructions(function);
    code_.go_to_start(function);
    for (Value instruction : body) {
      const Values used = operands(instruction);
      for (unsigned i = 0; i < used.size(); ++i)
        if (Value placed = address(used[i]); placed != used[i])
          LLVM(SetOperand)(instruction, i, placed);
    }
  }

private:
  Value address(Value value) {
    const bool is_variable = LLVM(IsAGlobalVariable)(value) &&
                             LLVM(GetPointerAddressSpace)(type_of(value)) == shared_space;
    const bool is_table = !is_variable && LLVM(IsAGlobalVariable)(value) &&
                          LLVM(IsGlobalConstant)(value) && LLVM(GetInitializer)(value);
    if (!is_variable && !is_table && !LLVM(IsAConstantExpr)(value) &&
        !LLVM(IsAConstantStruct)(value) && !LLVM(IsAConstantArray)(value))
      return value;
    if (const auto known = made_.find(value); known != made_.end()) return known->second;
    made_[value] = value; // A table may point to itself.
    Value made = is_variable ? variable(value) : is_table ? table(value) : expression(value);
    return made_[value] = made;
  }

  Value variable(Value global) {
    const bool is_dynamic = LLVM(IsDeclaration)(global);
    if (!is_dynamic && !layout_.offsets.contains(global)) {
      Type type = LLVM(GlobalGetValueType)(global);
      // Kernels read arrays of floats as float4, and count on the alignment that they get on a GPU.
      const size_t align = std::max<size_t>(
          LLVM(GetAlignment)(global), code_.size_of(type) >= 64 ? 64 : code_.alignment_of(type));
      layout_.offsets[global] = (layout_.size + align - 1) / align * align;
      layout_.size = layout_.offsets[global] + code_.size_of(type);
    }
    Value start = code_.call(shared_start, code_.pointer, {Code::number(code_.i32, is_dynamic)});
    return code_.cast(LLVMAddrSpaceCast,
                      code_.offset(start, is_dynamic ? 0 : layout_.offsets[global]),
                      type_of(global));
  }

  /// Clang makes a constant of `float *rows[] = {a, b}`, so each thread needs a copy of its own.
  Value table(Value global) {
    Value contents = address(LLVM(GetInitializer)(global));
    if (contents == LLVM(GetInitializer)(global)) return global;
    Value copy = code_.variable(type_of(contents));
    LLVM(SetAlignment)(copy, std::max(LLVM(GetAlignment)(global), LLVM(GetAlignment)(copy)));
    store_by_parts(contents, copy);
    return LLVM(BuildPointerCast)(code_.builder(), copy, type_of(global), "");
  }

  /// A lane of a gang has no room for a whole struct.
  void store_by_parts(Value value, Value at) {
    const LLVMTypeKind kind = kind_of(type_of(value));
    if (kind != LLVMArrayTypeKind && kind != LLVMStructTypeKind)
      return void(code_.store(value, at, 1));
    const unsigned count = kind == LLVMArrayTypeKind
                               ? LLVM(GetArrayLength)(type_of(value))
                               : LLVM(CountStructElementTypes)(type_of(value));
    for (unsigned i = 0; i < count; ++i) {
      Value path[] = {Code::number(code_.i32, 0), Code::number(code_.i32, i)};
      store_by_parts(LLVM(BuildExtractValue)(code_.builder(), value, i, ""),
                     LLVM(BuildGEP2)(code_.builder(), type_of(value), at, path, 2, ""));
    }
  }

  Value expression(Value constant) {
    Values parts = operands(constant);
    for (Value &part : parts) part = address(part);
    if (parts == operands(constant)) return constant;
    if (!LLVM(IsAConstantExpr)(constant)) {
      Value whole = LLVM(GetPoison)(type_of(constant));
      for (unsigned i = 0; i < parts.size(); ++i)
        whole = LLVM(BuildInsertValue)(code_.builder(), whole, parts[i], i, "");
      return whole;
    }
    return code_.rebuild(constant, parts, type_of(constant));
  }

  Code &code_;
  SharedLayout &layout_;
  std::unordered_map<Value, Value> made_;
};

} // namespace

std::unordered_map<Value, size_t> place_shared_variables(Code &code, const Values &kernels) {
  SharedLayout common;
  for (Value function : functions(code.module))
    if (!LLVM(IsDeclaration)(function) && std::ranges::find(kernels, function) == kernels.end())
      SharedAddresses(code, common).rewrite(function);
  std::unordered_map<Value, size_t> sizes;
  for (Value kernel : kernels) {
    SharedLayout own = common;
    SharedAddresses(code, own).rewrite(kernel);
    sizes[kernel] = own.size;
  }
  return sizes;
}

Values origins_of(Value pointer) {
  Values origins;
  std::unordered_set<Value> seen;
  for (Values pending{pointer}; !pending.empty();) {
    Value value = pending.back();
    pending.pop_back();
    if (!seen.insert(value).second) continue;
    switch (opcode_of(value)) {
    case LLVMGetElementPtr:
    case LLVMAddrSpaceCast: pending.push_back(operand(value, 0)); break;
    case LLVMSelect: pending.insert(pending.end(), {operand(value, 1), operand(value, 2)}); break;
    case LLVMPHI: std::ranges::copy(operands(value), std::back_inserter(pending)); break;
    default: origins.push_back(value);
    }
  }
  return origins;
}

bool may_overlap(Value address, Value other) {
  const Values origins = origins_of(address);
  const Values others = origins_of(other);
  return std::ranges::find_first_of(origins, others) != origins.end();
}

bool is_local(Value pointer) {
  return std::ranges::all_of(origins_of(pointer), LLVM(IsAAllocaInst));
}

bool is_in_shared_memory(Value pointer) {
  return std::ranges::all_of(origins_of(pointer),
                             [](Value origin) { return callee_name(origin) == shared_start; });
}

} // namespace ga::frontend::host
