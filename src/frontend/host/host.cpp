#include "frontend/host/host.hpp"

#include "frontend/device_code.hpp"
#include "frontend/host/arithmetic.hpp"
#include "frontend/host/debugging.hpp"
#include "frontend/host/entry.hpp"
#include "frontend/host/fibers.hpp"
#include "frontend/host/form.hpp"
#include "frontend/host/gang.hpp"
#include "frontend/host/preparation.hpp"
#include "frontend/host/reuse.hpp"
#include "frontend/host/shared_memory.hpp"
#include "frontend/host/sites.hpp"
#include "frontend/host/survey.hpp"

#include <algorithm>

namespace ga::frontend {
namespace host {
namespace {

using host_image::Form;
using host_image::ImageKernel;

/// None of these copies a branch, so threads part and join where the source has them do so.
constexpr const char *simplifying_passes =
    "sroa,early-cse,instcombine,simplifycfg,loop-mssa(licm,loop-rotate),simplifycfg,"
    "loop(loop-deletion,loop-unroll-full),sroa,gvn,memcpyopt,instcombine,loop-mssa(licm),dse,adce,"
    "simplifycfg";
constexpr const char *gang_passes = "sroa,early-cse,instsimplify,simplifycfg,loop-mssa(licm),sink";
constexpr const char *loop_passes =
    "sroa,early-cse,instcombine,simplifycfg,loop-mssa(licm),loop(indvars),loop-vectorize,"
    "instcombine,slp-vectorizer,simplifycfg";

/// Null if a variable has no fixed size, or is made in a loop.
std::optional<size_t> local_bytes_of(const Code &code, Value function) {
  size_t bytes = 0;
  for (Value instruction : instructions(function)) {
    if (!LLVM(IsAAllocaInst)(instruction)) continue;
    if (!LLVM(IsAConstantInt)(operand(instruction, 0)) ||
        LLVM(GetInstructionParent)(instruction) != LLVM(GetEntryBasicBlock)(function))
      return {};
    bytes += code.size_of(LLVM(GetAllocatedType)(instruction)) *
             LLVM(ConstIntGetZExtValue)(operand(instruction, 0));
  }
  return bytes;
}

class Lowering {
public:
  Lowering(DeviceCode &device, const ga_build &build, const ga_sink &sink)
      : device_(device), sink_(sink), is_debug_(build.debug != 0),
        is_checked_(build.flags & GA_BUILD_CHECKED),
        machine_(device.module.get(), build.architecture, !is_debug_), code_(device.module.get()) {}

  void run() {
    prepare();
    const auto shared_bytes = place_shared_variables(code_, kernels_);
    if (!is_debug_) machine_.run(kernels_, "lowerswitch,loop-simplify,lcssa");
    wait_rules_ = {!is_debug_, std::ranges::any_of(others_, may_poll)};
    for (Value function : others_) {
      others_may_wait_ |= prepare_for_fibers(code_, function, wait_rules_);
      bind_to_block(code_, function, nullptr);
    }
    std::vector<ga_function_info> attributes;
    for (size_t i = 0; i < kernels_.size(); ++i) {
      ImageKernel facts{};
      facts.struct_size = sizeof facts;
      facts.shared_bytes = shared_bytes.at(kernels_[i]);
      lower(i, facts);
      attributes.push_back(host_image::attributes_of(facts));
    }
    finish();

    const std::string image = machine_.object_file();
    device_.context.check();
    sink_.image(sink_.self, image.data(), image.size());
    for (size_t i = 0; i < attributes.size(); ++i)
      report_kernel(device_.kernels[i], &attributes[i], sink_);
    for (const Variable &variable : device_.variables)
      sink_.variable(sink_.self, variable.name.c_str(), variable.symbol.c_str());
  }

private:
  void prepare() {
    for (const Kernel &kernel : device_.kernels) {
      kernels_.push_back(kernel.function);
      places_.push_back(place_of(kernel.function));
      arguments_.emplace_back(code_, kernel.function);
    }
    list_static_variables(device_);
    name_sites(code_);
    Values defined = functions(code_.module);
    std::erase_if(defined, LLVM(IsDeclaration));
    for (Value function : defined) {
      LLVM(RemoveEnumAttributeAtIndex)(function, whole_function, attribute_kind("alwaysinline"));
      forget_restrict(code_, function);
      forget_convergence(function);
      if (is_debug_) show_variables(code_, function);
      if (std::ranges::find(kernels_, function) == kernels_.end()) others_.push_back(function);
    }
    if (is_debug_) {
      hide_shared_variables(code_);
    } else {
      LLVM(StripModuleDebugInfo)(code_.module);
      machine_.run(defined, simplifying_passes);
    }
    for (Value function : defined) {
      forget_alignment(function);
      define_arithmetic(code_, function);
    }
  }

