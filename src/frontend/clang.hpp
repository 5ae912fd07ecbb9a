// Finding the clang program, and running it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace ga::frontend {

constexpr int oldest_clang = 15;
constexpr int newest_clang = 22;

struct Clang {
  std::string path;
  int version = 0;      ///< The major one.
  std::string identity; ///< Differs whenever the program does.
};

/// GPUARRAY_CLANG, else the newest on PATH. GA_LOAD_ERROR names the package.
const Clang &clang();

/// The folder of Clang's own headers, such as stddef.h.
const std::string &clang_include_folder();

/// A private temporary folder, which lasts as long as this object.
class Workspace {
public:
  Workspace();
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace();

  const std::filesystem::path &folder() const { return folder_; }
  void write(std::string_view name, std::string_view bytes) const;
  std::string read(std::string_view name) const;

private:
  std::filesystem::path folder_;
};

struct ClangRun {
  bool succeeded = false;
  std::string log; ///< All that it printed.
};

/// Runs it in the workspace, with no shell.
ClangRun run_clang(const std::vector<std::string> &arguments, const Workspace &workspace);

} // namespace ga::frontend
