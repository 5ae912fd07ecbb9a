#include "frontend/host/debugging.hpp"

#include "frontend/clang.hpp"
#include "frontend/device_code.hpp"

#include <algorithm>
#include <set>

namespace ga::frontend::host {
namespace {

LLVMMetadataRef triple_type(LLVMDIBuilderRef builder) {
  constexpr LLVMDWARFTypeEncoding is_unsigned = 8;
  const std::string_view name = "unsigned int";
  LLVMMetadataRef word = LLVM(DIBuilderCreateBasicType)(builder, name.data(), name.size(), 32,
                                                        is_unsigned, LLVMDIFlagZero);
  LLVMMetadataRef members[3];
  for (size_t d = 0; d < 3; ++d)
    members[d] = LLVM(DIBuilderCreateMemberType)(builder, nullptr, &"xyz"[d], 1, nullptr, 0, 32, 0,
                                                 32 * d, LLVMDIFlagZero, word);
  return LLVM(DIBuilderCreateStructType)(builder, nullptr, "uint3", 5, nullptr, 0, 96, 0,
                                         LLVMDIFlagZero, nullptr, members, 3, 0, nullptr, "", 0);
}

/// Each function whose code is here, with the call that it was inlined at.
std::set<std::pair<LLVMMetadataRef, LLVMMetadataRef>> frames_of(Value function) {
  LLVMMetadataRef own = LLVM(GetSubprogram)(function);
  std::set<std::pair<LLVMMetadataRef, LLVMMetadataRef>> frames{{own, nullptr}};
  for (Value instruction : instructions(function))
    for (LLVMMetadataRef at = LLVM(InstructionGetDebugLoc)(instruction); at;) {
      LLVMMetadataRef scope = LLVM(DILocationGetScope)(at);
      at = LLVM(DILocationGetInlinedAt)(at);
      if (LLVM(GetMetadataKind)(scope) == LLVM(GetMetadataKind)(own)) frames.emplace(scope, at);
    }
  return frames;
}

bool is_used_in(Value value, Value function) {
  return std::ranges::any_of(users(value), [&](Value user) {
    return LLVM(IsAInstruction)(user) ? function_of(user) == function
                                      : LLVM(IsAConstantExpr)(user) && is_used_in(user, function);
  });
}

/// Of a variable's description. The C API has no functions for them.
enum Field { name_field = 1, type_field = 3 };

/// The compile unit still lists the variable, and gdb would find that first, as "optimized out".
void erase_name(Code &code, LLVMMetadataRef description) {
  Value node = LLVM(MetadataAsValue)(code.context, description);
  const Values fields = operands(node);
  for (unsigned i = 0; i < fields.size(); ++i) {
    if (fields[i] != fields[name_field]) continue;
    if (clang().version >= 17)
      LLVM_AS(ReplaceMDNodeOperandWith, void(Value, unsigned, LLVMMetadataRef))(node, i, nullptr);
    else // The C++ method behind it, in versions that will not change.
      reinterpret_cast<void (*)(LLVMMetadataRef, unsigned, LLVMMetadataRef)>(need_in_llvm(
          "_ZN4llvm6MDNode18replaceOperandWithEjPNS_8MetadataE"))(description, i, nullptr);
  }
}

/// Null if Clang has not described it.
LLVMMetadataRef description_of(Value global) {
  size_t count = 0;
  const std::unique_ptr<LLVMValueMetadataEntry, void (*)(LLVMValueMetadataEntry *)> entries(
      LLVM(GlobalCopyAllMetadata)(global, &count), LLVM(DisposeValueMetadataEntries));
  if (count == 0) return nullptr;
  return LLVM(DIGlobalVariableExpressionGetVariable)(
      LLVM(ValueMetadataEntriesGetMetadata)(entries.get(), 0));
}

class Declarations {
public:
  Declarations(Code &code, Value function)
      : code_(code), function_(function), frames_(frames_of(function)),
        builder_(LLVM(CreateDIBuilder)(code.module), LLVM(DisposeDIBuilder)) {}

