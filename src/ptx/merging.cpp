#include "ptx/merging.hpp"

#include <algorithm>
#include <unordered_map>

namespace ga::ptx {
namespace {

class AtomicsScan {
public:
  void read(const Instruction &instruction) {
    const std::string_view operation = instruction.operation();
    if (operation == "atom" || operation == "red")
      read_atomic(instruction);
    else if (instruction.has_result())
      read_assignment(instruction.operands);
    uses_shared_ |= operation == "st" && instruction.has("shared");
    uses_warp_ |= operation == "shfl" || operation == "redux" || operation == "vote";
  }

  ga_merging result() const {
    if (has_shared_atomics_ && has_global_atomics_) return GA_MERGES_TABLES;
    if (!is_contended_) return GA_MERGES_NOTHING;
    if (uses_shared_) return GA_MERGES_PER_BLOCK;
    // The assembler combines a warp's integer atomics on one address.
    return contends_on_floats_ && !uses_warp_ ? GA_MERGES_PER_THREAD : GA_MERGES_PER_WARP;
  }

private:
  /// Whether every thread has the same value. Numbers and symbols do; %tid and its kin do not.
  bool is_uniform(const Operand &operand) const {
    return std::ranges::all_of(operand.words, [&](std::string_view word) {
      const auto known = registers_.find(word);
      return known == registers_.end() ? !word.starts_with('%') : known->second;
    });
  }

  void read_assignment(const std::vector<Operand> &operands) {
    const bool from_uniform =
        std::all_of(operands.begin() + 1, operands.end(),
                    [&](const Operand &source) { return is_uniform(source); });
    for (const std::string_view result : operands[0].words)
      if (const auto [entry, is_new] = registers_.emplace(result, from_uniform); !is_new)
        entry->second = false;
  }

  void read_atomic(const Instruction &atomic) {
    if (atomic.has("shared")) {
      has_shared_atomics_ = true;
      return;
    }
    has_global_atomics_ = true;
    // An atomic in a loop runs once for each element, however many threads there are.
    if (atomic.loop_depth != 0 || !atomic.address() || !is_uniform(*atomic.address())) return;
    is_contended_ = true;
    contends_on_floats_ |= atomic.opcode.find(".f") != std::string_view::npos;
  }

  std::unordered_map<std::string_view, bool> registers_;
  bool is_contended_ = false;
  bool contends_on_floats_ = false;
  bool has_global_atomics_ = false;
  bool has_shared_atomics_ = false;
  bool uses_shared_ = false;
  bool uses_warp_ = false;
};

} // namespace

ga_merging merging_of(std::span<const Instruction> code) {
  AtomicsScan scan;
  for (const Instruction &instruction : code) scan.read(instruction);
  return scan.result();
}

} // namespace ga::ptx
