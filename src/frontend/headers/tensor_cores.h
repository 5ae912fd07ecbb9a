// <mma.h>, so that a use of it is refused by name.
#pragma once

#include <gpuarray/bfloat16.h>

namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

template <class, int, int, int, class, class = void>
struct fragment {
  __GA_ONLY_ON_CUDA("tensor cores run") __device__ fragment();
};
} // namespace wmma
} // namespace nvcuda
