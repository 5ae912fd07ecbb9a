// Comes before each header that is mapped onto libcu++, and makes its names those of std.
#ifndef __GA_LIBCUDACXX
#define __GA_LIBCUDACXX

#include <cuda/std/cstdint>
#include <gpuarray/c_library.h>

namespace std {
using namespace ::cuda::std;
}

#endif
