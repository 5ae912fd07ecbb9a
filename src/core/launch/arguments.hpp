// The values of a kernel's arguments, checked, in the form that a backend takes.
#pragma once

#include "core/compile/binary.hpp"
#include "core/memory/buffer.hpp"

namespace ga {

/// Refuses a list of type codes by which the kernel would misread its arguments.
void check_types(const Signature &signature, std::span<const int> types);

/// The list that the signature itself gives.
std::vector<int> types_of(const Signature &signature);

/// It keeps no buffer alive, and allocates only when it is made or copied.
class Arguments {
public:
  Arguments(const Signature &signature, const Context &context);
  Arguments(const Arguments &other);
  Arguments &operator=(const Arguments &) = delete;

  size_t count() const { return buffers_.size(); }
  /// `value` is a gpudata * or an address. A failure changes nothing.
  void set(size_t index, const void *value);
  void set_list(void *const *values);
  void set_packed(const void *packed, size_t size);
  void check_complete() const;

  /// Null for a scalar, and for an argument that is not set.
  Buffer *buffer(size_t index) const { return buffers_[index]; }
  bool writes(size_t index) const { return !(signature_.params[index].flags & GA_PARAM_CONST); }
  /// Adds to a list, without allocating if it has room for count() more.
  void add_accesses(std::vector<Access> &accesses) const;

  void *const *addresses() const { return addresses_.data(); }
  const size_t *sizes() const { return sizes_.data(); }

private:
  void set_buffer(size_t index, const void *handle);

  const Signature &signature_;
  const Context &context_;
  std::vector<std::max_align_t> storage_;
  std::vector<void *> addresses_;
  std::vector<size_t> sizes_;
  std::vector<Buffer *> buffers_;
  std::vector<char> is_set_;
};

/// Arguments that keep their buffers alive.
class KeptArguments {
public:
  explicit KeptArguments(const Arguments &values);

  const Arguments &values() const { return values_; }
  /// Returns the buffer that it replaced, to be released without the context's lock.
  [[nodiscard]] Ref<Buffer> set(size_t index, const void *value);

private:
  Arguments values_;
  std::vector<Ref<Buffer>> kept_;
};

} // namespace ga
