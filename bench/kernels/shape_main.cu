#include "shape.h"

SHAPE_KERNEL(streaming) { EACH(i) y[i] = 2.0f * x[i] + 0.5f * y[i]; }

SHAPE_KERNEL(arithmetic) {
  EACH(i) {
    float v = x[i];
    for (int step = 0; step < 128; step++) v = 3.7f * v * (1.0f - v);
    y[i] = v;
  }
}

SHAPE_KERNEL(registers) {
  EACH(i) {
    float v[72];
    const float seed = x[i];
#pragma unroll
    for (int j = 0; j < 72; j++) v[j] = seed * (j + 1);
    // A count that the compiler cannot know keeps all the values alive together.
    for (ga_size pass = 0; pass < 2 + (n >> 60); pass++) {
#pragma unroll
      for (int j = 0; j < 72; j++) v[j] = v[j] * seed + v[(j + 29) % 72];
    }
    float sum = 0;
#pragma unroll
    for (int j = 0; j < 72; j++) sum += v[j];
    y[i] = sum;
  }
}

SHAPE_KERNEL(atomic_sum) {
  float sum = 0;
  EACH(i) sum += x[i];
  if (ga_global_id(0) < n) atom_add_fg(y, sum);
}

SHAPE_KERNEL(histogram) {
  LOCAL_MEM ga_uint counts[256];
  for (ga_uint bin = LID_0; bin < 256; bin += LDIM_0) counts[bin] = 0;
  local_barrier();
  EACH(i) atom_add_Il(&counts[keys[i] & 255], 1u);
  local_barrier();
  for (ga_uint bin = LID_0; bin < 256; bin += LDIM_0) atom_add_Ig(&bins[bin], counts[bin]);
}

// Most elements take a few steps, and one in 256 takes some hundreds.
SHAPE_KERNEL(uneven) {
  EACH(i) {
    const ga_uint key = keys[i];
    const ga_uint steps = (key >> 24) == 0 ? key & 1023 : key & 15;
    float v = x[i];
    for (ga_uint step = 0; step < steps; step++) v = 3.7f * v * (1.0f - v);
    y[i] = v;
  }
}
