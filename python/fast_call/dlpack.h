/* The parts of DLPack 1's binary interface that the package uses, under DLPack's names. */
#pragma once

#include <stdint.h>

enum { kDLCPU = 1, kDLCUDA = 2, kDLCUDAHost = 3, kDLOpenCL = 4, kDLCUDAManaged = 13 };
enum { kDLInt = 0, kDLUInt = 1, kDLFloat = 2, kDLBfloat = 4, kDLComplex = 5, kDLBool = 6 };

#define DLPACK_FLAG_BITMASK_READ_ONLY 0x1U
#define DLPACK_FLAG_BITMASK_IS_COPIED 0x2U

typedef struct DLTensor {
  void *data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t *shape;
  const int64_t *strides; /**< In elements. NULL for C order. */
  uint64_t byte_offset;
} DLTensor;

/** From before DLPack 1. */
typedef struct DLManagedTensor {
  DLTensor tensor;
  void *manager;
  void (*deleter)(struct DLManagedTensor *self);
} DLManagedTensor;

typedef struct DLManagedTensorVersioned {
  uint32_t major;
  uint32_t minor;
  void *manager;
  void (*deleter)(struct DLManagedTensorVersioned *self);
  uint64_t flags;
  DLTensor tensor;
} DLManagedTensorVersioned;

/**
 * A type's __dlpack_c_exchange_api__. Each function needs the GIL. One that fails sets Python's
 * error, and returns -1.
 */
typedef struct DLPackExchangeAPI {
  uint32_t major;
  uint32_t minor;
  const void *older;
  const void *allocate;
  int (*lend)(void *object, DLManagedTensorVersioned **out);
  const void *adopt;
  int (*describe)(void *object, DLTensor *out); /**< May be NULL. */
  int (*current_stream)(int32_t device_type, int32_t device_id, void **out);
} DLPackExchangeAPI;
