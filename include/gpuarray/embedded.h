/** @file Programs that were compiled beforehand, and are part of the executable. */
#ifndef GPUARRAY_EMBEDDED_H
#define GPUARRAY_EMBEDDED_H

#include <gpuarray/program.h>

GPUARRAY_BEGIN_C

/** The bytes of a file that gpuprogram_load() takes. */
typedef struct gpuimage {
  const void *bytes;
  size_t size;
} gpuimage;

/**
 * Loads the first of `images` that suits the device, with no need of a compiler. The list ends with
 * NULL `bytes`, and is copied; CMake's gpuarray_embed_program() makes one. If none suits,
 * GA_VALUE_ERROR says why of each. Blocks. `flags` are gpuprogram_flag bits.
 */
GPUARRAY_PUBLIC int gpuprogram_load_images(gpuprogram **program, gpucontext *ctx,
                                           const gpuimage *images, int flags);

GPUARRAY_END_C

#endif
