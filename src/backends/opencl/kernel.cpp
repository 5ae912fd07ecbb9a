#include "backends/opencl/driver.hpp"

namespace ga::opencl {
namespace {

struct Function {
  cl::Kernel kernel;
  cl_uint param_count; ///< One more than a launch's arguments, if `shared` sizes the last.
  size_t max_threads;
};

void function_get(ga_context context, ga_module module, const char *symbol, size_t,
                  ga_function *function, ga_function_info *info) {
  cl_int result = CL_SUCCESS;
  const cl::Kernel kernel(cl::Program(static_cast<cl_program>(module), true), symbol, &result);
  check(result, "loading the kernel");
  const auto get = [&]<class T>(cl_kernel_work_group_info name, T value) {
    check(kernel.getWorkGroupInfo(Context::of(context).device.native(), name, &value),
          "reading a kernel's attribute");
    return value;
  };
  info->constant_bytes = info->registers = GA_UNKNOWN;
  info->local_bytes = get(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong{});
  info->shared_bytes = get(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{});
  info->block_multiple = get(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t{});
  const auto required = get(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::array<size_t, 3>{});
  info->max_threads = required[0] != 0 ? required[0] * required[1] * required[2]
                                       : get(CL_KERNEL_WORK_GROUP_SIZE, size_t{});
  *function = new Function{kernel, kernel.getInfo<CL_KERNEL_NUM_ARGS>(), info->max_threads};
}

void function_free(ga_context, ga_function function) { delete static_cast<Function *>(function); }

// rusticl 22 leaves the padding at the end of a struct out of its size. Passing fewer bytes would
// cut off real ones where structs are nested.
void set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  const cl_int result = clSetKernelArg(kernel, index, size, value);
  if (result == CL_INVALID_ARG_SIZE)
    fail(
        GA_DEVSUP_ERROR,
        "argument {} has {} bytes, and the driver counts otherwise (CL_INVALID_ARG_SIZE); if it is "
        "a struct that ends in padding, fill that with a member",
        index, size);
  check(result, "setting an argument");
}

void launch_kernel(ga_context, ga_stream stream, const ga_launch *launch) {
  const auto &function = *static_cast<const Function *>(launch->function);
  cl_kernel kernel = function.kernel();
  cl_uint index = 0;
  for (; index < launch->arg_count; ++index)
    set_argument(kernel, index, launch->arg_sizes[index], launch->args[index]);
  if (index < function.param_count) {
    if (launch->shared == 0)
      fail(GA_VALUE_ERROR, "the kernel takes dynamic shared memory, and `shared` is 0 bytes");
    check(clSetKernelArg(kernel, index, launch->shared, nullptr), "setting the shared memory");
  }
  const size_t threads[] = {launch->grid[0] * launch->block[0], launch->grid[1] * launch->block[1],
                            launch->grid[2] * launch->block[2]};
  const cl_int result =
      clEnqueueNDRangeKernel(static_cast<cl_command_queue>(stream), kernel, launch->nd, nullptr,
                             threads, launch->block, 0, nullptr, nullptr);
  if (const size_t block = launch->block[0] * launch->block[1] * launch->block[2];
      (result == CL_OUT_OF_RESOURCES || result == CL_INVALID_WORK_GROUP_SIZE) &&
      block > function.max_threads)
    fail(GA_VALUE_ERROR,
         "a block of {} threads needs more registers than the device has; one of {} fits", block,
         function.max_threads);
  check_and_flush(result, stream, "the launch");
}

} // namespace

void add_kernel_functions(ga_backend &table) {
  table.function_get = entry<function_get>;
  table.function_free = function_free;
  table.launch = entry<launch_kernel>;
}

} // namespace ga::opencl
