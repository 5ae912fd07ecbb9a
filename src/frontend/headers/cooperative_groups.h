// <cooperative_groups.h>, with its reductions, scans and copies, for the groups within a block.
#pragma once

#include <gpuarray/bits.h>
#include <gpuarray/warp.h>

#define _CG_HAS_GRID_GROUP

__GA_BEGIN
namespace cooperative_groups {

// The whole block, or some lanes of a warp.
class thread_group {
public:
  explicit thread_group(bool __is_block, unsigned __lanes) : __is_block(__is_block), __mask(__lanes) {}
  void sync() const { __is_block ? __ga_barrier() : __ga_sync_warp(__mask); }
  unsigned num_threads() const { return __is_block ? blockDim.x * blockDim.y * blockDim.z : __popc(__mask); }
  unsigned size() const { return num_threads(); }
  unsigned thread_rank() const {
    return __is_block ? __ga_thread_rank() : __popc(__mask & ((1u << __ga_lane()) - 1));
  }

  bool __is_block;
  unsigned __mask;
};

class thread_block : public thread_group {
public:
  thread_block() : thread_group(true, ~0u) {}
  static void sync() { __ga_barrier(); }
  static unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
  static unsigned size() { return num_threads(); }
  static unsigned thread_rank() { return __ga_thread_rank(); }
  static dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
  static dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
  static dim3 dim_threads() { return {blockDim.x, blockDim.y, blockDim.z}; }
  static dim3 group_dim() { return dim_threads(); }
};

class grid_group {
public:
  bool is_valid() const { return false; }
  __GA_ONLY_ON_CUDA("a whole grid synchronises") void sync() const;
  static unsigned long long num_blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
  static unsigned long long block_rank() {
    return blockIdx.x + gridDim.x * (blockIdx.y + (unsigned long long)gridDim.y * blockIdx.z);
  }
  static unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  static unsigned long long size() { return num_threads(); }
  static unsigned long long thread_rank() { return block_rank() * thread_block::size() + __ga_thread_rank(); }
  static dim3 block_index() { return thread_block::group_index(); }
  static dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }
  static dim3 group_dim() { return dim_blocks(); }
};

// What tiles and coalesced groups share. A __Group tells the lane of a rank, and packs a ballot.
template <class __Group>
class __ga_warp_group : public thread_group {
public:
  __ga_warp_group(unsigned __lanes, unsigned __rank, unsigned __count)
      : thread_group(false, __lanes), __rank(__rank), __count(__count) {}
  void sync() const { __ga_sync_warp(__mask); }
  unsigned meta_group_rank() const { return __rank; }
  unsigned meta_group_size() const { return __count; }

  template <class __T>
  __T shfl(__T __value, unsigned __from) const {
    return __ga_from_lane(__mask, __value, __self().__lane_of(__from % __self().size()));
  }
  template <class __T>
  __T shfl_up(__T __value, unsigned __by) const {
    const unsigned __own = __self().thread_rank();
    return shfl(__value, __own >= __by ? __own - __by : __own);
  }
  template <class __T>
  __T shfl_down(__T __value, unsigned __by) const {
    const unsigned __own = __self().thread_rank();
    return shfl(__value, __by < __self().size() - __own ? __own + __by : __own);
  }
  int any(int __p) const { return __any_sync(__mask, __p); }
  int all(int __p) const { return __all_sync(__mask, __p); }
  unsigned ballot(int __p) const { return __self().__packed(__ballot_sync(__mask, __p)); }
  template <class __T>
  unsigned match_any(__T __value) const { return __self().__packed(__match_any_sync(__mask, __value)); }
  template <class __T>
  unsigned match_all(__T __value, int &__all) const {
    return __self().__packed(__match_all_sync(__mask, __value, &__all));
  }

private:
  const __Group &__self() const { return static_cast<const __Group &>(*this); }
  unsigned __rank, __count;
};

