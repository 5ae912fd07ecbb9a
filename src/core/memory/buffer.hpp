// Device memory: whole allocations, views of them, and memory that someone else owns.
#pragma once

#include "core/memory/footprint.hpp"
#include "core/memory/ordering.hpp"

#include <cstdint>

/// Clients read the native handle straight from the first word.
struct _gpudata {
  ga_memory native = nullptr;
  uintptr_t seal = ~reinterpret_cast<uintptr_t>(this); ///< Tells a buffer from other memory.
};

namespace ga {

struct AddressRange {
  uintptr_t start;
  size_t size;
};

class Buffer : public _gpudata, public Counted<Buffer> {
public:
  /// `flags` are GA_BUFFER_* bits, without GA_BUFFER_INIT.
  static Ref<Buffer> allocate(Context &context, size_t size, int flags = 0);
  /// `release` runs when the buffer is gone and its work is done.
  static Ref<Buffer> wrap(Context &context, ga_memory native, size_t size, int flags,
                          std::function<void()> release);
  /// Memory that kernels reach without an argument. Their launches are in `history` too.
  static Ref<Buffer> of_variable(Context &context, ga_memory native, size_t size, History &history,
                                 std::function<void()> release);
  Ref<Buffer> view(size_t offset, size_t size);
  /// What it is a view of, or itself.
  Buffer &whole() { return whole_ ? *whole_ : *this; }
  /// The bytes at its start that checked kernels may not reach from a view.
  size_t padding() const { return padding_.load(std::memory_order_relaxed); }
  void set_padding(size_t bytes);
  /// A view of all of it. While that or a view of that lives, the memory has one more Sharer.
  Ref<Buffer> share(Stream *stream, int flags);

  /// Whether an address is that of a buffer.
  static bool exists(const void *address);
  /// The memory of all buffers that are in use on the devices of a backend with addresses.
  static std::vector<AddressRange> live_ranges(const Plugin &plugin);

  Context &context() const { return context_; }
  size_t size() const { return size_; }
  int flags() const { return flags_; }
  /// Whether it is device memory of the library's own, and not the host's or another library's.
  bool is_pooled() const { return !host_ && (whole_ ? whole_->capacity_ : capacity_) != 0; }
  bool is_foreign() const { return bool((whole_ ? *whole_ : *this).on_release_); }
  Access access(bool writes) const { return {history_, writes}; }

  /// Its address where the backend has addresses, and else its offset in the whole allocation.
  size_t position() const;

  /// Fails unless the range is inside the buffer. `what` names the operation.
  void check_range(const char *what, size_t offset, size_t size) const;
  /// Fails if the buffer's flags forbid the device this access.
  void check_device_access(const char *what, bool writes) const;
  /// Whether `size` bytes here meet `other_size` bytes of another buffer.
  bool overlaps(size_t offset, size_t size, const Buffer &other, size_t other_offset,
                size_t other_size) const;

  void *host_pointer() const;
  void sync();
  bool poll(double timeout);
  /// Orders foreign work on the stream as if it were the library's.
  void use_on(Stream &stream, bool writes);

  /// Another process has been given the memory, and cannot wait for this context's work.
  void mark_as_exported();
  bool is_exported() const { return (whole_ ? *whole_ : *this).is_exported_; }

  /// For a buffer that the context owns: it stops counting as one of the context's users.
  void lend() noexcept;

  Buffer(Context &context, ga_free free);
  ~Buffer();
  static void destroy(Buffer *buffer) noexcept;

private:
  friend class Pool;
  static Ref<Buffer> hand_out(std::unique_ptr<Buffer> buffer, size_t size, int flags) noexcept;
  std::vector<Fence> fences(bool pollable);
  void wait();

  Context &context_;
  size_t size_ = 0;
  std::atomic<size_t> live_size_{0}; ///< 0 for a view, and while it is idle.
  std::atomic<size_t> padding_{0};
  int flags_ = 0;
  History *history_ = &own_history_;
  bool is_lent_ = false;
  std::atomic<bool> is_exported_{false};
  size_t capacity_ = 0;         ///< Of a block of the pool, and 0 for any other.
  Buffer *next_idle_ = nullptr; ///< In its bin of the pool.
  void *host_ = nullptr;
  Ref<Buffer> whole_; ///< Of a view.
  size_t offset_ = 0; ///< In the whole.
  History own_history_;
  std::shared_ptr<Sharer> sharer_; ///< Ends before the whole, which has its history.
  Resource memory_;
  Footprint footprint_; ///< Ends before the driver can give the address out again.
  std::function<void()> on_release_;
};

} // namespace ga
