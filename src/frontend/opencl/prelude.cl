// What translated kernels begin with. A paragraph is taken if the code after it holds one of the
// words on its first line. All that differs between devices is here, so one text serves them all.

//: always
// A product is fused with a sum only where the code says fma.
#pragma OPENCL FP_CONTRACT OFF

//: GA_FUNCTION
// PoCL 3 loses a kernel whose local array is folded into a function that it has not inlined.
#define GA_FUNCTION static inline __attribute__((always_inline))

//: cl_khr_fp64
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

//: GA_HAS_PTX
#ifdef __NV_CL_C_VERSION
#define GA_HAS_PTX
#endif

//: GA_TAG_
// As an integer, an address that is not in global memory tells its space in the highest byte.
#define GA_TAG_LOCAL 0x4180000000000000UL
#define GA_TAG_PRIVATE 0x4280000000000000UL
#define GA_TAG_CONSTANT 0x4380000000000000UL
#ifdef POCL_DEVICE_ADDRESS_BITS
// PoCL 3 crashes on a constant expression that has a __local address twice. This adds a hidden 0.
#define ga_tagged(address, tag) ((address) + ((tag) + (get_work_dim() >> 2)))
#elif defined(cl_intel_subgroups)
// Intel's runtime loses track of a private array whose address it sees being tagged.
GA_FUNCTION ulong ga_tagged(ulong address, ulong tag) {
  volatile ulong hidden = tag;
  return address + hidden;
}
#else
#define ga_tagged(address, tag) ((address) + (tag))
#endif
#define ga_has_tag(address, tag) ((address) >> 56 == (tag) >> 56)

//: ga_shift_
// As on a GPU, a count that is too large shifts every bit out.
#define GA_SHIFTS(T, bits)                                                                         \
  GA_FUNCTION u##T ga_shift_left_u##T(u##T x, uint n) { return n < bits ? x << n : 0; }            \
  GA_FUNCTION u##T ga_shift_right_u##T(u##T x, uint n) { return n < bits ? x >> n : 0; }           \
  GA_FUNCTION T ga_shift_right_##T(T x, uint n) { return x >> (n < bits ? n : bits - 1); }
GA_SHIFTS(int, 32)
GA_SHIFTS(long, 64)

//: ga_trailing_zeros_
GA_FUNCTION uint ga_trailing_zeros_uint(uint x) { return popcount(~x & (x - 1)); }
GA_FUNCTION ulong ga_trailing_zeros_ulong(ulong x) { return popcount(~x & (x - 1)); }

//: ga_reverse_bytes_
GA_FUNCTION uint ga_reverse_bytes_uint(uint x) {
  return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
}
GA_FUNCTION ulong ga_reverse_bytes_ulong(ulong x) {
  return (ulong)ga_reverse_bytes_uint((uint)x) << 32 | ga_reverse_bytes_uint((uint)(x >> 32));
}

//: ga_reverse_bits_
GA_FUNCTION uint ga_reverse_bits_uint(uint x) {
#ifdef GA_HAS_PTX
  __asm__("brev.b32 %0, %0;" : "+r"(x));
  return x;
#else
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return ga_reverse_bytes_uint((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
#endif
}
GA_FUNCTION ulong ga_reverse_bits_ulong(ulong x) {
  return (ulong)ga_reverse_bits_uint((uint)x) << 32 | ga_reverse_bits_uint((uint)(x >> 32));
}

//: ga_funnel_
#define GA_FUNNELS(T)                                                                              \
  GA_FUNCTION T ga_funnel_left_##T(T high, T low, T n) { return high << n | low >> 1 >> ~n; }      \
  GA_FUNCTION T ga_funnel_right_##T(T high, T low, T n) { return high << 1 << ~n | low >> n; }
GA_FUNNELS(uint)
GA_FUNNELS(ulong)

//: _of_float( _of_double(
// As on a GPU, a number that is out of range gives the nearest integer. A NaN gives 0 from a float
// to 32 bits, and else the highest bit alone.
#ifdef GA_HAS_PTX
#define GA_INTEGER_OF(T, R, least, most, end)                                                      \
  GA_FUNCTION T ga_##T##_of_##R(R x) { return (T)x; }
#else
#define GA_INTEGER_OF(T, R, least, most, end)                                                      \
  GA_FUNCTION T ga_##T##_of_##R(R x) {                                                             \
    const T inside = (T)(x > (R)least && x < end ? x : 0);                                         \
    const T of_nan = sizeof(T) + sizeof(R) == 8 ? 0 : (T)1 << (8 * sizeof(T) - 1);                 \
    return x <= (R)least ? least : x >= end ? most : x == x ? inside : of_nan;                     \
  }
#endif
#define GA_INTEGERS_OF(R)                                                                          \
  GA_INTEGER_OF(int, R, INT_MIN, INT_MAX, 0x1p31f)                                                 \
  GA_INTEGER_OF(uint, R, 0, UINT_MAX, 0x1p32f)                                                     \
  GA_INTEGER_OF(long, R, LONG_MIN, LONG_MAX, 0x1p63f)                                              \
  GA_INTEGER_OF(ulong, R, 0, ULONG_MAX, 0x1p64f)
GA_INTEGERS_OF(float)
#ifdef cl_khr_fp64
GA_INTEGERS_OF(double)
#endif

//: ga_is_in_class_
// From the lowest, the bits are two kinds of NaN, then -inf, -normal, -subnormal and -0, and then
// the same with a plus, in reverse.
#define GA_IS_IN_CLASS(R)                                                                          \
  GA_FUNCTION bool ga_is_in_class_##R(R x, uint classes) {                                         \
    const int size = isinf(x) ? 3 : isnormal(x) ? 2 : x != 0;                                      \
    return (classes & (isnan(x) ? 3 : signbit(x) ? 32 >> size : 64 << size)) != 0;                 \
  }
