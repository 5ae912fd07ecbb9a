#include "ptx/checks/places.hpp"

#include "ptx/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace ga::ptx {
namespace {

/// A file's number, a line and a column.
using Location = std::array<size_t, 3>;

Location read_location(Tokens &tokens) {
  Location location{};
  for (size_t &part : location) part = number_in(tokens.take());
  return location;
}

/// Bytes past ASCII come as octal escapes.
std::string file_name(std::string_view literal) {
  std::string name;
  for (size_t at = 1; at + 1 < literal.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(literal[at]);
    if (byte == '\\') {
      const std::string_view digits = literal.substr(at + 1, 3);
      byte = static_cast<unsigned char>(digits[0]);
      const char *end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8).ptr;
      at += std::max<size_t>(static_cast<size_t>(end - digits.data()), 1);
    }
    name += static_cast<char>(byte);
  }
  return name;
}

} // namespace

Places::Places(std::string_view ptx, const std::function<bool(std::string_view)> &is_users) {
  std::map<size_t, bool> users;
  for (Tokens tokens(ptx); !tokens.is_done();)
    if (tokens.take() == ".file") {
      const size_t number = number_in(tokens.take());
      users[number] = is_users(files_[number] = file_name(tokens.take()));
    }
  std::map<Location, Place> known;
  for (Tokens tokens(ptx); !tokens.is_done();) {
    const std::string_view directive = tokens.take();
    if (directive != ".loc") continue;
    const Location own = read_location(tokens);
    Place place{files_[own[0]], own[1]};
    if (tokens.take_if(",")) {
      tokens.skip_past("inlined_at");
      const Location call = read_location(tokens);
      if (!users[own[0]] || own[1] == 0) {
        place = known.try_emplace(call, Place{files_[call[0]], call[1]}).first->second;
        place.is_inlined = true;
      }
    }
    starts_[directive.data()] = known[own] = place;
  }
}

Place Places::of(std::string_view instruction) const {
  const auto next = starts_.upper_bound(instruction.data());
  if (next == starts_.begin()) return {};
  // An instruction that was merged from several lines has none, and stands before one of them.
  const Place &place = std::prev(next)->second;
  return place.line != 0 || next == starts_.end() ? place : next->second;
}

} // namespace ga::ptx
