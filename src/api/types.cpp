#include "core/types.hpp"
#include "api/guard.hpp"

#include <gpuarray/util.h>

#include <cstdarg>

using namespace ga;

int gpuarray_register_type(gpuarray_type *t, int *ret) {
  return guard_value(ret, -1, [&] { return register_type(required(t, "the type")); });
}

const gpuarray_type *gpuarray_get_type(int typecode) { return &type_of(typecode); }

size_t gpuarray_get_elsize(int typecode) { return type_of(typecode).size; }

int gpuarray_type_flags(int init, ...) {
  int flags = 0;
  va_list rest;
  va_start(rest, init);
  for (int code = init; code != -1; code = va_arg(rest, int)) flags |= flags_for_type(code);
  va_end(rest);
  return flags;
}
