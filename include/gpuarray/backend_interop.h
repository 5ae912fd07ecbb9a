/** @file A plugin's optional table for the driver's handles of other libraries and processes. */
#ifndef GPUARRAY_BACKEND_INTEROP_H
#define GPUARRAY_BACKEND_INTEROP_H

#include <gpuarray/backend.h>
#include <gpuarray/extension.h>

GPUARRAY_BEGIN_C

/** The name of ga_interop_table. */
#define GA_INTEROP_TABLE "interop"

/** Every function but the first is optional. */
typedef struct ga_interop_table {
  size_t struct_size;
  /** Uses the driver's own context until context_close, and tells which device it is on. */
  int (*context_wrap)(void *native, ga_device *device, ga_context *context);
  /** Makes context_close free the driver's context too. */
  int (*context_own)(ga_context context);
  /** Makes the context the calling thread's current one, until the matching context_leave. */
  int (*context_enter)(ga_context context);
  int (*context_leave)(void);

  /** Takes a reference to foreign memory, which is freed as device memory, and gives its size. */
  int (*memory_retain)(ga_context context, ga_memory memory, size_t *size);
  int (*memory_export)(ga_context context, ga_memory memory, GpuArrayIpcMemHandle *handle);
  /** Opens another process's memory, and gives its size. */
  int (*memory_import)(ga_context context, const GpuArrayIpcMemHandle *handle, ga_memory *memory,
                       size_t *size);
  ga_free import_free;

  /** Makes the stream wait for all the work now in the driver's context, whoever queued it. */
  int (*follow_context)(ga_context context, ga_stream stream);
  /** Makes all later work in the driver's context wait for the event. */
  int (*hold_context)(ga_context context, ga_event event);

  /** Whether the stream's work goes into a graph of another library's, and does not run. */
  int (*stream_is_captured)(ga_context context, ga_stream stream, int *captured);
  /**
   * Gives `owner` to that graph. `release` gets it when the graph has gone, or if this fails. It is
   * called on any thread, and must not use the driver.
   */
  int (*capture_keep)(ga_context context, ga_stream stream, void (*release)(void *owner),
                      void *owner);
} ga_interop_table;

GPUARRAY_END_C

#endif
