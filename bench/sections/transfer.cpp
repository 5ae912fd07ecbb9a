#include "peers/driver.hpp"
#include "report.hpp"
#include "sections/sections.hpp"

#include <span>

namespace bench {
namespace {

std::string size_text(size_t bytes) {
  if (bytes >> 20) return std::to_string(bytes >> 20) + " MiB";
  if (bytes >> 10) return std::to_string(bytes >> 10) + " KiB";
  return std::to_string(bytes) + " B";
}

} // namespace

void transfer_section(const Device &device, const Options &) {
  constexpr size_t largest = size_t{512} << 20;
  auto source = random_floats(largest / sizeof(float));
  std::vector<float> returned(source.size());
  const Buffer buffer = upload(device.context(), source);
  const auto driver = open_driver(device);
  driver->reserve(largest);

  const auto measure = [&](size_t bytes, Target up, Target down) {
    const size_t count = std::clamp<size_t>((size_t{4} << 20) / bytes, 1, 100);
    const size_t rounds = bytes > (size_t{16} << 20) ? 5 : 21;
    // Neither side's memory may hold these numbers already.
    const auto moved = std::span(source).first(bytes / sizeof(float));
    for (float &value : moved) value += 1;
    const Work write = [&] {
      for (size_t i = 0; i < count; i++) {
        check(gpudata_write(buffer.get(), 0, source.data(), bytes));
        check(gpudata_sync(buffer.get()));
      }
    };
    const Work read = [&] {
      for (size_t i = 0; i < count; i++)
        check(gpudata_read(returned.data(), buffer.get(), 0, bytes));
    };
    const auto row = [&](const char *way, const Work &ours, const Work &theirs, Target target) {
      const auto times = race(rounds, {each_of(count, ours), each_of(count, theirs)});
      compare(size_text(bytes) + way, times[0], "the driver's copy", times[1], target);
    };
    const Work write_by_hand = [&] { driver->write(source.data(), bytes, count); };
    const Work read_by_hand = [&] { driver->read(returned.data(), bytes, count); };
    row(" from pageable memory", write, write_by_hand, up);
    row(" to pageable memory", read, read_by_hand, down);
    for (const Work &each : {read, read_by_hand}) {
      std::fill_n(returned.begin(), moved.size(), 0);
      each();
      require(std::equal(moved.begin(), moved.end(), returned.begin()),
              "a copy of " + size_text(bytes));
    }
  };

  const bool gpu = !device.is_cpu();
  const Target level = at_most(1.1).only_if(gpu);
  for (size_t bytes = 4; bytes < largest / 2; bytes *= bytes < 16384 ? 16 : 4)
    measure(bytes, level, level);
  measure(largest, faster_by(4).only_if(gpu), faster_by(2).only_if(gpu));
}

} // namespace bench
