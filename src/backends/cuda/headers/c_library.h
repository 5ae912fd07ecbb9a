// What the C library's headers have for device code, beyond NVRTC's own functions. nvcc includes
// these headers in every file, so one text serves them all.
#ifndef __GA_C_LIBRARY
#define __GA_C_LIBRARY

#if __cplusplus >= 201703L && __has_include(<cuda/std/climits>)
#include <cuda/std/climits>
#endif

#include <gpuarray/constants.h>
#include <gpuarray/promotions.h>

typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef long ssize_t;
typedef struct __ga_file FILE;

#define __WORDSIZE 64
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER __LITTLE_ENDIAN
#define LITTLE_ENDIAN __LITTLE_ENDIAN
#define BIG_ENDIAN __BIG_ENDIAN
#define BYTE_ORDER __BYTE_ORDER

#define EOF (-1)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type *)0)->member))
#endif

namespace std {
using ::FILE;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
using ::ptrdiff_t;
using ::size_t;
} // namespace std

// Takes the place of std in a using-directive, where libcu++'s functions would be ambiguous with
// the global ones.
namespace __ga_std {}

#endif

// NVRTC defines assert before it sees any of the source's macros.
#ifdef NDEBUG
#undef assert
#define assert(condition) ((void)0)
#endif
