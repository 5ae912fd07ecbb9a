// Nested statements as indented text, with the places that they came from.
#pragma once

#include "frontend/opencl/body.hpp"

namespace ga::frontend::opencl {

/// `leave` is the statement that ends a thread.
std::string print_body(const FlowGraph &graph, const Structure &structure, Body &body,
                       std::string_view leave);

/// Such as "blur.cu:12", for a comment.
std::string short_place(Value value);

} // namespace ga::frontend::opencl
