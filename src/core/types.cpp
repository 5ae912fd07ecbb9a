#include "core/types.hpp"

#include "core/error.hpp"
#include "core/process.hpp"

#include <gpuarray/buffer.h>

#include <array>
#include <mutex>
#include <vector>

namespace ga {
namespace {

constexpr gpuarray_type no_type{nullptr, 0, 0, -1};

struct BuiltinType {
  gpuarray_type type = no_type;
  int element = -1;
  std::array<char, 16> name{};
};

class BuiltinTypes {
public:
  BuiltinTypes() {
    constexpr gpuarray_type scalars[] = {{"ga_bool", 1, 1, GA_BOOL},
                                         {"ga_byte", 1, 1, GA_BYTE},
                                         {"ga_ubyte", 1, 1, GA_UBYTE},
                                         {"ga_short", 2, 2, GA_SHORT},
                                         {"ga_ushort", 2, 2, GA_USHORT},
                                         {"ga_int", 4, 4, GA_INT},
                                         {"ga_uint", 4, 4, GA_UINT},
                                         {"ga_long", 8, 8, GA_LONG},
                                         {"ga_ulong", 8, 8, GA_ULONG},
                                         {"ga_longlong", 16, 8, GA_LONGLONG},
                                         {"ga_ulonglong", 16, 8, GA_ULONGLONG},
                                         {"ga_float", 4, 4, GA_FLOAT},
                                         {"ga_double", 8, 8, GA_DOUBLE},
                                         {"ga_quad", 16, 8, GA_QUAD},
                                         {"ga_cfloat", 8, 4, GA_CFLOAT},
                                         {"ga_cdouble", 16, 8, GA_CDOUBLE},
                                         {"ga_cquad", 32, 8, GA_CQUAD},
                                         {"ga_bfloat16", 2, 2, GA_BFLOAT16},
                                         {"ga_half", 2, 2, GA_HALF},
                                         {"ga_size", 8, 8, GA_SIZE},
                                         {"ga_ssize", 8, 8, GA_SSIZE}};
    for (const auto &scalar : scalars) table_[scalar.typecode] = {scalar, scalar.typecode};
    table_[GA_BFLOAT16X2] = {{"ga_bfloat16x2", 4, 2, GA_BFLOAT16X2}, GA_BFLOAT16};
    int code = GA_BYTE2;
    for (const int element : {GA_BYTE, GA_SHORT, GA_INT, GA_LONG})
      for (const size_t width : {2, 3, 4, 8, 16}) {
        add_vector(code++, element, width);
        add_vector(code++, element + 1, width);
      }
    for (const int element : {GA_FLOAT, GA_DOUBLE, GA_HALF})
      for (const size_t width : {2, 4, 8, 16}) add_vector(code++, element, width);
  }

  const BuiltinType &operator[](int code) const {
    return table_[code >= 0 && code < GA_NVEC ? code : GA_DELIM];
  }

private:
  void add_vector(int code, int element, size_t width) {
    const gpuarray_type &scalar = table_[element].type;
    BuiltinType &entry = table_[code];
    std::snprintf(entry.name.data(), entry.name.size(), "%s%zu", scalar.cluda_name, width);
    entry.type = {entry.name.data(), scalar.size * width, scalar.align, code};
    entry.element = element;
  }

  std::array<BuiltinType, GA_NVEC> table_;
};

const BuiltinType &builtin_type(int code) {
  static const BuiltinTypes types;
  return types[code];
}

struct RegisteredTypes {
  std::mutex mutex;
  std::vector<const gpuarray_type *> list;
};

} // namespace

const gpuarray_type &type_of(int typecode) noexcept {
  if (typecode < GA_ENDVEC) return builtin_type(typecode).type;
  auto &registered = immortal<RegisteredTypes>();
  const std::lock_guard lock(registered.mutex);
  const auto index = static_cast<size_t>(typecode - GA_ENDVEC);
  return index < registered.list.size() ? *registered.list[index] : no_type;
}

int register_type(gpuarray_type &type) {
  if (!type.cluda_name || type.size == 0)
    fail(GA_VALUE_ERROR, "a registered type needs a name and a size");
  auto &registered = immortal<RegisteredTypes>();
  const std::lock_guard lock(registered.mutex);
  registered.list.push_back(&type);
  return type.typecode = GA_ENDVEC + static_cast<int>(registered.list.size()) - 1;
}

int element_type(int typecode) noexcept {
  const int element = builtin_type(typecode).element;
  return element < 0 ? typecode : element;
}

int number_type(int typecode) noexcept {
  if (typecode == GA_CFLOAT) return GA_FLOAT;
  return typecode == GA_CDOUBLE ? GA_DOUBLE : element_type(typecode);
}

bool is_integer(int typecode) noexcept {
  return (typecode >= GA_BOOL && typecode <= GA_ULONGLONG) || typecode == GA_SIZE ||
         typecode == GA_SSIZE;
}

int flags_for_type(int typecode) noexcept {
  const int element = element_type(typecode);
  return (type_of(typecode).size < 4 ? GA_USE_SMALL : 0) |
         (element == GA_DOUBLE || element == GA_CDOUBLE ? GA_USE_DOUBLE : 0) |
         (element == GA_CFLOAT || element == GA_CDOUBLE ? GA_USE_COMPLEX : 0) |
         (element == GA_HALF ? GA_USE_HALF : 0);
}

} // namespace ga
