#include "shape_axes.h"

#define AT(r, c) ((r)*width + (c))
#define ACROSS(r, c) ((c)*height + (r))

AXES_KERNEL(add) { EACH_POINT out[AT(r, c)] = a[AT(r, c)] + b[AT(r, c)]; }

AXES_KERNEL(copy_wide) { EACH_POINT AS(float4, out)[AT(r, c)] = AS(const float4, a)[AT(r, c)]; }

AXES_KERNEL(turn) { EACH_POINT out[ACROSS(r, c)] = a[AT(r, c)]; }

AXES_KERNEL(turn_wide) { EACH_POINT AS(float4, out)[ACROSS(r, c)] = AS(const float4, a)[AT(r, c)]; }

AXES_KERNEL(turn_bytes) {
  EACH_POINT AS(ga_ubyte, out)[ACROSS(r, c)] = AS(const ga_ubyte, a)[AT(r, c)];
}

AXES_KERNEL(add_turned) { EACH_POINT out[AT(r, c)] = a[AT(r, c)] + b[ACROSS(r, c)]; }

AXES_KERNEL(five_points) {
  EACH_POINT {
    if (r > 0 && c > 0 && r + 1 < height && c + 1 < width)
      out[AT(r, c)] = a[AT(r - 1, c)] + a[AT(r + 1, c)] + a[AT(r, c - 1)] + a[AT(r, c + 1)] -
                      4.0f * a[AT(r, c)];
  }
}

AXES_KERNEL(blur) {
  EACH_POINT {
    float sum = 0;
    for (int i = -2; i <= 2; i++)
      for (int j = -2; j <= 2; j++) sum += a[AT(CLAMPED(r + i, height), CLAMPED(c + j, width))];
    out[AT(r, c)] = sum / 25;
  }
}

AXES_KERNEL(grey) {
  EACH_POINT {
    GLOBAL_MEM const ga_ubyte *pixel = AS(const ga_ubyte, a) + 3 * AT(r, c);
    AS(ga_ubyte, out)[AT(r, c)] = (pixel[0] + 2 * pixel[1] + pixel[2]) / 4;
  }
}

AXES_KERNEL(halve) {
  EACH_POINT {
    GLOBAL_MEM const float *corner = a + 2 * r * 2 * width + 2 * c;
    out[AT(r, c)] = corner[0] + corner[1] + corner[2 * width] + corner[2 * width + 1];
  }
}

AXES_KERNEL(rotate_image) {
  EACH_POINT {
    const int i = 0.8f * r + 0.6f * c, j = 0.8f * c - 0.6f * r + 0.3f * height;
    out[AT(r, c)] = a[AT(CLAMPED(i, height), CLAMPED(j, width))];
  }
}

AXES_KERNEL(outer_update) { EACH_POINT out[AT(r, c)] = 0.5f * out[AT(r, c)] - a[r] * b[c]; }

// The inner dimension of these two is 64, which the compiler must not know.
AXES_KERNEL(product) {
  const int inner = 64 * depth;
  EACH_POINT {
    float sum = 0;
    for (int k = 0; k < inner; k++) sum += a[r * inner + k] * b[k * width + c];
    out[AT(r, c)] = sum;
  }
}

AXES_KERNEL(distances) {
  const int inner = 64 * depth;
  EACH_POINT {
    float sum = 0;
    for (int k = 0; k < inner; k++) sum += fabs(a[r * inner + k] - b[c * inner + k]);
    out[AT(r, c)] = sum;
  }
}

AXES_KERNEL(escape_time) {
  EACH_POINT {
    const float re = 3.0f * c / width - 2.0f, im = 2.0f * r / height - 1.0f;
    float u = 0, v = 0;
    int steps = 0;
    for (; steps < 128 && u * u + v * v < 4.0f; steps++) {
      const float next = u * u - v * v + re;
      v = 2.0f * u * v + im;
      u = next;
    }
    out[AT(r, c)] = steps;
  }
}
