#include "frontend/host/form.hpp"

#include "frontend/host/arithmetic.hpp"
#include "frontend/host/gang_memory.hpp"
#include "frontend/host/survey.hpp"

#include <algorithm>
#include <cmath>

namespace ga::frontend::host {
namespace {

bool fits_a_lane(Type type) {
  switch (kind_of(type)) {
  case LLVMVoidTypeKind:
  case LLVMLabelTypeKind:
  case LLVMIntegerTypeKind:
  case LLVMHalfTypeKind:
  case LLVMFloatTypeKind:
  case LLVMDoubleTypeKind:
  case LLVMPointerTypeKind: return true;
  default: return false;
  }
}

bool can_widen(Value instruction) {
  const auto fits = [](Value value) { return fits_a_lane(type_of(value)); };
  switch (opcode_of(instruction)) {
  case LLVMExtractValue: return fits(instruction) && LLVM(GetNumIndices)(instruction) == 1;
  case LLVMAtomicCmpXchg: return true;
  case LLVMSwitch:
  case LLVMIndirectBr: return false;
  default:
    return (fits(instruction) || intrinsic_name(instruction).ends_with(".with.overflow")) &&
           std::ranges::all_of(operands(instruction), fits);
  }
}

bool is_scattered(const Code &code, const GangAnalysis &analysis, Value instruction) {
  return (LLVM(IsALoadInst)(instruction) || LLVM(IsAStoreInst)(instruction)) &&
         access_of(code, analysis, instruction) == Access::scattered;
}

/// The instructions that it takes for each thread, in a plain loop and in a gang.
std::pair<double, double> costs_of(const Code &code, const GangAnalysis &analysis,
                                   Value instruction) {
  const double share = 1.0 / analysis.lanes;
  if (LLVM(IsAPHINode)(instruction) || LLVM(IsAGetElementPtrInst)(instruction) ||
      is_hint(instruction))
    return {0, 0};
  if (analysis.uniformity.is_uniform(instruction))
    return {analysis.graph[analysis.graph.node_of(instruction)].loop == FlowGraph::none ? 0 : 0.5,
            share};
  if (is_math_function(callee_name(instruction))) return {20, 4};
  if (is_scattered(code, analysis, instruction)) {
    // A thread that walks through its own stretch of memory can use vectors there.
    return {1, 3};
  }
  if (analysis.stride_of(instruction)) return {0.5, 2 * share};
  if (is_computation(instruction) || LLVM(IsALoadInst)(instruction) ||
      LLVM(IsAStoreInst)(instruction))
    return {1, 3 * share};
  return LLVM(IsATerminatorInst)(instruction) ? std::pair(1.0, 8 * share) : std::pair(2.0, 5.0);
}

} // namespace

bool is_hint(Value instruction) {
  const std::string_view name = callee_name(instruction);
  return name.starts_with("llvm.lifetime.") || name.starts_with("llvm.invariant.") ||
         name.starts_with("llvm.dbg.") || name == "llvm.assume" ||
         name == "llvm.experimental.noalias.scope.decl";
}

bool can_widen(const GangAnalysis &analysis) {
  const FlowGraph &graph = analysis.graph;
  for (int node = 0; node < graph.size(); ++node)
    if (graph.is_header(node) && !graph[node].follows_parent) return false;
  return std::ranges::all_of(instructions(LLVM(GetBasicBlockParent)(graph[0].block)),
                             [&](Value instruction) {
                               if (is_barrier(instruction))
                                 return LLVM(IsAConstant)(operand(instruction, 0)) != nullptr;
                               return is_hint(instruction) || can_widen(instruction) ||
                                      (analysis.uniformity.is_uniform(instruction) &&
                                       !LLVM(IsATerminatorInst)(instruction));
                             });
}

bool gangs_are_faster(const Code &code, const GangAnalysis &analysis) {
  constexpr double rounds_of_a_loop = 16;
  const Values body = instructions(LLVM(GetBasicBlockParent)(analysis.graph[0].block));
  // Its loops are then its only source of vectors.
  if (std::ranges::none_of(body, [](Value instruction) {
        return callee_name(instruction) == "__ga_thread_idx" &&
               is_constant(operand(instruction, 0), 0);
      }))
    return false;
  double in_loop = 0;
  double in_gangs = 0;
  for (int node = 0; node < analysis.graph.size(); ++node) {
    const double weight = std::pow(rounds_of_a_loop, analysis.graph.depth(node));
    for (Value instruction : instructions(analysis.graph[node].block)) {
      const auto [alone, together] = costs_of(code, analysis, instruction);
      in_loop += weight * alone;
      in_gangs += weight * together;
    }
  }
  return in_gangs < 0.75 * in_loop;
}

std::unordered_set<Value> accesses_to_unroll(const Code &code, const GangAnalysis &analysis) {
  constexpr size_t most_lanes = 384;
  const FlowGraph &graph = analysis.graph;
  Values scattered;
  for (int node = 0; node < graph.size(); ++node)
    for (Value instruction : instructions(graph[node].block))
      if (is_scattered(code, analysis, instruction)) scattered.push_back(instruction);
  std::ranges::stable_sort(scattered, std::greater(),
                           [&](Value access) { return graph.depth(graph.node_of(access)); });
  scattered.resize(std::min(scattered.size(), most_lanes / analysis.lanes));
  return {scattered.begin(), scattered.end()};
}

} // namespace ga::frontend::host
