#include "host_memory.hpp"
#include "report.hpp"
#include "sections/sections.hpp"
#include "timing.hpp"

#include <array>
#include <atomic>
#include <future>
#include <random>

namespace bench {
namespace {

constexpr size_t thread_count = 4;
constexpr size_t sample_count = 18;

struct Array : GpuArray {
  Array() : GpuArray{} {}
  Array(const Array &) = delete;
  Array &operator=(const Array &) = delete;
  ~Array() { GpuArray_clear(this); }
};

using Elemwise = std::unique_ptr<GpuElemwise, Release<GpuElemwise_free>>;

/// What the threads share, and one round of their work.
class MixedWork {
public:
  explicit MixedWork(const Device &device)
      : device_(device), file_(device.is_cuda() ? "axpby.cu" : "axpby.cl"),
        axpby_(device.build(file_), "axpby"),
        truncate_(make<Elemwise>(GpuElemwise_build, device.context(), nullptr, "y = x", 2U,
                                 truncate_args.data(), 0)) {
    for (Stream &stream : streams_) stream = make<Stream>(gpustream_new, device.context(), 0);
  }

  void round(std::minstd_rand &random) {
    gpucontext *context = device_.context();
    const size_t n = size_t{1} << random() % 17;
    const auto value = static_cast<float>(random() % 100);
    const Buffer x = upload(context, std::vector<float>(n, value));
    const Buffer y = upload(context, std::vector<float>(n, 1));
    const Stream own = make<Stream>(gpustream_new, context, 0);

    add(axpby_, n, x, y, streams_[random() % streams_.size()].get());
    if (random() % 16 == 0) {
      Kernel loaded_anew(device_.build(file_), "axpby");
      add(loaded_anew, n, x, y, own.get());
    } else {
      add(axpby_, n, x, y, own.get());
    }
    const Event added = make<Event>(gpuevent_record, own.get());
    check(gpuevent_notify(
        added.get(), [](void *, int) {}, nullptr));

    const Graph graph = make<Graph>(gpugraph_begin, context);
    for (int step = 0; step < 4; step++) add(axpby_, n, x, y, nullptr);
    check(gpugraph_end(graph.get()));
    for (int replay = 0; replay < 2; replay++) check(gpugraph_launch(graph.get(), nullptr));

    if (sum(n, y) != n * static_cast<uint64_t>(10 * value + 1))
      throw std::runtime_error("the mixed work gave a wrong result");
    if (random() % 64 == 0) {
      const Device second(device_.text(GA_DEVICE_ID));
      const Buffer copy = upload(second.context(), std::vector<float>(n));
      check(gpudata_transfer(copy.get(), 0, y.get(), 0, n * sizeof(float)));
    }
  }

private:
  static constexpr std::array<gpuelemwise_arg, 2> truncate_args{
      {{"y", GA_UINT, GE_WRITE}, {"x", GA_FLOAT, GE_READ}}};

  static void add(Kernel &kernel, size_t n, const Buffer &x, const Buffer &y, gpustream *stream) {
    auto count = static_cast<unsigned int>(n);
    float one = 1;
    const std::array<void *, 5> args{&count, &one, x.get(), &one, y.get()};
    auto launch = defaults<gpulaunch>();
    launch.flags = GA_LAUNCH_SCHEDULE;
    launch.n[0] = n;
    launch.args = args.data();
    launch.arg_count = args.size();
    auto order = defaults<gpuorder>();
    order.stream = stream;
    check(GpuKernel_launch(kernel.get(), &launch, &order));
  }

  uint64_t sum(size_t n, const Buffer &buffer) {
    Array floats, integers, total;
    const ssize_t stride = sizeof(float);
    const unsigned int axis = 0;
    std::array<void *, 2> args{&integers, &floats};
    check(GpuArray_fromdata(&floats, buffer.get(), 0, GA_FLOAT, 1, &n, &stride, 0));
    check(GpuElemwise_call(truncate_.get(), args.data(), GE_ALLOCATE));
    check(GpuArray_empty(&total, device_.context(), GA_ULONG, 0, nullptr, GA_C_ORDER));
    check(GpuArray_reduce_axes(&total, &integers, GA_REDUCE_SUM, 1, &axis));
    uint64_t result = 0;
    check(GpuArray_read(&result, sizeof result, &total));
    return result;
  }

  const Device &device_;
  std::string file_;
  Kernel axpby_;
  Elemwise truncate_;
  std::array<Stream, 3> streams_;
};

/// Works on every thread for this long, and returns the number of rounds.
size_t work_for(MixedWork &work, double duration, size_t seed) {
  std::atomic<size_t> rounds{0};
  std::array<std::future<void>, thread_count> threads;
  for (size_t i = 0; i < thread_count; i++)
    threads[i] = std::async(std::launch::async, [&, i] {
      std::minstd_rand random(1 + seed * thread_count + i);
      for (double spent = 0; spent < duration; rounds++)
        spent += seconds([&] { work.round(random); });
    });
  for (auto &thread : threads) thread.get();
  return rounds;
}

double device_mebibytes(const Device &device) {
  size_t free = 0;
  check(gpucontext_property(device.context(), GA_CTX_PROP_FREE_GMEM, &free));
  return static_cast<double>(device.number(GA_DEVICE_GLOBAL_MEMORY) - free) / (1 << 20);
}

struct Gauge {
  std::string name;
  double allowed; ///< MiB of growth. Pools and allocators take a while to reach their peaks.
  std::vector<double> samples{};

  /// From the top of the first third to the bottom of the last.
  double growth() const {
    constexpr size_t third = sample_count / 3;
    return *std::min_element(samples.end() - third, samples.end()) -
           *std::max_element(samples.begin(), samples.begin() + third);
  }
};

} // namespace

void soak_section(const Device &device, const Options &options) {
  MixedWork work(device);
  std::minstd_rand random;
  for (int warming = 0; warming < 200; warming++) work.round(random);

  std::array<Gauge, 3> gauges{{{"the heap", 2}, {"resident memory", 16}, {"device memory", 16}}};
  const double interval = static_cast<double>(options.seconds) / sample_count;
  std::printf("  %8s %10s %12s %12s %12s\n", "seconds", "rounds", "heap MiB", "resident MiB",
              "device MiB");
  for (size_t sample = 1, rounds = 0; sample <= sample_count; sample++) {
    rounds += work_for(work, interval, sample);
    device.sync();
    const double on_device = device_mebibytes(device);
    // The heap holds a CPU's buffers too.
    const std::array now{heap_mebibytes() - (device.is_cpu() ? on_device : 0), resident_mebibytes(),
                         on_device};
    for (size_t i = 0; i < now.size(); i++) gauges[i].samples.push_back(now[i]);
    std::printf("  %8.1f %10zu %12.2f %12.2f %12.2f\n", static_cast<double>(sample) * interval,
                rounds, now[0], now[1], now[2]);
  }
  for (const Gauge &gauge : gauges)
    state("MiB of growth in " + gauge.name, gauge.growth(), at_most(gauge.allowed));
  for (const Gauge &gauge : gauges)
    if (gauge.growth() > gauge.allowed) throw std::runtime_error(gauge.name + " grew");
}

} // namespace bench
