#include "cluda.h"

WITHIN_KERNEL void copy_in(LOCAL_MEM_ARG ga_uint *to, GLOBAL_MEM const ga_uint *from, ga_uint n) {
  for (ga_uint i = LID_0; i < n; i += LDIM_0) to[i] = from[i];
  local_barrier();
}

KERNEL void reverse(ga_uint n, GLOBAL_MEM ga_uint *data GA_DECL_SHARED_PARAM(ga_uint, staged)) {
  GA_DECL_SHARED_BODY(ga_uint, staged)
  copy_in(staged, data, n);
  for (ga_uint i = LID_0; i < n; i += LDIM_0) data[i] = staged[n - 1 - i];
}

// Reverses 40 KiB through static shared memory, and the n words after them through dynamic.
KERNEL void reverse_both(ga_uint n, GLOBAL_MEM ga_uint *data GA_DECL_SHARED_PARAM(ga_uint, tail)) {
  GA_DECL_SHARED_BODY(ga_uint, tail)
  LOCAL_MEM ga_uint head[10240];
  copy_in(head, data, 10240);
  copy_in(tail, data + 10240, n);
  for (ga_uint i = LID_0; i < n; i += LDIM_0) data[i] = tail[n - 1 - i];
  for (ga_uint i = LID_0; i < 10240; i += LDIM_0) data[n + i] = head[10239 - i];
}
