#include "core/compile/target.hpp"

#include "core/compile/translation.hpp"
#include "core/device/assumptions.hpp"

namespace ga {

Target Target::of(Context &context) {
  // A device is never destroyed, so its facts need no owner.
  return {&context.device().plugin(), {std::shared_ptr<void>(), &context.info()}, Ref(&context)};
}

Target Target::named(const std::string &architecture) {
  if (architecture == translation_architecture) return translation_target();
  const auto info = std::make_shared<ga_device_info>();
  info->struct_size = sizeof *info;
  for (const auto &plugin : plugins()) {
    if (!plugin->is_loaded() || !plugin->backend().target_info) continue;
    const int code = plugin->backend().target_info(architecture.c_str(), info.get());
    if (code == GA_NODEV_ERROR) continue;
    plugin->check(code);
    *info = with_assumptions(*info);
    return {plugin.get(), info, {}};
  }
  fail(GA_VALUE_ERROR,
       "no backend knows the target \"{}\"; those of CUDA look like sm_90, and \"opencl\" is any "
       "OpenCL device",
       architecture);
}

} // namespace ga