class coalesced_group : public __ga_warp_group<coalesced_group> {
public:
  coalesced_group(unsigned __lanes, unsigned __rank, unsigned __count) : __ga_warp_group(__lanes, __rank, __count) {}
  unsigned __lane_of(unsigned __rank) const { return __fns(__mask, 0, __rank + 1); }
  unsigned __packed(unsigned __lanes) const {
    unsigned __ranks = 0;
    for (unsigned __lane = 32; __lane-- > 0;)
      if (__mask >> __lane & 1) __ranks = __ranks << 1 | (__lanes >> __lane & 1);
    return __ranks;
  }
};

template <unsigned __size, class __Parent = void>
class thread_block_tile;

template <unsigned __size>
class thread_block_tile<__size, void> : public __ga_warp_group<thread_block_tile<__size, void>> {
  static_assert(__size <= 32, "tiles of more than 32 threads run only on CUDA devices");
  static_assert(__size != 0 && (__size & (__size - 1)) == 0, "a tile's size must be a power of two");

public:
  thread_block_tile(unsigned __rank, unsigned __count)
      : __ga_warp_group<thread_block_tile>(~0u >> (32 - __size) % 32 << __lane_of(0), __rank, __count) {}
  static constexpr unsigned num_threads() { return __size; }
  static constexpr unsigned size() { return __size; }
  static unsigned thread_rank() { return __ga_thread_rank() % __size; }
  template <class __T>
  __T shfl_xor(__T __value, unsigned __bits) const {
    return __ga_from_lane(this->__mask, __value, __ga_lane_xor(__bits, __size));
  }
  static unsigned __lane_of(unsigned __rank) { return (__size == 32 ? 0 : __ga_lane() & -__size) | __rank; }
  static unsigned __packed(unsigned __lanes) { return __lanes >> __lane_of(0); }
};

template <unsigned __size, class __Parent>
class thread_block_tile : public thread_block_tile<__size, void> {
public:
  using thread_block_tile<__size, void>::thread_block_tile;
};

template <unsigned = 1024>
struct block_tile_memory {};

inline thread_block this_thread_block() { return {}; }
template <unsigned __size>
thread_block this_thread_block(block_tile_memory<__size> &) { return {}; }
inline grid_group this_grid() { return {}; }
inline thread_block_tile<1> this_thread() { return {0, 1}; }
inline coalesced_group coalesced_threads() { return {__ga_active_mask(), 0, 1}; }
__GA_ONLY_ON_CUDA("clusters run") void this_cluster();

template <unsigned __size, class __Parent>
thread_block_tile<__size, __Parent> tiled_partition(const __Parent &__parent) {
  return {__parent.thread_rank() / __size, (__parent.size() + __size - 1) / __size};
}

inline coalesced_group tiled_partition(const thread_group &__parent, unsigned __size) {
  const unsigned __rank = __parent.thread_rank(), __all = __parent.size();
  const unsigned __first = __rank - __rank % __size;
  const unsigned __count = __all - __first < __size ? __all - __first : __size;
  const unsigned __start = __parent.__is_block ? __first % 32 : __first;
  const unsigned __low = __fns(__parent.__mask, 0, __start + 1);
  const unsigned __high = __fns(__parent.__mask, 0, __start + __count);
  return {__parent.__mask & ~0u << __low & ~0u >> (31 - __high), __rank / __size, (__all + __size - 1) / __size};
}

inline coalesced_group binary_partition(const thread_group &__parent, bool __side) {
  const unsigned __all = __ga_ballot(__parent.__mask, 1), __set = __ga_ballot(__parent.__mask, __side);
  const bool __is_split = __set != 0 && __set != __all;
  return {__side ? __set : __all ^ __set, __is_split && __side, 1u + __is_split};
}

template <class __T>
coalesced_group labeled_partition(const thread_group &__parent, __T __label) {
  const unsigned __lanes = __match_any_sync(__parent.__mask, __label);
  const unsigned __first = __builtin_ctz(__lanes);
  const unsigned __firsts = __ga_ballot(__parent.__mask, __ga_lane() == __first);
  return {__lanes, (unsigned)__popc(__firsts & ((1u << __first) - 1)), (unsigned)__popc(__firsts)};
}

