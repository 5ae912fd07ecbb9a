#include "launch.hpp"

#include "device.hpp"
#include "memory.hpp"
#include "stream.hpp"

#include <cstring>

namespace fake {
namespace {

thread_local struct {
  bool is_known;
  size_t count;
  const size_t *sizes;
} given;

size_t volume(Launch::Shape shape) { return size_t{shape[0]} * shape[1] * shape[2]; }

void check_shape(const char *what, Launch::Shape shape, CUdevice device, int limit_of_x) {
  for (int d = 0; d < 3; ++d) {
    const unsigned most = attribute(device, static_cast<CUdevice_attribute>(limit_of_x + d));
    if (shape[d] == 0 || shape[d] > most)
      misuse("dimension %d of the %s is %u, and not from 1 to %u", d, what, shape[d], most);
  }
}

void check_arguments(const Function &kernel) {
  const std::vector<size_t> &sizes = kernel.param_sizes;
  if (given.count != sizes.size())
    misuse("%s has %zu parameters, and gets %zu arguments", kernel.name.c_str(), sizes.size(),
           given.count);
  for (size_t i = 0; i < sizes.size(); ++i)
    if (given.sizes[i] != sizes[i])
      misuse("parameter %zu of %s has %zu bytes, and its argument %zu", i, kernel.name.c_str(),
             sizes[i], given.sizes[i]);
}

/// Of any other kernel it is known only that it may read what its arguments point to.
void read_through_pointers(const std::string &argument, Work &work) {
  for (size_t at = 0; at + sizeof(CUdeviceptr) <= argument.size(); at += sizeof(CUdeviceptr)) {
    CUdeviceptr word = 0;
    std::memcpy(&word, &argument[at], sizeof word);
    if (block_at(word) || was_freed(word)) touch(work, word, 1, false);
  }
}

CUresult start(const Launch &launch, CUstream stream) {
  if (context_of(stream) != Handles<Function>::at(launch.function).owner.handle())
    misuse("the stream and the function belong to different contexts");
  // From CUDA 12, a launch takes its context from the stream.
  if (!is_current(context_of(stream)) && driver_version() < 12000)
    return CUDA_ERROR_INVALID_CONTEXT;
  submit(stream, launch.work());
  return CUDA_SUCCESS;
}

} // namespace

/// The driver's interface has no sizes, so the plugin of this folder tells them before a call.
FAKE_EXPORT void fake_cuda_argument_sizes(bool is_known, size_t count, const size_t *sizes) {
  given = {is_known, count, sizes};
}

Launch::Launch(CUfunction function, Shape grid, Shape block, unsigned shared, void **values)
    : function(function), grid(grid), block(block), shared(shared) {
  const Function &kernel = Handles<Function>::at(function);
  const CUdevice device = kernel.owner.context().device;
  if (!kernel.takes(block)) misuse("%s requires another block", kernel.name.c_str());
  for (size_t d = 0; d < 3 && kernel.cluster_blocks() != 0; ++d) {
    if (kernel.counts_clusters) this->grid[d] *= kernel.cluster[d];
    if (this->grid[d] % kernel.cluster[d] != 0) misuse("the grid is no whole number of clusters");
  }
  check_shape("grid", this->grid, device, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  check_shape("block", block, device, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  if (volume(block) > size_t(kernel.max_threads))
    misuse("a block has %zu threads, and %s allows %d", volume(block), kernel.name.c_str(),
           kernel.max_threads);
  if (shared > unsigned(kernel.dynamic_shared_limit))
    misuse("%u bytes of dynamic shared memory, and %s has opted in to %d", shared,
           kernel.name.c_str(), kernel.dynamic_shared_limit);
  if (given.is_known) check_arguments(kernel);
  for (const size_t size : kernel.param_sizes) {
    if (!values || !values[args.size()])
      misuse("argument %zu of %s is missing", args.size(), kernel.name.c_str());
    args.emplace_back(static_cast<const char *>(values[args.size()]), size);
  }
}

Work Launch::work() const {
  const Function &kernel = Handles<Function>::at(function);
  const size_t resident = kernel.blocks_on_device(volume(block), shared);
  if (kernel.cluster_blocks() != 0 ? resident == 0 : kernel.has_explicit_cluster)
    misuse("%s has no cluster that fits", kernel.name.c_str());
  if (is_cooperative && volume(grid) > resident)
    misuse("a cooperative grid has %zu blocks, and %zu can be resident", volume(grid), resident);
  Work work{"the kernel " + kernel.name};
  work.accesses.emplace_back(&Handles<Module>::at(kernel.module).code, Access{0, 1, false});
  if (!run_twin(*this, work))
    for (const std::string &argument : args) read_through_pointers(argument, work);
  note_launch();
  return work;
}

DRIVER_CALL(cuLaunchKernel, 4000, CUfunction function, unsigned gx, unsigned gy, unsigned gz,
            unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream stream, void **args,
            void **) {
  const Call call;
  return start({function, {gx, gy, gz}, {bx, by, bz}, shared, args}, stream);
}

DRIVER_CALL(cuLaunchCooperativeKernel, 9000, CUfunction function, unsigned gx, unsigned gy,
            unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream stream,
            void **args) {
  const Call call;
  check_current(stream);
  Launch launch(function, {gx, gy, gz}, {bx, by, bz}, shared, args);
  launch.is_cooperative = true;
  return start(launch, stream);
}

} // namespace fake
