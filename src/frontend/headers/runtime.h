// The types of CUDA's runtime that device code, or a struct that it shares, may name. Textures and
// surfaces are declared so that their use is refused by name.
#pragma once

#include <gpuarray/vectors.h>

#define __CUDA_RUNTIME_H__
#define CUDA_VERSION CUDART_VERSION
#define CUDARTAPI
#define CUDART_CB

enum cudaError { cudaSuccess = 0, cudaErrorInvalidValue = 1, cudaErrorMemoryAllocation = 2 };
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
enum cudaMemcpyKind {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
typedef cudaError cudaError_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct cudaArray *cudaArray_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t, CUdeviceptr, CUtexObject,
    CUsurfObject, cudaGraphConditionalHandle;
typedef struct CUgraphExec_st *cudaGraphExec_t;
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };

#define __GA_REFUSED(name, what) \
  template <class __T = float4, class... __Args> \
  __GA_ONLY_ON_CUDA(what) __device__ __T name(__Args...);
#define __GA_TEXTURE(name) __GA_REFUSED(name, "textures run")
#define __GA_TEXTURES(shape) \
  __GA_TEXTURE(tex##shape) __GA_TEXTURE(tex##shape##Lod) __GA_TEXTURE(tex##shape##Grad) \
  __GA_REFUSED(surf##shape##read, "surfaces run") __GA_REFUSED(surf##shape##write, "surfaces run")
__GA_TEXTURES(1D) __GA_TEXTURES(2D) __GA_TEXTURES(3D) __GA_TEXTURES(1DLayered)
__GA_TEXTURES(2DLayered) __GA_TEXTURES(Cubemap) __GA_TEXTURES(CubemapLayered)
__GA_TEXTURE(tex1Dfetch) __GA_TEXTURE(tex2Dgather)

// Clang looks for this at a <<<launch>>>.
__GA_ONLY_ON_CUDA("a kernel launches another") __host__ __device__
int cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = 0);
