// Each kernel twice: on raw pointers, and on views.
#include <gpuarray/view.cuh>

#define ON_POINTERS(name)                                                                          \
  extern "C" __global__ void name##_on_pointers(float *out, const float *a, const float *b, int n)
#define ON_VIEWS(name, rank)                                                                       \
  extern "C" __global__ void name##_on_views(ga::view<float, rank> out,                            \
                                             ga::view<const float, rank> a,                        \
                                             ga::view<const float, rank> b, int n)
#define X (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define Y (int)(blockIdx.y * blockDim.y + threadIdx.y)

ON_POINTERS(axpy) {
  if (X < n * n) out[X] = 2 * a[X] + b[X];
}
ON_VIEWS(axpy, 1) {
  if (X < n * n) out(X) = 2 * a(X) + b(X);
}

ON_POINTERS(looping_axpy) {
  for (int i = X; i < n * n; i += gridDim.x * blockDim.x) out[i] = 2 * a[i] + b[i];
}
ON_VIEWS(looping_axpy, 1) {
  for (int i = X; i < n * n; i += gridDim.x * blockDim.x) out(i) = 2 * a(i) + b(i);
}

ON_POINTERS(matrix_sum) {
  if (X < n && Y < n) out[Y * n + X] = a[Y * n + X] + b[Y * n + X];
}
ON_VIEWS(matrix_sum, 2) {
  if (X < n && Y < n) out(Y, X) = a(Y, X) + b(Y, X);
}

ON_POINTERS(laplacian) {
  if (X == 0 || Y == 0 || X >= n - 1 || Y >= n - 1) return;
  const int i = Y * n + X;
  out[i] = a[i - n] + a[i - 1] - 4 * a[i] + a[i + 1] + a[i + n];
}
ON_VIEWS(laplacian, 2) {
  if (X == 0 || Y == 0 || X >= n - 1 || Y >= n - 1) return;
  out(Y, X) = a(Y - 1, X) + a(Y, X - 1) - 4 * a(Y, X) + a(Y, X + 1) + a(Y + 1, X);
}

ON_POINTERS(filter_7x7) {
  float sum = 0;
  for (int y = 0; y < 7; y++)
    for (int x = 0; x < 7; x++)
      sum += b[y * n + x] * a[min(max(Y + y - 3, 0), n - 1) * n + min(max(X + x - 3, 0), n - 1)];
  out[Y * n + X] = sum;
}
ON_VIEWS(filter_7x7, 2) {
  float sum = 0;
  for (int y = 0; y < 7; y++)
    for (int x = 0; x < 7; x++)
      sum += b(y, x) * a(min(max(Y + y - 3, 0), n - 1), min(max(X + x - 3, 0), n - 1));
  out(Y, X) = sum;
}

ON_POINTERS(plain_product) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[Y * n + k] * b[k * n + X];
  out[Y * n + X] = sum;
}
ON_VIEWS(plain_product, 2) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a(Y, k) * b(k, X);
  out(Y, X) = sum;
}

#define TILED_PRODUCT(from_a, from_b, result)                                                      \
  __shared__ float left[16][16], right[16][16];                                                    \
  const int x = threadIdx.x, y = threadIdx.y;                                                      \
  float sum = 0;                                                                                   \
  for (int start = 0; start < n; start += 16) {                                                    \
    left[y][x] = from_a;                                                                           \
    right[y][x] = from_b;                                                                          \
    __syncthreads();                                                                               \
    for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];                                  \
    __syncthreads();                                                                               \
  }                                                                                                \
  result = sum

ON_POINTERS(tiled_product) {
  TILED_PRODUCT(a[Y * n + start + x], b[(start + y) * n + X], out[Y * n + X]);
}
ON_VIEWS(tiled_product, 2) { TILED_PRODUCT(a(Y, start + x), b(start + y, X), out(Y, X)); }
