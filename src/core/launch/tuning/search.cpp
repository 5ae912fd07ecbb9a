#include "core/launch/tuning/search.hpp"

#include "core/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

namespace ga {
namespace {

/// A walk ends at a shape that is this much slower than the best, and slower than the one before.
constexpr double hopeless = 1.15;
/// A smaller gain is noise.
constexpr double real_gain = 0.995;
constexpr int max_search_rounds = 4;

class Search {
public:
  Search(const SearchSpace &space, const ShapeTime &time)
      : space_(space), time_(time), best_(space.start) {}

  /// Says whether it found a better shape.
  bool round() {
    const Shape before = best_;
    if (space_.loops) walk_grids();
    const unsigned nd = best_.nd;
    for (unsigned d = 0; d < nd; ++d) {
      walk_blocks(d, nd, Keep::threads);
      if (space_.loops) walk_blocks(d, nd, Keep::blocks);
      for (unsigned other = d + 1; other < nd; ++other) walk_blocks(d, other, Keep::threads);
    }
    return best_ != before;
  }

private:
  /// What stays the same in the grid of a kernel that loops, when its block changes.
  enum class Keep { threads, blocks };

  /// `blocks` bounds the grid of a kernel that loops.
  Shape shaped(const Extent &block, size_t blocks = SIZE_MAX) const {
    Shape shape{space_.given.nd, space_.given.grid, block};
    for (unsigned d = 0; d < shape.nd; ++d) {
      if (shape.grid[d] == 0)
        shape.grid[d] =
            round_up(std::min({divide_up(space_.n[d], block[d]), space_.max_grid[d], blocks}),
                     space_.cluster[d]);
      blocks = divide_up(blocks, shape.grid[d]);
    }
    return shape;
  }

  bool is_allowed(const Shape &shape) const {
    for (unsigned d = 0; d < shape.nd; ++d)
      if (shape.block[d] > space_.max_block[d] ||
          (!space_.loops && shape.grid[d] < divide_up(space_.n[d], shape.block[d])))
        return false;
    return shape.block_threads() <= space_.max_block_threads &&
           shape.blocks() <= space_.max_blocks &&
           shape.blocks() <= space_.max_threads / shape.block_threads() &&
           (!space_.room || shape.blocks() <= space_.room(shape.block_threads()));
  }

  /// Some of the multiprocessors, some blocks on each, whole waves, and two elements a thread.
  std::set<size_t> grid_sizes(const Extent &block) const {
    const Shape whole = shaped(block);
    const size_t cover = whole.blocks();
    const size_t wave =
        space_.multiprocessors * std::max<size_t>(space_.residency(whole.block_threads()), 1);
    std::set<size_t> sizes{cover, divide_up(cover, 2)};
    for (size_t eighths = 1; space_.multiprocessors * eighths < 6 * wave; eighths *= 2)
      sizes.insert(std::clamp<size_t>(space_.multiprocessors * eighths / 8, 1, cover));
    for (size_t size = wave; size < cover; size *= size < 4 * wave ? 2 : 4) sizes.insert(size);
    return sizes;
  }

  Shape with_block(const Shape &from, const Extent &block, Keep keep) const {
    const Shape whole = shaped(block);
    if (!space_.loops || (keep == Keep::threads && from == shaped(from.block))) return whole;
    auto wanted = static_cast<double>(from.blocks());
    if (keep == Keep::threads)
      wanted *=
          static_cast<double>(from.block_threads()) / static_cast<double>(whole.block_threads());
    const auto distance = [&](size_t size) {
      return std::abs(std::log(static_cast<double>(size) / wanted));
    };
    return shaped(block, std::ranges::min(grid_sizes(block), {}, distance));
  }

  void walk(const Shape &from, const std::vector<Shape> &ray) {
    double previous = time_(from);
    for (const Shape &shape : ray) {
      if (!is_allowed(shape)) continue;
      const double seconds = time_(shape);
      if (seconds < real_gain * time_(best_)) best_ = shape;
      if (seconds > hopeless * time_(best_) && seconds >= previous) return;
      previous = seconds;
    }
  }

  void walk_grids() {
    const Shape from = best_;
    std::vector<Shape> fewer;
    std::vector<Shape> more;
    for (const size_t size : grid_sizes(from.block))
      (size < from.blocks() ? fewer : more).push_back(shaped(from.block, size));
    std::reverse(fewer.begin(), fewer.end());
    walk(from, fewer);
    walk(from, more);
  }

  /// Doubles one dimension and halves another. nd stands for none.
  std::optional<Extent> step(Extent block, unsigned doubled, unsigned halved) const {
    const Shape &given = space_.given;
    if (doubled < given.nd) {
      if (given.block[doubled] != 0 || block[doubled] >= space_.n[doubled] ||
          block[doubled] >= space_.max_block[doubled])
        return std::nullopt;
      block[doubled] *= 2;
    }
    if (halved < given.nd) {
      if (given.block[halved] != 0 || block[halved] % 2 != 0) return std::nullopt;
      block[halved] /= 2;
      if (block[0] * block[1] * block[2] < space_.min_block_threads) return std::nullopt;
    }
    return block;
  }

  void walk_blocks(unsigned one, unsigned other, Keep keep) {
    const Shape from = best_;
    for (const auto &[doubled, halved] : {std::pair(one, other), std::pair(other, one)}) {
      std::vector<Shape> ray;
      for (auto block = step(from.block, doubled, halved); block;
           block = step(*block, doubled, halved))
        if (Shape{from.nd, {}, *block}.block_threads() <= space_.max_block_threads)
          ray.push_back(with_block(from, *block, keep));
      walk(from, ray);
    }
  }

  const SearchSpace &space_;
  const ShapeTime &time_;
  Shape best_;
};

} // namespace

void search_shapes(const SearchSpace &space, const ShapeTime &time) {
  Search search(space, time);
  for (int round = 0; round < max_search_rounds && search.round(); ++round) {
  }
}

} // namespace ga
