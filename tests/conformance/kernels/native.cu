// Plain CUDA C++, for NVRTC and for nvcc.
__constant__ unsigned factors[4] = {1, 2, 3, 4};
__device__ unsigned total;

extern "C" __global__ void value(unsigned *out) { *out = 42; }

extern "C" __global__ void accumulate(unsigned weight) {
  for (unsigned factor : factors) total += weight * factor;
}

extern "C" __global__ void __launch_bounds__(96) bounded(char tag, double x, double *out) {
  *out = tag + x;
}

extern "C" __global__ void spills(unsigned index, unsigned *out) {
  volatile unsigned table[256];
  for (unsigned i = 0; i < 256; i++) table[i] = out[i];
  *out = table[index];
}

// No block gets past the loop until all have arrived, which needs them all to be resident.
extern "C" __global__ void rendezvous(unsigned *arrived, unsigned *seen) {
  if (threadIdx.x != 0) return;
  atomicAdd(arrived, 1);
  for (int tries = 0; tries < 1000000 && atomicAdd(arrived, 0) < gridDim.x; tries++) continue;
  seen[blockIdx.x] = atomicAdd(arrived, 0);
}