template <class __Group>
void sync(const __Group &__group) { __group.sync(); }
__GA_ONLY_ON_CUDA("a whole grid synchronises") void sync(const grid_group &);
template <class __Group>
auto thread_rank(const __Group &__group) -> decltype(__group.thread_rank()) { return __group.thread_rank(); }
template <class __Group>
auto group_size(const __Group &__group) -> decltype(__group.size()) { return __group.size(); }

#define __GA_CUDA_OPERATION(name, result) \
  template <class __T> \
  struct name { \
    __T operator()(__T __a, __T __b) const { return result; } \
  };
__GA_CUDA_OPERATION(plus, __a + __b) __GA_CUDA_OPERATION(less, __b < __a ? __b : __a)
__GA_CUDA_OPERATION(greater, __a < __b ? __b : __a) __GA_CUDA_OPERATION(bit_and, __a & __b)
__GA_CUDA_OPERATION(bit_or, __a | __b) __GA_CUDA_OPERATION(bit_xor, __a ^ __b)

// In the order that CUDA takes, so that floats round alike.
template <unsigned __step, class __Tile, class __T, class __Op>
__T __ga_butterfly(const __Tile &__tile, __T __value, __Op &__op) {
  if constexpr (__step == 0)
    return __value;
  else
    return __ga_butterfly<__step / 2, __Tile, __T>(__tile, __op(__value, __tile.shfl_xor(__value, __step)), __op);
}
template <unsigned __size, class __Parent, class __T, class __Op>
auto reduce(const thread_block_tile<__size, __Parent> &__tile, __T __value, __Op __op) {
  return __ga_butterfly<__size / 2>(__tile, decltype(__op(__value, __value))(__value), __op);
}
template <class __T, class __Op>
auto reduce(const coalesced_group &__group, __T __value, __Op __op) {
  return __ga_reduce_lanes(__group.__mask, decltype(__op(__value, __value))(__value), __op);
}

template <class __Group, class __T, class __Op = plus<__T>>
__T inclusive_scan(const __ga_warp_group<__Group> &__group, __T __value, __Op __op = {}) {
  return __ga_scan_lanes(__group.__mask, __value, __op);
}
template <class __Group, class __T, class __Op = plus<__T>>
__T exclusive_scan(const __ga_warp_group<__Group> &__group, __T __value, __Op __op = {}) {
  const __T __before = __group.shfl_up(inclusive_scan(__group, __value, __op), 1);
  return __group.thread_rank() == 0 ? __T{} : __before;
}

template <class __Group, class __Function, class... __Args>
void invoke_one(const __Group &__group, __Function &&__function, __Args &&...__args) {
  if (__group.thread_rank() == 0) __function(static_cast<__Args &&>(__args)...);
}
template <class __Group, class __Function, class... __Args>
auto invoke_one_broadcast(const __Group &__group, __Function &&__function, __Args &&...__args) {
  decltype(__function(static_cast<__Args &&>(__args)...)) __result{};
  if (__group.thread_rank() == 0) __result = __function(static_cast<__Args &&>(__args)...);
  return __group.shfl(__result, 0);
}

// The copy is done at once, so that waiting for it is only a matter of the group's other threads.
template <class __Group, class __T>
void memcpy_async(const __Group &__group, __T *__to, const __T *__from, size_t __bytes) {
  for (size_t __i = __group.thread_rank(); __i < __bytes; __i += __group.size())
    ((char *)__to)[__i] = ((const char *)__from)[__i];
}
template <class __Group, class __T>
void memcpy_async(const __Group &__group, __T *__to, size_t __room, const __T *__from, size_t __count) {
  memcpy_async(__group, __to, __from, (__room < __count ? __room : __count) * sizeof(__T));
}
template <class __Group>
void wait(const __Group &__group) { __group.sync(); }
template <unsigned, class __Group>
void wait_prior(const __Group &__group) { __group.sync(); }

} // namespace cooperative_groups
__GA_END
