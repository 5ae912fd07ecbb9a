#include "core/launch/arguments.hpp"

#include "core/launch/view_arguments.hpp"
#include "core/rounding.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace ga {
namespace {

size_t storage_units(const Param &param) { return divide_up(param.size, sizeof(std::max_align_t)); }

Buffer &buffer_at(const void *handle) {
  return static_cast<Buffer &>(*static_cast<gpudata *>(const_cast<void *>(handle)));
}

/// Neither NULL nor GA_NULL_BUFFER, in one comparison. Tagged addresses take the longer way.
inline bool is_address(const void *value) { return reinterpret_cast<intptr_t>(value) > 0; }

bool is_null_buffer(const void *value) { return reinterpret_cast<uintptr_t>(value) == UINTPTR_MAX; }

/// It may read the word after a caller's variable, which at this alignment is on the same page.
[[gnu::no_sanitize("address", "thread")]] inline bool is_sealed(const void *handle) {
  const auto address = reinterpret_cast<uintptr_t>(handle);
  return address % sizeof(gpudata) == 0 && static_cast<const gpudata *>(handle)->seal == ~address;
}

uintptr_t address_at(const void *place) {
  uintptr_t address = 0;
  std::memcpy(&address, place, sizeof address);
  return address;
}

void advance(void *place, size_t bytes) {
  const uintptr_t address = address_at(place) + bytes;
  std::memcpy(place, &address, sizeof address);
}

/// A C struct of the same members may end in padding.
void check_padded_size(const Signature &signature, size_t size) {
  size_t align = 1;
  for (const Param &param : std::span(signature.params).first(signature.listed_count))
    align = std::max(align, param.flags & GA_PARAM_NARROWED ? sizeof(double) : param.align);
  if (size != round_up(signature.packed_size, align))
    fail(GA_VALUE_ERROR, "{}: its packed arguments take {} bytes; got {}", signature.name,
         signature.packed_size, size);
}

} // namespace

Arguments::Arguments(const Signature &signature, const Context &context)
    : signature_(signature), context_(context), listed_count_(signature.listed_count),
      passed_count_(listed_count_), is_complete_(listed_count_ == 0) {
  size_t units = 0;
  for (const Param &param : signature.params) units += storage_units(param);
  storage_.resize(units);
  std::max_align_t *next = storage_.data();
  for (const Param &param : signature.params) {
    using enum Slot::Kind;
    const bool is_plain = param.flags == 0 && param.host_size == param.size;
    const Slot::Kind kind = param.is_view()               ? view
                            : param.is_pointer()          ? pointer
                            : is_plain && param.size == 4 ? four_bytes
                            : is_plain && param.size == 8 ? eight_bytes
                                                          : other;
    slots_.push_back({next, nullptr, param.offset, kind, !(param.flags & GA_PARAM_CONST), false,
                      false, static_cast<uint32_t>(addresses_.size())});
    addresses_.push_back(param.is_local() ? nullptr : next);
    sizes_.push_back(param.is_local() ? 0 : param.size);
    if (param.is_split()) {
      sizes_.back() = sizeof(ga_memory);
      addresses_.push_back(reinterpret_cast<ga_memory *>(next) + 1);
      sizes_.push_back(param.size - sizeof(ga_memory));
    }
    has_locals_ |= param.is_local();
    next += storage_units(param);
  }
}

Arguments::Arguments(const Arguments &other) : Arguments(other.signature_, other.context_) {
  for (size_t i = 0; i < count(); ++i) {
    void *address = slots_[i].address;
    slots_[i] = other.slots_[i];
    slots_[i].address = address;
  }
  if (!storage_.empty())
    std::memcpy(storage_.data(), other.storage_.data(), storage_.size() * sizeof storage_[0]);
  sizes_ = other.sizes_;
  passed_count_ = other.passed_count_;
  is_complete_ = other.is_complete_;
  bounds_from_ = other.bounds_from_;
}

// The usual arguments, with no call. It leaves all else, and every mistake, to set().
inline bool Arguments::set_quickly(Slot &slot, const void *value) const {
  if (!is_address(value) || !slot.is_set || slot.kind >= Slot::Kind::view) return false;
  if (slot.kind == Slot::Kind::four_bytes) {
    std::memcpy(slot.address, value, 4);
  } else if (slot.kind == Slot::Kind::eight_bytes) {
    std::memcpy(slot.address, value, 8);
  } else {
    if (!is_sealed(value)) return false;
    Buffer &buffer = buffer_at(value);
    if (&buffer.context() != &context_ || buffer.flags() != 0) return false;
    std::memcpy(slot.address, &buffer.native, sizeof buffer.native);
    slot.buffer = &buffer;
  }
  return true;
}

