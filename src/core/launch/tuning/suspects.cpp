#include "core/launch/tuning/suspects.hpp"

#include "core/memory/copy.hpp"
#include "core/memory/transfer.hpp"
#include "core/rounding.hpp"

namespace ga {

void SuspectFinder::mark(Buffer &one, Buffer *other, std::vector<unsigned char> &marks) {
  Context &context = one.context();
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
  size_t size = one.size();
  size_t span = suspect_size / 64;
  size_t piece = suspect_size;
  uint32_t mask = other ? 0xFF : 0;
  const std::array<gpudata *, 3> buffers{&one, other ? other : &one, found.get()};
  const std::array<void *, 7> list{&size, &span, &piece, &mask, buffers[0], buffers[1], buffers[2]};
  const size_t block = std::min<size_t>(256, kernel_->facts().max_block);
  kernel_->launch({{1, {divide_up(size, span), 1, 1}, {block, 1, 1}}}, {list.data()});
  read(marks.data(), *found, 0, marks.size());
}

std::vector<size_t> SuspectFinder::find(Buffer &one, Buffer *other) {
  // Fewer pieces are read sooner than the kernel is built.
  constexpr size_t many = 16;
  std::vector<unsigned char> marks(divide_up(one.size(), suspect_size), 1);
  // It fails for a write-only buffer, or with no compiler. Every piece then stays a suspect.
  if (marks.size() >= many) succeeds([&] { mark(one, other, marks); });
  std::vector<size_t> offsets;
  for (size_t i = 0; i < marks.size(); ++i)
    if (marks[i]) offsets.push_back(i * suspect_size);
  return offsets;
}

} // namespace ga
