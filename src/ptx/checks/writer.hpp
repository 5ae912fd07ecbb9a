// Lines of PTX in the making.
#pragma once

#include <fmt/format.h>

#include <iterator>
#include <string>

namespace ga::ptx {

struct Writer {
  std::string text;

  template <class... Args>
  void operator()(fmt::format_string<const Args &...> pattern, const Args &...args) {
    fmt::vformat_to(std::back_inserter(text), pattern, fmt::make_format_args(args...));
    text += '\n';
  }

  /// Puts `value` in place of a word that a template has once.
  void fill(std::string_view word, std::string_view value) {
    text.replace(text.find(word), word.size(), value);
  }
};

} // namespace ga::ptx
