#include "api/handles.hpp"
#include "core/launch/known_kernels.hpp"
#include "core/launch/shape.hpp"

#include <gpuarray/launch.h>

using namespace ga;

namespace {

Ref<Kernel> kernel_from_strings(Context &context, const gpusource &source, const char *name,
                                std::span<const int> types, int flags) {
  Kernel::check_flags(context, flags);
  Source copy = copy_source(source);
  auto kernel = kernel_of_text(context, copy.text.value(), name, flags, [&] {
    // Naming the instance now saves a second build.
    if (std::strchr(name, '<') && (context.backend().flags & GA_BACKEND_TEMPLATES)) {
      check_kernel_name(name);
      copy.instances = {name};
    }
    return make_ref<Kernel>(*make_ref<Program>(Target::of(context), copy), name, flags);
  });
  kernel->declare_types(types);
  return kernel;
}

void call_kernel(Kernel &kernel, unsigned nd, const size_t *gs, const size_t *ls, size_t shared,
                 void **args) {
  kernel.launch({make_shape(kernel.name(), nd, gs, ls), shared}, {args});
}

} // namespace

gpukernel *gpukernel_init(gpucontext *ctx, unsigned count, const char **strings,
                          const size_t *lengths, const char *fname, unsigned numargs,
                          const int *typecodes, int flags, int *ret, char **err_str) {
  if (err_str) *err_str = nullptr;
  return guard_value<gpukernel *>(ret, nullptr, [&] {
    if (numargs != 0) required(typecodes, "the list of types");
    gpusource source{};
    source.strings = strings;
    source.lengths = lengths;
    source.string_count = count;
    try {
      return kernel_from_strings(unwrap(ctx), source, required_text(fname, "the kernel's name"),
                                 {typecodes, numargs}, flags)
          .detach();
    } catch (const CompileError &error) {
      if (err_str) *err_str = strdup(error.log().c_str());
      fail(error.code(), "{}: {}", fname, error.what());
    }
  });
}

void gpukernel_retain(gpukernel *k) {
  if (k) static_cast<Kernel *>(k)->retain();
}

void gpukernel_release(gpukernel *k) { release_handle<Kernel>(k); }

int gpukernel_setarg(gpukernel *k, unsigned i, void *a) {
  return guard([&] { unwrap(k).set_argument(i, a); });
}

int gpukernel_call(gpukernel *k, unsigned n, const size_t *gs, const size_t *ls, size_t shared,
                   void **args) {
  return guard([&] { call_kernel(unwrap(k), n, gs, ls, shared, args); });
}

gpucontext *gpukernel_context(gpukernel *k) {
  return k ? &static_cast<Kernel *>(k)->context() : nullptr;
}

int GpuKernel_init(GpuKernel *k, gpucontext *ctx, unsigned count, const char **strs,
                   const size_t *lens, const char *name, unsigned argcount, const int *types,
                   int flags, char **err_str) {
  if (err_str) *err_str = nullptr;
  int code = guard([&] { result(k, "the kernel"); });
  if (code == GA_NO_ERROR)
    k->k = gpukernel_init(ctx, count, strs, lens, name, argcount, types, flags, &code, err_str);
  return code;
}

void GpuKernel_clear(GpuKernel *k) {
  if (k) gpukernel_release(std::exchange(*k, {}).k);
}

gpucontext *GpuKernel_context(GpuKernel *k) { return k ? gpukernel_context(k->k) : nullptr; }

int GpuKernel_setarg(GpuKernel *k, unsigned i, void *val) {
  return guard([&] { unwrap(k).set_argument(i, val); });
}

int GpuKernel_sched(GpuKernel *k, size_t n, size_t *gs, size_t *ls) {
  return GpuKernel_sched_nd(k, 1, &n, 0, 0, gs, ls);
}

int GpuKernel_call(GpuKernel *k, unsigned n, const size_t *gs, const size_t *ls, size_t shared,
                   void **args) {
  return guard([&] { call_kernel(unwrap(k), n, gs, ls, shared, args); });
}
