#include "frontend/host/code.hpp"

#include <algorithm>

namespace ga::frontend::host {
namespace {

bool is_binary(LLVMOpcode opcode) { return opcode >= LLVMAdd && opcode <= LLVMXor; }

bool is_cast(LLVMOpcode opcode) {
  return (opcode >= LLVMTrunc && opcode <= LLVMBitCast) || opcode == LLVMAddrSpaceCast;
}

/// The second operand of these is a constant, and stays a scalar.
bool takes_option(std::string_view intrinsic) {
  return intrinsic == "llvm.abs" || intrinsic == "llvm.ctlz" || intrinsic == "llvm.cttz" ||
         intrinsic == "llvm.is.fpclass";
}

unsigned metadata_kind(LLVMContextRef context, std::string_view name) {
  return LLVM(GetMDKindIDInContext)(context, name.data(), static_cast<unsigned>(name.size()));
}

Value metadata_list(LLVMContextRef context, std::vector<LLVMMetadataRef> items) {
  return LLVM(MetadataAsValue)(context,
                               LLVM(MDNodeInContext2)(context, items.data(), items.size()));
}

} // namespace

Type type_of(Value value) { return LLVM(TypeOf)(value); }
LLVMTypeKind kind_of(Type type) { return LLVM(GetTypeKind)(type); }
Value operand(Value user, unsigned index) { return LLVM(GetOperand)(user, index); }

Value function_of(Value instruction) {
  return LLVM(GetBasicBlockParent)(LLVM(GetInstructionParent)(instruction));
}

bool is_constant(Value value, int64_t number) {
  return LLVM(IsAConstantInt)(value) && value == Code::number(type_of(value), number);
}

std::string_view intrinsic_name(Value instruction) {
  if (!callee_name(instruction).starts_with("llvm.")) return {};
  const unsigned id = LLVM(GetIntrinsicID)(LLVM(GetCalledValue)(instruction));
  std::string_view name = callee_name(instruction);
  if (!LLVM(IntrinsicIsOverloaded)(id)) return name;
  // Each part that is cut off names a type, and has a digit in it.
  const size_t digit = name.find_first_of("0123456789", name.find('.', 5));
  return name.substr(0, name.rfind('.', digit));
}

bool is_computation(Value value) {
  constexpr std::string_view intrinsics[] = {
      "abs",      "bitreverse", "bswap",    "ceil",       "copysign",  "ctlz", "ctpop",
      "cttz",     "fabs",       "floor",    "fma",        "fmuladd",   "fshl", "fshr",
      "maximum",  "maxnum",     "minimum",  "minnum",     "nearbyint", "rint", "round",
      "smax",     "smin",       "sqrt",     "trunc",      "umax",      "umin", "roundeven",
      "sadd.sat", "ssub.sat",   "uadd.sat", "is.fpclass", "usub.sat"};
  const LLVMOpcode opcode = opcode_of(value);
  if (const std::string_view name = intrinsic_name(value); !name.empty())
    return std::ranges::find(intrinsics, name.substr(5)) != std::end(intrinsics);
  return is_binary(opcode) || is_cast(opcode) || opcode == LLVMFNeg || opcode == LLVMICmp ||
         opcode == LLVMFCmp || opcode == LLVMSelect || opcode == LLVMGetElementPtr ||
         opcode == LLVMFreeze;
}

LLVMAttributeRef text_attribute(LLVMContextRef context, std::string_view name,
                                std::string_view text) {
  return LLVM(CreateStringAttribute)(context, name.data(), static_cast<unsigned>(name.size()),
                                     text.data(), static_cast<unsigned>(text.size()));
}

void replace_and_erase(Value instruction, Value by) {
  if (kind_of(type_of(instruction)) != LLVMVoidTypeKind) LLVM(ReplaceAllUsesWith)(instruction, by);
  LLVM(InstructionEraseFromParent)(instruction);
}

Code::Code(LLVMModuleRef module)
    : module(module), context(LLVM(GetModuleContext)(module)),
      nothing(LLVM(VoidTypeInContext)(context)), i1(integer(1)), i8(integer(8)), i32(integer(32)),
      i64(integer(64)), pointer(LLVM(PointerTypeInContext)(context, 0)),
      builder_(LLVM(CreateBuilderInContext)(context)) {}

Type Code::integer(unsigned bits) const { return LLVM(IntTypeInContext)(context, bits); }

size_t Code::size_of(Type type) const {
  return LLVM(ABISizeOfType)(LLVM(GetModuleDataLayout)(module), type);
}

size_t Code::alignment_of(Type type) const {
  return LLVM(ABIAlignmentOfType)(LLVM(GetModuleDataLayout)(module), type);
}

Value Code::number(Type type, int64_t value) {
  if (kind_of(type) == LLVMVectorTypeKind) {
    Values lanes(LLVM(GetVectorSize)(type), number(LLVM(GetElementType)(type), value));
    return LLVM(ConstVector)(lanes.data(), static_cast<unsigned>(lanes.size()));
  }
  const unsigned bits = LLVM(GetIntTypeWidth)(type);
  const uint64_t kept = bits < 64 ? (uint64_t{1} << bits) - 1 : UINT64_MAX;
  return LLVM(ConstInt)(type, static_cast<uint64_t>(value) & kept, bits > 64);
}

Value Code::text(const std::string &characters) const {
  Value bytes = LLVM(ConstStringInContext)(context, characters.data(),
                                           static_cast<unsigned>(characters.size()), 0);
  Value global = LLVM(AddGlobal)(module, type_of(bytes), "text");
  LLVM(SetInitializer)(global, bytes);
  LLVM(SetGlobalConstant)(global, 1);
  LLVM(SetLinkage)(global, LLVMPrivateLinkage);
  return global;
}

Value Code::new_function(const std::string &name, Type result, std::vector<Type> parameters) {
  Value function = LLVM(AddFunction)(
      module, name.c_str(),
      LLVM(FunctionType)(result, parameters.data(), static_cast<unsigned>(parameters.size()), 0));
  LLVM(SetLinkage)(function, LLVMInternalLinkage);
  add_attribute(function, "nounwind");
  go_to_end(LLVM(AppendBasicBlockInContext)(context, function, ""));
  return function;
}

void Code::go_to_end(Label label) {
  LLVM(PositionBuilderAtEnd)(builder(), label);
  LLVM(SetCurrentDebugLocation2)(builder(), nullptr);
}

void Code::go_before(Value instruction) {
  LLVM(PositionBuilderBefore)(builder(), instruction);
  LLVM(SetCurrentDebugLocation2)(builder(), LLVM(InstructionGetDebugLoc)(instruction));
}

void Code::go_to_start(Value function) {
  LLVM(PositionBuilderBefore)
  (builder(), LLVM(GetFirstInstruction)(LLVM(GetEntryBasicBlock)(function)));
  LLVM(SetCurrentDebugLocation2)(builder(), nullptr);
}

Label Code::here() const { return LLVM(GetInsertBlock)(builder()); }

Label Code::new_label() const {
  return LLVM(AppendBasicBlockInContext)(context, LLVM(GetBasicBlockParent)(here()), "");
}

Value Code::binary(LLVMOpcode opcode, Value left, Value right) {
  return LLVM(BuildBinOp)(builder(), opcode, left, right, "");
}

Value Code::binary(LLVMOpcode opcode, Value left, int64_t right) {
  return binary(opcode, left, number(type_of(left), right));
}

Value Code::compare(LLVMIntPredicate predicate, Value left, Value right) {
  return LLVM(BuildICmp)(builder(), predicate, left, right, "");
}

Value Code::compare(LLVMIntPredicate predicate, Value left, int64_t right) {
  return compare(predicate, left, number(type_of(left), right));
}

Value Code::both(Value left, Value right) {
  if (!left || left == right || is_constant(left, 1)) return right;
  return right && !is_constant(right, 1) ? binary(LLVMAnd, left, right) : left;
}

Value Code::cast(LLVMOpcode opcode, Value value, Type type) {
  return LLVM(BuildCast)(builder(), opcode, value, type, "");
}

Value Code::resize(Value value, Type type) {
  return LLVM(BuildIntCast2)(builder(), value, type, 0, "");
}

Value Code::select(Value condition, Value yes, Value no) {
  return LLVM(BuildSelect)(builder(), condition, yes, no, "");
}

Value Code::freeze(Value value) { return LLVM(BuildFreeze)(builder(), value, ""); }

Value Code::splat(Value value, unsigned lanes) {
  Value empty = LLVM(GetPoison)(LLVM(VectorType)(type_of(value), lanes));
  return LLVM(BuildShuffleVector)(builder(), with_element(empty, 0, value), empty,
                                  LLVM(ConstNull)(LLVM(VectorType)(i32, lanes)), "");
}

Value Code::element(Value vector, Value index) {
  return LLVM(BuildExtractElement)(builder(), vector, index, "");
}

Value Code::with_element(Value vector, unsigned index, Value element) {
  return LLVM(BuildInsertElement)(builder(), vector, element, number(i32, index), "");
}

Value Code::slice(Value vector, unsigned first, unsigned count) {
  return shuffle(vector, vector, count, [&](unsigned lane) { return first + lane; });
}

Value Code::with_slice(Value vector, unsigned first, Value slice) {
  const unsigned lanes = LLVM(GetVectorSize)(type_of(vector));
  const unsigned count = LLVM(GetVectorSize)(type_of(slice));
  Value wide = shuffle(slice, slice, lanes, [&](unsigned lane) { return lane % count; });
  return shuffle(vector, wide, lanes,
                 [&](unsigned lane) { return lane - first < count ? lanes + lane - first : lane; });
}

Value Code::shuffle(Value left, Value right, unsigned count,
                    const std::function<unsigned(unsigned)> &source) {
  Values order;
  for (unsigned lane = 0; lane < count; ++lane) order.push_back(number(i32, source(lane)));
  return LLVM(BuildShuffleVector)(builder(), left, right, LLVM(ConstVector)(order.data(), count),
                                  "");
}

Value Code::variable(Type type) {
  const Builder at_start(LLVM(CreateBuilderInContext)(context));
  Label entry = LLVM(GetEntryBasicBlock)(LLVM(GetBasicBlockParent)(here()));
  LLVM(PositionBuilder)(at_start.get(), entry, LLVM(GetFirstInstruction)(entry));
  return LLVM(BuildAlloca)(at_start.get(), type, "");
}

Value Code::offset(Value address, Value bytes) { return index(i8, address, bytes); }

Value Code::offset(Value address, size_t bytes) {
  return bytes == 0 ? address : offset(address, number(i64, static_cast<int64_t>(bytes)));
}

Value Code::index(Type type, Value array, Value at) {
  return LLVM(BuildGEP2)(builder(), type, array, &at, 1, "");
}

Value Code::load(Type type, Value address, unsigned alignment) {
  Value made = LLVM(BuildLoad2)(builder(), type, address, "");
  if (alignment != 0) LLVM(SetAlignment)(made, alignment);
  return made;
}

Value Code::load_fixed(Type type, Value address) {
  Value made = load(type, address, kind_of(type) == LLVMVectorTypeKind ? 4 : 0);
  mark_as_fixed(made);
  return made;
}

void Code::mark_as_fixed(Value load) const {
  LLVM(SetMetadata)(load, metadata_kind(context, "invariant.load"), metadata_list(context, {}));
}

bool Code::is_fixed(Value load) const {
  return LLVM(GetMetadata)(load, metadata_kind(context, "invariant.load")) != nullptr;
}

Value Code::store(Value value, Value address, unsigned alignment) {
  Value made = LLVM(BuildStore)(builder(), value, address);
  if (alignment != 0) LLVM(SetAlignment)(made, alignment);
  return made;
}

Value Code::call(Value function, Values arguments) {
  return LLVM(BuildCall2)(builder(), LLVM(GlobalGetValueType)(function), function, arguments.data(),
                          static_cast<unsigned>(arguments.size()), "");
}

Value Code::declare(const std::string &name, Type result, std::vector<Type> parameters) const {
  if (Value function = LLVM(GetNamedFunction)(module, name.c_str())) return function;
  Value function = LLVM(AddFunction)(
      module, name.c_str(),
      LLVM(FunctionType)(result, parameters.data(), static_cast<unsigned>(parameters.size()), 0));
  add_attribute(function, "nounwind");
  add_attribute(function, "convergent");
  return function;
}

Value Code::call(const std::string &name, Type result, const Values &arguments) {
  std::vector<Type> types;
  for (Value argument : arguments) types.push_back(type_of(argument));
  return call(declare(name, result, types), arguments);
}

Value Code::intrinsic(std::string_view name, std::vector<Type> overloads, const Values &arguments) {
  const unsigned id = LLVM(LookupIntrinsicID)(name.data(), name.size());
  return call(LLVM(GetIntrinsicDeclaration)(module, id, overloads.data(), overloads.size()),
              arguments);
}

Value Code::rebuild(Value model, Values operands, Type result) {
  const LLVMOpcode opcode = opcode_of(model);
  if (is_binary(opcode)) return binary(opcode, operands[0], operands[1]);
  if (is_cast(opcode)) return cast(opcode, operands[0], result);
  switch (opcode) {
  case LLVMFNeg: return LLVM(BuildFNeg)(builder(), operands[0], "");
  case LLVMFreeze: return freeze(operands[0]);
  case LLVMSelect: return select(operands[0], operands[1], operands[2]);
  case LLVMICmp: return compare(LLVM(GetICmpPredicate)(model), operands[0], operands[1]);
  case LLVMFCmp:
    return LLVM(BuildFCmp)(builder(), LLVM(GetFCmpPredicate)(model), operands[0], operands[1], "");
  case LLVMGetElementPtr:
    return LLVM(BuildGEP2)(builder(), LLVM(GetGEPSourceElementType)(model), operands[0],
                           operands.data() + 1, static_cast<unsigned>(operands.size() - 1), "");
  default: break;
  }
  if (!is_computation(model)) return nullptr;
  const std::string_view name = intrinsic_name(model);
  operands.resize(LLVM(GetNumArgOperands)(model));
  if (takes_option(name)) operands[1] = operand(model, 1);
  return intrinsic(name, {type_of(operands[0])}, operands);
}

Value Code::insert_copy(Value instruction, const Values &operands) {
  Value copy = LLVM(InstructionClone)(instruction);
  for (unsigned i = 0; i < operands.size(); ++i) LLVM(SetOperand)(copy, i, operands[i]);
  LLVM(InsertIntoBuilder)(builder(), copy);
  return copy;
}

void Code::jump(Label to) { LLVM(BuildBr)(builder(), to); }

void Code::branch(Value condition, Label yes, Label no) {
  LLVM(BuildCondBr)(builder(), condition, yes, no);
}

void Code::when(Value condition, const std::function<void()> &body) {
  Label inside = new_label();
  Label after = new_label();
  branch(condition, inside, after);
  go_to_end(inside);
  body();
  jump(after);
  go_to_end(after);
}

Value Code::choose(Value condition, const std::function<Value()> &usual,
                   const std::function<Value()> &otherwise) {
  if (!condition || is_constant(condition, 1)) return usual();
  if (is_constant(condition, 0)) return otherwise();
  Label ends[] = {new_label(), new_label()};
  Label after = new_label();
  const std::string_view title = "branch_weights";
  LLVM(SetMetadata)
  (LLVM(BuildCondBr)(builder(), condition, ends[0], ends[1]), metadata_kind(context, "prof"),
   metadata_list(context, {LLVM(MDStringInContext2)(context, title.data(), title.size()),
                           LLVM(ValueAsMetadata)(number(i32, 2000)),
                           LLVM(ValueAsMetadata)(number(i32, 1))}));
  Value values[2];
  for (int side = 0; side < 2; ++side) {
    go_to_end(ends[side]);
    values[side] = side == 0 ? usual() : otherwise();
    ends[side] = here();
    jump(after);
  }
  go_to_end(after);
  if (!values[0]) return nullptr;
  Value phi = LLVM(BuildPhi)(builder(), type_of(values[0]), "");
  LLVM(AddIncoming)(phi, values, ends, 2);
  return phi;
}

void Code::repeat(Value count, const std::function<void(Value)> &body) {
  Label from[] = {here(), new_label()};
  Label top = from[1];
  jump(top);
  go_to_end(top);
  Value index = LLVM(BuildPhi)(builder(), type_of(count), "");
  body(index);
  Value values[] = {number(type_of(count), 0), binary(LLVMAdd, index, 1)};
  from[1] = here();
  LLVM(AddIncoming)(index, values, from, 2);
  Label after = new_label();
  branch(compare(LLVMIntULT, values[1], count), top, after);
  go_to_end(after);
}

void Code::stop_if(Value condition, const std::string &name, const Values &arguments) {
  Label stop = new_label();
  Label after = new_label();
  branch(condition, stop, after);
  go_to_end(stop);
  call(name, nothing, arguments);
  LLVM(BuildUnreachable)(builder());
  go_to_end(after);
}

} // namespace ga::frontend::host
