#include "backends/cpu/races.hpp"

#include <atomic>
#include <cstring>
#include <thread>

namespace ga::cpu {
namespace {

using host_image::most_shared_bytes;
using plugin::Meeting;

/// Accesses are followed in pieces of this many bytes, or whole if they are smaller.
constexpr size_t piece_bytes = 4;
/// Global memory's history is a cache, of 4 MiB of such pieces.
constexpr size_t global_cell_count = size_t{1} << 20;

/// Only a kernel of bytes or shorts touches the pages of the last three quarters.
size_t cell_index(size_t offset, size_t pieces) {
  return offset % piece_bytes * pieces + offset / piece_bytes;
}

void split(uint64_t number, const uint32_t (&sizes)[3], uint32_t (&index)[3]) {
  for (int d = 0; d < 3; number /= sizes[d++]) index[d] = static_cast<uint32_t>(number % sizes[d]);
}

} // namespace

/// An access. Zeros are none.
struct RaceFinder::Stamp {
  uint64_t site_word;
  uint32_t block;
  uint32_t barriers;
  uint32_t time;
  uint32_t rank;

  explicit operator bool() const { return site_word != 0; }
  plugin::FaultSite site() const { return std::bit_cast<plugin::FaultSite>(site_word); }
  bool is_by(const Stamp &other) const { return block == other.block && rank == other.rank; }
};

struct RaceFinder::Cell {
  uintptr_t address;
  uint32_t owner; ///< The launch, or for shared memory the round.
  uint32_t value;
  Stamp write;
  Stamp reads[2]; ///< By two threads, so that one is not the next writer.
  bool has_value;
  bool is_agreed; ///< Several threads wrote the value, and a reader may be one of them.
  bool is_locked;
};

RaceFinder::RaceFinder()
    : shared_cells_(most_shared_bytes * sizeof(Cell)),
      written_in_(most_shared_bytes * sizeof round_) {}

RaceFinder::Cell &RaceFinder::global_cell(uintptr_t address) {
  static const Pages *const cells = new Pages(global_cell_count * sizeof(Cell));
  // Neighbours stay so, and arrays that lie a power of two apart do not meet.
  const size_t region =
      address / piece_bytes / global_cell_count * piece_bytes + address % piece_bytes;
  const size_t index = (address / piece_bytes + region * 0x9e3779b1) % global_cell_count;
  return reinterpret_cast<Cell *>(cells->start())[index];
}

void RaceFinder::enter(uint32_t launch, const host_image::Block &block) {
  const uint32_t *at = block.block_idx;
  const uint64_t number = at[0] + block.grid_dim[0] * (at[1] + uint64_t{block.grid_dim[1]} * at[2]);
  if (launch == launch_ && number == block_number_) return;
  block_ = &block;
  launch_ = launch;
  block_number_ = number;
  ++round_;
  time_ = 0;
  std::fill_n(threads_.begin(), block.block_dim[0] * block.block_dim[1] * block.block_dim[2],
              Thread{});
}

void RaceFinder::meet(Meeting step, uint32_t rank) {
  Thread &thread = threads_[rank];
  if (step == Meeting::leaves_barrier)
    ++thread.barriers;
  else
    (step == Meeting::joins_warp ? thread.joined : thread.left) = ++time_;
}

bool RaceFinder::is_ordered(const Stamp &before, const Stamp &now) const {
  if (!before || before.is_by(now)) return true;
  const auto is_plain_write = [](plugin::FaultSite site) {
    return site.access == GA_ACCESS_WRITE && !site.is_volatile;
  };
  if (!is_plain_write(before.site()) && !is_plain_write(now.site())) return true;
  if (before.block != now.block) return false;
  if (before.barriers < now.barriers) return true;
  if (before.rank / host_image::warp_size != now.rank / host_image::warp_size) return false;
  // Code that is written for a warp in lockstep says so with volatile.
  return now.site().is_volatile || before.site().is_volatile ||
         (threads_[before.rank].joined > before.time && threads_[now.rank].left > before.time);
}

RaceFinder::Stamp RaceFinder::visit(Cell &cell, const Stamp &now, uint32_t value) const {
  const auto access = static_cast<ga_access>(now.site().access);
  // Like reads, atomics race only with writes, and so must not take the place of one.
  if (access != GA_ACCESS_WRITE) {
    cell.has_value &= access == GA_ACCESS_READ;
    const Stamp &last = cell.reads[0];
    if (last && !last.is_by(now)) cell.reads[1] = last;
    cell.reads[0] = now;
    return cell.is_agreed || is_ordered(cell.write, now) ? Stamp{} : cell.write;
  }
  if (cell.has_value && cell.value == value) {
    cell.is_agreed |= !is_ordered(cell.write, now);
    return {};
  }
  for (const Stamp &before : {cell.write, cell.reads[0], cell.reads[1]})
    if (!is_ordered(before, now)) return before;
  cell.write = now;
  cell.value = value;
  cell.has_value = true;
  cell.is_agreed = false;
  return {};
}

/// Whether it reads only bytes that nothing wrote. A struct's padding may be such bytes.
bool RaceFinder::note_initial_use(size_t offset, const WatchedAccess &access) {
  uint32_t *rounds = reinterpret_cast<uint32_t *>(written_in_.start()) + offset;
  if (access.site.access != GA_ACCESS_WRITE)
    return access.bytes != 0 &&
           std::find(rounds, rounds + access.bytes, round_) == rounds + access.bytes;
  std::fill_n(rounds, access.bytes, round_);
  return false;
}

void RaceFinder::access(const WatchedAccess &access) {
  const Stamp now{access.site.word(), static_cast<uint32_t>(block_number_),
                  threads_[access.rank].barriers, ++time_, access.rank};
  const auto address = reinterpret_cast<uintptr_t>(access.at);
  const size_t offset = address - reinterpret_cast<uintptr_t>(block_->shared);
  const bool is_shared = offset < most_shared_bytes && access.bytes <= most_shared_bytes - offset;
  if (is_shared && note_initial_use(offset, access)) return report(access, now, {});
  // With fences, threads can hand data to each other in ways that are not followed here.
  if (access.site.is_fenced) return;
  for (size_t done = 0; done < access.bytes; done += piece_bytes) {
    uint32_t value = 0;
    if (access.site.access == GA_ACCESS_WRITE)
      std::memcpy(&value, access.at + done, std::min(piece_bytes, access.bytes - done));
    Cell &cell =
        is_shared
            ? reinterpret_cast<Cell *>(
                  shared_cells_.start())[cell_index(offset + done, most_shared_bytes / piece_bytes)]
            : global_cell(address + done);
    const std::atomic_ref lock(cell.is_locked);
    while (!is_shared && lock.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    if (const uint32_t owner = is_shared ? round_ : launch_;
        cell.owner != owner || cell.address != address + done) {
      cell.address = address + done;
      cell.owner = owner;
      cell.write = cell.reads[0] = cell.reads[1] = {};
      cell.has_value = cell.is_agreed = false;
    }
    const Stamp other = visit(cell, now, value);
    lock.store(false, std::memory_order_release);
    if (other) return report(access, now, other);
  }
}

ga_fault_place RaceFinder::place_of(const Stamp &stamp) const {
  const plugin::FaultSite site = stamp.site();
  ga_fault_place place{uint32_t(site.file), uint32_t(site.line), uint32_t(site.access), {}, {}};
  split(stamp.rank, block_->block_dim, place.thread);
  split(stamp.block, block_->grid_dim, place.block);
  return place;
}

void RaceFinder::report(const WatchedAccess &access, const Stamp &now, const Stamp &other) const {
  ga_fault_report &report = *access.report;
  uint32_t expected = GA_REPORT_EMPTY;
  if (!std::atomic_ref(report.state).compare_exchange_strong(expected, GA_REPORT_TAKEN)) return;
  report.kernel = static_cast<uint32_t>(access.kernel);
  report.fault = other ? GA_FAULT_RACE : GA_FAULT_UNWRITTEN;
  report.object = static_cast<int32_t>(access.object);
  report.name = static_cast<uint32_t>(access.object >> 32);
  report.bytes = static_cast<uint32_t>(access.bytes);
  report.element = access.site.element;
  report.offset =
      report.object == GA_OBJECT_NONE ? reinterpret_cast<intptr_t>(access.at) : access.offset;
  report.place = place_of(now);
  report.other = place_of(other);
  // This lets a thread of the kernel put a fault of its own in the report's place.
  std::atomic_ref(report.reserved).store(report.kernel + 1);
}

} // namespace ga::cpu
