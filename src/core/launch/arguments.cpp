#include "core/launch/arguments.hpp"

#include "core/rounding.hpp"
#include "core/types.hpp"

#include <algorithm>
#include <cstring>

namespace ga {
namespace {

size_t storage_units(const Param &param) { return divide_up(param.size, sizeof(std::max_align_t)); }

Buffer &buffer_at(const void *handle) {
  return static_cast<Buffer &>(*static_cast<gpudata *>(const_cast<void *>(handle)));
}

bool may_take_buffer(const Param &param) {
  return (param.flags & GA_PARAM_UNTYPED) && param.size == sizeof(ga_memory);
}

bool have_same_bits(int a, int b) {
  if (a == b) return true;
  if (type_of(a).size != type_of(b).size) return false;
  // Sources with no half type take its bits as an unsigned short.
  const auto either_way = [&](int x, int y) { return (a == x && b == y) || (a == y && b == x); };
  return (is_integer(a) && is_integer(b)) || either_way(GA_HALF, GA_USHORT);
}

bool accepts(const Param &param, int typecode) {
  if (typecode == GA_BUFFER) return param.is_pointer() || may_take_buffer(param);
  if (param.is_pointer() || type_of(typecode).size != param.host_size) return false;
  if (param.typecode == GA_OPAQUE || typecode >= GA_ENDVEC) return true;
  if (typecode == GA_CFLOAT) return param.typecode == GA_FLOAT2;
  if (typecode == GA_CDOUBLE) return param.typecode == GA_DOUBLE2;
  return have_same_bits(element_type(typecode), element_type(param.typecode));
}

/// A C struct of the same members may end in padding.
void check_padded_size(const Signature &signature, size_t size) {
  size_t align = 1;
  for (const Param &param : signature.params)
    align = std::max(align, param.flags & GA_PARAM_NARROWED ? sizeof(double) : param.align);
  if (size != round_up(signature.packed_size, align))
    fail(GA_VALUE_ERROR, "{}: its packed arguments take {} bytes; got {}", signature.name,
         signature.packed_size, size);
}

} // namespace

void check_types(const Signature &signature, std::span<const int> types) {
  if (types.size() != signature.params.size())
    fail(GA_VALUE_ERROR, "{} has {} parameters, and the list of types has {}", signature.name,
         signature.params.size(), types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const gpuarray_type &type = type_of(types[i]);
    if (types[i] != GA_BUFFER && !type.cluda_name)
      fail(GA_VALUE_ERROR, "{}, and the list of types has the unknown type code {}",
           signature.describe(i), types[i]);
    if (accepts(signature.params[i], types[i])) continue;
    if (types[i] == GA_BUFFER)
      fail(GA_VALUE_ERROR, "{}, and the list of types says a buffer (GA_BUFFER)",
           signature.describe(i));
    fail(GA_VALUE_ERROR, "{} ({} bytes), and the list of types says {} ({} bytes)",
         signature.describe(i), signature.params[i].host_size, type.cluda_name, type.size);
  }
}

std::vector<int> types_of(const Signature &signature) {
  std::vector<int> types;
  types.reserve(signature.params.size());
  for (const Param &param : signature.params)
    types.push_back(param.is_pointer() ? GA_BUFFER : param.typecode);
  return types;
}

Arguments::Arguments(const Signature &signature, const Context &context)
    : signature_(signature), context_(context), is_complete_(signature.params.empty()) {
  size_t units = 0;
  for (const Param &param : signature.params) units += storage_units(param);
  storage_.resize(units);
  std::max_align_t *next = storage_.data();
  for (const Param &param : signature.params) {
    using enum Slot::Kind;
    const bool is_plain = param.flags == 0 && param.host_size == param.size;
    const Slot::Kind kind = param.is_pointer()            ? pointer
                            : is_plain && param.size == 4 ? four_bytes
                            : is_plain && param.size == 8 ? eight_bytes
                                                          : other;
    slots_.push_back({next, nullptr, param.offset, kind, !(param.flags & GA_PARAM_CONST), false});
    addresses_.push_back(next);
    sizes_.push_back(param.size);
    next += storage_units(param);
  }
}

Arguments::Arguments(const Arguments &other) : Arguments(other.signature_, other.context_) {
  for (size_t i = 0; i < count(); ++i) {
    std::memcpy(addresses_[i], other.addresses_[i], sizes_[i]);
    slots_[i] = other.slots_[i];
    slots_[i].address = addresses_[i];
  }
  is_complete_ = other.is_complete_;
}

// The usual arguments, with no call. It leaves all else, and every mistake, to set().
inline bool Arguments::set_quickly(Slot &slot, const void *value) const {
  if (!value || !slot.is_set || slot.kind == Slot::Kind::other) return false;
  if (slot.kind == Slot::Kind::four_bytes) {
    std::memcpy(slot.address, value, 4);
  } else if (slot.kind == Slot::Kind::eight_bytes) {
    std::memcpy(slot.address, value, 8);
  } else {
    Buffer &buffer = buffer_at(value);
    if (&buffer.context() != &context_ || buffer.flags() != 0) return false;
    std::memcpy(slot.address, &buffer.native, sizeof buffer.native);
    slot.buffer = &buffer;
  }
  return true;
}

void Arguments::set_buffer(size_t index, const void *handle) {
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
  std::memcpy(addresses_[index], &buffer.native, sizeof buffer.native);
  slots_[index].buffer = &buffer;
}

void Arguments::set(size_t index, const void *value) {
  if (index >= count())
    fail(GA_VALUE_ERROR, "{}: argument {} is out of range: the kernel has {} parameters",
         signature_.name, index, count());
  if (!value) fail(GA_VALUE_ERROR, "{}, got NULL", signature_.describe(index));
  const Param &param = signature_.params[index];
  if (param.is_pointer() || (may_take_buffer(param) && Buffer::exists(value))) {
    set_buffer(index, value);
  } else if (param.flags & GA_PARAM_NARROWED) {
    double wide = 0;
    std::memcpy(&wide, value, sizeof wide);
    const auto narrow = static_cast<float>(wide);
    std::memcpy(addresses_[index], &narrow, sizeof narrow);
  } else {
    std::memcpy(addresses_[index], value, param.host_size);
    slots_[index].buffer = nullptr;
  }
  mark_as_set(index);
}

void Arguments::set_native(size_t index, const void *handle) {
  if (slots_[index].kind != Slot::Kind::pointer)
    fail(GA_VALUE_ERROR, "{}, got a device address", signature_.describe(index));
  std::memcpy(addresses_[index], handle, sizeof(ga_memory));
  slots_[index].buffer = nullptr;
  mark_as_set(index);
}

void Arguments::mark_as_set(size_t index) {
  if (!std::exchange(slots_[index].is_set, true))
    is_complete_ =
        std::all_of(slots_.rbegin(), slots_.rend(), [](const Slot &slot) { return slot.is_set; });
}

void Arguments::set_list(void *const *values) {
  size_t index = 0;
  for (Slot &slot : slots_) {
    if (!set_quickly(slot, values[index])) set(index, values[index]);
    ++index;
  }
}

void Arguments::set_packed(const void *packed, size_t size, uint64_t natives) {
  if (size != signature_.packed_size) check_padded_size(signature_, size);
  size_t index = 0;
  for (Slot &slot : slots_) {
    const void *value = static_cast<const char *>(packed) + slot.packed_offset;
    if (std::exchange(natives, natives >> 1) & 1) {
      set_native(index++, value);
      continue;
    }
    const bool is_pointer = slot.kind == Slot::Kind::pointer;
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

} // namespace ga
