// Has <cuda_fp16.h> and <cuda_bf16.h> bring all of their functions.
#pragma once

#include <gpuarray/rounding.h>

#define __GA_SMALL_FUNCTIONS
