#include "core/device/context.hpp"

#include "core/device/stream.hpp"
#include "core/device/trace.hpp"
#include "core/process.hpp"

namespace ga {
namespace {

bool is_hint(int setting) {
  return setting == GA_SETTING_CACHE_PREFERENCE || setting == GA_SETTING_BANK_SIZE;
}

void check_setting(int setting) {
  if (setting < GA_SETTING_STACK_SIZE || setting > GA_SETTING_BANK_SIZE)
    fail(GA_VALUE_ERROR, "unknown setting {}", setting);
}

bool environment_pools() {
  const std::string value = environment("GPUARRAY_POOL");
  if (!value.empty() && value != "on" && value != "off")
    fail(GA_VALUE_ERROR, "GPUARRAY_POOL is \"{}\", and must be on or off", value);
  return value != "off";
}

/// A new thread can get the pthread_t of one that has ended, but never its number.
uint64_t thread_number() {
  static std::atomic<uint64_t> count{0};
  thread_local const uint64_t number = ++count;
  return number;
}

struct InProcessDevices {
  std::mutex mutex;
  std::unordered_set<Device *> set;
};

// A CPU driver compiles and runs kernels on threads of this process, which crash if its static
// objects are destroyed under them. The wait is bounded, since a kernel may never end.
void settle_cpu_devices() {
  constexpr double seconds = 5;
  auto &devices = immortal<InProcessDevices>();
  const std::lock_guard lock(devices.mutex);
  for (Device *device : devices.set)
    for (const auto &context : device->contexts()) {
      auto held = context->lock();
      const auto fences = context->timeline().fences(true);
      held.unlock();
      if (!are_reached(*context, fences, seconds)) return;
    }
}

} // namespace

void Hints::set(const Device &device, int setting, size_t value) {
  if (!is_hint(setting))
    fail(GA_VALUE_ERROR, "setting {} is not a hint that a kernel has", setting);
  device.offered(device.plugin().backend().function_set, "cache or bank-size hints");
  if (setting == GA_SETTING_BANK_SIZE) {
    if (value != 0 && value != 4 && value != 8)
      fail(GA_VALUE_ERROR, "a bank size is 4 or 8 bytes, or 0 for the default; got {}", value);
    bank_size = value;
  } else {
    if (value > GA_PREFER_EQUAL) fail(GA_VALUE_ERROR, "unknown cache preference {}", value);
    cache_preference = value;
  }
}

bool environment_checks() {
  const std::string value = environment("GPUARRAY_CHECK");
  if (!value.empty() && value != "0" && value != "1")
    fail(GA_VALUE_ERROR, "GPUARRAY_CHECK is \"{}\", and must be 1 or 0", value);
  return value == "1";
}

Context &Context::open(Device &device, ContextOptions options, const NativeContext &foreign) {
  options.checks |= environment_checks();
  options.pools = environment_pools();
  const auto context = make_ref<Context>(device, std::move(options));
  {
    // A reset can find the context as soon as it is added.
    const std::lock_guard lock(context->ending_);
    const auto held = context->lock();
    context->native_ = device.add(*context, foreign);
    context->resources_.native = context->native_.get();
    context->stream_ = Stream::make_default(*context);
  }
  if (device.info().kind == GA_KIND_CPU) {
    before_exit(settle_cpu_devices);
    auto &devices = immortal<InProcessDevices>();
    const std::lock_guard lock(devices.mutex);
    devices.set.insert(&device);
  }
  context->add_user();
  return *context;
}

Context::Context(Device &device, ContextOptions options)
    : device_(device), backend_(device.plugin().backend()), options_(std::move(options)) {}

Context::~Context() {
  // No handle is left to wait on, and the host may be about to free what the work uses.
  settle();
  for (auto &part : parts_) delete part.load();
  device_.remove(*this);
}

void Context::fail_as_ended() const {
  fail(GA_INVALID_ERROR,
       "{} was reset after this handle was made; release it and open a new context", device_.id());
}

void Context::add_first_user() noexcept {
  const std::lock_guard lock(first_or_last_user_);
  if (users_++ == 0) retain();
}

void Context::drop_last_user() noexcept {
  {
    const std::lock_guard lock(first_or_last_user_);
    if (--users_ != 0) return;
    for (auto &slot : parts_)
      if (ContextPart *part = slot.load(std::memory_order_acquire)) part->drop_caches();
  }
  end_context_spans(*this);
  release();
}

size_t Context::next_part_slot() {
  static std::atomic<size_t> count{0};
  const size_t slot = count++;
  if (slot >= std::tuple_size_v<decltype(parts_)>)
    fail(GA_MISC_ERROR, "too many kinds of ContextPart");
  return slot;
}

ContextPart &Context::install(size_t slot, std::unique_ptr<ContextPart> part) {
  ContextPart *earlier = nullptr;
  return parts_[slot].compare_exchange_strong(earlier, part.get()) ? *part.release() : *earlier;
}

Recorder *Context::thread_recorder() const {
  for (const auto &[thread, recorder] : recorders_)
    if (thread == thread_number()) return recorder;
  return nullptr;
}

void Context::start_recording(Recorder &recorder) {
  refuse_recording("another graph");
  recorders_.emplace_back(thread_number(), &recorder);
}

void Context::stop_recording(Recorder &recorder) noexcept {
  const std::lock_guard held(mutex_);
  std::erase_if(recorders_, [&](const auto &entry) { return entry.second == &recorder; });
}

void Context::refuse_recording(const char *what) const {
  if (recorder())
    fail(GA_INVALID_ERROR, "this thread is recording a graph, and {} cannot be recorded", what);
}

size_t Context::get(int setting) {
  check_setting(setting);
  const auto held = lock();
  if (is_hint(setting)) device_.offered(backend_.function_set, "cache or bank-size hints");
  if (setting == GA_SETTING_CACHE_PREFERENCE) return hints_.cache_preference;
  size_t value = 0;
  call(&ga_backend::context_get, setting, &value);
  return value;
}

void Context::set(int setting, size_t value) {
  check_setting(setting);
  if (is_hint(setting)) {
    const auto held = lock();
    return hints_.set(device_, setting, value);
  }
  const auto alive = keep_alive();
  device_.offered(backend_.context_set, "setting limits");
  call(&ga_backend::context_set, setting, value);
}

void Context::set_peer_access(Context &peer, bool enabled) {
  const auto alive = keep_alive();
  const auto peer_alive = peer.keep_alive();
  device_.offered(backend_.context_set_peer, "peer access");
  if (&peer.device_ == &device_) fail(GA_VALUE_ERROR, "{} is not its own peer", device_.id());
  if (!device_.reaches(peer.device_))
    fail(GA_DEVSUP_ERROR, "{} cannot reach the memory of {}", device_.id(), peer.device_.id());
  call(&ga_backend::context_set_peer, peer.native(), enabled);
}

void Context::sync() {
  auto held = lock();
  refuse_recording("a wait");
  const auto fences = timeline_.fences(false);
  held.unlock();
  for (const Fence &fence : fences) wait_for(*this, fence);
  raise_faults();
}

void Context::settle() noexcept {
  const auto pinned = resources_.pin();
  for (size_t lane = 0; !resources_.is_freed(); ++lane) {
    std::unique_lock held(mutex_);
    if (lane == timeline_.lane_count()) return;
    const auto fence = timeline_.last_fence(lane, false);
    held.unlock();
    if (fence) outwait(*this, *fence);
  }
}

void Context::settle_barrier() noexcept {
  const auto pinned = resources_.pin();
  std::unique_lock held(mutex_);
  if (resources_.is_freed() || timeline_.barrier().is_done()) return;
  const Fence fence = timeline_.fence(timeline_.barrier(), false);
  held.unlock();
  outwait(*this, fence);
}

void Context::end() noexcept {
  const std::lock_guard ending(ending_);
  if (const std::lock_guard held(mutex_); ended_.exchange(true)) return;
  settle();
  resources_.free_all();
  native_.reset();
}

} // namespace ga
