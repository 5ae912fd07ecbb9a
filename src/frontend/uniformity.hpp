// Which values are the same in all threads of a group, and which blocks they all run together.
#pragma once

#include "frontend/flow_graph.hpp"

#include <unordered_set>

namespace ga::frontend {

/// Whether reading is all that is done through the pointer. It adds the loads to the list.
bool is_only_read(LLVMValueRef pointer, Values &loads);

/// For threadIdx.x divided by a constant, that constant, however it is written. Else 0.
uint64_t divisor_of_thread_index(LLVMValueRef value);
/// The same for a remainder.
uint64_t modulus_of_thread_index(LLVMValueRef value);

/// It errs only towards saying that threads differ. A thread that fails ends the launch, so a
/// branch to a dead end parts no threads.
class Uniformity {
public:
  enum class Group {
    block,
    warp, ///< In lockstep.
    row   ///< In lockstep, and neighbours along x from a multiple of `row_size` on.
  };
  /// Two of AVX2's registers hide more latency than one, and most tiles are at least this wide.
  static constexpr unsigned row_size = 16;

  explicit Uniformity(const FlowGraph &graph, Group group = Group::block);

  /// Among the threads that compute it together.
  bool is_uniform(LLVMValueRef value) const;
  /// Whether all of the group's threads run the block if any does.
  bool all_reach(LLVMBasicBlockRef block) const;

  /// The first node that is known to have the same threads as this one, if this one has any.
  int leader(int node) const { return leaders_[node]; }
  /// Whether threads that are together at the node may leave it for different ones.
  bool parts_at(int node) const { return parts_[node]; }
  /// Whether threads may come to the node by different edges, or in different rounds of a loop.
  bool gathers_at(int node) const { return gathers_[node]; }
  /// Whether some threads may leave the loop while others go round again.
  bool thins_out(int header) const { return thins_[header]; }

private:
  bool visit(int node);
  void find_leader(int node);
  bool leaves_thinning_loop(int from, int to) const;
  bool varies_at(LLVMValueRef value, int node) const;
  bool varies(LLVMValueRef instruction, int node) const;

  const FlowGraph &graph_;
  Group group_;
  std::unordered_set<LLVMValueRef> varying_;
  std::vector<int> leaders_;
  std::vector<int> entering_leaders_; ///< These differ at the header of a loop that thins out.
  std::vector<bool> parts_, gathers_, thins_;
};

} // namespace ga::frontend
