// The functions that checks/ puts calls of into a kernel. They are compiled by themselves.
//
// A thread keeps its first fault in a __ga_thread_checks, goes on, and reports as it ends: if it
// stopped, others might wait for it at a barrier.
#include <gpuarray/atomics.h>
#include <gpuarray/backend_checks.h>

typedef uint64_t __ga_word;

struct __ga_thread_checks {
  // The object of the access at hand, where only its address tells.
  __ga_word found_start, found_total, found_object;
  __ga_word site; // 0 until there is a fault. backends/fault_site.hpp tells its bits.
  __ga_word offset, bytes, total, object, before, size;
  __ga_word block_failed, warp_failed; // All threads of the block, or of a warp, have the same.
};

#define __GA_CHECK extern "C" __device__ __attribute__((used, nodebug)) inline

// The CPU plugin has these. `rank` is the thread's in its block.
extern "C" __device__ void __ga_watch_access(ga_fault_report *, __ga_word kernel, const void *at,
                                             __ga_word bytes, __ga_word site, __ga_word object,
                                             __ga_word offset, unsigned rank);
extern "C" __device__ void __ga_watch_meeting(__ga_word step, unsigned rank);

static __device__ __attribute__((nodebug)) unsigned __ga_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

__GA_CHECK void __ga_check_begin(__ga_thread_checks *c) {
  c->site = c->offset = c->bytes = c->total = c->object = c->before = c->size = 0;
  c->block_failed = c->warp_failed = 0;
}

__GA_CHECK bool __ga_check_has_failed(__ga_thread_checks *c) { return c->site != 0; }

__GA_CHECK bool __ga_check_any_failed(__ga_thread_checks *c, const volatile ga_fault_report *report,
                                      __ga_word kernel) {
  return c->site != 0 || (report->state != GA_REPORT_EMPTY && report->kernel == kernel);
}

__GA_CHECK void __ga_check_agree_in_block(__ga_thread_checks *c, bool has_failed) {
  c->block_failed = __ga_barrier_count(has_failed);
}
__GA_CHECK bool __ga_check_block_failed(__ga_thread_checks *c) { return c->block_failed != 0; }

__GA_CHECK void __ga_check_agree_in_warp(__ga_thread_checks *c, bool has_failed, unsigned mask) {
  c->warp_failed = __ga_ballot(mask, has_failed);
}
__GA_CHECK bool __ga_check_warp_failed(__ga_thread_checks *c) { return c->warp_failed != 0; }

__GA_CHECK void __ga_check_fail(__ga_thread_checks *c, __ga_word site, __ga_word offset,
                                __ga_word bytes, __ga_word total, __ga_word object) {
  if (c->site != 0) return;
  c->site = site, c->offset = offset, c->bytes = bytes, c->total = total, c->object = object;
}

// `aligned` must be a multiple of `alignment`.
__GA_CHECK bool __ga_check_access(__ga_thread_checks *c, __ga_word site, __ga_word address,
                                  __ga_word bytes, __ga_word start, __ga_word total, __ga_word object,
                                  __ga_word aligned, __ga_word alignment) {
  const bool is_inside = ((bytes <= total) & (address - start <= total - bytes)) | (bytes == 0);
  if (is_inside & ((aligned & (alignment - 1)) == 0)) return true;
  __ga_check_fail(c, is_inside ? site | GA_FAULT_MISALIGNED : site,
                  (int32_t)object == GA_OBJECT_NONE ? address : address - start,
                  is_inside ? alignment : bytes, total, object);
  return false;
}

__GA_CHECK void __ga_check_forget(__ga_thread_checks *c) {
  c->found_start = c->found_total = 0;
  c->found_object = (uint32_t)GA_OBJECT_NONE;
}

__GA_CHECK void __ga_check_consider(__ga_thread_checks *c, __ga_word address, __ga_word start,
                                    __ga_word total, __ga_word object) {
  const bool holds = address - start < total;
  c->found_start = holds ? start : c->found_start;
  c->found_total = holds ? total : c->found_total;
  c->found_object = holds ? object : c->found_object;
}

__GA_CHECK void __ga_check_look_up(__ga_thread_checks *c, __ga_word address,
                                   const ga_allocations *table) {
  if (c->found_total != 0 || !table || table->count == 0) return;
  const ga_allocation *all = (const ga_allocation *)(table + 1);
  __ga_word first = 0;
  for (__ga_word count = table->count; count > 1; count -= count / 2)
    if (all[first + count / 2].start <= address) first += count / 2;
  __ga_check_consider(c, address, all[first].start, all[first].size, c->found_object);
}

__GA_CHECK void __ga_check_watch(__ga_thread_checks *c, bool is_watched, ga_fault_report *report,
                                 __ga_word kernel, const void *at, __ga_word bytes, __ga_word site,
                                 __ga_word object, __ga_word offset) {
  if (is_watched && c->site == 0 && (int32_t)object != GA_OBJECT_PRIVATE)
    __ga_watch_access(report, kernel, at, bytes, site, object, offset, __ga_rank());
}

__GA_CHECK void __ga_check_meet(__ga_word step) { __ga_watch_meeting(step, __ga_rank()); }

// It is called for each argument that has bounds, before the end.
__GA_CHECK void __ga_check_describe(__ga_thread_checks *c, __ga_word object, __ga_word before,
                                    __ga_word size) {
  c->before = c->object == object ? before : c->before;
  c->size = c->object == object ? size : c->size;
}

__GA_CHECK void __ga_check_end(__ga_thread_checks *c, ga_fault_report *report, __ga_word kernel) {
  if (c->site == 0) return;
  // A race may only follow from this fault, so a report of one in the same kernel gives way.
  const unsigned race = (unsigned)kernel + 1;
  if (atomicCAS(&report->state, GA_REPORT_EMPTY, GA_REPORT_TAKEN) != GA_REPORT_EMPTY &&
      atomicCAS(&report->reserved, race, 0) != race)
    return;
  const int32_t object = c->object;
  const bool is_index = (c->site & 7) == GA_FAULT_INDEX;
  report->kernel = kernel;
  report->fault = c->site & 7;
  report->object = object;
  report->name = c->object >> 32;
  report->bytes = c->bytes;
  report->element = c->site >> 8 & 0xff;
  report->offset = is_index ? c->offset : c->offset - c->before;
  report->bounds.before = c->before;
  report->bounds.total = c->total;
  report->bounds.size = object < 0 || is_index ? c->total : c->size;
  ga_fault_place &place = report->place;
  place.file = c->site >> 16 & 0xffff;
  place.line = c->site >> 32;
  place.access = c->site >> 3 & 3;
  place.thread[0] = threadIdx.x, place.thread[1] = threadIdx.y, place.thread[2] = threadIdx.z;
  place.block[0] = blockIdx.x, place.block[1] = blockIdx.y, place.block[2] = blockIdx.z;
}
