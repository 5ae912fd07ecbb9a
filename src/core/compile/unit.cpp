#include "core/compile/unit.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <charconv>

namespace ga {
namespace {

class Joiner {
public:
  explicit Joiner(const Unit &unit) : unit_(unit), is_open_(unit.files.size()) {
    for (const UnitFile &file : unit.files) limit_ += 4 * file.text.size();
  }

  bool add(size_t index) {
    if (is_open_[index] || text.size() > limit_) return false;
    is_open_[index] = true;
    const UnitFile &file = unit_.files[index];
    size_t copied = 0;
    for (const UnitFile::Seam &seam : file.seams) {
      // The # of an include stays, as a directive that does nothing.
      text.append(file.text, copied, seam.start - copied) += '\n';
      if (seam.header != 0 && !add(seam.header)) return false;
      text += "\n" + line_directive(seam.line, file.name);
      if (seam.header == 0) text.append(seam.start - file.text.rfind('\n', seam.start) - 1, ' ');
      copied = seam.end;
    }
    text.append(file.text, copied);
    is_open_[index] = false;
    return true;
  }

  std::string text;

private:
  const Unit &unit_;
  std::vector<bool> is_open_;
  size_t limit_ = size_t{1} << 20;
};

std::string unescaped(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(text[at]);
    if (byte == '\\' && at + 1 < text.size()) {
      const std::string_view digits = text.substr(at + 1, 3);
      byte = static_cast<unsigned char>(digits[0]);
      const char *end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8).ptr;
      at += std::max<size_t>(static_cast<size_t>(end - digits.data()), 1);
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

/// "name:line" for a line of `text`, as its #line directives would have it.
std::string place_of(std::string_view text, size_t line) {
  constexpr std::string_view directive = "#line ";
  std::string name;
  size_t number = 1;
  for (; line > 1 && !text.empty(); --line) {
    const std::string_view row = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(row.size() + 1, text.size()));
    ++number;
    if (!row.starts_with(directive)) continue;
    std::from_chars(row.data() + directive.size(), row.data() + row.size(), number);
    if (!row.ends_with('"')) continue;
    const size_t start = row.find('"') + 1;
    if (start < row.size()) name = unescaped(row.substr(start, row.size() - 1 - start));
  }
  return formatted("{}:{}", name, number);
}

} // namespace

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) literal += '\\';
    literal += c == '\n' || c == '\r' ? ' ' : c;
  }
  return literal + '"';
}

// NVRTC copies the name into PTX, where no quote can be escaped, and Clang warns of raw Latin-1.
std::string line_directive(size_t line, std::string name) {
  std::replace(name.begin(), name.end(), '"', '\'');
  std::string directive = formatted("#line {} ", line);
  for (const char c : string_literal(name))
    if (const auto byte = static_cast<unsigned char>(c); byte < ' ' || byte > '~')
      directive += formatted("\\{:03o}", byte);
    else
      directive += c;
  return directive + '\n';
}

std::string Unit::header_name(size_t file) { return formatted("gpuarray_header_{}.h", file); }

std::optional<Unit> Unit::joined() const {
  Joiner joiner(*this);
  if (!joiner.add(0)) return std::nullopt;
  return Unit{{{files[0].name, std::move(joiner.text)}}};
}

std::string Unit::with_real_places(std::string log) const {
  for (size_t file = 0; file < files.size() && !log.empty(); ++file) {
    const std::string name = header_name(file);
    for (size_t at = 0; (at = log.find(name, at)) != std::string::npos;) {
      const char *end = log.data() + at + name.size();
      size_t line = 0;
      if (*end == ':')
        if (const auto read = std::from_chars(end + 1, log.data() + log.size(), line); line != 0)
          end = read.ptr;
      const std::string real = line != 0 ? place_of(files[file].text, line) : files[file].name;
      log.replace(at, static_cast<size_t>(end - log.data()) - at, real);
      at += real.size();
    }
  }
  return log;
}

} // namespace ga
