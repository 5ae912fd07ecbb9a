#include "frontend/bitcode.hpp"

#include "backends/entry.hpp"
#include "frontend/built_ins.hpp"
#include "frontend/causes.hpp"
#include "frontend/clang.hpp"
#include "frontend/headers.hpp"
#include "frontend/options.hpp"

namespace ga::frontend {
namespace {

constexpr const char *bitcode_file = "module.bc";

ClangRun run_on(const ga_build &build, const std::string &source,
                std::vector<std::string> arguments, const Workspace &workspace) {
  workspace.write(build.source_name, source);
  for (size_t i = 0; build.headers[i]; ++i)
    workspace.write(build.header_names[i], build.headers[i]);
  // The types of parameters come from the debug information.
  arguments.insert(arguments.end(),
                   {"-O2", "-Xclang", "-disable-llvm-passes", "-Xclang",
                    "-debug-info-kind=standalone", "-Xclang", "-dwarf-version=4",
                    "-fdebug-compilation-dir=.", "-fno-discard-value-names", "-fno-builtin-printf",
                    "-fno-crash-diagnostics", "-fno-color-diagnostics", "-emit-llvm", "-c",
                    build.source_name, "-o", bitcode_file});
  return run_clang(arguments, workspace);
}

ClangRun run_on_cuda(const ga_build &build, const std::vector<Instance> &instances,
                     const std::vector<std::string> &flags, bool is_retry,
                     const Workspace &workspace) {
  std::string source = build.flags & GA_BUILD_DEVICE_CODE ? "#include <gpuarray/nvcc.h>\n" : "";
  source += fmt::format("#include <gpuarray/source_start.h>\n{}\n\n", build.source);
  for (size_t i = 0; i < instances.size(); ++i)
    source += fmt::format("#line 1 \"{}\"\n__attribute__((device)) auto *{} = &{};\n",
                          instance_file(instances[i]), instance_symbol(i), instances[i].expression);
  source += "#include <gpuarray/source_end.h>\n";
  std::vector<std::string_view> texts{source};
  for (const char *const *header = build.headers; *header; ++header) texts.emplace_back(*header);
  const std::string start = built_ins_for(texts, is_retry);
  texts.emplace_back(start);

  std::vector<std::string> arguments = cuda_arguments(build);
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  for (std::string &argument : provide_headers(texts, workspace))
    arguments.push_back(std::move(argument));
  // A template that only host code would instantiate may name what these libraries lack here.
  if (is_retry && headers_of(texts).contains("gpuarray/cuda_libraries.h"))
    arguments.emplace_back("-fdelayed-template-parsing");
  return run_on(build, start + source, std::move(arguments), workspace);
}

std::string bitcode_from(ClangRun run, const Workspace &workspace, const ga_sink &sink) {
  // Its last line counts the errors "when compiling for sm_80".
  if (const size_t at = run.log.rfind(" generated when compiling for "); at != std::string::npos)
    run.log.resize(run.log.rfind('\n', at) + 1);
  sink.log(sink.self, with_causes(std::move(run.log)).c_str());
  if (!run.succeeded) plugin::fail(GA_IMPL_ERROR, "Clang refused the source");
  return workspace.read(bitcode_file);
}

} // namespace

std::vector<Instance> instances_of(const ga_build &build) {
  std::vector<Instance> instances;
  for (const char *const *name = build.instances; *name; ++name)
    instances.push_back({*name, false});
  for (const char *const *name = build.likely_kernels; *name; ++name)
    if (std::string_view(*name).ends_with('>')) instances.push_back({*name, true});
  return instances;
}

std::string instance_symbol(size_t index) { return fmt::format("__ga_instance_{}", index); }

std::string instance_file(const Instance &instance) {
  std::string name = instance.expression;
  std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c < ' '; });
  return fmt::format("<the kernel {}>", name);
}

std::string cuda_bitcode(const ga_build &build, std::vector<Instance> &instances,
                         const std::vector<std::string> &flags, const ga_sink &sink) {
  const Workspace workspace;
  ClangRun run = run_on_cuda(build, instances, flags, false, workspace);
  if (!run.succeeded) run = run_on_cuda(build, instances, flags, true, workspace);
  const auto is_blamed = [&](const Instance &instance) {
    return instance.is_guess && run.log.find(instance_file(instance)) != std::string::npos;
  };
  while (!run.succeeded && std::erase_if(instances, is_blamed) != 0)
    run = run_on_cuda(build, instances, flags, true, workspace);
  return bitcode_from(std::move(run), workspace, sink);
}

std::string opencl_bitcode(const ga_build &build, const ga_sink &sink) {
  const Workspace workspace;
  return bitcode_from(run_on(build, build.source, opencl_arguments(build), workspace), workspace,
                      sink);
}

std::string built_in_bitcode(std::string_view name) {
  const std::string source = fmt::format("#include <gpuarray/{}.h>", name);
  const char *const none = nullptr;
  ga_build build{};
  build.source_name = "built_in.cu";
  build.source = source.c_str();
  build.headers = build.options = &none;
  const Workspace workspace;
  if (const ClangRun run = run_on_cuda(build, {}, {}, false, workspace); !run.succeeded)
    plugin::fail(GA_SYS_ERROR, "Clang refused a header of gpuarray's: {}", run.log);
  return workspace.read(bitcode_file);
}

} // namespace ga::frontend
