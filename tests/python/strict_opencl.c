/** @file Preloaded, it makes a driver use the freedoms that OpenCL gives it, and watches its use.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

size_t unflushed;
size_t largest_buffer;
size_t copies_sub_buffers;
cl_device_id last_device;
static cl_context last_context;

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *result) {
  last_device = devices[0];
  last_context = REAL(clCreateContext)(properties, count, devices, notify, data, result);
  clRetainContext(last_context);
  return last_context;
}

/** The references to the last context, beside this file's own. */
cl_uint context_holders(void) {
  cl_uint count = 0;
  clGetContextInfo(last_context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
  return count - 1;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *result) {
  if (size > largest_buffer) largest_buffer = size;
  return REAL(clCreateBuffer)(context, flags, size, host, result);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *region, cl_int *result) {
  if (!copies_sub_buffers) return REAL(clCreateSubBuffer)(buffer, flags, type, region, result);
  return clCreateBuffer(last_context, flags, ((const cl_buffer_region *)region)->size, NULL,
                        result);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
  if (options && strstr(options, " -g ")) return CL_INVALID_BUILD_OPTIONS;
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint nd,
                              const size_t *offset, const size_t *threads, const size_t *block,
                              cl_uint count, const cl_event *after, cl_event *done) {
  unflushed++;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, nd, offset, threads, block, count, after,
                                      done);
}

cl_int clFlush(cl_command_queue queue) {
  unflushed = 0;
  return REAL(clFlush)(queue);
}
