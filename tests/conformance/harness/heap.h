/** @file See the host allocations of the library and its plugins, and make them fail. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/** Finds where the library and its plugins are loaded. The two functions below need that. */
void locate_library(void);

/** Whether the nearest caller, past this program and the runtimes, is the library or a plugin. */
bool library_is_calling(void);

/** Asks `allows` before each of their C++ allocations, on any thread. NULL ends that. */
void watch_allocations(bool (*allows)(size_t size));
