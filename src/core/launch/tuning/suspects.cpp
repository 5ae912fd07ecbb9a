#include "core/launch/tuning/suspects.hpp"

#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"
#include "core/rounding.hpp"

namespace ga {

void SuspectFinder::mark(const Bytes &one, const Bytes &other, size_t size,
                         std::vector<unsigned char> &marks) {
  Context &context = one.buffer->context();
  if (!kernel_) {
    Source source;
    source.text =
#include "suspects.cluda.inc"
        ;
    kernel_ = make_ref<Kernel>(*make_ref<Program>(Target::of(context), std::move(source)),
                               "mark_suspects", 0);
  }
  const Ref<Buffer> found = Buffer::allocate(context, marks.size());
  fill(*found, 0, marks.size(), 0);
  size_t span = suspect_size / 8;
  size_t piece = suspect_size;
  Bytes first = one;
  Bytes second = other.buffer ? other : one;
  uint32_t mask = other.buffer ? UINT32_MAX : 0;
  uint32_t word = other.buffer ? 0 : other.value * 0x01010101U;
  const auto is_aligned = [](const Bytes &bytes) {
    return (bytes.buffer->position() + bytes.offset) % sizeof word == 0;
  };
  uint32_t aligned = is_aligned(first) && is_aligned(second);
  const std::array<gpudata *, 3> buffers{first.buffer.get(), second.buffer.get(), found.get()};
  const std::array<void *, 11> list{&size,          &span,      &piece,        &mask,
                                    &word,          buffers[0], &first.offset, buffers[1],
                                    &second.offset, &aligned,   buffers[2]};
  const size_t block = std::min<size_t>(256, kernel_->facts().max_block);
  kernel_->launch({{1, {divide_up(size, span), 1, 1}, {block, 1, 1}}}, {list.data()});
  read(marks.data(), *found, 0, marks.size());
}

std::vector<size_t> SuspectFinder::find(const Bytes &one, const Bytes &other, size_t size) {
  // Fewer pieces are read sooner than the kernel is built.
  const size_t many = one.buffer->context().info().shares_host_memory ? 128 : 2;
  std::vector<unsigned char> marks(divide_up(size, suspect_size), 1);
  // It fails for a write-only buffer, or with no compiler. Every piece then stays a suspect.
  if (marks.size() >= many) succeeds([&] { mark(one, other, size, marks); });
  std::vector<size_t> offsets;
  for (size_t i = 0; i < marks.size(); ++i)
    if (marks[i]) offsets.push_back(i * suspect_size);
  return offsets;
}

} // namespace ga
