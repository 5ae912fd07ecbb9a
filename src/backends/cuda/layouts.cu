// Follows probe.cu. The mangled name of __ga_probe<decltype(__ga_layouts(&kernel))> has, for each
// parameter, void or the __ga_numbers of the struct that it is or points to.

// A type without its qualifiers and the extents of an array.
template <class __T>
struct __ga_bare {
  typedef __T __type;
};
template <class __T, unsigned long __count>
struct __ga_bare<__T[__count]> : __ga_bare<__T> {};
#define __GA_BARE(__qualifiers)                                                                    \
  template <class __T>                                                                             \
  struct __ga_bare<__qualifiers __T> : __ga_bare<__T> {};                                          \
  template <class __T, unsigned long __count>                                                      \
  struct __ga_bare<__qualifiers __T[__count]> : __ga_bare<__T> {};
__GA_BARE(const)
__GA_BARE(volatile)
__GA_BARE(const volatile)

template <class __T>
struct __ga_element : __ga_bare<__T> {};
template <class __T>
struct __ga_element<__T *> : __ga_bare<__T> {};
template <class __T>
struct __ga_element<__T &> : __ga_bare<__T> {};
#ifdef GPUARRAY_VIEW_CUH
template <class __T, int __rank>
struct __ga_element<ga::view<__T, __rank>> : __ga_bare<__T> {};
#endif

// The plugin numbers the types that it knows from 2.
template <class __T>
struct __ga_code {
  static const unsigned long __value = 0;
};
template <class __T>
struct __ga_code<__T *> {
  static const unsigned long __value = 1;
};
#define __GA_CODE(__number, __T)                                                                   \
  template <>                                                                                      \
  struct __ga_code<__T> {                                                                          \
    static const unsigned long __value = __number;                                                 \
  };

template <class __T, unsigned long __offset, unsigned long __size>
struct __ga_member {
  typedef typename __ga_plain<typename __ga_bare<__T>::__type>::__type __Plain;
  static const unsigned long __value =
      (__offset | __size) >> 28 ? 0 : __offset << 36 | __size << 8 | __ga_code<__Plain>::__value;
};

// The plugin asks for each name that a member may have. A struct that has none such gives 0.
#define __GA_MEMBER(__number, __path)                                                              \
  template <class __T>                                                                             \
  __device__ __ga_member<decltype(((__T *)0)->__path), __INTADDR__(&((__T *)0)->__path),           \
                         sizeof(((__T *)0)->__path)>                                               \
      __ga_find_##__number(__T *);                                                                 \
  __device__ __ga_code<void> __ga_find_##__number(...);
#define __GA_FIND(__number) , decltype(__ga_find_##__number((__T *)0))::__value

template <unsigned long...>
struct __ga_numbers {};
#define __GA_LAYOUTS(...)                                                                          \
  template <class __T, class = int __T::*>                                                         \
  __device__ __ga_numbers<sizeof(__T) __VA_ARGS__> __ga_layout(int);                               \
  template <class __T>                                                                             \
  __device__ void __ga_layout(...);                                                                \
  template <class... __T>                                                                          \
  __device__ __ga_list<decltype(__ga_layout<typename __ga_element<__T>::__type>(0))...>            \
  __ga_layouts(void (*)(__T...));
