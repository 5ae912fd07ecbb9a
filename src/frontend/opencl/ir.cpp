#include "frontend/opencl/ir.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

LLVMTypeKind kind_of(Type type) { return LLVM(GetTypeKind)(type); }
LLVMContextRef context_of(Value value) { return LLVM(GetTypeContext)(type_of(value)); }

std::string_view metadata_text(Value node) {
  unsigned size = 0;
  const char *text = node ? LLVM(GetMDString)(node, &size) : nullptr;
  return {text, size};
}

} // namespace

Type type_of(Value value) { return LLVM(TypeOf)(value); }
Value operand(Value value, unsigned index) { return LLVM(GetOperand)(value, index); }
Block block_of(Value instruction) { return LLVM(GetInstructionParent)(instruction); }
bool is_pointer(Type type) { return kind_of(type) == LLVMPointerTypeKind; }
bool is_void(Type type) { return kind_of(type) == LLVMVoidTypeKind; }
bool is_vector(Type type) { return kind_of(type) == LLVMVectorTypeKind; }

bool is_single(Type type) {
  const LLVMTypeKind kind = kind_of(type);
  return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind;
}

Scalar scalar_of(Type type) {
  switch (kind_of(type)) {
  case LLVMFloatTypeKind: return Scalar::real(32);
  case LLVMDoubleTypeKind: return Scalar::real(64);
  case LLVMPointerTypeKind: return Scalar::uint(64);
  case LLVMIntegerTypeKind: {
    const unsigned bits = LLVM(GetIntTypeWidth)(type);
    if (bits > 64) throw Refusal(fmt::format("OpenCL has no integers of {} bits", bits));
    return bits == 1 ? Scalar::boolean() : Scalar::sint(bits);
  }
  default:
    throw Refusal(
        fmt::format("OpenCL has no type like {}", Message(LLVM(PrintTypeToString)(type)).get()));
  }
}

unsigned member_count(Type aggregate) {
  if (kind_of(aggregate) == LLVMStructTypeKind) return LLVM(CountStructElementTypes)(aggregate);
  return is_vector(aggregate) ? LLVM(GetVectorSize)(aggregate) : LLVM(GetArrayLength)(aggregate);
}

Type member_type(Type aggregate, unsigned index) {
  return kind_of(aggregate) == LLVMStructTypeKind ? LLVM(StructGetTypeAtIndex)(aggregate, index)
                                                  : LLVM(GetElementType)(aggregate);
}

std::optional<Scalar> element_of(Type type) {
  if (is_single(type)) try {
      const Scalar scalar = scalar_of(type);
      return scalar.is_odd() || scalar == Scalar::boolean() ? std::nullopt : std::optional(scalar);
    } catch (const Refusal &) {
      return std::nullopt;
    }
  if (kind_of(type) != LLVMStructTypeKind) return element_of(member_type(type, 0));
  if (member_count(type) == 0) return std::nullopt;
  const auto first = element_of(member_type(type, 0));
  for (unsigned i = 1; i < member_count(type); ++i)
    if (element_of(member_type(type, i)) != first) return std::nullopt;
  return first;
}

DataLayout::DataLayout(LLVMModuleRef module) : data_(LLVM(GetModuleDataLayout)(module)) {}

size_t DataLayout::size_of(Type type) const { return LLVM(ABISizeOfType)(data_, type); }
size_t DataLayout::align_of(Type type) const { return LLVM(ABIAlignmentOfType)(data_, type); }

size_t DataLayout::offset_of(Type aggregate, unsigned index) const {
  return kind_of(aggregate) == LLVMStructTypeKind ? LLVM(OffsetOfElement)(data_, aggregate, index)
                                                  : index * size_of(member_type(aggregate, 0));
}

std::vector<Part> DataLayout::parts_of(Type type) const {
  if (is_single(type)) return {{scalar_of(type), 0}};
  std::vector<Part> parts;
  for (unsigned i = 0; i < member_count(type); ++i)
    for (const Part &part : parts_of(member_type(type, i)))
      parts.push_back({part.type, offset_of(type, i) + part.offset});
  return parts;
}

std::string DataLayout::bytes_of(Value constant) const {
  std::string bytes;
  store(constant, 0, bytes);
  return bytes;
}

