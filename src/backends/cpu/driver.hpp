// What the parts of the CPU plugin share.
#pragma once

#include "backends/entry.hpp"
#include "backends/host_image.hpp"

namespace ga::cpu {

using namespace plugin;
using namespace host_image;

/// Those that the process may run on.
size_t core_count();
/// The place in `architectures` of the best one that this processor runs.
size_t processor_level();
size_t total_memory();
size_t allocated_memory();

void add_device_functions(ga_backend &table);
void add_stream_functions(ga_backend &table);
void add_memory_functions(ga_backend &table);
void add_compiler_functions(ga_backend &table);
void add_module_functions(ga_backend &table);
void add_kernel_functions(ga_backend &table);

} // namespace ga::cpu
