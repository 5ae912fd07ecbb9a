#include "backends/cuda/driver.hpp"

#include <bit>

namespace ga::cuda {
namespace {

thread_local size_t entered_contexts = 0;

void context_wrap(void *native, ga_device *device, ga_context *context) {
  if (!native) fail(GA_VALUE_ERROR, "the CUcontext is NULL");
  check(driver.cuCtxPushCurrent(static_cast<CUcontext>(native)), "entering the CUcontext");
  CUdevice found = 0;
  const CUresult result = driver.cuCtxGetDevice(&found);
  CUcontext popped = nullptr;
  driver.cuCtxPopCurrent(&popped);
  check(result, "inspecting the CUcontext");
  *device = {0, static_cast<unsigned>(found)};
  *context = new Context(found, static_cast<CUcontext>(native));
}

void context_own(ga_context context) { static_cast<Context *>(context)->take_over(); }

void context_enter(ga_context context) {
  check(driver.cuCtxPushCurrent(Context::of(context).native()), "entering the context");
  ++entered_contexts;
}

void context_leave() {
  if (entered_contexts == 0) fail(GA_INVALID_ERROR, "this thread has not entered a context");
  --entered_contexts;
  CUcontext popped = nullptr;
  check(driver.cuCtxPopCurrent(&popped), "leaving the context");
}

void memory_export(ga_context context, ga_memory memory, GpuArrayIpcMemHandle *handle) {
  const Current current(context);
  CUipcMemHandle made{};
  check(driver.cuIpcGetMemHandle(&made, address_of(memory)),
        "making an IPC handle, which only plain device memory has,");
  CUdeviceptr start = 0;
  check(driver.cuMemGetAddressRange(&start, nullptr, address_of(memory)), "inspecting a pointer");
  if (start != address_of(memory))
    fail(GA_VALUE_ERROR,
         "an IPC handle names a whole allocation, and this buffer starts {} bytes into one",
         address_of(memory) - start);
  *handle = std::bit_cast<GpuArrayIpcMemHandle>(made);
}

void memory_import(ga_context context, const GpuArrayIpcMemHandle *handle, ga_memory *memory,
                   size_t *size) {
  const Current current(context);
  CUdeviceptr address = 0;
  check(driver.cuIpcOpenMemHandle(&address, std::bit_cast<CUipcMemHandle>(*handle),
                                  CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
        "opening an IPC handle, which must be that of a live buffer of another process,");
  *memory = memory_at(address);
  CUdeviceptr start = 0;
  check(driver.cuMemGetAddressRange(&start, size, address), "inspecting a pointer");
  *size -= address - start;
}

void import_free(ga_context context, ga_memory memory) {
  const Current current(context);
  driver.cuCtxSynchronize();
  driver.cuIpcCloseMemHandle(address_of(memory));
}

// A driver before CUDA 12.5 has no event for a whole context, so there the host waits.
void follow_context(ga_context context, ga_stream stream) {
  constexpr auto action = "waiting for the work of other libraries";
  const Current current(context);
  if (!driver.record_context) return check(driver.cuCtxSynchronize(), action);
  CUevent event = nullptr;
  check(driver.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "making an event");
  CUresult result = driver.record_context(Context::of(context).native(), event);
  if (result == CUDA_SUCCESS)
    result = driver.cuStreamWaitEvent(static_cast<CUstream>(stream), event, 0);
  driver.cuEventDestroy(event);
  check(result, action);
}

void hold_context(ga_context context, ga_event event) {
  const Current current(context);
  check(driver.hold_context
            ? driver.hold_context(Context::of(context).native(), static_cast<CUevent>(event))
            : driver.cuEventSynchronize(static_cast<CUevent>(event)),
        "making the work of other libraries wait");
}

// The legacy stream cannot be captured, and asking is an error while a blocking one is.
void stream_is_captured(ga_context context, ga_stream stream, int *captured) {
  if (address_of(stream) <= address_of(CU_STREAM_LEGACY)) return;
  const Current current(context);
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  check(driver.cuStreamIsCapturing(static_cast<CUstream>(stream), &status),
        "inspecting the stream");
  *captured = status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void capture_keep(ga_context context, ga_stream stream, void (*release)(void *), void *owner) {
  constexpr auto action = "giving memory to the graph that is being captured";
  const Current current(context);
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  CUuserObject object = nullptr;
  CUresult result = driver.cuStreamGetCaptureInfo(static_cast<CUstream>(stream), &status, nullptr,
                                                  &graph, nullptr, nullptr);
  if (result == CUDA_SUCCESS)
    result =
        driver.cuUserObjectCreate(&object, owner, release, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  if (result != CUDA_SUCCESS) release(owner);
  check(result, action);
  result = driver.cuGraphRetainUserObject(graph, object, 1, 0);
  driver.cuUserObjectRelease(object, 1);
  check(result, action);
}

} // namespace

const ga_interop_table &interop_table() {
  static constexpr ga_interop_table table{.struct_size = sizeof table,
                                          .context_wrap = entry<context_wrap>,
                                          .context_own = entry<context_own>,
                                          .context_enter = entry<context_enter>,
                                          .context_leave = entry<context_leave>,
                                          .memory_retain = nullptr,
                                          .memory_export = entry<memory_export>,
                                          .memory_import = entry<memory_import>,
                                          .import_free = quiet_entry<import_free>,
                                          .follow_context = entry<follow_context>,
                                          .hold_context = entry<hold_context>,
                                          .stream_is_captured = entry<stream_is_captured>,
                                          .capture_keep = entry<capture_keep>};
  return table;
}

} // namespace ga::cuda
