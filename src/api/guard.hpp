// The C boundary: exceptions become codes, and handles become objects.
#pragma once

#include "core/error.hpp"
#include "core/memory/sharing.hpp"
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
    if (threads_owing_waits.load(std::memory_order_relaxed) != 0) pay_owed_waits();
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

/// C may pass any value for an enumeration, which C++ must not load as that type.
int value_of(const auto &option) {
  int value = 0;
  std::memcpy(&value, &option, sizeof value);
  return value;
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

inline size_t checked_struct_size(size_t size, const char *name) {
  constexpr size_t largest = 4096;
  if (size <= sizeof size || size > largest || size % sizeof(int) != 0)
    fail(GA_VALUE_ERROR, "struct_size of the {} is {}; set it to the struct's sizeof", name, size);
  return size;
}

/// A copy of a struct that begins with its size. What an older header's lacks is zero, and a newer
/// one's passes if its further fields are.
template <class Struct>
Struct sized(const Struct *pointer, const char *name) {
  size_t size = 0;
  std::memcpy(&size, &required(pointer, name), sizeof size);
  if (size == sizeof(Struct)) return *pointer;
  const size_t known = std::min(checked_struct_size(size, name), sizeof(Struct));
  const auto *bytes = reinterpret_cast<const char *>(pointer);
  if (std::any_of(bytes + known, bytes + size, [](char c) { return c != 0; }))
    fail(GA_UNSUPPORTED_ERROR, "the {} sets fields that are newer than this library", name);
  Struct copy{};
  std::memcpy(&copy, bytes, known);
  return copy;
}

/// Fills as much as the caller's struct has. The further fields of a newer header become zero.
template <class Struct>
void fill_sized(Struct *pointer, const char *name, Struct value) {
  std::memcpy(&value.struct_size, &required(pointer, name), sizeof value.struct_size);
  std::memset(pointer, 0, checked_struct_size(value.struct_size, name));
  std::memcpy(pointer, &value, std::min(value.struct_size, sizeof value));
}

inline double checked_timeout(double seconds) {
  if (!(seconds >= 0)) fail(GA_VALUE_ERROR, "a timeout is 0 or more seconds; got {}", seconds);
  return seconds;
}

} // namespace ga
