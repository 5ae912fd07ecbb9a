// Contexts, each thread's stack of them, and what they own.
#pragma once

#include "order.hpp"

#include <set>

namespace fake {

struct Context {
  using Handle = CUcontext;
  static constexpr const char *kind = "context";

  CUdevice device;
  std::shared_ptr<Lane> null_lane = std::make_shared<Lane>();
  Moment null_end{};     ///< After the work of the null stream.
  Moment blocking_end{}; ///< After that of the streams which it waits for.
  Moment start{};        ///< Before all work that is yet to be queued.
  Moment end{};          ///< After all work.
  std::map<CUlimit, size_t> limits{{CU_LIMIT_STACK_SIZE, 1024},
                                   {CU_LIMIT_PRINTF_FIFO_SIZE, 1 << 20},
                                   {CU_LIMIT_MALLOC_HEAP_SIZE, 8 << 20},
                                   {CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 2048},
                                   {CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 64},
                                   {CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0}};
  std::set<CUcontext> peers{};
  std::map<std::string, int> owned{}; ///< How many live objects of each kind.
};

bool is_current(CUcontext context);
/// There must be one.
CUcontext current_handle();
inline Context &current() { return Handles<Context>::at(current_handle()); }

/// Ties an object to the context that is current when it is made, which must outlive it.
class Owner {
public:
  explicit Owner(const char *kind);
  CUcontext handle() const { return handle_; }
  Context &context() const { return Handles<Context>::at(handle_); }
  void check_current() const;

private:
  const char *kind_;
  CUcontext handle_ = current_handle();
  std::shared_ptr<void> counted_;
};

/// A live object of the current context.
template <class Object>
Object &use(typename Object::Handle handle) {
  Object &object = Handles<Object>::at(handle);
  object.owner.check_current();
  return object;
}

template <class Object>
CUresult destroy(typename Object::Handle handle) {
  use<Object>(handle);
  Handles<Object>::all().erase(handle);
  return CUDA_SUCCESS;
}

} // namespace fake
