#include "core/launch/checks/checker.hpp"

#include "core/launch/checks/fault_message.hpp"
#include "core/memory/pinned.hpp"
#include "core/process.hpp"

#include <algorithm>
#include <cstdio>
#include <unordered_set>

namespace ga {
namespace {

/// Graphs keep the table's address, so it cannot grow.
constexpr size_t most_allocations = (size_t{1} << 18) - 1;

/// As a ga_allocations. Memory that is wrapped may overlap other memory.
std::vector<uint64_t> allocation_table(Context &context) {
  std::vector<AddressRange> ranges = Buffer::live_ranges(context.device().plugin());
  context.part<PinnedMemory>().list_ranges(ranges);
  std::ranges::sort(ranges, {}, &AddressRange::start);
  std::vector<uint64_t> table{0, 0};
  for (const auto &[start, size] : ranges)
    if (const uint64_t last = table[table.size() - 2];
        table.size() > 2 && start < last + table.back())
      table.back() = std::max(table.back(), start + size - last);
    else
      table.insert(table.end(), {start, size});
  table[0] = table.size() / 2 - 1;
  if (table[0] > most_allocations)
    fail(GA_XLARGE_ERROR, "{} arrays are live, and checked mode follows pointers among {} at most",
         table[0], most_allocations);
  return table;
}

ga_bounds bounds_of(const Arguments &arguments, size_t index) {
  Buffer *buffer = arguments.bounding_buffer(index);
  if (!buffer) return {};
  const Buffer &whole = buffer->whole();
  const size_t offset = arguments.offset_in_buffer(index);
  const size_t before = buffer->position() + offset - whole.position();
  const size_t padding = std::min(whole.padding(), before);
  return {before - padding, whole.size() - padding, buffer->size() - offset};
}

struct AllCheckers {
  std::mutex mutex;
  std::unordered_set<Checker *> set;
};

} // namespace

Checker::Checker(Context &context) : context_(context) {
  before_exit(print_all_at_exit);
  auto &all = immortal<AllCheckers>();
  const std::lock_guard lock(all.mutex);
  all.set.insert(this);
}

// The context's work has ended.
Checker::~Checker() {
  auto &all = immortal<AllCheckers>();
  const std::lock_guard lock(all.mutex);
  all.set.erase(this);
  if (!is_exiting) succeeds([&] { print_unraised_fault(); });
}

void Checker::print_all_at_exit() {
  constexpr double seconds = 5; // A kernel may never end.
  auto &all = immortal<AllCheckers>();
  const std::lock_guard lock(all.mutex);
  for (Checker *checker : all.set)
    succeeds([&] {
      const std::unique_lock own(checker->mutex_, std::try_to_lock);
      auto held = checker->context_.lock();
      const auto fences = checker->context_.timeline().fences(true);
      held.unlock();
      if (own && are_reached(checker->context_, fences, seconds)) checker->print_unraised_fault();
    });
}

// A program that waits only through another library would never hear of it.
void Checker::print_unraised_fault() {
  if (!report_) return;
  if (const ga_fault_report report = read_report(sizeof report); report.state != GA_REPORT_EMPTY)
    std::fprintf(stderr, "gpuarray: %s\n", message_of(report).c_str());
}

ga_fault_report Checker::read_report(size_t bytes) {
  ga_fault_report report{};
  const auto alive = context_.keep_alive();
  context_.call(&ga_backend::read, stream_->get(), &report, report_->get(), 0, bytes, true);
  return report;
}

std::string Checker::message_of(const ga_fault_report &report) const {
  const Known &kernel = known_.at(report.kernel);
  return fault_message(report, kernel.signature, kernel.texts);
}

std::shared_ptr<Resource> Checker::new_memory(size_t bytes) {
  auto memory = context_.new_resource(context_.backend().memory_free[GA_MEMORY_DEVICE]);
  void *host = nullptr;
  context_.call(&ga_backend::memory_new, GA_MEMORY_DEVICE, bytes, memory->out(), &host);
  return memory;
}

void Checker::clear(const Resource &memory, size_t bytes) {
  context_.call(&ga_backend::fill, stream_->get(), memory.get(), 0, bytes, 0);
  context_.call(&ga_backend::stream_sync, stream_->get());
}

Checker &Checker::admit(const Entry &entry) {
  Context &context = entry.module->context();
  auto &self = context.part<Checker>();
  const Signature &signature = entry.function->signature;
  const std::lock_guard lock(self.mutex_);
  const auto alive = context.keep_alive();
  if (!self.report_) {
    self.stream_ = context.new_resource(context.backend().stream_free);
    context.call(&ga_backend::stream_new, 0, false, self.stream_->out());
    auto report = self.new_memory(sizeof(ga_fault_report));
    self.clear(*report, sizeof(ga_fault_report));
    self.report_ = std::move(report);
  }
  std::shared_ptr<Resource> allocations = self.allocations_;
  if (!allocations && signature.checks == GA_CHECKS_WITH_ALLOCATIONS &&
      (context.backend().flags & GA_BACKEND_ADDRESSES))
    allocations = self.new_memory((most_allocations + 1) * sizeof(ga_allocation));
  const Binary &binary = *entry.module->binary();
  const std::string name = binary.key + signature.symbol;
  if (!self.numbers_.contains(name)) {
    self.known_.push_back({signature, binary.texts});
    self.numbers_[name] = self.known_.size() - 1;
  }
  const auto held = context.lock();
  entry.function->checked_number = self.numbers_[name];
  self.allocations_ = allocations;
  self.hidden_ = {self.report_->get(), allocations ? allocations->get() : nullptr};
  context.report_faults_through(self);
  return self;
}

void Checker::await_launches() {
  std::vector<Fence> fences;
  auto held = context_.lock();
  for (const Mark &mark : unread_)
    if (!mark.is_done()) fences.push_back(context_.timeline().fence(mark, false));
  held.unlock();
  for (const Fence &fence : fences) wait_for(context_, fence);
}

std::unique_lock<std::mutex> Checker::hold_allocations() {
  std::unique_lock lock(mutex_);
  if (!allocations_) return lock;
  std::vector<uint64_t> table = allocation_table(context_);
  if (table == uploaded_) return lock;
  // Earlier launches may follow pointers to memory that has been released since.
  await_launches();
  const auto alive = context_.keep_alive();
  uploaded_.clear();
  context_.call(&ga_backend::write, stream_->get(), allocations_->get(), 0, table.data(),
                table.size() * sizeof table[0], true);
  uploaded_ = std::move(table);
  return lock;
}

void CheckedArguments::pass_in(ga_launch &launch) const {
  launch.arg_count = addresses.size();
  launch.args = addresses.data();
  launch.arg_sizes = sizes.data();
}

void Checker::extend(ga_launch &launch, const Function &function, const Arguments &arguments,
                     CheckedArguments &storage) {
  const Signature &signature = function.signature;
  auto &[addresses, sizes, facts] = storage;
  if (signature.checks == GA_CHECKS_NONE) {
    // A translated kernel, which reports only that an assertion failed.
    facts = {function.checked_number};
    addresses.assign(launch.args, launch.args + launch.arg_count);
    sizes.assign(launch.arg_sizes, launch.arg_sizes + launch.arg_count);
    addresses.insert(addresses.end(), {hidden_.data(), facts.data()});
    sizes.insert(sizes.end(), {sizeof(ga_memory), sizeof facts[0]});
    return storage.pass_in(launch);
  }
  addresses.assign(arguments.addresses(), arguments.addresses() + signature.native_count());
  sizes.assign(arguments.sizes(), arguments.sizes() + signature.native_count());
  facts = {function.checked_number, launch.shared};
  if (arguments.passed_count() < arguments.count()) {
    if (launch.shared == 0)
      fail(GA_VALUE_ERROR, "{}: the kernel takes dynamic shared memory, and `shared` is 0 bytes",
           signature.name);
    sizes.back() = std::exchange(launch.shared, 0);
  }
  for (size_t i = 0; i < arguments.count(); ++i) {
    if (!signature.params[i].has_bounds()) continue;
    const size_t size = sizes[arguments.place_of(i)];
    const ga_bounds bounds =
        signature.params[i].is_local() ? ga_bounds{0, size, size} : bounds_of(arguments, i);
    facts.insert(facts.end(), {bounds.before, bounds.total, bounds.size});
  }
  // A translated kernel's variables come next.
  const size_t passed = arguments.native_count();
  addresses.insert(addresses.end(), launch.args + passed, launch.args + launch.arg_count);
  sizes.insert(sizes.end(), launch.arg_sizes + passed, launch.arg_sizes + launch.arg_count);
  addresses.insert(addresses.end(), {hidden_.data(), &hidden_[1], facts.data()});
  sizes.insert(sizes.end(), {sizeof(ga_memory), sizeof(ga_memory), facts.size() * sizeof facts[0]});
  storage.pass_in(launch);
}

void Checker::expect_launch(const Lane &lane) {
  if (unread_.size() <= lane.number) unread_.resize(lane.number + 1);
}

void Checker::raise_faults(bool forgets) {
  const std::lock_guard lock(mutex_);
  auto held = context_.lock();
  bool may_have_one = is_captured_ || has_report_;
  for (Mark &mark : unread_) {
    may_have_one |= mark.lane != nullptr;
    if (mark.is_done()) mark = {};
  }
  held.unlock();
  if (!may_have_one || read_report(sizeof(ga_fault_report::state)).state == GA_REPORT_EMPTY) return;
  has_report_ = true;
  // The kernel may still be running, and would report its fault again.
  await_launches();
  const Error error(GA_KERNEL_ERROR, message_of(read_report(sizeof(ga_fault_report))));
  if (forgets) {
    const auto alive = context_.keep_alive();
    clear(*report_, sizeof(ga_fault_report));
    has_report_ = false;
  }
  throw Error(error);
}

} // namespace ga
