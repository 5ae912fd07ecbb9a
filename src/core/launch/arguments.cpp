#include "core/launch/arguments.hpp"

#include "core/rounding.hpp"
#include "core/types.hpp"

#include <algorithm>
#include <cstring>

namespace ga {
namespace {

size_t storage_units(const Param &param) { return divide_up(param.size, sizeof(std::max_align_t)); }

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
    : signature_(signature), context_(context), buffers_(signature.params.size()),
      is_set_(signature.params.size()) {
  size_t units = 0;
  for (const Param &param : signature.params) units += storage_units(param);
  storage_.resize(units);
  std::max_align_t *next = storage_.data();
  for (const Param &param : signature.params) {
    addresses_.push_back(std::exchange(next, next + storage_units(param)));
    sizes_.push_back(param.size);
  }
}

Arguments::Arguments(const Arguments &other) : Arguments(other.signature_, other.context_) {
  for (size_t i = 0; i < count(); ++i) std::memcpy(addresses_[i], other.addresses_[i], sizes_[i]);
  buffers_ = other.buffers_;
  is_set_ = other.is_set_;
}

void Arguments::set_buffer(size_t index, const void *handle) {
  auto &buffer = static_cast<Buffer &>(*static_cast<gpudata *>(const_cast<void *>(handle)));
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
  buffers_[index] = &buffer;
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
    // A copy of a known size is one instruction, and any other is a call.
    if (param.host_size == 4)
      std::memcpy(addresses_[index], value, 4);
    else if (param.host_size == 8)
      std::memcpy(addresses_[index], value, 8);
    else
      std::memcpy(addresses_[index], value, param.host_size);
    buffers_[index] = nullptr;
  }
  is_set_[index] = 1;
}

void Arguments::set_list(void *const *values) {
  for (size_t i = 0; i < count(); ++i) set(i, values[i]);
}

void Arguments::set_packed(const void *packed, size_t size) {
  // A C struct of the same members may end in padding.
  size_t align = 1;
  if (size != signature_.packed_size)
    for (const Param &param : signature_.params)
      align = std::max(align, param.flags & GA_PARAM_NARROWED ? sizeof(double) : param.align);
  if (size != round_up(signature_.packed_size, align))
    fail(GA_VALUE_ERROR, "{}: its packed arguments take {} bytes; got {}", signature_.name,
         signature_.packed_size, size);
  for (size_t i = 0; i < count(); ++i) {
    const Param &param = signature_.params[i];
    const void *value = static_cast<const char *>(packed) + param.offset;
    if (param.is_pointer() || may_take_buffer(param)) {
      const void *handle = nullptr;
      std::memcpy(&handle, value, sizeof handle);
      if (param.is_pointer() || Buffer::exists(handle)) value = handle;
    }
    set(i, value);
  }
}

void Arguments::check_complete() const {
  for (size_t i = 0; i < count(); ++i)
    if (!is_set_[i])
      fail(GA_VALUE_ERROR, "{}, and is not set; {} of its {} arguments are", signature_.describe(i),
           std::count(is_set_.begin(), is_set_.end(), 1), count());
}

void Arguments::add_accesses(std::vector<Access> &accesses) const {
  for (size_t i = 0; i < count(); ++i)
    if (buffers_[i]) accesses.push_back(buffers_[i]->access(writes(i)));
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
