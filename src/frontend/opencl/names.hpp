// Identifiers of OpenCL C, as close to the user's as that language allows.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

namespace ga::frontend::opencl {

class Names {
public:
  /// A name that is not taken, and that is none of OpenCL's or the prelude's.
  std::string fresh(std::string_view wish);

private:
  std::unordered_map<std::string, unsigned> taken_; ///< With the last number that was appended.
};

/// Whether `name` stands in `text` as a whole word.
bool mentions(std::string_view text, std::string_view name);

} // namespace ga::frontend::opencl
