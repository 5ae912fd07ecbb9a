/** @file Kernels, and the shapes of their launches. */
#pragma once

#include <gpuarray/cpp/argument.hpp>
#include <gpuarray/cpp/program.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace ga {

/// How a kernel is launched. It starts with over() or grid(), and the library chooses the rest.
class Launch {
public:
  Launch &grid(size_t x, size_t y = 1, size_t z = 1) { return fix(launch_.grid, "grid", x, y, z); }
  Launch &block(size_t x, size_t y = 1, size_t z = 1) {
    return fix(launch_.block, "block", x, y, z);
  }
  /// Bytes of dynamic shared memory, or of OpenCL's last __local parameter.
  Launch &shared(size_t bytes) {
    launch_.shared = bytes;
    return *this;
  }
  /// All blocks are resident together, and may wait for each other.
  Launch &cooperative() {
    launch_.flags |= GA_LAUNCH_COOPERATIVE;
    return *this;
  }
  /// The stream must last until the kernel has been called.
  Launch &on(const Stream &stream) {
    order_.stream = stream.get();
    return *this;
  }

private:
  friend class Kernel;
  friend Launch over(size_t x, size_t y, size_t z);
  friend Launch grid(size_t x, size_t y, size_t z);
  Launch() = default;

  Launch &set(size_t (&sizes)[3], size_t x, size_t y, size_t z) {
    sizes[0] = x;
    sizes[1] = y;
    sizes[2] = z;
    launch_.nd = std::max(launch_.nd, z != 1 ? 3U : y != 1 ? 2U : 1U);
    if (launch_.grid[0] != 0 && launch_.block[0] != 0) launch_.flags &= ~GA_LAUNCH_SCHEDULE;
    return *this;
  }

  /// To the library, a zero is a size to choose.
  Launch &fix(size_t (&sizes)[3], const char *what, size_t x, size_t y, size_t z) {
    if (x == 0 || y == 0 || z == 0)
      throw Error(GA_VALUE_ERROR, std::string("a ") + what + " must not be empty");
    return set(sizes, x, y, z);
  }

  gpulaunch launch_ = detail::defaults<gpulaunch>();
  gpuorder order_ = detail::defaults<gpuorder>();
};

/// At least this many threads in each dimension.
inline Launch over(size_t x, size_t y = 1, size_t z = 1) {
  Launch made;
  made.launch_.flags = GA_LAUNCH_SCHEDULE;
  return made.set(made.launch_.n, x, y, z);
}

/// This many blocks. It needs a block() too.
inline Launch grid(size_t x, size_t y = 1, size_t z = 1) { return Launch().grid(x, y, z); }

class Kernel {
public:
  /// Waits for the build. `flags` are GA_USE_*, such as GA_USE_GRID_STRIDE.
  Kernel(const Program &program, const std::string &name, int flags = 0) {
    program.wait();
    check(GpuKernel_from_program(get(), program.get(), name.c_str(), flags));
    auto info = detail::defaults<gpukernel_info>();
    check(GpuKernel_info(get(), &info));
    name_ = info.name;
    params_.resize(info.param_count, detail::defaults<gpuparam>());
    for (unsigned i = 0; i < params_.size(); ++i) check(GpuKernel_param(get(), i, &params_[i]));
  }
  Kernel(const Context &context, std::string_view source, const std::string &name, int flags = 0)
      : Kernel(Program(context, source), name, flags) {}

  GpuKernel *get() const { return kernel_.get(); }

  /// Queues a launch, from any thread. A number is converted to its parameter's type if it fits,
  /// and a struct must have its size. A pointer takes a Buffer of its elements, or nullptr,
  /// and a view a View or a GpuArray.
  template <class... Values>
  void operator()(const Launch &how, Values &&...values) const {
    if (!kernel_) throw Error(GA_VALUE_ERROR, "the kernel was moved from");
    if (sizeof...(values) != params_.size())
      throw Error(GA_VALUE_ERROR, std::string(name_) + " takes " + std::to_string(params_.size()) +
                                      " arguments, got " + std::to_string(sizeof...(values)));
    launch(how, std::index_sequence_for<Values...>(), values...);
  }

private:
  template <size_t... index, class... Values>
  void launch(const Launch &how, std::index_sequence<index...>, Values &...values) const {
    constexpr size_t count = sizeof...(index);
    [[maybe_unused]] std::array<detail::Argument, count> arguments{
        detail::Argument(name_, index, params_[index])...};
    const std::array<void *, count + 1> list{arguments[index].take(values)...};
    gpulaunch made = how.launch_;
    made.args = list.data();
    made.arg_count = count;
    check(GpuKernel_launch(get(), &made, &how.order_));
  }

  struct Clear {
    void operator()(GpuKernel *kernel) const {
      GpuKernel_clear(kernel);
      std::default_delete<GpuKernel>()(kernel);
    }
  };

  std::unique_ptr<GpuKernel, Clear> kernel_{std::make_unique<GpuKernel>().release()};
  const char *name_ = nullptr;
  std::vector<gpuparam> params_;
};

} // namespace ga
