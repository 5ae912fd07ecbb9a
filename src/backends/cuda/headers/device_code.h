// Comes before a source whose host code has been left out, and sets the scene as nvcc does.
// The core has renamed these two in the user's files.
#define __ga___GNUC__ 11
#define __ga___NVCC__ 1
#define __linux__ 1
#define __unix__ 1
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

// An attribute that NVRTC ignores may be one that nvcc lays a struct out by.
#pragma nv_diag_error 1835, 1866

// Much is unused only because the host code is missing.
#pragma nv_diag_suppress 177

#include <gpuarray/c_library.h>
