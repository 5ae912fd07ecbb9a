#include "backends/cuda/architecture.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/headers.hpp"
#include "backends/cuda/layouts.hpp"
#include "backends/cuda/linker.hpp"
#include "backends/cuda/log.hpp"
#include "backends/cuda/nvjitlink.hpp"
#include "backends/cuda/nvrtc.hpp"
#include "backends/cuda/ptx.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>

namespace ga::cuda {
namespace {

constexpr const char *probe_source =
#include "probe.cu.inc"
    ;

constexpr const char *checked_prelude =
#include "checked.cu.inc"
    ;

/// Sources ask for the host's processor to learn the size of a pointer.
constexpr std::array device_code_options {
  "-default-device",
#if defined(__x86_64__)
      "-D__x86_64__", "-D__x86_64"
#elif defined(__aarch64__)
      "-D__aarch64__"
#endif
};

using Texts = std::vector<std::string>;

Texts texts_of(const char *const *list) {
  Texts texts;
  while (*list) texts.emplace_back(*list++);
  return texts;
}

/// A cubin where NVRTC knows the GPU. For a newer one it is PTX, which the driver compiles.
std::string architecture_option(const char *architecture) {
  const int wanted = capability_of(architecture);
  const std::vector<int> &known = nvrtc().capabilities;
  const auto above = std::upper_bound(known.begin(), known.end(), wanted);
  if (above == known.begin())
    fail(GA_DEVSUP_ERROR,
         "NVRTC {} compiles for sm_{} and later, and this is {}; pip install "
         "nvidia-cuda-nvrtc-cu12, or another older NVRTC, and set GPUARRAY_NVRTC to its path",
         version_text(nvrtc().version), known.at(0), architecture);
  const int nearest = *std::prev(above);
  return nearest == wanted ? fmt::format("-arch={}", architecture)
                           : fmt::format("-arch=compute_{}", nearest);
}

bool concerns_linking(std::string_view option) {
  return option.starts_with("-rdc") || option.starts_with("--relocatable-device-code") ||
         option == "-dc" || option == "--device-c" || option == "-dlto" ||
         option == "--dlink-time-opt";
}

Texts compiler_options(const ga_build &build, const Texts &more) {
  Texts options = texts_of(build.options);
  if (!more.empty()) std::erase_if(options, concerns_linking);
  options.insert(options.end(), more.begin(), more.end());
  const auto names_architecture = [](const std::string &option) {
    return option.starts_with("-arch") || option.starts_with("--gpu-architecture");
  };
  if (std::none_of(options.begin(), options.end(), names_architecture))
    options.push_back(architecture_option(build.architecture));
  options.emplace_back("--ptxas-options=-v");
  // An attribute that NVRTC ignores may be one that the host's compiler lays a struct out by.
  if (nvrtc().version >= 11030) options.emplace_back("--diag-error=1835,1866");
  // Its own cache would start the driver, and skip the assembler's report.
  if (nvrtc().version >= 12090) options.emplace_back("--no-cache");
  // This has all that -lineinfo adds. With both, a warning takes the place of the assembler's
  // errors.
  const bool is_checked = (build.flags & GA_BUILD_CHECKED) != 0;
  if (build.debug && !is_checked) options.emplace_back("-G");
  // Without optimisation no address could be followed back to its array.
  if (is_checked) {
    std::erase_if(options, [](const std::string &option) {
      return option == "-G" || option == "--device-debug" || option.ends_with("-lineinfo") ||
             option == "--generate-line-info";
    });
    options.emplace_back("-lineinfo");
  }
  for (const std::string &folder : toolkit_folders()) options.push_back("-I" + folder);
  if (build.flags & GA_BUILD_DEVICE_CODE)
    options.insert(options.end(), device_code_options.begin(), device_code_options.end());
  return options;
}

/// The core writes all other includes with quotes. Each header that NVRTC is given costs time.
bool includes_own_header(std::string_view source, const ga_build &build) {
  const auto has_one = [](std::string_view text) { return text.find("include <") != text.npos; };
  for (const char *const *header = build.headers; *header; ++header)
    if (has_one(*header)) return true;
  return has_one(source);
}

/// One run of NVRTC, which also asks for the signatures of the kernels `probed`.
class Pass {
public:
  Pass(const ga_build &build, const Texts &options, Texts probed,
       std::optional<LayoutProbe> layouts)
      : options_(options), probed_(std::move(probed)), layouts_(std::move(layouts)) {
    std::string source = build.source;
    if (build.flags & GA_BUILD_DEVICE_CODE) source.insert(0, "#include <gpuarray/device_code.h>\n");
    if (build.flags & GA_BUILD_CHECKED)
      source.insert(0, std::string("#line 1 \"<gpuarray>\"\n") + checked_prelude);
    if (!probed_.empty()) source += std::string("\n#line 1 \"<gpuarray>\"\n") + probe_source;
    if (!probed_.empty() && layouts_)
      source += "#line 1 \"<gpuarray layouts>\"\n" + layouts_->text();
    HeaderList headers = includes_own_header(source, build) ? built_in_headers() : HeaderList();
    for (size_t i = 0; build.headers[i]; ++i) {
      headers.names.push_back(build.header_names[i]);
      headers.texts.push_back(build.headers[i]);
    }
    nvrtcProgram made = nullptr;
    api_.check(api_.nvrtcCreateProgram(&made, source.c_str(), "<source>",
                                       static_cast<int>(headers.names.size()), headers.texts.data(),
                                       headers.names.data()));
    program_.reset(made);
    for (const std::string &kernel : probed_) {
      api_.check(api_.nvrtcAddNameExpression(made, kernel.c_str()));
      api_.check(api_.nvrtcAddNameExpression(made, probe_expression(kernel).c_str()));
      if (layouts_)
        api_.check(api_.nvrtcAddNameExpression(made, LayoutProbe::expression(kernel).c_str()));
    }
    std::vector<const char *> list;
    for (const std::string &option : options) list.push_back(option.c_str());
    result_ = api_.nvrtcCompileProgram(made, static_cast<int>(list.size()), list.data());
    if (succeeded()) contents_ = read_ptx(ptx());
    if (succeeded() && (build.flags & GA_BUILD_USED_VARIABLES))
      drop_unused(contents_.variables, ptx());
    const std::string log = output(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
    // NOLINTNEXTLINE(readability-redundant-string-cstr): it drops the NUL at the end.
    log_ = take_resource_report(log.c_str(), contents_.kernels);
    if (!succeeded()) return;
    read_signatures();
    find_reaches(ptx(), contents_.kernels);
  }

  bool succeeded() const { return result_ == NVRTC_SUCCESS; }
  const Texts &probed() const { return probed_; }
  /// Whether the log quotes an expression for this kernel as one that NVRTC could not resolve.
  bool refuses(const std::string &kernel) const {
    const auto is_quoted = [&](const std::string &expression) {
      return log_.find("#pragma nv_mangled_name " + expression + '\n') != std::string::npos;
    };
    return !succeeded() && (is_quoted(kernel) || is_quoted(probe_expression(kernel)));
  }
  /// Whether it may have failed for what it asked about structs.
  bool blames_layouts() const {
    return !succeeded() && log_.find("<gpuarray layouts>") != std::string::npos;
  }
  /// The kernels whose types only another pass can tell.
  const Texts &untyped() const { return untyped_; }

  bool misses_runtime() const { return !succeeded() && misses_device_runtime(log_); }
  bool has_imports() const { return succeeded() && needs_linking(ptx()); }
  std::string lto_ir() const { return output(api_.nvrtcGetLTOIRSize, api_.nvrtcGetLTOIR); }

  /// Fails if the pass did.
  void report_log(const ga_sink &sink) const {
    sink.log(sink.self, tidy_log(log_, !succeeded()).c_str());
    api_.check(result_);
  }

  Object object(const ga_build &build, std::string name) const {
    return {std::move(name),
            options_,
            ptx(),
            contents_.kernels,
            !(build.flags & GA_BUILD_USED_VARIABLES),
            (build.flags & GA_BUILD_CHECKED) != 0};
  }

  void report(const ga_sink &sink) const {
    report_log(sink);
    std::string image = output(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN);
    if (image.empty()) image = ptx();
    sink.image(sink.self, image.data(), image.size());
    for (const KernelEntry &kernel : contents_.kernels) report_kernel(kernel, sink);
    for (const std::string &symbol : contents_.variables)
      sink.variable(sink.self, source_name(symbol).c_str(), symbol.c_str());
  }

private:
  struct Destroy {
    void operator()(nvrtcProgram program) const { nvrtc().nvrtcDestroyProgram(&program); }
  };

  template <class GetSize, class Get>
  std::string output(GetSize get_size, Get get) const {
    size_t size = 0;
    api_.check(get_size(program_.get(), &size));
    std::string bytes(size, '\0');
    if (size != 0) api_.check(get(program_.get(), bytes.data()));
    return bytes;
  }

  std::string ptx() const { return output(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX); }

  std::string lowered(const std::string &expression) const {
    const char *name = nullptr;
    api_.check(api_.nvrtcGetLoweredName(program_.get(), expression.c_str(), &name));
    return name;
  }

  void read_signatures() {
    Texts symbols;
    for (const std::string &name : probed_) symbols.push_back(lowered(name));
    for (KernelEntry &kernel : contents_.kernels)
      if (const auto found = std::find(symbols.begin(), symbols.end(), kernel.symbol);
          found != symbols.end()) {
        kernel.name = probed_[static_cast<size_t>(found - symbols.begin())];
        kernel.params = probed_params(lowered(probe_expression(kernel.name)));
        if (layouts_) layouts_->read(lowered(LayoutProbe::expression(kernel.name)), kernel.params);
      } else if (!take_types_from_symbol(kernel) && !kernel.params.empty()) {
        untyped_.push_back(kernel.name);
      }
  }

  const Nvrtc &api_ = nvrtc();
  Texts options_;
  Texts probed_;
  std::optional<LayoutProbe> layouts_;
  std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, Destroy> program_;
  nvrtcResult result_ = NVRTC_SUCCESS;
  PtxContents contents_;
  std::string log_;
  Texts untyped_;
};

Texts joined(Texts names, const Texts &more) {
  for (const std::string &name : more)
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  return names;
}

/// A member's name may be a macro's, and a class template may refuse to be completed.
std::unique_ptr<Pass> run_pass(const ga_build &build, const Texts &options, const Texts &probed) {
  auto pass = std::make_unique<Pass>(build, options, probed, LayoutProbe(build));
  const auto is_refused = [&](const std::string &name) { return pass->refuses(name); };
  if (!pass->blames_layouts() || std::ranges::any_of(probed, is_refused)) return pass;
  return std::make_unique<Pass>(build, options, probed, std::nullopt);
}

/// A guess may be overloaded, or in a branch that is skipped, and must not spoil the others.
std::unique_ptr<Pass> run_with_guesses(const ga_build &build, const Texts &options,
                                       const Texts &sure, Texts guesses) {
  auto pass = run_pass(build, options, joined(sure, guesses));
  if (std::erase_if(guesses, [&](const std::string &name) { return pass->refuses(name); }) == 0)
    return pass;
  return run_pass(build, options, joined(sure, guesses));
}

/// `more` are options besides the build's.
std::unique_ptr<Pass> run_until_typed(const ga_build &build, const Texts &more) {
  const Texts instances = joined({}, texts_of(build.instances));
  const Texts plain = compiler_options(build, more);
  // Most sources need nothing that -minimal leaves out, and it saves a fifth of a small build.
  const bool is_minimal =
      nvrtc().version >= 12040 && more.empty() && !(build.flags & GA_BUILD_DEVICE_CODE);
  Texts options = is_minimal ? joined(plain, {"-minimal"}) : plain;
  auto pass = run_with_guesses(build, options, instances, texts_of(build.likely_kernels));
  if (!pass->succeeded() && (is_minimal || pass->probed() != instances)) {
    options = plain;
    pass = run_pass(build, options, instances);
  }
  if (!pass->untyped().empty())
    if (auto typed = run_with_guesses(build, options, pass->probed(), pass->untyped());
        typed->succeeded())
      pass = std::move(typed);
  return pass;
}

void compile(const ga_build *build, const ga_sink *sink) {
  auto pass = run_until_typed(*build, {});
  const bool was_asked = std::ranges::any_of(texts_of(build->options), concerns_linking);
  if (pass->misses_runtime())
    pass = run_until_typed(*build, {"-rdc=true"});
  else if (!(build->flags & GA_BUILD_CHECKED) && (!was_asked || !pass->has_imports()))
    return pass->report(*sink);
  pass->report_log(*sink);
  const Object object = pass->object(*build, build->source_name);
  link(std::array{&object}, *sink);
}

/// NVRTC gives either PTX, which has the kernels and the functions' types, or what LTO takes.
void compile_object(const ga_build *build, const char *name, const ga_sink *sink, ga_object *made) {
  if (!nvrtc().nvrtcGetLTOIR)
    fail(GA_LOAD_ERROR, "linking needs NVRTC 12 or later, and this is {}",
         version_text(nvrtc().version));
  const auto pass = run_until_typed(*build, {"-rdc=true"});
  pass->report_log(*sink);
  auto object = std::make_unique<Object>(pass->object(*build, name));
  const auto optimisable = run_pass(*build, compiler_options(*build, {"-dlto"}), pass->probed());
  if (!optimisable->succeeded()) optimisable->report_log(*sink);
  object->lto_ir = optimisable->lto_ir();
  *made = object.release();
}

void object_free(ga_object object) {
  const std::unique_ptr<Object> owned(static_cast<Object *>(object));
}

void link_objects(const ga_object *handles, size_t count, const ga_sink *sink) {
  std::vector<const Object *> objects;
  for (ga_object handle : std::span(handles, count))
    objects.push_back(static_cast<const Object *>(handle));
  link(objects, *sink);
}

void compiler_info(const char **identity, const char *const **include_dirs) {
  // Any source may turn out to need the linker.
  static const std::string *const both = new std::string(toolkit_identity() + linker_identity());
  *identity = both->c_str();
  *include_dirs = nvrtc_file().include_list.data();
}

} // namespace

const ga_link_table &link_table() {
  static const ga_link_table table{sizeof table, entry<compile_object>, object_free,
                                   entry<link_objects>};
  return table;
}

void add_compiler_functions(ga_backend &table) {
  table.compiler_info = entry<compiler_info>;
  table.compile = entry<compile>;
  table.own_header = entry<own_header>;
  table.flags |= GA_BACKEND_DEVICE_CODE;
}

} // namespace ga::cuda
