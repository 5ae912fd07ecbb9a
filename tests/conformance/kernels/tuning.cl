// Kernels that are quick only in shapes that a test names. One thread does the waiting.
// Each kernel costs time to build, so the file gives `count` alone, unless ALL or STEP is defined.
#include "cluda.h"

#ifndef ERROR
#define ERROR 0
#endif
#ifndef OUT
#define OUT ga_uint
#endif

// Gives 0, as no step takes another state to 0. The compiler does not see that.
WITHIN_KERNEL ga_uint stall(ga_uint rounds, int is_slow) {
  ga_uint state = 1;
  if (is_slow && ga_global_id(0) == 0 && ga_global_id(1) == 0)
    for (ga_uint i = 0; i < rounds; i++) state = (state ^ (state >> 3)) * 2654435761u;
  return state == 0;
}

#define TUNED(name, type)                                                                          \
  KERNEL void name(ga_size n, ga_uint rounds, ga_uint liked, GLOBAL_MEM type *out)

#ifndef STEP
TUNED(count, ga_uint) {
  const ga_size i = ga_global_id(0);
  if (i < n) out[i] += 1 + stall(rounds, LDIM_0 != liked);
}
#endif

#ifdef ALL
TUNED(count_looping, ga_uint) {
  const ga_uint one = 1 + stall(rounds, GDIM_0 * LDIM_0 >= n);
  for (ga_size i = ga_global_id(0); i < n; i += ga_global_size(0)) out[i] += one;
}

TUNED(count_square, ga_uint) {
  const ga_size x = ga_global_id(0), y = ga_global_id(1);
  if (x < n && y < n) out[y * n + x] += 1 + stall(rounds, LDIM_0 != liked);
}

// Right in any block but the one that is quick.
TUNED(cheat, ga_uint) {
  const ga_size i = ga_global_id(0);
  if (i < n && (LDIM_0 != liked || i + 1 < n)) out[i] = 7 + stall(rounds, LDIM_0 != liked);
}

// Has work to do only on a fresh buffer.
TUNED(settle, float) {
  const ga_size i = ga_global_id(0);
  if (i < n && out[i] == 0) out[i] = 1 + stall(rounds, LDIM_0 != liked);
}

// Appends n items to a list, whose length is its first word. Running twice would overrun it.
KERNEL void append(ga_size n, GLOBAL_MEM ga_uint *list) {
  if (ga_global_id(0) >= n) return;
  const ga_uint place = atom_add_Ig(list, 1u);
  list[1 + (place < n ? place : n)] = 1;
}

TUNED(per_block, ga_uint) {
  if (LID_0 == 0) out[GID_0] = 1 + stall(rounds, LDIM_0 != liked);
}

TUNED(staged, ga_uint) {
  LOCAL_MEM ga_uint words[2048];
  words[LID_0 % 2048] = 1 + stall(rounds, LDIM_0 != liked);
  local_barrier();
  if (ga_global_id(0) < n) out[ga_global_id(0)] = words[(LID_0 ^ 1) % 2048];
}
#endif

#ifdef STEP
// Each thread fills STEP elements.
TUNED(ramp, OUT) {
#if STEP == 3
#error three is no good
#endif
  const ga_uint zero = stall(rounds, STEP != liked);
  for (ga_size i = ga_global_id(0) * STEP; i < n && i < (ga_global_id(0) + 1) * STEP; i++)
    out[i] = (OUT)(i + 1 + zero) * (1 + ERROR);
}
#endif
