// Stands in front of the CUDA plugin, for what the driver's interface cannot show: the sizes of a
// launch's arguments, and that each call leaves the caller's context current.
#include <cuda.h>
#include <dlfcn.h>
#include <gpuarray/backend_interop.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

extern "C" size_t fake_cuda_context_depth();
extern "C" void fake_cuda_argument_sizes(bool is_known, size_t count, const size_t *sizes);

namespace {

class Watch {
public:
  Watch() { cuCtxGetCurrent(&context_); }
  Watch(const Watch &) = delete;
  ~Watch() {
    fake_cuda_argument_sizes(false, 0, nullptr);
    CUcontext now = nullptr;
    cuCtxGetCurrent(&now);
    if (now == context_ && fake_cuda_context_depth() == depth_) return;
    std::fputs("fake CUDA: the plugin did not leave the caller's context current\n", stderr);
    std::abort();
  }

private:
  CUcontext context_ = nullptr;
  size_t depth_ = fake_cuda_context_depth();
};

void show(const auto &) {}
void show(const ga_launch *launch) {
  if (launch) fake_cuda_argument_sizes(true, launch->arg_count, launch->arg_sizes);
}
void show(const ga_step *step) { show(step->launch); }

template <int Number, class Result, class... Args>
void watch(Result (*&entry)(Args...)) {
  static auto *const real = entry;
  entry = [](Args... args) {
    const Watch watching;
    (show(args), ...);
    return real(args...);
  };
}

#define WATCH(entry) watch<__COUNTER__>(entry)

ga_backend watched(const ga_backend &plugin) {
  static const ga_backend &real = plugin;
  static auto graphs = *static_cast<const ga_graph_table *>(real.table(GA_GRAPH_TABLE));
  static auto interop = *static_cast<const ga_interop_table *>(real.table(GA_INTEROP_TABLE));
  ga_backend own = real;
  own.table = [](const char *name) -> const void * {
    if (std::string_view(name) == GA_INTEROP_TABLE) return &interop;
    return std::string_view(name) == GA_GRAPH_TABLE ? &graphs : real.table(name);
  };
  WATCH(graphs.graph_new), WATCH(graphs.graph_free), WATCH(graphs.add), WATCH(graphs.prepare);
  WATCH(graphs.update), WATCH(graphs.launch), WATCH(own.device_property), WATCH(own.context_open);
  WATCH(own.context_get), WATCH(own.context_set), WATCH(own.context_set_peer);
  WATCH(own.stream_new), WATCH(own.stream_free), WATCH(own.stream_check), WATCH(own.stream_sync);
  WATCH(own.stream_wait), WATCH(own.event_record), WATCH(own.event_free), WATCH(own.event_poll);
  WATCH(own.event_wait), WATCH(own.event_elapsed), WATCH(own.memory_new), WATCH(own.memory_check);
  WATCH(own.memory_free[0]), WATCH(own.memory_free[1]), WATCH(own.memory_free[2]);
  WATCH(own.memory_free[3]), WATCH(own.memory_is_pinned), WATCH(own.write), WATCH(own.read);
  WATCH(own.copy), WATCH(own.fill), WATCH(own.module_load), WATCH(own.module_free);
  WATCH(own.module_describe), WATCH(own.module_variable), WATCH(own.function_get);
  WATCH(own.function_free), WATCH(own.function_clusters);
  WATCH(own.function_occupancy), WATCH(own.function_set), WATCH(own.launch);
  WATCH(interop.context_wrap), WATCH(interop.context_own), WATCH(interop.memory_export);
  WATCH(interop.memory_import), WATCH(interop.import_free), WATCH(interop.follow_context);
  WATCH(interop.hold_context), WATCH(interop.stream_is_captured), WATCH(interop.capture_keep);
  return own;
}

} // namespace

const ga_backend *gpuarray_backend() {
  void *plugin = dlopen(std::getenv("FAKE_CUDA_PLUGIN"), RTLD_NOW | RTLD_LOCAL);
  auto *entry = reinterpret_cast<decltype(&gpuarray_backend)>(dlsym(plugin, "gpuarray_backend"));
  static const ga_backend table = watched(*entry());
  return &table;
}
