#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bench {

struct Options {
  std::vector<std::string> sections;
  std::vector<std::string> devices;
  std::string csv;               ///< Where the shape sections append their measurements, or "".
  size_t launches = 0;           ///< For the memory section. 0 leaves it to the backend.
  unsigned int seconds = 180;    ///< For the soak section.
  unsigned int timeout = 900;    ///< Seconds for one section.
  std::filesystem::path scratch; ///< A folder that lasts as long as the run.
};

} // namespace bench