GA_IS_IN_CLASS(float)
#ifdef cl_khr_fp64
GA_IS_IN_CLASS(double)
#endif

//: ga_fast_
// Only NVIDIA's native functions are known to be as exact as CUDA's __expf and its kin.
#ifdef GA_HAS_PTX
#define GA_FAST(name) native_##name
#define ga_fast_divide native_divide
#else
#define GA_FAST(name) name
#define ga_fast_divide(x, y) ((x) / (y))
#endif
#define ga_fast_exp GA_FAST(exp)
#define ga_fast_log GA_FAST(log)
#define ga_fast_log2 GA_FAST(log2)
#define ga_fast_sin GA_FAST(sin)
#define ga_fast_cos GA_FAST(cos)

//: ga_half_to_float
GA_FUNCTION float ga_half_to_float(ushort bits) { return vload_half(0, (const half *)&bits); }

//: ga_float_to_half
GA_FUNCTION ushort ga_float_to_half(float x) {
  ushort bits;
  vstore_half_rte(x, 0, (half *)&bits);
  return bits;
}

//: GA_HAS_WIDE_ATOMICS
#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define GA_HAS_WIDE_ATOMICS
#endif

//: GA_ADD_BY_SWAPPING
#define GA_ADD_BY_SWAPPING(R, space, T, swap)                                                      \
  GA_FUNCTION R ga_atomic_add_##R##_##space(volatile __##space R *at, R x) {                       \
    volatile __##space T *word = (volatile __##space T *)at;                                       \
    T seen = *word, old;                                                                           \
    do {                                                                                           \
      old = seen;                                                                                  \
      seen = swap(word, old, as_##T(as_##R(old) + x));                                             \
    } while (seen != old);                                                                         \
    return as_##R(old);                                                                            \
  }

//: ga_atomic_add_float_
#ifdef GA_HAS_PTX
GA_FUNCTION float ga_atomic_add_float_global(__global float *at, float x) {
  __asm__ volatile("atom.global.add.f32 %0, [%1], %0;" : "+f"(x) : "l"(at) : "memory");
  return x;
}
#else
GA_ADD_BY_SWAPPING(float, global, uint, atomic_cmpxchg)
#endif
GA_ADD_BY_SWAPPING(float, local, uint, atomic_cmpxchg)

//: ga_atomic_add_double_
#if defined(cl_khr_fp64) && defined(GA_HAS_WIDE_ATOMICS)
#ifdef GA_HAS_PTX
GA_FUNCTION double ga_atomic_add_double_global(__global double *at, double x) {
  __asm__ volatile("atom.global.add.f64 %0, [%1], %0;" : "+d"(x) : "l"(at) : "memory");
  return x;
}
#else
GA_ADD_BY_SWAPPING(double, global, ulong, atom_cmpxchg)
#endif
GA_ADD_BY_SWAPPING(double, local, ulong, atom_cmpxchg)
#endif

