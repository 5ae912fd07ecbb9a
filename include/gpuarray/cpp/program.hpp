/** @file Sources, and files that were compiled beforehand. */
#pragma once

#include <gpuarray/cpp/context.hpp>
#include <gpuarray/embedded.h>
#include <gpuarray/program.h>

#include <string_view>
#include <vector>

namespace ga {

/// A source is built in the background. What needs the result waits, and may throw CompileError.
class Program : public detail::Handle<gpuprogram, gpuprogram_release> {
public:
  /// `options` go to the compiler, as "-DTILE=16" and "-Iinclude" do.
  Program(const Context &context, std::string_view source,
          const std::vector<std::string> &options = {})
      : Handle(start(context, source, nullptr, options)) {}
  /// With all that C can ask for. `context` is null for a source with a target.
  Program(gpucontext *context, const gpusource &source)
      : Handle(make(gpuprogram_build, context, &source)) {}
  /// From CMake's gpuarray_embed_program().
  Program(const Context &context, const gpuimage *images)
      : Handle(make(gpuprogram_load_images, context.get(), images, 0)) {}

  static Program from_file(const Context &context, const std::string &path,
                           const std::vector<std::string> &options = {}) {
    return Program(start(context, {}, path.c_str(), options));
  }
  /// From a file of save(), or PTX, a cubin or a fatbin.
  static Program load(const Context &context, const std::string &path) {
    return Program(make(gpuprogram_load, context.get(), path.c_str(), 0));
  }

  void wait() const {
    const int code = gpuprogram_wait(get());
    if (code == GA_IMPL_ERROR && !log().empty()) throw CompileError(log());
    check(code);
  }

  /// The compiler's errors and warnings.
  std::string log() const {
    const char *text = nullptr;
    check(gpuprogram_log(get(), &text));
    return text;
  }

  void save(const std::string &path) const {
    wait();
    check(gpuprogram_save(get(), path.c_str()));
  }

private:
  explicit Program(gpuprogram *made) : Handle(made) {}

  static gpuprogram *start(const Context &context, std::string_view text, const char *path,
                           const std::vector<std::string> &options) {
    std::vector<const char *> list(options.size() + 1);
    for (size_t i = 0; i < options.size(); ++i) list[i] = options[i].c_str();
    // To the library, a length of 0 means up to the NUL.
    const char *start = text.empty() ? "" : text.data();
    const size_t length = text.size();
    auto source = detail::defaults<gpusource>();
    source.path = path;
    source.options = list.data();
    if (!path) {
      source.strings = &start;
      source.lengths = &length;
      source.string_count = 1;
    }
    return make(gpuprogram_build, context.get(), &source);
  }
};

} // namespace ga
