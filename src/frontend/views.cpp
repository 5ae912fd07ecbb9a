#include "frontend/views.hpp"

#include "frontend/new_parameters.hpp"

#include <algorithm>
#include <utility>

namespace ga::frontend {
namespace {

/// A variable that holds the whole view again, and that later passes take apart.
LLVMValueRef joined_view(LLVMBuilderRef builder, LLVMValueRef data, LLVMValueRef layout,
                         unsigned words) {
  LLVMTypeRef word = LLVM(Int64TypeInContext)(LLVM(GetTypeContext)(LLVM(TypeOf)(data)));
  const auto word_at = [&](LLVMValueRef pointer, unsigned index) {
    LLVMValueRef offset = LLVM(ConstInt)(word, index, false);
    return LLVM(BuildInBoundsGEP2)(builder, word, pointer, &offset, 1, "");
  };
  const Values entry = instructions(LLVM(GetEntryBasicBlock)(LLVM(GetParamParent)(data)));
  LLVM(PositionBuilderBefore)(builder, *std::ranges::find_if_not(entry, LLVM(IsAAllocaInst)));
  LLVMTypeRef members[] = {LLVM(TypeOf)(data), LLVM(ArrayType)(word, words)};
  LLVMValueRef view = LLVM(BuildAlloca)(
      builder, LLVM(StructTypeInContext)(LLVM(GetTypeContext)(word), members, 2, false), "view");
  LLVM(BuildStore)(builder, data, view);
  for (unsigned i = 0; i < words; ++i) {
    LLVMValueRef value = LLVM(BuildLoad2)(builder, word, word_at(layout, i), "");
    LLVM(BuildStore)(builder, value, word_at(view, i + 1));
  }
  return view;
}

} // namespace

void split_views(Kernel &kernel) {
  if (std::ranges::none_of(kernel.params, &plugin::KernelParam::is_view)) return;
  const Values given = parameters(kernel.function);
  std::vector<LLVMTypeRef> types;
  // A struct is passed as a pointer too.
  for (size_t i = 0; i < given.size(); ++i)
    types.insert(types.end(), kernel.params[i].is_view ? 2 : 1, LLVM(TypeOf)(given[i]));
  LLVMContextRef context = LLVM(GetTypeContext)(types[0]);
  const Builder builder(LLVM(CreateBuilderInContext)(context));
  LLVMValueRef made = with_parameters(kernel.function, types);
  const Values taken = parameters(made);
  std::vector<plugin::KernelParam> params;
  for (size_t i = 0; i < given.size(); ++i) {
    const plugin::KernelParam &param = kernel.params[i];
    LLVMValueRef value = taken[params.size()];
    params.push_back(param);
    if (param.is_view) {
      LLVMValueRef layout = taken[params.size()];
      const auto words = static_cast<unsigned>(param.size / sizeof(int64_t) - 1);
      params.push_back({words * sizeof(int64_t), alignof(int64_t)});
      params.back().name = param.name + "_layout";
      LLVM(SetValueName2)(value, param.name.data(), param.name.size());
      pass_by_value(layout, LLVM(ArrayType)(LLVM(Int64TypeInContext)(context), words));
      value = joined_view(builder.get(), value, layout, words);
    } else {
      take_after(value, given[i]);
    }
    LLVM(ReplaceAllUsesWith)(given[i], value);
  }
  retire(std::exchange(kernel.function, made), made);
  kernel.params = std::move(params);
}

} // namespace ga::frontend
