/** @file Preloaded, it ends a process that compiles while another does in the same folder. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                      void *user) {
  __typeof__(clBuildProgram) *build = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clBuildProgram");
  // A binary is loaded with no options.
  if (!options) return build(program, count, devices, options, notify, user);
  if (mkdir("compiling", 0700) != 0) _exit(9);
  sleep(1);
  const cl_int result = build(program, count, devices, options, notify, user);
  rmdir("compiling");
  return result;
}