//: ga_fence
#ifdef GA_HAS_PTX
// Its mem_fence reaches no further than the block.
#define ga_fence() __asm__ volatile("membar.gl;" ::: "memory")
#else
#define ga_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

//: GA_HAS_CLOCK
#ifdef GA_HAS_PTX
#define GA_HAS_CLOCK
GA_FUNCTION ulong ga_clock(void) {
  ulong cycles;
  __asm__ volatile("mov.u64 %0, %%clock64;" : "=l"(cycles)::"memory");
  return cycles;
}
#elif defined(__clang__) && defined(__x86_64__)
#define GA_HAS_CLOCK
#define ga_clock() ((ulong)__builtin_readcyclecounter())
#endif

//: ga_fail
// A failed assertion ends its thread. Where gpuarray has translated the kernel as part of a build,
// the first is left in a report for the host, with the numbers of its texts. Else each is printed.
#ifdef GA_REPORTS_FAILURES
#define GA_REPORT __global uint *ga_failure, ulong ga_kernel
#define GA_AND_REPORT , GA_REPORT
#define GA_REPORT_AND GA_REPORT,
GA_FUNCTION void ga_report(__global uint *report, ulong kernel_number, uint kind, uint condition,
                           uint file, uint line) {
  if (atomic_cmpxchg(report, 0, 1) != 0) return;
  report[2] = (uint)kernel_number;
  report[3] = kind;
  report[5] = condition;
  report[16] = file;
  report[17] = line;
#define GA_NOTE(d) report[19 + d] = (uint)get_local_id(d), report[22 + d] = (uint)get_group_id(d)
  GA_NOTE(0), GA_NOTE(1), GA_NOTE(2);
}
#define ga_fail(text, kind, condition, file, line)                                                 \
  ga_report(ga_failure, ga_kernel, kind, condition, file, line)
#else
#define GA_REPORT void
#define GA_AND_REPORT
#define GA_REPORT_AND
#define ga_fail(text, kind, condition, file, line)                                                 \
  printf(text " in thread (%d, %d, %d) of block (%d, %d, %d)\n", (int)get_local_id(0),             \
         (int)get_local_id(1), (int)get_local_id(2), (int)get_group_id(0), (int)get_group_id(1),   \
         (int)get_group_id(2))
#endif

//: ga_barrier
#define ga_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

//: GA_WAITS_IN_BRANCHES
// Where a branch holds a barrier, PoCL may later lead all threads the way that the first one goes.
#ifndef POCL_DEVICE_ADDRESS_BITS
#define GA_WAITS_IN_BRANCHES
#endif

//: ga_thread ga_threads
#define ga_thread()                                                                                \
  ((uint)(get_local_id(0) +                                                                        \
          get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2))))
#define ga_threads() ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))

//: GA_COUNTER
// The counter only grows, so no thread need outlive the others to reset it.
#define GA_COUNTER                                                                                 \
  __local uint ga_counter;                                                                         \
  uint ga_counted = 0;                                                                             \
  if (ga_thread() == 0) ga_counter = 0;                                                            \
  ga_barrier()
GA_FUNCTION uint ga_count(__local uint *counter, uint *counted, uint predicate) {
  if (predicate) atomic_inc(counter);
  ga_barrier();
  const uint count = *counter - *counted;
  *counted += count;
  ga_barrier();
  return count;
}
#define ga_barrier_count(predicate) ga_count(&ga_counter, &ga_counted, predicate)

//: GA_LANES GA_WITH_WARPS GA_WARPS_IN_TURNS
// A GPU's own warps, or else local memory, which every thread of the block must come to. As in
// CUDA, a block has at most 1024 threads.
#ifdef GA_HAS_PTX
#define GA_LANES
GA_FUNCTION uint ga_shuffle(uint mask, uint x, uint lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(x) : "r"(lane), "r"(mask));
  return x;
}
GA_FUNCTION uint ga_ballot(uint mask, uint x) {
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, %1; }"
                   : "+r"(x)
                   : "r"(mask));
  return x;
}
GA_FUNCTION void ga_sync_warp(uint mask) {
  __asm__ volatile("bar.warp.sync %0;" ::"r"(mask) : "memory");
}
GA_FUNCTION uint ga_active_mask(void) {
  uint mask;
  __asm__ volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}
