#include "frontend/host/strides.hpp"

#include <algorithm>
#include <bit>

namespace ga::frontend::host {
namespace {

using host_image::Form;

/// Small enough that no product of two overflows.
constexpr int64_t longest_step = int64_t{1} << 24;

std::optional<int64_t> constant_operand(Value instruction) {
  Value value = operand(instruction, 1);
  if (!LLVM(IsAConstantInt)(value) || LLVM(GetIntTypeWidth)(type_of(value)) > 64) return {};
  return LLVM(ConstIntGetSExtValue)(value);
}

/// 0 for what is neither an integer of up to 64 bits nor an address.
unsigned bits_of(Value value) {
  Type type = type_of(value);
  if (kind_of(type) == LLVMPointerTypeKind) return 64;
  const unsigned bits = kind_of(type) == LLVMIntegerTypeKind ? LLVM(GetIntTypeWidth)(type) : 0;
  return bits <= 64 ? bits : 0;
}

bool is_extremum(Value instruction) {
  const std::string_view name = intrinsic_name(instruction);
  return name == "llvm.smin" || name == "llvm.smax" || name == "llvm.umin" || name == "llvm.umax";
}

} // namespace

bool is_division(Value instruction) {
  const LLVMOpcode opcode = opcode_of(instruction);
  return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

// What a loop carries round is first taken to keep its stride, until that is shown to be wrong.
GangAnalysis::GangAnalysis(const Code &code, const FlowGraph &graph, Form form)
    : graph(graph), form(form),
      lanes(form == Form::warps ? host_image::warp_size : Uniformity::row_size),
      uniformity(graph, form == Form::warps ? Uniformity::Group::warp : Uniformity::Group::row),
      code_(code) {
  for (bool changed = graph.is_reducible(); changed;) {
    changed = false;
    for (int node = 0; node < graph.size(); ++node)
      for (Value instruction : instructions(graph[node].block)) {
        if (uniformity.is_uniform(instruction)) continue;
        std::optional<Stride> found = find_stride(instruction);
        const auto [known, is_new] = strides_.try_emplace(instruction, found);
        if (!known->second || (found && found->step != known->second->step)) found.reset();
        changed |= is_new || known->second != found;
        known->second = found;
      }
  }
}

std::optional<Stride> GangAnalysis::stride_of(Value value) const {
  if (uniformity.is_uniform(value)) return Stride{0, true};
  const auto found = strides_.find(value);
  return found == strides_.end() ? std::nullopt : found->second;
}

bool GangAnalysis::is_linear(Value instruction) {
  switch (opcode_of(instruction)) {
  case LLVMZExt:
  case LLVMSExt:
  case LLVMAnd:
  case LLVMLShr:
  case LLVMAShr: return false;
  default: return !is_division(instruction) && !is_extremum(instruction);
  }
}

size_t GangAnalysis::lane_bytes(Value variable) const {
  const size_t align = LLVM(GetAlignment)(variable);
  const size_t size = code_.size_of(LLVM(GetAllocatedType)(variable)) *
                      LLVM(ConstIntGetZExtValue)(operand(variable, 0));
  return (size + align - 1) / align * align;
}

std::optional<Stride> GangAnalysis::common_stride(const Values &values) const {
  std::optional<Stride> common;
  for (Value value : values) {
    if (!uniformity.is_uniform(value) && !strides_.contains(value)) continue;
    const std::optional<Stride> own = stride_of(value);
    if (!own || (common && common->step != own->step)) return {};
    common = {own->step, own->is_exact && (!common || common->is_exact)};
  }
  return common;
}

std::optional<Stride> GangAnalysis::find_stride(Value instruction) const {
  const unsigned bits = bits_of(instruction);
  if (bits == 0) return {};
  if (callee_name(instruction) == "__ga_thread_idx")
    return Stride{is_constant(operand(instruction, 0), 0), form == Form::rows};
  if (const uint64_t modulus = modulus_of_thread_index(instruction);
      form == Form::rows && modulus != 0 && modulus % lanes == 0)
    return Stride{1, true};
  if (LLVM(IsAAllocaInst)(instruction))
    return Stride{static_cast<int64_t>(lane_bytes(instruction)), true};
  if (LLVM(IsAPHINode)(instruction))
    return uniformity.gathers_at(graph.node_of(instruction)) ? std::nullopt
                                                             : common_stride(operands(instruction));
  if (!is_computation(instruction)) return {};

  std::vector<int64_t> steps;
  bool is_exact = true;
  for (Value used : operands(instruction)) {
    const std::optional<Stride> stride = stride_of(used);
    if (!stride) return {};
    steps.push_back(stride->step);
    is_exact &= stride->is_exact;
  }
  if (std::ranges::all_of(steps, [](int64_t step) { return step == 0; }))
    return Stride{0, is_exact};
  const std::optional<int64_t> step = step_of(instruction, steps);
  // The lanes must span less than half of the type, or one could not tell that they have wrapped.
  if (!step || bits < 8 || std::abs(*step) > longest_step ||
      (bits < 32 && std::abs(*step) * lanes >= int64_t{1} << (bits - 1)))
    return {};
  return Stride{*step, is_exact && is_linear(instruction)};
}

std::optional<int64_t> GangAnalysis::step_of(Value instruction,
                                             const std::vector<int64_t> &steps) const {
  const auto only_if = [](bool holds, int64_t step) {
    return holds ? std::optional(step) : std::nullopt;
  };
  if (is_extremum(instruction)) return only_if(steps[0] == 0 || steps[1] == 0, steps[0] + steps[1]);
  const LLVMOpcode opcode = opcode_of(instruction);
  if (is_division(instruction)) {
    const std::optional<int64_t> divisor = constant_operand(instruction);
    return only_if(steps[0] == 1 && steps[1] == 0 && (!divisor || *divisor >= lanes),
                   opcode == LLVMURem || opcode == LLVMSRem);
  }
  switch (opcode) {
  case LLVMAdd: return steps[0] + steps[1];
  case LLVMSub: return steps[0] - steps[1];
  case LLVMTrunc:
  case LLVMZExt:
  case LLVMSExt:
  case LLVMFreeze:
  case LLVMAddrSpaceCast: return steps[0];
  case LLVMPtrToInt:
  case LLVMIntToPtr: return only_if(bits_of(operand(instruction, 0)) == 64, steps[0]);
  case LLVMSelect: return only_if(steps[0] == 0 && steps[1] == steps[2], steps[1]);
  case LLVMGetElementPtr: return step_of_address(instruction, steps);
  case LLVMMul:
  case LLVMShl:
  case LLVMLShr:
  case LLVMAShr:
  case LLVMAnd:
  case LLVMOr:
  case LLVMXor: return step_of_bits(instruction, steps[0]);
  default: return {};
  }
}

std::optional<int64_t> GangAnalysis::step_of_bits(Value instruction, int64_t step) const {
  const std::optional<int64_t> constant = constant_operand(instruction);
  if (!constant) return {};
  const auto bits = static_cast<uint64_t>(*constant);
  const auto span = static_cast<uint64_t>(std::abs(step)) * lanes;
  const int idle_bits = std::countr_zero(static_cast<uint64_t>(step));
  switch (opcode_of(instruction)) {
  case LLVMMul:
    if (*constant >= -longest_step && *constant <= longest_step) return step * *constant;
    break;
  case LLVMShl:
    if (bits < 24) return step * (int64_t{1} << bits);
    break;
  case LLVMLShr:
  case LLVMAShr:
    if (bits >= bits_of(instruction)) break;
    if (*constant <= idle_bits) return step >> bits;
    if (span <= uint64_t{1} << bits) return 0;
    break;
  case LLVMAnd: {
    const int low = std::countr_zero(bits);
    if (bits == 0 || span <= uint64_t{1} << low) return 0;
    const int high = low + std::countr_one(bits >> low);
    if (low <= idle_bits && (high == 64 || (bits >> high == 0 && span <= uint64_t{1} << high)))
      return step;
    break;
  }
  case LLVMOr:
  case LLVMXor:
    if (bits >> idle_bits == 0) return step;
    if (opcode_of(instruction) == LLVMXor && *constant == -1) return -step;
    break;
  default: break;
  }
  return {};
}

std::optional<int64_t> GangAnalysis::step_of_address(Value instruction,
                                                     const std::vector<int64_t> &steps) const {
  int64_t step = steps[0];
  Type type = LLVM(GetGEPSourceElementType)(instruction);
  for (unsigned i = 1; i < steps.size(); ++i) {
    Value index = operand(instruction, i);
    if (i > 1 && kind_of(type) == LLVMStructTypeKind)
      type = LLVM(StructGetTypeAtIndex)(type,
                                        static_cast<unsigned>(LLVM(ConstIntGetZExtValue)(index)));
    else if (i > 1)
      type = LLVM(GetElementType)(type);
    if (steps[i] == 0) continue;
    if (bits_of(index) != 64 || code_.size_of(type) > longest_step) return {};
    step += steps[i] * static_cast<int64_t>(code_.size_of(type));
  }
  return step;
}

} // namespace ga::frontend::host
