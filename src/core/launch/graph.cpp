#include "core/launch/graph.hpp"

#include "core/launch/reach.hpp"

#include <algorithm>

namespace ga {

ga_launch Graph::KernelStep::native() {
  ga_launch made = native_launch(*entry.function, launch, arguments.values());
  if (const Signature &signature = entry.function->signature;
      signature.checks != GA_CHECKS_NONE || signature.translated.may_fail)
    entry.module->context().part<Checker>().extend(made, *entry.function, arguments.values(),
                                                   checked);
  return made;
}

Graph::Graph(Context &context) : context_(&context) {
  table_ = context.device().plugin().table<ga_graph_table>(GA_GRAPH_TABLE);
  const auto held = context.lock();
  context.start_recording(*this);
}

Graph::~Graph() { context_->stop_recording(*this); }

void Graph::record(const Move &move) { steps_.emplace_back(move); }

void Graph::record(const Entry &entry, const Launch &launch, const Hints &hints,
                   const Arguments &arguments) {
  steps_.emplace_back(KernelStep{entry, launch, hints, KeptArguments(arguments)});
  const Signature &signature = entry.function->signature;
  const size_t asserts = signature.translated.may_fail ? GA_CHECKS_ALL : GA_CHECKS_NONE;
  checks_ = std::max({checks_.load(), signature.checks, asserts});
}

void Graph::record(const Graph &inner) {
  const size_t before = steps_.size();
  try {
    for (const Step &step : inner.steps_) steps_.push_back(step);
  } catch (...) {
    while (steps_.size() > before) steps_.pop_back();
    throw;
  }
  for (size_t step = before; step < steps_.size(); ++step)
    if (auto *kernel = std::get_if<KernelStep>(&steps_[step])) kernel->is_changed = false;
  checks_ = std::max(checks_.load(), inner.checks_.load());
}

void Graph::end() {
  context_->stop_recording(*this);
  const auto held = context_->lock();
  if (!std::exchange(is_recording_, false))
    fail(GA_INVALID_ERROR, "the graph's recording has already ended");
  prepare();
}

void Graph::check_ended() const {
  if (is_recording_)
    fail(GA_INVALID_ERROR, "the graph is still recording; call gpugraph_end first");
}

size_t Graph::step_count() {
  const auto held = context_->lock();
  return steps_.size();
}

Graph::KernelStep &Graph::kernel_step(size_t step) {
  if (step >= steps_.size())
    fail(GA_VALUE_ERROR, "step {} is out of range: the graph has {}", step, steps_.size());
  auto *kernel = std::get_if<KernelStep>(&steps_[step]);
  if (!kernel) fail(GA_VALUE_ERROR, "step {} is a copy or a fill, and has no arguments", step);
  return *kernel;
}

const Signature &Graph::signature(size_t step) {
  const auto held = context_->lock();
  return kernel_step(step).entry.function->signature;
}

void Graph::set_argument(size_t step, size_t index, const void *value) {
  Ref<Buffer> replaced;
  const auto held = context_->lock();
  KernelStep &kernel = kernel_step(step);
  const Signature &signature = kernel.entry.function->signature;
  // A last __local parameter's new size takes the place of the launch's.
  const size_t shared = index == signature.listed_count ? 0 : kernel.launch.shared;
  if (kernel.arguments.values().has_locals()) {
    Arguments changed = kernel.arguments.values();
    changed.set(index, value);
    check_locals(kernel.entry, changed, shared);
  }
  if (!kernel.is_changed) changed_steps_.push_back(step);
  kernel.is_changed = true;
  replaced = kernel.arguments.set(index, value);
  kernel.launch.shared = shared;
  accesses_are_stale_ |= replaced || kernel.arguments.values().buffer(index) ||
                         !kernel.entry.function->wide_integers.empty();
}

// All is checked first, so that a refusal changes nothing.
void Graph::check_replacement(Buffer &from, Buffer &to) const {
  if (&to.context() != context_.get())
    fail(GA_VALUE_ERROR, "the new buffer belongs to another context");
  if (to.size() < from.size())
    fail(GA_VALUE_ERROR, "the new buffer has {} bytes, and the one that it replaces has {}",
         to.size(), from.size());
  // The array kernels were chosen for the alignment and the overlaps that they were recorded with.
  constexpr size_t widest_load = 16;
  if ((to.position() - from.position()) % widest_load != 0)
    fail(GA_VALUE_ERROR, "the new buffer and the old one must start alike within {} bytes",
         widest_load);
  const auto meet = [](const Buffer *a, const Buffer *b) {
    return a && b && a->overlaps(0, a->size(), *b, 0, b->size());
  };
  bool is_used = false;
  size_t number = 0;
  const auto after = [&](Buffer *buffer, bool writes) {
    if (buffer != &from && meet(buffer, &from))
      fail(GA_VALUE_ERROR,
           "step {} uses the old buffer's memory through another view, which cannot be replaced "
           "with it",
           number);
    if (buffer != &from) return buffer;
    to.check_device_access("the graph", writes);
    is_used = true;
    return &to;
  };
  for (; number < steps_.size(); ++number)
    if (const auto *move = std::get_if<Move>(&steps_[number])) {
      const Buffer *dst = after(move->dst.get(), true);
      const Buffer *src = after(move->src.get(), false);
      if (src && dst->overlaps(move->dst_offset, move->size, *src, move->src_offset, move->size))
        fail(GA_VALUE_ERROR, "with the new buffer, a copy of the graph would overlap itself");
    } else {
      const Arguments &arguments = std::get<KernelStep>(steps_[number]).arguments.values();
      for (size_t i = 0; i < arguments.count(); ++i) {
        if (after(arguments.buffer(i), arguments.writes(i)) == arguments.buffer(i)) continue;
        for (size_t other = 0; other < arguments.count(); ++other)
          if (arguments.buffer(other) != &from && meet(&to, arguments.buffer(other)) &&
              (arguments.writes(i) || arguments.writes(other)))
            fail(GA_VALUE_ERROR,
                 "with the new buffer, arguments {} and {} of step {} would overlap, and one is "
                 "written",
                 i, other, number);
      }
    }
  if (!is_used) fail(GA_VALUE_ERROR, "no step of the graph uses the buffer to replace");
}

void Graph::replace(Buffer &from, Buffer &to) {
  const Ref<Buffer> replaced(&from);
  const auto held = context_->lock();
  check_replacement(from, to);
  changed_steps_.reserve(steps_.size());
  accesses_are_stale_ = true;
  for (size_t step = 0; step < steps_.size(); ++step)
    if (auto *move = std::get_if<Move>(&steps_[step])) {
      for (Ref<Buffer> *buffer : {&move->dst, &move->src})
        if (buffer->get() == &from) {
          *buffer = Ref(&to);
          native_.reset();
        }
    } else {
      auto &kernel = std::get<KernelStep>(steps_[step]);
      for (size_t i = 0; i < kernel.arguments.values().count(); ++i)
        if (kernel.arguments.values().buffer(i) == &from) {
          kernel.arguments.replace_buffer(i, to);
          if (!std::exchange(kernel.is_changed, true)) changed_steps_.push_back(step);
        }
    }
}

void Graph::make_native() {
  const Plugin &plugin = context_->device().plugin();
  ga_context context = context_->native();
  auto graph = std::make_unique<Resource>(context_->resources(), table_->graph_free);
  plugin.check(table_->graph_new(context, graph->out()));
  native_indices_.clear();
  size_t added = 0;
  for (Step &step : steps_) {
    native_indices_.push_back(added);
    ga_step native{};
    ga_launch launch{};
    if (const auto *move = std::get_if<Move>(&step)) {
      if (move->size == 0) continue;
      native = {0,
                nullptr,
                move->dst->native,
                move->dst_offset,
                move->src ? move->src->native : nullptr,
                move->src_offset,
                move->size,
                move->value};
    } else {
      auto &kernel = std::get<KernelStep>(step);
      apply_hints(*context_, *kernel.entry.function, kernel.hints);
      launch = kernel.native();
      native.launch = &launch;
    }
    native.struct_size = sizeof native;
    plugin.check(table_->add(context, graph->get(), &native));
    ++added;
  }
  plugin.check(table_->prepare(context, graph->get()));
  native_ = std::move(graph);
}

void Graph::prepare() {
  if (accesses_are_stale_) {
    accesses_.clear();
    for (const Step &step : steps_)
      if (const auto *move = std::get_if<Move>(&step)) {
        accesses_.push_back(move->dst->access(true));
        if (move->src) accesses_.push_back(move->src->access(false));
      } else {
        const auto &kernel = std::get<KernelStep>(step);
        const Reach reach = reach_of(*kernel.entry.function, kernel.arguments.values());
        accesses_.push_back(kernel.entry.module->access(reach));
        if (reach == Reach::anywhere) accesses_.push_back({&all_memory(*context_), true});
        kernel.arguments.values().list_accesses(std::back_inserter(accesses_));
      }
    // One access is left for each piece of memory: a write, if it has any.
    std::sort(accesses_.begin(), accesses_.end(), [](const Access &a, const Access &b) {
      return a.history != b.history ? std::less()(a.history, b.history) : a.writes > b.writes;
    });
    const auto same = [](const Access &a, const Access &b) { return a.history == b.history; };
    accesses_.erase(std::unique(accesses_.begin(), accesses_.end(), same), accesses_.end());
    accesses_are_stale_ = false;
  }
  const bool updates = native_ != nullptr;
  if (table_ && !native_) make_native();
  for (; !changed_steps_.empty(); changed_steps_.pop_back()) {
    auto &kernel = std::get<KernelStep>(steps_[changed_steps_.back()]);
    const ga_launch launch = kernel.native();
    if (updates)
      context_->device().plugin().check(table_->update(
          context_->native(), native_->get(), native_indices_[changed_steps_.back()], &launch));
    kernel.is_changed = false;
  }
}

void Graph::queue(ga_stream stream) {
  if (table_)
    return context_->device().plugin().check(
        table_->launch(context_->native(), stream, native_->get()));
  for (Step &step : steps_)
    if (const auto *move = std::get_if<Move>(&step)) {
      move->queue(stream);
    } else {
      auto &kernel = std::get<KernelStep>(step);
      apply_hints(*context_, *kernel.entry.function, kernel.hints);
      const ga_launch launch = kernel.native();
      context_->call(&ga_backend::launch, stream, &launch);
    }
}

void Graph::launch(const gpuorder &order) {
  await_foreign_events(*context_, order);
  const size_t checks = checks_.load(std::memory_order_relaxed);
  Checker *checker = checks == GA_CHECKS_NONE ? nullptr : &context_->part<Checker>();
  std::unique_lock<std::mutex> allocations;
  if (checks == GA_CHECKS_WITH_ALLOCATIONS) allocations = checker->hold_allocations();
  const auto held = context_->lock();
  check_ended();
  if (auto *outer = static_cast<Graph *>(context_->recorder())) {
    check_recordable(*context_, order);
    return outer->record(*this);
  }
  prepare();
  Submission work(context_->stream(), order, accesses_);
  if (checker) checker->expect_launch(work.stream().lane());
  try {
    queue(work.stream().native());
  } catch (...) {
    // The steps before the failure are in the stream.
    gpuorder without_event = order;
    without_event.done = nullptr;
    const Mark mark = Submission(context_->stream(), without_event, accesses_).commit({});
    if (checker) checker->note_launch(mark);
    throw;
  }
  const Mark mark = work.commit({"launch", "graph"});
  if (checker) checker->note_launch(mark);
}

} // namespace ga
