#include "cluda.h"

typedef struct {
  ga_byte tag;
  ga_long count;
  float weight;
} Record;

typedef float real;

KERNEL void by_value(ga_ubyte small, Record record, float4 quad, int2 pair, real scale,
                     GLOBAL_MEM real *out) {
  out[0] = small, out[1] = record.tag, out[2] = record.count, out[3] = record.weight;
  out[4] = quad.x, out[5] = quad.w, out[6] = pair.y, out[7] = scale;
}

KERNEL void with_offset(GLOBAL_MEM ga_uint *base, ga_size offset, ga_int value) {
  *(GLOBAL_MEM ga_uint *)((GLOBAL_MEM char *)base + offset) = value;
}

KERNEL void no_parameters() {}
