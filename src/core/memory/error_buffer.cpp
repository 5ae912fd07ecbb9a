#include "core/memory/error_buffer.hpp"

#include "core/memory/transfer.hpp"

namespace ga {
namespace {

struct ErrorBuffer : ContextPart {
  std::mutex mutex;
  Ref<Buffer> buffer;

  explicit ErrorBuffer(Context &) {}
  void drop_caches() noexcept override {
    std::unique_lock lock(mutex);
    const Ref<Buffer> dropped = std::move(buffer);
    lock.unlock();
  }
};

} // namespace

Buffer &error_buffer(Context &context) {
  context.check_alive();
  auto &part = context.part<ErrorBuffer>();
  std::unique_lock lock(part.mutex);
  if (part.buffer) return *part.buffer;
  lock.unlock();
  const uint64_t zero = 0;
  const Ref<Buffer> made = Buffer::allocate(context, sizeof zero);
  write(*made, 0, &zero, sizeof zero);
  // Where only kernels keep the context alive, this would be its last user. Lending it before it
  // is stored keeps that from dropping it at once.
  made->lend();
  lock.lock();
  if (!part.buffer) part.buffer = made;
  return *part.buffer;
}

} // namespace ga
