#include "cluda.h"

#define WORD GLOBAL_MEM ga_uint

typedef struct {
  ga_ulong address;
  ga_ulong value;
} Errand;

typedef struct {
  float x, y;
} Point;

// Zero, after a while. No compiler can tell, so what depends on it comes after the loop.
WITHIN_KERNEL ga_uint dawdle(ga_uint rounds) {
  ga_uint noise = 1;
  for (ga_uint round = 0; round < rounds; round++) {
    noise ^= noise << 13;
    noise ^= noise >> 17;
    noise ^= noise << 5;
  }
  return noise == 0;
}

KERNEL void locate(WORD *word, GLOBAL_MEM ga_ulong *address) { *address = (ga_ulong)word; }

KERNEL void add_by_struct(ga_uint rounds, Errand errand) {
  ((WORD *)errand.address)[dawdle(rounds)] += errand.value;
}

KERNEL void add_by_struct_in_buffer(ga_uint rounds, GLOBAL_MEM const Errand *errand) {
  ((WORD *)errand->address)[dawdle(rounds)] += errand->value;
}

KERNEL void add_by_table(ga_uint rounds, GLOBAL_MEM const ga_ulong *table) {
  ((WORD *)table[0])[dawdle(rounds)] += 7;
}

KERNEL void add_by_number(ga_uint rounds, ga_ulong address) {
  ((WORD *)address)[dawdle(rounds)] += 7;
}

KERNEL void add_point(ga_size i, Point point, WORD *out) { out[i] += point.x + point.y; }
