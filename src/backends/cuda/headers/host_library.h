// Stands in for a header of host code. Most of those bring in the C library, and sources count on
// it.
#include <gpuarray/c_library.h>
#if __cplusplus >= 201703L && __has_include(<cuda/std/cstdint>)
#include <cuda/std/cstdint>
#endif

// Thrust mixes host code with its algorithms. These declarations let that code be parsed; device
// code that called it would not link.
#if defined(THRUST_NAMESPACE_BEGIN) && !defined(__GA_THRUST_HOST_NAMES)
#define __GA_THRUST_HOST_NAMES
#include <iterator>

namespace std {
struct string {
  string();
  string(const char *);
  string &operator+=(const string &);
  const char *c_str() const;
};
struct bad_alloc {
  const char *what() const noexcept;
};
struct runtime_error {
  runtime_error(const char *);
};
template <class>
struct allocator_traits;
template <class __T>
struct iterator_traits : ::cuda::std::iterator_traits<__T> {};
} // namespace std

// With NVRTC, libcu++ does not look for Thrust's specialisation of std::iterator_traits.
THRUST_NAMESPACE_BEGIN
template <class, class, class, class>
class pointer;
// CUDA 12's Thrust uses this, and does not declare it for NVRTC.
namespace detail {
template <class, template <class> class, class...>
struct execute_with_allocator_and_dependencies;
}
THRUST_NAMESPACE_END
template <class __E, class __T, class __R, class __D>
struct cuda::std::iterator_traits<THRUST_NS_QUALIFIER::pointer<__E, __T, __R, __D>>
    : ::std::iterator_traits<THRUST_NS_QUALIFIER::pointer<__E, __T, __R, __D>> {};
#endif
