/** @file The owner of one C handle. */
#pragma once

#include <gpuarray/cpp/error.hpp>

#include <memory>

namespace ga::detail {

/// It can be moved, and not copied.
template <class Object, void (*release)(Object *)>
class Handle {
public:
  Object *get() const { return object_.get(); }

protected:
  explicit Handle(Object *object) : object_(object) {}

  /// Calls a function that gives a new handle through its first parameter.
  template <class Function, class... Arguments>
  static Object *make(Function function, Arguments... arguments) {
    Object *made = nullptr;
    check(function(&made, arguments...));
    return made;
  }

private:
  struct Release {
    void operator()(Object *object) const { release(object); }
  };
  std::unique_ptr<Object, Release> object_;
};

/// A struct of the C interface, with every default.
template <class Struct>
Struct defaults() {
  Struct value{};
  value.struct_size = sizeof value;
  return value;
}

} // namespace ga::detail
