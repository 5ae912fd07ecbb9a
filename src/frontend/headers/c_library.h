// What the C library's headers have for device code. nvcc includes them in every file, so one text
// serves them all. The host's own may follow, and must agree.
#ifndef __GA_C_LIBRARY
#define __GA_C_LIBRARY

#include <gpuarray/constants.h>
#include <gpuarray/math_functions.h>

#define __GA_WIDTH(bits, T, Fast) \
  typedef signed T int##bits##_t, int_least##bits##_t; \
  typedef unsigned T uint##bits##_t, uint_least##bits##_t; \
  typedef signed Fast int_fast##bits##_t; \
  typedef unsigned Fast uint_fast##bits##_t;
__GA_WIDTH(8, char, char) __GA_WIDTH(16, short, long) __GA_WIDTH(32, int, long) __GA_WIDTH(64, long, long)
typedef long intptr_t, intmax_t, ssize_t, time_t;
typedef unsigned long uintptr_t, uintmax_t, ulong;
typedef unsigned short ushort;
typedef unsigned uint;
typedef float float_t;
typedef double double_t;
typedef struct _IO_FILE FILE;

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define CHAR_MIN ((char)-1 < 0 ? SCHAR_MIN : 0)
#define CHAR_MAX ((char)-1 < 0 ? SCHAR_MAX : UCHAR_MAX)
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 2147483647
#define UINT_MAX 4294967295U
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 9223372036854775807L
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define INTPTR_MIN LONG_MIN
#define INTPTR_MAX LONG_MAX
#define UINTPTR_MAX ULONG_MAX
#define PTRDIFF_MIN LONG_MIN
#define PTRDIFF_MAX LONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT8_C(n) n
#define UINT8_C(n) n
#define INT16_C(n) n
#define UINT16_C(n) n
#define INT32_C(n) n
#define UINT32_C(n) n##U
#define INT64_C(n) n##L
#define UINT64_C(n) n##UL
#define PRId32 "d"
#define PRIu32 "u"
#define PRIx32 "x"
#define PRId64 "ld"
#define PRIu64 "lu"
#define PRIx64 "lx"

#define FLT_RADIX 2
#define FLT_EVAL_METHOD 0
#define FLT_MANT_DIG __FLT_MANT_DIG__
#define FLT_DIG __FLT_DIG__
#define FLT_DECIMAL_DIG __FLT_DECIMAL_DIG__
#define FLT_MIN_EXP __FLT_MIN_EXP__
#define FLT_MIN_10_EXP __FLT_MIN_10_EXP__
#define FLT_MAX_EXP __FLT_MAX_EXP__
#define FLT_MAX_10_EXP __FLT_MAX_10_EXP__
#define FLT_EPSILON __FLT_EPSILON__
#define FLT_MIN __FLT_MIN__
#define FLT_MAX __FLT_MAX__
#define FLT_TRUE_MIN __FLT_DENORM_MIN__
#define DBL_MANT_DIG __DBL_MANT_DIG__
#define DBL_DIG __DBL_DIG__
#define DBL_DECIMAL_DIG __DBL_DECIMAL_DIG__
#define DBL_MIN_EXP __DBL_MIN_EXP__
#define DBL_MIN_10_EXP __DBL_MIN_10_EXP__
#define DBL_MAX_EXP __DBL_MAX_EXP__
#define DBL_MAX_10_EXP __DBL_MAX_10_EXP__
#define DBL_EPSILON __DBL_EPSILON__
#define DBL_MIN __DBL_MIN__
#define DBL_MAX __DBL_MAX__
#define DBL_TRUE_MIN __DBL_DENORM_MIN__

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
#define offsetof(type, member) __builtin_offsetof(type, member)

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

__GA_BEGIN
#define __GA_CLASSES(T, least) \
  inline int fpclassify(T __x) { \
    return isnan(__x) ? FP_NAN : isinf(__x) ? FP_INFINITE : __x == 0 ? FP_ZERO : \
           fabs(__x) < least ? FP_SUBNORMAL : FP_NORMAL; \
  } \
  inline bool isnormal(T __x) { return fpclassify(__x) == FP_NORMAL; }
__GA_CLASSES(float, FLT_MIN) __GA_CLASSES(double, DBL_MIN)
__GA_END

namespace std {
#define __GA_USE(name) using ::name;
#define __GA_USE_BOTH(name) using ::name; using ::name##f;
#define __GA_USE_WIDTH(kind) \
  using ::kind##8_t; using ::kind##16_t; using ::kind##32_t; using ::kind##64_t;
__GA_UNARY_PRIMITIVES(__GA_USE_BOTH) __GA_BINARY_PRIMITIVES(__GA_USE_BOTH)
__GA_USE_BOTH(ceil) __GA_USE_BOTH(copysign) __GA_USE_BOTH(fabs) __GA_USE_BOTH(fdim)
__GA_USE_BOTH(floor) __GA_USE_BOTH(fma) __GA_USE_BOTH(fmax) __GA_USE_BOTH(fmin) __GA_USE_BOTH(frexp)
__GA_USE_BOTH(ilogb) __GA_USE_BOTH(ldexp) __GA_USE_BOTH(llrint) __GA_USE_BOTH(llround)
__GA_USE_BOTH(lrint) __GA_USE_BOTH(lround) __GA_USE_BOTH(modf) __GA_USE_BOTH(nan)
__GA_USE_BOTH(nearbyint) __GA_USE_BOTH(remquo) __GA_USE_BOTH(rint) __GA_USE_BOTH(round)
__GA_USE_BOTH(scalbln) __GA_USE_BOTH(scalbn) __GA_USE_BOTH(sqrt) __GA_USE_BOTH(trunc)
__GA_USE(abs) __GA_USE(labs) __GA_USE(llabs) __GA_USE(fpclassify) __GA_USE(isfinite) __GA_USE(isinf)
__GA_USE(isnan) __GA_USE(isnormal) __GA_USE(signbit) __GA_USE(float_t) __GA_USE(double_t)
__GA_USE(free) __GA_USE(malloc) __GA_USE(memcpy) __GA_USE(memset) __GA_USE(printf) __GA_USE(FILE)
__GA_USE(clock_t) __GA_USE(ptrdiff_t) __GA_USE(size_t) __GA_USE(intptr_t) __GA_USE(uintptr_t)
__GA_USE(intmax_t) __GA_USE(uintmax_t)
__GA_USE_WIDTH(int) __GA_USE_WIDTH(int_least) __GA_USE_WIDTH(int_fast)
__GA_USE_WIDTH(uint) __GA_USE_WIDTH(uint_least) __GA_USE_WIDTH(uint_fast)
} // namespace std

namespace cuda {
namespace std = ::std;
}

#endif

// The first assert was defined before any of the source's macros.
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) __GA_ASSERT((__VA_ARGS__), #__VA_ARGS__)
#endif