#else
#define GA_LANES __local uint ga_lanes[1024]
GA_FUNCTION uint ga_active_mask(void) {
  const uint lanes = ga_threads() - (ga_thread() & ~31u);
  return lanes < 32 ? (1u << lanes) - 1 : ~0u;
}
GA_FUNCTION uint ga_read_lane(__local uint *lanes, uint lane) {
  const uint thread = (ga_thread() & ~31u) | (lane & 31);
  return thread < ga_threads() ? lanes[thread] : 0;
}
GA_FUNCTION uint ga_read_votes(__local uint *lanes, uint mask) {
  uint votes = 0;
  for (uint lane = 0; lane < 32; ++lane) votes |= (uint)(ga_read_lane(lanes, lane) != 0) << lane;
  return votes & mask;
}
#define GA_EXCHANGE(name, read)                                                                    \
  GA_FUNCTION uint name(__local uint *lanes, uint which) {                                         \
    ga_barrier();                                                                                  \
    const uint x = read(lanes, which);                                                             \
    ga_barrier();                                                                                  \
    return x;                                                                                      \
  }
GA_EXCHANGE(ga_exchange_lanes, ga_read_lane)
GA_EXCHANGE(ga_exchange_votes, ga_read_votes)
// A lane may offer an element of an array that it never set, which must be no function's argument.
#define ga_shuffle(mask, x, lane) (ga_lanes[ga_thread()] = (x), ga_exchange_lanes(ga_lanes, lane))
#define ga_ballot(mask, x) (ga_lanes[ga_thread()] = (x), ga_exchange_votes(ga_lanes, mask))
#define ga_sync_warp(mask) ga_barrier()
#endif

//: GA_WITH_WARPS
// For a kernel in which only some threads come to a warp's call. gpuarray defines the second macro
// where a trial on the device shows it to be so. A block must then have one row, or rows of whole
// warps.
#ifdef GA_HAS_PTX
#define GA_WITH_WARPS
#define ga_real_shuffle ga_shuffle
#define ga_real_ballot ga_ballot
#define ga_real_sync_warp ga_sync_warp
#define ga_real_active_mask ga_active_mask
#elif defined(GA_SUB_GROUPS_ARE_WARPS)
#define GA_WITH_WARPS __attribute__((intel_reqd_sub_group_size(32)))
#define ga_real_shuffle(mask, x, lane) intel_sub_group_shuffle((uint)(x), (lane)&31)
#define ga_real_ballot(mask, vote) (sub_group_ballot((vote) != 0).x & (mask))
#define ga_real_sync_warp(mask) sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ga_real_active_mask() sub_group_ballot(1).x
#endif

//: GA_BEGIN_TURNS
// For a kernel in which some threads may have returned when others come to a barrier. NVIDIA's
// barriers allow that. Elsewhere each thread runs to its next barrier in one turn of a loop, which
// all leave together. The last argument of a wait is the number by which it is found again.
#ifdef GA_HAS_PTX
#define GA_BEGIN_TURNS
#define GA_END_TURNS
#define GA_RETURN return
#define GA_ROUND(n)
#define ga_in_turns_barrier(n) ga_barrier()
#else
// If its optimiser can follow ga_place from turn to turn, PoCL 5 crashes on some kernels.
#define GA_BEGIN_TURNS                                                                             \
  __local uint ga_returned;                                                                        \
  volatile uint ga_place = 0;                                                                      \
  if (ga_thread() == 0) ga_returned = 0;                                                           \
  for (;;) {                                                                                       \
    ga_barrier();                                                                                  \
  ga_go_on:                                                                                        \
    switch (ga_place) {                                                                            \
    case 0:;
#define GA_END_TURNS_WITH(before, after)                                                           \
  ga_return:                                                                                       \
  ga_place = ~0u;                                                                                  \
  atomic_inc(&ga_returned);                                                                        \
  }                                                                                                \
  ga_wait:                                                                                         \
  before;                                                                                          \
  ga_barrier();                                                                                    \
  if (ga_returned == ga_threads()) break;                                                          \
  after;                                                                                           \
  }
#define GA_END_TURNS GA_END_TURNS_WITH(, )
#define GA_RETURN goto ga_return
#define GA_ROUND(n)                                                                                \
  ga_place = n;                                                                                    \
  goto ga_go_on;                                                                                   \
  case n:
#define ga_in_turns_barrier(n)                                                                     \
  ga_place = n;                                                                                    \
  goto ga_wait;                                                                                    \
  case n:
#endif
#define ga_in_turns_barrier_count(result, predicate, n)                                            \
  if (predicate) atomic_inc(&ga_counter);                                                          \
  ga_in_turns_barrier(n);                                                                          \
  result = ga_counter - ga_counted;                                                                \
  ga_counted += result;                                                                            \
  ga_in_turns_barrier(n + 1)

