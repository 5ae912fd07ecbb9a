#include "backends/opencl/build_turn.hpp"
#include "backends/opencl/driver.hpp"
#include "backends/opencl/signature.hpp"

#include <fmt/ranges.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <optional>
#include <sstream>

namespace ga::opencl {
namespace {

constexpr const char *no_double =
#include "no_double.cl.inc"
    ;
constexpr const char *no_double_error = "this device does not support double precision";

struct Attempt {
  cl::Program program;
  cl_int result = CL_SUCCESS;
  std::string log;
};

std::string compiler_options(const Device &device, const ga_build &build) {
  std::string options = fmt::format("{}", fmt::join(dialect_macros(device), " "));
  if (build.debug) options += " -cl-opt-disable";
  bool rounds = (device.get<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) &
                 CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  for (const char *const *option = build.options; *option; ++option)
    options.append(" ").append(*option);
  for (const char *hasty : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"})
    rounds &= options.find(hasty) == std::string::npos;
  if (rounds) options += " -cl-fp32-correctly-rounded-divide-sqrt";
  return options;
}

cl::Program from_source(const Context &context, const char *source) {
  cl_int result = CL_SUCCESS;
  cl::Program program(clCreateProgramWithSource(context.native(), 1, &source, nullptr, &result));
  check(result, "passing the source to the compiler");
  return program;
}

// Only clCompileProgram takes headers from memory. It is the last resort, since a failure to
// link comes with no log.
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
                std::string options) {
  // PoCL's own cache goes by the options and the preprocessed text. Without this it would give the
  // log of any source that differs only in a #warning, or in its file's name and lines.
  std::string all = source;
  for (const char *const *header = build.headers; *header; ++header) (all += '\0') += *header;
  options += fmt::format(" -D__GA_SOURCE={:x}", XXH3_64bits(all.data(), all.size()));
  if (*build.headers) return compile_and_link(context, build, source, options);
  const cl::Device &device = context.device.native();
  const cl::Program program = from_source(context, source.c_str());
  const cl_int result = clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
  return {program, result, program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device)};
}

std::string users_log(const std::string &log, const std::string &source_name) {
  std::string kept;
  std::istringstream lines(log);
  lines.exceptions(std::ios::badbit);
  for (std::string line; std::getline(lines, line);) {
    // NVIDIA's compiler says this of every kernel.
    if (line.find("is a kernel, so overriding noinline") != std::string::npos) continue;
    // That one and Oclgrind's ignore #line, and have names of their own for the source.
    if (line.starts_with("<kernel>:") || line.starts_with("input.cl:"))
      line.replace(0, line.find(':'), source_name);
    kept += line + '\n';
  }
  return kept.find_first_not_of(" \n") == std::string::npos ? "" : kept;
}

/// Macros that give each kernel with no parameters one.
std::string filler_macros(cl::Program program) {
  std::string macros;
  for (const cl::Kernel &kernel : kernels_of(std::move(program)))
    if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() == 0)
      macros += fmt::format("#define {0}(nothing) {0}(char {1})\n",
                            kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), filler_parameter);
  return macros;
}

/// OpenCL C has no word for __launch_bounds__, so a translation defines a macro for each kernel
/// that has one. NVIDIA's binary is PTX, which has.
std::string with_block_limits(std::string image, std::string_view source) {
  constexpr std::string_view mark = "\n#define GA_BLOCK_LIMIT_";
  if (!image.starts_with("//\n// Generated by NVIDIA")) return image;
  for (size_t at = 0; (at = source.find(mark, at)) != source.npos;) {
    at += mark.size();
    std::istringstream line{std::string(source.substr(at, source.find('\n', at) - at))};
    std::string kernel;
    size_t threads = 0;
    line >> kernel >> threads;
    if (const size_t body = image.find('{', image.find(".entry " + kernel + '('));
        body != image.npos && threads != 0)
      image.insert(body, fmt::format(".maxntid {}, 1, 1\n", threads));
  }
  return image;
}

void compile(const ga_build *build, const ga_sink *sink) {
  const Context &context = Context::of(build->context);
  std::optional<BuildTurn> turn;
  if (context.device.is_pocl()) turn.emplace(build->source);
  std::string options = compiler_options(context.device, *build);
  std::string source = std::string(context.device.has_double() ? "" : no_double) + build->source;
  // -g came with OpenCL 2.0, and not every later driver takes it.
  if (build->debug &&
      attempt(context, *build, "__kernel void k(int n) {}", options + " -g").result == CL_SUCCESS)
    options += " -g";
  const std::string describing = options + " -cl-kernel-arg-info";
  Attempt made = attempt(context, *build, source, describing);
  Attempt described = made;
  // NVIDIA's compiler describes a kernel with no parameters in PTX that does not parse.
  if (made.result != CL_SUCCESS && made.log.find("Parsing error near '}'") != std::string::npos) {
    made = attempt(context, *build, source, options);
    if (made.result == CL_SUCCESS) {
      source.insert(0, filler_macros(made.program));
      described = attempt(context, *build, source, describing);
      if (described.result != CL_SUCCESS) made = described;
    }
  }
  sink->log(sink->self, users_log(made.log, build->source_name).c_str());
  if (made.result != CL_SUCCESS && made.log.find(no_double_error) != std::string::npos)
    fail(GA_DEVSUP_ERROR, "{}", no_double_error);
  if (made.result != CL_SUCCESS)
    fail_with(made.result, fmt::format("compiling with the options {}", options).c_str());
  const auto rebuild = [&](const std::string &after) {
    const Attempt probe = attempt(context, *build, source + "\n" + after, options + " -w");
    return probe.result == CL_SUCCESS ? std::optional(probe.program) : std::nullopt;
  };
  std::vector<std::vector<unsigned char>> images;
  check(made.program.getInfo(CL_PROGRAM_BINARIES, &images), "taking the program's binary");
  const std::string image = with_block_limits({images.at(0).begin(), images[0].end()}, source);
  report_signatures(context.device, described.program, image, *build, rebuild, *sink);
  sink->image(sink->self, image.data(), image.size());
}

/// The variables through which drivers take further options.
std::string options_in_environment() {
  std::string all;
  for (const char *name : {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                           "AMD_OCL_BUILD_OPTIONS_APPEND", "OCLGRIND_BUILD_OPTIONS"})
    if (const char *value = std::getenv(name)) all += fmt::format("{}={}\n", name, value);
  return all;
}

// The compiler is part of the driver, whose version is part of the architecture.
void compiler_info(const char **identity, const char *const **include_dirs) {
  static constexpr const char *none[] = {nullptr};
  // The first words change with what the plugin adds to a build, so that no older one is reused.
  static const std::string *const options =
      new std::string("revision 2\n" + options_in_environment());
  *identity = options->c_str();
  *include_dirs = none;
}

} // namespace

void add_compiler_functions(ga_backend &table) {
  table.compiler_info = entry<compiler_info>;
  table.compile = entry<compile>;
}

} // namespace ga::opencl
