#include "frontend/host/gang.hpp"

#include "frontend/host/arithmetic.hpp"
#include "frontend/host/entry.hpp"
#include "frontend/host/form.hpp"
#include "frontend/host/gang_flow.hpp"
#include "frontend/host/gang_memory.hpp"
#include "frontend/host/gang_warps.hpp"
#include "frontend/host/latecomers.hpp"
#include "frontend/host/resumption.hpp"
#include "frontend/host/survey.hpp"

#include <algorithm>

namespace ga::frontend::host {
namespace {

using host_image::Block;
using host_image::Form;
using host_image::Gang;

/// Those of a gang's function. `counts` has two words: the sum of the predicates at the barrier
/// that gangs are coming to, and that at the last.
enum Parameter : unsigned { block_at, arguments_at, gang_at, frame_at, counts_at, parameter_count };

/// The function returns the number of the site where the gang waits, or 0 at the kernel's end.
class GangWriter {
public:
  GangWriter(Code &code, const GangAnalysis &analysis, bool has_avx2)
      : code_(code), analysis_(analysis), lanes_(code, analysis, has_avx2),
        unrolled_(accesses_to_unroll(code, analysis)) {}

  void write(Value kernel, const Arguments &arguments) {
    function = code_.new_function("gang", code_.i32, std::vector(parameter_count, code_.pointer));
    const Values values = arguments.read(code_, given(arguments_at));
    for (unsigned i = 0; i < values.size(); ++i)
      lanes_.define(LLVM(GetParam)(kernel, i), {.first = values[i]});
    lanes_.active = entering_ =
        code_.resize(field(code_.i32, gang_at, offsetof(Gang, lanes)), lanes_.mask_type());
    for (int node = 0; node < analysis_.graph.size() && !missing_; ++node)
      if (analysis_.uniformity.leader(node) != 0 && has_barrier(analysis_.graph[node].block)) {
        code_.store(Code::number(lanes_.mask_type(), 0),
                    missing_ = code_.variable(lanes_.mask_type()));
        missed_site_ = code_.variable(code_.pointer);
      }
    Latecomers latecomers(lanes_);
    write_flow(lanes_, [&](Value instruction) {
      latecomers.watch(instruction);
      widen(instruction);
    });
    LLVM(BuildRet)(code_.builder(), Code::number(code_.i32, 0));
    bind_to_block(code_, function, given(block_at));
  }

  Value given(Parameter parameter) const { return LLVM(GetParam)(function, parameter); }

  Value function = nullptr;
  Frame frame;
  Values sites; ///< They are numbered from 1.

private:
  Value field(Type type, Parameter record, size_t offset) {
    return code_.load_fixed(type, code_.offset(given(record), offset));
  }

  void widen(Value instruction) {
    if (is_hint(instruction) || write_warp_operation(lanes_, instruction)) return;
    if (is_barrier(instruction)) return write_barrier(instruction);
    if (callee_name(instruction) == "__ga_thread_idx") return write_thread_index(instruction);
    const LLVMOpcode opcode = opcode_of(instruction);
    if (analysis_.uniformity.is_uniform(instruction) || is_computation(instruction) ||
        opcode == LLVMExtractValue)
      return lanes_.compute(instruction);
    const auto define = [&](Value all) { lanes_.define(instruction, {.all = all}); };
    switch (opcode) {
    case LLVMAlloca: return write_variable(instruction);
    case LLVMLoad: return define(load_lanes(lanes_, instruction, unrolled_.contains(instruction)));
    case LLVMStore: return store_lanes(lanes_, instruction, unrolled_.contains(instruction));
    case LLVMAtomicRMW: return define(update_lanes(lanes_, instruction));
    default: break;
    }
    Value all = is_math_function(callee_name(instruction)) ? vector_math(instruction) : nullptr;
    define(all ? all : lanes_.copy_for_each(instruction));
  }

