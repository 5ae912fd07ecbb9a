// Comes before a source that is built with checks. The rewriter of PTX knows these two registers.
#define __GA_CHECKED__ 1

__device__ __forceinline__ void __ga_bad_index(const void *__data, int __axis, long long __index,
                                               long long __extent) {
  asm volatile("{ .reg .b32 __ga_axis; .reg .b64 __ga_index; mov.b32 __ga_axis, %1;"
               "mad.lo.s64 __ga_index, %0, %2, %3; }" ::"l"(__data),
               "r"(__axis), "l"(__index), "l"(__extent));
  __builtin_unreachable();
}
