#include "backends/cpu/image.hpp"
#include "backends/cpu/queue.hpp"
#include "backends/cpu/runner.hpp"
#include "backends/cuda_types.hpp"

namespace ga::cpu {
namespace {

/// A core takes about as long over these as another takes to wake.
constexpr uint64_t brief_steps = 30000;
/// Enough to even out the cores' loads.
constexpr uint64_t turns_per_core = 16;

/// A kernel, ready for blocks of one shape.
struct Plan {
  std::shared_ptr<const Image> image;
  const ImageKernel *kernel;
  std::string name;
  Index block{};
  std::vector<Gang> gangs{};
};

std::vector<Gang> gangs_of(const ImageKernel &kernel, const Index &block) {
  const Form form = Form(kernel.form);
  std::vector<Gang> gangs;
  if (form != Form::rows && form != Form::warps) return gangs;
  uint32_t lane = 0;
  for (uint32_t z = 0; z < block[2]; ++z)
    for (uint32_t y = 0; y < block[1]; ++y)
      for (uint32_t x = 0; x < block[0]; ++x, ++lane) {
        if (lane == kernel.lanes || (form == Form::rows && x == 0)) lane = 0;
        if (lane == 0) gangs.push_back({{x, y, z}, 0, {}});
        Gang &gang = gangs.back();
        gang.lanes |= 1U << lane;
        // The lanes that have no thread continue the row, so that it counts as one.
        for (uint32_t rest = lane; rest < warp_size; ++rest) {
          gang.threads[0][rest] = x + rest - lane;
          gang.threads[1][rest] = y;
          gang.threads[2][rest] = z;
        }
      }
  return gangs;
}

Index index_of(const size_t (&sizes)[3]) {
  return {static_cast<uint32_t>(sizes[0]), static_cast<uint32_t>(sizes[1]),
          static_cast<uint32_t>(sizes[2])};
}

uint64_t product(const size_t (&sizes)[3]) { return sizes[0] * sizes[1] * sizes[2]; }

bool is_brief_launch(const Plan &plan, const ga_launch &launch) {
  const uint64_t steps =
      plan.kernel->most_steps *
      (plan.gangs.empty() ? product(launch.block) : plan.gangs.size() * plan.kernel->lanes / 8);
  return steps != 0 && product(launch.grid) <= brief_steps / steps;
}

// A block that waits for another must not have that one behind it in its own turn.
uint64_t blocks_per_turn(const ImageKernel &kernel, const ga_launch &launch) {
  if (kernel.may_wait) return 1;
  return std::max<uint64_t>(product(launch.grid) / (turns_per_core * core_count()), 1);
}

class Launch : public Job {
public:
  Launch(std::shared_ptr<const Plan> plan, const ga_launch &launch)
      : Job(product(launch.grid), blocks_per_turn(*plan->kernel, launch),
            is_brief_launch(*plan, launch)),
        plan_(std::move(plan)) {
    std::ranges::copy(plan_->block, block_.block_dim);
    std::ranges::copy(index_of(launch.grid), block_.grid_dim);
    block_.gang_count = static_cast<uint32_t>(plan_->gangs.size());
    block_.gangs = plan_->gangs.data();
    block_.warps_lie_along_x =
        launch.block[0] % warp_size == 0 || launch.block[0] == product(launch.block);
    copy_arguments(launch);
  }

  // Whatever ends one block early, those that wait for it must stop.
  void work(uint64_t most_turns) override try {
    const auto runner = Runner::borrow();
    runner->prepare(*plan_->kernel, block_, arguments_, number_);
    const BlockThreads::LongWait on_long_wait = [this] {
      Queue::start_another_part(*this);
      return !has_failed_;
    };
    const uint32_t *grid = block_.grid_dim;
    while (most_turns-- > 0) {
      auto [next, end] = take();
      if (next == end) return;
      Index index = index_of({next % grid[0], next / grid[0] % grid[1], next / grid[0] / grid[1]});
      for (; next < end && !has_failed_; ++next) {
        run(*runner, index, on_long_wait);
        for (int d = 0; d < 3 && ++index[d] == grid[d]; ++d) index[d] = 0;
      }
    }
  } catch (...) {
    has_failed_ = true;
    throw;
  }

private:
  void copy_arguments(const ga_launch &launch) {
    size_t end = 0;
    for (size_t i = 0; i < launch.arg_count; ++i)
      end = argument_offset(end, launch.arg_sizes[i]) + launch.arg_sizes[i];
    room_ = std::make_unique_for_overwrite<std::byte[]>(end + alignment);
    arguments_ = room_.get() + (0 - reinterpret_cast<uintptr_t>(room_.get())) % alignment;
    end = 0;
    for (size_t i = 0; i < launch.arg_count; ++i) {
      const size_t offset = argument_offset(end, launch.arg_sizes[i]);
      std::memcpy(arguments_ + offset, launch.args[i], launch.arg_sizes[i]);
      end = offset + launch.arg_sizes[i];
    }
  }

  void run(Runner &runner, const Index &index, const BlockThreads::LongWait &on_long_wait) {
    try {
      runner.run(index, on_long_wait);
    } catch (const KernelFailure &failure) {
      throw Failure(GA_KERNEL_ERROR, failure.text(plan_->name, index));
    }
  }

  static inline std::atomic<uint32_t> last_number_{0};

  const uint32_t number_ = ++last_number_;
  std::shared_ptr<const Plan> plan_;
  Block block_{};
  std::unique_ptr<std::byte[]> room_;
  std::byte *arguments_ = nullptr;
  std::atomic<bool> has_failed_{false};
};

/// What a ga_function points to: the plan of its last launch.
std::shared_ptr<const Plan> &plan_of(ga_function function) {
  return *static_cast<std::shared_ptr<const Plan> *>(function);
}

void function_get(ga_context, ga_module module, const char *symbol, size_t, ga_function *function,
                  ga_function_info *info) {
  const Image::Symbol *found = image_of(module)->find(std::string(kernel_prefix) + symbol);
  if (!found || found->size < sizeof(ImageKernel))
    fail(GA_VALUE_ERROR, "the program's code has no kernel {}", symbol);
  const auto *kernel = reinterpret_cast<const ImageKernel *>(found->address);
  if (kernel->form > static_cast<uint64_t>(Form::threads))
    fail(GA_VALUE_ERROR, "{} was built by a later release of gpuarray", source_name(symbol));
  *info = attributes_of(*kernel);
  *function = new std::shared_ptr<const Plan>(
      std::make_shared<Plan>(Plan{image_of(module), kernel, source_name(symbol)}));
}

void function_free(ga_context, ga_function function) {
  const std::unique_ptr<std::shared_ptr<const Plan>> owned(&plan_of(function));
}

void launch_kernel(ga_context, ga_stream stream, const ga_launch *launch) {
  std::shared_ptr<const Plan> &plan = plan_of(launch->function);
  if (const Index block = index_of(launch->block); block != plan->block)
    plan = std::make_shared<Plan>(
        Plan{plan->image, plan->kernel, plan->name, block, gangs_of(*plan->kernel, block)});
  queue_of(stream).add(std::make_unique<Launch>(plan, *launch));
}

} // namespace

void add_kernel_functions(ga_backend &table) {
  table.function_get = entry<function_get>;
  table.function_free = function_free;
  table.launch = entry<launch_kernel>;
}

} // namespace ga::cpu
