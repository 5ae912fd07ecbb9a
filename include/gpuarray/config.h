/** @file Versions, and the macros that every public header uses. */
#ifndef GPUARRAY_CONFIG
#define GPUARRAY_CONFIG

#include <gpuarray/abi_version.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define GPUARRAY_API_VERSION 2

#define GPUARRAY_PUBLIC __attribute__((visibility("default")))

#ifdef __cplusplus
#define GPUARRAY_BEGIN_C extern "C" {
#define GPUARRAY_END_C }
#else
#define GPUARRAY_BEGIN_C
#define GPUARRAY_END_C
#endif

#endif
