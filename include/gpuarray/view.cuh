/*
 * Parameters that take an array with its shape and strides: ga::view in CUDA C++, and the macros at
 * the end, which also work in the dialect and OpenCL C. Builds find this file by itself.
 *
 * Its own names are reserved ones, since a source may have macros such as N and T.
 */
#ifndef GPUARRAY_VIEW_CUH
#define GPUARRAY_VIEW_CUH

/* The library builds a source again with a 1 here, for the launches whose views are all compact:
   with no gaps on the last axis, and with indices and strides that an int holds. */
#define __GA_COMPACT_VIEWS 0

/* A thread that goes on after a bad index gets an address outside every array. */
#define __GA_VIEW_NOWHERE (1L << 55)

#ifndef __OPENCL_VERSION__

#define __GA_VIEW_FUNCTION __device__ __forceinline__

namespace ga {

/* An offset in bytes, the shape and the strides. */
template <int __rank>
struct __view_layout {
  long long __words[1 + 2 * __rank];
};

template <class __I, class... __Rest>
struct __view_sum {
  typedef decltype(__I() + typename __view_sum<__Rest...>::__type()) __type;
};
template <class __I>
struct __view_sum<__I> {
  typedef __I __type;
};

/* As with a pointer, a copy refers to the same elements, and a const view may write them. */
template <class __T, int __rank>
class view {
public:
  template <class... __Indices>
  __GA_VIEW_FUNCTION __T &operator()(__Indices... __indices) const {
    static_assert(sizeof...(__Indices) == __rank, "a view takes one index for each of its axes");
#ifdef __GA_CHECKED__
    if (__is_outside<0>(__indices...)) {
      const __Index __bad = __first_outside<0>(__indices...);
      __ga_bad_index((const void *)__data, __bad.__axis, __bad.__value, __bad.__extent);
      return *(__T *)((const char *)__data + __GA_VIEW_NOWHERE);
    }
#endif
#if __GA_COMPACT_VIEWS
    return __data[(int)(__start() / sizeof(__T)) + __number<0>((__indices | 0)...)];
#else
    return *(__T *)((const char *)__data + __start() + __distance<0>((__indices | 0)...));
#endif
  }

  __GA_VIEW_FUNCTION long long shape(int __axis) const {
    const long long __extent = __pick<1>(__axis, __At<0>());
    return __GA_COMPACT_VIEWS ? (int)__extent : __extent;
  }
  /* In bytes. It may be negative or zero. */
  __GA_VIEW_FUNCTION long long stride(int __axis) const {
    return __pick<1 + __rank>(__axis, __At<0>());
  }
  __GA_VIEW_FUNCTION long long size() const { return __product(__At<0>()); }

  /* To a view of the same elements as const. */
  template <class __U, class = decltype(static_cast<const __U *const *>((__T **)0))>
  __GA_VIEW_FUNCTION operator view<const __U, __rank>() const {
    return {__data, __layout};
  }

  __T *__data;
  __view_layout<__rank> __layout;

private:
  /* Every index of a word is a constant, so that a view stays in registers. */
  template <int>
  struct __At {};

  template <int __first, int __k>
  __GA_VIEW_FUNCTION long long __pick(int __axis, __At<__k>) const {
    const long long __own = __layout.__words[__first + __k];
    return __axis == __k ? __own : __pick<__first>(__axis, __At<__k + 1>());
  }
  template <int>
  __GA_VIEW_FUNCTION long long __pick(int, __At<__rank>) const {
#ifdef __GA_CHECKED__
    __trap();
#endif
    return 0;
  }

  template <int __k>
  __GA_VIEW_FUNCTION long long __product(__At<__k>) const {
    return __layout.__words[1 + __k] * __product(__At<__k + 1>());
  }
  __GA_VIEW_FUNCTION long long __product(__At<__rank>) const { return 1; }

#ifdef __GA_CHECKED__
  struct __Index {
    int __axis;
    long long __value, __extent;
  };

  template <int __k, class... __Rest>
  __GA_VIEW_FUNCTION bool __is_outside(unsigned long long __index, __Rest... __rest) const {
    const bool __later = __is_outside<__k + 1>(__rest...);
    return __later | (__index >= (unsigned long long)__layout.__words[1 + __k]);
  }
  template <int>
  __GA_VIEW_FUNCTION bool __is_outside() const {
    return false;
  }

  template <int __k, class... __Rest>
  __GA_VIEW_FUNCTION __Index __first_outside(long long __index, __Rest... __rest) const {
    if (__is_outside<__k>(__index)) return {__k, __index, __layout.__words[1 + __k]};
    return __first_outside<__k + 1>(__rest...);
  }
  template <int>
  __GA_VIEW_FUNCTION __Index __first_outside() const {
    return {};
  }
#endif

  /* Only OpenCL needs it. Elsewhere it is part of the address. */
  __GA_VIEW_FUNCTION long long __start() const {
#ifdef __GA_VIEW_OFFSETS
    return __layout.__words[0];
#else
    return 0;
#endif
  }

  template <int __k, class... __Rest>
  __GA_VIEW_FUNCTION long long __distance(long long __index, __Rest... __rest) const {
    return __index * __layout.__words[1 + __rank + __k] + __distance<__k + 1>(__rest...);
  }
  template <int>
  __GA_VIEW_FUNCTION long long __distance() const {
    return 0;
  }

