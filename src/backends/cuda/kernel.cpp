#include "backends/cuda/function.hpp"
#include "backends/cuda/module.hpp"

#include <algorithm>
#include <atomic>
#include <memory>

namespace ga::cuda {
namespace {

void function_get(ga_context context, ga_module module, const char *symbol, size_t,
                  ga_function *function, ga_function_info *info) {
  const Current current(context);
  CUfunction found = nullptr;
  check(driver.cuModuleGetFunction(&found, Module::of(module).native, symbol),
        "loading the kernel");
  const CUdevice device = Context::of(context).device();
  auto made = std::make_unique<Function>(device, found);
  if (made->lacks_cluster())
    fail(GA_UNSUPPORTED_ERROR,
         "{} leaves the shape of its clusters to the launch, which cannot give one; name it in the "
         "source, as in __cluster_dims__(2, 1, 1)",
         source_name(symbol));
  const auto get = [&](CUfunction_attribute attribute) { return made->attribute(attribute); };
  std::ranges::copy(made->cluster(), info->cluster);
  info->constant_bytes = get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
  info->local_bytes = get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  info->shared_bytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  info->registers = get(CU_FUNC_ATTRIBUTE_NUM_REGS);
  info->max_threads = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info->block_multiple =
      static_cast<size_t>(device_attribute(device, CU_DEVICE_ATTRIBUTE_WARP_SIZE));
  // Opting in to more than 48 KiB costs a launch that uses less nothing.
  const int room = device_attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                   static_cast<int>(info->shared_bytes);
  if (room > static_cast<int>(get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)))
    check(driver.cuFuncSetAttribute(found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, room),
          "allowing a kernel all shared memory");
  *function = made.release();
}

void function_free(ga_context, ga_function function) {
  const std::unique_ptr<const Function> owned(&Function::of(function));
}

void function_occupancy(ga_context context, ga_function function, size_t block, size_t shared,
                        size_t *blocks) {
  const Current current(context);
  int resident = 0;
  check(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &resident, Function::of(function).native(), static_cast<int>(block), shared),
        "asking for a kernel's occupancy");
  *blocks = static_cast<size_t>(resident);
}

void function_clusters(ga_context context, ga_function function, size_t block, size_t shared,
                       size_t *clusters) {
  const Current current(context);
  *clusters = Function::of(function).resident_clusters(block, shared);
}

// The cache preferences have the driver's own values. Banks are fixed, so that hint changes
// nothing.
void function_set(ga_context context, ga_function function, int setting, size_t value) {
  const Current current(context);
  if (setting == GA_SETTING_CACHE_PREFERENCE)
    check(driver.cuFuncSetCacheConfig(Function::of(function).native(),
                                      static_cast<CUfunc_cache>(value)),
          "setting the cache preference");
}

CUresult queue_launch(ga_stream stream, const ga_launch &launch) {
  const Function &function = Function::of(launch.function);
  const LaunchSizes sizes = function.sizes_of(launch);
  const auto call = [&](auto queue, auto... rest) {
    return queue(function.native(), sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5],
                 sizes[6], static_cast<CUstream>(stream), const_cast<void **>(launch.args),
                 rest...);
  };
  return launch.cooperative ? call(driver.cuLaunchCooperativeKernel)
                            : call(driver.cuLaunchKernel, nullptr);
}

// Recent drivers take the context from the stream, which saves making it current: half of all that
// the library adds to a launch. Older ones refuse, and a refusal has queued nothing.
void launch_kernel(ga_context context, ga_stream stream, const ga_launch *launch) {
  static std::atomic<bool> stream_suffices{true};
  const bool is_tried = stream_suffices.load(std::memory_order_relaxed) && !launch->cooperative &&
                        address_of(stream) > address_of(CU_STREAM_PER_THREAD);
  if (is_tried && queue_launch(stream, *launch) == CUDA_SUCCESS) return;
  const Current current(context);
  check(queue_launch(stream, *launch), "the launch");
  if (is_tried) stream_suffices = false;
}

} // namespace

void add_kernel_functions(ga_backend &table) {
  table.function_get = entry<function_get>;
  table.function_free = function_free;
  table.function_clusters = entry<function_clusters>;
  table.function_occupancy = entry<function_occupancy>;
  table.function_set = entry<function_set>;
  table.launch = entry<launch_kernel>;
}

} // namespace ga::cuda
