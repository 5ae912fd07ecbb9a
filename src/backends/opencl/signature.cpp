#include "backends/opencl/signature.hpp"

#include "backends/members.hpp"
#include "backends/type_names.hpp"
#include "ptx/merging.hpp"
#include "ptx/module.hpp"
#include "ptx/traffic.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>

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
  bool is_struct = false;
  std::vector<plugin::Member> members{};
};

struct Parameter {
  std::string name;
  std::string type; ///< Without the star of a pointer.
  cl_kernel_arg_address_qualifier space = 0;
  bool is_const = false;
  size_t view_rank = 0; ///< If it is the pointer of a GA_VIEW.

  bool is_local() const { return space == CL_KERNEL_ARG_ADDRESS_LOCAL; }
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

/// A GA_VIEW is two of the driver's parameters, and one of these.
std::vector<Parameter> parameters_of(const cl::Kernel &kernel) {
  constexpr std::string_view layout = "__ga_view_";
  std::vector<Parameter> parameters;
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    Parameter next = parameter_of(kernel, i);
    if (const size_t at = next.type.find(layout);
        at != std::string::npos && !parameters.empty() && parameters.back().is_pointer()) {
      parameters.back().name = next.name;
      parameters.back().view_rank = std::stoul(next.type.substr(at + layout.size()));
    } else if (next.name != filler_parameter) {
      parameters.push_back(std::move(next));
    }
  }
  return parameters;
}

