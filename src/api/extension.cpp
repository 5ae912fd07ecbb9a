#include "api/handles.hpp"
#include "core/memory/interop.hpp"

using namespace ga;

namespace {

struct Backend {
  const char *name;

  Context &context(gpucontext *handle) const { return own(unwrap(handle), "context"); }
  Buffer &buffer(gpudata *handle) const {
    own(unwrap(handle).context(), "buffer");
    return unwrap(handle);
  }

private:
  Context &own(Context &context, const char *thing) const {
    if (context.device().plugin().name() != name)
      fail(GA_VALUE_ERROR, "this extension is for {}, and the {} is on {}", name, thing,
           context.device().id());
    context.check_alive();
    return context;
  }
};

constexpr Backend cuda{"cuda"};
constexpr Backend opencl{"opencl"};

template <class Body>
auto or_zero(Body body) {
  return guard_value(nullptr, decltype(body()){}, body);
}

template <const Backend &backend>
gpucontext *make_context(void *native, int flags) {
  return or_zero([&] {
    start_trace_from_environment();
    return &wrap_context(plugin_named(backend.name), native, !(flags & GPUARRAY_CUDA_CTX_NOFREE));
  });
}

template <const Backend &backend>
void *native_stream(gpucontext *ctx) {
  return or_zero([&] { return backend.context(ctx).stream().native(); });
}

void enter_context(gpucontext *ctx) {
  guard([&] { enter(cuda.context(ctx)); });
}

void leave_context(gpucontext *ctx) {
  guard([&] { leave(unwrap(ctx)); });
}

gpudata *buffer_at(gpucontext *ctx, unsigned long long address, size_t size) {
  return or_zero([&] {
    return Buffer::wrap(cuda.context(ctx), reinterpret_cast<ga_memory>(address), size, 0, {})
        .detach();
  });
}

size_t buffer_size(gpudata *buffer) {
  return or_zero([&] { return cuda.buffer(buffer).size(); });
}

int order_foreign_work(gpudata *buffer, int flags) {
  return guard([&] {
    Buffer &used = cuda.buffer(buffer);
    used.use_on(used.context().stream(), (flags & GPUARRAY_CUDA_WAIT_WRITE) != 0);
  });
}

int get_ipc_handle(gpudata *buffer, GpuArrayIpcMemHandle *handle) {
  return guard([&] {
    auto &made = result(handle, "the handle");
    made = exported(cuda.buffer(buffer));
  });
}

gpudata *open_ipc_handle(gpucontext *ctx, GpuArrayIpcMemHandle *handle, size_t size) {
  return or_zero(
      [&] { return imported(cuda.context(ctx), required(handle, "the handle"), size).detach(); });
}

gpudata *buffer_of(gpucontext *ctx, void *memory) {
  return or_zero([&] { return retained(opencl.context(ctx), memory).detach(); });
}

void *native_memory(gpudata *buffer) {
  return or_zero([&] { return opencl.buffer(buffer).native; });
}

struct Extension {
  template <class Function>
  Extension(std::string_view name, Function *function)
      : name(name), address(reinterpret_cast<void *>(function)) {}

  std::string_view name;
  void *address;
};

} // namespace

void *gpuarray_get_extension(const char *name) {
  static const Extension extensions[] = {{"cuda_enter", enter_context},
                                         {"cuda_exit", leave_context},
                                         {"cuda_make_ctx", make_context<cuda>},
                                         {"cuda_get_stream", native_stream<cuda>},
                                         {"cuda_make_buf", buffer_at},
                                         {"cuda_get_sz", buffer_size},
                                         {"cuda_wait", order_foreign_work},
                                         {"cuda_record", order_foreign_work},
                                         {"cuda_get_ipc_handle", get_ipc_handle},
                                         {"cuda_open_ipc_handle", open_ipc_handle},
                                         {"cl_make_ctx", make_context<opencl>},
                                         {"cl_get_stream", native_stream<opencl>},
                                         {"cl_make_buf", buffer_of},
                                         {"cl_get_buf", native_memory}};
  for (const Extension &extension : extensions)
    if (name && extension.name == name) return extension.address;
  return nullptr;
}
