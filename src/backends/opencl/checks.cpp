#include "backends/opencl/checks.hpp"

#include "backends/opencl/driver.hpp"

#include <gpuarray/backend_frontend.h>

#include <map>
#include <sstream>

namespace ga::opencl {
namespace {

int (*compile_plainly)(const ga_build *, const ga_sink *);
const void *(*find_service)(const char *);

/// Takes the image and the log of a build, and what it tells of checks. Nothing here may throw.
struct Output {
  struct Kernel {
    std::string entry;
    std::string problem;
    size_t checks = GA_CHECKS_NONE;
  };

  template <class Action>
  static void receive(void *self, Action action) noexcept {
    try {
      action(*static_cast<Output *>(self));
    } catch (const std::bad_alloc &) {
      static_cast<Output *>(self)->is_whole = false;
    }
  }

  static void take_log(void *self, const char *text) {
    receive(self, [&](Output &out) { out.log += text; });
  }
  static void take_image(void *self, const void *bytes, size_t size) {
    receive(self, [&](Output &out) { out.image.assign(static_cast<const char *>(bytes), size); });
  }
  static void take_text(void *self, const char *text) {
    receive(self, [&](Output &out) { out.texts.emplace_back(text); });
  }
  static void take_kernel(void *self, const ga_kernel_info *info) {
    receive(self, [&](Output &out) {
      out.kernels[info->symbol] = {"", info->problem ? info->problem : "", info->checks};
    });
  }
  static void take_entry(void *self, const ga_translated_kernel *info) {
    receive(self, [&](Output &out) {
      Kernel &kernel = out.kernels[info->symbol];
      kernel.entry = info->entry;
      if (*info->variables)
        kernel.problem = "it uses a variable of the program's, or a large table";
    });
  }
  template <class... Args>
  static void ignore(void *, Args...) {}

  std::string log;
  std::string image;
  std::vector<std::string> texts;
  std::map<std::string, Kernel> kernels;
  bool is_whole = true;
  ga_sink sink{sizeof sink, this,   take_log, take_image, take_kernel,
               ignore,      ignore, ignore,   take_text};
  ga_translation_sink details{sizeof details, this, take_entry, ignore};
};

/// Passes the driver's signatures on, each with what became of its checks.
struct Signatures {
  static const Signatures &of(void *self) { return *static_cast<const Signatures *>(self); }

  static void take_kernel(void *self, const ga_kernel_info *given) {
    const auto &[out, kernels, otherwise] = of(self);
    const auto found = std::ranges::find_if(
        kernels, [&](const auto &kernel) { return kernel.first == given->symbol; });
    const Output::Kernel &kernel = found == kernels.end() ? otherwise : found->second;
    ga_kernel_info info = *given;
    if (!info.problem && !kernel.problem.empty()) info.problem = kernel.problem.c_str();
    if (!info.problem) info.symbol = kernel.entry.c_str();
    info.checks = info.problem ? size_t{GA_CHECKS_NONE} : kernel.checks;
    out.kernel(out.self, &info);
  }

  ga_sink sink() {
    return {
        sizeof(ga_sink),
        this,
        [](void *self, const char *text) { of(self).out.log(of(self).out.self, text); },
        Output::ignore,
        take_kernel,
        [](void *self, const ga_param_info *one) { of(self).out.param(of(self).out.self, one); },
        Output::ignore,
        [](void *self, const gpufield *one) { of(self).out.field(of(self).out.self, one); },
        Output::ignore};
  }

