/**
 * @file Streams, and events, which are the futures of their work.
 *
 * Results are as if calls ran in the order they were made: between streams the library adds the
 * waits, from the memory that each piece of work reads and writes.
 */
#ifndef GPUARRAY_STREAM_H
#define GPUARRAY_STREAM_H

#include <gpuarray/buffer.h>

GPUARRAY_BEGIN_C

/** A queue of work that runs in order. */
typedef struct gpustream gpustream;
/** A point in a stream's work. It is recorded once, when it is made. */
typedef struct gpuevent gpuevent;

/**
 * Called once, on a thread of the library, and free to call the library. If `status` is an error,
 * gpucontext_error() gives its message there.
 */
typedef void (*gpucallback)(void *user, int status);

/**
 * Where and when a piece of work runs. NULL in its place means every default. In this struct and
 * all like it, the caller sets struct_size to its sizeof, and zero is each other field's default.
 */
typedef struct gpuorder {
  size_t struct_size;
  gpustream *stream;            /**< NULL: the kernel's stream, else the context's. */
  gpuevent *const *wait_events; /**< The work starts after these. */
  size_t wait_event_count;
  gpudata *const *wait_buffers; /**< And after all earlier work that uses these. */
  size_t wait_buffer_count;
  /**
   * Receives a new event that follows the work. The caller releases it. If the event cannot be
   * made, the call fails though its work is queued.
   */
  gpuevent **done;
} gpuorder;

/** The context's default stream, borrowed. On CUDA it is ordered with the null stream. */
GPUARRAY_PUBLIC int gpucontext_stream(gpucontext *ctx, gpustream **stream);

/** Makes a stream. `priority` is 0, or up to GA_DEVICE_MAX_STREAM_PRIORITY for more urgent work. */
GPUARRAY_PUBLIC int gpustream_new(gpustream **stream, gpucontext *ctx, int priority);

/**
 * Uses a CUstream or cl_command_queue of the same driver context, which must outlive it. CUDA's
 * per-thread default stream is refused.
 */
GPUARRAY_PUBLIC int gpustream_wrap(gpustream **stream, gpucontext *ctx, void *native);

/** Gives up the caller's reference, without waiting. The stream's work still runs. */
GPUARRAY_PUBLIC void gpustream_release(gpustream *stream);

/** The CUstream or cl_command_queue, borrowed. */
GPUARRAY_PUBLIC int gpustream_native(gpustream *stream, void **native);

/** The stream's priority. */
GPUARRAY_PUBLIC int gpustream_priority(gpustream *stream, int *priority);

/** Waits for the stream's work, and returns the error of any that failed. */
GPUARRAY_PUBLIC int gpustream_sync(gpustream *stream);

/** Makes later work on the stream wait for the event. Blocks only for one of another context. */
GPUARRAY_PUBLIC int gpustream_wait(gpustream *stream, gpuevent *event);

/** Makes an event that follows all the work now in the stream. */
GPUARRAY_PUBLIC int gpuevent_record(gpuevent **event, gpustream *stream);

/** Gives up the caller's reference. Its callbacks still run. */
GPUARRAY_PUBLIC void gpuevent_release(gpuevent *event);

/** Whether the event is reached, after waiting up to `timeout` seconds. Returns the work's error.
 */
GPUARRAY_PUBLIC int gpuevent_poll(gpuevent *event, double timeout, int *done);

/** Waits for the event. Returns the error of work before it that failed. */
GPUARRAY_PUBLIC int gpuevent_wait(gpuevent *event);

/** Waits for two events of one context, and gives the device's time between them. */
GPUARRAY_PUBLIC int gpuevent_elapsed(gpuevent *start, gpuevent *end, double *seconds);

/** Calls `callback` when the event is reached or the work fails. The stream does not wait for it.
 */
GPUARRAY_PUBLIC int gpuevent_notify(gpuevent *event, gpucallback callback, void *user);

GPUARRAY_END_C

#endif
