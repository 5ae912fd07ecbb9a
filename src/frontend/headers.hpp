// What each name that a CUDA source may include stands for.
#pragma once

#include "frontend/clang.hpp"

#include <gpuarray/backend.h>

namespace ga::frontend {

void own_header(const char *name, ga_own_header *header);

/// Differs whenever one of the headers does.
std::string headers_identity();

/// The lines that go before a source. Without `all` they may miss a name that a macro puts
/// together, or that is spelled oddly, and the source then does not compile.
std::string built_in_includes(const std::vector<std::string_view> &texts, bool all);

/// Writes the headers that the texts include, and gives the arguments that Clang finds them by.
std::vector<std::string> provide_headers(std::vector<std::string_view> texts,
                                         const Workspace &workspace);

} // namespace ga::frontend
