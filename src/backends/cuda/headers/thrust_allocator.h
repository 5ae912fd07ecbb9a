// Thrust's temporary_allocator.inl, which traps where that file throws, as it does under nvcc.
#pragma once
#include <thrust/detail/allocator/temporary_allocator.h>
#include <thrust/detail/temporary_buffer.h>
#include <thrust/system/detail/bad_alloc.h>

#include <cassert>
#include <nv/target>

#define throw __trap(), (void)sizeof
// The dot makes this the toolkit's file, and not this one.
#include <thrust/detail/allocator/./temporary_allocator.inl>
#undef throw
