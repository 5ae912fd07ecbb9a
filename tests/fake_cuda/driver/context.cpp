#include "context.hpp"

#include "device.hpp"

#include <unistd.h>

#include <thread>

namespace fake {
namespace {

struct Primary {
  CUcontext context = nullptr;
  int references = 0;
  unsigned flags = 0;
};

Primary &primary(CUdevice device) {
  capability(device);
  return lasting<std::map<CUdevice, Primary>>()[device];
}

/// It has no destructor, since a thread may call from those of its other variables.
thread_local struct {
  CUcontext entries[16];
  size_t depth;
} stack;

CUcontext top() { return stack.depth ? stack.entries[stack.depth - 1] : nullptr; }

void push(CUcontext context) {
  Handles<Context>::at(context);
  if (stack.depth == std::size(stack.entries)) misuse("contexts are pushed and not popped");
  stack.entries[stack.depth++] = context;
}

std::string leaks_of(const Context &context) {
  std::string text;
  for (const auto &[kind, count] : context.owned)
    if (count != 0) text += " " + kind + " (" + std::to_string(count) + ")";
  return text;
}

void check_leaks_at_exit() {
  // The library frees some things on a thread of its own, which may be behind.
  for (int tries = setting("FAKE_CUDA_EXIT_TRIES", 500);; --tries) {
    Call call("exit");
    std::string leaks;
    for (const auto &[handle, context] : Handles<Context>::all()) leaks += leaks_of(context);
    if (leaks.empty()) return;
    if (tries == 0) misuse("these leak:%s", leaks.c_str());
    call.held.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

/// The library stops its threads in a destructor of the main thread. This one comes before it.
void watch_for_exit() {
  struct Watch {
    ~Watch() { check_leaks_at_exit(); }
  };
  if (gettid() == getpid()) thread_local const Watch watch;
}

} // namespace

bool is_current(CUcontext context) { return top() == context; }

CUcontext current_handle() {
  if (!top()) misuse("no context is current");
  Handles<Context>::at(top());
  return top();
}

Owner::Owner(const char *kind) : kind_(kind) {
  ++context().owned[kind];
  counted_.reset(handle_, [kind](CUcontext handle) { --Handles<Context>::at(handle).owned[kind]; });
}

void Owner::check_current() const {
  if (current_handle() != handle_) misuse("the %s belongs to a context that is not current", kind_);
}

/// For the plugin of this folder, which checks that each call leaves it as it was.
FAKE_EXPORT size_t fake_cuda_context_depth() { return stack.depth; }

DRIVER_CALL(cuDevicePrimaryCtxRetain, 7000, CUcontext *context, CUdevice device) {
  const Call call;
  Primary &own = primary(device);
  watch_for_exit();
  if (own.references++ == 0) own.context = Handles<Context>::add({device});
  *context = own.context;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDevicePrimaryCtxRelease, 11000, CUdevice device) {
  Call call;
  Primary &own = primary(device);
  if (own.references == 0) misuse("the primary context is released more often than retained");
  if (--own.references != 0) return CUDA_SUCCESS;
  // Another library's reference would have kept these for ever.
  if (const std::string leaks = leaks_of(Handles<Context>::at(own.context)); !leaks.empty())
    misuse("these leak:%s", leaks.c_str());
  Handles<Context>::all().erase(own.context);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDevicePrimaryCtxSetFlags, 11000, CUdevice device, unsigned flags) {
  const Call call;
  if (flags & CU_CTX_MAP_HOST) misuse("the driver refuses CU_CTX_MAP_HOST");
  primary(device).flags = flags;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuDevicePrimaryCtxGetState, 7000, CUdevice device, unsigned *flags, int *is_active) {
  const Call call;
  *flags = primary(device).flags | CU_CTX_MAP_HOST;
  *is_active = primary(device).references != 0;
  return CUDA_SUCCESS;
}

// The tests call this version by its own name, which cuda.h gives to none.
FAKE_EXPORT CUresult create_context(CUcontext *, unsigned, CUdevice) __asm__("cuCtxCreate_v2");
CUresult create_context(CUcontext *context, unsigned, CUdevice device) {
  const Call call;
  capability(device);
  push(*context = Handles<Context>::add({device}));
  return CUDA_SUCCESS;
}

// What it still owns goes with it: each use of that then finds the context destroyed.
DRIVER_CALL(cuCtxDestroy, 4000, CUcontext context) {
  const Call call;
  if (primary(Handles<Context>::at(context).device).context == context)
    misuse("a primary context is released, not destroyed");
  if (is_current(context)) --stack.depth;
  Handles<Context>::all().erase(context);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxGetCurrent, 4000, CUcontext *context) {
  *context = top();
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxSetCurrent, 4000, CUcontext context) {
  const Call call;
  if (top()) --stack.depth;
  if (context) push(context);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxPushCurrent, 4000, CUcontext context) {
  const Call call;
  push(context);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxPopCurrent, 4000, CUcontext *context) {
  const Call call;
  if (!top()) misuse("no context is current");
  if (context) *context = top();
  --stack.depth;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxGetDevice, 2000, CUdevice *device) {
  const Call call;
  *device = current().device;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxSynchronize, 2000, void) {
  Call call;
  if (setting("FAKE_CUDA_CAPTURING", 0)) misuse("it ruins the capture of another library");
  return wait(call, current().end);
}

DRIVER_CALL(cuCtxGetLimit, 3010, size_t *value, CUlimit limit) {
  const Call call;
  if (!current().limits.contains(limit)) return CUDA_ERROR_UNSUPPORTED_LIMIT;
  *value = current().limits[limit];
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxSetLimit, 3010, CUlimit limit, size_t value) {
  const Call call;
  if (!current().limits.contains(limit)) return CUDA_ERROR_UNSUPPORTED_LIMIT;
  if (value > device_memory) return CUDA_ERROR_INVALID_VALUE;
  current().limits[limit] = value;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuCtxEnablePeerAccess, 4000, CUcontext peer, unsigned) {
  const Call call;
  if (Handles<Context>::at(peer).device == current().device) misuse("a device is not its own peer");
  return current().peers.insert(peer).second ? CUDA_SUCCESS
                                             : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
}

DRIVER_CALL(cuCtxDisablePeerAccess, 4000, CUcontext peer) {
  const Call call;
  return current().peers.erase(peer) ? CUDA_SUCCESS : CUDA_ERROR_PEER_ACCESS_NOT_ENABLED;
}

} // namespace fake
