// Resolves #include in the core, so that it works alike on every backend and the cache's key holds
// every file. Each file becomes an in-memory header, once. Conditions and guards are left to the
// compiler: an include that cannot be resolved becomes an #error, which fails only if it is
// reached. Only a compiler's own headers are left for it to find, and its identity covers those.
#pragma once

#include "core/compile/source.hpp"
#include "core/compile/unit.hpp"

#include <gpuarray/backend.h>

namespace ga {

/// As in ga_backend.
using OwnHeader = int (*)(const char *name, ga_own_header *header);

/// `compiler_dirs` are searched last, and the list ends with null.
Unit resolve_includes(const Source &source, std::string_view dialect,
                      const char *const *compiler_dirs, OwnHeader own_header = nullptr);

/// The same for the source and then for each that it links.
std::vector<Unit> resolve_parts(const Source &source, std::string_view dialect,
                                const char *const *compiler_dirs, OwnHeader own_header = nullptr);

/// Keeps the sources' files and their headers in `source.disk`, out of the reach of later edits.
void read_users_files(Source &source);

} // namespace ga
