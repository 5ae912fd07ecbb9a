// Kernels whose source fixes their block or their cluster, for NVRTC and for nvcc. Each adds the
// blocks of its cluster to every one of its elements, and stores its grid's size after them.
#define KERNEL_WITH(name, ...)                                                                     \
  extern "C" __global__ void __VA_ARGS__ name(unsigned width, unsigned height, unsigned *out) {    \
    unsigned blocks;                                                                               \
    asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));                                         \
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;                                      \
    const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;                                      \
    if (x < width && y < height) out[y * width + x] += blocks;                                     \
    if (x == 0 && y == 0) out[width * height] = gridDim.x * gridDim.y;                             \
  }

KERNEL_WITH(four, __cluster_dims__(4, 1, 1))
KERNEL_WITH(three_by_two, __cluster_dims__(3, 2, 1))
KERNEL_WITH(sixteen, __cluster_dims__(16, 1, 1))
KERNEL_WITH(too_many, __cluster_dims__(64, 1, 1))
#if __CUDACC_VER_MAJOR__ >= 13
KERNEL_WITH(unnamed_cluster, __cluster_dims__())
KERNEL_WITH(fixed, __block_size__((48, 2, 1)))
KERNEL_WITH(fixed_four, __block_size__((48, 2, 1), (4, 1, 1)))
#endif
