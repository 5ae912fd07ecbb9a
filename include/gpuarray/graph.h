/** @file Record launches, fills and device copies, and replay them in one call. */
#ifndef GPUARRAY_GRAPH_H
#define GPUARRAY_GRAPH_H

#include <gpuarray/launch.h>

GPUARRAY_BEGIN_C

/** Recorded steps. It keeps their kernels and buffers alive. */
typedef struct gpugraph gpugraph;

/**
 * Starts recording. Until gpugraph_end(), the calling thread's launches, fills and device copies in
 * `ctx`, on any stream, are checked and become steps in place of running. What cannot be recorded,
 * such as a read, a write, a wait or an event, is a GA_INVALID_ERROR, and the recording goes on.
 */
GPUARRAY_PUBLIC int gpugraph_begin(gpugraph **graph, gpucontext *ctx);

/** Ends the recording, and prepares the graph. If only the latter fails, a replay tries again. */
GPUARRAY_PUBLIC int gpugraph_end(gpugraph *graph);

/** Gives up the caller's reference, and drops a recording that was not ended. */
GPUARRAY_PUBLIC void gpugraph_release(gpugraph *graph);

/** Counts the steps so far. They are numbered from 0, in the order of their calls. */
GPUARRAY_PUBLIC int gpugraph_step_count(gpugraph *graph, unsigned int *count);

/** GpuKernel_param() for the launch that is step `step`. Its text lasts as long as the graph. */
GPUARRAY_PUBLIC int gpugraph_param(gpugraph *graph, unsigned int step, unsigned int index,
                                   gpuparam *param);

/** GpuKernel_setarg() for the launch that is step `step`. It holds for later replays. */
GPUARRAY_PUBLIC int gpugraph_setarg(gpugraph *graph, unsigned int step, unsigned int index,
                                    void *value);

/**
 * Makes every step that uses the buffer `from` use `to`, which is at least as large and aligned
 * alike. It is a GA_VALUE_ERROR if a step uses another view of `from`, or would write memory that
 * it also takes as another argument.
 */
GPUARRAY_PUBLIC int gpugraph_replace(gpugraph *graph, gpudata *from, gpudata *to);

/**
 * Queues all the steps, as one piece of work that reads and writes their buffers. If the driver
 * fails, some of them may have been queued.
 */
GPUARRAY_PUBLIC int gpugraph_launch(gpugraph *graph, const gpuorder *order);

GPUARRAY_END_C

#endif
