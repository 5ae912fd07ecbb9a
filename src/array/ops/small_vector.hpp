// The lists that every call makes for an array's axes would otherwise cost more than the call.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <utility>

namespace ga::array {

/// What is needed of std::vector, for plain values. A short one takes nothing from the heap.
template <class T>
class SmallVector {
  static_assert(std::is_trivial_v<T>);

public:
  using value_type = T;

  SmallVector() = default;
  explicit SmallVector(size_t count, T value = {}) { resize(count, value); }
  SmallVector(std::initializer_list<T> values) : SmallVector(values.begin(), values.end()) {}
  template <std::forward_iterator Iterator>
  SmallVector(Iterator first, Iterator last) {
    reserve(static_cast<size_t>(std::distance(first, last)));
    for (T *values = data(); first != last; ++first) values[size_++] = *first;
  }

  SmallVector(const SmallVector &other) : near_(other.near_), size_(other.size_) {
    if (other.far_) *this = SmallVector(other.begin(), other.end());
  }
  SmallVector(SmallVector &&other) noexcept { *this = std::move(other); }
  SmallVector &operator=(const SmallVector &other) {
    if (this != &other) *this = SmallVector(other);
    return *this;
  }
  SmallVector &operator=(SmallVector &&other) noexcept {
    near_ = other.near_;
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, near_.size());
    far_ = std::move(other.far_);
    return *this;
  }
  ~SmallVector() = default;

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T *data() { return far_ ? far_.get() : near_.data(); }
  const T *data() const { return far_ ? far_.get() : near_.data(); }
  T *begin() { return data(); }
  const T *begin() const { return data(); }
  T *end() { return data() + size_; }
  const T *end() const { return data() + size_; }
  auto rbegin() const { return std::reverse_iterator(end()); }
  auto rend() const { return std::reverse_iterator(begin()); }
  T &operator[](size_t index) { return data()[index]; }
  const T &operator[](size_t index) const { return data()[index]; }
  T &back() { return end()[-1]; }
  const T &back() const { return end()[-1]; }

  void push_back(T value) {
    reserve(size_ + 1);
    data()[size_++] = value;
  }
  void pop_back() { --size_; }
  void resize(size_t count, T value = {}) {
    reserve(count);
    if (count > size_) std::fill(end(), begin() + count, value);
    size_ = count;
  }
  void insert(const T *place, T value) { insert(place, 1, value); }
  void insert(const T *place, size_t count, T value) {
    const ptrdiff_t index = place - begin();
    resize(size_ + count, value);
    std::rotate(begin() + index, end() - count, end());
  }
  void erase(T *first, T *last) { size_ = std::move(last, end(), first) - begin(); }

  bool operator==(const SmallVector &other) const { return std::ranges::equal(*this, other); }

private:
  void reserve(size_t count) {
    if (count <= capacity_) return;
    auto larger = std::make_unique<T[]>(2 * count);
    std::copy(begin(), end(), larger.get());
    far_ = std::move(larger);
    capacity_ = 2 * count;
  }

  std::array<T, 6> near_{};
  size_t size_ = 0;
  size_t capacity_ = near_.size();
  std::unique_ptr<T[]> far_;
};

} // namespace ga::array
