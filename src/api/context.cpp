#include "api/classic_codes.hpp"
#include "api/handles.hpp"
#include "core/device/selection.hpp"
#include "core/memory/pool.hpp"

#include <filesystem>

using namespace ga;

struct _gpucontext_props {
  std::optional<ga_device> address;
  int wait_flag = GA_DEVICE_FLAG_WAIT_AUTO;
  ContextOptions options;
};

namespace {

gpucontext *open_context(Device &device, const gpucontext_props &props) {
  start_trace_from_environment();
  if (props.wait_flag != GA_DEVICE_FLAG_WAIT_AUTO && device.plugin().backend().device_set_flags)
    device.set_flags(props.wait_flag | (device.flags() & GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY));
  return &Context::open(device, props.options);
}

gpucontext_props &props_of(gpucontext_props *props) { return required(props, "the props"); }

} // namespace

int gpucontext_open(gpucontext **res, const char *device) {
  return gpucontext_open_with(res, device, 0);
}

int gpucontext_open_with(gpucontext **res, const char *device, int flags) {
  return guard([&] {
    auto &context = result(res, "res");
    if (const int unknown = flags & ~GA_CONTEXT_CHECK)
      fail(GA_VALUE_ERROR, "unknown context flags {:#x}", unknown);
    gpucontext_props props;
    props.options.checks = flags != 0;
    context = open_context(device ? find_device(device) : current_device(), props);
  });
}

int gpucontext_flags(gpucontext *ctx, int *flags) {
  return guard(
      [&] { required(flags, "flags") = unwrap(ctx).options().checks ? GA_CONTEXT_CHECK : 0; });
}

int gpucontext_init(gpucontext **res, const char *name, gpucontext_props *props) {
  const std::unique_ptr<gpucontext_props> consumed(props);
  return guard([&] {
    auto &context = result(res, "res");
    const gpucontext_props given = props ? *props : gpucontext_props{};
    Plugin &plugin = plugin_named(required_text(name, "the backend's name"));
    const int missing = plugin.devices().empty() ? GA_NODEV_ERROR : GA_VALUE_ERROR;
    const auto find = [&]() -> Device & { return find_device(plugin, given.address); };
    context = open_context(with_classic_code(GA_NODEV_ERROR, missing, find), given);
  });
}

void gpucontext_deref(gpucontext *ctx) {
  if (ctx && !is_forked_child) static_cast<Context *>(ctx)->drop_user();
}

int gpucontext_props_new(gpucontext_props **res) {
  return guard([&] {
    auto &props = result(res, "res");
    props = std::make_unique<gpucontext_props>().release();
  });
}

void gpucontext_props_del(gpucontext_props *p) { delete p; }

int gpucontext_props_cuda_dev(gpucontext_props *p, int devno) {
  return devno == -1 ? guard([&] { props_of(p).address.reset(); })
                     : gpucontext_props_opencl_dev(p, 0, devno);
}

int gpucontext_props_opencl_dev(gpucontext_props *p, int platno, int devno) {
  return guard([&] {
    if (platno < 0 || devno < 0)
      fail(GA_VALUE_ERROR, "platforms and devices are numbered from 0; got {}",
           std::min(platno, devno));
    props_of(p).address = {static_cast<unsigned>(platno), static_cast<unsigned>(devno)};
  });
}

int gpucontext_props_sched(gpucontext_props *p, int sched) {
  return guard([&] {
    constexpr int flags[] = {GA_DEVICE_FLAG_WAIT_AUTO, GA_DEVICE_FLAG_WAIT_SPIN,
                             GA_DEVICE_FLAG_WAIT_BLOCKING};
    if (sched < GA_CTX_SCHED_AUTO || sched > GA_CTX_SCHED_MULTI)
      fail(GA_INVALID_ERROR, "{} is no GA_CTX_SCHED_* value", sched);
    props_of(p).wait_flag = flags[sched];
  });
}

int gpucontext_props_set_single_stream(gpucontext_props *p) {
  return guard([&] { props_of(p); });
}

int gpucontext_props_kernel_cache(gpucontext_props *p, const char *path) {
  return guard([&] {
    auto &stored = props_of(p).options.cache_path;
    const std::string_view given = path ? path : "";
    stored = given.empty() || given == "off" ? std::string(given)
                                             : std::filesystem::absolute(given).string();
  });
}

int gpucontext_props_alloc_cache(gpucontext_props *p, size_t initial, size_t max) {
  return guard([&] {
    if (initial > max)
      fail(GA_VALUE_ERROR, "the pool's initial size, {}, is over its largest, {}", initial, max);
    props_of(p).options.pool_limit = max;
  });
}

int gpucontext_device(gpucontext *ctx, gpudevice **device) {
  return guard([&] { required(device, "device") = &unwrap(ctx).device(); });
}

int gpucontext_sync(gpucontext *ctx) {
  return guard([&] { unwrap(ctx).sync(); });
}

int gpucontext_get_setting(gpucontext *ctx, int setting, size_t *value) {
  return guard([&] {
    Context &context = unwrap(ctx);
    context.check_alive();
    required(value, "value") =
        setting == GA_SETTING_POOL_LIMIT ? context.part<Pool>().limit() : context.get(setting);
  });
}

int gpucontext_set_setting(gpucontext *ctx, int setting, size_t value) {
  return guard([&] {
    Context &context = unwrap(ctx);
    context.check_alive();
    setting == GA_SETTING_POOL_LIMIT ? context.part<Pool>().set_limit(value)
                                     : context.set(setting, value);
  });
}

int gpucontext_set_peer_access(gpucontext *ctx, gpucontext *peer, int enabled) {
  return guard([&] { unwrap(ctx).set_peer_access(unwrap(peer), enabled != 0); });
}