//: GA_WARPS_IN_TURNS
// Warps for such a kernel. After each turn a thread shows a ticket, which tells what it waits for.
// It sits out the next turns until the lanes of its mask show the same one, or have returned.
#ifdef GA_HAS_PTX
#define GA_WARPS_IN_TURNS
#define GA_END_TURNS_OF_WARPS
#define ga_in_turns_sync_warp(mask, n) ga_sync_warp(mask)
#define ga_in_turns_shuffle(result, mask, x, lane, n) result = ga_shuffle(mask, x, lane)
#define ga_in_turns_ballot(result, mask, x, n) result = ga_ballot(mask, x)
#else
#define GA_AT_BARRIER 0UL
#define GA_AT_CALL 0x100000000UL // With the mask.
#define GA_HAS_RETURNED 0x200000000UL
#define GA_SITS_OUT 0x80000000u // In ga_place, which then matches no case.
#define GA_ALL_VOTES 32u        // In place of a lane.
#define GA_WARPS_IN_TURNS                                                                          \
  __local ulong ga_tickets[1024];                                                                  \
  __local uint ga_offers[1024], ga_last_move, ga_last_call;                                        \
  ulong ga_ticket = GA_AT_BARRIER;                                                                 \
  uint ga_turn = 0, ga_question = 0, ga_answer = 0;                                                \
  bool ga_moves = true;                                                                            \
  if (ga_thread() == 0) ga_last_move = ga_last_call = 0
// Whether the call is complete, and its result.
GA_FUNCTION bool ga_meet(__local ulong *tickets, __local uint *offers, uint question,
                         uint *answer) {
  const uint first = ga_thread() & ~31u;
  const ulong own = tickets[ga_thread()];
  uint here = 0, gone = 0, votes = 0;
  for (uint lane = 0; lane < 32; ++lane) {
    here |= (uint)(tickets[first + lane] == own) << lane;
    gone |= (uint)(tickets[first + lane] == GA_HAS_RETURNED) << lane;
    votes |= (uint)(offers[first + lane] != 0) << lane;
  }
  const uint named = (uint)own & ga_active_mask();
  here &= named;
  *answer = question == GA_ALL_VOTES ? votes & here
            : (here >> question & 1) ? offers[first + question]
                                     : 0;
  return (named & ~here & ~gone) == 0;
}
#define GA_SHOW_TICKET                                                                             \
  ++ga_turn;                                                                                       \
  if (ga_place == ~0u) ga_ticket = GA_HAS_RETURNED;                                                \
  ga_tickets[ga_thread()] = ga_ticket;                                                             \
  if (ga_moves) ga_last_move = ga_turn;                                                            \
  if (ga_ticket & GA_AT_CALL) ga_last_call = ga_turn
// A mask that names lanes which never come is undefined in CUDA. Rather than hang, such a call
// goes on without them once nothing else moves.
#define GA_READ_TICKETS                                                                            \
  ga_moves = ga_ticket & GA_AT_CALL ? ga_meet(ga_tickets, ga_offers, ga_question, &ga_answer) ||   \
                                          ga_last_move != ga_turn                                  \
                                    : ga_ticket == GA_AT_BARRIER && ga_last_call != ga_turn;       \
  ga_place = ga_moves ? ga_place & ~GA_SITS_OUT : ga_place | GA_SITS_OUT;                          \
  if (ga_moves) ga_ticket = GA_AT_BARRIER
#define GA_END_TURNS_OF_WARPS GA_END_TURNS_WITH(GA_SHOW_TICKET, GA_READ_TICKETS)
#define ga_in_turns_sync_warp(mask, n)                                                             \
  ga_ticket = GA_AT_CALL | (mask);                                                                 \
  ga_in_turns_barrier(n)
#define GA_ASK_IN_TURNS(result, mask, x, question, n)                                              \
  ga_offers[ga_thread()] = x;                                                                      \
  ga_question = question;                                                                          \
  ga_in_turns_sync_warp(mask, n) result = ga_answer
#define ga_in_turns_shuffle(result, mask, x, lane, n) GA_ASK_IN_TURNS(result, mask, x, (lane)&31, n)
#define ga_in_turns_ballot(result, mask, x, n) GA_ASK_IN_TURNS(result, mask, x, GA_ALL_VOTES, n)
#endif
