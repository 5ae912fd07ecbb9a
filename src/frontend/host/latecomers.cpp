#include "frontend/host/latecomers.hpp"

#include "frontend/host/sites.hpp"
#include "frontend/host/survey.hpp"

#include <algorithm>
#include <utility>

namespace ga::frontend::host {

Latecomers::Latecomers(Lanes &lanes) : lanes_(lanes), code_(lanes.code), existing_(lanes.active) {
  const GangAnalysis &analysis = lanes.analysis;
  for (int node = 0; node < analysis.graph.size() && !ahead_; ++node)
    if (analysis.uniformity.leader(node) != 0 &&
        std::ranges::any_of(instructions(analysis.graph[node].block), is_warp_exchange)) {
      ahead_ = code_.variable(code_.i32);
      for (Value &variable : absent_) variable = code_.variable(code_.i32);
      forget();
    }
}

void Latecomers::watch(Value instruction) {
  if (!ahead_) return;
  if (is_barrier(instruction)) return forget();
  if (!is_warp_exchange(instruction)) return;
  const std::string_view name = callee_name(instruction);
  const Kind kind = name == "__ga_shuffle" ? shuffle : name == "__ga_ballot" ? vote : sync;
  Label block = LLVM(GetInstructionParent)(instruction);
  const std::tuple call(block, operand(instruction, 0), kind);
  if (std::exchange(last_, call) == call) return;
  check(instruction, kind);
  if (!lanes_.analysis.uniformity.all_reach(block)) note_absent(instruction, kind);
}

void Latecomers::check(Value call, Kind kind) {
  const auto any = [&](Value bits) { return code_.compare(LLVMIntNE, bits, int64_t{0}); };
  Value mask = operand(call, 0);
  Value ahead = read(ahead_);
  // The lanes whose mask names one that has gone ahead.
  Value seeking = lanes_.analysis.uniformity.is_uniform(mask)
                      ? code_.select(any(code_.binary(LLVMAnd, named_by(mask), ahead)),
                                     lanes_.active, Code::number(code_.i32, 0))
                      : lanes_.active_where(any(code_.binary(LLVMAnd, lanes_.all(mask),
                                                             code_.splat(ahead, lanes_.count))));
  Value is_late = any(code_.binary(LLVMAnd, seeking, read(absent_[kind])));
  // __syncwarp gives no value, so all is well if those that went ahead are here too.
  if (kind == sync)
    is_late =
        code_.both(is_late, any(code_.binary(LLVMAnd, code_.binary(LLVMAnd, named_by(mask), ahead),
                                             code_.binary(LLVMXor, lanes_.active, -1))));
  code_.stop_if(is_late, "__ga_cpu_late_lanes", {site_of_exchange(code_, call)});
  // Lanes that wait at a call of another kind will not come, and fibers too go on without them.
  Value others = code_.binary(LLVMXor, seeking, -1);
  for (Value variable : absent_)
    code_.store(code_.binary(LLVMAnd, read(variable), others), variable);
}

void Latecomers::note_absent(Value call, Kind kind) {
  Value absent = code_.binary(LLVMAnd, named_by(operand(call, 0)),
                              code_.binary(LLVMXor, existing_, lanes_.active));
  code_.store(code_.binary(LLVMOr, read(absent_[kind]), absent), absent_[kind]);
  Value ahead = read(ahead_);
  code_.store(code_.select(code_.compare(LLVMIntEQ, absent, int64_t{0}), ahead,
                           code_.binary(LLVMOr, ahead, lanes_.active)),
              ahead_);
}

void Latecomers::forget() {
  for (Value variable : absent_) code_.store(Code::number(code_.i32, 0), variable);
  code_.store(Code::number(code_.i32, 0), ahead_);
  last_ = {};
}

/// The lanes that any active lane's mask names.
Value Latecomers::named_by(Value mask) {
  if (lanes_.analysis.uniformity.is_uniform(mask)) return lanes_.first(mask);
  Type type = lanes_.wide(code_.i32);
  return code_.intrinsic(
      "llvm.vector.reduce.or", {type},
      {code_.select(lanes_.conditions_of(lanes_.active), lanes_.all(mask), LLVM(ConstNull)(type))});
}

Value Latecomers::read(Value variable) { return code_.load(code_.i32, variable); }

} // namespace ga::frontend::host
