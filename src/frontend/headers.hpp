// What each name that a CUDA source may include stands for.
#pragma once

#include "frontend/clang.hpp"

#include <gpuarray/backend.h>

#include <set>

namespace ga::frontend {

void own_header(const char *name, ga_own_header *header);

/// Differs whenever one of the headers does.
std::string headers_identity();

/// Those of ours that the texts include, directly or not.
std::set<std::string_view> headers_of(std::vector<std::string_view> texts);

/// Writes the headers that the texts include, and gives the arguments that Clang finds them by.
std::vector<std::string> provide_headers(const std::vector<std::string_view> &texts,
                                         const Workspace &workspace);

} // namespace ga::frontend
