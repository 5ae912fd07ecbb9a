#include "array/expr/cutting.hpp"

#include "array/expr/grouping.hpp"
#include "array/expr/placement.hpp"
#include "array/ops/overlap.hpp"

#include <gpuarray/reduction.h>

#include <algorithm>
#include <numeric>

namespace ga::array {
namespace {

/// Each step is compared with every store that waits.
constexpr size_t most_waiting_stores = 32;

/// Whether the host can convert the number as an assignment would.
bool converts_on_host(const Number &number, const Element &to) {
  if (!to.is_integer())
    return number.weak && (number.type.kind != Kind::complex || to.kind == Kind::complex);
  return number.weak && number.type.kind != Kind::real && number.type.kind != Kind::complex;
}

/// An array is a tensor, and stores into it that wait. A step that reads just what one of them
/// wrote takes its value, and one that reads across them has all of them made first.
class Cutter {
public:
  Cutter(const ExprGraph &graph, const Circumstances &run, Schedule &schedule)
      : graph_(graph), run_(run), schedule_(schedule),
        placed_(placements(graph, run.inputs, graph.nodes().size())), last_use_(placed_.size()),
        tensors_(schedule), grouping_(tensors_, run, schedule) {
    for (NodeId id = 0; id < placed_.size(); ++id)
      for (const NodeId operand : graph.nodes()[id].operands)
        last_use_[placed_[operand].owner] = id;
    for (const NodeId output : graph.outputs()) last_use_[placed_[output].owner] = placed_.size();
  }

  void follow_all() {
    for (; now_ < placed_.size(); ++now_) follow(graph_.nodes()[now_]);
    flush();
    for (const NodeId output : graph_.outputs()) {
      const auto &[owner, layout] = placed_[output];
      schedule_.outputs.push_back(
          {tensors_.keep(arrays_.at(owner)), graph_.nodes()[output].type, layout});
    }
  }

private:
  struct WaitingStore {
    NodeId owner;
    Write write;
  };

  const Node &node(NodeId id) const { return graph_.nodes()[id]; }
  bool is_input(NodeId owner) const { return node(owner).step == Node::Step::array; }
  bool is_aligned(NodeId owner) const {
    return !is_input(owner) || run_.aligned[node(owner).input];
  }

  /// Computes every array that is still of use, since stores may change what it is made from.
  void flush(std::vector<TensorId> kept = {}) {
    std::erase_if(arrays_, [&](const auto &entry) { return last_use_[entry.first] < now_; });
    for (const auto &[owner, tensor] : arrays_) kept.push_back(tensor);
    std::vector<Write> writes;
    for (const auto &[owner, write] : std::exchange(waiting_, {}))
      if (is_input(owner) || arrays_.contains(owner)) writes.push_back(write);
    for (const TensorId tensor : kept) tensors_.keep(tensor);
    grouping_.compute(kept, writes);
  }

  WaitingStore *store_of(NodeId value) {
    const auto found = std::ranges::find_if(waiting_, [&](const WaitingStore &store) {
      return store.owner == placed_[value].owner &&
             coincide(store.write.target.layout, placed_[value].layout);
    });
    return found == waiting_.end() ? nullptr : &*found;
  }

  bool crosses_a_store(NodeId value) {
    const NodeId owner = placed_[value].owner;
    if (placed_[value].layout.count() == 0 || store_of(value)) return false;
    return std::ranges::any_of(waiting_, [&](const WaitingStore &store) {
      const Region &target = store.write.target;
      if (store.owner == owner) return may_overlap(target.layout, placed_[value].layout);
      return is_input(owner) && run_.overlap(target.buffer, node(owner).input);
    });
  }

  View read(NodeId value) {
    const Node &given = node(value);
    if (given.is_number()) return tensors_.scalar({value, given.type});
    if (const WaitingStore *store = store_of(value)) return tensors_.whole(store->write.value);
    const auto &[owner, layout] = placed_[value];
    if (is_aligned(owner)) return {arrays_.at(owner), in_elements(layout)};

    const Layout distinct = without_repeats(layout);
    const Layout packed = contiguous(distinct.shape, given.type.size, Order::c);
    View copy = tensors_.whole(tensors_.unset(given.type, in_elements(packed)));
    const Region target{tensors_.keep(copy.tensor), given.type, packed};
    const Region source{node(owner).input, given.type, distinct};
    schedule_.steps.emplace_back(CopyStep{target, source});
    broadcast(copy.layout, layout.shape);
    return copy;
  }

