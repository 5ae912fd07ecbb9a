// What is used of CLBlast, which is loaded on first use, so that the build does not need it.
#pragma once

#include "backends/loaded_library.hpp"
#include "backends/opencl/driver.hpp"

#include <gpuarray/backend_blas.h>

namespace ga::opencl::clblast {

const LoadedLibrary &library();

void check_status(int status);

/// Queues the call, and returns CLBlast's status. Only gemm uses `workspace`.
int dispatch(cl_command_queue queue, const ga_blas_call &call, cl_mem workspace);

/// Builds a routine's kernels.
void build(cl_command_queue queue, int routine, int typecode);

size_t element_size(int typecode);

/// The most bytes of workspace that a gemm of these sizes needs.
size_t workspace_size(cl_command_queue queue, int typecode, size_t m, size_t n, size_t k);

/// Whether the gemm that needs a workspace gives wrong results on this device.
bool pads_wrongly(cl_command_queue queue, int typecode);

/// Drops the programs of every context, which CLBlast builds again as it needs them.
void clear_cache();

} // namespace ga::opencl::clblast
