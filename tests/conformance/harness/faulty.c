#include "harness.h"

#include <dlfcn.h>

static const char *backend_path(void) {
  const char *folders = getenv("GPUARRAY_BACKEND_PATH");
  return folders ? folders : "";
}

const char *plugin_of_device(void) {
  const int length = (int)strcspn(device_id, "0123456789");
  char *list =
      defer(free, strdup(format("%s:%s", backend_path(), data_file("../../lib/gpuarray"))));
  for (const char *folder; (folder = strsep(&list, ":"));) {
    const char *path = format("%s/%.*s.so", folder, length, device_id);
    if (*folder && access(path, R_OK) == 0) return path;
  }
  skip_unless(false, "the device's plugin was not found, so no other can wrap it");
  return NULL;
}

const char *with_plugins(const char *folder) {
  return format("GPUARRAY_BACKEND_PATH=%s:%s", folder, backend_path());
}

void run_with_faulty(const char *name, const char *setting) {
  RUN_CHILD(name, with_plugins(data_file("faulty")), format("FAULTY_WRAPS=%s", plugin_of_device()),
            format("GPUARRAY_CACHE_PATH=%s", scratch("cache")), setting);
}

Faulty find_faulty(void) {
  void *plugin = dlopen(data_file("faulty/faulty.so"), RTLD_NOW);
  CHECK(plugin, "%s", dlerror());
  return (Faulty){dlsym(plugin, "faulty_verdict"),
                  dlsym(plugin, "faulty_handles"),
                  dlsym(plugin, "faulty_has_graphs"),
                  dlsym(plugin, "faulty_drops_waits"),
                  dlsym(plugin, "faulty_before_free"),
                  format("faulty%s", device_id + strcspn(device_id, "0123456789"))};
}

static void restore_context(void *earlier) { context = earlier; }

Faulty use_faulty_context(void) {
  const Faulty faulty = find_faulty();
  defer(restore_context, context);
  context = new_context(faulty.device_id);
  return faulty;
}

struct Counted counted;

static int count_call(const char *function) {
  counted.events += strcmp(function, "event_record") == 0;
  counted.waits += strcmp(function, "stream_wait") == 0;
  counted.syncs += strcmp(function, "stream_sync") == 0;
  counted.loads += strcmp(function, "module_load") == 0;
  return GA_NO_ERROR;
}

Faulty use_counted_context(void) {
  const Faulty faulty = use_faulty_context();
  *faulty.verdict = count_call;
  return faulty;
}
