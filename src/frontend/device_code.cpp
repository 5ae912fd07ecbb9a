#include "frontend/device_code.hpp"

#include "backends/entry.hpp"
#include "frontend/built_ins.hpp"
#include "frontend/checks/checks.hpp"
#include "frontend/clang.hpp"
#include "frontend/headers.hpp"
#include "frontend/inlining.hpp"
#include "frontend/options.hpp"
#include "frontend/reach.hpp"
#include "frontend/signature.hpp"

#include <algorithm>
#include <map>

namespace ga::frontend {
namespace {

using Texts = std::vector<std::string>;

/// An expression that names a kernel. A guess from the host code may not compile.
struct Instance {
  std::string expression;
  bool is_guess = false;
};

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

ClangRun run_on_cuda(const ga_build &build, const std::vector<Instance> &instances,
                     const Texts &macros, bool has_all_built_ins, const Workspace &workspace) {
  // Without its host code, a source is given what nvcc gives to every file.
  const bool is_as_for_nvcc = build.flags & GA_BUILD_DEVICE_CODE;
  std::string source = fmt::format("{}#include <gpuarray/source_start.h>\n{}\n\n",
                                   is_as_for_nvcc ? "#include <gpuarray/nvcc.h>\n" : "", build.source);
  for (size_t i = 0; i < instances.size(); ++i)
    source += fmt::format("#line 1 \"{}\"\n__attribute__((device)) auto *{} = &{};\n",
                          instance_file(instances[i]), instance_symbol(i), instances[i].expression);
  source += "#include <gpuarray/source_end.h>\n";
  std::vector<std::string_view> texts{source};
  for (size_t i = 0; build.headers[i]; ++i)
    workspace.write(build.header_names[i], texts.emplace_back(build.headers[i]));
  const std::string start = built_ins_for(texts, has_all_built_ins);
  texts.emplace_back(start);
  workspace.write(build.source_name, start + source);

  Texts arguments = cuda_arguments(build);
  for (const std::string &macro : macros) arguments.push_back("-D" + macro);
  for (std::string &argument : provide_headers(texts, workspace))
    arguments.push_back(std::move(argument));
  // The types of parameters come from the debug information.
  arguments.insert(arguments.end(), {"-O2", "-Xclang", "-disable-llvm-passes", "-Xclang",
                                     "-debug-info-kind=standalone", "-Xclang", "-dwarf-version=4",
                                     "-fdebug-compilation-dir=.", "-fno-discard-value-names",
                                     "-fno-crash-diagnostics", "-fno-color-diagnostics",
                                     "-emit-llvm", "-c", build.source_name, "-o", "module.bc"});
  return run_clang(arguments, workspace);
}

std::string bitcode_of(const ga_build &build, std::vector<Instance> &instances, const Texts &macros,
                       const ga_sink &sink) {
  const Workspace workspace;
  ClangRun run = run_on_cuda(build, instances, macros, false, workspace);
  if (!run.succeeded) run = run_on_cuda(build, instances, macros, true, workspace);
  const auto is_blamed = [&](const Instance &instance) {
    return instance.is_guess && run.log.find(instance_file(instance)) != std::string::npos;
  };
  while (!run.succeeded && std::erase_if(instances, is_blamed) != 0)
    run = run_on_cuda(build, instances, macros, true, workspace);
  // Its last line counts the errors "when compiling for sm_80".
  if (const size_t at = run.log.rfind(" generated when compiling for "); at != std::string::npos)
    run.log.resize(run.log.rfind('\n', at) + 1);
  sink.log(sink.self, run.log.c_str());
  if (!run.succeeded) plugin::fail(GA_IMPL_ERROR, "Clang refused the source");
  return workspace.read("module.bc");
}

/// Each kernel, with its most threads. Before LLVM 20 these are annotations of the module.
std::map<LLVMValueRef, size_t> marked_kernels(LLVMModuleRef module) {
  std::map<LLVMValueRef, size_t> kernels;
  Values annotations(LLVM(GetNamedMetadataNumOperands)(module, "nvvm.annotations"));
  LLVM(GetNamedMetadataOperands)(module, "nvvm.annotations", annotations.data());
  for (LLVMValueRef annotation : annotations) {
    const Values parts = operands(annotation);
    unsigned size = 0;
    const char *text = LLVM(GetMDString)(parts.at(1), &size);
    if (std::string_view(text, size) == "kernel") kernels.try_emplace(parts[0]);
    if (std::string_view(text, size) == "maxntidx")
      kernels[parts[0]] = LLVM(ConstIntGetZExtValue)(parts.at(2));
  }
  for (LLVMValueRef function : functions(module)) {
    if (LLVM(GetFunctionCallConv)(function) == LLVMPTXKernelCallConv) kernels.try_emplace(function);
    if (LLVMAttributeRef bound =
            LLVM(GetStringAttributeAtIndex)(function, whole_function, "nvvm.maxntid", 12)) {
      unsigned size = 0;
      const char *text = LLVM(GetStringAttributeValue)(bound, &size);
      kernels[function] = std::stoul(std::string(text, size));
    }
  }
  return kernels;
}

std::vector<Kernel> kernels_of(LLVMModuleRef module) {
  const auto marked = marked_kernels(module);
  std::vector<Kernel> kernels;
  for (LLVMValueRef function : functions(module))
    if (marked.contains(function) && !LLVM(IsDeclaration)(function)) {
      const std::string symbol(name_of(function));
      kernels.push_back({function, symbol, plugin::source_name(symbol), params_of(function),
                         marked.at(function)});
      LLVM(SetFunctionCallConv)(function, LLVMCCallConv);
    }
  return kernels;
}

/// The first expression for a kernel gives it its name.
void name_instances(DeviceCode &code, const std::vector<Instance> &instances, const ga_sink &sink) {
  for (size_t i = instances.size(); i-- > 0;) {
    LLVMValueRef pointer = LLVM(GetNamedGlobal)(code.module.get(), instance_symbol(i).c_str());
    LLVMValueRef function = pointer ? LLVM(GetInitializer)(pointer) : nullptr;
    const auto kernel = std::ranges::find(code.kernels, function, &Kernel::function);
    if (kernel != code.kernels.end())
      kernel->name = instances[i].expression;
    else if (!instances[i].is_guess)
      refuse(sink, {instance_file(instances[i]), 1},
             fmt::format("{} is no __global__ function", instances[i].expression));
  }
}

/// Whether the host may read and write it. Clang keeps constants in the same address spaces.
bool is_variable(LLVMValueRef global) {
  const unsigned space = LLVM(GetPointerAddressSpace)(LLVM(TypeOf)(global));
  if ((space != global_space && space != constant_space) || LLVM(IsDeclaration)(global) ||
      name_of(global).starts_with("_ZZ") || name_of(global).find("__ga_") != std::string_view::npos)
    return false;
  return !LLVM(IsGlobalConstant)(global) || LLVM(GetLinkage)(global) == LLVMExternalLinkage ||
         (LLVM(IsNull)(LLVM(GetInitializer)(global)) &&
          LLVM(GetTypeKind)(LLVM(GlobalGetValueType)(global)) == LLVMArrayTypeKind);
}

void refuse_what_is_undefined(LLVMModuleRef module, const ga_sink &sink) {
  for (LLVMValueRef function : functions(module))
    for (LLVMValueRef instruction : instructions(function))
      for (LLVMValueRef used : operands(instruction)) {
        if (LLVM(IsAInlineAsm)(used))
          refuse(sink, place_of(instruction), "inline PTX runs only on CUDA devices");
        if (!LLVM(IsAFunction)(used) || !LLVM(IsDeclaration)(used)) continue;
        const std::string name(name_of(used));
        if (name.starts_with("llvm.nvvm."))
          refuse(sink, place_of(instruction), name + " runs only on CUDA devices");
        if (!name.starts_with("llvm.") && !name.starts_with("__ga_"))
          refuse(sink, place_of(instruction),
                 plugin::demangled(name) + " is defined nowhere, or is host code, which a kernel "
                                           "cannot call; mark it __device__");
      }
  for (LLVMValueRef global : globals(module)) {
    if (!LLVM(IsDeclaration)(global) ||
        LLVM(GetPointerAddressSpace)(LLVM(TypeOf)(global)) == shared_space)
      continue;
    LLVMValueRef user = global;
    while (!LLVM(IsAInstruction)(user) && !users(user).empty()) user = users(user)[0];
    refuse(sink, LLVM(IsAInstruction)(user) ? place_of(user) : Place{"<source>", 1},
           plugin::demangled(std::string(name_of(global))) + " is defined nowhere in device code");
  }
}

} // namespace

DeviceCode compile_cuda(const ga_build &build, const ga_sink &sink, const Texts &macros, bool finds_races) {
  const bool is_checked = build.flags & GA_BUILD_CHECKED;
  // Pointers cannot be traced through variables that stay in memory.
  const bool keeps_variables = build.debug && !is_checked;
  DeviceCode code;
  std::vector<Instance> instances = instances_of(build);
  code.module = read_module(code.context, bitcode_of(build, instances, macros, sink));
  LLVMModuleRef module = code.module.get();
  code.kernels = kernels_of(module);
  name_instances(code, instances, sink);

  Values kept;
  for (const Kernel &kernel : code.kernels) kept.push_back(kernel.function);
  Texts variables;
  for (LLVMValueRef global : globals(module))
    if (is_variable(global)) {
      variables.emplace_back(name_of(global));
      LLVM(SetGlobalConstant)(global, false);
      LLVM(SetExternallyInitialized)(global, true);
      if (!(build.flags & GA_BUILD_USED_VARIABLES)) kept.push_back(global);
    }
  code.library_calls = LibraryCalls(module);
  inline_everything(module, kept, keeps_variables);
  for (const std::string &symbol : variables)
    if (LLVMValueRef global = LLVM(GetNamedGlobal)(module, symbol.c_str())) {
      LLVM(SetLinkage)(global, LLVMExternalLinkage);
      code.variables.push_back({global, symbol, plugin::source_name(symbol)});
    }
  refuse_what_is_undefined(module, sink);
  if (!keeps_variables)
    for (Kernel &kernel : code.kernels) find_reach(kernel);
  if (is_checked) add_checks(code, sink, finds_races);
  code.context.check();
  return code;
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
  return workspace.read("module.bc");
}

void report_kernel(const Kernel &kernel, const ga_function_info *attributes, const ga_sink &sink) {
  ga_kernel_info info{};
  info.struct_size = sizeof info;
  info.name = kernel.name.c_str();
  info.symbol = kernel.symbol.c_str();
  info.problem = kernel.problem.empty() ? nullptr : kernel.problem.c_str();
  info.attributes = attributes;
  info.reach = kernel.reach;
  info.unwritten = kernel.unwritten;
  info.checks = kernel.checks;
  sink.kernel(sink.self, &info);
  for (const plugin::KernelParam &param : kernel.params) plugin::report_param(param, sink);
}

void report(const DeviceCode &code, const ga_sink &sink) {
  for (const Kernel &kernel : code.kernels) report_kernel(kernel, nullptr, sink);
  for (const Variable &variable : code.variables)
    sink.variable(sink.self, variable.name.c_str(), variable.symbol.c_str());
}

void refuse(const ga_sink &sink, const Place &place, const std::string &message) {
  const std::string line = fmt::format("{}: error: {}", place.text(), message);
  sink.log(sink.self, (line + '\n').c_str());
  plugin::fail(GA_IMPL_ERROR, "{}", line);
}

} // namespace ga::frontend
