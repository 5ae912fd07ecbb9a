// Each function gives any bytes to a parser, and checks what must hold of the result.
#pragma once

#include <string_view>
#include <vector>

namespace fuzz {

void includes(std::string_view input);
void signatures(std::string_view input);
void device_names(std::string_view input);
/// Saved programs and cache entries, which have one format.
void binaries(std::string_view input);
void tuning(std::string_view input);

/// Ends the run, and so saves the input, unless `holds`.
void require(bool holds, const char *what);

std::vector<std::string_view> split(std::string_view text, char separator);

} // namespace fuzz
