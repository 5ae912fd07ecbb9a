/* The first two steps of docs/backends.md: a backend whose one device is the host's memory, and
 * whose work is done when a call returns. -DSTEP=1 leaves the second step out.
 *
 *   cc -shared -fPIC $(pkg-config --cflags gpuarray) plugin.c -o plugins/mine.so */
#define _POSIX_C_SOURCE 200809L
#include <gpuarray/backend.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef STEP
#define STEP 2
#endif

/* Step 1: devices. */

static __thread const char *message = "";

static const char *error(void) { return message; }

static int platform_count(unsigned int *count) {
  *count = 1;
  return GA_NO_ERROR;
}

static int device_count(unsigned int platform, unsigned int *count) {
  (void)platform;
  *count = 1;
  return GA_NO_ERROR;
}

/* What stays 0 is not known. */
static int device_info(ga_device device, ga_device_info *info) {
  (void)device;
  snprintf(info->name, sizeof info->name, "The host's memory");
  snprintf(info->platform, sizeof info->platform, "An example");
  snprintf(info->architecture, sizeof info->architecture, "none");
  info->kind = GA_KIND_CPU;
  info->shares_host_memory = 1;
  info->global_memory = (size_t)4 << 30;
  return GA_NO_ERROR;
}

/* Step 2: contexts, streams, events and memory. */

static int failure(int code, const char *text) {
  message = text;
  return code;
}

static int device_property(ga_device device, int property, int64_t *value) {
  (void)device;
  if (property != GA_DEVICE_MAPPED_HOST_MEMORY && property != GA_DEVICE_MANAGED_MEMORY)
    return failure(GA_DEVSUP_ERROR, "the example has no such property");
  *value = 1;
  return GA_NO_ERROR;
}

static int allocate(size_t size, void **handle) {
  return posix_memalign(handle, 256, size) ? failure(GA_MEMORY_ERROR, "the host is out of memory")
                                           : GA_NO_ERROR;
}

static void release(ga_context context, void *handle) {
  (void)context;
  free(handle);
}

static int context_open(ga_device device, ga_context *context) {
  (void)device;
  return allocate(1, context);
}

static int stream_new(ga_context context, int priority, int is_default, ga_stream *stream) {
  (void)context, (void)priority, (void)is_default;
  return allocate(1, stream);
}

static int has_ended(ga_context context, void *stream_or_event) {
  (void)context, (void)stream_or_event;
  return GA_NO_ERROR;
}

static int stream_wait(ga_context context, ga_stream stream, ga_event event) {
  (void)stream;
  return has_ended(context, event);
}

static int event_record(ga_context context, ga_stream stream, int timed, ga_event *event) {
  (void)context, (void)stream, (void)timed;
  const int code = allocate(sizeof(struct timespec), event);
  if (code == GA_NO_ERROR) clock_gettime(CLOCK_MONOTONIC, *event);
  return code;
}

static int event_poll(ga_context context, ga_event event, int *done) {
  *done = 1;
  return has_ended(context, event);
}

static int event_elapsed(ga_context context, ga_event start, ga_event end, double *seconds) {
  const struct timespec *from = start;
  const struct timespec *to = end;
  *seconds = (double)(to->tv_sec - from->tv_sec) + 1e-9 * (double)(to->tv_nsec - from->tv_nsec);
  return has_ended(context, end);
}

static int memory_new(ga_context context, int kind, size_t size, ga_memory *memory, void **host) {
  (void)context;
  const int code = allocate(size, memory);
  if (code == GA_NO_ERROR && kind != GA_MEMORY_DEVICE) *host = *memory;
  return code;
}

static int write_memory(ga_context context, ga_stream stream, ga_memory dst, size_t offset,
                        const void *src, size_t size, int wait) {
  (void)wait;
  memcpy((char *)dst + offset, src, size);
  return has_ended(context, stream);
}

static int read_memory(ga_context context, ga_stream stream, void *dst, ga_memory src,
                       size_t offset, size_t size, int wait) {
  return write_memory(context, stream, dst, 0, (char *)src + offset, size, wait);
}

static int copy(ga_context context, ga_stream stream, ga_memory dst, size_t dst_offset,
                ga_memory src, size_t src_offset, size_t size) {
  return write_memory(context, stream, dst, dst_offset, (char *)src + src_offset, size, 0);
}

static int fill(ga_context context, ga_stream stream, ga_memory dst, size_t offset, size_t size,
                unsigned char value) {
  memset((char *)dst + offset, value, size);
  return has_ended(context, stream);
}

const ga_backend *gpuarray_backend(void) {
  static ga_backend table = {.struct_size = sizeof table,
                             .version = GA_BACKEND_VERSION,
                             .flags = GA_BACKEND_ADDRESSES,
                             .rank = -100,
                             .error = error,
                             .platform_count = platform_count,
                             .device_count = device_count,
                             .device_info = device_info};
  if (STEP < 2) return &table;
  table.device_property = device_property;
  table.context_open = context_open;
  table.context_close = free;
  table.stream_new = stream_new;
  table.stream_free = table.event_free = release;
  table.stream_sync = table.event_wait = has_ended;
  table.stream_wait = stream_wait;
  table.event_record = event_record;
  table.event_poll = event_poll;
  table.event_elapsed = event_elapsed;
  table.memory_new = memory_new;
  for (int kind = GA_MEMORY_DEVICE; kind <= GA_MEMORY_PINNED; kind++)
    table.memory_free[kind] = release;
  table.write = write_memory;
  table.read = read_memory;
  table.copy = copy;
  table.fill = fill;
  return &table;
}
