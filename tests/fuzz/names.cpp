#include "core/device/device_name.hpp"
#include "parsers.hpp"

namespace fuzz {

void device_names(std::string_view input) {
  const ga::DeviceName parsed = ga::parse_device_name(input);
  require(!parsed.backend.empty() && input.starts_with(parsed.backend), "it starts with a backend");
  const std::string_view rest = input.substr(parsed.backend.size());
  std::vector<unsigned long> numbers;
  if (parsed.platform) numbers.push_back(*parsed.platform);
  if (parsed.index) numbers.push_back(*parsed.index);
  std::vector<unsigned long> written;
  if (!rest.empty())
    for (const std::string_view part : split(rest, ':'))
      written.push_back(std::stoul(std::string(part)));
  require(rest.find_first_not_of("0123456789:") == rest.npos && numbers == written,
          "the numbers are all that follows, and are those that were written");
}

} // namespace fuzz