  /* The same in elements, for a compact view, and only as wide as the indices are. */
  template <int __k, class __I, class __J, class... __Rest>
  __GA_VIEW_FUNCTION typename __view_sum<__I, __J, __Rest...>::__type
  __number(__I __index, __J __next, __Rest... __rest) const {
    const int __step = (unsigned)__layout.__words[1 + __rank + __k] / (unsigned)sizeof(__T);
    return __index * __step + __number<__k + 1>(__next, __rest...);
  }
  template <int, class __I>
  __GA_VIEW_FUNCTION __I __number(__I __index) const {
    return __index;
  }
  template <int>
  __GA_VIEW_FUNCTION int __number() const {
    return 0;
  }
};

} /* namespace ga */

#define GA_VIEW(type, rank, name) ga::view<type, rank> name
#define GA_VIEW_ARG(name) name
#define GA_SHAPE(name, axis) name.shape(axis)
#define GA_STRIDE(name, axis) name.stride(axis)
#define GA_AT1(name, i) name(i)
#define GA_AT2(name, i, j) name(i, j)
#define GA_AT3(name, i, j, k) name(i, j, k)
#define GA_AT4(name, i, j, k, l) name(i, j, k, l)
#define GA_AT5(name, i, j, k, l, m) name(i, j, k, l, m)
#define GA_AT6(name, i, j, k, l, m, n) name(i, j, k, l, m, n)

#else

#ifdef __GA_CHECKED__
void __ga_bad_index(const volatile __global void *, int, long, long);
#endif

static inline __attribute__((always_inline)) long
__ga_view_step(const volatile __global void *__data, int __axis, long __index, long __extent,
               long __stride) {
#ifdef __GA_CHECKED__
  if ((ulong)__index >= (ulong)__extent) {
    __ga_bad_index(__data, __axis, __index, __extent);
    return __GA_VIEW_NOWHERE;
  }
#endif
  return __index * __stride;
}

/* No struct that a kernel takes may hold a pointer, so a view is two parameters. The OpenCL plugin
   knows the second by the name of its type. */
#define __GA_VIEW_LAYOUT(rank)                                                                     \
  struct __ga_view_##rank {                                                                        \
    long __start_with_rank_##rank, __shape[rank], __strides[rank];                                 \
  }
__GA_VIEW_LAYOUT(1);
__GA_VIEW_LAYOUT(2);
__GA_VIEW_LAYOUT(3);
__GA_VIEW_LAYOUT(4);
__GA_VIEW_LAYOUT(5);
__GA_VIEW_LAYOUT(6);

#define __GA_VIEW(type, rank, name) __global type *__ga_data_##name, struct __ga_view_##rank name
#define __GA_VIEW_ARG(name) __ga_data_##name, name
#define __GA_FIRST(name, rank) ((__global char *)__ga_data_##name + name.__start_with_rank_##rank)
#define __GA_ELEMENT(name, address) ((__typeof__(__ga_data_##name + 0))(address))
#if __GA_COMPACT_VIEWS
#define __GA_EXTENT(extent) (long)(int)(extent)
#define __GA_STEP(name, axis, i)                                                                   \
  (i) * (int)((uint)name.__strides[axis] / (uint)sizeof *__ga_data_##name)
#define __GA_AT(name, rank, steps, last)                                                           \
  __GA_ELEMENT(name, __GA_FIRST(name, rank))[steps + (last)]
#else
#define __GA_EXTENT(extent) (long)(extent)
#define __GA_STEP(name, axis, i)                                                                   \
  __ga_view_step(__ga_data_##name, axis, (i) | 0, name.__shape[axis], name.__strides[axis])
#define __GA_AT(name, rank, steps, last)                                                           \
  (*__GA_ELEMENT(name, __GA_FIRST(name, rank) + (steps + __GA_STEP(name, rank - 1, last))))
#endif
#define __GA_STEPS2(name, i, j) __GA_STEP(name, 0, i) + __GA_STEP(name, 1, j)
#define __GA_STEPS3(name, i, j, k) __GA_STEPS2(name, i, j) + __GA_STEP(name, 2, k)
#define __GA_STEPS4(name, i, j, k, l) __GA_STEPS3(name, i, j, k) + __GA_STEP(name, 3, l)

#define GA_VIEW(type, rank, name) __GA_VIEW(type, rank, name)
#define GA_VIEW_ARG(name) __GA_VIEW_ARG(name)
#define GA_SHAPE(name, axis) (__GA_EXTENT(name.__shape[axis]))
#define GA_STRIDE(name, axis) ((long)name.__strides[axis])
/* OpenCL C 1.2 has no variadic macros. */
#define GA_AT1(name, i) __GA_AT(name, 1, 0, i)
#define GA_AT2(name, i, j) __GA_AT(name, 2, __GA_STEP(name, 0, i), j)
#define GA_AT3(name, i, j, k) __GA_AT(name, 3, __GA_STEPS2(name, i, j), k)
#define GA_AT4(name, i, j, k, l) __GA_AT(name, 4, __GA_STEPS3(name, i, j, k), l)
#define GA_AT5(name, i, j, k, l, m) __GA_AT(name, 5, __GA_STEPS4(name, i, j, k, l), m)
#define GA_AT6(name, i, j, k, l, m, n)                                                             \
  __GA_AT(name, 6, __GA_STEPS4(name, i, j, k, l) + __GA_STEP(name, 4, m), n)

#endif
#endif
