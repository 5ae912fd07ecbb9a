// Finds races, and reads of shared memory that nothing wrote, for a kernel that was built with
// checks.
#pragma once

#include "backends/cpu/pages.hpp"
#include "backends/fault_site.hpp"
#include "backends/host_image.hpp"

namespace ga::cpu {

/// The arguments of __ga_watch_access.
struct WatchedAccess {
  ga_fault_report *report;
  uint64_t kernel;
  const std::byte *at; ///< A write has been made.
  uint64_t bytes;
  plugin::FaultSite site;
  uint64_t object;
  int64_t offset;
  uint32_t rank;
};

/// Follows the blocks that one runner runs.
class RaceFinder {
public:
  RaceFinder();

  /// Before each of the calls below. `launch` is a number that no other launch has had.
  void enter(uint32_t launch, const host_image::Block &block);
  void access(const WatchedAccess &access);
  void meet(plugin::Meeting step, uint32_t rank);

private:
  struct Stamp;
  struct Cell;

  /// `joined` and `left` are the times of its last meeting with its warp.
  struct Thread {
    uint32_t barriers, joined, left;
  };

  static Cell &global_cell(uintptr_t address);
  /// Gives what it races with, or a Stamp that is not set.
  Stamp visit(Cell &cell, const Stamp &now, uint32_t value) const;
  bool is_ordered(const Stamp &before, const Stamp &now) const;
  bool note_initial_use(size_t offset, const WatchedAccess &access);
  ga_fault_place place_of(const Stamp &stamp) const;
  void report(const WatchedAccess &access, const Stamp &now, const Stamp &other) const;

  const host_image::Block *block_ = nullptr;
  uint32_t launch_ = 0;
  uint64_t block_number_ = 0;
  uint32_t round_ = 0; ///< Counts the blocks, so that shared memory's history needs no clearing.
  uint32_t time_ = 0;
  std::array<Thread, host_image::most_threads> threads_{};
  Pages shared_cells_;
  Pages written_in_; ///< The round in which each byte of shared memory was last written.
};

} // namespace ga::cpu
