// fuzz --parser=NAME [libFuzzer's options] [CORPUS FOLDER or INPUT FILE]...
#include "core/error.hpp"
#include "parsers.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace fuzz {
namespace {

void (*chosen)(std::string_view) = nullptr;

} // namespace

void require(bool holds, const char *what) {
  if (holds) return;
  std::fprintf(stderr, "this does not hold: %s\n", what);
  std::abort();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t at = 0; (at = text.find(separator)) != text.npos; text.remove_prefix(at + 1))
    parts.push_back(text.substr(0, at));
  parts.push_back(text);
  return parts;
}

extern "C" int LLVMFuzzerInitialize(int *count, char ***arguments) {
  const std::pair<std::string, void (*)(std::string_view)> parsers[] = {
      {"includes", includes},
      {"signatures", signatures},
      {"device_names", device_names},
      {"binaries", binaries},
      {"tuning", tuning}};
  for (const auto &[name, parser] : parsers)
    if (*count > 1 && (*arguments)[1] == "--parser=" + name) chosen = parser;
  if (chosen) return 0;
  std::fputs("the first argument must be one of:\n", stderr);
  for (const auto &parser : parsers) std::fprintf(stderr, "  --parser=%s\n", parser.first.c_str());
  std::exit(2);
}

// A refusal is a right answer. Any other exception would reach the user with no cause named.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try {
    chosen({reinterpret_cast<const char *>(data), size});
  } catch (const ga::Error &error) {
    require(error.code() != GA_NO_ERROR && *error.what(), "a refusal has a code and a message");
  }
  return 0;
}

} // namespace fuzz
