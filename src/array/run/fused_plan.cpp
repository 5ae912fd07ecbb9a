#include "array/run/fused_plan.hpp"

#include "array/expr/cutting.hpp"
#include "array/run/assign.hpp"
#include "core/compile/program.hpp"
#include "core/memory/transfer.hpp"

#include <algorithm>
#include <bit>

namespace ga::array {

struct SourcedKernel {
  SourcedKernel(Program &program, const KernelSource &source)
      : text(source.text), kernel(program, source) {}

  std::string text;
  GeneratedKernel kernel;
};

namespace {

/// The kernels of a context's recent plans, by their source, which holds no size.
class FusedKernels : public ContextPart {
public:
  explicit FusedKernels(Context &) {}

  std::shared_ptr<SourcedKernel> find(std::string_view text) {
    const std::lock_guard lock(mutex_);
    const auto found = kernels_.find(text);
    return found == kernels_.end() ? nullptr : found->second;
  }

  void keep(const std::shared_ptr<SourcedKernel> &kernel) {
    constexpr size_t most = 1024;
    decltype(kernels_) dropped;
    const std::lock_guard lock(mutex_);
    if (kernels_.size() >= most) dropped.swap(kernels_);
    kernels_.emplace(kernel->text, kernel);
  }

  void drop_caches() noexcept override {
    decltype(kernels_) dropped;
    const std::lock_guard lock(mutex_);
    dropped.swap(kernels_);
  }

private:
  std::mutex mutex_;
  std::map<std::string_view, std::shared_ptr<SourcedKernel>> kernels_;
};

ElementBytes scalar_bytes(const ScalarUse &use, const Number &number) {
  return use.loop ? operand_bytes(*use.loop, use.operand, number) : bytes_of(number, use.type);
}

} // namespace

/// The buffers of one run.
class FusedPlan::Memory {
public:
  Memory(const FusedPlan &plan, FusedRunner::Inputs inputs) : plan_(plan), inputs_(inputs) {
    allocations_.reserve(plan.allocation_bytes_.size());
    for (const size_t bytes : plan.allocation_bytes_)
      allocations_.push_back(Buffer::allocate(plan.context_, bytes));
  }

  Buffer &buffer(BufferId id) const {
    return *(id < inputs_.size() ? input(id).buffer
                                 : allocations_[plan_.allocation_of_[id - inputs_.size()]]);
  }
  int64_t offset(BufferId id) const { return id < inputs_.size() ? input(id).layout.offset : 0; }

  Array array(const Region &region) const {
    Array result{Ref(&buffer(region.buffer)), region.layout, region.type,
                 region.buffer >= inputs_.size() || input(region.buffer).writeable};
    result.layout.offset += offset(region.buffer);
    return result;
  }

private:
  const Array &input(BufferId id) const { return std::get<Array>(inputs_[id]); }

