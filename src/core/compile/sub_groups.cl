// Each thread writes what its warp told it, under the kinds of branches that CUDA code has.
// sub_groups.cpp knows a GPU's answers.
#if defined(cl_intel_required_subgroup_size) && defined(cl_intel_subgroups) &&                     \
    defined(cl_khr_subgroup_ballot)
__attribute__((intel_reqd_sub_group_size(32))) __kernel void try_warps(__global uint *out) {
  __local uint row[128];
  const uint thread = get_local_id(0) + get_local_size(0) * get_local_id(1);
  const uint warp = thread / 32, lane = thread % 32;
  uint seen = 0;
  if (warp != 1)
    for (uint round = 0; round <= warp; ++round) seen += intel_sub_group_shuffle(thread, lane ^ 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (warp == 1) {
    row[thread] = 7 * thread;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    seen = row[thread ^ 3];
  }
  if (lane % 3 != 0) seen ^= sub_group_ballot(lane < 8).x << 16;
  out[thread] = seen;
  if (lane >= 4) return;
  out[thread] ^= sub_group_ballot(1).x << 24;
}
#endif
