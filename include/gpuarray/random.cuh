/*
 * Random numbers for kernels in CUDA C++, the dialect or OpenCL C. Builds find this file by itself.
 *
 * The generator is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Its key is the seed, and
 * its counter is a block's number followed by a stream's, each with its low half first.
 */
#ifndef GPUARRAY_RANDOM_CUH
#define GPUARRAY_RANDOM_CUH

#ifdef __OPENCL_VERSION__
#define GA_RANDOM_FUNCTION static inline __attribute__((always_inline))
#define GA_RANDOM_HIGH(a, b) mul_hi(a, b)
#define GA_RANDOM_FLOAT(function) function
typedef ulong ga_random_wide;
#else
#define GA_RANDOM_FUNCTION static __device__ __forceinline__
#define GA_RANDOM_HIGH(a, b) __umul64hi(a, b)
#define GA_RANDOM_FLOAT(function) function##f
typedef unsigned long long ga_random_wide;
#endif

typedef struct {
  unsigned int x, y, z, w;
} ga_random_bits;

/* The 128 bits of one block. */
GA_RANDOM_FUNCTION ga_random_bits ga_philox(ga_random_wide seed, ga_random_wide stream,
                                            ga_random_wide block) {
  unsigned int key_low = (unsigned int)seed, key_high = (unsigned int)(seed >> 32);
  ga_random_bits bits = {(unsigned int)block, (unsigned int)(block >> 32), (unsigned int)stream,
                         (unsigned int)(stream >> 32)};
#pragma unroll
  for (int turn = 0; turn < 10; ++turn) {
    const ga_random_wide first = (ga_random_wide)bits.x * 0xD2511F53u;
    const ga_random_wide second = (ga_random_wide)bits.z * 0xCD9E8D57u;
    bits.x = (unsigned int)(second >> 32) ^ bits.y ^ key_low;
    bits.y = (unsigned int)second;
    bits.z = (unsigned int)(first >> 32) ^ bits.w ^ key_high;
    bits.w = (unsigned int)first;
    key_low += 0x9E3779B9u;
    key_high += 0xBB67AE85u;
  }
  return bits;
}

/* A thread's generator. Its fields are private. */
typedef struct {
  ga_random_wide seed, stream, block;
  ga_random_bits bits;
  int left;
} ga_random;

/* Streams do not overlap, so give each thread its own. Stream 0 is that of default_rng(seed). */
GA_RANDOM_FUNCTION ga_random ga_random_start(ga_random_wide seed, ga_random_wide stream) {
  const ga_random random = {seed, stream, 0, {0, 0, 0, 0}, 0};
  return random;
}

GA_RANDOM_FUNCTION unsigned int ga_random_uint(ga_random *random) {
  if (random->left == 0) {
    random->bits = ga_philox(random->seed, random->stream, random->block++);
    random->left = 4;
  }
  const unsigned int word = random->bits.x;
  random->bits.x = random->bits.y;
  random->bits.y = random->bits.z;
  random->bits.z = random->bits.w;
  --random->left;
  return word;
}

GA_RANDOM_FUNCTION ga_random_wide ga_random_ulong(ga_random *random) {
  const ga_random_wide low = ga_random_uint(random);
  return (ga_random_wide)ga_random_uint(random) << 32 | low;
}

/* From 0 to `bound` - 1, for a bound of up to 2^32. No chance is off by more than 2^-64. */
GA_RANDOM_FUNCTION unsigned int ga_random_below(ga_random *random, ga_random_wide bound) {
  return (unsigned int)GA_RANDOM_HIGH(ga_random_ulong(random), bound);
}

/* From 0 up to 1, which it never gives. */
GA_RANDOM_FUNCTION float ga_random_float(ga_random *random) {
  return (float)(ga_random_uint(random) >> 8) * 5.9604644775390625e-8f;
}

#if !defined __OPENCL_VERSION__ || (defined cl_khr_fp64 && !defined GA_NO_DOUBLE)
GA_RANDOM_FUNCTION double ga_random_double(ga_random *random) {
  return (double)(ga_random_ulong(random) >> 11) / 9007199254740992.0;
}
#endif

/* With a mean of 1. */
GA_RANDOM_FUNCTION float ga_random_exponential(ga_random *random) {
  const float above_zero = ((float)ga_random_uint(random) + 0.5f) * 2.3283064365386963e-10f;
  return 0 - GA_RANDOM_FLOAT(log)(above_zero);
}

/* With a mean of 0 and a deviation of 1. */
GA_RANDOM_FUNCTION float ga_random_normal(ga_random *random) {
  const float radius = GA_RANDOM_FLOAT(sqrt)(2 * ga_random_exponential(random));
  return radius * GA_RANDOM_FLOAT(cospi)(2 * ga_random_float(random));
}

#endif
