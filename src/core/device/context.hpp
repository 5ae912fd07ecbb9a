// A device in use.
#pragma once

#include "core/device/device.hpp"
#include "core/device/timeline.hpp"

#include <array>

struct _gpucontext {};

namespace ga {

class Recorder;
class Stream;

/// State that a higher layer keeps for each context. It is made from a Context & on first use.
class ContextPart {
public:
  ContextPart() = default;
  ContextPart(const ContextPart &) = delete;
  ContextPart &operator=(const ContextPart &) = delete;
  virtual ~ContextPart() = default;

  /// The context has no users left. Release all that refers to it, or it would never be freed.
  virtual void drop_caches() noexcept {}
};

/// Finds out whether checked kernels made a mistake.
class FaultSource {
public:
  virtual void raise_faults(bool forgets) = 0;

protected:
  ~FaultSource() = default;
};

/// Whether GPUARRAY_CHECK asks for checks everywhere.
bool environment_checks();

struct ContextOptions {
  std::optional<std::string> cache_path;
  std::optional<size_t> pool_limit;
  bool checks = false;
  bool pools = true; ///< Else each allocation is the driver's, and of the exact size.
};

/// The two settings that are hints. Zero means none.
struct Hints {
  size_t cache_preference = 0;
  size_t bank_size = 0;

  /// Checks the value, and that the device has such hints.
  void set(const Device &device, int setting, size_t value);
};

class Context : public _gpucontext, public Counted<Context> {
public:
  /// The result is one user, which drop_user() ends. It is in the device's shared driver context,
  /// unless it is given a `foreign` one.
  static Context &open(Device &device, ContextOptions options, const NativeContext &foreign = {});
  Context(Device &device, ContextOptions options);
  ~Context();

  /// Users are the caller's own handle and live buffers. Together they hold one reference. What
  /// a user finds in a part's cache lasts as long as that user: a first one waits while the caches
  /// are dropped, so it must not hold lock().
  void add_user() noexcept {
    size_t count = users_.load(std::memory_order_relaxed);
    do {
      if (count == 0) return add_first_user();
    } while (!users_.compare_exchange_weak(count, count + 1, std::memory_order_acquire));
  }
  void drop_user() noexcept {
    size_t count = users_.load(std::memory_order_relaxed);
    do {
      if (count == 1) return drop_last_user();
    } while (!users_.compare_exchange_weak(count, count - 1, std::memory_order_release));
  }

  Device &device() const { return device_; }
  const ga_device_info &info() const { return device_.info(); }
  const ga_backend &backend() const { return backend_; }
  const ContextOptions &options() const { return options_; }
  ga_context native() const { return resources_.native; }
  Stream &stream() const { return *stream_; }

  /// Fails if the device was reset.
  void check_alive() const {
    if (ended_.load(std::memory_order_acquire)) fail_as_ended();
  }
  /// Guards the timeline, the history of buffers and the state of kernels. It is held while work
  /// is queued, and never while the host waits or a handle is released.
  std::unique_lock<std::mutex> lock() {
    std::unique_lock held(mutex_);
    check_alive();
    return held;
  }
  /// Holds off a reset, for a call to the driver that is made without lock().
  std::shared_lock<std::shared_mutex> keep_alive() {
    auto pinned = resources_.pin();
    check_alive();
    return pinned;
  }

  /// Calls the backend with the native context first. Needs lock() or keep_alive().
  template <class Function, class... Args>
  void call(Function ga_backend::*function, Args... args) const {
    check_unspoiled();
    device_.plugin().check((backend_.*function)(native(), args...));
    check_unspoiled();
  }
  /// Queued work is about to be cut short, which its stream will not report. So every call() that
  /// ends from now on fails with `cause`. It needs no lock.
  void spoil(const Error &cause) {
    std::call_once(spoiling_, [&] { spoiled_by_ = cause; });
    is_spoiled_.store(true, std::memory_order_release);
  }

  ResourceList &resources() { return resources_; }
  std::shared_ptr<Resource> new_resource(ga_free free) {
    return std::make_shared<Resource>(resources_, free);
  }
  Timeline &timeline() { return timeline_; }

  template <class Part>
  Part &part() {
    static const size_t slot = next_part_slot();
    ContextPart *made = parts_[slot].load(std::memory_order_acquire);
    return static_cast<Part &>(made ? *made : install(slot, std::make_unique<Part>(*this)));
  }

  /// The graph that the calling thread is recording, or null. These need lock().
  Recorder *recorder() const { return recorders_.empty() ? nullptr : thread_recorder(); }
  void start_recording(Recorder &recorder);
  /// Fails with GA_INVALID_ERROR if the calling thread is recording.
  void refuse_recording(const char *what) const;
  /// Takes the lock itself, and works after a reset.
  void stop_recording(Recorder &recorder) noexcept;

  /// Needs lock().
  const Hints &hints() const { return hints_; }
  size_t get(int setting);
  void set(int setting, size_t value);
  void set_peer_access(Context &peer, bool enabled);

  /// Throws GA_KERNEL_ERROR, once, if a checked kernel has made a mistake. It ends each wait that a
  /// caller asked for, and no other, whose error no one would see. It takes lock() itself.
  /// Without `forgets`, the next call throws the same.
  void raise_faults(bool forgets = true) {
    if (FaultSource *source = fault_source_.load(std::memory_order_acquire))
      source->raise_faults(forgets);
  }
  void report_faults_through(FaultSource &source) { fault_source_ = &source; }

  void sync();
  /// Waits for the work before something is freed. It needs no memory, and ignores errors.
  void settle() noexcept;
  /// The same for the work that may use memory without the driver's knowledge.
  void settle_barrier() noexcept;
  /// Waits for the work, and frees every driver handle.
  void end() noexcept;

private:
  void check_unspoiled() const {
    if (is_spoiled_.load(std::memory_order_acquire)) fail_as_spoiled();
  }
  [[noreturn, gnu::cold, gnu::noinline]] void fail_as_spoiled() const { throw Error(spoiled_by_); }
  [[noreturn]] void fail_as_ended() const;
  void add_first_user() noexcept;
  void drop_last_user() noexcept;
  static size_t next_part_slot();
  ContextPart &install(size_t slot, std::unique_ptr<ContextPart> part);
  Recorder *thread_recorder() const;

  Device &device_;
  const ga_backend &backend_;
  ContextOptions options_;
  std::atomic<size_t> users_{0};
  std::atomic<bool> ended_{false};
  std::atomic<bool> is_spoiled_{false};
  std::mutex mutex_;
  std::mutex ending_;
  std::recursive_mutex first_or_last_user_;
  NativeContext native_;
  ResourceList resources_;
  Timeline timeline_{*this};
  std::unique_ptr<Stream> stream_;
  Hints hints_;
  std::vector<std::pair<uint64_t, Recorder *>> recorders_;
  std::array<std::atomic<ContextPart *>, 32> parts_{};
  std::atomic<FaultSource *> fault_source_{nullptr};
  std::once_flag spoiling_;
  Error spoiled_by_{GA_NO_ERROR, ""};
};

} // namespace ga
