#include "core/launch/tuning/results_file.hpp"

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <sstream>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view results_heading = "gpuarray tuning ";
constexpr std::string_view results_version = "1";
constexpr size_t max_results_size = size_t{64} << 20;
constexpr size_t line_checksum_size = 8;

/// Empty if the user has no folder for it.
fs::path results_path() {
  if (const fs::path base = environment("XDG_STATE_HOME"); base.is_absolute())
    return base / "gpuarray/tuning.txt";
  if (const fs::path home = environment("HOME"); home.is_absolute())
    return home / ".local/state/gpuarray/tuning.txt";
  return {};
}

std::string results_bytes(const fs::path &path) {
  return fs::is_regular_file(path) ? read_file(path, max_results_size) : "";
}

/// The lines after the heading. A file that has lost its heading is all lines.
std::vector<std::string> result_lines(std::string_view bytes) {
  std::vector<std::string> lines;
  std::istringstream text(std::string(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0)));
  for (std::string line; std::getline(text, line);)
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  if (lines.empty() || !lines[0].starts_with(results_heading)) return lines;
  if (const std::string found = lines[0].substr(results_heading.size()); found != results_version)
    fail(GA_SYS_ERROR, "{} has format version {}, and this library writes version {}",
         results_path().string(), found, results_version);
  lines.erase(lines.begin());
  return lines;
}

/// The one list of numbers, for both directions.
template <class AnyShape, class Visit>
void visit_numbers(AnyShape &shape, Visit visit) {
  auto &problem = shape.problem;
  visit(problem.nd);
  visit(problem.shared);
  for (auto *extent : {&problem.size, &problem.grid, &problem.block, &shape.max_grid, &shape.block})
    for (auto &number : *extent) visit(number);
}

std::string with_checksum(const std::string &body) {
  return digest(body).substr(0, line_checksum_size) + ' ' + body;
}

std::string encode_result(const StoredResult &result) {
  std::string body = result.key;
  visit_numbers(result.shape, [&](size_t number) { body += formatted(" {}", number); });
  body += ' ' + result.note;
  std::replace_if(
      body.begin(), body.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return with_checksum(body.erase(body.find_last_not_of(' ') + 1));
}

std::optional<StoredResult> decode_result(const std::string &line) {
  const std::string body = line.substr(std::min(line.size(), line_checksum_size + 1));
  if (with_checksum(body) != line) return std::nullopt;
  StoredResult result;
  std::istringstream fields(body);
  fields.imbue(std::locale::classic());
  fields >> result.key;
  visit_numbers(result.shape, [&](size_t &number) { fields >> number; });
  const size_t nd = result.shape.problem.nd;
  return fields && nd >= 1 && nd <= 3 ? std::optional(result) : std::nullopt;
}

/// Runs `action` on the file's path and lines, while no other process does.
template <class Action>
void with_results_locked(Action action) {
  try {
    if (results_path().empty())
      fail(GA_SYS_ERROR, "neither XDG_STATE_HOME nor HOME is an absolute path");
    fs::create_directories(results_path().parent_path());
    // A link to the file stays a link.
    const fs::path path = fs::weakly_canonical(results_path());
    const bool exists = fs::exists(path);
    if (access(path.parent_path().c_str(), W_OK) != 0 ||
        (exists && access(path.c_str(), W_OK) != 0))
      fail(GA_SYS_ERROR, "cannot write {}: {}", path.string(), std::strerror(errno));
    if (exists && !fs::is_regular_file(path))
      fail(GA_SYS_ERROR, "{} is not a plain file", path.string());
    with_file_locked(path.string() + ".lock",
                     [&] { action(path, result_lines(results_bytes(path))); });
  } catch (const std::runtime_error &error) {
    fail(GA_SYS_ERROR, "cannot store tuning results: {}", error.what());
  }
}

} // namespace

std::string result_key(const ResultSubject &subject) {
  return digest(formatted("{}\n{}\n{}\n{}\n{}\n{}", subject.code, subject.symbol, subject.loops,
                          subject.backend, subject.device, subject.multiprocessors));
}

std::vector<StoredResult> parse_results(std::string_view bytes) {
  std::vector<StoredResult> results;
  for (const std::string &line : result_lines(bytes))
    if (auto result = decode_result(line)) results.push_back(std::move(*result));
  return results;
}

std::vector<StoredResult> read_results() {
  std::vector<StoredResult> results;
  succeeds([&] { results = parse_results(results_bytes(results_path())); });
  return results;
}

void check_results_writable() {
  with_results_locked([](const fs::path &, const std::vector<std::string> &) {});
}

void write_results(std::span<const StoredResult> results) {
  with_results_locked([&](const fs::path &path, std::vector<std::string> lines) {
    for (const StoredResult &result : results) {
      std::erase_if(lines, [&](const std::string &line) {
        if (line.find(result.key) == std::string::npos) return false;
        const auto old = decode_result(line);
        return old && old->key == result.key && old->shape.problem == result.shape.problem;
      });
      lines.push_back(encode_result(result));
    }
    std::string text = formatted("{}{}\n", results_heading, results_version);
    for (const std::string &line : lines) text.append(line) += '\n';
    if (text.size() > max_results_size)
      fail(GA_SYS_ERROR, "{} would pass the limit of {} bytes", path.string(), max_results_size);
    write_file(path, text, 0666, Flush::yes);
  });
}

} // namespace ga
