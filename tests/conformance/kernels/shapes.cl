#include "cluda.h"

KERNEL void add_looping(ga_size n, ga_uint amount, GLOBAL_MEM ga_uint *out) {
  for (ga_size i = ga_global_id(0); i < n; i += ga_global_size(0)) out[i] += amount;
}

KERNEL void add_3d(ga_size nx, ga_size ny, ga_size nz, GLOBAL_MEM ga_uint *out) {
  ga_size x = ga_global_id(0), y = ga_global_id(1), z = ga_global_id(2);
  if (x < nx && y < ny && z < nz) out[(z * ny + y) * nx + x] += 1;
}

KERNEL void last_thread(ga_size n, GLOBAL_MEM ga_size *out) {
  if (ga_global_id(0) != n - 1) return;
  out[0] = ga_global_id(0);
  out[1] = ga_global_size(0);
}

KERNEL void store_at(ga_size index, ga_uint value, GLOBAL_MEM ga_uint *out) { out[index] = value; }

KERNEL void coordinates(GLOBAL_MEM ga_uint *out) {
  out += 12 * ((ga_global_id(2) * ga_global_size(1) + ga_global_id(1)) * ga_global_size(0) +
               ga_global_id(0));
  out[0] = LID_0, out[1] = LDIM_0, out[2] = GID_0, out[3] = GDIM_0;
  out[4] = LID_1, out[5] = LDIM_1, out[6] = GID_1, out[7] = GDIM_1;
  out[8] = LID_2, out[9] = LDIM_2, out[10] = GID_2, out[11] = GDIM_2;
}

KERNEL void add_columns(ga_size nx, ga_size ny, GLOBAL_MEM ga_uint *out) {
  ga_size x = ga_global_id(0), y = ga_global_id(1);
  if (x < nx && y < ny) out[x * ny + y] += 1;
}
