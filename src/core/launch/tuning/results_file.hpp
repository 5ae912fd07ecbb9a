// The user's file of tuning results. docs/tuning.md describes it.
#pragma once

#include "core/launch/tuning/result.hpp"

#include <span>
#include <string>
#include <vector>

namespace ga {

struct StoredResult {
  std::string key; ///< Of the kernel and the device.
  TunedShape shape;
  std::string note; ///< For a person who reads the file.
};

/// What a result holds for.
struct ResultSubject {
  std::string_view code; ///< See code_identity().
  std::string_view symbol;
  bool loops;
  std::string_view backend;
  std::string_view device;
  size_t multiprocessors;
};

/// Users' files hold these keys, so the same subject must always give the same one.
std::string result_key(const ResultSubject &subject);

/// Passes over damaged lines. Fails for a version that this library does not know.
std::vector<StoredResult> parse_results(std::string_view bytes);

/// What cannot be read, or is of another version, counts as absent.
std::vector<StoredResult> read_results();

/// Fails as write_results() would, but before any time is spent on measuring.
void check_results_writable();

/// Replaces the results of the same kernel, device and class, and keeps every other line.
void write_results(std::span<const StoredResult> results);

} // namespace ga
