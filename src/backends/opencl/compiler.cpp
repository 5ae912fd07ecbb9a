#include "backends/opencl/driver.hpp"
#include "backends/opencl/signature.hpp"

namespace ga::opencl {
namespace {

struct Attempt {
  cl::Program program;
  cl_int result = CL_SUCCESS;
  std::string log;
};

std::string compiler_options(const Device &device, const ga_build &build) {
  size_t warp = device.warp_size();
  if (warp == 0)
    warp = device.find<size_t>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE).value_or(1);
  std::string options = fmt::format("-cl-kernel-arg-info -D__GA_WARP_SIZE={}", warp);
  if (!device.has_double()) options += " -D__GA_NO_DOUBLE";
  if (build.debug) options += " -g -cl-opt-disable";
  for (const char *const *option = build.options; *option; ++option)
    options.append(" ").append(*option);
  return options;
}

cl::Program from_source(const Context &context, const char *source) {
  cl_int result = CL_SUCCESS;
  cl::Program program(clCreateProgramWithSource(context.native(), 1, &source, nullptr, &result));
  check(result, "passing the source to the compiler");
  return program;
}

// Only clCompileProgram takes headers from memory. It is the last resort, since linking gives no
// log on PoCL, and NVIDIA's linker refuses some programs that clBuildProgram takes.
Attempt compile_and_link(const Context &context, const ga_build &build, const std::string &source,
                         const std::string &options) {
  std::vector<cl::Program> headers;
  std::vector<cl_program> handles;
  for (const char *const *header = build.headers; *header; ++header)
    handles.push_back(headers.emplace_back(from_source(context, *header))());
  const cl::Device &device = context.device.native();
  const cl::Program object = from_source(context, source.c_str());
  Attempt made;
  made.result = clCompileProgram(
      object(), 1, &device(), options.c_str(), static_cast<cl_uint>(handles.size()),
      handles.empty() ? nullptr : handles.data(),
      handles.empty() ? nullptr : const_cast<const char **>(build.header_names), nullptr, nullptr);
  made.log = object.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  if (made.result != CL_SUCCESS) return made;
  made.program = cl::Program(clLinkProgram(context.native(), 1, &device(), nullptr, 1, &object(),
                                           nullptr, nullptr, &made.result));
  if (made.program())
    made.log += made.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  else if (made.result == CL_LINK_PROGRAM_FAILURE)
    made.log += "error: linking failed; most likely a function is declared and never defined\n";
  return made;
}

Attempt attempt(const Context &context, const ga_build &build, const std::string &source,
                const std::string &options) {
  if (*build.headers) return compile_and_link(context, build, source, options);
  const cl::Device &device = context.device.native();
  const cl::Program program = from_source(context, source.c_str());
  const cl_int result = clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
  return {program, result, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device)};
}

/// NVIDIA's compiler and Oclgrind's ignore #line, and have names of their own for the source.
std::string with_source_name(std::string log, const std::string &name) {
  for (const std::string_view own : {"<kernel>:", "input.cl:"})
    for (size_t at = 0; (at = log.find(own, at)) != std::string::npos; at += own.size())
      if (at == 0 || log[at - 1] == '\n') log.replace(at, own.size() - 1, name);
  return log;
}

void compile(const ga_build *build, const ga_sink *sink) {
  const Context &context = Context::of(build->context);
  const std::string options = compiler_options(context.device, *build);
  const Attempt made = attempt(context, *build, build->source, options);
  if (made.log.find_first_not_of(" \n") != std::string::npos)
    sink->log(sink->self, with_source_name(made.log, build->source_name).c_str());
  if (made.result != CL_SUCCESS)
    fail_with(made.result, fmt::format("compiling with the options {}", options).c_str());
  const auto rebuild = [&](const std::string &appendix) -> std::optional<cl::Program> {
    const Attempt probe =
        attempt(context, *build, build->source + ("\n" + appendix), options + " -w -D__GA_PROBE");
    return probe.result == CL_SUCCESS ? std::optional(probe.program) : std::nullopt;
  };
  report_signatures(context.device, made.program, rebuild, *sink);
  std::vector<std::vector<unsigned char>> images;
  check(made.program.getInfo(CL_PROGRAM_BINARIES, &images), "taking the program's binary");
  sink->image(sink->self, images.at(0).data(), images[0].size());
}

// The compiler is part of the driver, whose version is part of the architecture.
void compiler_info(const char **identity, const char *const **include_dirs) {
  static constexpr const char *none[] = {nullptr};
  *identity = "";
  *include_dirs = none;
}

} // namespace

void add_compiler_functions(ga_backend &table) {
  table.compiler_info = entry<compiler_info>;
  table.compile = entry<compile>;
}

} // namespace ga::opencl
