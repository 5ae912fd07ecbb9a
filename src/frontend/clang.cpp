#include "frontend/clang.hpp"

#include "backends/entry.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <memory>
#include <ranges>

namespace ga::frontend {
namespace {

namespace fs = std::filesystem;
using plugin::fail;

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

std::vector<char *> c_list(std::vector<std::string> &texts) {
  std::vector<char *> list;
  list.reserve(texts.size() + 1);
  for (std::string &text : texts) list.push_back(text.data());
  list.push_back(nullptr);
  return list;
}

pid_t spawn(std::vector<std::string> command, const Workspace &workspace) {
  // Others, such as CPATH, would change the result behind the cache's back.
  std::vector<std::string> environment;
  for (const char *name : {"PATH", "LD_LIBRARY_PATH"})
    if (std::getenv(name)) environment.push_back(fmt::format("{}={}", name, variable(name)));
  environment.push_back("TMPDIR=" + workspace.folder().string());
  const std::vector<char *> arguments = c_list(command);
  const std::vector<char *> variables = c_list(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t *)> owner(
      &actions, posix_spawn_file_actions_destroy);
  if (posix_spawn_file_actions_addchdir_np(&actions, workspace.folder().c_str()) ||
      posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0) ||
      posix_spawn_file_actions_addopen(&actions, 1, "log", O_WRONLY | O_CREAT | O_TRUNC, 0600) ||
      posix_spawn_file_actions_adddup2(&actions, 1, 2))
    throw std::bad_alloc();
  pid_t child = 0;
  if (const int problem =
          posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), variables.data()))
    fail(GA_LOAD_ERROR, "{} did not start: {}", command[0], std::strerror(problem));
  return child;
}

ClangRun run_program(std::vector<std::string> command, const Workspace &workspace) {
  const pid_t child = spawn(std::move(command), workspace);
  int status = 0;
  pid_t ended = 0;
  do ended = waitpid(child, &status, 0);
  while (ended < 0 && errno == EINTR);
  ClangRun run{status == 0, workspace.read("log")};
  // A program that ignores SIGCHLD, or reaps every child, leaves no status to read.
  if (ended < 0) run.succeeded = run.log.find("error: ") == std::string::npos;
  if (WIFSIGNALED(status))
    fail(GA_SYS_ERROR, "Clang was ended by a signal: {}", strsignal(WTERMSIG(status)));
  return run;
}

std::string answer_of(const std::string &program, const char *question) {
  const ClangRun run = run_program({program, question}, Workspace());
  if (!run.succeeded) fail(GA_LOAD_ERROR, "{} {} failed: {}", program, question, run.log);
  return run.log.substr(0, run.log.find('\n'));
}

int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Starting it takes as long as a small build, so its name is asked first.
int version_of(const fs::path &program) {
  for (const std::string name : {fs::canonical(program).filename(), program.filename()})
    if (name.starts_with("clang-"))
      if (const int version = leading_number(name.substr(6))) return version;
  return leading_number(answer_of(program, "-dumpversion"));
}

bool is_program(const fs::path &path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing) && access(path.c_str(), X_OK) == 0;
}

/// Never in the working directory.
fs::path on_path(const std::string &name) {
  const std::string list = std::getenv("PATH") ? variable("PATH") : "/usr/local/bin:/usr/bin";
  for (const auto part : std::views::split(list, ':'))
    if (const fs::path path = fs::path(part.begin(), part.end()) / name;
        path.is_absolute() && is_program(path))
      return path;
  return {};
}

constexpr const char *install_advice =
    "install clang-16 (apt) or clang (conda-forge), or set GPUARRAY_CLANG to the program";

fs::path chosen_program() {
  if (const std::string chosen = variable("GPUARRAY_CLANG"); !chosen.empty()) {
    const fs::path path = chosen.find('/') == chosen.npos ? on_path(chosen) : fs::absolute(chosen);
    if (!is_program(path))
      fail(GA_LOAD_ERROR, "GPUARRAY_CLANG is \"{}\", which is no program; {}", chosen,
           install_advice);
    return path;
  }
  for (int version = newest_clang; version >= oldest_clang; --version)
    if (fs::path path = on_path(fmt::format("clang-{}", version)); !path.empty()) return path;
  if (fs::path path = on_path("clang"); !path.empty()) return path;
  fail(GA_LOAD_ERROR, "Clang {} or later is needed, and none is on PATH; {}", oldest_clang,
       install_advice);
}

Clang find_clang() {
  const fs::path program = chosen_program();
  const int version = version_of(program);
  if (version < oldest_clang)
    fail(GA_LOAD_ERROR, "Clang {} or later is needed, and {} is {}; {}", oldest_clang,
         program.string(), version ? fmt::format("version {}", version) : "no Clang",
         install_advice);
  return {program, version,
          fmt::format("clang {} {} {} {}", version, fs::canonical(program).string(),
                      fs::file_size(program),
                      fs::last_write_time(program).time_since_epoch().count())};
}

} // namespace

// What is static here is never destroyed, since builds may run until the process has ended.
const Clang &clang() {
  static const Clang *const found = new Clang(find_clang());
  return *found;
}

const std::string &clang_include_folder() {
  static const auto *const folder =
      new std::string(answer_of(clang().path, "-print-resource-dir") + "/include");
  return *folder;
}

Workspace::Workspace() {
  const std::string chosen = variable("TMPDIR");
  const fs::path parent = fs::absolute(chosen.empty() ? "/tmp" : chosen);
  std::string name = parent / "gpuarray-XXXXXX";
  if (!mkdtemp(name.data()))
    fail(GA_SYS_ERROR, "Clang needs a temporary folder, and none can be made in {}: {}; set TMPDIR",
         parent.string(), std::strerror(errno));
  folder_ = std::move(name);
}

Workspace::~Workspace() {
  try {
    fs::remove_all(folder_);
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the result stands.
  }
}

void Workspace::write(std::string_view name, std::string_view bytes) const {
  const fs::path path = folder_ / name;
  if (name.find('/') != name.npos) fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (!file) fail(GA_SYS_ERROR, "{} cannot be written: {}", path.string(), std::strerror(errno));
}

std::string Workspace::read(std::string_view name) const {
  const fs::path path = folder_ / name;
  std::string bytes(fs::file_size(path), '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
    fail(GA_SYS_ERROR, "{} cannot be read: {}", path.string(), std::strerror(errno));
  return bytes;
}

ClangRun run_clang(const std::vector<std::string> &arguments, const Workspace &workspace) {
  std::vector<std::string> command{clang().path};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(std::move(command), workspace);
}

} // namespace ga::frontend
