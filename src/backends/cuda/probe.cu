// Appended to a source. The mangled name of __ga_probe<decltype(__ga_describe(&kernel))> spells out
// the kernel's parameters. Nothing here is defined, so it adds no code.
template <class __T, bool = __is_enum(__T)>
struct __ga_plain {
  typedef __T __type;
};
template <class __T>
struct __ga_plain<__T, true> {
  typedef __underlying_type(__T) __type;
};
template <class __T, class __Plain, int __size, int __align>
struct __ga_param {};
template <class... __T>
struct __ga_list {};
template <class... __T>
__device__
    __ga_list<__ga_param<__T, typename __ga_plain<__T>::__type, sizeof(__T), alignof(__T)>...>
    __ga_describe(void (*)(__T...));
template <class __T>
__global__ void __ga_probe();
