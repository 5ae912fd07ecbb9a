#include "core/memory/buffer.hpp"

#include "core/memory/pool.hpp"
#include "core/memory/sharing.hpp"
#include "core/process.hpp"

namespace ga {
namespace {

struct AllBuffers {
  std::mutex mutex;
  std::unordered_set<const void *> set;
};

constexpr int access_flags = GA_BUFFER_READ_ONLY | GA_BUFFER_WRITE_ONLY;
constexpr int place_flags = GA_BUFFER_HOST | GA_BUFFER_MANAGED;

void check_buffer_flags(int flags, int allowed) {
  if (flags & ~allowed) fail(GA_VALUE_ERROR, "unknown buffer flags {:#x}", flags & ~allowed);
  if ((flags & access_flags) == access_flags)
    fail(GA_VALUE_ERROR, "a buffer cannot be both GA_BUFFER_READ_ONLY and GA_BUFFER_WRITE_ONLY");
  if ((flags & place_flags) == place_flags)
    fail(GA_VALUE_ERROR, "a buffer cannot be both GA_BUFFER_HOST and GA_BUFFER_MANAGED");
}

bool has_addresses(const Context &context) {
  return (context.backend().flags & GA_BACKEND_ADDRESSES) != 0;
}

} // namespace

Buffer::Buffer(Context &context, ga_free free)
    : context_(context), memory_(context.resources(), free) {
  auto &all = immortal<AllBuffers>();
  const std::lock_guard lock(all.mutex);
  all.set.insert(static_cast<gpudata *>(this));
}

Buffer::~Buffer() {
  auto &all = immortal<AllBuffers>();
  const std::lock_guard lock(all.mutex);
  all.set.erase(static_cast<gpudata *>(this));
}

bool Buffer::exists(const void *address) {
  auto &all = immortal<AllBuffers>();
  const std::lock_guard lock(all.mutex);
  return all.set.contains(address);
}

std::vector<AddressRange> Buffer::live_ranges(const Plugin &plugin) {
  std::vector<AddressRange> ranges;
  auto &all = immortal<AllBuffers>();
  const std::lock_guard lock(all.mutex);
  for (const void *address : all.set) {
    const auto &buffer = static_cast<const Buffer &>(*static_cast<const gpudata *>(address));
    const size_t size = buffer.live_size_.load(std::memory_order_acquire);
    if (size != 0 && &buffer.context_.device().plugin() == &plugin)
      ranges.push_back({buffer.position(), size});
  }
  return ranges;
}

Ref<Buffer> Buffer::hand_out(std::unique_ptr<Buffer> buffer, size_t size, int flags) noexcept {
  buffer->size_ = size;
  buffer->padding_.store(0, std::memory_order_relaxed);
  if (!buffer->whole_) buffer->live_size_.store(size, std::memory_order_release);
  buffer->flags_ = flags;
  buffer->context_.add_user();
  return Ref<Buffer>::adopt(buffer.release());
}

Ref<Buffer> Buffer::allocate(Context &context, size_t size, int flags) {
  check_buffer_flags(flags, access_flags | place_flags);
  context.check_alive();
  Pool &pool = context.part<Pool>();
  if (!(flags & place_flags)) return hand_out(pool.take(size), size, flags);
  const int kind = flags & GA_BUFFER_HOST ? GA_MEMORY_MAPPED : GA_MEMORY_MANAGED;
  return hand_out(pool.allocate(kind, std::max<size_t>(size, 1)), size, flags);
}

Ref<Buffer> Buffer::wrap(Context &context, ga_memory native, size_t size, int flags,
                         std::function<void()> release) {
  check_buffer_flags(flags, access_flags);
  if (!native && size != 0) fail(GA_VALUE_ERROR, "the memory to wrap is NULL");
  const auto alive = context.keep_alive();
  if (size != 0) context.call(&ga_backend::memory_check, native, size);
  auto buffer = std::make_unique<Buffer>(context, nullptr);
  buffer->native = native;
  if (size != 0) buffer->history_ = &buffer->footprint_.wrap(context, native, size);
  buffer->on_release_ = std::move(release);
  return hand_out(std::move(buffer), size, flags);
}

Ref<Buffer> Buffer::of_variable(Context &context, ga_memory native, size_t size, History &history,
                                std::function<void()> release) {
  auto buffer = std::make_unique<Buffer>(context, nullptr);
  buffer->native = native;
  buffer->history_ = &history;
  buffer->on_release_ = std::move(release);
  return hand_out(std::move(buffer), size, 0);
}

Ref<Buffer> Buffer::view(size_t offset, size_t size) {
  check_range("a view", offset, size);
  const auto alive = context_.keep_alive();
  auto view = std::make_unique<Buffer>(context_, context_.backend().memory_free[GA_MEMORY_DEVICE]);
  view->whole_ = whole_ ? whole_ : Ref(this);
  view->offset_ = offset_ + offset;
  view->history_ = history_;
  view->sharer_ = sharer_;
  if (host_) view->host_ = static_cast<char *>(host_) + offset;
  view->native = view->whole_->native;
  if (has_addresses(context_)) {
    view->native = static_cast<char *>(view->native) + view->offset_;
  } else if (view->offset_ != 0 && size != 0) {
    context_.call(&ga_backend::memory_view, view->native, view->offset_, size, view->memory_.out());
    view->native = view->memory_.get();
  }
  return hand_out(std::move(view), size, flags_);
}

void Buffer::set_padding(size_t bytes) {
  if (whole_) fail(GA_VALUE_ERROR, "a view has no padding of its own");
  check_range("padding", 0, bytes);
  padding_.store(bytes, std::memory_order_relaxed);
}

Ref<Buffer> Buffer::share(Stream *stream, int flags) {
  Ref<Buffer> shared = view(0, size_);
  shared->sharer_ =
      std::make_shared<Sharer>(context_, *history_, stream, flags, is_foreign(), sharer_);
  return shared;
}

void Buffer::destroy(Buffer *buffer) noexcept {
  Context &context = buffer->context_;
  buffer->live_size_.store(0, std::memory_order_relaxed);
  const bool was_lent = std::exchange(buffer->is_lent_, false);
  if (buffer->is_exported_) {
    buffer->is_exported_ = false;
    context.device().drop_borrower();
  }
  if (buffer->capacity_ != 0) {
    buffer->retain();
    context.part<Pool>().give_back(std::unique_ptr<Buffer>(buffer));
  } else if (buffer->whole_) {
    delete buffer;
  } else {
    // The driver does not know that this memory is going, so it would not wait for its work.
    after_work(context, *buffer->history_, [buffer] {
      const std::unique_ptr<Buffer> owned(buffer);
      if (owned->on_release_) owned->on_release_();
    });
  }
  was_lent ? context.release() : context.drop_user();
}

void Buffer::mark_as_exported() {
  if (!whole().is_exported_.exchange(true)) context_.device().add_borrower();
}

void Buffer::lend() noexcept {
  is_lent_ = true;
  context_.retain();
  context_.drop_user();
}

void Buffer::check_range(const char *what, size_t offset, size_t size) const {
  if (offset > size_ || size > size_ - offset)
    fail(GA_VALUE_ERROR, "{} of {} bytes at offset {} is out of bounds: the buffer has {} bytes",
         what, size, offset, size_);
}

void Buffer::check_device_access(const char *what, bool writes) const {
  if (writes && (flags_ & GA_BUFFER_READ_ONLY))
    fail(GA_READONLY_ERROR, "{} would write a read-only buffer", what);
  if (!writes && (flags_ & GA_BUFFER_WRITE_ONLY))
    fail(GA_WRITEONLY_ERROR, "{} would read a write-only buffer", what);
}

size_t Buffer::position() const {
  return has_addresses(context_) ? reinterpret_cast<uintptr_t>(native) : offset_;
}

bool Buffer::overlaps(size_t offset, size_t size, const Buffer &other, size_t other_offset,
                      size_t other_size) const {
  if (&context_.device() != &other.context_.device() || size == 0 || other_size == 0) return false;
  if (!has_addresses(context_) &&
      (whole_ ? whole_->native : native) != (other.whole_ ? other.whole_->native : other.native))
    return false;
  offset += position();
  other_offset += other.position();
  return offset < other_offset + other_size && other_offset < offset + size;
}

void *Buffer::host_pointer() const {
  context_.check_alive();
  if (!(flags_ & place_flags))
    fail(GA_VALUE_ERROR, "only a GA_BUFFER_HOST or GA_BUFFER_MANAGED buffer has a host address");
  return context_.device().offered(host_, "memory that the host and kernels both address");
}

std::vector<Fence> Buffer::fences(bool pollable) {
  const auto held = context_.lock();
  context_.refuse_recording("a wait");
  return fences_after(context_, *history_, pollable);
}

void Buffer::wait() {
  for (const Fence &fence : fences(false)) wait_for(context_, fence);
}

void Buffer::sync() {
  wait();
  context_.raise_faults();
}

bool Buffer::poll(double timeout) {
  const bool is_done = are_reached(context_, fences(true), timeout);
  if (is_done) context_.raise_faults();
  return is_done;
}

void Buffer::use_on(Stream &stream, bool writes) {
  stream.check_context(context_);
  const Access accesses[] = {access(writes)};
  const auto held = context_.lock();
  context_.refuse_recording("foreign work");
  Submission(stream, default_order, accesses).commit({});
}

} // namespace ga
