#include "core/device/device.hpp"

#include "core/device/assumptions.hpp"
#include "core/device/context.hpp"

#include <bit>

namespace ga {

std::string device_id(const Plugin &plugin, ga_device address) {
  return plugin.backend().flags & GA_BACKEND_PLATFORMS
             ? formatted("{}{}:{}", plugin.name(), address.platform, address.index)
             : formatted("{}{}", plugin.name(), address.index);
}

Device::Device(Plugin &plugin, ga_device address)
    : plugin_(plugin), address_(address), id_(device_id(plugin, address)) {
  told_.struct_size = sizeof told_;
  plugin.check(plugin.backend().device_info(address, &told_));
  info_ = with_assumptions(told_);
  if (const auto *table = plugin.table<ga_interop_table>(GA_INTEROP_TABLE)) interop_ = *table;
}

int Device::flags() const {
  int flags = 0;
  plugin_.check(offered(plugin_.backend().device_flags, "device flags")(address_, &flags));
  return flags;
}

void Device::set_flags(int flags) const {
  constexpr int waits =
      GA_DEVICE_FLAG_WAIT_SPIN | GA_DEVICE_FLAG_WAIT_YIELD | GA_DEVICE_FLAG_WAIT_BLOCKING;
  if (flags & ~(waits | GA_DEVICE_FLAG_MAP_HOST | GA_DEVICE_FLAG_KEEP_LOCAL_MEMORY))
    fail(GA_VALUE_ERROR, "unknown device flags in {:#x}", flags);
  if (std::popcount(static_cast<unsigned>(flags & waits)) > 1)
    fail(GA_VALUE_ERROR, "the device flags {:#x} name more than one way of waiting", flags);
  plugin_.check(offered(plugin_.backend().device_set_flags, "device flags")(address_, flags));
}

bool Device::reaches(const Device &peer) const {
  const auto ask = offered(plugin_.backend().device_reaches, "peer access");
  int does = 0;
  if (&peer != this && &peer.plugin_ == &plugin_)
    plugin_.check(ask(address_, peer.address_, &does));
  return does != 0;
}

void Device::sync() {
  for (const auto &context : contexts()) context->sync();
}

void Device::reset() {
  if (borrowers_ != 0)
    fail(GA_INVALID_ERROR,
         "{} cannot be reset: arrays or graphs of the host or another library still point into its "
         "memory; release them, and the arrays that were lent to them",
         id_);
  // A context that is opened meanwhile is ended in the next round.
  for (;;) {
    for (const auto &context : contexts()) {
      context->end();
      remove(*context);
    }
    const std::lock_guard lock(mutex_);
    if (!contexts_.empty()) continue;
    native_.reset();
    return;
  }
}

NativeContext Device::add(Context &context, const NativeContext &foreign) {
  const std::lock_guard lock(mutex_);
  if (!foreign && !native_) {
    ga_context opened = nullptr;
    plugin_.check(plugin_.backend().context_open(address_, &opened));
    native_ = NativeContext(opened, plugin_.backend().context_close);
  }
  contexts_.insert(&context);
  return foreign ? foreign : native_;
}

void Device::remove(Context &context) noexcept {
  const std::lock_guard lock(mutex_);
  contexts_.erase(&context);
}

size_t Device::context_count() {
  const std::lock_guard lock(mutex_);
  return contexts_.size();
}

std::vector<Ref<Context>> Device::contexts() {
  std::vector<Ref<Context>> live;
  const std::lock_guard lock(mutex_);
  live.reserve(contexts_.size());
  for (Context *context : contexts_)
    if (context->try_retain()) live.push_back(Ref<Context>::adopt(context));
  return live;
}

} // namespace ga
