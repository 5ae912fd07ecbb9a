// Turns a source into a binary, through the caches in memory and on disk.
#pragma once

#include "core/compile/binary.hpp"
#include "core/compile/disk_cache.hpp"
#include "core/compile/source.hpp"
#include "core/device/context.hpp"

#include <functional>

namespace ga {

/// What a program is built for: a context's device, or an architecture alone.
struct Target {
  Plugin *plugin;
  std::shared_ptr<const ga_device_info> info;
  Ref<Context> context;

  static Target of(Context &context);
  static Target named(const std::string &architecture);
};

/// A source that did not compile.
class CompileError : public Error {
public:
  CompileError(int code, const std::string &message, std::string log)
      : Error(code, message), log_(std::make_shared<std::string>(std::move(log))) {}
  const std::string &log() const { return *log_; }

private:
  std::shared_ptr<const std::string> log_;
};

using Loader = std::function<void(const std::shared_ptr<const Binary> &)>;

/// Blocks. Equal requests in flight share one build. If the target has a context, `load` gets the
/// binary; one from a cache that it fails on is compiled again.
std::shared_ptr<const Binary> build(const Target &target, const Source &source,
                                    const DiskCache &disk, const Loader &load = {});

gpucache_info cache_info();
void clear_caches();

} // namespace ga
