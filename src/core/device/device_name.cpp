#include "core/device/device_name.hpp"

#include "core/error.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace ga {

DeviceName parse_device_name(std::string_view name) {
  const size_t letters = std::min(name.find_first_of("0123456789:"), name.size());
  DeviceName parsed{std::string(name.substr(0, letters)), {}, {}};
  std::string_view rest = name.substr(letters);
  const auto take_number = [&] {
    unsigned number = 0;
    const auto [end, problem] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    rest = {end, rest.data() + rest.size()};
    return problem == std::errc() ? std::optional(number) : std::nullopt;
  };
  if (!rest.empty()) parsed.index = take_number();
  if (parsed.index && rest.starts_with(':')) {
    rest.remove_prefix(1);
    parsed.platform = std::exchange(parsed.index, take_number());
  }
  if (letters == 0 || !rest.empty() || (letters < name.size() && !parsed.index))
    fail(GA_VALUE_ERROR, "\"{}\" is no device name; they look like cuda0 and opencl0:0", name);
  return parsed;
}

} // namespace ga
