#include "backends/opencl/signature.hpp"

#include "backends/type_names.hpp"
#include "ptx/merging.hpp"
#include "ptx/module.hpp"
#include "ptx/traffic.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace ga::opencl {
namespace {

constexpr const char *probe_source =
#include "probe.cl.inc"
    ;

struct TypeFacts {
  int typecode = GA_OPAQUE;
  size_t size = 0; ///< 0 if it is not known.
  size_t align = 1;
  bool is_wide_long_long = false;
};

struct Parameter {
  std::string name;
  std::string type; ///< Without the star of a pointer.
  cl_kernel_arg_address_qualifier space = 0;
  bool is_const = false;

  bool is_pointer() const { return space != CL_KERNEL_ARG_ADDRESS_PRIVATE; }
  bool is_object() const {
    return type == "sampler_t" || (type.starts_with("image") && type.ends_with("_t"));
  }
};

Parameter parameter_of(const cl::Kernel &kernel, cl_uint index) {
  const auto get = [&](cl_kernel_arg_info name, auto &value) {
    check(kernel.getArgInfo(index, name, &value), "reading a kernel's signature");
  };
  Parameter parameter;
  cl_kernel_arg_type_qualifier qualifiers = 0;
  get(CL_KERNEL_ARG_NAME, parameter.name);
  get(CL_KERNEL_ARG_TYPE_NAME, parameter.type);
  get(CL_KERNEL_ARG_ADDRESS_QUALIFIER, parameter.space);
  get(CL_KERNEL_ARG_TYPE_QUALIFIER, qualifiers);
  parameter.type.erase(parameter.type.find_last_not_of(std::string_view("* \0", 3)) + 1);
  // Clang shortens "unsigned long" in it too.
  if (parameter.type == "ulong long") parameter.type = "unsigned long long";
  parameter.is_const =
      (qualifiers & CL_KERNEL_ARG_TYPE_CONST) || parameter.space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  return parameter;
}

std::optional<TypeFacts> builtin_facts(const std::string &name) {
  if (name == "void") return TypeFacts{};
  // The library's array kernels name their plans by size.
  if (constexpr std::string_view sized = "ga_words_"; name.starts_with(sized))
    return TypeFacts{GA_OPAQUE,
                     std::strtoul(name.c_str() + sized.size(), nullptr, 10) * sizeof(cl_ulong),
                     sizeof(cl_ulong)};
  if (name.ends_with("long long") || name.ends_with("longlong")) return std::nullopt;
  const NamedType type = named_type(name);
  const size_t size = type.element_size * (type.width == 3 ? 4 : type.width);
  return size != 0 ? std::optional(TypeFacts{type.typecode, size, size}) : std::nullopt;
}

std::vector<std::string> builtin_names(const Device &device) {
  std::vector<std::string> names = {"char", "uchar", "short", "ushort", "int",
                                    "uint", "long",  "ulong", "float"};
  if (device.has_double()) names.emplace_back("double");
  for (const std::string &scalar : std::vector(names))
    for (const char *width : {"2", "3", "4", "8", "16"}) names.push_back(scalar + width);
  names.insert(names.end(),
               {"signed char", "half", "struct ga_half", "long long", "unsigned long long"});
  return names;
}

/// Asks the compiler about types through probe.cl. The questions about a type carry its number.
class Probe {
public:
  explicit Probe(const Device &device) : device_(device) {}

  void ask(const std::string &question) { text_ += question + "\n"; }

  bool run(const Rebuild &rebuild) {
    program_ = rebuild(text_);
    return program_.has_value();
  }

  size_t answer(size_t number, const char *what) const {
    std::array<size_t, 3> block{};
    const cl::Kernel kernel(*program_, fmt::format("ga_probe_{}_{}", number, what).c_str());
    check(kernel.getWorkGroupInfo(device_.native(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &block),
          "reading a type's size");
    return block[0] - 1;
  }

private:
  const Device &device_;
  std::string text_ = probe_source;
  std::optional<cl::Program> program_;
};

/// The types that only the compiler can explain.
class NamedTypes {
public:
  void add(const Parameter &parameter) {
    if (!builtin_facts(parameter.type) && !parameter.is_object() &&
        parameter.space != CL_KERNEL_ARG_ADDRESS_LOCAL)
      types_[parameter.type].is_passed_by_value |= !parameter.is_pointer();
  }

  void probe(const Device &device, const Rebuild &rebuild) {
    if (!types_.empty() && !identify(device, rebuild)) {
      // A driver may report a name that cannot be written, and what a pointer is to may stay
      // unknown.
      std::erase_if(types_, [](const auto &type) { return !type.second.is_passed_by_value; });
      if (!types_.empty()) identify(device, rebuild);
    }
  }

  TypeFacts facts(const std::string &name) const {
    const auto found = types_.find(name);
    return found != types_.end() ? found->second.facts : builtin_facts(name).value_or(TypeFacts{});
  }

private:
  struct Type {
    bool is_passed_by_value = false;
    TypeFacts facts;
  };

