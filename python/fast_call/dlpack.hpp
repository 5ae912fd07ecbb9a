// The parts of DLPack 1's binary interface that a launch reads.
#pragma once

#include <cstdint>

namespace dlpack {

struct Tensor {
  void *data;
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
  const int64_t *shape;
  const int64_t *strides; ///< In elements. Null for C order.
  uint64_t byte_offset;
};

struct Managed {
  uint32_t major;
  uint32_t minor;
  void *manager;
  void (*deleter)(Managed *self);
  uint64_t flags;
  Tensor tensor;
};

constexpr int32_t cuda = 2;
constexpr uint8_t complex = 5;
constexpr uint64_t read_only = 0x1;
constexpr uint64_t copied = 0x2;

/// A type's __dlpack_c_exchange_api__. A function that fails sets Python's error, and returns -1.
struct Exchange {
  uint32_t major;
  uint32_t minor;
  const void *older;
  const void *allocate;
  int (*lend)(void *object, Managed **out);
  const void *adopt;
  int (*describe)(void *object, Tensor *out); ///< May be null.
  int (*current_stream)(int32_t device_type, int32_t device_id, void **out);
};

} // namespace dlpack
