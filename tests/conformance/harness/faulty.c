#include "harness.h"

#include <dlfcn.h>

void run_with_faulty(const char *name, const char *setting) {
  RUN_CHILD(name, format("GPUARRAY_BACKEND_PATH=%s", data_file("faulty")),
            format("FAULTY_WRAPS=%s/%s.so", data_file("../../lib/gpuarray"),
                   on_cuda() ? "cuda" : "opencl"),
            format("GPUARRAY_CACHE_PATH=%s", scratch("cache")), setting);
}

Faulty find_faulty(void) {
  void *plugin = dlopen(data_file("faulty/faulty.so"), RTLD_NOW);
  CHECK(plugin, "%s", dlerror());
  return (Faulty){dlsym(plugin, "faulty_verdict"), dlsym(plugin, "faulty_handles"),
                  dlsym(plugin, "faulty_has_graphs"),
                  format("faulty%s", device_id + strcspn(device_id, "0123456789"))};
}
