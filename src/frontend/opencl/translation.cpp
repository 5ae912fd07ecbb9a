#include "frontend/opencl/translation.hpp"

#include "frontend/opencl/kernel_text.hpp"
#include "frontend/opencl/prelude.hpp"

#include <algorithm>

namespace ga::frontend::opencl {
namespace {

constexpr size_t cuda_warp_size = 32;

// Little more than tidying, since the driver optimises, and does best with loops as people write
// them. But only LLVM knows here that a float4's members may be loaded as one.
constexpr const char *tidying_passes =
    "function(lower-constant-intrinsics,sroa,early-cse,instsimplify,simplifycfg,"
    "load-store-vectorizer,instsimplify,adce)";

std::string typedef_lines(const Typedefs &typedefs) {
  std::string plain;
  std::string doubles;
  for (const std::string &line : typedefs)
    (line.starts_with("typedef double") ? doubles : plain) += line + '\n';
  if (!doubles.empty()) plain += "#ifdef cl_khr_fp64\n" + doubles + "#endif\n";
  return plain.empty() ? "" : plain + '\n';
}

void report_translated(const Kernel &kernel, const KernelText &text, const Storage &storage,
                       const ga_translation_sink &details) {
  std::vector<const char *> variables;
  variables.reserve(text.buffers.size());
  for (const size_t index : text.buffers)
    variables.push_back(storage.buffers()[index].symbol.c_str());
  variables.push_back(nullptr);
  const ga_translated_kernel info{sizeof info,
                                  kernel.symbol.c_str(),
                                  text.entry.c_str(),
                                  variables.data(),
                                  text.needs_doubles.c_str(),
                                  text.needs_warps.c_str(),
                                  text.needs_extension.c_str(),
                                  text.may_fail};
  details.kernel(details.self, &info);
}

void write_text(DeviceCode code, bool is_cuda, const ga_sink *sink,
                const ga_translation_sink *details) {
  run_passes(code.module.get(), tidying_passes);
  const DataLayout layout(code.module.get());
  Storage storage(layout, !is_cuda);
  for (const Variable &variable : code.variables) try {
      storage.buffer(variable.global);
      sink->variable(sink->self, variable.name.c_str(), variable.symbol.c_str());
    } catch (const Refusal &) {
      // Each kernel that uses it is refused with the reason.
      continue;
    }

  Typedefs typedefs;
  std::string kernels;
  for (Kernel &kernel : code.kernels) {
    ga_function_info attributes{
        sizeof attributes, GA_UNKNOWN, GA_UNKNOWN,
        GA_UNKNOWN,        GA_UNKNOWN, kernel.max_threads ? kernel.max_threads : cuda_block_limit,
        GA_UNKNOWN,        {}};
    std::optional<KernelText> text;
    try {
      if (kernel.problem.empty()) text = kernel_text(kernel, code.library_calls, layout, storage);
    } catch (const Refusal &refusal) {
      kernel.problem = fmt::format(
          "{}: {}", place_of(refusal.at ? refusal.at : kernel.function).text(), refusal.what());
    }
    if (text && text->uses_warps) attributes.block_multiple = cuda_warp_size;
    report_kernel(kernel, &attributes, *sink);
    if (!text) {
      kernels +=
          comment_text(fmt::format("// {} is left out: {}", kernel.name, kernel.problem)) + "\n\n";
      continue;
    }
    report_translated(kernel, *text, storage, *details);
    typedefs.merge(text->typedefs);
    kernels += text->code + '\n';
  }
  for (const Storage::Buffer &buffer : storage.buffers())
    details->variable(details->self, buffer.symbol.c_str(), buffer.size, buffer.initial.data(),
                      buffer.initial.size());
  for (const std::string &text : storage.texts()) sink->text(sink->self, text.c_str());
  const std::string own = typedef_lines(typedefs) + storage.table_definitions() + kernels;
  std::string all =
      "// OpenCL C 1.2, translated from CUDA C++ by gpuarray.\n\n" + prelude_for(own) + own;
  all.pop_back();
  sink->image(sink->self, all.data(), all.size());
}

} // namespace

void translate(const ga_build *build, const ga_sink *sink, const ga_translation_sink *details) {
  // Without the last, a constant that is too large for its integer would fold to no value at all.
  write_text(compile_cuda(*build, *sink,
                          {"-D__GA_FAST_PRIMITIVES", "-D__GA_VIEW_OFFSETS",
                           "-fno-strict-float-cast-overflow"}),
             true, sink, details);
}

void check_opencl(const ga_build *build, const ga_sink *sink, const ga_translation_sink *details) {
  write_text(compile_opencl(*build, *sink), false, sink, details);
}

} // namespace ga::frontend::opencl