  const FusedPlan &plan_;
  FusedRunner::Inputs inputs_;
  std::vector<Ref<Buffer>> allocations_;
};

FusedPlan::FusedPlan(Context &context, Machine machine, const ExprGraph &graph, Circumstances run,
                     const std::vector<size_t> &addresses)
    : context_(context), graph_(graph) {
  // Only a built kernel tells its largest block, so this may plan again.
  for (;;) {
    const LaunchPlanner planner(machine, addresses);
    run.suits_rows = [&](const FusedKernel &kernel) { return planner.suits_rows(kernel); };
    schedule_ = cut(graph, run);
    steps_.clear();
    for (const Schedule::Step &step : std::exchange(schedule_.steps, {})) {
      if (const auto *copy = std::get_if<CopyStep>(&step)) steps_.emplace_back(*copy);
      if (const auto *check = std::get_if<ExponentCheck>(&step)) steps_.emplace_back(*check);
      if (const auto *kernel = std::get_if<FusedKernel>(&step))
        for (PlannedLaunch &launch : planner.launches(*kernel, schedule_))
          steps_.emplace_back(ReadyLaunch{std::move(launch)});
    }
    constants_.clear();
    for (const ScalarUse &use : schedule_.scalars) {
      const Node &node = graph.nodes()[use.number];
      constants_.push_back(node.step == Node::Step::constant ? scalar_bytes(use, node.number)
                                                             : ElementBytes());
    }
    build();
    const size_t largest = largest_block_if_exceeded();
    if (largest == 0) break;
    machine.largest_block = std::bit_floor(std::min(largest, machine.largest_block / 2));
    machine.block = std::min(machine.block, machine.largest_block);
  }
  share_allocations();
}

void FusedPlan::build() {
  auto &known = context_.part<FusedKernels>();
  std::vector<ReadyLaunch *> waiting;
  std::map<std::string, Ref<Program>> programs;
  for (Step &step : steps_) {
    auto *launch = std::get_if<ReadyLaunch>(&step);
    if (!launch) continue;
    const KernelSource &source = launch->planned.source;
    waiting.push_back(launch);
    launch->kernel = known.find(source.text);
    if (launch->kernel || programs.contains(source.text)) continue;
    const Ref<Program> program = programs[source.text] = program_of(context_, source);
    // This thread builds the first.
    if (programs.size() > 1) program->start();
  }
  for (ReadyLaunch *launch : waiting) {
    KernelSource &source = launch->planned.source;
    if (!launch->kernel) launch->kernel = known.find(source.text);
    if (!launch->kernel) {
      launch->kernel = std::make_shared<SourcedKernel>(*programs.at(source.text), source);
      known.keep(launch->kernel);
    }
    std::string().swap(source.text);
  }
}

/// 0 if every launch fits its kernel.
size_t FusedPlan::largest_block_if_exceeded() const {
  for (const Step &step : steps_) {
    const auto *launch = std::get_if<ReadyLaunch>(&step);
    if (launch && launch->planned.block > launch->kernel->kernel.largest_block())
      return launch->kernel->kernel.largest_block();
  }
  return 0;
}

/// A run allocates all its memory before it queues anything, so a buffer takes the place of one of
/// its size that is done with.
void FusedPlan::share_allocations() {
  const size_t inputs = graph_.inputs().size();
  std::vector<std::vector<BufferId>> uses;
  for (const Step &step : steps_) {
    if (const auto *launch = std::get_if<ReadyLaunch>(&step))
      uses.push_back(launch->planned.buffers);
    else if (const auto *copy = std::get_if<CopyStep>(&step))
      uses.push_back({copy->target.buffer, copy->source.buffer});
    else
      uses.push_back({std::get<ExponentCheck>(step).buffer});
  }
  uses.emplace_back();
  for (const Region &output : schedule_.outputs) uses.back().push_back(output.buffer);
  std::vector<size_t> last_use(schedule_.buffer_bytes.size());
  for (size_t step = 0; step < uses.size(); ++step) {
    std::erase_if(uses[step], [&](BufferId id) { return id < inputs; });
    for (const BufferId id : uses[step]) last_use[id] = step;
  }

  allocation_of_.assign(last_use.size() - inputs, SIZE_MAX);
  std::multimap<size_t, size_t> idle;
  for (size_t step = 0; step < uses.size(); ++step) {
    for (const BufferId id : uses[step]) {
      size_t &allocation = allocation_of_[id - inputs];
      if (allocation != SIZE_MAX) continue;
      const auto found = idle.extract(schedule_.buffer_bytes[id]);
      allocation = found ? found.mapped() : allocation_bytes_.size();
      if (!found) allocation_bytes_.push_back(schedule_.buffer_bytes[id]);
    }
    for (const BufferId id : uses[step]) {
      if (last_use[id] != step) continue;
      idle.emplace(schedule_.buffer_bytes[id], allocation_of_[id - inputs]);
      last_use[id] = SIZE_MAX;
    }
  }
}

std::vector<LaunchDescription> FusedPlan::descriptions() const {
  std::vector<LaunchDescription> all;
  for (const Step &step : steps_) {
    if (const auto *launch = std::get_if<ReadyLaunch>(&step))
      all.push_back({launch->planned.summary, launch->kernel->text});
    else if (const auto *copy = std::get_if<CopyStep>(&step))
      all.push_back({"a copy of " + describe(copy->target.layout.shape)});
    else
      all.push_back({"a wait, to refuse negative powers of integers"});
  }
  return all;
}

void FusedPlan::queue(const ReadyLaunch &launch, const Memory &memory,
                      std::span<const ElementBytes> scalars) const {
  const PlannedLaunch &planned = launch.planned;
  PackedArguments words;
  words.reserve(planned.words.size() + 2 * planned.scalars.size());
  words.assign(planned.words.begin(), planned.words.end());
  for (size_t k = 0; k < planned.arrays; ++k) words[k] += memory.offset(planned.buffers[k]);
  for (const size_t k : planned.scalars) {
    words.push_back(scalars[k][0]);
    if (schedule_.scalars[k].type.size > sizeof(int64_t)) words.push_back(scalars[k][1]);
  }
  SmallVector<Buffer *> buffers;
  for (const BufferId id : planned.buffers) buffers.push_back(&memory.buffer(id));
  launch.kernel->kernel.launch(planned.threads, planned.block, words,
                               {buffers.data(), buffers.size()});
}

void FusedPlan::run(FusedRunner::Inputs inputs,
                    const std::function<void(size_t, Array)> &deliver) const {
  for (const size_t k : schedule_.written)
    std::get<Array>(inputs[k]).check_writeable("the target of a store");
  std::vector<ElementBytes> scalars = constants_;
  for (size_t k = 0; k < scalars.size(); ++k) {
    const Node &node = graph_.nodes()[schedule_.scalars[k].number];
    if (node.step == Node::Step::number)
      scalars[k] = scalar_bytes(schedule_.scalars[k], std::get<Number>(inputs[node.input]));
  }
  const Memory memory(*this, inputs);
  for (size_t k = 0; k < schedule_.outputs.size(); ++k) {
    Array output = memory.array(schedule_.outputs[k]);
    output.writeable &= graph_.nodes()[graph_.outputs()[k]].writeable;
    deliver(k, std::move(output));
  }

  for (const Step &step : steps_) {
    if (const auto *launch = std::get_if<ReadyLaunch>(&step)) {
      queue(*launch, memory, scalars);
    } else if (const auto *copy = std::get_if<CopyStep>(&step)) {
      assign(memory.array(copy->target), memory.array(copy->source));
    } else {
      int64_t least = 0;
      read(&least, memory.buffer(std::get<ExponentCheck>(step).buffer), 0, sizeof least);
      if (least < 0) refuse_negative_power();
    }
  }
}

} // namespace ga::array
