#include "frontend/host/lanes.hpp"

#include <algorithm>

namespace ga::frontend::host {
namespace {

std::vector<Type> fields_of(Type type) {
  if (kind_of(type) == LLVMVoidTypeKind) return {};
  if (kind_of(type) != LLVMStructTypeKind) return {type};
  std::vector<Type> fields(LLVM(CountStructElementTypes)(type));
  LLVM(GetStructElementTypes)(type, fields.data());
  return fields;
}

bool is_signed(Value instruction) {
  return opcode_of(instruction) == LLVMSDiv || opcode_of(instruction) == LLVMSRem ||
         intrinsic_name(instruction).starts_with("llvm.s");
}

} // namespace

Lanes::Lanes(Code &code, const GangAnalysis &analysis, bool has_avx2)
    : code(code), analysis(analysis), count(analysis.lanes), has_avx2(has_avx2) {}

Type Lanes::wide(Type type) const {
  if (kind_of(type) != LLVMStructTypeKind) return LLVM(VectorType)(type, count);
  std::vector<Type> fields = fields_of(type);
  for (Type &field : fields) field = wide(field);
  return LLVM(StructTypeInContext)(code.context, fields.data(),
                                   static_cast<unsigned>(fields.size()), 0);
}

Value Lanes::all_are_active() { return code.compare(LLVMIntEQ, active, -1); }

// An idle lane may hold poison, which would spread to the whole integer.
Value Lanes::active_where(Value conditions) {
  return code.binary(LLVMAnd, active, code.cast(LLVMBitCast, code.freeze(conditions), mask_type()));
}

// Before AVX-512, LLVM would make a cast of this, one lane at a time.
Value Lanes::conditions_of(Value mask) {
  Values bits;
  for (unsigned lane = 0; lane < count; ++lane)
    bits.push_back(Code::number(code.i32, int64_t{1} << lane));
  Value own_bits = LLVM(ConstVector)(bits.data(), count);
  Value spread_mask = code.splat(code.resize(mask, code.i32), count);
  return code.compare(LLVMIntEQ, code.binary(LLVMAnd, spread_mask, own_bits), own_bits);
}

// Conditions are combined as integers, where that is one instruction.
Value Lanes::active_if(Value condition, int depth) {
  if (analysis.uniformity.is_uniform(condition))
    return code.select(code.freeze(first(condition)), active, Code::number(mask_type(), 0));
  const auto part = [&](unsigned index) { return active_if(operand(condition, index), depth + 1); };
  const LLVMOpcode opcode = depth < 4 ? opcode_of(condition) : LLVMOpcode();
  if (opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor)
    return code.binary(opcode, part(0), part(1));
  if (opcode == LLVMSelect && is_constant(operand(condition, 2), 0))
    return code.binary(LLVMAnd, part(0), part(1));
  if (opcode == LLVMSelect && is_constant(operand(condition, 1), 1))
    return code.binary(LLVMOr, part(0), part(2));
  const auto in_general = [&] { return active_where(all(condition)); };
  return opcode == LLVMICmp ? active_by_bound(condition, in_general) : in_general();
}

// As in `if (i < n)`: if the ends of an even run agree, so do the lanes between them.
Value Lanes::active_by_bound(Value comparison, const std::function<Value()> &in_general) {
  const LLVMIntPredicate predicate = LLVM(GetICmpPredicate)(comparison);
  const bool is_left = analysis.uniformity.is_uniform(operand(comparison, 1));
  Value run = operand(comparison, !is_left);
  const std::optional<Stride> stride = analysis.stride_of(run);
  if (predicate == LLVMIntEQ || predicate == LLVMIntNE || !stride || stride->step <= 0 ||
      kind_of(type_of(run)) != LLVMIntegerTypeKind ||
      !analysis.uniformity.is_uniform(operand(comparison, is_left)))
    return in_general();
  const auto test = [&](Value value) {
    Value bound = first(operand(comparison, is_left));
    return code.freeze(code.compare(predicate, is_left ? value : bound, is_left ? bound : value));
  };
  Value at_first = test(first(run));
  Value at_last = test(extrapolate(run, Code::number(code.i32, count - 1)));
  Value agree = code.both(code.both(holds(run), does_not_wrap(run, predicate >= LLVMIntSGT)),
                          code.compare(LLVMIntEQ, at_first, at_last));
  return code.choose(
      agree, [&] { return code.select(at_first, active, Code::number(mask_type(), 0)); },
      in_general);
}

Value Lanes::does_not_wrap(Value value, bool is_signed) {
  const int64_t span = analysis.stride_of(value)->step * (count - 1);
  Value most = code.binary(LLVMLShr, Code::number(type_of(value), -1), int64_t{is_signed});
  Value bound = code.binary(LLVMSub, span > 0 ? most : code.binary(LLVMXor, most, -1), span);
  if (span > 0) return code.compare(is_signed ? LLVMIntSLE : LLVMIntULE, first(value), bound);
  return code.compare(is_signed ? LLVMIntSGE : LLVMIntUGE, first(value), bound);
}

void Lanes::define_as_same(Value value, Value scalar) {
  if (analysis.uniformity.is_uniform(value))
    define(value, {.first = scalar});
  else
    define(value, {.all = code.splat(scalar, count)});
}

Value Lanes::first(Value value) const {
  const auto found = forms_.find(value);
  return found == forms_.end() ? value : found->second.first;
}

Value Lanes::holds(Value value) const {
  const auto found = forms_.find(value);
  return found == forms_.end() ? nullptr : found->second.holds;
}

Value Lanes::all(Value value) {
  const std::optional<Stride> stride = analysis.stride_of(value);
  return stride && stride->is_exact ? spread(first(value), stride->step) : forms_.at(value).all;
}

Value Lanes::spread(Value first, int64_t step) {
  if (step == 0) return code.splat(first, count);
  const bool is_address = kind_of(type_of(first)) == LLVMPointerTypeKind;
  Values steps;
  for (unsigned lane = 0; lane < count; ++lane)
    steps.push_back(Code::number(is_address ? code.i64 : type_of(first), lane * step));
  Value offsets = LLVM(ConstVector)(steps.data(), count);
  return is_address ? code.offset(first, offsets)
                    : code.binary(LLVMAdd, code.splat(first, count), offsets);
}

Value Lanes::extrapolate(Value value, Value lane) {
  const int64_t step = analysis.stride_of(value)->step;
  if (step == 0) return first(value);
  const bool is_address = kind_of(type_of(value)) == LLVMPointerTypeKind;
  Value distance =
      code.binary(LLVMMul, code.resize(lane, is_address ? code.i64 : type_of(value)), step);
  return is_address ? code.offset(first(value), distance)
                    : code.binary(LLVMAdd, first(value), distance);
}

Value Lanes::at(Value value, Value lane) { return recompute(value, lane, 0); }

// An address is worked out again as a scalar, so that its vector is seldom needed at all.
Value Lanes::recompute(Value value, Value lane, int depth) {
  constexpr int deepest = 6;
  const std::optional<Stride> stride = analysis.stride_of(value);
  if (stride && stride->is_exact) return extrapolate(value, lane);
  const LLVMOpcode opcode = opcode_of(value);
  const bool is_part_of_address = opcode == LLVMGetElementPtr || opcode == LLVMAddrSpaceCast ||
                                  opcode == LLVMSExt || opcode == LLVMZExt;
  if (depth == deepest || !is_computation(value) ||
      !(is_part_of_address || (stride && !LLVM(IsAConstant)(lane))))
    return code.element(all(value), lane);
  Values used = operands(value);
  for (Value &each : used) each = recompute(each, lane, depth + 1);
  return code.rebuild(value, used, type_of(value));
}

Value Lanes::first_in_later_block(Value value, int64_t blocks) {
  constexpr size_t most_steps = 32;
  std::unordered_map<Value, Value> moved;
  const std::function<Value(Value)> move = [&](Value each) -> Value {
    if (callee_name(each) == "__ga_block_idx" && is_constant(operand(each, 0), 0))
      return code.binary(LLVMAdd, first(each), blocks);
    if (!LLVM(IsAInstruction)(each) || !is_computation(each) || moved.size() > most_steps)
      return first(each);
    if (const auto [known, is_new] = moved.try_emplace(each, first(each)); !is_new)
      return known->second;
    Values used = operands(each);
    bool has_moved = false;
    for (Value &part : used) {
      Value before = first(part);
      part = move(part);
      has_moved |= part != before;
    }
    if (has_moved) moved[each] = code.rebuild(each, used, type_of(each));
    return moved[each];
  };
  Value later = move(value);
  return later == first(value) || moved.size() > most_steps ? nullptr : later;
}

Values Lanes::operands_at(Value instruction, Value lane) {
  Values used = operands(instruction);
  for (Value &each : used) each = at(each, lane);
  return used;
}

void Lanes::compute(Value instruction) {
  const std::optional<Stride> stride = analysis.stride_of(instruction);
  Forms forms;
  if (stride) {
    Values used = operands(instruction);
    for (Value &each : used) {
      forms.holds = code.both(forms.holds, holds(each));
      each = first(each);
    }
    forms.first = analysis.uniformity.is_uniform(instruction)
                      ? code.insert_copy(instruction, used)
                      : code.rebuild(instruction, used, type_of(instruction));
    if (stride->is_exact) return define(instruction, forms);
    if (!GangAnalysis::is_linear(instruction))
      forms.holds = code.both(forms.holds, check_ends(instruction, forms.first, stride->step));
    if (!forms.holds) forms.holds = Code::number(code.i1, 1);
  }
  const auto in_general = [&] { return compute_all(instruction); };
  forms.all = stride && is_division(instruction)
                  ? code.choose(
                        forms.holds, [&] { return spread(forms.first, stride->step); }, in_general)
                  : in_general();
  define(instruction, forms);
}

Value Lanes::check_ends(Value instruction, Value first_result, int64_t step) {
  const LLVMOpcode opcode = opcode_of(instruction);
  Values used = operands(instruction);
  const auto run =
      std::ranges::find_if(used, [&](Value each) { return analysis.stride_of(each)->step != 0; });
  if (run == used.end()) return nullptr;
  if (opcode == LLVMSExt || opcode == LLVMZExt) return does_not_wrap(*run, opcode == LLVMSExt);
  // Around a wrap, these could give the right ends by chance.
  Value is_even = is_division(instruction) || opcode == LLVMCall
                      ? does_not_wrap(*run, is_signed(instruction))
                      : nullptr;
  for (Value &each : used) each = extrapolate(each, Code::number(code.i32, count - 1));
  Value last_result = code.rebuild(instruction, used, type_of(instruction));
  return code.both(is_even, code.compare(LLVMIntEQ, code.binary(LLVMSub, last_result, first_result),
                                         step * (count - 1)));
}

Value Lanes::compute_all(Value instruction) {
  const LLVMOpcode opcode = opcode_of(instruction);
  Type result = wide(type_of(instruction));
  Values used = operands(instruction);
  if (opcode == LLVMExtractValue) {
    const unsigned field = LLVM(GetIndices)(instruction)[0];
    if (!analysis.uniformity.is_uniform(used[0]))
      return LLVM(BuildExtractValue)(code.builder(), all(used[0]), field, "");
    return code.splat(LLVM(BuildExtractValue)(code.builder(), first(used[0]), field, ""), count);
  }
  const bool divides = is_division(instruction) && !LLVM(IsAConstantInt)(used[1]);
  if (divides && code.size_of(type_of(instruction)) > 4) return copy_for_each(instruction);

  if (opcode == LLVMCall) used.pop_back();
  for (size_t i = 0; i < used.size(); ++i) {
    const bool may_be_scalar = opcode == LLVMGetElementPtr || (opcode == LLVMSelect && i == 0);
    used[i] =
        may_be_scalar && analysis.uniformity.is_uniform(used[i]) ? first(used[i]) : all(used[i]);
  }
  if (!divides) {
    Value made = code.rebuild(instruction, used, result);
    return type_of(made) == result ? made : code.splat(made, count);
  }
  // Vectors of integers cannot be divided, but a double's quotient is near enough to be cut.
  Type real = wide(LLVM(DoubleTypeInContext)(code.context));
  const LLVMOpcode to_real = is_signed(instruction) ? LLVMSIToFP : LLVMUIToFP;
  Value quotient = code.cast(
      is_signed(instruction) ? LLVMFPToSI : LLVMFPToUI,
      code.binary(LLVMFDiv, code.cast(to_real, used[0], real), code.cast(to_real, used[1], real)),
      result);
  if (opcode == LLVMSDiv || opcode == LLVMUDiv) return quotient;
  return code.binary(LLVMSub, used[0], code.binary(LLVMMul, quotient, used[1]));
}

Value Lanes::scratch(Type element, size_t field) {
  Value &memory = scratches_[{element, field}];
  if (!memory) {
    memory = code.variable(wide(element));
    LLVM(SetAlignment)(memory, 32);
  }
  return memory;
}

Value Lanes::for_each(Type result, const std::function<Value(Value)> &body) {
  const bool is_struct = kind_of(result) == LLVMStructTypeKind;
  const std::vector<Type> fields = fields_of(result);
  // A vector packs the bits of an integer that does not fill its bytes.
  const auto stored = [&](Type field) {
    return kind_of(field) == LLVMIntegerTypeKind
               ? code.integer(static_cast<unsigned>(8 * code.size_of(field)))
               : field;
  };
  Label from[] = {code.here(), code.new_label()};
  Label top = from[1];
  code.jump(top);
  code.go_to_end(top);
  Value left = LLVM(BuildPhi)(code.builder(), mask_type(), "");
  Value lane = code.resize(
      code.intrinsic("llvm.cttz", {mask_type()}, {left, Code::number(code.i1, 1)}), code.i64);
  Value made = body(lane);
  for (unsigned i = 0; i < fields.size(); ++i) {
    Value field = is_struct ? LLVM(BuildExtractValue)(code.builder(), made, i, "") : made;
    Type type = stored(fields[i]);
    code.store(type == fields[i] ? field : code.resize(field, type),
               code.index(type, scratch(type, i), lane));
  }
  Value lanes[] = {active, code.binary(LLVMAnd, left, code.binary(LLVMSub, left, 1))};
  from[1] = code.here();
  LLVM(AddIncoming)(left, lanes, from, 2);
  Label after = code.new_label();
  code.branch(code.compare(LLVMIntNE, lanes[1], int64_t{0}), top, after);
  code.go_to_end(after);

  Value gathered = is_struct ? LLVM(GetPoison)(wide(result)) : nullptr;
  for (unsigned i = 0; i < fields.size(); ++i) {
    Type type = stored(fields[i]);
    Value field = code.load(wide(type), scratch(type, i), 32);
    if (type != fields[i]) field = code.resize(field, wide(fields[i]));
    gathered = is_struct ? LLVM(BuildInsertValue)(code.builder(), gathered, field, i, "") : field;
  }
  return gathered;
}

Value Lanes::copy_for_each(Value instruction) {
  return for_each(type_of(instruction), [&](Value lane) {
    return code.insert_copy(instruction, operands_at(instruction, lane));
  });
}

} // namespace ga::frontend::host