  /// The functions are slow on some of what an idle lane might hold.
  Value vector_math(Value call) {
    Values arguments = operands(call);
    arguments.pop_back();
    if (type_of(arguments.back()) != type_of(call)) return nullptr;
    for (Value &argument : arguments)
      argument = code_.select(lanes_.conditions_of(lanes_.active), lanes_.all(argument),
                              code_.splat(LLVM(ConstReal)(type_of(call), 1), lanes_.count));
    return call_vector_math(code_, callee_name(call), arguments, lanes_.has_avx2);
  }

  void write_variable(Value variable) {
    const size_t place =
        frame.add(analysis_.lane_bytes(variable) * lanes_.count, LLVM(GetAlignment)(variable));
    lanes_.define(variable, {.first = code_.offset(given(frame_at), place)});
  }

  void write_thread_index(Value call) {
    const size_t d = LLVM(ConstIntGetZExtValue)(operand(call, 0));
    Lanes::Forms forms;
    // With its bits known, LLVM drops most checks that an index does not wrap.
    forms.first = code_.binary(
        LLVMAnd, field(code_.i32, gang_at, offsetof(Gang, first_thread) + d * sizeof(uint32_t)),
        host_image::most_threads - (d == 0 ? lanes_.count : 1));
    if (analysis_.form == Form::warps) {
      forms.holds = code_.compare(
          LLVMIntNE, field(code_.i32, block_at, offsetof(Block, warps_lie_along_x)), int64_t{0});
      forms.all = field(lanes_.wide(code_.i32), gang_at,
                        offsetof(Gang, threads) + d * sizeof(Gang::threads[0]));
    } else {
      // Only a dead end needs this.
      forms.all = lanes_.spread(forms.first, d == 0);
    }
    lanes_.define(call, forms);
  }

  /// A lane that goes round a barrier must return before it comes to another.
  void check_arrivals(Value site) {
    const auto any = [&](Value mask) { return code_.compare(LLVMIntNE, mask, int64_t{0}); };
    Value missing = code_.load(lanes_.mask_type(), missing_);
    Value missed_site = code_.load(code_.pointer, missed_site_);
    code_.stop_if(any(code_.binary(LLVMAnd, missing, lanes_.active)), "__ga_cpu_missed_barrier",
                  {missed_site, site});
    Value absent = code_.binary(LLVMXor, entering_, lanes_.active);
    code_.store(code_.select(code_.compare(LLVMIntEQ, absent, missing), missed_site, site),
                missed_site_);
    code_.store(absent, missing_);
  }

  void write_barrier(Value call) {
    Value site = operand(call, 0);
    if (missing_) check_arrivals(site);
    const bool counts = LLVM(GetFirstUse)(call) != nullptr;
    if (!is_constant(operand(call, 1), 0)) {
      Value votes =
          lanes_.active_where(code_.compare(LLVMIntNE, lanes_.all(operand(call, 1)), int64_t{0}));
      Value own = code_.resize(code_.intrinsic("llvm.ctpop", {type_of(votes)}, {votes}), code_.i32);
      code_.store(code_.binary(LLVMAdd, code_.load(code_.i32, given(counts_at)), own),
                  given(counts_at));
    }
    if (std::ranges::find(sites, site) == sites.end()) sites.push_back(site);
    code_.call(suspension, code_.nothing,
               {Code::number(code_.i32, std::ranges::find(sites, site) - sites.begin() + 1)});
    if (counts)
      lanes_.define_as_same(
          call, code_.load(code_.i32, code_.offset(given(counts_at), sizeof(uint32_t))));
  }

  Code &code_;
  const GangAnalysis &analysis_;
  Lanes lanes_;
  std::unordered_set<Value> unrolled_;
  Value entering_ = nullptr;
  /// Variables, if some lanes may go round a barrier: those that have, and its site.
  Value missing_ = nullptr;
  Value missed_site_ = nullptr;
};

class BlockWriter {
public:
  /// The code is in the entry.
  BlockWriter(Code &code, Value entry, const GangWriter &gang)
      : code_(code), entry_(entry), gang_(gang),
        count_(code.resize(field(code.i32, offsetof(Block, gang_count)), code.i64)),
        gangs_(field(code.pointer, offsetof(Block, gangs))),
        frames_(field(code.pointer, offsetof(Block, frames))),
        counts_(code.variable(LLVM(ArrayType)(code.i32, 2))) {}

