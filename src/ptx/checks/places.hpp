// The line of the user's source that an instruction comes from.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace ga::ptx {

struct Place {
  std::string_view file{};
  size_t line = 0;
  bool is_inlined = false; ///< The instruction is from a library's function that this line calls.
};

class Places {
public:
  Places(std::string_view ptx, const std::function<bool(std::string_view file)> &is_users);

  /// `instruction` is a part of the PTX.
  Place of(std::string_view instruction) const;

private:
  std::map<size_t, std::string> files_;
  std::map<const char *, Place> starts_;
};

} // namespace ga::ptx
