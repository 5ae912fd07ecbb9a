// Turns a source into a binary, through the caches in memory and on disk.
#pragma once

#include "core/compile/binary.hpp"
#include "core/compile/compiler.hpp"
#include "core/compile/disk_cache.hpp"
#include "core/compile/source.hpp"
#include "core/compile/target.hpp"

#include <functional>

namespace ga {

using Loader = std::function<void(const std::shared_ptr<const Binary> &)>;

/// Blocks. Equal requests in flight share one build. If the target has a context, `load` gets the
/// binary; one from a cache that it fails on is compiled again.
std::shared_ptr<const Binary> build(const Target &target, const Source &source,
                                    const DiskCache &disk, const Loader &load = {});

gpucache_info cache_info();
void clear_caches();

} // namespace ga
