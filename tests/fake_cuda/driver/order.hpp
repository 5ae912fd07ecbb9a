// What happens before what, as far as streams, events and the host's waits promise it.
#pragma once

#include "call.hpp"

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace fake {

using Time = std::chrono::steady_clock::time_point;

/// Counts the work of one stream, and outlives it.
struct Lane {
  uint64_t queued = 0;
  uint64_t seen = 0; ///< What the host has learnt to be done, which all later work follows.
};

/// One piece of work.
struct Tick {
  std::shared_ptr<Lane> lane;
  uint64_t number;

  bool is_seen() const { return number <= lane->seen; }
};

/// A vector clock: all the work that is done at some point, and when that point is reached.
struct Moment {
  std::map<std::shared_ptr<Lane>, uint64_t> ticks;
  Time time;

  void join(const Moment &other);
  bool follows(const Tick &tick) const;
};

struct Access {
  size_t begin;
  size_t end;
  bool writes;
};

/// The accesses to one allocation that later work could conflict with.
class History {
public:
  void add(const std::string &work, const Tick &tick, const Moment &moment, Access access);
  void check_idle() const;

private:
  struct Entry {
    std::string work;
    Tick tick;
    Access access;
  };
  std::vector<Entry> entries_;
};

struct Work {
  std::string name;
  std::vector<std::pair<History *, Access>> accesses{};
  /// It runs as late as it may, so that a host which fails to wait gets wrong bytes.
  std::function<void()> effect{};
  double seconds = 0;
};

/// Adds work after `end`, and moves `end` past it.
void queue(const std::shared_ptr<Lane> &lane, Moment &end, Work work);

/// Runs the effects of all queued work, and tells the host nothing of it.
void run_ahead();

/// Both give the error that FAKE_CUDA_KERNEL_FAULT names, once a kernel has been launched.
CUresult poll(const Moment &moment);
CUresult wait(Call &call, Moment moment);
void note_launch();

} // namespace fake
