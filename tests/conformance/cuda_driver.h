/** @file Calls to CUDA's driver, which the suite cannot link because most machines lack it. */
#pragma once

#include "harness/harness.h"

#include <cuda.h>
#include <dlfcn.h>

#define CUDA(call) assert_int_equal(call, 0)
#define DRIVER(function, ...) CUDA(((__typeof__(&(function)))driver(NAME(function)))(__VA_ARGS__))
#define NAME(function) #function

static inline void (*driver(const char *name))(void) {
  void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
  assert_non_null(function);
  return __extension__(void (*)(void)) function;
}
