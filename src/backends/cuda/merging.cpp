#include "backends/cuda/merging.hpp"

#include "backends/cuda/ptx.hpp"

#include <algorithm>
#include <map>

namespace ga::cuda {
namespace {

using Words = std::vector<std::string_view>;

class AtomicsScan {
public:
  void read(Words words) {
    ++position_;
    if (!words.empty() && words[0].starts_with('@')) words.erase(words.begin());
    if (words.empty()) return;
    const std::string_view operation = words[0];
    if (operation.ends_with(':')) labels_[operation.substr(0, operation.size() - 1)] = position_;
    if (words.size() < 2 || operation.starts_with('.')) return;
    if (operation.starts_with("bra"))
      leave_out_loop(words[1]);
    else if (operation.starts_with("atom.") || operation.starts_with("red."))
      read_atomic(operation, words[operation.starts_with("atom.") && words.size() > 2 ? 2 : 1]);
    else if (words[1].starts_with('%') && !operation.starts_with("st."))
      read_assignment(words);
    uses_shared_ |=
        operation.starts_with("st.shared") || operation.starts_with("st.volatile.shared");
    uses_warp_ |= operation.starts_with("shfl.") || operation.starts_with("redux.") ||
                  operation.starts_with("vote.");
  }

  ga_merging result() const {
    if (has_shared_atomics_ && has_global_atomics_) return GA_MERGES_TABLES;
    if (contended_.empty()) return GA_MERGES_NOTHING;
    if (uses_shared_) return GA_MERGES_PER_BLOCK;
    // The assembler combines a warp's integer atomics on one address.
    const bool on_floats =
        std::any_of(contended_.begin(), contended_.end(), [](Atomic a) { return a.is_float; });
    return on_floats && !uses_warp_ ? GA_MERGES_PER_THREAD : GA_MERGES_PER_WARP;
  }

private:
  struct Atomic {
    size_t position;
    bool is_float;
  };

  /// Whether every thread has the same value. Numbers and symbols do; %tid and its kin do not.
  bool is_uniform(std::string_view operand) const {
    const auto known = registers_.find(operand.substr(0, operand.find('+')));
    return !operand.starts_with('%') || (known != registers_.end() && known->second);
  }

  void read_assignment(const Words &words) {
    const bool from_uniform =
        std::all_of(words.begin() + 2, words.end(), [&](auto word) { return is_uniform(word); });
    if (const auto [entry, is_new] = registers_.emplace(words[1], from_uniform); !is_new)
      entry->second = false;
  }

  void read_atomic(std::string_view operation, std::string_view address) {
    if (operation.find(".shared") != std::string_view::npos) {
      has_shared_atomics_ = true;
      return;
    }
    has_global_atomics_ = true;
    if (is_uniform(address))
      contended_.push_back({position_, operation.find(".f") != std::string_view::npos});
  }

  /// An atomic in a loop runs once for each element, however many threads there are.
  void leave_out_loop(std::string_view label) {
    if (const auto start = labels_.find(label); start != labels_.end())
      std::erase_if(contended_, [&](Atomic atomic) { return atomic.position > start->second; });
  }

  size_t position_ = 0;
  std::map<std::string_view, size_t> labels_;
  std::map<std::string_view, bool> registers_;
  std::vector<Atomic> contended_; ///< Those on one address.
  bool has_global_atomics_ = false;
  bool has_shared_atomics_ = false;
  bool uses_shared_ = false;
  bool uses_warp_ = false;
};

} // namespace

ga_merging merging_of(std::string_view body) {
  body = body.substr(0, body.find("\n}\n"));
  if (body.find("atom.") == std::string_view::npos && body.find("\tred.") == std::string_view::npos)
    return GA_MERGES_NOTHING;
  AtomicsScan scan;
  while (!body.empty()) scan.read(words_of(take_line(body)));
  return scan.result();
}

} // namespace ga::cuda
