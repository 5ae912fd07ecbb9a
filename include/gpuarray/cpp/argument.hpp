/** @file Checks a C++ value against a kernel's parameter. */
#pragma once

#include <gpuarray/cpp/view.hpp>

#include <cmath>
#include <cstring>
#include <limits>

namespace ga {

/// The argument for an OpenCL kernel's __local parameter: its bytes for each block.
struct local {
  size_t bytes;
};

namespace detail {

/// The code of a number, or GA_OPAQUE.
template <class T>
constexpr int typecode_of() {
  if constexpr (std::is_same_v<T, bool>) return GA_BOOL;
  if constexpr (std::is_same_v<T, float>) return GA_FLOAT;
  if constexpr (std::is_same_v<T, double>) return GA_DOUBLE;
  if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(int64_t)) {
    const int with_sign = sizeof(T) == 1   ? GA_BYTE
                          : sizeof(T) == 2 ? GA_SHORT
                          : sizeof(T) == 4 ? GA_INT
                                           : GA_LONG;
    return with_sign + std::is_unsigned_v<T>;
  }
  return GA_OPAQUE;
}

/// The code of the C++ numbers that an element of this type is made of.
inline int lane_of(int code) {
  if (code >= GA_BYTE2 && code < GA_FLOAT2)
    return GA_BYTE + (code - GA_BYTE2) / (GA_SHORT2 - GA_BYTE2) * 2 + (code - GA_BYTE2) % 2;
  if (code == GA_CFLOAT || (code >= GA_FLOAT2 && code <= GA_FLOAT16)) return GA_FLOAT;
  if (code == GA_CDOUBLE || (code >= GA_DOUBLE2 && code <= GA_DOUBLE16)) return GA_DOUBLE;
  if (code == GA_HALF || code == GA_BFLOAT16 || code == GA_BFLOAT16X2 ||
      (code >= GA_HALF2 && code <= GA_HALF16))
    return GA_USHORT;
  return code == GA_SIZE ? GA_ULONG : code == GA_SSIZE ? GA_LONG : code;
}

/// One argument of one launch. Each `take` gives what a list of arguments holds for it.
class Argument {
public:
  Argument(const char *kernel, size_t index, const gpuparam &param)
      : kernel_(kernel), index_(index), param_(param) {}

  template <class T>
  void *take(Buffer<T> &buffer) const {
    require_pointer();
    if (!holds<T>()) refuse("got a buffer of " + name_of<T>());
    return buffer.get();
  }

  template <class T>
  void *take(const Buffer<T> &buffer) const {
    if (has(GA_PARAM_POINTER) && !has(GA_PARAM_CONST)) refuse("got a const buffer");
    return take(const_cast<Buffer<T> &>(buffer));
  }

  template <class T>
  void *take(const View<T> &view) const {
    using Element = std::remove_const_t<T>;
    if (!has(GA_PARAM_VIEW)) refuse("got a ga::View");
    if (!holds<Element>()) refuse("got a view of " + name_of<Element>());
    const int code = param_.typecode;
    const bool is_whole = code != GA_OPAQUE && gpuarray_get_elsize(code) == sizeof(T);
    array_ = view.as_array(is_whole ? code : typecode_of<Element>());
    return &array_;
  }

  void *take(const GpuArray &array) const {
    if (!has(GA_PARAM_VIEW)) refuse("got a GpuArray, which only a view takes");
    return const_cast<GpuArray *>(&array);
  }

  void *take(gpudata *buffer) const {
    require_pointer();
    return buffer;
  }

  void *take(std::nullptr_t) const { return take(GA_NULL_BUFFER); } // NOLINT(*-no-int-to-ptr)

  void *take(local size) const {
    if (!has(GA_PARAM_LOCAL)) refuse("got a ga::local");
    return keep(size.bytes);
  }

  template <class T, std::enable_if_t<std::is_trivially_copyable_v<T>, int> = 0>
  void *take(const T &value) const {
    static_assert(!std::is_pointer_v<T>, "a kernel cannot read the host's memory: use a Buffer");
    if (has(GA_PARAM_VIEW)) refuse("which takes a ga::View, got " + name_of<T>());
    if (has(GA_PARAM_POINTER)) refuse("which takes a buffer, got " + name_of<T>());
    if (has(GA_PARAM_LOCAL)) refuse("which takes a ga::local, got " + name_of<T>());
    if constexpr (std::is_arithmetic_v<T>)
      if (!has(GA_PARAM_UNTYPED)) return number(value);
    if constexpr (std::is_enum_v<T>)
      if (is_number()) return number(static_cast<std::underlying_type_t<T>>(value));
    if (sizeof value != param_.size || is_number())
      refuse("which has " + std::to_string(param_.size) + " bytes, got " + name_of<T>());
    return const_cast<T *>(std::addressof(value));
  }

private:
  bool has(int flag) const { return (param_.flags & flag) != 0; }
  bool is_number() const {
    const int code = param_.typecode;
    return !has(GA_PARAM_UNTYPED) &&
           ((code >= GA_BOOL && code <= GA_DOUBLE) || code == GA_SIZE || code == GA_SSIZE);
  }