  void add_index(std::string_view name, const char *primitive) {
    code_.go_to_start(function_);
    Value variable = code_.variable(LLVM(ArrayType)(code_.i32, 3));
    Value last = nullptr;
    for (int d = 0; d < 3; ++d) {
      Value which = Code::number(code_.i32, d);
      last = code_.store(code_.call(primitive, code_.i32, {which}),
                         code_.index(code_.i32, variable, which));
    }
    declare(name, triple_type(builder_.get()), nullptr, variable, {}, last);
  }

  /// Each block has it at another address, which the function keeps.
  void add_shared(Value global, LLVMMetadataRef description) {
    Value node = LLVM(MetadataAsValue)(code_.context, description);
    unsigned size = 0;
    const char *name = LLVM(GetMDString)(operand(node, name_field), &size);
    constexpr uint64_t dereference = 6;
    code_.go_to_start(function_);
    Value address = code_.variable(type_of(global));
    declare({name, size}, LLVM(ValueAsMetadata)(operand(node, type_field)),
            LLVM(DIVariableGetScope)(description), address, {dereference},
            code_.store(global, address));
  }

private:
  /// In the frames of its `owner`, or in all if that is no function.
  void declare(std::string_view name, LLVMMetadataRef type, LLVMMetadataRef owner, Value storage,
               std::vector<uint64_t> steps, Value before) {
    using Declare =
        void *(LLVMDIBuilderRef, Value, LLVMMetadataRef, LLVMMetadataRef, LLVMMetadataRef, Value);
    auto *const insert = clang().version >= 19
                             ? LLVM_AS(DIBuilderInsertDeclareRecordBefore, Declare)
                             : LLVM_AS(DIBuilderInsertDeclareBefore, Declare);
    for (const auto &[scope, inlined_at] : frames_) {
      if (owner && owner != scope && LLVM(GetMetadataKind)(owner) == LLVM(GetMetadataKind)(scope))
        continue;
      const unsigned line = LLVM(DISubprogramGetLine)(scope);
      insert(builder_.get(), storage,
             LLVM(DIBuilderCreateAutoVariable)(builder_.get(), scope, name.data(), name.size(),
                                               LLVM(DIScopeGetFile)(scope), line, type, 0,
                                               LLVMDIFlagZero, 0),
             LLVM(DIBuilderCreateExpression)(builder_.get(), steps.data(), steps.size()),
             LLVM(DIBuilderCreateDebugLocation)(code_.context, line, 0, scope, inlined_at), before);
    }
  }

  Code &code_;
  Value function_;
  std::set<std::pair<LLVMMetadataRef, LLVMMetadataRef>> frames_;
  std::unique_ptr<std::remove_pointer_t<LLVMDIBuilderRef>, void (*)(LLVMDIBuilderRef)> builder_;
};

} // namespace

void show_variables(Code &code, Value function) {
  if (!LLVM(GetSubprogram)(function)) return;
  Declarations declarations(code, function);
  declarations.add_index("threadIdx", "__ga_thread_idx");
  declarations.add_index("blockIdx", "__ga_block_idx");
  declarations.add_index("blockDim", "__ga_block_dim");
  declarations.add_index("gridDim", "__ga_grid_dim");
  for (Value global : globals(code.module))
    if (LLVM(GetPointerAddressSpace)(type_of(global)) == shared_space &&
        is_used_in(global, function))
      if (LLVMMetadataRef description = description_of(global))
        declarations.add_shared(global, description);
}

void hide_shared_variables(Code &code) {
  for (Value global : globals(code.module)) {
    if (LLVM(GetPointerAddressSpace)(type_of(global)) != shared_space) continue;
    if (LLVMMetadataRef description = description_of(global)) erase_name(code, description);
    LLVM(GlobalClearMetadata)(global);
  }
}

} // namespace ga::frontend::host
