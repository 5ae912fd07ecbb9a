#include "core/memory/interop.hpp"

#include "core/device/selection.hpp"

namespace ga {
namespace {

const ga_interop_table &interop_of(const Plugin &plugin) {
  const auto *table = plugin.table<ga_interop_table>(GA_INTEROP_TABLE);
  if (!table) fail(GA_DEVSUP_ERROR, "the {} backend takes no foreign handles", plugin.name());
  return *table;
}

template <class Function, class... Args>
void call_interop(const Device &device, Function ga_interop_table::*function, const char *feature,
                  Args... args) {
  device.plugin().check(device.offered(interop_of(device.plugin()).*function, feature)(args...));
}

Ref<Buffer> buffer_over(Context &context, const std::shared_ptr<Resource> &memory, size_t size) {
  return Buffer::wrap(context, memory->get(), size, 0, [memory] {});
}

} // namespace

Context &wrap_context(Plugin &plugin, void *native, bool owns) {
  const ga_interop_table &table = interop_of(plugin);
  if (const auto &problem = plugin.problem()) throw Error(*problem);
  ga_device address{};
  ga_context wrapped = nullptr;
  plugin.check(table.context_wrap(native, &address, &wrapped));
  const NativeContext shared(wrapped, plugin.backend().context_close);
  Context &context = Context::open(find_device(plugin, address), {}, shared);
  // Only now, so that a failure leaves the driver's context to the caller.
  if (owns && table.context_own) table.context_own(wrapped);
  return context;
}

void enter(Context &context) {
  const auto alive = context.keep_alive();
  call_interop(context.device(), &ga_interop_table::context_enter, "a current context",
               context.native());
}

void leave(Context &context) {
  call_interop(context.device(), &ga_interop_table::context_leave, "a current context");
}

Ref<Buffer> retained(Context &context, ga_memory native) {
  if (!native) fail(GA_VALUE_ERROR, "the memory to wrap is NULL");
  const auto memory = context.new_resource(context.backend().memory_free[GA_MEMORY_DEVICE]);
  size_t size = 0;
  {
    const auto alive = context.keep_alive();
    call_interop(context.device(), &ga_interop_table::memory_retain, "counted memory",
                 context.native(), native, &size);
    *memory->out() = native;
  }
  return buffer_over(context, memory, size);
}

GpuArrayIpcMemHandle exported(Buffer &buffer) {
  Context &context = buffer.context();
  buffer.sync();
  const auto alive = context.keep_alive();
  GpuArrayIpcMemHandle handle{};
  call_interop(context.device(), &ga_interop_table::memory_export, "IPC", context.native(),
               buffer.native, &handle);
  buffer.mark_as_exported();
  return handle;
}

Ref<Buffer> imported(Context &context, const GpuArrayIpcMemHandle &handle, size_t size) {
  const auto memory = context.new_resource(interop_of(context.device().plugin()).import_free);
  size_t available = 0;
  {
    const auto alive = context.keep_alive();
    call_interop(context.device(), &ga_interop_table::memory_import, "IPC", context.native(),
                 &handle, memory->out(), &available);
  }
  if (size > available)
    fail(GA_VALUE_ERROR, "the memory of the IPC handle has {} bytes, and not {}", available, size);
  return buffer_over(context, memory, size);
}

} // namespace ga
