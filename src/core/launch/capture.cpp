#include "core/launch/capture.hpp"

#include "core/device/notifier.hpp"

#include <gpuarray/memory.h>

namespace ga {
namespace {

/// What a captured launch uses. A reset would free it, so it counts as lent.
class CapturedLaunch {
public:
  explicit CapturedLaunch(Module &module) : module_(&module) { device().add_borrower(); }
  CapturedLaunch(const CapturedLaunch &) = delete;
  CapturedLaunch &operator=(const CapturedLaunch &) = delete;
  ~CapturedLaunch() { device().drop_borrower(); }

  void keep(Buffer &buffer) {
    buffers_.push_back(buffer.share(nullptr, GA_SHARE_LENT | GA_SHARE_ANY_STREAM));
  }

private:
  Device &device() const { return module_->context().device(); }

  Ref<Module> module_;
  std::vector<Ref<Buffer>> buffers_;
};

/// A graph cannot wait for work outside it, so the host does. The work that the captured stream had
/// before is its owner's to wait for.
void await_other_streams(const Stream &captured, const History &history) {
  Context &context = captured.context();
  auto held = context.lock();
  const std::vector<Fence> fences = fences_after(context, history, false);
  held.unlock();
  for (const Fence &fence : fences)
    if (fence.mark.lane != &captured.lane()) wait_for(context, fence);
}

void release_on_our_thread(void *owner) {
  const std::unique_ptr<std::list<Watch>> release(static_cast<std::list<Watch> *>(owner));
  begin_watches(std::move(*release));
}

} // namespace

void prepare_capture(Stream &stream, const gpuorder &order, Module &module,
                     const Arguments &arguments) {
  Context &context = module.context();
  stream.check_context(context);
  if (order.done || order.wait_event_count != 0 || order.wait_buffer_count != 0)
    fail(GA_INVALID_ERROR, "another library is capturing the stream, so the launch can neither "
                           "wait for an event nor give one");
  auto kept = std::make_shared<CapturedLaunch>(module);
  for (size_t i = 0; i < arguments.count(); ++i)
    if (Buffer *buffer = arguments.buffer(i)) {
      await_other_streams(stream, *buffer->access(true).history);
      if (!buffer->is_foreign()) kept->keep(*buffer);
    }
  const auto keep = context.device().offered(context.device().interop().capture_keep, "captures");
  auto release = std::make_unique<std::list<Watch>>(
      prepare_watch({[] { return true; }, [kept = std::move(kept)](int) {}}));
  context.device().plugin().check(
      keep(context.native(), stream.native(), release_on_our_thread, release.release()));
}

} // namespace ga