  void write() {
    if (gang_.sites.empty())
      code_.repeat(count_, [&](Value index) { run(index, frames_); });
    else
      write_rounds();
    LLVM(BuildRetVoid)(code_.builder());
  }

private:
  Value field(Type type, size_t offset) {
    return code_.load_fixed(type, code_.offset(LLVM(GetParam)(entry_, 0), offset));
  }

  Value frame_of(Value index) {
    return code_.offset(frames_,
                        code_.binary(LLVMMul, index, static_cast<int64_t>(gang_.frame.size())));
  }

  Value run(Value index, Value frame) {
    Value gang = code_.offset(gangs_, code_.binary(LLVMMul, index, int64_t{sizeof(Gang)}));
    return code_.call(gang_.function,
                      {LLVM(GetParam)(entry_, 0), LLVM(GetParam)(entry_, 1), gang, frame, counts_});
  }

  /// In a round each gang goes as far as a barrier, which must be the same for all, or to its end.
  void write_rounds() {
    Type word = code_.i32;
    Value zero = Code::number(word, 0);
    code_.repeat(count_, [&](Value index) { code_.store(zero, frame_of(index)); });
    code_.store(zero, counts_);
    Label round = code_.new_label();
    code_.jump(round);
    code_.go_to_end(round);
    code_.store(code_.load(word, counts_), code_.offset(counts_, sizeof(uint32_t)));
    code_.store(zero, counts_);

    // As indices into the sites, so that a gang which has ended has -1.
    Value lowest = code_.variable(word);
    Value highest = code_.variable(word);
    for (Value bound : {lowest, highest}) code_.store(Code::number(word, -1), bound);
    code_.repeat(count_, [&](Value index) {
      Value site = code_.binary(LLVMSub, run(index, frame_of(index)), 1);
      code_.store(code_.intrinsic("llvm.umin", {word}, {code_.load(word, lowest), site}), lowest);
      code_.store(code_.intrinsic("llvm.smax", {word}, {code_.load(word, highest), site}), highest);
    });
    lowest = code_.load(word, lowest);
    highest = code_.load(word, highest);
    code_.when(code_.compare(LLVMIntNE, lowest, highest), [&] {
      code_.stop_if(Code::number(code_.i1, 1), "__ga_cpu_missed_barrier",
                    {site_at(lowest), site_at(highest)});
    });
    Label end = code_.new_label();
    code_.branch(code_.compare(LLVMIntEQ, highest, -1), end, round);
    code_.go_to_end(end);
  }

  Value site_at(Value index) {
    Value site = gang_.sites[0];
    for (size_t i = 1; i < gang_.sites.size(); ++i)
      site = code_.select(code_.compare(LLVMIntEQ, index, static_cast<int64_t>(i)), gang_.sites[i],
                          site);
    return site;
  }

  Code &code_;
  Value entry_;
  const GangWriter &gang_;
  Value count_, gangs_, frames_, counts_;
};

} // namespace

GangEntry gang_entry(Code &code, const Machine &machine, const GangAnalysis &analysis,
                     const Arguments &arguments) {
  Value kernel = LLVM(GetBasicBlockParent)(analysis.graph[0].block);
  GangWriter gang(code, analysis, machine.has_avx2());
  gang.write(kernel, arguments);
  machine.run({gang.function}, "sroa,early-cse,adce,instcombine,jump-threading,simplifycfg");
  if (!gang.sites.empty())
    split_at_barriers(code, gang.function, gang.given(frame_at), gang.given(gang_at), gang.frame);
  add_attribute(gang.function, "alwaysinline");
  Value entry = new_entry(code, kernel, arguments);
  BlockWriter(code, entry, gang).write();
  return {entry, gang.frame.size()};
}

} // namespace ga::frontend::host