  bool identify(const Device &device, const Rebuild &rebuild) {
    const auto builtins = builtin_names(device);
    Probe probe(device);
    probe.ask("__GA_TELL(ga_probe_0_long_long, sizeof(long long))");
    size_t number = 0;
    for (const auto &[name, type] : types_) {
      std::string which;
      for (size_t i = 0; i < builtins.size(); ++i)
        which +=
            fmt::format("__builtin_types_compatible_p({}, {}) ? {} : ", name, builtins[i], i + 1);
      probe.ask(fmt::format("__GA_TELL(ga_probe_{}_builtin, ({}0))", ++number, which));
      // A pointer may be to a type that has no size.
      if (type.is_passed_by_value)
        probe.ask(fmt::format("__GA_TELL_LAYOUT(ga_probe_{}, {})", number, name));
    }
    if (!probe.run(rebuild)) return false;
    number = 0;
    for (auto &[name, type] : types_) {
      const size_t builtin = probe.answer(++number, "builtin");
      const std::string plain = builtin == 0 ? "" : builtins.at(builtin - 1);
      TypeFacts &facts = type.facts;
      facts.is_wide_long_long = plain.ends_with("long long") && probe.answer(0, "long_long") != 8;
      if (!facts.is_wide_long_long)
        facts.typecode = plain == "struct ga_half" ? GA_HALF : named_type(plain).typecode;
      if (!type.is_passed_by_value) continue;
      facts.size = probe.answer(number, "size_low") + 256 * probe.answer(number, "size_high");
      facts.align = probe.answer(number, "align") + 1;
    }
    return true;
  }

  std::map<std::string, Type> types_;
};

std::string problem_of(const std::vector<Parameter> &parameters, const NamedTypes &types) {
  for (const Parameter &parameter : parameters) {
    if (parameter.is_object())
      return fmt::format("the parameter {} is an image or a sampler, which cannot be passed",
                         parameter.name);
    if (parameter.space == CL_KERNEL_ARG_ADDRESS_LOCAL)
      return fmt::format(
          "the __local parameter {} is not the last; only the last gets dynamic shared memory",
          parameter.name);
    if (types.facts(parameter.type).is_wide_long_long)
      return fmt::format("the parameter {} has the type long long, which is 128 bits wide in this "
                         "OpenCL C; use long or ga_long",
                         parameter.name);
    if (!parameter.is_pointer() && types.facts(parameter.type).size == 0)
      return fmt::format("the compiler did not tell the size of {}, the type of {}", parameter.type,
                         parameter.name);
  }
  return "";
}

void report_kernel(const Device &device, const cl::Kernel &kernel,
                   const std::vector<Parameter> &parameters, const NamedTypes &types,
                   const ptx::Module &ptx, const ga_sink &sink) {
  const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  const auto read = std::ranges::find(ptx.kernels, name, &ptx::Kernel::symbol);
  const auto code = ptx::read_instructions(read == ptx.kernels.end() ? "" : read->body);
  const std::string problem = problem_of(parameters, types);
  const auto block = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.native());
  // Some drivers report no shared memory for a kernel that was loaded from a binary.
  const ga_function_info attributes{
      sizeof attributes, GA_UNKNOWN,
      GA_UNKNOWN,        kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device.native()),
      GA_UNKNOWN,        GA_UNKNOWN,
      GA_UNKNOWN,        {}};
  const ga_kernel_info info{sizeof info,
                            name.c_str(),
                            name.c_str(),
                            problem.empty() ? nullptr : problem.c_str(),
                            {block[0], block[1], block[2]},
                            &attributes,
                            ptx::merging_of(code),
                            GA_REACH_UNKNOWN,
                            ptx::traffic_of(code)};
  sink.kernel(sink.self, &info);
  for (const Parameter &parameter : parameters) {
    const TypeFacts facts = types.facts(parameter.type);
    std::string shown = parameter.type;
    ga_param_info param{sizeof param, parameter.name.c_str(), nullptr, facts.size,
                        facts.align,  facts.typecode,         0};
    if (parameter.is_pointer()) {
      shown = fmt::format("{}{} *", parameter.is_const ? "const " : "", parameter.type);
      param.size = param.align = sizeof(cl_mem);
      param.flags |= GA_PARAM_POINTER | (parameter.is_const ? GA_PARAM_CONST : 0);
    }
    param.type = shown.c_str();
    sink.param(sink.self, &param);
  }
}

} // namespace

std::vector<cl::Kernel> kernels_of(cl::Program program) {
  std::vector<cl::Kernel> kernels;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() != 0)
    check(program.createKernels(&kernels), "listing the kernels");
  return kernels;
}

void report_signatures(const Device &device, cl::Program program, std::string_view image,
                       const Rebuild &rebuild, const ga_sink &sink) {
  const std::vector<cl::Kernel> kernels = kernels_of(std::move(program));
  std::vector<std::vector<Parameter>> lists;
  NamedTypes types;
  for (const cl::Kernel &kernel : kernels) {
    auto &parameters = lists.emplace_back();
    for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
      types.add(parameters.emplace_back(parameter_of(kernel, i)));
    if (!parameters.empty() && (parameters.back().space == CL_KERNEL_ARG_ADDRESS_LOCAL ||
                                parameters.back().name == filler_parameter))
      parameters.pop_back();
  }
  types.probe(device, rebuild);
  const bool is_ptx = image.starts_with("//\n// Generated by NVIDIA");
  const ptx::Module ptx = ptx::read_module(is_ptx ? image : "");
  for (size_t i = 0; i < kernels.size(); ++i)
    report_kernel(device, kernels[i], lists[i], types, ptx, sink);
}

} // namespace ga::opencl
