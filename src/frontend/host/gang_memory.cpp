#include "frontend/host/gang_memory.hpp"

#include "frontend/clang.hpp"
#include "frontend/host/shared_memory.hpp"

#include <algorithm>

namespace ga::frontend::host {
namespace {

/// A load, or a store of `data`.
class Transfer {
public:
  Transfer(Lanes &lanes, Value instruction, Value address, Value data)
      : lanes_(lanes), code_(lanes.code), instruction_(instruction), address_(address), data_(data),
        type_(type_of(data ? data : instruction)),
        alignment_(std::min<unsigned>(LLVM(GetAlignment)(instruction), code_.size_of(type_))) {}

  Value write(bool unrolls) {
    const auto in_a_loop = [&] { return lanes_.copy_for_each(instruction_); };
    const auto or_in_a_loop = [&](Value condition, Value (Transfer::*way)()) {
      return code_.choose(
          condition, [&] { return (this->*way)(); }, in_a_loop);
    };
    Value holds = lanes_.holds(address_);
    const Access access = access_of(code_, lanes_.analysis, instruction_);
    if (access == Access::same) return or_in_a_loop(holds, &Transfer::once);
    Value is_whole =
        !data_ && idle_lanes_may_touch() ? holds : code_.both(holds, lanes_.all_are_active());
    if (access == Access::scattered)
      return unrolls ? or_in_a_loop(is_whole, &Transfer::unrolled) : in_a_loop();
    // Without AVX2 a masked access is no instruction, and with it only one of words.
    const bool can_mask =
        idle_lanes_may_touch() ? data_ != nullptr : lanes_.has_avx2 && code_.size_of(type_) >= 4;
    if (!can_mask) return or_in_a_loop(is_whole, &Transfer::whole);
    return code_.choose(
        is_whole, [&] { return whole(); }, [&] { return or_in_a_loop(holds, &Transfer::masked); });
  }

private:
  /// No other core has the block's shared memory, which has margins.
  bool idle_lanes_may_touch() const {
    const std::optional<Stride> stride = lanes_.analysis.stride_of(address_);
    return stride && is_in_shared_memory(address_) &&
           (std::abs(stride->step) + 1) * lanes_.count <= int64_t{host_image::shared_margin};
  }

  /// Of several stores to one place, the last lane's stays.
  Value once() {
    Value at = lanes_.first(address_);
    if (!data_) return code_.splat(code_.insert_copy(instruction_, {at}), lanes_.count);
    Value idle_at_end = code_.intrinsic("llvm.ctlz", {lanes_.mask_type()},
                                        {lanes_.active, Code::number(code_.i1, 1)});
    Value last = code_.binary(LLVMXor, idle_at_end, lanes_.count - 1);
    code_.insert_copy(instruction_, {lanes_.at(data_, last), at});
    return nullptr;
  }

  /// A tile's rows are far apart, so the processor does not see where the next blocks go on.
  void fetch_ahead() {
    constexpr size_t two_lines = 128;
    constexpr int64_t blocks_ahead = 2;
    if (is_in_shared_memory(address_)) return;
    const FlowGraph &graph = lanes_.analysis.graph;
    const int node = graph.node_of(instruction_);
    const bool runs_once = node != FlowGraph::none && graph[node].loop == FlowGraph::none;
    Value at = runs_once ? lanes_.first_in_later_block(address_, blocks_ahead) : nullptr;
    if (!at) at = code_.offset(lanes_.first(address_), two_lines);
    const auto option = [&](int value) { return Code::number(code_.i32, value); };
    code_.intrinsic("llvm.prefetch", {type_of(at)}, {at, option(0), option(3), option(1)});
  }

  Value whole() {
    fetch_ahead();
    if (!data_) return code_.load(lanes_.wide(type_), lanes_.first(address_), alignment_);
    code_.store(lanes_.all(data_), lanes_.first(address_), alignment_);
    return nullptr;
  }

  Value masked() {
    Type wide = lanes_.wide(type_);
    Value at = lanes_.first(address_);
    Values arguments{at, lanes_.conditions_of(lanes_.active)};
    if (idle_lanes_may_touch()) {
      Value old = code_.load(wide, at, alignment_);
      code_.store(code_.select(arguments[1], lanes_.all(data_), old), at, alignment_);
      return nullptr;
    }
    if (clang().version < 22)
      arguments.insert(arguments.begin() + 1, Code::number(code_.i32, alignment_));
    if (!data_) {
      arguments.push_back(LLVM(ConstNull)(wide));
      return code_.intrinsic("llvm.masked.load", {wide, type_of(at)}, arguments);
    }
    arguments.insert(arguments.begin(), lanes_.all(data_));
    code_.intrinsic("llvm.masked.store", {wide, type_of(at)}, arguments);
    return nullptr;
  }

  Value unrolled() {
    const bool has_stride = lanes_.analysis.stride_of(address_).has_value();
    Value vector = data_ ? lanes_.all(data_) : LLVM(GetPoison)(lanes_.wide(type_));
    for (unsigned index = 0; index < lanes_.count; ++index) {
      Value lane = Code::number(code_.i32, index);
      Value at = has_stride ? lanes_.extrapolate(address_, lane) : lanes_.at(address_, lane);
      if (data_)
        code_.insert_copy(instruction_, {code_.element(vector, lane), at});
      else
        vector = code_.with_element(vector, index, code_.insert_copy(instruction_, {at}));
    }
    return data_ ? nullptr : vector;
  }

