/** @file The plugin at $VAGUE_WRAPS, which here says "not known" wherever backend.h lets it. */
#include <gpuarray/backend.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static const ga_backend *real;
static _Thread_local const ga_sink *core_sink;

static int device_info(ga_device device, ga_device_info *info) {
  const int code = real->device_info(device, info);
  memset(&info->global_memory, 0,
         offsetof(ga_device_info, loop_limit) - offsetof(ga_device_info, global_memory));
  return code;
}

static void report_kernel(void *self, const ga_kernel_info *whole) {
  ga_kernel_info kernel = *whole;
  kernel.attributes = NULL;
  core_sink->kernel(self, &kernel);
}

static int compile(const ga_build *build, const ga_sink *sink) {
  ga_sink own = *sink;
  own.kernel = report_kernel;
  core_sink = sink;
  return real->compile(build, &own);
}

static int function_get(ga_context context, ga_module module, const char *symbol, size_t count,
                        ga_function *function, ga_function_info *info) {
  const int code = real->function_get(context, module, symbol, count, function, info);
  info->constant_bytes = info->local_bytes = info->shared_bytes = GA_UNKNOWN;
  info->registers = info->max_threads = info->block_multiple = GA_UNKNOWN;
  return code;
}

const ga_backend *gpuarray_backend(void) {
  static ga_backend own;
  const char *path = getenv("VAGUE_WRAPS");
  void *plugin = path ? dlopen(path, RTLD_NOW) : NULL;
  if (!plugin) return NULL;
  real = ((const ga_backend *(*)(void))dlsym(plugin, "gpuarray_backend"))();
  own = *real;
  own.device_info = device_info;
  own.device_property = NULL;
  own.compile = compile;
  own.function_get = function_get;
  return &own;
}
