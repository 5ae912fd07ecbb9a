/** @file Device memory for elements of one type. */
#pragma once

#include <gpuarray/cpp/context.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

namespace ga {

template <class T>
class Buffer : public detail::Handle<gpudata, gpudata_release> {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

public:
  /// `count` elements whose bytes are zero.
  Buffer(const Context &context, size_t count)
      : Handle(allocate(context, nullptr, count)), size_(count) {
    check(gpudata_memset(get(), 0, 0));
  }
  Buffer(const Context &context, const T *values, size_t count)
      : Handle(allocate(context, values, count)), size_(count) {}
  Buffer(const Context &context, const std::vector<T> &values)
      : Buffer(context, values.data(), values.size()) {}

  size_t size() const { return get() ? size_ : 0; }

  /// Copies to the elements from `first` on, and is done with `values` when it returns.
  void write(const T *values, size_t count, size_t first = 0) {
    check(gpudata_write(get(), bytes(first), values, bytes(count)));
  }

  /// Waits for the work that writes the buffer.
  void read(T *values, size_t count, size_t first = 0) const {
    check(gpudata_read(values, get(), bytes(first), bytes(count)));
  }
  std::vector<T> read() const {
    std::vector<T> values(size());
    read(values.data(), values.size());
    return values;
  }

private:
  static size_t bytes(size_t count) {
    if (count > SIZE_MAX / sizeof(T))
      throw Error(GA_XLARGE_ERROR, std::to_string(count) + " elements are more than memory holds");
    return count * sizeof(T);
  }

  static gpudata *allocate(const Context &context, const T *values, size_t count) {
    int code = GA_NO_ERROR;
    gpudata *made = gpudata_alloc(context.get(), bytes(count), const_cast<T *>(values),
                                  values ? GA_BUFFER_INIT : 0, &code);
    check(code);
    return made;
  }

  size_t size_;
};

} // namespace ga
