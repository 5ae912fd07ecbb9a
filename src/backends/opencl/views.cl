/* Whether one kernel sees the same memory through a buffer and through a sub-buffer of it. */
__kernel void share(volatile __global uint *whole, volatile __global uint *part, uint at) {
  whole[at] = 1;
  part[0] += 2;
  whole[at] += 4;
}