std::optional<TypeFacts> builtin_facts(const std::string &name) {
  if (name == "void") return TypeFacts{};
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

/// Asks the compiler for numbers through probe.cl, and gives each answer to its receiver.
class Probe {
public:
  /// Words this large are told as this.
  static constexpr size_t too_large = 0xffff;

  void ask_byte(const std::string &expression, size_t &answer) { ask("", expression, answer); }
  void ask_word(const std::string &expression, size_t &answer) { ask("_WORD", expression, answer); }
  const std::string &text() const { return text_; }

  bool run(const Device &device, const Rebuild &rebuild) const {
    const auto program = rebuild(text_);
    if (!program) return false;
    const auto told = [&](size_t number, const char *part) {
      std::array<size_t, 3> block{};
      const cl::Kernel kernel(*program, fmt::format("ga_probe_{}{}", number, part).c_str());
      check(kernel.getWorkGroupInfo(device.native(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE, &block),
            "reading a type's size");
      return block[0] - 1;
    };
    for (size_t i = 0; i < questions_.size(); ++i)
      *questions_[i].answer =
          questions_[i].is_word ? told(i, "_low") + 256 * told(i, "_high") : told(i, "");
    return true;
  }

private:
  struct Question {
    size_t *answer;
    bool is_word;
  };

  void ask(std::string_view form, const std::string &expression, size_t &answer) {
    text_ += fmt::format("__GA_TELL{}(ga_probe_{}, ({}))\n", form, questions_.size(), expression);
    questions_.push_back({&answer, !form.empty()});
  }

  std::string text_ = probe_source;
  std::vector<Question> questions_;
};

/// The types that only the compiler can explain.
class NamedTypes {
public:
  NamedTypes(const Device &device, plugin::LikelyMembers likely)
      : device_(device), builtins_(builtin_names(device)), likely_(std::move(likely)) {}

  void know(const ga_known_type &type) { known_[type.name] = {GA_OPAQUE, type.size, type.align}; }

  void add(const Parameter &parameter) {
    if (known_.contains(parameter.type)) return;
    if (!builtin_facts(parameter.type) && !parameter.is_object() && !parameter.is_local())
      types_[parameter.type].is_passed_by_value |= !parameter.is_pointer();
  }

  /// One question that the compiler refuses spoils all, so each try leaves more of them out.
  void probe(const Rebuild &rebuild) {
    std::set<std::string> tried;
    for (const Scope scope :
         {Scope::all, Scope::defined_structs, Scope::sizes, Scope::kinds, Scope::values}) {
      if (scope == Scope::values)
        std::erase_if(types_, [](const auto &type) { return !type.second.is_passed_by_value; });
      if (types_.empty()) return;
      Probe probe;
      size_t long_long = 0;
      probe.ask_byte("sizeof(long long)", long_long);
      std::map<std::string, Answers> answers;
      for (const auto &[name, type] : types_) ask(probe, scope, name, type, answers[name]);
      if (!tried.insert(probe.text()).second || !probe.run(device_, rebuild)) continue;
      for (auto &[name, type] : types_) type.facts = facts_from(answers[name], type, long_long);
      return;
    }
  }

  TypeFacts facts(const std::string &name) const {
    if (known_.contains(name)) return known_.at(name);
    const auto found = types_.find(name);
    return found != types_.end() ? found->second.facts : builtin_facts(name).value_or(TypeFacts{});
  }

private:
  /// A pointer may be to a type that has no size, the guess of a struct's members may be wrong, and
  /// a driver may report a name that cannot be written.
  enum class Scope : char { all, defined_structs, sizes, kinds, values };

  struct Type {
    bool is_passed_by_value = false;
    TypeFacts facts;
  };

  struct Answers {
    struct Member {
      std::string name;
      size_t builtin = 0;
      size_t offset = 0;
      size_t size = 0;
    };

    size_t builtin = 0;
    size_t size = 0;
    size_t align_less_one = 0;
    std::vector<Member> members;
  };

  /// An expression for the type's place among the built-in ones, from 1, or 0.
  std::string which_builtin(const std::string &type) const {
    std::string which;
    for (size_t i = 0; i < builtins_.size(); ++i)
      which +=
          fmt::format("__builtin_types_compatible_p({}, {}) ? {} : ", type, builtins_[i], i + 1);
    return which + "0";
  }

  void ask(Probe &probe, Scope scope, const std::string &name, const Type &type,
           Answers &answers) const {
    const auto paths = likely_.find(name.substr(name.rfind(' ') + 1));
    const bool is_defined = paths != likely_.end();
    probe.ask_byte(which_builtin(name), answers.builtin);
    if (type.is_passed_by_value)
      probe.ask_byte(fmt::format("__alignof__({}) - 1", name), answers.align_less_one);
    // PoCL prints its count of errors, so a struct that is only declared is not even tried.
    const bool may_have_size = scope == Scope::all && !name.starts_with("struct ");
    if (type.is_passed_by_value || may_have_size || (is_defined && scope <= Scope::sizes))
      probe.ask_word(fmt::format("sizeof({})", name), answers.size);
    if (!is_defined || scope > Scope::defined_structs) return;
    answers.members.resize(paths->second.size());
    for (size_t i = 0; i < answers.members.size(); ++i) {
      const std::string &path = paths->second[i];
      Answers::Member &member = answers.members[i];
      member.name = path.substr(0, path.find('['));
      probe.ask_byte(which_builtin(fmt::format("__typeof__(__GA_MEMBER({}, {}))", name, path)),
                     member.builtin);
      probe.ask_word(fmt::format("__builtin_offsetof({}, {})", name, member.name), member.offset);
      probe.ask_word(fmt::format("sizeof __GA_MEMBER({}, {})", name, member.name), member.size);
    }
  }

  TypeFacts facts_from(const Answers &answers, const Type &type, size_t long_long) const {
    const auto is_wide = [&](size_t builtin) {
      return builtin != 0 && builtins_.at(builtin - 1).ends_with("long long") && long_long != 8;
    };
    const auto typecode = [&](size_t builtin) -> int {
      if (builtin == 0 || is_wide(builtin)) return GA_OPAQUE;
      const std::string &plain = builtins_.at(builtin - 1);
      return plain == "struct ga_half" ? GA_HALF : named_type(plain).typecode;
    };
    TypeFacts facts{typecode(answers.builtin), answers.size, answers.align_less_one + 1,
                    is_wide(answers.builtin)};
    facts.is_struct = answers.builtin == 0 && answers.size != 0 &&
                      (type.is_passed_by_value || answers.size != Probe::too_large);
    for (const Answers::Member &member : answers.members)
      if (member.offset + member.size <= answers.size)
        facts.members.push_back(
            {member.name, member.offset, member.size, typecode(member.builtin)});
    return facts;
  }

  const Device &device_;
  std::vector<std::string> builtins_;
  plugin::LikelyMembers likely_;
  std::map<std::string, Type> types_;
  std::map<std::string, TypeFacts> known_;
};

std::string problem_of(const std::vector<Parameter> &parameters, const NamedTypes &types) {
  for (const Parameter &parameter : parameters) {
    if (parameter.is_object())
      return fmt::format("the parameter {} is an image or a sampler, which cannot be passed",
                         parameter.name);
    if (!parameter.is_local() && types.facts(parameter.type).is_wide_long_long)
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
                            ptx::traffic_of(code),
                            0,
                            GA_CHECKS_NONE};
  sink.kernel(sink.self, &info);
  for (const Parameter &parameter : parameters) {
    const TypeFacts facts = types.facts(parameter.type);
    const bool is_struct = facts.is_struct && !parameter.is_local();
    std::string shown = parameter.type;
    ga_param_info param{sizeof param, parameter.name.c_str(), nullptr, facts.size,
                        facts.align,  facts.typecode,         0,       is_struct ? facts.size : 0};
    if (parameter.is_local()) {
      shown = fmt::format("__local {} *", parameter.type);
      param.size = param.align = sizeof(size_t);
      param.typecode = GA_SIZE;
      param.flags = GA_PARAM_LOCAL;
    } else if (parameter.is_pointer()) {
      shown = fmt::format("{}{} *", parameter.is_const ? "const " : "", parameter.type);
      param.size = param.align = sizeof(cl_mem);
      param.flags |= GA_PARAM_POINTER | (parameter.is_const ? GA_PARAM_CONST : 0);
      if (parameter.view_rank != 0)
        plugin::make_view(param, shown, parameter.view_rank, GA_PARAM_SPLIT_VIEW);
    }
    param.type = shown.c_str();
    sink.param(sink.self, &param);
    if (is_struct) plugin::report_members(facts.members, sink);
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
                       const ga_build &build, const Rebuild &rebuild, const ga_sink &sink) {
  const std::vector<cl::Kernel> kernels = kernels_of(std::move(program));
  std::vector<std::vector<Parameter>> lists;
  NamedTypes types(device, plugin::likely_members(build.likely_members));
  if (build.struct_size > offsetof(ga_build, known_types) && build.known_types)
    for (const ga_known_type *known = build.known_types; known->name; ++known) types.know(*known);
  for (const cl::Kernel &kernel : kernels)
    for (const Parameter &parameter : lists.emplace_back(parameters_of(kernel)))
      types.add(parameter);
  types.probe(rebuild);
  const bool is_ptx = image.starts_with("//\n// Generated by NVIDIA");
  const ptx::Module ptx = ptx::read_module(is_ptx ? image : "");
  for (size_t i = 0; i < kernels.size(); ++i)
    report_kernel(device, kernels[i], lists[i], types, ptx, sink);
}

} // namespace ga::opencl