  void check_limit(size_t index, const char *kind, size_t bytes, size_t limit) const {
    if (bytes > limit)
      refuse(sink_, places_[index],
             fmt::format("{} uses {} bytes of {} memory, and the limit is {}",
                         device_.kernels[index].name, bytes, kind, limit));
  }

  void lower(size_t index, ImageKernel &facts) {
    Value kernel = kernels_[index];
    const size_t bound = device_.kernels[index].max_threads;
    const std::optional<size_t> local_bytes = local_bytes_of(code_, kernel);
    facts.max_threads = std::min<size_t>(bound ? bound : SIZE_MAX, host_image::most_threads);
    facts.local_bytes = local_bytes.value_or(0);
    check_limit(index, "shared", facts.shared_bytes, host_image::most_shared_bytes);
    check_limit(index, "local", facts.local_bytes, host_image::most_local_bytes);

    const FlowGraph graph(kernel, has_barrier);
    const Survey survey(graph);
    const bool may_spin =
        !spins_of(graph, wait_rules_).empty() || (survey.has_calls && others_may_wait_);
    if (!is_debug_ && !is_checked_ && !may_spin) separate_reads_from_reuse(code_, graph);
    facts.most_steps = is_debug_ ? 0 : survey.most_steps;
    Value entry = nullptr;
    if (!is_debug_ && !survey.has_calls && local_bytes && !may_spin)
      entry = block_entry(graph, survey, arguments_[index], facts);
    if (!entry) {
      facts.form = static_cast<uint64_t>(Form::threads);
      facts.may_wait = may_spin;
      prepare_for_fibers(code_, kernel, wait_rules_);
      entry = thread_entry(code_, kernel, arguments_[index]);
      if (is_debug_)
        bind_to_block(code_, kernel, nullptr);
      else
        scalar_entries_.push_back({entry, {}});
    }
    LLVM(SetLinkage)(kernel, LLVMInternalLinkage);
    if (!is_debug_) add_attribute(kernel, "alwaysinline");
    export_kernel(code_, device_.kernels[index].symbol, entry, facts);
  }

  /// Null if the kernel needs fibers.
  Value block_entry(const FlowGraph &graph, const Survey &survey, const Arguments &arguments,
                    ImageKernel &facts) {
    const bool cooperates = survey.has_barriers || survey.has_warps;
    const GangAnalysis analysis(code_, graph, survey.has_warps ? Form::warps : Form::rows);
    // A write is watched after it is made, when another lane may have written over it.
    if (!is_checked_ && suits_lockstep(graph, analysis.uniformity) && can_widen(analysis) &&
        (cooperates || gangs_are_faster(code_, analysis))) {
      const GangEntry entry = gang_entry(code_, machine_, analysis, arguments);
      facts.form = static_cast<uint64_t>(analysis.form);
      facts.lanes = analysis.lanes;
      facts.frame_bytes = entry.frame_bytes;
      return gang_entries_.emplace_back(entry.function);
    }
    if (cooperates) return nullptr;
    facts.form = static_cast<uint64_t>(Form::loop);
    Value kernel = LLVM(GetBasicBlockParent)(graph[0].block);
    return scalar_entries_.emplace_back(loop_entry(code_, kernel, arguments)).function;
  }

  void finish() {
    machine_.inline_calls();
    Values scalar;
    for (const auto &[function, thread_idx] : scalar_entries_) {
      bind_to_block(code_, function, LLVM(GetParam)(function, 0), thread_idx);
      offer_vector_math(code_, function, machine_.has_avx2());
      scalar.push_back(function);
    }
    machine_.run(scalar, loop_passes);
    machine_.run(gang_entries_, gang_passes);
    use_vector_math_throughout(code_, machine_.has_avx2());
    name_math_functions(code_.module);
  }

  DeviceCode &device_;
  const ga_sink &sink_;
  const bool is_debug_;
  const bool is_checked_;
  Machine machine_;
  Code code_;
  Values kernels_;
  std::vector<Place> places_;
  std::vector<Arguments> arguments_;
  Values others_; ///< The functions that could not be inlined.
  WaitRules wait_rules_{};
  bool others_may_wait_ = false;
  std::vector<LoopEntry> scalar_entries_;
  Values gang_entries_;
};

} // namespace
} // namespace host

void to_host(const ga_build *build, const ga_sink *sink) {
  // Else a constant that is too large for its integer would be folded to no value at all.
  DeviceCode code = compile_cuda(*build, *sink, {"-fno-strict-float-cast-overflow"}, true);
  host::refuse_misplaced_integers(code, *sink);
  host::Lowering(code, *build, *sink).run();
}

} // namespace ga::frontend
