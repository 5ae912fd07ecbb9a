// What the C library's headers have for device code, beyond NVRTC's own functions. nvcc includes
// these headers in every file, so one text serves them all.
#ifndef __GA_C_LIBRARY
#define __GA_C_LIBRARY

#if __cplusplus >= 201703L && __has_include(<cuda/std/climits>)
#include <cuda/std/climits>
#endif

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

// Only the first form can be a constant expression.
#ifdef __has_builtin
#if __has_builtin(__builtin_bit_cast)
#define __GA_FLOAT(bits) __builtin_bit_cast(float, bits)
#endif
#endif
#ifndef __GA_FLOAT
#define __GA_FLOAT(bits) __int_as_float(bits)
#endif
#ifndef NAN
#define NAN __GA_FLOAT(0x7fc00000)
#endif
#ifndef INFINITY
#define INFINITY __GA_FLOAT(0x7f800000)
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double)INFINITY)
#define HUGE_VALF INFINITY
#endif
#ifndef M_PI
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476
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