void Arguments::set_buffer(size_t index, const void *handle) {
  if (is_null_buffer(handle)) {
    if (signature_.params[index].type.ends_with('&'))
      fail(GA_VALUE_ERROR, "{}, a reference, got a null pointer", signature_.describe(index));
    std::memset(slots_[index].address, 0, sizeof(ga_memory));
    slots_[index].buffer = nullptr;
    return;
  }
  if (!Buffer::exists(handle))
    fail(GA_VALUE_ERROR,
         "{}, got an address that is no buffer; pass the gpudata * itself: not &buffer, as CUDA's "
         "own launch wants it, nor a device address or a GpuArray",
         signature_.describe(index));
  Buffer &buffer = buffer_at(handle);
  if (&buffer.context() != &context_)
    fail(GA_VALUE_ERROR, "{}, got a buffer of another context", signature_.describe(index));
  if (signature_.params[index].is_pointer()) {
    if (writes(index) && (buffer.flags() & GA_BUFFER_READ_ONLY))
      fail(GA_READONLY_ERROR, "{}, which may be written, got a read-only buffer",
           signature_.describe(index));
    if (!writes(index) && (buffer.flags() & GA_BUFFER_WRITE_ONLY))
      fail(GA_WRITEONLY_ERROR, "{}, which is read, got a write-only buffer",
           signature_.describe(index));
  }
  std::memcpy(slots_[index].address, &buffer.native, sizeof buffer.native);
  slots_[index].buffer = &buffer;
}

bool Arguments::pads_triples() const {
  return context_.backend().language == GA_USE_OPENCL && !signature_.is_translated();
}

[[gnu::noinline]] void Arguments::set_view(size_t index, const void *value, bool is_native) {
  if (!value || is_null_buffer(value) || Buffer::exists(value))
    fail(GA_VALUE_ERROR, "{}, which takes an array (a GpuArray *), got {}",
         signature_.describe(index), Buffer::exists(value) ? "a buffer" : "a null pointer");
  const auto &array = *static_cast<const GpuArray *>(value);
  const bool has_addresses = context_.backend().flags & GA_BACKEND_ADDRESSES;
  Slot &slot = slots_[index];
  if (is_native) {
    const size_t position = has_addresses ? reinterpret_cast<uintptr_t>(array.data) : 0;
    check_view(signature_, index, array, position, pads_triples());
    std::memcpy(slot.address, &array.data, sizeof(ga_memory));
    slot.buffer = nullptr;
  } else {
    if (!Buffer::exists(array.data))
      fail(GA_VALUE_ERROR, "{}, got something that is no GpuArray, or one that was cleared",
           signature_.describe(index));
    const Buffer &buffer = buffer_at(array.data);
    check_view(signature_, index, array, buffer.position(), pads_triples());
    check_view_is_inside(signature_, index, array, buffer.size());
    set_buffer(index, array.data);
  }
  const size_t offset = has_elements(array) ? array.offset : 0;
  if (has_addresses) advance(slot.address, offset);
  const size_t rank = signature_.params[index].rank();
  auto *words = static_cast<size_t *>(slot.address) + 1;
  const size_t start = *words++ = has_addresses ? 0 : offset;
  std::copy_n(array.strides, rank, std::copy_n(array.dimensions, rank, words));
  slot.is_general_view =
      !is_compact(array, rank, element_size(signature_.params[index], pads_triples()), start);
}

[[gnu::noinline]] bool Arguments::has_only_compact_views() const {
  return std::ranges::none_of(slots_, &Slot::is_general_view);
}

size_t Arguments::offset_in_buffer(size_t index) const {
  const Slot &slot = slots_[index];
  return slot.buffer ? address_at(slot.address) - address_at(&slot.buffer->native) : 0;
}

void Arguments::replace_buffer(size_t index, Buffer &buffer) {
  const size_t offset = offset_in_buffer(index);
  set_buffer(index, static_cast<gpudata *>(&buffer));
  advance(slots_[index].address, offset);
}

void Arguments::set_local(size_t index, const void *value) {
  if (is_null_buffer(value) || Buffer::exists(value))
    fail(GA_VALUE_ERROR, "{}, which takes its bytes as a size_t, got a buffer",
         signature_.describe(index));
  size_t bytes = 0;
  std::memcpy(&bytes, value, sizeof bytes);
  if (bytes == 0)
    fail(GA_VALUE_ERROR, "{}, got 0 bytes; it needs at least 1", signature_.describe(index));
  sizes_[place_of(index)] = bytes;
  passed_count_ = std::max(passed_count_, index + 1);
}