  const ga_sink &out;
  const std::map<std::string, Output::Kernel> &kernels;
  Output::Kernel otherwise;
};

/// So that Clang takes the branches of the source that the driver takes.
std::vector<std::string> options_for_clang(const Device &device, const ga_build &build) {
  std::vector<std::string> options = dialect_macros(device);
  const auto version = device.get<std::string>(CL_DEVICE_VERSION);
  options.push_back(fmt::format("-D__OPENCL_VERSION__={}{}0", version.at(7), version.at(9)));
  if (!device.has_double()) options.emplace_back("-DGA_NO_DOUBLE=1");
  std::istringstream extensions(device.get<std::string>(CL_DEVICE_EXTENSIONS));
  for (std::string name; extensions >> name;)
    if (name != "cl_khr_fp64" || device.has_double()) options.push_back("-cl-ext=+" + name);
  for (const char *const *option = build.options; *option; ++option) options.emplace_back(*option);
  return options;
}

std::string first_error(const std::string &log) {
  const size_t start = log.rfind('\n', log.find("error")) + 1;
  return log.substr(start, log.find('\n', start) - start);
}

/// Gives the reason if none of the kernels can be checked.
std::string translate(const ga_build &build, Output &out) {
  const auto *frontend = static_cast<const ga_frontend *>(find_service(GA_FRONTEND_TABLE));
  if (!frontend) fail(GA_LOAD_ERROR, "checks on OpenCL need gpuarray's front end");
  const auto options = options_for_clang(Context::of(build.context).device, build);
  std::vector<const char *> list(options.size() + 1);
  std::ranges::transform(options, list.begin(), &std::string::c_str);
  ga_build request = build;
  request.options = list.data();
  const int code = frontend->check_opencl(&request, &out.sink, &out.details);
  if (code == GA_IMPL_ERROR && !out.log.empty()) return "Clang refuses " + first_error(out.log);
  if (code != GA_NO_ERROR) fail(code, "{}", frontend->error());
  return "";
}

std::string compile_text(const ga_build &build, const std::string &text, Output &out) {
  std::vector<const char *> options;
  for (const char *const *option = build.options; *option; ++option) options.push_back(*option);
  options.insert(options.end(), {"-w", nullptr});
  const char *const none = nullptr;
  ga_build request = build;
  request.source = text.c_str();
  request.headers = request.likely_members = &none;
  request.options = options.data();
  const int code = compile_plainly(&request, &out.sink);
  if (code == GA_MEMORY_ERROR) throw std::bad_alloc();
  return code == GA_NO_ERROR ? "" : "the driver refuses it with checks: " + first_error(out.log);
}

void compile_checked(const ga_build *build, const ga_sink *sink) {
  Output text;
  Output built;
  std::string problem = translate(*build, text);
  if (problem.empty()) problem = compile_text(*build, text.image, built);
  if (!text.is_whole || !built.is_whole) throw std::bad_alloc();
  if (!problem.empty()) text.kernels.clear();
  constexpr std::string_view start = "it cannot be checked, as ";
  for (auto &[symbol, kernel] : text.kernels)
    if (!kernel.problem.empty() && !kernel.problem.starts_with(start))
      kernel.problem.insert(0, start);
  const std::string cause = problem.empty() ? "Clang does not see it" : problem;
  Signatures signatures{*sink, text.kernels, {"", std::string(start) + cause}};
  ga_sink passing = signatures.sink();
  // With no checked image, the driver's own lets the program load, and each kernel be refused.
  if (!problem.empty())
    passing.image = [](void *self, const void *bytes, size_t size) {
      Signatures::of(self).out.image(Signatures::of(self).out.self, bytes, size);
    };
  if (const int code = compile_plainly(build, &passing)) fail(code, "{}", last_failure());
  if (problem.empty()) sink->image(sink->self, built.image.data(), built.image.size());
  for (const std::string &one : text.texts) sink->text(sink->self, one.c_str());
}

} // namespace

void add_checks(ga_backend &table) {
  compile_plainly = table.compile;
  table.take_services = [](const void *(*find)(const char *)) { find_service = find; };
  table.compile = [](const ga_build *build, const ga_sink *sink) {
    return (build->flags & GA_BUILD_CHECKED ? entry<compile_checked> : compile_plainly)(build,
                                                                                        sink);
  };
}

} // namespace ga::opencl
