// Comes before a source whose host code has been left out, and sets the scene as nvcc does.
// The core has renamed these two in the user's files.
#define __ga___GNUC__ 11
#define __ga___NVCC__ 1
#define __linux__ 1
#define __linux 1
#define __unix__ 1
#define __unix 1
#define _LP64 1
#define __SIZEOF_SHORT__ 2
#define __SIZEOF_INT__ 4
#define __SIZEOF_LONG__ 8
#define __SIZEOF_LONG_LONG__ 8
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_SIZE_T__ 8
#ifndef __BYTE_ORDER__
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#endif

// The toolkit's headers declare host functions, which NVRTC refuses even if nothing calls them.
#undef __host__
#define __host__

// Inside a kernel, thrust::device is sequential with this system as with CUDA's, which is host
// code.
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP

// C++17 has dropped it, and nvcc has not.
#define register

// Much is unused only because the host code is missing.
#pragma nv_diag_suppress 177
// The core turns `using std::sqrt` into `using ::sqrt`.
#pragma nv_diag_suppress 737

#include <gpuarray/c_library.h>

// The core calls this in place of pow. NVRTC's pow(float, int) computes in float, and would win
// over any overload of its name.
__device__ inline float __ga_pow(float __a, float __b) { return pow(__a, __b); }
__device__ inline double __ga_pow(double __a, double __b) { return pow(__a, __b); }
#ifdef __GA_PROMOTIONS
__GA_2(__ga_pow)
#endif
