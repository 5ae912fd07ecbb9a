// Changes to a text that leave each of its lines where it is.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

namespace ga {

/// Places are given as parts of the original text.
class TextEdits {
public:
  explicit TextEdits(std::string_view original) : original_(original), text_(original) {}

  std::string_view original() const { return original_; }

  void blank(std::string_view part) {
    char *const first = &text_[offset(part.data())];
    std::replace_if(
        first, first + part.size(), [](char c) { return c != '\n'; }, ' ');
  }

  bool is_blank(std::string_view part) const { return text_[offset(part.data())] == ' '; }

  /// `text` has no newline.
  void insert(const char *before, std::string_view text) { insertions_[offset(before)] += text; }

  std::string result() const {
    std::string edited;
    size_t copied = 0;
    for (const auto &[at, insertion] : insertions_) {
      edited.append(text_, copied, at - copied) += insertion;
      copied = at;
    }
    return edited.append(text_, copied);
  }

private:
  size_t offset(const char *place) const { return static_cast<size_t>(place - original_.data()); }

  std::string_view original_;
  std::string text_;
  std::map<size_t, std::string> insertions_;
};

} // namespace ga
