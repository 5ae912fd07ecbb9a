// The BLAS table.
#pragma once

#include <gpuarray/backend_blas.h>

namespace ga::cuda {

const ga_blas_table &blas_table();

} // namespace ga::cuda
