#include "api/handles.hpp"
#include "core/compile/includes.hpp"
#include "core/launch/attributes.hpp"

#include <gpuarray/embedded.h>

using namespace ga;

namespace {

Target target_of(gpucontext *ctx, const char *architecture) {
  if (ctx && architecture)
    fail(GA_VALUE_ERROR, "a build takes a context or a target, and got both");
  if (!ctx && !architecture)
    fail(GA_VALUE_ERROR, "the context is NULL, and the source has no target");
  start_trace_from_environment();
  return ctx ? Target::of(unwrap(ctx)) : Target::named(architecture);
}

} // namespace

int gpuprogram_build(gpuprogram **program, gpucontext *ctx, const gpusource *source) {
  return guard([&] {
    auto &handle = result(program, "program");
    const gpusource given = sized(source, "gpusource");
    auto made = make_ref<Program>(target_of(ctx, given.target), copy_source(given), given.flags);
    made->start();
    handle = made.detach();
  });
}

int gpusource_files(const gpusource *source, gpusource_visitor visit, void *user) {
  return guard([&] {
    if (!visit) fail(GA_VALUE_ERROR, "the callback is NULL");
    for (const Unit &unit : resolve_parts(copy_source(sized(source, "gpusource")), "", nullptr)) {
      for (const UnitFile &file : unit.files)
        if (file.is_users) visit(user, file.name.c_str(), file.original.c_str());
      for (const std::string &name : unit.other_includes) visit(user, name.c_str(), nullptr);
    }
  });
}

int gpuprogram_load(gpuprogram **program, gpucontext *ctx, const char *path, int flags) {
  return guard([&] {
    auto &handle = result(program, "program");
    handle = Program::load(unwrap(ctx), required_text(path, "the path"), flags).detach();
  });
}

int gpuprogram_load_images(gpuprogram **program, gpucontext *ctx, const gpuimage *images,
                           int flags) {
  return guard([&] {
    auto &handle = result(program, "program");
    std::vector<std::string_view> list;
    for (const gpuimage *image = &required(images, "images"); image->bytes; ++image)
      list.emplace_back(static_cast<const char *>(image->bytes), image->size);
    handle = Program::load(unwrap(ctx), list, flags).detach();
  });
}

int gpuprogram_save(gpuprogram *program, const char *path) {
  return guard([&] { unwrap(program).save(required_text(path, "the path")); });
}

int gpuprogram_translation(gpuprogram *program, const char **text) {
  return guard([&] { required(text, "text") = unwrap(program).translation().c_str(); });
}

void gpuprogram_release(gpuprogram *program) { release_handle<Program>(program); }

int gpuprogram_poll(gpuprogram *program, double timeout, int *done) {
  return guard([&] {
    auto &answer = result(done, "done");
    Program &polled = unwrap(program);
    checked_timeout(timeout);
    // A build that throws its error has ended.
    answer = 1;
    answer = polled.poll(timeout);
  });
}

int gpuprogram_wait(gpuprogram *program) {
  return guard([&] { unwrap(program).binary(); });
}

int gpuprogram_notify(gpuprogram *program, gpucallback callback, void *user) {
  return guard([&] { unwrap(program).notify(required_callback(callback), user); });
}

int gpuprogram_log(gpuprogram *program, const char **log) {
  return guard([&] { required(log, "log") = unwrap(program).log().c_str(); });
}

int gpuprogram_kernel_count(gpuprogram *program, unsigned *count) {
  return guard([&] {
    required(count, "count") = static_cast<unsigned>(unwrap(program).binary().kernels.size());
  });
}

int gpuprogram_kernel_info(gpuprogram *program, unsigned kernel, gpukernel_info *info) {
  return guard([&] {
    fill_sized(info, "gpukernel_info", describe_kernel(unwrap(program).signature(kernel)));
  });
}

int gpuprogram_kernel_param(gpuprogram *program, unsigned kernel, unsigned index, gpuparam *param) {
  return guard([&] {
    fill_sized(param, "gpuparam", describe_param(unwrap(program).signature(kernel), index));
  });
}

int gpuprogram_kernel_attribute(gpuprogram *program, unsigned kernel, int attribute,
                                size_t *value) {
  return guard([&] {
    required(value, "value") = KernelAttributes::of(unwrap(program), kernel).get(attribute);
  });
}

int gpuprogram_kernel_occupancy(gpuprogram *program, unsigned kernel, size_t block, size_t shared,
                                gpuoccupancy *occupancy) {
  return guard([&] {
    fill_sized(occupancy, "gpuoccupancy",
               KernelAttributes::of(unwrap(program), kernel).occupancy(block, shared));
  });
}

int GpuKernel_from_program(GpuKernel *k, gpuprogram *program, const char *name, int flags) {
  return guard([&] {
    auto &kernel = result(k, "the kernel");
    kernel.k =
        make_ref<Kernel>(unwrap(program), required_text(name, "the kernel's name"), flags).detach();
  });
}

int gpuprogram_variable(gpuprogram *program, const char *name, gpudata **variable) {
  return guard([&] {
    auto &buffer = result(variable, "variable");
    buffer = unwrap(program).variable(required_text(name, "the variable's name")).detach();
  });
}

int gpuprogram_stream(gpuprogram *program, gpustream **stream) {
  return guard([&] {
    auto &lent = result(stream, "stream");
    lent = &unwrap(program).stream();
  });
}

int gpuprogram_add_stream(gpuprogram *program, int priority, gpustream **stream) {
  return guard([&] {
    auto &lent = result(stream, "stream");
    lent = &unwrap(program).add_stream(priority);
  });
}

int gpuprogram_stream_count(gpuprogram *program, unsigned *count) {
  return guard(
      [&] { required(count, "count") = static_cast<unsigned>(unwrap(program).stream_count()); });
}

int gpuprogram_cache_info(gpucache_info *info) {
  return guard([&] { fill_sized(info, "gpucache_info", cache_info()); });
}

int gpuprogram_cache_clear(void) { return guard(clear_caches); }
