/** @file A backend's table for programs of several sources. It follows the rules of backend.h. */
#ifndef GPUARRAY_BACKEND_LINK_H
#define GPUARRAY_BACKEND_LINK_H

#include <gpuarray/backend.h>

GPUARRAY_BEGIN_C

/** The name of ga_link_table. The identity from compiler_info() covers the linker too. */
#define GA_LINK_TABLE "link"

/** A source that has been compiled for linking. */
typedef void *ga_object;

typedef struct ga_link_table {
  size_t struct_size;
  /** As ga_backend's, but the sink gets only the log. `name` is the user's, for the linker's. */
  int (*compile)(const ga_build *build, const char *name, const ga_sink *sink, ga_object *object);
  void (*object_free)(ga_object object);
  /** The objects were built for one architecture, with the same options. */
  int (*link)(const ga_object *objects, size_t count, const ga_sink *sink);
} ga_link_table;

GPUARRAY_END_C

#endif
