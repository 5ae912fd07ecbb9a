// Reference counts that live in the object, so that a C handle is the object's address.
#pragma once

#include <atomic>
#include <utility>

namespace ga {

/// Starts at one. The last release calls T::destroy.
template <class T>
class Counted {
public:
  Counted() = default;
  Counted(const Counted &) = delete;
  Counted &operator=(const Counted &) = delete;

  void retain() noexcept { count_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    if (count_.fetch_sub(1, std::memory_order_acq_rel) == 1) T::destroy(static_cast<T *>(this));
  }
  /// For a list that does not own its entries: fails if the object is being destroyed.
  bool try_retain() noexcept {
    unsigned count = use_count();
    while (count != 0 && !count_.compare_exchange_weak(count, count + 1)) {
    }
    return count != 0;
  }
  unsigned use_count() const noexcept { return count_.load(std::memory_order_relaxed); }
  static void destroy(T *object) noexcept { delete object; }

private:
  std::atomic<unsigned> count_{1};
};

template <class T>
class Ref {
public:
  Ref() = default;
  explicit Ref(T *object) noexcept : object_(object) {
    if (object_) object_->retain();
  }
  Ref(const Ref &other) noexcept : Ref(other.object_) {}
  Ref(Ref &&other) noexcept : object_(other.detach()) {}
  Ref &operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  /// Takes over a reference that is already counted.
  static Ref adopt(T *object) noexcept {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  /// Hands the reference to the caller.
  T *detach() noexcept { return std::exchange(object_, nullptr); }

  T *get() const noexcept { return object_; }
  T &operator*() const noexcept { return *object_; }
  T *operator->() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }

private:
  T *object_ = nullptr;
};

template <class T, class... Args>
Ref<T> make_ref(Args &&...args) {
  return Ref<T>::adopt(new T(std::forward<Args>(args)...));
}

} // namespace ga
