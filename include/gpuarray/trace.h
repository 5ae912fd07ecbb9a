/** @file A timeline of builds, launches and copies, in Chrome's trace format. */
#ifndef GPUARRAY_TRACE_H
#define GPUARRAY_TRACE_H

#include <gpuarray/config.h>

GPUARRAY_BEGIN_C

/** Starts tracing to `path`, as GPUARRAY_TRACE does. GA_INVALID_ERROR if a trace is running. */
GPUARRAY_PUBLIC int gpuarray_trace_start(const char *path);

/** Waits for the traced work and completes the file, as the process's exit does. */
GPUARRAY_PUBLIC int gpuarray_trace_stop(void);

GPUARRAY_END_C

#endif
