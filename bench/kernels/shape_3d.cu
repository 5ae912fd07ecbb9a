#include "shape_axes.h"

#define AT(p, r, c) (((p)*height + (r)) * width + (c))

AXES_KERNEL(add) { EACH_CELL out[AT(p, r, c)] = a[AT(p, r, c)] + b[AT(p, r, c)]; }

AXES_KERNEL(seven_points) {
  EACH_CELL {
    if (p > 0 && r > 0 && c > 0 && p + 1 < depth && r + 1 < height && c + 1 < width)
      out[AT(p, r, c)] = a[AT(p - 1, r, c)] + a[AT(p + 1, r, c)] + a[AT(p, r - 1, c)] +
                         a[AT(p, r + 1, c)] + a[AT(p, r, c - 1)] + a[AT(p, r, c + 1)] -
                         6.0f * a[AT(p, r, c)];
  }
}

AXES_KERNEL(turn_planes) { EACH_CELL out[(p * width + c) * height + r] = a[AT(p, r, c)]; }

AXES_KERNEL(reverse_axes) { EACH_CELL out[(c * height + r) * depth + p] = a[AT(p, r, c)]; }
