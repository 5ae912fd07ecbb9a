// Two streaming kernels, two stencils and two matrix products, as they are commonly written.
#define KERNEL(name)                                                                               \
  extern "C" __global__ void name(float *out, const float *a, const float *b, int n)
#define X (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define Y (int)(blockIdx.y * blockDim.y + threadIdx.y)

KERNEL(axpy) {
  if (X < n * n) out[X] = 2 * a[X] + b[X];
}

KERNEL(looping_copy) {
  for (int i = X; i < n * n / 4; i += gridDim.x * blockDim.x)
    ((float4 *)out)[i] = ((const float4 *)a)[i];
}

KERNEL(laplacian) {
  if (X == 0 || Y == 0 || X >= n - 1 || Y >= n - 1) return;
  const int i = Y * n + X;
  out[i] = a[i - n] + a[i - 1] - 4 * a[i] + a[i + 1] + a[i + n];
}

KERNEL(filter_7x7) {
  float sum = 0;
  for (int y = -3; y <= 3; y++)
    for (int x = -3; x <= 3; x++)
      sum += b[(y + 3) * 7 + x + 3] * a[min(max(Y + y, 0), n - 1) * n + min(max(X + x, 0), n - 1)];
  out[Y * n + X] = sum;
}

KERNEL(plain_product) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[Y * n + k] * b[k * n + X];
  out[Y * n + X] = sum;
}

KERNEL(tiled_product) {
  __shared__ float left[16][16], right[16][16];
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    left[threadIdx.y][threadIdx.x] = a[Y * n + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * n + X];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  out[Y * n + X] = sum;
}
