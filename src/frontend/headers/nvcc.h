// Comes before a source whose host code has been left out, and sets the scene as nvcc does.
#include <gpuarray/c_library.h>
#include <gpuarray/runtime.h>

// The names that the core writes into such a source.
#define __ga___GNUC__ 11
#define __ga___NVCC__ 1
#define __ga_pow pow
namespace __ga_std {
using namespace ::std;
}
