#include "ptx/module.hpp"
#include "backends/opencl/driver.hpp"

namespace ga::opencl {
namespace {

// A driver may crash on another's binary, so only its own is passed to it.
void module_load(ga_context handle, const char *architecture, const void *image, size_t size,
                 ga_module *module) {
  const Context &context = Context::of(handle);
  const std::string own =
      context.device.architecture().substr(0, sizeof ga_device_info::architecture - 1);
  if (!architecture || architecture != own)
    fail(GA_VALUE_ERROR, "it was built for another device or driver, {}, and this is {}",
         architecture ? architecture : "", own);
  const auto *bytes = static_cast<const unsigned char *>(image);
  cl_device_id device = context.device.native()();
  cl_int result = CL_SUCCESS;
  cl::Program program(
      clCreateProgramWithBinary(context.native(), 1, &device, &size, &bytes, nullptr, &result));
  check(result, "loading the program");
  check(clBuildProgram(program(), 1, &device, nullptr, nullptr, nullptr), "loading the program");
  *module = std::exchange(program(), nullptr);
}

void module_free(ga_context, ga_module module) {
  clReleaseProgram(static_cast<cl_program>(module));
}

void module_has_variables(ga_context context, ga_module module, const void *image, size_t size,
                          int *has) {
  // NVIDIA's driver counts no variables, and its binaries are PTX.
  if (const std::string_view text(static_cast<const char *>(image), size);
      text.starts_with("//") && text.find("\n.version ") != std::string_view::npos) {
    *has = ptx::read_module(text).has_global_variables;
    return;
  }
  // A driver from before OpenCL 2.0 has neither such variables nor the question.
  size_t bytes = 0;
  *has =
      clGetProgramBuildInfo(static_cast<cl_program>(module), Context::of(context).device.native()(),
                            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof bytes, &bytes,
                            nullptr) == CL_SUCCESS &&
      bytes != 0;
}

} // namespace

void add_module_functions(ga_backend &table) {
  table.module_load = entry<module_load>;
  table.module_free = module_free;
  table.module_has_variables = entry<module_has_variables>;
}

} // namespace ga::opencl
