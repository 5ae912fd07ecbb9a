#include "axpby.hpp"

#include <array>

namespace bench {

Axpby::Axpby(const Device &device, const ClassicApi &api)
    : api_(api), x_(api.buffer(size * sizeof(float), std::vector<float>(size, 1).data())),
      y_(api.buffer(size * sizeof(float), std::vector<float>(size, 0).data())) {
  const std::string text =
      read_text(resource(device.is_cuda() ? "kernels/axpby.cu" : "kernels/axpby.cl"));
  const char *source = text.c_str();
  const size_t length = text.size();
  const std::array<int, 5> types{GA_UINT, GA_FLOAT, GA_BUFFER, GA_FLOAT, GA_BUFFER};
  api.check(api.init(&kernel_, api.context, 1, &source, &length, "axpby", types.size(),
                     types.data(), 0, nullptr));

  run(1);
  require(launches_run() == 1, "axpby");
}

size_t Axpby::launches_run() {
  std::array<float, size> y{};
  api_.check(api_.read(y.data(), y_.get(), 0, sizeof y));
  return static_cast<size_t>(y.back());
}

void Axpby::queue(size_t count) {
  unsigned int n = size;
  float a = 1, b = 1;
  const size_t grid = 1, block = size;
  for (size_t i = 0; i < count; i++) {
    // 0.7.6 may write to the list.
    std::array<void *, 5> arguments{&n, &a, x_.get(), &b, y_.get()};
    api_.check(api_.call(&kernel_, 1, &grid, &block, 0, arguments.data()));
  }
}

void Axpby::run(size_t count) {
  queue(count);
  api_.check(api_.sync(y_.get()));
}

size_t Axpby::schedule(const std::vector<size_t> &sizes) {
  size_t covered = 0;
  for (const size_t n : sizes) {
    size_t grid = 0, block = 0;
    api_.check(api_.sched(&kernel_, n, &grid, &block));
    covered += grid * block >= n;
  }
  return covered;
}

} // namespace bench
