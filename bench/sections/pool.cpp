#include "peers/original.hpp"
#include "report.hpp"
#include "sections/sections.hpp"
#include "timing.hpp"

#include <cmath>
#include <random>

namespace bench {
namespace {

/// Live blocks of 256 B to 256 KiB, of which a random one is replaced at each step.
class Churn {
public:
  explicit Churn(const ClassicApi &api) : api_(api) {
    while (live_.size() < 2000) live_.push_back(api_.buffer(random_size()));
  }

  double seconds_per_step() {
    std::vector<std::pair<size_t, size_t>> steps(20000);
    for (auto &[slot, bytes] : steps) {
      slot = engine_() % live_.size();
      bytes = random_size();
    }
    return each_of(steps.size(), [&] {
      for (const auto &step : steps) {
        live_[step.first].reset();
        live_[step.first] = api_.buffer(step.second);
      }
    })();
  }

  /// A block that was given out twice would hold another's number.
  void check_blocks() {
    for (size_t i = 0; i < live_.size(); i++)
      api_.check(api_.write(live_[i].get(), 0, &i, sizeof i));
    for (size_t i = 0, found = 0; i < live_.size(); i++) {
      api_.check(api_.read(&found, live_[i].get(), 0, sizeof found));
      require(found == i, "two live blocks share their memory");
    }
  }

private:
  size_t random_size() {
    return static_cast<size_t>(std::exp2(std::uniform_real_distribution<>(8, 18)(engine_)));
  }

  ClassicApi api_;
  std::minstd_rand engine_{1};
  std::vector<ClassicApi::Buffer> live_;
};

} // namespace

void pool_section(const Device &device, const Options &) {
  const Axpby loads_the_compiler(device);
  Churn ours({device.context()});
  Churn original(open_original(device));
  const auto times = race(
      11, {[&] { return ours.seconds_per_step(); }, [&] { return original.seconds_per_step(); }});
  ours.check_blocks();
  original.check_blocks();
  compare("free and allocate among 2,000 live blocks", times[0], original_name, times[1],
          faster_by(5).only_if(device.is_cuda()));
}

} // namespace bench