  TensorId converted(NodeId value, const Element &type, const Layout &layout) {
    const bool is_direct = node(value).is_number() && converts_on_host(node(value).number, type);
    return tensors_.cast(type, in_elements(layout),
                         is_direct ? tensors_.scalar({value, type}) : read(value));
  }

  void check_exponents(NodeId exponents) {
    SmallVector<unsigned> axes(node(exponents).rank);
    std::iota(axes.begin(), axes.end(), 0);
    const TensorId least = tensors_.reduce(GA_REDUCE_MIN, element_of(GA_LONG),
                                           contiguous({}, 1, Order::c), read(exponents), axes);
    flush({least});
    schedule_.steps.emplace_back(ExponentCheck{tensors_.keep(least)});
  }

  TensorId applied(const Node &step, const Layout &layout) {
    if (step.loop.refuses_negative() && layout.count() != 0) {
      const Node &exponents = node(step.operands[1]);
      if (!exponents.is_number() && exponents.type.kind == Kind::signed_integer)
        check_exponents(step.operands[1]);
    }
    std::vector<View> operands;
    for (const NodeId id : step.operands) {
      const size_t k = operands.size();
      operands.push_back(node(id).is_number()
                             ? tensors_.scalar({id, step.loop.operands[k], &step.loop, k})
                             : read(id));
    }
    return tensors_.apply(step.loop, in_elements(layout), std::move(operands));
  }

  void store(NodeId target, NodeId source) {
    const auto &[owner, layout] = placed_[target];
    const Element &type = node(target).type;
    if (is_input(owner)) schedule_.written.insert(node(owner).input);
    if (layout.count() == 0) return;
    if (!is_input(owner) && coincide(layout, placed_[owner].layout)) {
      arrays_.at(owner) = converted(source, type, layout);
      std::erase_if(waiting_, [id = owner](const WaitingStore &each) { return each.owner == id; });
      return;
    }
    const Layout *model = &layout;
    const TensorId value =
        converted(source, type, contiguous_like(layout.shape, type.size, {&model, 1}));
    const Region region{tensors_.keep(arrays_.at(owner)), type, layout};
    const Write write{value, region, is_aligned(owner) && !may_overlap_itself(layout)};
    if (WaitingStore *earlier = store_of(target))
      earlier->write = write;
    else
      waiting_.push_back({owner, write});
    if (!write.is_plain || waiting_.size() > most_waiting_stores) flush();
  }

  TensorId made(const Node &step, const Layout &layout) {
    if (step.step == Node::Step::array) return tensors_.memory(step.input, step.type);
    const NodeId first = step.operands[0];
    switch (step.step) {
    case Node::Step::apply: return applied(step, layout);
    case Node::Step::cast: return converted(first, step.type, layout);
    case Node::Step::reduce:
      return tensors_.reduce(step.reduction, step.type, in_elements(layout), read(first),
                             step.axes);
    case Node::Step::reshape: {
      const Layout packed = contiguous(placed_[first].layout.shape, step.type.size, Order::c);
      const TensorId copy = converted(first, step.type, packed);
      return tensors_.cast(step.type, in_elements(layout), {copy, in_elements(layout)});
    }
    default: return tensors_.unset(step.type, in_elements(layout));
    }
  }

  void follow(const Node &step) {
    const bool stores = step.step == Node::Step::store;
    if (step.is_number() || (placed_[now_].owner != now_ && !stores)) return;
    if (step.step != Node::Step::empty &&
        std::ranges::any_of(step.operands, [&](NodeId id) { return crosses_a_store(id); }))
      flush();
    if (stores) return store(step.operands[0], step.operands[1]);
    const TensorId tensor = made(step, placed_[now_].layout);
    arrays_[now_] = tensor;
  }

  const ExprGraph &graph_;
  const Circumstances &run_;
  Schedule &schedule_;
  std::vector<Placement> placed_;
  std::vector<size_t> last_use_; ///< Of each owner, through any of its views.
  Tensors tensors_;
  Grouping grouping_;
  NodeId now_ = 0;
  std::map<NodeId, TensorId> arrays_; ///< What each owner holds, but for the stores that wait.
  std::vector<WaitingStore> waiting_; ///< No two of them overlap.
};

} // namespace

Schedule cut(const ExprGraph &graph, const Circumstances &run) {
  Schedule schedule;
  schedule.buffer_bytes.resize(run.inputs.size());
  Cutter(graph, run, schedule).follow_all();
  prune(schedule, run.inputs.size());
  return schedule;
}

} // namespace ga::array
