/** @file Things that last until the test ends, however it ends. */
#pragma once

#include <stddef.h>

/** Calls `release(thing)` after the test, latest first. Returns `thing`. */
void *defer(void (*release)(void *), void *thing);
void run_deferred(void);

/** Zeroed host memory. */
void *host_memory(size_t size);
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);
