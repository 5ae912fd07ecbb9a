/** @file Libraries that cannot serve as plugins, each for the reason that its macro names. */
#include <gpuarray/backend.h>

#ifdef no_entry_point
#define gpuarray_backend some_other_function
#endif

const ga_backend *gpuarray_backend(void) {
  static ga_backend table = {.struct_size = sizeof table, .version = GA_BACKEND_VERSION};
#if defined(newer_version)
  table.version = 77;
#elif defined(short_table)
  table.struct_size = 48;
#elif defined(no_table)
  return NULL;
#endif
  return &table;
}
