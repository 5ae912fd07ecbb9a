// Host versions of some kernels of the conformance suite. They tell what a launch reads and writes,
// and give the results that its tests expect.
#include "launch.hpp"
#include "memory.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace fake {
namespace {

struct Run {
  const Launch &launch;
  Work &work;

  template <class Value>
  Value value(size_t index) const {
    Value value;
    std::memcpy(&value, launch.args[index].data(), sizeof value);
    return value;
  }
  /// The work writes them, unless Element is const.
  template <class Element>
  std::span<Element> at(CUdeviceptr address, size_t count) const {
    if (count == 0) return {};
    if (address % alignof(Element) != 0) misuse("%s gets a misaligned address", work.name.c_str());
    char *bytes = touch(work, address, count * sizeof(Element), !std::is_const_v<Element>);
    return {reinterpret_cast<Element *>(bytes), count};
  }
  template <class Element>
  std::span<Element> array(size_t index, size_t count) const {
    return at<Element>(value<CUdeviceptr>(index), count);
  }
  template <class Element>
  std::span<Element> variable(const char *name, size_t count) const {
    CUmodule module = Handles<Function>::at(launch.function).module;
    return at<Element>(Handles<Module>::at(module).variables.at(name), count);
  }
  /// What the kernel will find there.
  template <class Element>
  Element loaded(std::span<const Element> place) const {
    run_ahead();
    return place[0];
  }
  /// The first argument counts the rounds of a loop that only takes time.
  void dawdle() const { work.seconds = value<unsigned>(0) * 5e-9; }
  size_t threads(size_t d = 0) const { return size_t{launch.grid[d]} * launch.block[d]; }
  /// How many threads pass `if (i < n)`, where n is an argument.
  size_t below(size_t index, size_t d = 0) const {
    return std::min(value<size_t>(index), threads(d));
  }
};

using Effect = std::function<void()>;

template <class Value>
Effect store(std::span<Value> place, Value value) {
  return [=] { place[0] = value; };
}

Effect add_to(std::span<unsigned> out, unsigned amount) {
  return [=] {
    for (unsigned &each : out) each += amount;
  };
}

Effect add(Run run) { return add_to(run.array<unsigned>(2, run.below(0)), run.value<unsigned>(1)); }

Effect add_looping(Run run) {
  return add_to(run.array<unsigned>(2, run.value<size_t>(0)), run.value<unsigned>(1));
}

Effect add_3d(Run run) {
  const size_t nx = run.value<size_t>(0), ny = run.value<size_t>(1);
  const size_t xs = run.below(0, 0), ys = run.below(1, 1), zs = run.below(2, 2);
  return [=, out = run.array<unsigned>(3, nx * ny * zs)] {
    for (size_t i = 0; i < out.size(); ++i) out[i] += i % nx < xs && i / nx % ny < ys;
  };
}

Effect axpy(Run run) {
  return [a = run.value<float>(1), x = run.array<const float>(2, run.below(0)),
          y = run.array<float>(3, run.below(0))] {
    for (size_t i = 0; i < y.size(); ++i) y[i] += a * x[i];
  };
}

Effect blend(Run run) {
  run.dawdle();
  return [in = run.array<const unsigned>(1, run.threads()),
          out = run.array<unsigned>(2, run.threads())] {
    for (size_t i = 0; i < out.size(); ++i) out[i] = out[i] * 3 + in[i] + 1;
  };
}

Effect store_at(Run run) {
  const CUdeviceptr place = run.value<CUdeviceptr>(2) + run.value<size_t>(0) * sizeof(unsigned);
  return store(run.at<unsigned>(place, 1), run.value<unsigned>(1));
}

Effect reverse(Run run) {
  const auto data = run.array<unsigned>(1, run.value<unsigned>(0));
  if (run.launch.shared < data.size_bytes()) misuse("reverse has too little shared memory");
  return [=] { std::ranges::reverse(data); };
}

Effect accumulate(Run run) {
  return [weight = run.value<unsigned>(0), factors = run.variable<const unsigned>("factors", 4),
          total = run.variable<unsigned>("total", 1)] {
    for (const unsigned factor : factors) total[0] += weight * factor;
  };
}

Effect rendezvous(Run run) {
  if (!run.launch.is_cooperative) misuse("rendezvous is not launched as cooperative");
  return add_to(run.array<unsigned>(1, run.launch.grid[0]), run.launch.grid[0]);
}

struct Errand {
  CUdeviceptr address;
  unsigned value;
};

Effect run_errand(Run run, Errand errand) {
  run.dawdle();
  return add_to(run.at<unsigned>(errand.address, 1), errand.value);
}

Effect add_by_struct(Run run) { return run_errand(run, run.value<Errand>(1)); }
Effect add_by_number(Run run) { return run_errand(run, {run.value<CUdeviceptr>(1), 7}); }

Effect add_by_struct_in_buffer(Run run) {
  return run_errand(run, run.loaded(run.array<const Errand>(1, 1)));
}

Effect add_by_table(Run run) {
  return run_errand(run, {run.loaded(run.array<const CUdeviceptr>(1, 1)), 7});
}

Effect add_at_target(Run run) {
  return run_errand(run, {run.loaded(run.variable<const CUdeviceptr>("target", 1)), 7});
}

Effect locate(Run run) { return store(run.array<CUdeviceptr>(1, 1), run.value<CUdeviceptr>(0)); }
Effect aim(Run run) {
  return store(run.variable<CUdeviceptr>("target", 1), run.value<CUdeviceptr>(0));
}

Effect add_point(Run run) {
  const auto [x, y] = run.value<std::array<float, 2>>(1);
  const CUdeviceptr place = run.value<CUdeviceptr>(2) + run.value<size_t>(0) * sizeof(unsigned);
  return add_to(run.at<unsigned>(place, 1), static_cast<unsigned>(x + y));
}

Effect scale(Run run) {
  run.dawdle();
  return [factor = run.variable<const unsigned>("factor", 1), out = run.array<unsigned>(1, 1)] {
    out[0] *= factor[0];
  };
}

constexpr char shared_word[] = "shared_word";
constexpr char static_count[] = "_ZZ7countervE5count";

template <const char *Variable>
Effect set(Run run) {
  run.dawdle();
  return store(run.variable<unsigned>(Variable, 1), run.value<unsigned>(1));
}

template <const char *Variable>
Effect get(Run run) {
  run.dawdle();
  return [word = run.variable<const unsigned>(Variable, 1), out = run.array<unsigned>(1, 1)] {
    out[0] = word[0];
  };
}

struct Twin {
  std::string_view name;
  std::vector<size_t> param_sizes;
  Effect (*prepare)(Run);
};

Effect add_cluster_size(Run run) {
  const size_t width = run.value<unsigned>(0), height = run.value<unsigned>(1);
  const auto out = run.array<unsigned>(2, width * height + 1);
  const unsigned blocks = Handles<Function>::at(run.launch.function).cluster_blocks();
  const size_t columns = std::min(width, run.threads(0)), rows = std::min(height, run.threads(1));
  return [=, grid = run.launch.grid] {
    for (size_t y = 0; y < rows; ++y) add_to(out.subspan(y * width, columns), blocks)();
    out.back() = grid[0] * grid[1];
  };
}

struct Twins {
  std::vector<Twin> all{{"_Z12get_variablejPj", {4, 8}, get<shared_word>},
                        {"_Z12set_variablejj", {4, 4}, set<shared_word>},
                        {"_Z10get_staticjPj", {4, 8}, get<static_count>},
                        {"_Z10set_staticjj", {4, 4}, set<static_count>},
                        {"_Z13add_at_targetj", {4}, add_at_target},
                        {"_Z15add_by_pointersjPKPj", {4, 8}, add_by_table},
                        {"_Z3aimPj", {8}, aim},
                        {"add_by_number", {4, 8}, add_by_number},
                        {"add_by_struct", {4, 16}, add_by_struct},
                        {"add_by_struct_in_buffer", {4, 8}, add_by_struct_in_buffer},
                        {"add_by_table", {4, 8}, add_by_table},
                        {"locate", {8, 8}, locate},
                        {"_Z5scalejPj", {4, 8}, scale},
                        {"add_point", {8, 8, 8}, add_point},
                        {"accumulate", {4}, accumulate},
                        {"add", {8, 4, 8}, add},
                        {"add_3d", {8, 8, 8, 8}, add_3d},
                        {"add_looping", {8, 4, 8}, add_looping},
                        {"axpy", {8, 4, 8, 8}, axpy},
                        {"blend", {4, 8, 8}, blend},
                        {"fixed", {4, 4, 8}, add_cluster_size},
                        {"fixed_four", {4, 4, 8}, add_cluster_size},
                        {"four", {4, 4, 8}, add_cluster_size},
                        {"sixteen", {4, 4, 8}, add_cluster_size},
                        {"three_by_two", {4, 4, 8}, add_cluster_size},
                        {"rendezvous", {8, 8}, rendezvous},
                        {"reverse", {4, 8}, reverse},
                        {"store_at", {8, 4, 8}, store_at}};
};

} // namespace

bool run_twin(const Launch &launch, Work &work) {
  const Function &kernel = Handles<Function>::at(launch.function);
  for (const Twin &twin : lasting<Twins>().all)
    if (twin.name == kernel.name && twin.param_sizes == kernel.param_sizes)
      work.effect = twin.prepare({launch, work});
  return work.effect != nullptr;
}

} // namespace fake
