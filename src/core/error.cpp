#define FMT_HEADER_ONLY
#include "core/error.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>

namespace ga {
namespace {

// Fixed, so that it can report a lack of memory and still works while the thread exits.
thread_local std::array<char, 4096> thread_message;

int remember(int code, const char *message) {
  std::snprintf(thread_message.data(), thread_message.size(), "%s", message);
  return code;
}

} // namespace

std::string vformatted(fmt::string_view pattern, fmt::format_args args) {
  return fmt::vformat(pattern, args);
}

int report_exception() noexcept {
  try {
    throw;
  } catch (const Error &error) {
    return remember(error.code(), error.what());
  } catch (const std::bad_alloc &) {
    return remember(GA_MEMORY_ERROR, "the host is out of memory");
  } catch (const std::length_error &) {
    return remember(GA_MEMORY_ERROR, "a size is larger than the host's memory");
  } catch (const std::exception &error) {
    return remember(GA_SYS_ERROR, error.what());
  } catch (...) {
    return remember(GA_MISC_ERROR, "a driver threw an unknown exception");
  }
}

const char *last_message() noexcept { return thread_message.data(); }

} // namespace ga
