// The C boundary: exceptions become codes, and handles become objects.
#pragma once

#include "core/error.hpp"
#include "core/process.hpp"

#include <algorithm>
#include <cstring>

namespace ga {

template <class Body>
int guard(Body &&body) noexcept {
  try {
    if (is_forked_child.load(std::memory_order_relaxed))
      fail(GA_INVALID_ERROR,
           "this process was made by fork after its parent had used a device, and "
           "drivers do not survive that; fork earlier, or use exec or spawn");
    body();
    return GA_NO_ERROR;
  } catch (...) {
    return report_exception();
  }
}

/// For the functions that return a value, and their code through `ret`.
template <class Value, class Body>
Value guard_value(int *ret, Value on_failure, Body &&body) noexcept {
  Value value = on_failure;
  const int code = guard([&] { value = body(); });
  if (ret) *ret = code;
  return value;
}

/// What a pointer points to. `name` is the parameter's, for the message.
template <class T>
T &required(T *pointer, const char *name) {
  if (!pointer) fail(GA_VALUE_ERROR, "{} is NULL", name);
  return *pointer;
}

inline const char *required_text(const char *text, const char *name) {
  return &required(text, name);
}

/// A result, which stays zero if the call fails.
template <class T>
T &result(T *pointer, const char *name) {
  return required(pointer, name) = T{};
}

/// A forked child must not reach the driver, so it leaks.
template <class Object, class Handle>
void release_handle(Handle *handle) noexcept {
  if (handle && !is_forked_child.load(std::memory_order_relaxed))
    static_cast<Object *>(handle)->release();
}

template <class Struct>
void check_struct_size(const Struct &given, const char *name) {
  constexpr size_t largest = 4096;
  if (given.struct_size < sizeof(Struct) || given.struct_size > largest)
    fail(GA_VALUE_ERROR, "struct_size of the {} is {}; set it to its sizeof, {}", name,
         given.struct_size, sizeof(Struct));
}

/// A struct that begins with its size. That of a newer header passes if its further fields are
/// zero.
template <class Struct>
const Struct &sized(const Struct *pointer, const char *name) {
  const Struct &given = required(pointer, name);
  if (given.struct_size == sizeof(Struct)) return given;
  check_struct_size(given, name);
  const auto *bytes = reinterpret_cast<const char *>(pointer);
  if (std::any_of(bytes + sizeof(Struct), bytes + given.struct_size, [](char c) { return c != 0; }))
    fail(GA_UNSUPPORTED_ERROR, "the {} sets fields that are newer than this library", name);
  return given;
}

/// Fills a struct that begins with its size. The further fields of a newer header become zero.
template <class Struct>
void fill_sized(Struct *pointer, const char *name, Struct value) {
  check_struct_size(required(pointer, name), name);
  value.struct_size = pointer->struct_size;
  std::memset(pointer, 0, value.struct_size);
  *pointer = value;
}

inline double checked_timeout(double seconds) {
  if (!(seconds >= 0)) fail(GA_VALUE_ERROR, "a timeout is 0 or more seconds; got {}", seconds);
  return seconds;
}

} // namespace ga
