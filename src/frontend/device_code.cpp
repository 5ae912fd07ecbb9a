#include "frontend/device_code.hpp"

#include "backends/entry.hpp"
#include "frontend/bitcode.hpp"
#include "frontend/checks/checks.hpp"
#include "frontend/inlining.hpp"
#include "frontend/reach.hpp"
#include "frontend/signature.hpp"
#include "frontend/views.hpp"

#include <algorithm>
#include <map>

namespace ga::frontend {
namespace {

using Texts = std::vector<std::string>;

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
    if (const unsigned convention = LLVM(GetFunctionCallConv)(function);
        convention == LLVMPTXKernelCallConv || convention == LLVMSPIRKERNELCallConv)
      kernels.try_emplace(function);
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
      // In OpenCL C, one kernel may call another.
      for (LLVMValueRef user : users(function))
        if (callee_name(user) == symbol) LLVM(SetInstructionCallConv)(user, LLVMCCallConv);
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

/// Where it is used, be that through other constants, such as a table of functions.
Place place_of_use(LLVMValueRef value) {
  Values found{value};
  for (size_t i = 0; i < found.size(); ++i)
    for (LLVMValueRef user : users(found[i])) {
      if (LLVM(IsAInstruction)(user)) return place_of(user);
      if (std::ranges::find(found, user) == found.end()) found.push_back(user);
    }
  return {"<source>", 1};
}

void refuse_what_is_undefined(LLVMModuleRef module, const ga_sink &sink) {
  for (LLVMValueRef function : functions(module))
    for (LLVMValueRef instruction : instructions(function))
      if (std::ranges::any_of(operands(instruction), LLVM(IsAInlineAsm)))
        refuse(sink, place_of(instruction), "inline PTX runs only on CUDA devices");
  for (LLVMValueRef function : functions(module)) {
    if (!LLVM(IsDeclaration)(function) || users(function).empty()) continue;
    const std::string name(name_of(function));
    if (name.starts_with("llvm.nvvm."))
      refuse(sink, place_of_use(function), name + " runs only on CUDA devices");
    if (!name.starts_with("llvm.") && !name.starts_with("__ga_"))
      refuse(sink, place_of_use(function),
             plugin::demangled(name) + " is defined nowhere, or is host code, which a kernel "
                                       "cannot call; mark it __device__");
  }
  for (LLVMValueRef global : globals(module))
    if (LLVM(IsDeclaration)(global) &&
        LLVM(GetPointerAddressSpace)(LLVM(TypeOf)(global)) != shared_space)
      refuse(sink, place_of_use(global),
             plugin::demangled(std::string(name_of(global))) +
                 " is defined nowhere in device code");
}

DeviceCode prepared(const std::string &bitcode, const std::vector<Instance> &instances,
                    const ga_build &build, const ga_sink &sink, bool is_cuda, bool finds_races) {
  const bool is_checked = build.flags & GA_BUILD_CHECKED;
  // Pointers cannot be traced through variables that stay in memory.
  const bool keeps_variables = build.debug && !is_checked;
  DeviceCode code;
  code.module = read_module(code.context, bitcode);
  LLVMModuleRef module = code.module.get();
  code.kernels = kernels_of(module);
  name_instances(code, instances, sink);
  for (Kernel &kernel : code.kernels) split_views(kernel);

  Values kept;
  for (const Kernel &kernel : code.kernels) kept.push_back(kernel.function);
  Texts variables;
  for (LLVMValueRef global : globals(module))
    if (is_cuda && is_variable(global)) {
      variables.emplace_back(name_of(global));
      LLVM(SetGlobalConstant)(global, false);
      LLVM(SetExternallyInitialized)(global, true);
      if (!(build.flags & GA_BUILD_USED_VARIABLES)) kept.push_back(global);
    }
  code.library_calls = LibraryCalls(module);
  if (is_checked) keep_accesses_as_written(module);
  inline_everything(module, kept, keeps_variables);
  for (const std::string &symbol : variables)
    if (LLVMValueRef global = LLVM(GetNamedGlobal)(module, symbol.c_str())) {
      LLVM(SetLinkage)(global, LLVMExternalLinkage);
      code.variables.push_back({global, symbol, plugin::source_name(symbol)});
    }
  // In OpenCL C, what is undefined is built in, and the driver has it.
  if (is_cuda) refuse_what_is_undefined(module, sink);
  if (!keeps_variables)
    for (Kernel &kernel : code.kernels) find_reach(kernel);
  if (is_checked) add_checks(code, sink, finds_races);
  code.context.check();
  return code;
}

} // namespace

DeviceCode compile_cuda(const ga_build &build, const ga_sink &sink, const Texts &flags,
                        bool finds_races) {
  std::vector<Instance> instances = instances_of(build);
  const std::string bitcode = cuda_bitcode(build, instances, flags, sink);
  return prepared(bitcode, instances, build, sink, true, finds_races);
}

DeviceCode compile_opencl(const ga_build &build, const ga_sink &sink) {
  return prepared(opencl_bitcode(build, sink), {}, build, sink, false, false);
}

void report_kernel(const Kernel &kernel, const ga_function_info *attributes, const ga_sink &sink) {
  ga_kernel_info info{};
  info.struct_size = sizeof info;
  info.name = kernel.name.c_str();
  info.symbol = kernel.symbol.c_str();
  info.problem = kernel.problem.empty() ? nullptr : kernel.problem.c_str();
  info.attributes = attributes;
  info.reach = kernel.reach;
  std::vector<const plugin::KernelParam *> params;
  for (size_t i = 0; i < kernel.params.size(); i += kernel.params[i].is_view ? 2 : 1) {
    if (i < 64) info.unwritten |= (kernel.unwritten >> i & 1) << params.size();
    params.push_back(&kernel.params[i]);
  }
  info.checks = kernel.checks;
  sink.kernel(sink.self, &info);
  for (const plugin::KernelParam *param : params)
    plugin::report_param(*param, sink, GA_PARAM_SPLIT_VIEW);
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