  [[noreturn]] void refuse(const std::string &problem) const {
    const std::string name = *param_.name ? " (" + std::string(param_.name) + ")" : "";
    throw Error(GA_VALUE_ERROR,
                std::string(kernel_) + ": argument " + std::to_string(index_) + name + " is " +
                    (*param_.type ? param_.type : "of unknown type") + ", " + problem);
  }

  template <class T>
  static std::string name_of() {
    const std::string bits = std::to_string(8 * sizeof(T));
    if constexpr (std::is_same_v<T, bool>) return "bool";
    if constexpr (std::is_floating_point_v<T>) return "float" + bits;
    if constexpr (std::is_integral_v<T>) return (std::is_signed_v<T> ? "int" : "uint") + bits;
    return "a type of " + std::to_string(sizeof(T)) + " bytes";
  }

  void require_pointer() const {
    if (has(GA_PARAM_VIEW)) refuse("which takes a ga::View, got a buffer");
    if (!has(GA_PARAM_POINTER) && !(has(GA_PARAM_UNTYPED) && param_.size == sizeof(gpudata *)))
      refuse("got a buffer");
  }

  /// Numbers go by their type, and all else by its size. Bytes also serve for a struct or a bool.
  template <class T>
  bool holds() const {
    constexpr int given = typecode_of<T>();
    const int code = param_.typecode;
    if (param_.struct_bytes != 0)
      return given == GA_UBYTE || (given == GA_OPAQUE && sizeof(T) == param_.struct_bytes);
    if (code == GA_OPAQUE) return true;
    if (given == GA_OPAQUE) return sizeof(T) == gpuarray_get_elsize(code);
    return given == lane_of(code) || (given == GA_UBYTE && code == GA_BOOL);
  }

  template <class T>
  void *number(T value) const {
    switch (is_number() ? lane_of(param_.typecode) : GA_OPAQUE) {
    case GA_BOOL: return converted<bool>(value);
    case GA_BYTE: return converted<int8_t>(value);
    case GA_UBYTE: return converted<uint8_t>(value);
    case GA_SHORT: return converted<int16_t>(value);
    case GA_USHORT: return converted<uint16_t>(value);
    case GA_INT: return converted<int32_t>(value);
    case GA_UINT: return converted<uint32_t>(value);
    case GA_LONG: return converted<int64_t>(value);
    case GA_ULONG: return converted<uint64_t>(value);
    case GA_FLOAT: return converted<float>(value);
    case GA_DOUBLE: return converted<double>(value);
    default: refuse("which has " + std::to_string(param_.size) + " bytes, got " + name_of<T>());
    }
  }

  template <class Wanted, class T>
  static bool fits(T value) {
    using Limits = std::numeric_limits<Wanted>;
    if constexpr (std::is_floating_point_v<T>)
      return !std::isfinite(value) || std::abs(value) <= Limits::max();
    else if constexpr (std::is_floating_point_v<Wanted>)
      return true;
    else if (std::is_signed_v<T> && static_cast<int64_t>(value) < 0)
      return static_cast<int64_t>(value) >= static_cast<int64_t>(Limits::min());
    else
      return static_cast<uint64_t>(value) <= static_cast<uint64_t>(Limits::max());
  }

  template <class Wanted, class T>
  void *converted(T value) const {
    if constexpr (std::is_floating_point_v<T> && std::is_integral_v<Wanted>) {
      refuse("got " + name_of<T>());
    } else {
      if (!fits<Wanted>(value)) refuse("and " + std::to_string(value) + " does not fit in it");
      return keep(static_cast<Wanted>(value));
    }
  }

  template <class T>
  void *keep(T value) const {
    return std::memcpy(&kept_, &value, sizeof value);
  }

  const char *kernel_;
  size_t index_;
  const gpuparam &param_;
  mutable uint64_t kept_ = 0;
  mutable GpuArray array_{};
};

} // namespace detail
} // namespace ga
