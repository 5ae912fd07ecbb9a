// The names that a source mentions and those that it defines, as far as its tokens show them.
#pragma once

#include <set>
#include <string_view>
#include <unordered_set>

namespace ga {

class SourceNames {
public:
  /// The text must outlive this object.
  void read(std::string_view text);

  /// As a macro, a function, a type or a variable of the file, in any branch of an #if.
  bool defines(std::string_view name) const { return defined_.contains(name); }
  bool defines_any(std::string_view prefix) const;
  bool mentions_any(std::string_view prefix) const;
  /// Whether it mentions the name, or may paste it together, and does not define it.
  bool lacks(std::string_view name) const;

private:
  bool is_made_of(std::string_view name, size_t least_first, int pieces) const;

  std::unordered_set<std::string_view> words_;
  std::set<std::string_view> defined_;
  bool pastes_ = false;
};

} // namespace ga
