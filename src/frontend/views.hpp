// OpenCL passes no pointer in a struct, and no pass can tell where one from there leads.
#pragma once

#include "frontend/device_code.hpp"

namespace ga::frontend {

/// Makes two parameters of each ga::view: its pointer, and a struct of the rest.
void split_views(Kernel &kernel);

} // namespace ga::frontend
