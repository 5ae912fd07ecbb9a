#include "core/launch/argument_types.hpp"

#include "core/error.hpp"
#include "core/types.hpp"

#include <algorithm>

namespace ga {
namespace {

bool have_same_bits(int a, int b) {
  if (a == b) return true;
  if (type_of(a).size != type_of(b).size) return false;
  // Sources with no type for a float of 16 bits take them as an unsigned short.
  const auto are_bits_of = [](int bits, int real) {
    return bits == GA_USHORT && (real == GA_HALF || real == GA_BFLOAT16);
  };
  return (is_integer(a) && is_integer(b)) || are_bits_of(a, b) || are_bits_of(b, a);
}

/// Whether a struct is nothing but numbers of one type, as far as its fields are known.
bool is_made_of(const Param &param, int number) {
  const auto is_alike = [&](const Field &field) {
    return field.typecode == GA_OPAQUE || have_same_bits(number_type(field.typecode), number);
  };
  return param.struct_bytes % type_of(number).size == 0 &&
         std::ranges::all_of(param.fields, is_alike);
}

bool takes_value(const Param &param, int typecode) {
  if (typecode == GA_BUFFER) return param.is_pointer() || may_take_buffer(param);
  if (param.is_pointer() || type_of(typecode).size != param.host_size) return false;
  if (typecode >= GA_ENDVEC) return true;
  const int number = number_type(typecode);
  if (param.struct_bytes != 0) {
    const auto is_typed = [](const Field &field) { return field.typecode != GA_OPAQUE; };
    return is_made_of(param, number) &&
           (number != typecode || std::ranges::any_of(param.fields, is_typed));
  }
  return param.typecode == GA_OPAQUE || have_same_bits(number, number_type(param.typecode));
}

int stored_as(int typecode) {
  if (typecode == GA_SIZE) return GA_ULONG;
  if (typecode == GA_SSIZE) return GA_LONG;
  return typecode == GA_BOOL ? GA_UBYTE : typecode;
}

/// float3 and double3 have no codes, and go by their lanes'.
int lane_of_triple(const Param &param) {
  std::string_view name = param.type;
  for (const std::string_view prefix : {"ga::view<", "const "})
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  if (name == "float3 *" || name.starts_with("float3, ")) return GA_FLOAT;
  if (name == "double3 *" || name.starts_with("double3, ")) return GA_DOUBLE;
  const int lane = element_type(param.typecode);
  const bool is_triple =
      lane != param.typecode && type_of(param.typecode).size == 3 * type_of(lane).size;
  return is_triple ? lane : GA_OPAQUE;
}

bool takes_elements(const Param &param, int typecode) {
  const size_t size = type_of(typecode).size;
  if (const int lane = lane_of_triple(param); lane != GA_OPAQUE)
    return typecode >= GA_ENDVEC ? size == 3 * type_of(lane).size || size == 4 * type_of(lane).size
                                 : stored_as(element_type(typecode)) == lane;
  if (param.struct_bytes != 0)
    return typecode >= GA_ENDVEC ? size == param.struct_bytes
                                 : typecode == GA_UBYTE || is_made_of(param, number_type(typecode));
  const int wanted = param.typecode;
  if (wanted == GA_OPAQUE || stored_as(typecode) == stored_as(wanted)) return true;
  const int lane = element_type(wanted);
  const bool has_size = size == type_of(wanted).size;
  if (lane == wanted) return number_type(wanted) == element_type(typecode) && has_size;
  return stored_as(typecode) == lane ||
         (has_size && (typecode >= GA_ENDVEC || number_type(typecode) == lane));
}

} // namespace

void check_types(const Signature &signature, std::span<const int> types) {
  if (types.size() != signature.listed_count)
    fail(GA_VALUE_ERROR, "{} has {} parameters, and the list of types has {}", signature.name,
         signature.listed_count, types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const gpuarray_type &type = type_of(types[i]);
    if (types[i] != GA_BUFFER && !type.cluda_name)
      fail(GA_VALUE_ERROR, "{}, and the list of types has the unknown type code {}",
           signature.describe(i), types[i]);
    const Param &param = signature.params[i];
    if (takes_value(param, types[i])) continue;
    if (types[i] == GA_BUFFER)
      fail(GA_VALUE_ERROR, "{}, and the list of types says a buffer (GA_BUFFER)",
           signature.describe(i));
    fail(GA_VALUE_ERROR, "{} ({} bytes), and the list of types says {} ({} bytes){}",
         signature.describe(i), param.host_size, type.cluda_name, type.size,
         param.struct_bytes != 0 && !param.is_pointer() && types[i] < GA_ENDVEC
             ? "; a struct takes a type from gpuarray_register_type"
             : "");
  }
}

std::vector<int> types_of(const Signature &signature) {
  std::vector<int> types;
  types.reserve(signature.listed_count);
  for (const Param &param : std::span(signature.params).first(signature.listed_count))
    types.push_back(param.is_pointer() ? GA_BUFFER : param.typecode);
  return types;
}

void check_elements(const Signature &signature, size_t index, int typecode, size_t row,
                    bool pads_triples) {
  const Param &param = signature.params[index];
  const gpuarray_type &type = type_of(typecode);
  if (!param.is_pointer() && !may_take_buffer(param))
    fail(GA_VALUE_ERROR, "{}, got an array", signature.describe(index));
  if (!takes_elements(param, typecode))
    fail(GA_VALUE_ERROR, "{}{}, got an array of {} ({} bytes)", signature.describe(index),
         param.struct_bytes != 0 ? formatted(", whose elements have {} bytes", param.struct_bytes)
                                 : "",
         type.cluda_name, type.size);
  const size_t lane = type_of(lane_of_triple(param)).size;
  if (pads_triples && lane != 0 && (type.size == 3 * lane || (type.size == lane && row == 3)))
    fail(GA_VALUE_ERROR, "{}, whose elements OpenCL pads to 4 numbers, got rows of 3; add a fourth",
         signature.describe(index));
}

size_t element_size(const Param &param, bool pads_triples) {
  if (const int lane = lane_of_triple(param); lane != GA_OPAQUE)
    return (pads_triples ? 4 : 3) * type_of(lane).size;
  return param.struct_bytes != 0 ? param.struct_bytes : type_of(param.typecode).size;
}

size_t element_alignment(const Param &param) {
  constexpr size_t widest = 16;
  const int lane = lane_of_triple(param);
  return std::clamp<size_t>(type_of(lane != GA_OPAQUE ? lane : param.typecode).size, 1, widest);
}

} // namespace ga
