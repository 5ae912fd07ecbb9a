#include "core/compile/translation.hpp"

#include "core/compile/attempt.hpp"
#include "core/compile/compact_views.hpp"
#include "core/compile/compiler.hpp"
#include "core/compile/sub_groups.hpp"
#include "core/device/frontend.hpp"
#include "core/process.hpp"

#include <algorithm>

namespace ga {
namespace {

/// The translation takes sub-groups for warps where this is defined.
constexpr std::string_view sub_group_macro = "GA_SUB_GROUPS_ARE_WARPS";

/// Collects what a ga_sink has no place for.
class TranslationSink {
public:
  const ga_translation_sink *get() const { return &sink_; }

  /// Throws what could not cross the front end.
  void move_into(Binary &binary) {
    if (failure_) std::rethrow_exception(failure_);
    for (Signature &kernel : binary.kernels) kernel.translated = std::move(kernels_[kernel.symbol]);
    binary.is_translated = 1;
    binary.storage = std::move(storage_);
  }

private:
  template <class Action>
  static void receive(void *self, Action action) noexcept {
    auto &sink = *static_cast<TranslationSink *>(self);
    try {
      action(sink);
    } catch (...) {
      sink.failure_ = std::current_exception();
    }
  }

  static void take_kernel(void *self, const ga_translated_kernel *given) {
    receive(self, [&](TranslationSink &sink) {
      Translated &kernel = sink.kernels_[given->symbol];
      kernel = {given->entry,           {},
                given->needs_doubles,   given->needs_warps,
                given->needs_extension, given->may_fail};
      for (const char *const *symbol = given->variables; *symbol; ++symbol)
        kernel.variables.emplace_back(*symbol);
    });
  }

  static void take_variable(void *self, const char *symbol, size_t size, const void *initial,
                            size_t initial_size) {
    receive(self, [&](TranslationSink &sink) {
      sink.storage_.push_back({symbol, size, {static_cast<const char *>(initial), initial_size}});
    });
  }

  ga_translation_sink sink_{sizeof sink_, this, take_kernel, take_variable};
  std::map<std::string, Translated> kernels_;
  std::vector<StoredVariable> storage_;
  std::exception_ptr failure_;
};

/// The front end in the role of a backend that only compiles.
struct Translator : Plugin {
  Translator() : Plugin(std::string(translation_architecture), table()) {}

  static ga_backend table() {
    ga_backend made{};
    made.struct_size = sizeof made;
    made.flags = GA_BACKEND_DEVICE_CODE | GA_BACKEND_TEMPLATES;
    made.language = GA_USE_CUDA;
    made.dialect = frontend().dialect;
    made.error = frontend().error;
    made.compiler_info = frontend().compiler_info;
    made.own_header = frontend().own_header;
    made.compile = [](const ga_build *build, const ga_sink *sink) {
      TranslationSink details;
      const int code = frontend().to_opencl(build, sink, details.get());
      details.move_into(BinarySink::binary_of(*sink));
      return code;
    };
    return made;
  }
};

std::string why_left_out(const Translated &kernel, const ga_device_info &device) {
  if (!device.has_double && !kernel.needs_doubles.empty())
    return kernel.needs_doubles + ", which this device lacks";
  if (!kernel.needs_warps.empty())
    return kernel.needs_warps + ", which this device lacks; a CUDA device, NVIDIA's OpenCL or cpu0 "
                                "can run it";
  return kernel.needs_extension.empty() ? "the driver left it out"
                                        : kernel.needs_extension + ", which this device lacks";
}

Binary compile_image(const Target &target, const Binary &translation, bool debug) {
  const std::string name = "<the translation>";
  const Unit unit{{{name, line_directive(1, name) + translation.image, false}}};
  const auto build = [&](bool with_sub_groups) {
    Source source;
    source.debug = debug;
    // The user has had Clang's warnings, and can do nothing about the driver's.
    source.options = {"-w", "-DGA_REPORTS_FAILURES"};
    if (with_sub_groups) source.options.push_back(formatted("-D{}", sub_group_macro));
    return attempt(target, source, unit, {}, 0, nullptr);
  };
  // Without optimisation a driver only imitates sub-groups.
  bool has_sub_groups = !debug && translation.image.find(sub_group_macro) != std::string::npos &&
                        sub_groups_are_warps(target);
  Attempt made = build(has_sub_groups);
  // Intel's CPU runtime also imitates them where it says this.
  const auto is_imitated = [&](const Signature &kernel) {
    return !kernel.translated.needs_warps.empty() &&
           made.binary.log.find(formatted("\"{}\" was not vectorized", kernel.translated.entry)) !=
               std::string::npos;
  };
  if (has_sub_groups && std::ranges::any_of(translation.kernels, is_imitated)) {
    has_sub_groups = false;
    made = build(false);
  }
  if (made.code != GA_NO_ERROR) {
    const std::string message = formatted(
        "the driver did not build the OpenCL C that `gpuarray translate` gives: {}", made.message);
    throw CompileError(made.code, message, made.binary.log + message + '\n');
  }
  Binary binary = translation;
  binary.backend = target.plugin->name();
  binary.architecture = target.info->architecture;
  binary.image = std::move(made.binary.image);
  for (Signature &kernel : binary.kernels) {
    if (!kernel.problem.empty()) continue;
    const auto built =
        std::ranges::find(made.binary.kernels, kernel.translated.entry, &Signature::symbol);
    if (built == made.binary.kernels.end()) {
      kernel.problem = why_left_out(kernel.translated, *target.info);
      continue;
    }
    if (!has_sub_groups) kernel.translated.needs_warps.clear();
    kernel.attributes.shared_bytes = built->attributes.shared_bytes;
    kernel.merging = built->merging;
    kernel.traffic = built->traffic;
  }
  return binary;
}

} // namespace

Target translation_target() {
  const auto info = std::make_shared<ga_device_info>();
  info->struct_size = sizeof *info;
  translation_architecture.copy(info->architecture, sizeof info->architecture);
  return {&immortal<Translator>(), info, {}};
}

Binary compile_translation(const Target &target, const Binary &translation, bool debug) {
  Binary binary = compile_image(target, translation, debug);
  if (translation.compact_image.empty()) return binary;
  Binary compact = translation;
  compact.image = translation.compact_image;
  std::erase_if(compact.kernels, [](const Signature &kernel) { return !kernel.has_compact_form; });
  try {
    adopt_compact_build(binary, compile_image(target, compact, debug));
  } catch (const CompileError &error) {
    if (error.code() != GA_IMPL_ERROR) throw;
    adopt_compact_build(binary, {});
  }
  return binary;
}

void check_warps(const Signature &kernel, const std::array<size_t, 3> &block) {
  constexpr size_t warp = 32;
  if (!kernel.translated.needs_warps.empty() && block[0] % warp != 0 && block[1] * block[2] != 1)
    fail(GA_DEVSUP_ERROR,
         "{}: {}, and this device's end with each row of a block; give it one row, or rows of a "
         "multiple of {} threads, not {}",
         kernel.name, kernel.translated.needs_warps, warp, block[0]);
}

} // namespace ga
