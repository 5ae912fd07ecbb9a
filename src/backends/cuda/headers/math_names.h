// <cmath>. Each version of libcu++ lacks some of its functions, and NVRTC's own stand in for those.
#ifndef __GA_MATH_NAMES
#define __GA_MATH_NAMES

#include <gpuarray/libcudacxx.h>
#if __has_include(<cuda/std/cmath>)
#include <cuda/std/cmath>
#endif

#define __GA_NAMES(name)                                                                           \
  using ::name;                                                                                    \
  using ::name##f;

namespace __ga_math {
// clang-format off
__GA_NAMES(acos) __GA_NAMES(acosh) __GA_NAMES(asin) __GA_NAMES(asinh) __GA_NAMES(atan)
__GA_NAMES(atan2) __GA_NAMES(atanh) __GA_NAMES(cbrt) __GA_NAMES(ceil) __GA_NAMES(copysign)
__GA_NAMES(cos) __GA_NAMES(cosh) __GA_NAMES(erf) __GA_NAMES(erfc) __GA_NAMES(exp) __GA_NAMES(exp2)
__GA_NAMES(expm1) __GA_NAMES(fabs) __GA_NAMES(fdim) __GA_NAMES(floor) __GA_NAMES(fma)
__GA_NAMES(fmax) __GA_NAMES(fmin) __GA_NAMES(fmod) __GA_NAMES(frexp) __GA_NAMES(hypot)
__GA_NAMES(ilogb) __GA_NAMES(ldexp) __GA_NAMES(lgamma) __GA_NAMES(llrint) __GA_NAMES(llround)
__GA_NAMES(log) __GA_NAMES(log10) __GA_NAMES(log1p) __GA_NAMES(log2) __GA_NAMES(logb)
__GA_NAMES(lrint) __GA_NAMES(lround) __GA_NAMES(modf) __GA_NAMES(nan) __GA_NAMES(nearbyint)
__GA_NAMES(nextafter) __GA_NAMES(pow) __GA_NAMES(remainder) __GA_NAMES(remquo) __GA_NAMES(rint)
__GA_NAMES(round) __GA_NAMES(scalbln) __GA_NAMES(scalbn) __GA_NAMES(sin) __GA_NAMES(sinh)
__GA_NAMES(sqrt) __GA_NAMES(tan) __GA_NAMES(tanh) __GA_NAMES(tgamma) __GA_NAMES(trunc)
// clang-format on
} // namespace __ga_math

// A qualified name follows this directive only where libcu++ itself does not have the name.
namespace cuda {
namespace std {
using namespace ::__ga_math;
}
} // namespace cuda

#endif
