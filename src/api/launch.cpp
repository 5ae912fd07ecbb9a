#include "api/array_struct.hpp"
#include "api/handles.hpp"
#include "api/launch_struct.hpp"
#include "core/launch/attributes.hpp"
#include "core/launch/shape.hpp"

using namespace ga;

Extent ga::problem_size(unsigned nd, const size_t *n) {
  Extent size{1, 1, 1};
  for (unsigned d = 0; d < nd; ++d) size[d] = n[d];
  return size;
}

Launch ga::unscheduled_launch(const Kernel &kernel, const gpulaunch &given) {
  if (const int unknown = given.flags & ~(GA_LAUNCH_SCHEDULE | GA_LAUNCH_COOPERATIVE))
    fail(GA_VALUE_ERROR, "{}: unknown launch flags {:#x}", kernel.name(), unknown);
  Launch launch{make_shape(kernel.name(), std::max(given.nd, 1U), given.grid, given.block),
                given.shared, (given.flags & GA_LAUNCH_COOPERATIVE) != 0};
  for (unsigned d = launch.shape.nd; d < 3; ++d)
    if (given.grid[d] > 1 || given.block[d] > 1 || given.n[d] > 1)
      fail(GA_VALUE_ERROR, "{}: the launch has a size in dimension {}, and nd is {}", kernel.name(),
           d, given.nd);
  return launch;
}

namespace {

Launch launch_of(Kernel &kernel, const gpulaunch &given) {
  Launch launch = unscheduled_launch(kernel, given);
  if (!(given.flags & GA_LAUNCH_SCHEDULE)) return launch;
  const Extent n = problem_size(launch.shape.nd, given.n);
  const Shape shape = kernel.schedule(n, launch.shape, {given.shared});
  launch.shape = launch.is_cooperative ? kernel.made_resident(shape, n, launch) : shape;
  return launch;
}

} // namespace

GivenArguments ga::arguments_of(const Kernel &kernel, const gpulaunch &given) {
  if (given.args && given.packed)
    fail(GA_VALUE_ERROR, "{}: the launch has both a list of arguments and a packed buffer",
         kernel.name());
  if (given.arg_count != 0) required(given.args, "the list of arguments");
  if (given.packed_size != 0 && !given.packed) fail(GA_VALUE_ERROR, "the packed buffer is NULL");
  const size_t count = kernel.signature().listed_count;
  if (given.args && given.arg_count != count)
    fail(GA_VALUE_ERROR, "{} takes {} arguments; got {}", kernel.name(), count, given.arg_count);
  return {given.args, given.packed, given.packed_size};
}

namespace {

/// The launch that follows a gpucall, with the arguments that follow it in turn.
gpulaunch launch_after(const gpucall *call, size_t rest_size) {
  const char *rest = reinterpret_cast<const char *>(call) + call->struct_size;
  size_t size = SIZE_MAX;
  if (rest_size >= sizeof size) std::memcpy(&size, rest, sizeof size);
  if (size > rest_size)
    fail(GA_VALUE_ERROR, "the {} bytes after the gpucall do not hold a whole gpulaunch", rest_size);
  gpulaunch launch = sized(reinterpret_cast<const gpulaunch *>(rest), "gpulaunch");
  if (launch.packed || launch.args)
    fail(GA_VALUE_ERROR, "the arguments of a gpucall follow its gpulaunch, which names others");
  launch.packed = rest + size;
  launch.packed_size = rest_size - size;
  return launch;
}

/// The buffer that starts at the array's first element.
Ref<Buffer> checked_buffer(const Kernel &kernel, size_t index, const array::Array &given) {
  const Signature &signature = kernel.signature();
  const int flags = describe_param(signature, index).flags;
  const array::Layout &layout = given.layout;
  check_elements(signature, index, given.type.typecode,
                 layout.rank() == 0 ? 1 : layout.shape[layout.rank() - 1],
                 kernel.context().backend().language == GA_USE_OPENCL &&
                     !signature.is_translated());
  if (!given.writeable && !(flags & GA_PARAM_CONST))
    fail(GA_VALUE_ERROR, "{}, which may be written, got a read-only array",
         signature.describe(index));
  if (layout.count() == 0) return given.buffer;
  if (!layout.is_contiguous(array::Order::c))
    fail(GA_VALUE_ERROR, "{}, got an array that is not contiguous in C order; pass a copy",
         signature.describe(index));
  const auto offset = static_cast<size_t>(layout.offset);
  const size_t alignment = element_alignment(signature.params[index]);
  if ((given.buffer->position() + offset) % alignment != 0)
    fail(GA_UNALIGNED_ERROR, "{}, got an array that does not start at a multiple of {} bytes",
         signature.describe(index), alignment);
  return offset == 0 ? given.buffer : given.buffer->view(offset, given.buffer->size() - offset);
}

} // namespace

