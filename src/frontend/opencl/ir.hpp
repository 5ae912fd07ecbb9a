// What the translation asks of LLVM's types, constants and instructions.
#pragma once

#include "frontend/llvm.hpp"
#include "frontend/opencl/expression.hpp"

#include <stdexcept>

namespace ga::frontend::opencl {

using Value = LLVMValueRef;
using Block = LLVMBasicBlockRef;
using Type = LLVMTypeRef;

/// A kernel that OpenCL cannot run. The others of its file are not affected.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string &cause, Value at = nullptr)
      : std::runtime_error(cause), at(at) {}
  Value at;
};

Type type_of(Value value);
Value operand(Value value, unsigned index);
Block block_of(Value instruction);
bool is_pointer(Type type);
bool is_void(Type type);
bool is_vector(Type type);
/// Neither a vector, an array nor a struct.
bool is_single(Type type);
/// An integer is taken as signed, and a pointer as its bits.
Scalar scalar_of(Type type);

/// One of the numbers that make up a value.
struct Part {
  Scalar type;
  size_t offset;
};

class DataLayout {
public:
  explicit DataLayout(LLVMModuleRef module);

  size_t size_of(Type type) const;
  size_t align_of(Type type) const;
  size_t offset_of(Type aggregate, unsigned index) const;
  std::vector<Part> parts_of(Type type) const;
  /// Without the zeros at the end. Refuses a constant that holds an address.
  std::string bytes_of(Value constant) const;

private:
  void store(Value constant, size_t offset, std::string &bytes) const;

  LLVMTargetDataRef data_;
};

unsigned member_count(Type aggregate);
Type member_type(Type aggregate, unsigned index);
/// The one type of all the numbers in `type`, if there is one.
std::optional<Scalar> element_of(Type type);

/// Of an integer or a real number.
uint64_t bits_of(Value constant);
std::optional<int64_t> integer_value(Value value);
/// The C string that a pointer points to, if that is a constant.
std::optional<std::string> string_at(Value pointer);

/// Whether the arithmetic is that of a signed type, which does not wrap.
bool has_no_signed_wrap(Value instruction);
/// The value that leads a switch to its successor `index`, from 1.
Value case_value(Value instruction, unsigned index);
/// Null if the parameter lacks the attribute.
LLVMAttributeRef attribute_of(Value parameter, std::string_view name);
/// The #pragma that the source has on the loop which `branch` closes, or nothing.
std::string unroll_pragma(Value branch);

} // namespace ga::frontend::opencl
