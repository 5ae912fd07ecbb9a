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

/// The same for what was built for the target "opencl".
std::shared_ptr<const Binary> build_translation(const Target &target, const Binary &translation,
                                                bool debug, const DiskCache &disk,
                                                const Loader &load);

/// Whether the target may take the source as C++.
bool has_templates(const Target &target, const Source &source);

gpucache_info cache_info();
void clear_caches();

} // namespace ga