int GpuKernel_setarg_array(GpuKernel *k, unsigned i, const GpuArray *array) {
  return guard([&] {
    Kernel &kernel = unwrap(k);
    const array::Array given = array::unwrap(array, "the array");
    if (describe_param(kernel.signature(), i).flags & GA_PARAM_VIEW)
      return kernel.set_argument(i, array);
    const Ref<Buffer> buffer = checked_buffer(kernel, i, given);
    kernel.set_argument(i, static_cast<gpudata *>(buffer.get()));
  });
}

int GpuKernel_setarg_local(GpuKernel *k, unsigned i, size_t bytes) {
  return guard([&] { unwrap(k).set_local(i, bytes); });
}

int GpuKernel_info(GpuKernel *k, gpukernel_info *info) {
  return guard([&] { fill_sized(info, "gpukernel_info", describe_kernel(unwrap(k).signature())); });
}

int GpuKernel_param(GpuKernel *k, unsigned index, gpuparam *param) {
  return guard(
      [&] { fill_sized(param, "gpuparam", describe_param(unwrap(k).signature(), index)); });
}

int GpuKernel_attribute(GpuKernel *k, int attribute, size_t *value) {
  return guard(
      [&] { required(value, "value") = KernelAttributes(unwrap(k).entry()).get(attribute); });
}

int GpuKernel_occupancy(GpuKernel *k, size_t block, size_t shared, gpuoccupancy *occupancy) {
  return guard([&] {
    fill_sized(occupancy, "gpuoccupancy",
               KernelAttributes(unwrap(k).entry()).occupancy(block, shared));
  });
}

int GpuKernel_get_setting(GpuKernel *k, int setting, size_t *value) {
  return guard([&] { required(value, "value") = unwrap(k).hint(setting); });
}

int GpuKernel_set_setting(GpuKernel *k, int setting, size_t value) {
  return guard([&] { unwrap(k).set_hint(setting, value); });
}

int GpuKernel_sched_nd(GpuKernel *k, unsigned nd, const size_t *n, size_t shared,
                       size_t shared_per_thread, size_t *gs, size_t *ls) {
  return guard([&] {
    Kernel &kernel = unwrap(k);
    const Shape given = make_shape(kernel.name(), nd, gs, ls);
    const Shape shape =
        kernel.schedule(problem_size(nd, &required(n, "n")), given, {shared, shared_per_thread});
    for (unsigned d = 0; d < nd; ++d) {
      gs[d] = shape.grid[d];
      ls[d] = shape.block[d];
    }
  });
}

int GpuKernel_stage(GpuKernel *k, const gpulaunch *launch) {
  return guard([&] {
    Kernel &kernel = unwrap(k);
    const gpulaunch given = sized(launch, "gpulaunch");
    kernel.stage(launch_of(kernel, given), arguments_of(kernel, given));
  });
}

int GpuKernel_set_stream(GpuKernel *k, gpustream *stream) {
  return guard([&] { unwrap(k).set_stream(static_cast<Stream *>(stream)); });
}

[[gnu::flatten]] int GpuKernel_launch(GpuKernel *k, const gpulaunch *launch,
                                      const gpuorder *order) {
  return guard([&] {
    const gpuorder checked = checked_order(order);
    Kernel &kernel = unwrap(k);
    if (!launch) return kernel.launch_staged(checked);
    const gpulaunch given = sized(launch, "gpulaunch");
    kernel.launch(launch_of(kernel, given), arguments_of(kernel, given), checked);
  });
}

[[gnu::flatten]] int GpuKernel_submit(const gpucall *call) {
  return guard([&] {
    const gpucall head = sized(call, "gpucall");
    const gpuorder checked = checked_order(head.order);
    Kernel &kernel = unwrap(head.kernel);
    if (head.rest_size == 0) return kernel.launch_staged(checked);
    const gpulaunch given = launch_after(call, head.rest_size);
    GivenArguments arguments = arguments_of(kernel, given);
    arguments.natives = head.natives;
    kernel.launch(launch_of(kernel, given), arguments, checked);
  });
}
