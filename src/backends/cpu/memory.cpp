#include "backends/cpu/queue.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstring>

namespace ga::cpu {
namespace {

constexpr size_t page_bytes = 4096;
constexpr size_t huge_page_bytes = size_t{2} << 20;
/// One thread copies this much in about the time that another takes to wake.
constexpr size_t copy_grain = size_t{256} << 10;

/// Linux promises any amount, and kills the process that then uses it, so the plugin counts.
std::atomic<size_t> allocated_bytes{0};

std::byte *bytes_at(ga_memory memory, size_t offset) {
  return static_cast<std::byte *>(memory) + offset;
}

void *page_of(const void *address) {
  return reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(address) / page_bytes * page_bytes);
}

void memory_new(ga_context, int kind, size_t size, ga_memory *memory, void **host) {
  void *made = nullptr;
  if (size > total_memory() - allocated_memory() || posix_memalign(&made, alignment, size) != 0)
    fail(GA_MEMORY_ERROR, "the host has no room for {} bytes: {} of its {} are in use on cpu0",
         size, allocated_memory(), total_memory());
  allocated_bytes += malloc_usable_size(made);
  if (size >= 2 * huge_page_bytes) madvise(page_of(made), size, MADV_HUGEPAGE);
  *memory = made;
  if (kind != GA_MEMORY_DEVICE) *host = made;
}

void memory_free(ga_context, ga_memory memory) {
  allocated_bytes -= malloc_usable_size(memory);
  try {
    Queue::keep_for_queued_work(std::shared_ptr<void>(memory, std::free));
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): it has been freed at once.
  }
}

void memory_check(ga_context, ga_memory memory, size_t size) {
  const size_t lead = bytes_at(memory, 0) - bytes_at(page_of(memory), 0);
  if (size > SIZE_MAX / 2 || msync(page_of(memory), lead + size, MS_ASYNC) != 0)
    fail(GA_VALUE_ERROR, "the process has no memory of {} bytes at {}", size, memory);
}

/// A copy or, without a source, a fill.
class Transfer : public Job {
public:
  Transfer(void *to, const void *from, unsigned char value, size_t size)
      : Job(size, std::max(copy_grain, size / core_count() / 4 / page_bytes * page_bytes),
            size <= copy_grain / 4),
        to_(static_cast<std::byte *>(to)), from_(static_cast<const std::byte *>(from)),
        value_(value) {}

  void work(uint64_t most_turns) override {
    while (most_turns-- > 0) {
      const auto [first, end] = take();
      if (first == end) return;
      from_ ? std::memcpy(to_ + first, from_ + first, end - first)
            : std::memset(to_ + first, value_, end - first);
    }
  }

private:
  std::byte *to_;
  const std::byte *from_;
  unsigned char value_;
};

// The host's side may be the buffer's own memory, if that is shared with the host.
void queue_copy(ga_stream stream, void *to, const void *from, size_t size, bool waits) {
  if (to != from) return queue_of(stream).add(std::make_unique<Transfer>(to, from, 0, size), waits);
  if (waits) queue_of(stream).finish();
}

void write_memory(ga_context, ga_stream stream, ga_memory dst, size_t offset, const void *src,
                  size_t size, int wait) {
  queue_copy(stream, bytes_at(dst, offset), src, size, wait);
}

void read_memory(ga_context, ga_stream stream, void *dst, ga_memory src, size_t offset, size_t size,
                 int wait) {
  queue_copy(stream, dst, bytes_at(src, offset), size, wait);
}

void copy_memory(ga_context, ga_stream stream, ga_memory dst, size_t dst_offset, ga_memory src,
                 size_t src_offset, size_t size) {
  queue_copy(stream, bytes_at(dst, dst_offset), bytes_at(src, src_offset), size, false);
}

void fill_memory(ga_context, ga_stream stream, ga_memory dst, size_t offset, size_t size,
                 unsigned char value) {
  queue_of(stream).add(std::make_unique<Transfer>(bytes_at(dst, offset), nullptr, value, size));
}

} // namespace

size_t allocated_memory() { return std::min<size_t>(allocated_bytes, total_memory()); }

void add_memory_functions(ga_backend &table) {
  table.memory_new = entry<memory_new>;
  std::ranges::fill(table.memory_free, memory_free);
  table.memory_check = entry<memory_check>;
  table.write = entry<write_memory>;
  table.read = entry<read_memory>;
  table.copy = entry<copy_memory>;
  table.fill = entry<fill_memory>;
}

} // namespace ga::cpu
