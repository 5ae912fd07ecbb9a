#include "core/launch/kernel.hpp"

#include "core/compile/translation.hpp"
#include "core/device/properties.hpp"
#include "core/launch/attributes.hpp"
#include "core/launch/capture.hpp"
#include "core/launch/cooperative.hpp"
#include "core/launch/graph.hpp"
#include "core/launch/reach.hpp"
#include "core/launch/shape.hpp"

#include <algorithm>

namespace ga {
namespace {

Entry checked_entry(Program &program, std::string_view name, int flags) {
  Kernel::check_flags(program.context(), flags);
  Entry entry = program.entry(name);
  const Signature &signature = entry.function->signature;
  for (size_t i = 0; i < signature.params.size(); ++i)
    if (signature.params[i].is_pointer() && (signature.params[i].flags & GA_PARAM_NARROWED))
      fail(GA_DEVSUP_ERROR, "{}, and {} does not support double precision", signature.describe(i),
           program.context().device().id());
  return entry;
}

/// The limit for a block that the caller gives. A driver that does not tell a kernel's registers,
/// as NVIDIA's OpenCL, reports the block that fits however many there are. It runs larger ones, and
/// refuses those that do not fit.
size_t limit_for(const Extent &block, size_t reported, const Entry &entry) {
  const Function &function = *entry.function;
  const Context &context = entry.module->context();
  if (block[0] * block[1] * block[2] <= reported || function.attributes.registers != GA_UNKNOWN ||
      !number_if_known(context.device(), GA_DEVICE_REGISTERS_PER_BLOCK))
    return reported;
  const Signature &signature = function.signature;
  return std::min(signature.is_translated() ? signature.attributes.max_threads : SIZE_MAX,
                  context.info().threads_per_block);
}

} // namespace

ga_launch native_launch(const Function &function, const Launch &launch,
                        const Arguments &arguments) {
  const Shape &shape = launch.shape;
  ga_launch native{sizeof(ga_launch),
                   function.native.get(),
                   shape.nd,
                   launch.is_cooperative,
                   {shape.grid[0], shape.grid[1], shape.grid[2]},
                   {shape.block[0], shape.block[1], shape.block[2]},
                   launch.shared,
                   arguments.native_count(),
                   arguments.addresses(),
                   arguments.sizes()};
  // What a cooperative launch needs of the device is known only of the general form.
  if (function.compact_threads != 0 && shape.block_threads() <= function.compact_threads &&
      !launch.is_cooperative && arguments.has_only_compact_views()) [[unlikely]]
    native.function = function.compact.get();
  if (!function.hidden.is_empty()) [[unlikely]]
    function.hidden.append_to(native);
  return native;
}

[[gnu::noinline]] void check_locals(const Entry &entry, const Arguments &arguments, size_t shared) {
  const Signature &signature = entry.function->signature;
  if (shared != 0 && arguments.passed_count() > signature.listed_count)
    fail(GA_VALUE_ERROR, "{}, and has a size both as an argument and as `shared`",
         signature.describe(signature.listed_count));
  const size_t bytes = arguments.local_bytes();
  check_shared_memory(signature.name.c_str(), entry.module->context().info(),
                      entry.function->attributes, bytes + std::min(shared, SIZE_MAX - bytes));
}

void apply_hints(const Context &context, Function &function, const Hints &hints) {
  const auto apply = [&](int setting, size_t &applied, size_t wanted) {
    if (applied == wanted) return;
    for (const Resource *form : {&function.native, &function.compact})
      if (form->get()) context.call(&ga_backend::function_set, form->get(), setting, wanted);
    applied = wanted;
  };
  apply(GA_SETTING_CACHE_PREFERENCE, function.applied.cache_preference, hints.cache_preference);
  apply(GA_SETTING_BANK_SIZE, function.applied.bank_size, hints.bank_size);
}

void Kernel::check_flags(const Context &context, int flags) {
  constexpr int languages = GA_USE_CUDA | GA_USE_OPENCL;
  // Programs that are older than 0.7 pass 1 to ask for cluda.
  constexpr int known = 1 | GA_USE_SMALL | GA_USE_DOUBLE | GA_USE_COMPLEX | GA_USE_HALF |
                        languages | GA_USE_GRID_STRIDE;
  if (flags & ~known) fail(GA_VALUE_ERROR, "unknown kernel flags {:#x}", flags & ~known);
  const std::string &device = context.device().id();
  if (const int foreign = flags & languages & ~context.backend().language)
    fail(GA_DEVSUP_ERROR, "{} cannot run a kernel with the flag {}", device,
         foreign & GA_USE_CUDA ? "GA_USE_CUDA" : "GA_USE_OPENCL");
  if ((flags & GA_USE_DOUBLE) && !context.info().has_double)
    fail(GA_DEVSUP_ERROR, "{} does not support double precision, which GA_USE_DOUBLE asks for",
         device);
}

Kernel::Kernel(Program &program, std::string_view name, int flags)
    : program_(&program), entry_(checked_entry(program, name, flags)), context_(program.context()),
      program_stream_(program.stream()), loops_((flags & GA_USE_GRID_STRIDE) != 0),
      types_(types_of(signature())), facts_(facts_for({})), tuned_(entry_, loops_),
      scratch_(signature(), context_) {
  prepare_arguments();
}

Kernel::Kernel(Like like)
    : program_(like.model.program_), entry_(like.model.entry_), context_(program_->context()),
      program_stream_(like.model.program_stream_), loops_(like.model.loops_),
      types_(like.model.types_), facts_(like.model.facts_), tuned_(like.model.tuning_key()),
      scratch_(signature(), context_) {
  prepare_arguments();
}

void Kernel::prepare_arguments() {
  stored_ = std::make_unique<KeptArguments>(scratch_);
  accesses_.assign(scratch_.count() + 2, entry_.module->access(entry_.function->reach));
  if (may_reach_anywhere(*entry_.function)) all_memory_ = &all_memory(context_);
  if (signature().checks != GA_CHECKS_NONE || signature().translated.may_fail)
    checker_ = &Checker::admit(entry_);
}

void Kernel::declare_no_addresses() {
  Function &function = *entry_.function;
  if (signature().reach != GA_REACH_UNKNOWN || entry_.module->has_variables()) return;
  function.reach = Reach::arguments;
  function.wide_integers.clear();
  all_memory_ = nullptr;
}

void Kernel::declare_types(std::span<const int> types) {
  // pygpu may give no list for a kernel that it never launches.
  if (!types.empty()) check_types(signature(), types);
  types_.assign(types.begin(), types.end());
}

void Kernel::set_argument(size_t index, const void *value) {
  Ref<Buffer> replaced;
  const auto held = context_.lock();
  replaced = stored_->set(index, value);
}

void Kernel::set_local(size_t index, size_t bytes) {
  scratch_.check_index(index);
  if (!signature().params[index].is_local())
    fail(GA_VALUE_ERROR, "{}, and only a __local pointer takes local memory",
         signature().describe(index));
  set_argument(index, &bytes);
}

void Kernel::set_stream(Stream *stream) {
  if (stream) stream->check_context(context_);
  // The context owns its default stream, and outlives this reference.
  Ref<Stream> other(stream);
  const auto held = context_.lock();
  std::swap(stream_, other);
}

Hints Kernel::hints_in_force() const {
  const Hints &shared = context_.hints();
  return {hints_.cache_preference ? hints_.cache_preference : shared.cache_preference,
          hints_.bank_size ? hints_.bank_size : shared.bank_size};
}

size_t Kernel::hint(int setting) {
  Hints().set(context_.device(), setting, 0);
  if (setting == GA_SETTING_BANK_SIZE) return context_.get(setting);
  const auto held = context_.lock();
  return hints_in_force().cache_preference;
}

void Kernel::set_hint(int setting, size_t value) {
  const auto held = context_.lock();
  hints_.set(context_.device(), setting, value);
}

KernelFacts Kernel::facts_for(SharedNeed shared) const {
  const KernelAttributes attributes(entry_);
  // The sizes of __local arguments are not known yet, but that the kernel has some is.
  if (shared == SharedNeed{} && std::ranges::any_of(signature().params, &Param::is_local))
    shared.fixed = 1;
  return kernel_facts(
      context_.info(),
      {name(), signature().required_block, loops_, signature().merging, signature().traffic},
      entry_.function->attributes, shared,
      [&](size_t block) { return attributes.occupancy(block, shared.bytes(block)).blocks; });
}

Shape Kernel::schedule(const Extent &n, const Shape &shape, SharedNeed shared) {
  context_.check_alive();
  if (const TunedShape *tuned = tuned_.find(n, shape, shared))
    if (const auto fitted = tuned->fit(context_.info(), facts_, n)) return *fitted;
  return schedule_untuned(n, shape, shared);
}

Shape Kernel::schedule_untuned(const Extent &n, const Shape &shape, SharedNeed shared) {
  if (const size_t limit = limit_for(shape.block, facts_.max_block, entry_);
      limit != facts_.max_block) [[unlikely]] {
    KernelFacts facts = facts_for(shared);
    facts.max_block = limit;
    return ga::schedule(context_.info(), facts, n, shape);
  }
  if (shared == SharedNeed{}) return ga::schedule(context_.info(), facts_, n, shape);
  const auto held = context_.lock();
  if (!facts_with_shared_ || facts_with_shared_->first != shared)
    facts_with_shared_ = {shared, facts_for(shared)};
  return ga::schedule(context_.info(), facts_with_shared_->second, n, shape);
}

size_t Kernel::resident_blocks(size_t block, size_t shared) const {
  return KernelAttributes(entry_).resident_blocks(block, shared);
}

[[gnu::noinline]] Shape Kernel::made_resident(const Shape &chosen, const Extent &n,
                                              const Launch &given) const {
  if (chosen == given.shape) return chosen;
  const auto room = [&](size_t block) { return resident_blocks(block, given.shared); };
  if (const auto shape = resident_shape(context_.info(), facts_, n, given.shape, chosen, room))
    return *shape;
  check_cooperative_support();
  // Where a cluster is too large, or the grid that was given, n is not to blame.
  check_resident({chosen, given.shared, loops_ || chosen.grid == given.shape.grid});
  fail(GA_VALUE_ERROR,
       "{}: a cooperative launch needs all its blocks resident, and no grid that fits covers {} x "
       "{} x {} elements: the device holds {} blocks of {} threads; a kernel that loops, and says "
       "so with GA_USE_GRID_STRIDE (grid_stride=True in Python), has no such limit",
       name(), n[0], n[1], n[2], room(chosen.block_threads()), chosen.block_threads());
}

void Kernel::check_cooperative_support() const {
  const Device &device = context_.device();
  if (number_if_known(device, GA_DEVICE_COOPERATIVE_LAUNCH) != 1)
    fail(GA_DEVSUP_ERROR, "{}: {} does not support cooperative launches", name(), device.id());
}

void Kernel::check_resident(const Launch &launch) const {
  if (launch.is_cooperative)
    check_cooperative_support();
  else if (!facts_.has_clusters())
    return;
  const Shape &shape = launch.shape;
  const size_t resident = resident_blocks(shape.block_threads(), launch.shared);
  if (resident == 0 && facts_.has_clusters())
    fail(GA_VALUE_ERROR,
         "{}: the device cannot hold a cluster of {} blocks, each with {} threads and {} bytes of "
         "dynamic shared memory",
         name(), Shape{3, facts_.cluster}.blocks(), shape.block_threads(), launch.shared);
  if (launch.is_cooperative && shape.blocks() > resident)
    fail(GA_VALUE_ERROR,
         "{}: a cooperative launch needs all its {} blocks resident, and the device holds {}",
         name(), shape.blocks(), resident);
}

[[gnu::noinline]] void Kernel::check(const Launch &launch) const {
  if (types_.empty()) check_types(signature(), types_);
  const ga_device_info &device = context_.info();
  const Extent &block = launch.shape.block;
  check_block(name(), device, limit_for(block, facts_.max_block, entry_), facts_.required_block,
              block);
  check_warps(signature(), block);
  check_grid(facts_, device, launch.shape);
  check_shared_memory(name(), device, entry_.function->attributes, launch.shared);
  check_resident(launch);
}

const Arguments &Kernel::arguments_for(const GivenArguments &given) {
  if (given.list) {
    scratch_.set_list(given.list);
  } else if (given.packed) {
    if (given.natives != 0) context_.refuse_recording("memory that is not a buffer");
    if (given.natives != 0 && signature().checks != GA_CHECKS_NONE)
      fail(GA_INVALID_ERROR, "{} is checked, and a bare address has no size; wrap it as a buffer",
           name());
    scratch_.set_packed(given.packed, given.packed_size, given.natives);
  } else {
    stored_->values().check_complete();
    return stored_->values();
  }
  return scratch_;
}

void Kernel::submit(const Launch &launch, const Arguments &arguments, const gpuorder &order) {
  if (arguments.has_locals()) [[unlikely]]
    check_locals(entry_, arguments, launch.shared);
  if (Recorder *recorder = context_.recorder()) {
    check_recordable(context_, order);
    return static_cast<Graph *>(recorder)->record(entry_, launch, hints_in_force(), arguments);
  }
  auto accesses_end = arguments.list_accesses(accesses_.begin() + 1);
  if (all_memory_ && reach_of(*entry_.function, arguments) == Reach::anywhere) [[unlikely]]
    *accesses_end++ = {all_memory_, true};
  apply_hints(context_, *entry_.function, hints_in_force());
  Submission work(stream_ ? *stream_ : program_stream_, order, {accesses_.begin(), accesses_end});
  const ga_launch native = native_launch(*entry_.function, launch, arguments);
  if (checker_) [[unlikely]]
    return submit_checked(work, native, arguments);
  if (const int code =
          context_.backend().launch(context_.native(), work.stream().native(), &native))
    fail(code, "{}: {}", name(), context_.backend().error());
  work.commit({"launch", name()});
}

[[gnu::noinline]] void Kernel::submit_checked(Submission &work, ga_launch native,
                                              const Arguments &arguments) {
  CheckedArguments storage;
  checker_->extend(native, *entry_.function, arguments, storage);
  Lane &lane = work.stream().lane();
  checker_->expect_launch(lane);
  if (const int code =
          context_.backend().launch(context_.native(), work.stream().native(), &native))
    fail(code, "{}: {}", name(), context_.backend().error());
  checker_->note_launch(work.commit({"launch", name()}));
}

inline std::unique_lock<std::mutex> Kernel::hold_allocations() {
  if (checker_ && signature().checks == GA_CHECKS_WITH_ALLOCATIONS) [[unlikely]]
    return checker_->hold_allocations();
  return {};
}

[[gnu::noinline]] void Kernel::launch_captured(const Launch &launch, const GivenArguments &given,
                                               const gpuorder &order) {
  check(launch);
  if (signature().checks == GA_CHECKS_WITH_ALLOCATIONS)
    fail(
        GA_DEVSUP_ERROR,
        "{} cannot be checked in another library's graph, as it follows pointers, and which arrays "
        "are live at a replay is not known",
        name());
  auto &stream = static_cast<Stream &>(*order.stream);
  const KeptArguments arguments = keep_arguments(given);
  prepare_capture(stream, order, *entry_.module, arguments.values());
  const auto held = context_.lock();
  context_.refuse_recording("a launch that another library captures");
  apply_hints(context_, *entry_.function, hints_in_force());
  ga_launch native = native_launch(*entry_.function, launch, arguments.values());
  CheckedArguments storage;
  if (checker_) {
    checker_->extend(native, *entry_.function, arguments.values(), storage);
    checker_->note_capture();
  }
  context_.call(&ga_backend::launch, stream.native(), &native);
}

// The driver's launch evicts this code from the processor's cache each time, so it is kept short
// and in one piece.
[[gnu::flatten]] void Kernel::launch(const Launch &launch, const GivenArguments &given,
                                     const gpuorder &order) {
  if (order.stream && static_cast<Stream *>(order.stream)->is_captured()) [[unlikely]]
    return launch_captured(launch, given, order);
  await_foreign_events(context_, order);
  const auto allocations = hold_allocations();
  const auto held = context_.lock();
  if (!checked_ || launch != *checked_) {
    check(launch);
    checked_ = launch;
  }
  submit(launch, arguments_for(given), order);
}

KeptArguments Kernel::keep_arguments(const GivenArguments &given) {
  const auto held = context_.lock();
  return KeptArguments(arguments_for(given));
}

void Kernel::launch_checked(const Launch &launch, const Arguments &arguments,
                            const gpuorder &order) {
  check(launch);
  const auto allocations = hold_allocations();
  const auto held = context_.lock();
  submit(launch, arguments, order);
}

void Kernel::stage(const Launch &launch, const GivenArguments &given) {
  check(launch);
  std::unique_ptr<KeptArguments> replaced;
  const auto held = context_.lock();
  if (given.list || given.packed) {
    check_locals(entry_, arguments_for(given), launch.shared);
    replaced = std::exchange(stored_, std::make_unique<KeptArguments>(scratch_));
  }
  staged_ = launch;
}

[[gnu::flatten]] void Kernel::launch_staged(const gpuorder &order) {
  await_foreign_events(context_, order);
  const auto allocations = hold_allocations();
  const auto held = context_.lock();
  if (!staged_)
    fail(GA_VALUE_ERROR, "{}: the launch is NULL, and none was staged with GpuKernel_stage",
         name());
  submit(*staged_, arguments_for({}), order);
}

} // namespace ga
