#include "frontend/host/debugging.hpp"

#include "frontend/clang.hpp"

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

} // namespace

void show_indices(Code &code, Value function) {
  if (!LLVM(GetSubprogram)(function)) return;
  const std::unique_ptr<std::remove_pointer_t<LLVMDIBuilderRef>, void (*)(LLVMDIBuilderRef)> owner(
      LLVM(CreateDIBuilder)(code.module), LLVM(DisposeDIBuilder));
  LLVMDIBuilderRef builder = owner.get();
  using Declare =
      void *(LLVMDIBuilderRef, Value, LLVMMetadataRef, LLVMMetadataRef, LLVMMetadataRef, Value);
  auto *const declare = clang().version >= 19 ? LLVM_AS(DIBuilderInsertDeclareRecordBefore, Declare)
                                              : LLVM_AS(DIBuilderInsertDeclareBefore, Declare);
  LLVMMetadataRef type = triple_type(builder);
  const auto frames = frames_of(function);
  constexpr std::pair<std::string_view, const char *> indices[] = {{"threadIdx", "__ga_thread_idx"},
                                                                   {"blockIdx", "__ga_block_idx"},
                                                                   {"blockDim", "__ga_block_dim"},
                                                                   {"gridDim", "__ga_grid_dim"}};
  for (const auto &[name, primitive] : indices) {
    code.go_to_start(function);
    Value variable = code.variable(LLVM(ArrayType)(code.i32, 3));
    Value last = nullptr;
    for (int d = 0; d < 3; ++d) {
      Value which = Code::number(code.i32, d);
      last = code.store(code.call(primitive, code.i32, {which}),
                        code.index(code.i32, variable, which));
    }
    for (const auto &[scope, inlined_at] : frames) {
      const unsigned line = LLVM(DISubprogramGetLine)(scope);
      declare(builder, variable,
              LLVM(DIBuilderCreateAutoVariable)(builder, scope, name.data(), name.size(),
                                                LLVM(DIScopeGetFile)(scope), line, type, 0,
                                                LLVMDIFlagZero, 0),
              LLVM(DIBuilderCreateExpression)(builder, nullptr, 0),
              LLVM(DIBuilderCreateDebugLocation)(code.context, line, 0, scope, inlined_at), last);
    }
  }
}

} // namespace ga::frontend::host