void DataLayout::store(Value constant, size_t offset, std::string &bytes) const {
  if (LLVM(IsNull)(constant) || LLVM(IsUndef)(constant)) return;
  Type type = type_of(constant);
  if (!is_single(type)) {
    for (unsigned i = 0; i < member_count(type); ++i)
      store(LLVM(GetAggregateElement)(constant, i), offset + offset_of(type, i), bytes);
    return;
  }
  if (!LLVM(IsAConstantInt)(constant) && !LLVM(IsAConstantFP)(constant))
    throw Refusal("its initial value holds an address, which is not known in advance on OpenCL");
  bytes.resize(offset);
  for (uint64_t bits = bits_of(constant); bits != 0; bits >>= 8) bytes += static_cast<char>(bits);
}

uint64_t bits_of(Value constant) {
  const Scalar type = scalar_of(type_of(constant));
  if (type.kind == Scalar::Kind::real)
    constant =
        LLVM(ConstBitCast)(constant, LLVM(IntTypeInContext)(context_of(constant), type.bits));
  return LLVM(ConstIntGetZExtValue)(constant);
}

std::optional<int64_t> integer_value(Value value) {
  if (!LLVM(IsAConstantInt)(value) || !is_single(type_of(value)) ||
      LLVM(GetIntTypeWidth)(type_of(value)) > 64)
    return std::nullopt;
  return LLVM(ConstIntGetSExtValue)(value);
}

std::optional<std::string> string_at(Value pointer) {
  while (opcode_of(pointer) == LLVMAddrSpaceCast) pointer = operand(pointer, 0);
  if (!LLVM(IsAGlobalVariable)(pointer) || !LLVM(IsGlobalConstant)(pointer) ||
      LLVM(IsDeclaration)(pointer))
    return std::nullopt;
  const DataLayout layout(LLVM(GetGlobalParent)(pointer));
  const std::string bytes = layout.bytes_of(LLVM(GetInitializer)(pointer));
  return bytes.substr(0, bytes.find('\0'));
}

bool has_no_signed_wrap(Value instruction) {
  if (!LLVM(IsAInstruction)(instruction)) return false;
  static const bool can_ask = find_in_llvm("LLVMGetNSW") != nullptr;
  if (can_ask) return LLVM_AS(GetNSW, LLVMBool(Value))(instruction) != 0;
  // Before LLVM 18 only its text tells. To print it in its place would number the whole function.
  Value copy = LLVM(InstructionClone)(instruction);
  for (const unsigned i : {0, 1}) LLVM(SetOperand)(copy, i, LLVM(GetUndef)(type_of(copy)));
  const bool has_flag = text_of(copy).find(" nsw ") != std::string::npos;
  LLVM(DeleteInstruction)(copy);
  return has_flag;
}

Value case_value(Value instruction, unsigned index) {
  // From LLVM 22 on they are no operands.
  static const bool can_ask = find_in_llvm("LLVMGetSwitchCaseValue") != nullptr;
  return can_ask ? LLVM_AS(GetSwitchCaseValue, Value(Value, unsigned))(instruction, index)
                 : operand(instruction, 2 * index);
}

LLVMAttributeRef attribute_of(Value parameter, std::string_view name) {
  Value function = LLVM(GetParamParent)(parameter);
  const Values all = parameters(function);
  const auto index = static_cast<unsigned>(std::ranges::find(all, parameter) - all.begin());
  return LLVM(GetEnumAttributeAtIndex)(function, index + 1, attribute_kind(name));
}

std::string unroll_pragma(Value branch) {
  constexpr std::string_view kind = "llvm.loop";
  Value loop = LLVM(GetMetadata)(
      branch, LLVM(GetMDKindIDInContext)(context_of(branch), kind.data(), kind.size()));
  if (!loop) return "";
  for (Value property : operands(loop)) {
    if (!property || !LLVM(IsAMDNode)(property) || LLVM(GetNumOperands)(property) == 0) continue;
    const std::string_view name = metadata_text(operand(property, 0));
    if (name == "llvm.loop.unroll.enable" || name == "llvm.loop.unroll.full")
      return "#pragma unroll";
    if (name == "llvm.loop.unroll.disable") return "#pragma unroll 1";
    if (name == "llvm.loop.unroll.count")
      return fmt::format("#pragma unroll {}", bits_of(operand(property, 1)));
  }
  return "";
}

} // namespace ga::frontend::opencl
