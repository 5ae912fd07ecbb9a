#include "frontend/host/arguments.hpp"

#include "backends/host_image.hpp"
#include "frontend/uniformity.hpp"

namespace ga::frontend::host {
namespace {

void pass_by_pointer(Code &code, Value kernel, Value parameter, Type type) {
  if (Values loads; is_only_read(parameter, loads)) {
    for (Value load : loads) code.mark_as_fixed(load);
    return;
  }
  code.go_to_start(kernel);
  Value copy = code.variable(type);
  const size_t size = code.size_of(type);
  LLVM(SetAlignment)(copy, static_cast<unsigned>(host_image::argument_offset(1, size)));
  LLVM(ReplaceAllUsesWith)(parameter, copy);
  LLVM(BuildMemCpy)
  (code.builder(), copy, 1, parameter, 1, Code::number(code.i64, static_cast<int64_t>(size)));
}

} // namespace

Arguments::Arguments(Code &code, Value kernel) {
  const unsigned by_value = attribute_kind("byval");
  LLVMAttributeIndex index = 0;
  for (Value parameter : parameters(kernel)) {
    LLVMAttributeRef is_struct = LLVM(GetEnumAttributeAtIndex)(kernel, ++index, by_value);
    Type type = is_struct ? LLVM(GetTypeAttributeValue)(is_struct) : type_of(parameter);
    const size_t offset = host_image::argument_offset(size_, code.size_of(type));
    slots_.push_back({offset, is_struct ? nullptr : type});
    size_ = offset + code.size_of(type);
    if (!is_struct) continue;
    LLVM(RemoveEnumAttributeAtIndex)(kernel, index, by_value);
    pass_by_pointer(code, kernel, parameter, type);
  }
}

Values Arguments::read(Code &code, Value bytes) const {
  Values values;
  for (const auto &[offset, type] : slots_) {
    Value at = code.offset(bytes, offset);
    if (type == code.i1)
      values.push_back(code.compare(LLVMIntNE, code.load_fixed(code.i8, at), int64_t{0}));
    else
      values.push_back(type ? code.load_fixed(type, at) : at);
  }
  return values;
}

} // namespace ga::frontend::host
