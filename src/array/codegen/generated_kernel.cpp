#include "array/codegen/generated_kernel.hpp"

#include "core/device/properties.hpp"
#include "core/launch/kernel.hpp"

#include <bit>
#include <cstdlib>

namespace ga::array {
namespace {

/// "cpu" or "gpu" where the user has chosen the plans, and else empty.
std::string_view chosen_plans() {
  static const char *const variable = secure_getenv("GPUARRAY_ARRAY_PLANS");
  const std::string_view name = variable ? variable : "";
  if (!name.empty() && name != "cpu" && name != "gpu")
    fail(GA_VALUE_ERROR, "GPUARRAY_ARRAY_PLANS is \"{}\"; set it to cpu or gpu", name);
  return name;
}

} // namespace

Ref<Program> program_of(Context &context, const KernelSource &source) {
  // pygpu looks for these very words.
  if ((source.flags & GA_USE_DOUBLE) && !context.info().has_double)
    fail(GA_DEVSUP_ERROR, "{}: This device does not support double precision",
         context.device().id());
  Source text;
  text.text = source.text;
  if (source.plan_bytes != 0) text.known_types = {{"ga_plan", source.plan_bytes, sizeof(int64_t)}};
  return make_ref<Program>(Target::of(context), std::move(text));
}

GeneratedKernel::GeneratedKernel(Context &context, const KernelSource &source)
    : GeneratedKernel(*program_of(context, source), source) {}

GeneratedKernel::GeneratedKernel(Program &program, const KernelSource &source)
    : kernel_(make_ref<Kernel>(program, source.name, source.flags)) {
  kernel_->declare_no_addresses();
}

GeneratedKernel::~GeneratedKernel() = default;

void GeneratedKernel::launch(size_t threads, size_t block, const PackedArguments &plan,
                             std::span<Buffer *const> buffers) {
  const size_t expected = kernel_->signature().params[0].size;
  if (plan.size() * sizeof(int64_t) != expected)
    fail(GA_VALUE_ERROR, "a scalar's type has another size on the device than was registered");
  SmallVector<void *> arguments;
  arguments.push_back(const_cast<int64_t *>(plan.data()));
  for (gpudata *buffer : buffers) arguments.push_back(buffer);
  const Shape shape = kernel_->schedule({threads, 1, 1}, {1, {0, 1, 1}, {block, 1, 1}});
  kernel_->launch({shape}, {arguments.data()});
}

size_t GeneratedKernel::largest_block() const {
  return std::max<size_t>(kernel_->facts().max_block, 1);
}

Machine machine_of(const Context &context) {
  const ga_device_info &device = context.info();
  Machine machine;
  const std::string_view chosen = chosen_plans();
  machine.cpu = chosen.empty() ? device.kind == GA_KIND_CPU : chosen == "cpu";
  machine.blocks_can_wait =
      chosen == "gpu" || number_if_known(context.device(), GA_DEVICE_COOPERATIVE_LAUNCH) == 1;
  machine.loop_limit = device.loop_limit;
  machine.doubles = device.has_double != 0;
  machine.largest_block = std::bit_floor(
      std::min({machine.largest_block, device.threads_per_block, device.max_block[0]}));
  machine.block = std::min(machine.block, machine.largest_block);
  machine.shared_bytes = std::min(device.shared_per_block, machine.shared_bytes);
  machine.resident_threads =
      device.multiprocessors * std::max(device.threads_per_mp, machine.block);
  return machine;
}

std::vector<Operand> operands_of(std::span<const Variable> arrays,
                                 std::span<Buffer *const> buffers) {
  std::vector<Operand> operands(arrays.size());
  for (size_t k = 0; k < arrays.size(); ++k) {
    const size_t address = buffers.empty() ? 0 : buffers[k]->position();
    operands[k] = {arrays[k].type.size, address, arrays[k].is_loaded(), arrays[k].is_stored()};
  }
  return operands;
}

std::vector<const Layout *> layouts_of(std::span<const Array> arrays) {
  std::vector<const Layout *> layouts(arrays.size());
  for (size_t k = 0; k < arrays.size(); ++k) layouts[k] = &arrays[k].layout;
  return layouts;
}

std::vector<Buffer *> buffers_of(std::span<const Array> arrays) {
  std::vector<Buffer *> buffers(arrays.size());
  for (size_t k = 0; k < arrays.size(); ++k) buffers[k] = arrays[k].buffer.get();
  return buffers;
}

} // namespace ga::array
