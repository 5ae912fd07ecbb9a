// What a program is built for: a context's device, or an architecture alone.
#pragma once

#include "core/device/context.hpp"

namespace ga {

struct Target {
  Plugin *plugin;
  std::shared_ptr<const ga_device_info> info;
  Ref<Context> context;

  static Target of(Context &context);
  static Target named(const std::string &architecture);
};

} // namespace ga
