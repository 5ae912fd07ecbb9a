// Writes instructions, in fewer words than LLVM's C API takes.
#pragma once

#include "frontend/llvm.hpp"

#include <functional>

namespace ga::frontend::host {

using Value = LLVMValueRef;
using Type = LLVMTypeRef;
using Label = LLVMBasicBlockRef;

Type type_of(Value value);
LLVMTypeKind kind_of(Type type);
Value operand(Value user, unsigned index);
Value function_of(Value instruction);
bool is_constant(Value value, int64_t number);
/// Whether it depends on its operands alone, has no effect, and works on vectors lane by lane.
bool is_computation(Value value);
/// As in "llvm.smin", without the types.
std::string_view intrinsic_name(Value instruction);
LLVMAttributeRef text_attribute(LLVMContextRef context, std::string_view name,
                                std::string_view text);
void replace_and_erase(Value instruction, Value by);

class Code {
public:
  explicit Code(LLVMModuleRef module);

  LLVMModuleRef module;
  LLVMContextRef context;
  Type nothing, i1, i8, i32, i64, pointer;

  Type integer(unsigned bits) const;
  size_t size_of(Type type) const;
  size_t alignment_of(Type type) const;
  /// In every lane, for a vector.
  static Value number(Type type, int64_t value);
  Value text(const std::string &characters) const;
  /// It is internal, and the code goes on at its start.
  Value new_function(const std::string &name, Type result, std::vector<Type> parameters);

  LLVMBuilderRef builder() const { return builder_.get(); }
  void go_to_end(Label label);
  /// The new instructions get this one's line.
  void go_before(Value instruction);
  void go_to_start(Value function);
  Label here() const;
  Label new_label() const;

  Value binary(LLVMOpcode opcode, Value left, Value right);
  Value binary(LLVMOpcode opcode, Value left, int64_t right);
  Value compare(LLVMIntPredicate predicate, Value left, Value right);
  Value compare(LLVMIntPredicate predicate, Value left, int64_t right);
  /// Of two conditions, of which a null one always holds.
  Value both(Value left, Value right);
  Value cast(LLVMOpcode opcode, Value value, Type type);
  /// It cuts an integer or extends it with zeros.
  Value resize(Value value, Type type);
  Value select(Value condition, Value yes, Value no);
  Value freeze(Value value);
  Value splat(Value value, unsigned lanes);
  Value element(Value vector, Value index);
  Value with_element(Value vector, unsigned index, Value element);
  Value slice(Value vector, unsigned first, unsigned count);
  Value with_slice(Value vector, unsigned first, Value slice);
  /// Lane i is that which `source` names, counting on from one vector into the other.
  Value shuffle(Value left, Value right, unsigned count,
                const std::function<unsigned(unsigned)> &source);

  /// Memory in the function's frame.
  Value variable(Type type);
  Value offset(Value address, Value bytes);
  Value offset(Value address, size_t bytes);
  Value index(Type type, Value array, Value at);
  /// An alignment of 0 is the type's own.
  Value load(Type type, Value address, unsigned alignment = 0);
  /// Of memory that does not change while the kernel's function runs.
  Value load_fixed(Type type, Value address);
  void mark_as_fixed(Value load) const;
  bool is_fixed(Value load) const;
  Value store(Value value, Value address, unsigned alignment = 0);

  Value declare(const std::string &name, Type result, std::vector<Type> parameters) const;
  Value call(Value function, Values arguments);
  /// It declares the function if need be.
  Value call(const std::string &name, Type result, const Values &arguments);
  Value intrinsic(std::string_view name, std::vector<Type> overloads, const Values &arguments);
  /// The same computation on other operands, which may be vectors. It promises nothing of them,
  /// such as that they do not overflow. Null unless the model `is_computation`.
  Value rebuild(Value model, Values operands, Type result);
  Value insert_copy(Value instruction, const Values &operands);

  void jump(Label to);
  void branch(Value condition, Label yes, Label no);
  void when(Value condition, const std::function<void()> &body);
  /// The two give values of one type, or both null. A null condition always holds.
  Value choose(Value condition, const std::function<Value()> &usual,
               const std::function<Value()> &otherwise);
  /// The count is not 0.
  void repeat(Value count, const std::function<void(Value index)> &body);
  /// For a call that does not return, after which the code goes on where the condition is false.
  void stop_if(Value condition, const std::string &name, const Values &arguments);

private:
  Builder builder_;
};

} // namespace ga::frontend::host
