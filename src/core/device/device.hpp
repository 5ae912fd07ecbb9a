// A device, and the contexts that are open on it.
#pragma once

#include "core/device/plugin.hpp"
#include "core/ref.hpp"

#include <gpuarray/backend_interop.h>

#include <atomic>
#include <unordered_set>

struct gpudevice {};

namespace ga {

class Context;

/// The driver's context, which all of the library's contexts on a device share.
using NativeContext = std::shared_ptr<void>;

/// Such as "cuda0" or "opencl0:0".
std::string device_id(const Plugin &plugin, ga_device address);

/// Never destroyed.
class Device : public gpudevice {
public:
  Device(Plugin &plugin, ga_device address);

  Plugin &plugin() const { return plugin_; }
  ga_device address() const { return address_; }
  const std::string &id() const { return id_; }
  const ga_device_info &info() const { return info_; }
  /// The same with 0 for what is not known, in place of what the core assumes.
  const ga_device_info &told() const { return told_; }

  /// All its functions are null if the plugin has no such table.
  const ga_interop_table &interop() const { return interop_; }

  /// An optional function of the backend, or GA_DEVSUP_ERROR for the lack of `feature`.
  template <class Function>
  Function offered(Function function, const char *feature) const {
    if (!function) fail(GA_DEVSUP_ERROR, "{} does not support {}", id_, feature);
    return function;
  }

  int flags() const;
  void set_flags(int flags) const;
  bool reaches(const Device &peer) const;
  void sync();
  void reset();
  /// Borrowers are those outside the library who use its memory. A reset is refused for their sake.
  void add_borrower() { ++borrowers_; }
  void drop_borrower() { --borrowers_; }

  /// Lists the context until it is removed. Gives `foreign`, or else opens the device if need be.
  NativeContext add(Context &context, const NativeContext &foreign);
  void remove(Context &context) noexcept;
  std::vector<Ref<Context>> contexts();
  size_t context_count();

private:
  Plugin &plugin_;
  ga_device address_;
  std::string id_;
  ga_device_info told_{};
  ga_device_info info_{};
  ga_interop_table interop_{};
  std::atomic<size_t> borrowers_{0};
  std::mutex mutex_;
  NativeContext native_;
  std::unordered_set<Context *> contexts_;
};

} // namespace ga
