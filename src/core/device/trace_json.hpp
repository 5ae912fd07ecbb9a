// The records of Chrome's trace format. Bytes of a name that are not UTF-8 become U+FFFD.
#pragma once

#include <string>
#include <string_view>

namespace ga {

struct SpanRecord {
  std::string_view category;
  std::string_view name;
  size_t bytes; ///< Left out if it is 0.
  size_t track;
  size_t row;
  double start; ///< In seconds, as is the next.
  double seconds;
};

std::string span_json(const SpanRecord &span);

std::string track_json(size_t track, std::string_view name);

} // namespace ga