size_t Arguments::local_bytes() const {
  size_t sum = 0;
  for (size_t i = 0; i < sizes_.size(); ++i)
    if (!addresses_[i] && __builtin_add_overflow(sum, sizes_[i], &sum)) return SIZE_MAX;
  return sum;
}

void Arguments::check_index(size_t index) const {
  if (index >= count())
    fail(GA_VALUE_ERROR, "{}: argument {} is out of range: the kernel has {} parameters",
         signature_.name, index, count());
}

void Arguments::set(size_t index, const void *value) {
  check_index(index);
  if (!value) fail(GA_VALUE_ERROR, "{}, got NULL", signature_.describe(index));
  const Param &param = signature_.params[index];
  if (param.is_view()) {
    set_view(index, value, false);
  } else if (param.is_pointer() ||
             (may_take_buffer(param) && (is_null_buffer(value) || Buffer::exists(value)))) {
    set_buffer(index, value);
  } else if (param.is_local()) {
    set_local(index, value);
  } else if (is_null_buffer(value)) {
    fail(GA_VALUE_ERROR, "{}, got a null pointer", signature_.describe(index));
  } else if (param.flags & GA_PARAM_NARROWED) {
    double wide = 0;
    std::memcpy(&wide, value, sizeof wide);
    const auto narrow = static_cast<float>(wide);
    std::memcpy(slots_[index].address, &narrow, sizeof narrow);
  } else {
    std::memcpy(slots_[index].address, value, param.host_size);
    slots_[index].buffer = nullptr;
  }
  mark_as_set(index);
}

void Arguments::set_native(size_t index, const void *handle) {
  if (slots_[index].kind == Slot::Kind::view) {
    const void *array = nullptr;
    std::memcpy(&array, handle, sizeof array);
    set_view(index, array, true);
    return mark_as_set(index);
  }
  if (slots_[index].kind != Slot::Kind::pointer)
    fail(GA_VALUE_ERROR, "{}, got a device address", signature_.describe(index));
  std::memcpy(slots_[index].address, handle, sizeof(ga_memory));
  slots_[index].buffer = nullptr;
  mark_as_set(index);
}

void Arguments::mark_as_set(size_t index) {
  if (!std::exchange(slots_[index].is_set, true))
    is_complete_ = std::all_of(slots_.rend() - static_cast<ptrdiff_t>(listed_count_), slots_.rend(),
                               [](const Slot &slot) { return slot.is_set; });
}

void Arguments::set_list(void *const *values) {
  size_t index = 0;
  for (Slot &slot : std::span(slots_.data(), listed_count_)) {
    if (!set_quickly(slot, values[index])) set(index, values[index]);
    ++index;
  }
}

void Arguments::set_packed(const void *packed, size_t size, uint64_t natives) {
  if (size != signature_.packed_size) check_padded_size(signature_, size);
  size_t index = 0;
  for (Slot &slot : std::span(slots_.data(), listed_count_)) {
    const void *value = static_cast<const char *>(packed) + slot.packed_offset;
    if (std::exchange(natives, natives >> 1) & 1) {
      set_native(index++, value);
      continue;
    }
    const bool is_pointer = slot.kind == Slot::Kind::pointer || slot.kind == Slot::Kind::view;
    if (is_pointer ||
        (slot.kind == Slot::Kind::other && may_take_buffer(signature_.params[index]))) {
      const void *handle = nullptr;
      std::memcpy(&handle, value, sizeof handle);
      if (is_pointer || Buffer::exists(handle)) value = handle;
    }
    if (!set_quickly(slot, value)) set(index, value);
    ++index;
  }
}

void Arguments::fail_as_incomplete() const {
  const auto is_set = [](const Slot &slot) { return slot.is_set; };
  const auto first = std::find_if_not(slots_.begin(), slots_.end(), is_set) - slots_.begin();
  fail(GA_VALUE_ERROR, "{}, and is not set; {} of its {} arguments are",
       signature_.describe(static_cast<size_t>(first)),
       std::count_if(slots_.begin(), slots_.end(), is_set), count());
}

KeptArguments::KeptArguments(const Arguments &values) : values_(values), kept_(values.count()) {
  for (size_t i = 0; i < kept_.size(); ++i) kept_[i] = Ref(values.buffer(i));
}

Ref<Buffer> KeptArguments::set(size_t index, const void *value) {
  values_.set(index, value);
  if (kept_[index].get() == values_.buffer(index)) return {};
  return std::exchange(kept_[index], Ref(values_.buffer(index)));
}

void KeptArguments::replace_buffer(size_t index, Buffer &buffer) {
  values_.replace_buffer(index, buffer);
  kept_[index] = Ref(&buffer);
}

} // namespace ga
