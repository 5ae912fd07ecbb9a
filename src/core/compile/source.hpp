// What a user asks to build, copied and checked.
#pragma once

#include <gpuarray/program.h>

#include <gpuarray/backend.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ga {

/// The most bytes of a program's source and headers together.
constexpr size_t max_source_size = size_t{64} << 20;

/// A file and the folder that it was found in, both with links followed.
struct RealPath {
  std::string file;
  std::string folder;

  auto operator<=>(const RealPath &) const = default;
};

/// Files as they were when they were first looked for.
struct DiskSnapshot {
  std::map<std::string, std::optional<RealPath>> paths; ///< Empty where there was no file.
  std::map<std::string, std::string> bytes;             ///< By RealPath::file.
};

struct Source {
  std::optional<std::string> text; ///< Without it, the file `name` is read.
  std::string name = "<source>";
  std::string folder; ///< Where its includes start. Empty for a source with no path.
  std::vector<std::string> options;
  std::vector<std::string> include_dirs;
  std::vector<std::string> defines;
  std::map<std::string, std::string> headers;
  std::vector<std::string> instances;
  std::vector<std::string> link; ///< Names of headers, and absolute paths.
  int language = 0; ///< GA_USE_CUDA, GA_USE_OPENCL, or 0 if it is to be told from the text.
  bool debug = false;
  bool checks = false;
  bool is_late_instance = false;          ///< Built for its one instance, after its program.
  std::vector<ga_known_type> known_types; ///< Their names are literals.
  DiskSnapshot disk;
};

/// Paths become absolute here, since the working directory may change before the build runs.
Source copy_source(const gpusource &given);

/// The source itself for 0, and then each that it links, with the same options.
Source part_of(Source source, size_t index);

/// Drops a byte order mark, and refuses a NUL byte or UTF-16. `name` is for the message.
std::string_view checked_text(std::string_view bytes, std::string_view name);

/// Fails unless `name` could name a C++ function, and so is safe to put into generated source.
void check_kernel_name(std::string_view name);

} // namespace ga
