// The kernels of translation.cu, as one would write them in OpenCL C.

__kernel void axpy(__global const float *x, __global float *y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = 2.5f * x[i] + y[i];
}

__kernel void stencil(__global const float *x, __global float *y, int n) {
  int col = get_global_id(0), row = get_global_id(1);
  if (col < 1 || row < 1 || col >= n - 1 || row >= n - 1) return;
  int i = row * n + col;
  y[i] = 0.2f * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}

__kernel void transpose(__global const float *x, __global float *y, int n) {
  __local float tile[16][17];
  int tx = get_local_id(0), ty = get_local_id(1), left = get_group_id(0) * 16,
      top = get_group_id(1) * 16;
  tile[ty][tx] = x[(top + ty) * n + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[(left + ty) * n + top + tx] = tile[tx][ty];
}

__kernel void product(__global const float *x, __global float *y, int n) {
  __local float a[16][16], b[16][16];
  int tx = get_local_id(0), ty = get_local_id(1), col = get_group_id(0) * 16 + tx,
      row = get_group_id(1) * 16 + ty;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    a[ty][tx] = x[row * n + t + tx];
    b[ty][tx] = x[(t + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a[ty][k] * b[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  y[row * n + col] = sum;
}

__kernel void reduce(__global const float *x, __global float *y, int n) {
  __local float sums[256];
  int t = get_local_id(0), i = get_group_id(0) * 256 + t;
  sums[t] = i < n ? x[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 128; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) y[get_group_id(0)] = sums[0];
}

__kernel void scan(__global const float *x, __global float *y, int n) {
  __local float sums[256];
  int t = get_local_id(0), i = get_group_id(0) * 256 + t;
  sums[t] = i < n ? x[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < 256; step *= 2) {
    float before = t >= step ? sums[t - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[t] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) y[i] = sums[t];
}

__kernel void histogram(__global const float *x, __global float *y, int n) {
  __local int bins[256];
  int t = get_local_id(0);
  bins[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int k = 0; k < 16; ++k)
    atomic_add(&bins[(int)(x[(get_group_id(0) * 16 + k) * 256 + t] * 255)], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_group_id(0) * 256 + t] = bins[t];
}

__kernel void bodies(__global const float4 *x, __global float4 *y, int n) {
  int i = get_global_id(0);
  float4 own = x[i], pull = 0;
  for (int j = 0; j < n; ++j) {
    float4 other = x[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
    float force = other.w * inverse * inverse * inverse;
    pull.x += dx * force;
    pull.y += dy * force;
    pull.z += dz * force;
  }
  y[i] = pull;
}

__kernel void gelu(__global const float *x, __global float *y, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float v = x[i];
  y[i] = 0.5f * v * (1 + tanh(0.7978846f * (v + 0.044715f * v * v * v)));
}

__kernel void collatz(__global const float *x, __global float *y, int n) {
  int i = get_global_id(0), steps = 0;
  for (uint v = i % 4096 + 1; v != 1; ++steps) v = v % 2 ? 3 * v + 1 : v / 2;
  y[i] = x[i] + steps;
}
