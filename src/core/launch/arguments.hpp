// The values of a kernel's arguments, checked, in the form that a backend takes.
#pragma once

#include "core/compile/binary.hpp"
#include "core/launch/argument_types.hpp"
#include "core/memory/buffer.hpp"

namespace ga {

/// It keeps no buffer alive, and allocates only when it is made or copied.
class Arguments {
public:
  Arguments(const Signature &signature, const Context &context);
  Arguments(const Arguments &other);
  Arguments &operator=(const Arguments &) = delete;

  size_t count() const { return slots_.size(); }
  /// Those that are passed: all but a last local that is left to the launch's `shared`.
  size_t passed_count() const { return passed_count_; }
  bool has_locals() const { return has_locals_; }
  /// The sum of what its __local parameters were given, or SIZE_MAX if that overflows.
  size_t local_bytes() const;
  void check_index(size_t index) const;
  /// `value` is a gpudata *, a GpuArray * or an address. A failure changes nothing.
  void set(size_t index, const void *value);
  /// For an argument that has a buffer, one that is no smaller. A view keeps its layout.
  void replace_buffer(size_t index, Buffer &buffer);
  void set_list(void *const *values);
  /// `natives` has a bit for each pointer that is the driver's handle, and no gpudata *.
  void set_packed(const void *packed, size_t size, uint64_t natives = 0);
  void check_complete() const {
    if (!is_complete_) fail_as_incomplete();
  }

  /// Null for a scalar, for a native handle, and for an argument that is not set.
  Buffer *buffer(size_t index) const { return slots_[index].buffer; }
  /// How far the address that a kernel gets lies in that buffer. Only a view's is past its start.
  size_t offset_in_buffer(size_t index) const;
  /// The buffer that a checked kernel must keep within, as if it had been given that.
  Buffer *bounding_buffer(size_t index) const {
    return (bounds_from_ ? *bounds_from_ : *this).buffer(index);
  }
  /// For copies that lie in margins. `original` must outlive these arguments and their copies.
  void keep_bounds_of(const Arguments &original) { bounds_from_ = &original; }
  bool has_only_compact_views() const;
  bool writes(size_t index) const { return slots_[index].writes; }
  /// Writes an access for each buffer, count() at most.
  template <class Output>
  Output list_accesses(Output next) const {
    for (const Slot &slot : slots_)
      if (slot.buffer) *next++ = slot.buffer->access(slot.writes);
    return next;
  }

  /// These lists are a backend's, in which a split view has two places.
  size_t native_count() const { return passed_count_ + signature_.split_count; }
  size_t place_of(size_t index) const { return slots_[index].place; }
  void *const *addresses() const { return addresses_.data(); }
  const size_t *sizes() const { return sizes_.data(); }

private:
  /// All that a launch reads of one parameter, in one place.
  struct Slot {
    enum class Kind : char { pointer, four_bytes, eight_bytes, view, other };

    void *address;
    Buffer *buffer;
    size_t packed_offset;
    Kind kind;
    bool writes;
    bool is_set;
    bool is_general_view; ///< One that is not compact.
    uint32_t place;
  };

  bool pads_triples() const;
  bool set_quickly(Slot &slot, const void *value) const;
  void set_native(size_t index, const void *handle);
  void set_buffer(size_t index, const void *handle);
  void set_view(size_t index, const void *value, bool is_native);
  void set_local(size_t index, const void *value);
  void mark_as_set(size_t index);
  [[noreturn]] void fail_as_incomplete() const;

  const Signature &signature_;
  const Context &context_;
  std::vector<Slot> slots_;
  std::vector<void *> addresses_;
  std::vector<size_t> sizes_;
  std::vector<std::max_align_t> storage_;
  size_t listed_count_;
  size_t passed_count_;
  bool has_locals_ = false;
  bool is_complete_;
  const Arguments *bounds_from_ = nullptr;
};

/// Arguments that keep their buffers alive.
class KeptArguments {
public:
  explicit KeptArguments(const Arguments &values);

  const Arguments &values() const { return values_; }
  void keep_bounds_of(const Arguments &original) { values_.keep_bounds_of(original); }
  /// Returns the buffer that it replaced, to be released without the context's lock.
  [[nodiscard]] Ref<Buffer> set(size_t index, const void *value);
  void replace_buffer(size_t index, Buffer &buffer);

private:
  Arguments values_;
  std::vector<Ref<Buffer>> kept_;
};

} // namespace ga
