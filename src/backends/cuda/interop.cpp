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
                                          .import_free = quiet_entry<import_free>};
  return table;
}

} // namespace ga::cuda
