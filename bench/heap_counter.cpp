/// Stands in front of glibc's allocator, which operator new calls too.
#include "heap_counter.hpp"

#include <cerrno>

namespace {
thread_local size_t allocation_count = 0;
}

size_t bench::heap_allocations() { return allocation_count; }

#pragma GCC visibility push(default)
extern "C" {

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *old, size_t size) __asm__("__libc_realloc");
void *glibc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

void *malloc(size_t size) noexcept {
  allocation_count++;
  return glibc_malloc(size);
}

void *calloc(size_t count, size_t size) noexcept {
  allocation_count++;
  return glibc_calloc(count, size);
}

void *realloc(void *old, size_t size) noexcept {
  allocation_count++;
  return glibc_realloc(old, size);
}

void *aligned_alloc(size_t alignment, size_t size) noexcept {
  allocation_count++;
  return glibc_memalign(alignment, size);
}

int posix_memalign(void **result, size_t alignment, size_t size) noexcept {
  *result = aligned_alloc(alignment, size);
  return *result ? 0 : ENOMEM;
}
}
#pragma GCC visibility pop
