// Comes between the built-in headers and the source.
#ifdef __GA_WITHOUT_HOST_CODE
#include <gpuarray/c_library.h>
#include <gpuarray/runtime.h>

// The core renames pow, to avoid an overload of NVRTC's. This gives the name back.
#define __ga_pow pow
#endif

#ifdef __GA_DEFAULT_DEVICE
#pragma clang force_cuda_host_device begin
#endif
