// Comes before a source that is built with checks.
#define __GA_CHECKED__ 1

// The rewriter of PTX knows these two registers. It is a macro, since PTX tells the user's line for
// certain only of a function that is called from there.
#define __ga_bad_index(__data, __axis, __index, __extent)                                          \
  do {                                                                                             \
    asm volatile("{ .reg .b32 __ga_axis; .reg .b64 __ga_index; mov.b32 __ga_axis, %1;"             \
                 "mad.lo.s64 __ga_index, %0, %2, %3; }" ::"l"(__data),                             \
                 "r"(__axis), "l"(__index), "l"(__extent));                                        \
    __builtin_unreachable();                                                                       \
  } while (false)

// NVRTC's own tells the condition with its macros expanded.
#ifndef NDEBUG
#undef assert
#define assert(...)                                                                                \
  ((__VA_ARGS__) ? (void)0 : __assertfail(#__VA_ARGS__, __FILE__, __LINE__, __func__, 1))
#endif