  Lanes &lanes_;
  Code &code_;
  Value instruction_, address_, data_;
  Type type_;
  unsigned alignment_; ///< Lane 0 may be idle, and then its address has no more than an element's.
};

/// Null for an operation that CUDA does not have.
Value combine(Code &code, LLVMAtomicRMWBinOp operation, Value old, Value given) {
  const auto extremum = [&](const char *name) {
    return code.intrinsic(name, {type_of(old)}, {old, given});
  };
  switch (operation) {
  case LLVMAtomicRMWBinOpXchg: return given;
  case LLVMAtomicRMWBinOpAdd: return code.binary(LLVMAdd, old, given);
  case LLVMAtomicRMWBinOpSub: return code.binary(LLVMSub, old, given);
  case LLVMAtomicRMWBinOpAnd: return code.binary(LLVMAnd, old, given);
  case LLVMAtomicRMWBinOpOr: return code.binary(LLVMOr, old, given);
  case LLVMAtomicRMWBinOpXor: return code.binary(LLVMXor, old, given);
  case LLVMAtomicRMWBinOpFAdd: return code.binary(LLVMFAdd, old, given);
  case LLVMAtomicRMWBinOpMax: return extremum("llvm.smax");
  case LLVMAtomicRMWBinOpMin: return extremum("llvm.smin");
  case LLVMAtomicRMWBinOpUMax: return extremum("llvm.umax");
  case LLVMAtomicRMWBinOpUMin: return extremum("llvm.umin");
  default: return nullptr;
  }
}

/// One core has all of a block's shared memory, so there it needs no lock.
Value update(Code &code, Value atomic, bool is_shared, Value address, Value given) {
  if (is_shared) {
    Value old = code.load(type_of(given), address);
    if (Value updated = combine(code, LLVM(GetAtomicRMWBinOp)(atomic), old, given)) {
      code.store(updated, address);
      return old;
    }
  }
  return code.insert_copy(atomic, {address, given});
}

Value sum_of_active(Lanes &lanes, Value atomic) {
  Code &code = lanes.code;
  Type type = type_of(atomic);
  Value zero =
      kind_of(type) == LLVMIntegerTypeKind ? Code::number(type, 0) : LLVM(ConstReal)(type, -0.0);
  Value terms = code.select(lanes.conditions_of(lanes.active), lanes.all(operand(atomic, 1)),
                            code.splat(zero, lanes.count));
  for (unsigned half = lanes.count / 2; half > 0; half /= 2)
    terms = combine(code, LLVM(GetAtomicRMWBinOp)(atomic), code.slice(terms, 0, half),
                    code.slice(terms, half, half));
  return code.element(terms, Code::number(code.i32, 0));
}

} // namespace

Access access_of(const Code &code, const GangAnalysis &analysis, Value instruction) {
  const bool stores = LLVM(IsAStoreInst)(instruction);
  const std::optional<Stride> stride = analysis.stride_of(operand(instruction, stores));
  if (stride && stride->step == 0) return Access::same;
  Type type = type_of(stores ? operand(instruction, 0) : instruction);
  const size_t size = code.size_of(type);
  // A vector packs the bits of an integer that does not fill its bytes.
  const bool has_padding =
      kind_of(type) == LLVMIntegerTypeKind && LLVM(GetIntTypeWidth)(type) != 8 * size;
  return stride && stride->step == static_cast<int64_t>(size) && size <= 8 && !has_padding &&
                 LLVM(GetOrdering)(instruction) == LLVMAtomicOrderingNotAtomic
             ? Access::adjacent
             : Access::scattered;
}

Value load_lanes(Lanes &lanes, Value load, bool unrolls) {
  return Transfer(lanes, load, operand(load, 0), nullptr).write(unrolls);
}

void store_lanes(Lanes &lanes, Value store, bool unrolls) {
  Transfer(lanes, store, operand(store, 1), operand(store, 0)).write(unrolls);
}

Value update_lanes(Lanes &lanes, Value atomic) {
  Value address = operand(atomic, 0);
  const bool is_shared = is_in_shared_memory(address);
  const LLVMAtomicRMWBinOp operation = LLVM(GetAtomicRMWBinOp)(atomic);
  const bool is_used = LLVM(GetFirstUse)(atomic) != nullptr;
  if (!is_used && lanes.analysis.uniformity.is_uniform(address) &&
      (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpFAdd)) {
    update(lanes.code, atomic, is_shared, lanes.first(address), sum_of_active(lanes, atomic));
    return nullptr;
  }
  return lanes.for_each(is_used ? type_of(atomic) : lanes.code.nothing, [&](Value lane) {
    const Values used = lanes.operands_at(atomic, lane);
    return update(lanes.code, atomic, is_shared, used[0], used[1]);
  });
}

} // namespace ga::frontend::host
