#include "backends/cpu/block_threads.hpp"

#include <bit>
#include <chrono>
#include <thread>
#include <utility>

namespace ga::cpu {
namespace {

/// For so many rounds, a loop that might be a wait is taken for one that will end by itself, and
/// the lanes that have left it wait for the rest.
constexpr uint32_t patient_rounds = 64;
constexpr std::chrono::milliseconds long_wait{10};

template <class Action>
void each_lane(uint32_t lanes, Action action) {
  for (; lanes != 0; lanes &= lanes - 1) action(static_cast<uint32_t>(std::countr_zero(lanes)));
}

} // namespace

void BlockThreads::run(const ImageKernel &kernel, Block &block, const std::byte *arguments,
                       const LongWait &on_long_wait) {
  kernel_ = &kernel;
  block_ = &block;
  arguments_ = arguments;
  is_stopped_ = false;
  const uint32_t count = block.block_dim[0] * block.block_dim[1] * block.block_dim[2];
  if (threads_.size() < count) threads_.resize(count);
  Thread *thread = threads_.data();
  for (uint32_t z = 0; z < block.block_dim[2]; ++z)
    for (uint32_t y = 0; y < block.block_dim[1]; ++y)
      for (uint32_t x = 0; x < block.block_dim[0]; ++x) thread++->index = {x, y, z};
  warps_.clear();
  for (uint32_t first = 0; first < count; first += warp_size)
    warps_.push_back(
        {{~0U >> (warp_size - std::min(count - first, warp_size))}, 0, &threads_[first]});

  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline;
  for (size_t idle_rounds = 0;;) {
    // On a GPU too, all warps read what a barrier has published before one has gone much further.
    for (Warp &warp : warps_) run_lanes(warp, ready);
    bool is_spinning = false;
    for (Warp &warp : warps_) {
      run_warp(warp);
      if (is_stopped_) return;
      is_spinning |= warp.lanes[spinning] != 0;
    }
    if (!is_spinning) {
      if (!pass_barrier()) return;
    } else if (++idle_rounds == patient_rounds) {
      deadline = Clock::now() + long_wait;
    } else if (idle_rounds % patient_rounds == 0) {
      // The block that it waits for may need this core, or may not have started.
      std::this_thread::yield();
      if (Clock::now() < deadline) continue;
      if (!on_long_wait()) return;
      deadline = Clock::now() + long_wait;
    }
  }
}

void BlockThreads::run_lanes(Warp &warp, State state) {
  each_lane(std::exchange(warp.lanes[state], 0), [&](uint32_t lane) {
    if (is_stopped_) return;
    running_ = &warp.threads[lane];
    std::ranges::copy(running_->index, block_->thread_idx);
    next_state_ = done;
    state == fresh ? stack_.start(*kernel_, *block_, arguments_) : stack_.resume(running_->fiber);
    if (next_state_ != done) stack_.save(running_->fiber);
    warp.lanes[next_state_] |= 1U << lane;
  });
}

// Until its threads have all returned or come to a barrier, or one has gone round a waiting loop.
// Where lanes have parted, those that are furthest behind go first, so they join again as on a GPU.
void BlockThreads::run_warp(Warp &warp) {
  auto &lanes = warp.lanes;
  warp.rounds_of_spinning = lanes[spinning] ? warp.rounds_of_spinning + 1 : 0;
  const bool is_patient = warp.rounds_of_spinning < patient_rounds;
  run_lanes(warp, fresh);
  run_lanes(warp, spinning);
  for (;;) {
    run_lanes(warp, ready);
    if (is_stopped_) return;
    if (meet_where_complete(warp)) continue;
    if (lanes[converging] && !(lanes[spinning] && is_patient))
      meet_at_first_step(warp, lanes[converging]);
    else if (!lanes[spinning] && (lanes[shuffling] | lanes[voting]))
      // A mask names lanes that will not come. A GPU mostly lets that pass.
      meet_at_first_step(warp, lanes[shuffling] | lanes[voting]);
    else
      return;
  }
}

bool BlockThreads::meet_where_complete(Warp &warp) {
  uint32_t living = 0;
  for (int state = 0; state < done; ++state) living |= warp.lanes[state];
  for (const State state : {shuffling, voting}) {
    for (uint32_t left = warp.lanes[state]; left != 0;) {
      const uint32_t mask = warp.threads[std::countr_zero(left)].mask;
      uint32_t group = 0;
      each_lane(left, [&](uint32_t lane) {
        if (warp.threads[lane].mask == mask) group |= 1U << lane;
      });
      if ((mask & living & ~group) == 0) meet(warp, state, group);
      left &= ~group;
    }
  }
  return warp.lanes[ready] != 0;
}

void BlockThreads::meet_at_first_step(Warp &warp, uint32_t among) {
  uint32_t first = UINT32_MAX;
  uint32_t group = 0;
  each_lane(among, [&](uint32_t lane) {
    const uint32_t step = warp.threads[lane].step;
    if (step < first) group = 0;
    first = std::min(first, step);
    if (step == first) group |= 1U << lane;
  });
  for (const State state : {converging, shuffling, voting})
    meet(warp, state, group & warp.lanes[state]);
}

void BlockThreads::meet(Warp &warp, State state, uint32_t lanes) {
  uint32_t votes = 0;
  each_lane(lanes, [&](uint32_t lane) {
    if (state == converging || warp.threads[lane].value != 0) votes |= 1U << lane;
  });
  each_lane(lanes, [&](uint32_t lane) {
    Thread &thread = warp.threads[lane];
    if (state == shuffling)
      thread.result =
          (lanes >> thread.source_lane) & 1U ? warp.threads[thread.source_lane].value : 0;
    else
      thread.result = votes & thread.mask;
  });
  warp.lanes[state] &= ~lanes;
  warp.lanes[ready] |= lanes;
}

// Threads that have returned count as having come.
bool BlockThreads::pass_barrier() {
  const char *site = nullptr;
  uint32_t count = 0;
  for (const Warp &warp : warps_)
    each_lane(warp.lanes[at_barrier], [&](uint32_t lane) {
      const Thread &thread = warp.threads[lane];
      if (site && site != thread.site) throw KernelFailure::missed_barrier(site, thread.site);
      site = thread.site;
      count += thread.value != 0;
    });
  for (Warp &warp : warps_) {
    warp.lanes[ready] = std::exchange(warp.lanes[at_barrier], 0);
    each_lane(warp.lanes[ready], [&](uint32_t lane) { warp.threads[lane].result = count; });
  }
  return site != nullptr;
}

GPUARRAY_SUSPENDS uint32_t BlockThreads::wait(State state) {
  next_state_ = state;
  stack_.suspend();
  return running_->result;
}

GPUARRAY_SUSPENDS uint32_t BlockThreads::barrier(const char *site, uint32_t predicate) {
  running_->site = site;
  running_->value = predicate;
  return wait(at_barrier);
}

GPUARRAY_SUSPENDS uint32_t BlockThreads::shuffle(uint32_t step, uint32_t mask, uint32_t value,
                                                 uint32_t lane) {
  running_->step = step;
  running_->mask = mask;
  running_->value = value;
  running_->source_lane = lane % warp_size;
  return wait(shuffling);
}

GPUARRAY_SUSPENDS uint32_t BlockThreads::ballot(uint32_t step, uint32_t mask, uint32_t predicate) {
  running_->step = step;
  running_->mask = mask;
  running_->value = predicate;
  return wait(voting);
}

GPUARRAY_SUSPENDS uint32_t BlockThreads::converge(uint32_t step) {
  running_->step = step;
  running_->mask = ~0U;
  return wait(converging);
}

GPUARRAY_SUSPENDS void BlockThreads::spin() { wait(spinning); }

} // namespace ga::cpu
