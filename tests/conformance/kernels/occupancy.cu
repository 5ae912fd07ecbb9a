// Keeps `Live` values in registers, and `Shared` words in static shared memory.
template <int Live, int Shared>
__global__ void hungry(int rounds, float *data) {
  float live[Live];
#pragma unroll
  for (int i = 0; i < Live; i++) live[i] = data[i * blockDim.x + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int i = 0; i < Live; i++) live[i] = live[i] * live[(i + 1) % Live] + 1;
  }
  if constexpr (Shared > 0) {
    __shared__ float staged[Shared];
    staged[threadIdx.x % Shared] = live[0];
    __syncthreads();
    live[0] = staged[rounds % Shared];
  }
#pragma unroll
  for (int i = 0; i < Live; i++) data[i * blockDim.x + threadIdx.x] = live[i];
}
