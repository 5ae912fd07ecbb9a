// Ordinary CUDA kernels. translation.cl has the same, as one would write them in OpenCL C.

__global__ void axpy(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = 2.5f * x[i] + y[i];
}

__global__ void stencil(const float *x, float *y, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < 1 || row < 1 || col >= n - 1 || row >= n - 1) return;
  int i = row * n + col;
  y[i] = 0.2f * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}

__global__ void transpose(const float *x, float *y, int n) {
  __shared__ float tile[16][17];
  int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 16, top = blockIdx.y * 16;
  tile[ty][tx] = x[(top + ty) * n + left + tx];
  __syncthreads();
  y[(left + ty) * n + top + tx] = tile[tx][ty];
}

__global__ void product(const float *x, float *y, int n) {
  __shared__ float a[16][16], b[16][16];
  int tx = threadIdx.x, ty = threadIdx.y, col = blockIdx.x * 16 + tx, row = blockIdx.y * 16 + ty;
  float sum = 0;
  for (int t = 0; t < n; t += 16) {
    a[ty][tx] = x[row * n + t + tx];
    b[ty][tx] = x[(t + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a[ty][k] * b[k][tx];
    __syncthreads();
  }
  y[row * n + col] = sum;
}

__global__ void reduce(const float *x, float *y, int n) {
  __shared__ float sums[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  sums[t] = i < n ? x[i] : 0;
  __syncthreads();
  for (int step = 128; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];
    __syncthreads();
  }
  if (t == 0) y[blockIdx.x] = sums[0];
}

__global__ void scan(const float *x, float *y, int n) {
  __shared__ float sums[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  sums[t] = i < n ? x[i] : 0;
  __syncthreads();
  for (int step = 1; step < 256; step *= 2) {
    float before = t >= step ? sums[t - step] : 0;
    __syncthreads();
    sums[t] += before;
    __syncthreads();
  }
  if (i < n) y[i] = sums[t];
}

__global__ void histogram(const float *x, float *y, int n) {
  __shared__ int bins[256];
  int t = threadIdx.x;
  bins[t] = 0;
  __syncthreads();
  for (int k = 0; k < 16; ++k) atomicAdd(&bins[(int)(x[(blockIdx.x * 16 + k) * 256 + t] * 255)], 1);
  __syncthreads();
  y[blockIdx.x * 256 + t] = bins[t];
}

__global__ void bodies(const float4 *x, float4 *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = x[i], pull = make_float4(0, 0, 0, 0);
  for (int j = 0; j < n; ++j) {
    float4 other = x[j];
    float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float force = other.w * inverse * inverse * inverse;
    pull.x += dx * force;
    pull.y += dy * force;
    pull.z += dz * force;
  }
  y[i] = pull;
}

__global__ void gelu(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float v = x[i];
  y[i] = 0.5f * v * (1 + tanhf(0.7978846f * (v + 0.044715f * v * v * v)));
}

__global__ void collatz(const float *x, float *y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
  for (unsigned v = i % 4096 + 1; v != 1; ++steps) v = v % 2 ? 3 * v + 1 : v / 2;
  y[i] = x[i] + steps;
}
