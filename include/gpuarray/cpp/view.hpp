/** @file A buffer's elements with a shape and strides, for a kernel's ga::view. */
#pragma once

#include <gpuarray/cpp/buffer.hpp>
#include <gpuarray/launch.h>

namespace ga {
namespace detail {
class Argument;
}

/// It keeps its buffer alive. A View of a const Buffer has const elements.
template <class T>
class View : public detail::Handle<gpudata, gpudata_release> {
  using Source =
      std::conditional_t<std::is_const_v<T>, const Buffer<std::remove_const_t<T>>, Buffer<T>>;

public:
  /// `strides` count elements, and none mean C order. `first` is the element at index 0. A launch
  /// refuses a view that reaches outside the buffer.
  View(Source &buffer, std::vector<size_t> shape, std::vector<ssize_t> strides = {},
       size_t first = 0)
      : Handle(retained(buffer.get())), shape_(std::move(shape)), strides_(std::move(strides)),
        offset_(static_cast<size_t>(times(first, sizeof(T)))) {
    if (!strides_.empty() && strides_.size() != shape_.size())
      throw Error(GA_VALUE_ERROR, "a view needs one stride for each of its axes");
    const bool is_dense = strides_.empty();
    // A struct is passed as one more axis, of its bytes.
    shape_.push_back(sizeof(T));
    strides_.resize(shape_.size(), 1);
    for (size_t axis = shape_.size() - 1; axis-- > 0;)
      strides_[axis] =
          is_dense ? times(strides_[axis + 1], shape_[axis + 1]) : times(strides_[axis], sizeof(T));
  }

private:
  friend class detail::Argument;

  static gpudata *retained(gpudata *buffer) {
    gpudata_retain(buffer);
    return buffer;
  }

  template <class Count>
  static ssize_t times(Count count, size_t size) {
    ssize_t product = 0;
    if (__builtin_mul_overflow(count, size, &product))
      throw Error(GA_XLARGE_ERROR, "the view reaches further than memory does");
    return product;
  }

  /// With GA_OPAQUE for `typecode`, an array of bytes.
  GpuArray as_array(int typecode) const {
    const bool is_bytes = typecode == GA_OPAQUE;
    return {get(),
            const_cast<size_t *>(shape_.data()),
            const_cast<ssize_t *>(strides_.data()),
            offset_,
            static_cast<unsigned>(shape_.size() - (is_bytes ? 0 : 1)),
            std::is_const_v<T> ? 0 : GA_WRITEABLE,
            is_bytes ? GA_UBYTE : typecode};
  }

  std::vector<size_t> shape_;
  std::vector<ssize_t> strides_;
  size_t offset_;
};

template <class T>
View(Buffer<T> &, std::vector<size_t>, std::vector<ssize_t> = {}, size_t = 0) -> View<T>;
template <class T>
View(const Buffer<T> &, std::vector<size_t>, std::vector<ssize_t> = {}, size_t = 0)
    -> View<const T>;

} // namespace ga
