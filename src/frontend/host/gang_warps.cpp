#include "frontend/host/gang_warps.hpp"

namespace ga::frontend::host {
namespace {

/// AVX2 permutes within a register, so each quarter of the result is chosen from four tries.
Value permute_by_quarters(Code &code, Value values, Value sources) {
  constexpr unsigned quarter = 8;
  Value result = LLVM(GetPoison)(type_of(values));
  for (unsigned first = 0; first < host_image::warp_size; first += quarter) {
    Value wanted = code.slice(sources, first, quarter);
    const auto from = [&](unsigned part) {
      return code.intrinsic("llvm.x86.avx2.permd", {},
                            {code.slice(values, part * quarter, quarter), wanted});
    };
    const auto has_bit = [&](int64_t bit) {
      return code.compare(LLVMIntSLT, code.binary(LLVMShl, wanted, 31 - bit), int64_t{0});
    };
    Value low = code.select(has_bit(3), from(1), from(0));
    Value high = code.select(has_bit(3), from(3), from(2));
    result = code.with_slice(result, first, code.select(has_bit(4), high, low));
  }
  return result;
}

/// A lane that takes no part gives 0.
Value shuffle_lanes(Lanes &lanes, Value call) {
  Code &code = lanes.code;
  Value source = operand(call, 2);
  Value values = code.freeze(lanes.all(operand(call, 1)));
  values = code.select(lanes.conditions_of(lanes.active), values, LLVM(ConstNull)(type_of(values)));
  const auto in_range = [&](Value lane) { return code.binary(LLVMAnd, lane, lanes.count - 1); };
  if (lanes.analysis.uniformity.is_uniform(source))
    return code.splat(code.element(values, in_range(lanes.first(source))), lanes.count);
  if (lanes.has_avx2) return permute_by_quarters(code, values, code.freeze(lanes.all(source)));
  return lanes.for_each(
      code.i32, [&](Value lane) { return code.element(values, in_range(lanes.at(source, lane))); });
}

} // namespace

bool write_warp_operation(Lanes &lanes, Value instruction) {
  Code &code = lanes.code;
  const std::string_view name = callee_name(instruction);
  if (name == "__ga_active_mask") {
    lanes.define_as_same(instruction, lanes.active);
  } else if (name == "__ga_shuffle") {
    lanes.define(instruction, {.all = shuffle_lanes(lanes, instruction)});
  } else if (name == "__ga_ballot") {
    Value mask = operand(instruction, 0);
    Value votes =
        lanes.active_where(code.compare(LLVMIntNE, lanes.all(operand(instruction, 1)), int64_t{0}));
    if (lanes.analysis.uniformity.is_uniform(mask))
      lanes.define_as_same(instruction, code.binary(LLVMAnd, votes, lanes.first(mask)));
    else
      lanes.define(instruction,
                   {.all = code.binary(LLVMAnd, code.splat(votes, lanes.count), lanes.all(mask))});
  } else {
    return name == "__ga_sync_warp";
  }
  return true;
}

} // namespace ga::frontend::host
