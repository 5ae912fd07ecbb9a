/**
 * @file A backend that passes each call to the plugin at $FAULTY_WRAPS, unless a test fails it.
 *
 * It is written as a third party's would be, against backend.h alone.
 */
#include <gpuarray/backend.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/** Asked before each call that can fail. A code other than GA_NO_ERROR is the call's result. */
GPUARRAY_PUBLIC int (*_Atomic faulty_verdict)(const char *function);
/** The handles that were made and not freed, contexts aside. */
GPUARRAY_PUBLIC _Atomic long faulty_handles;
/** Offers graphs, which it replays itself if the wrapped plugin has none. */
GPUARRAY_PUBLIC _Atomic bool faulty_has_graphs;
/** Lets no stream wait for another, and says that it does. */
GPUARRAY_PUBLIC _Atomic bool faulty_drops_waits;
/** Told before each handle is freed. */
GPUARRAY_PUBLIC void (*_Atomic faulty_before_free)(const char *function);
/** Asked for each time between events, with the true one. */
GPUARRAY_PUBLIC double (*_Atomic faulty_clock)(double seconds);

static const ga_backend *real;
static const ga_graph_table *real_graphs;
static _Thread_local bool was_injected;

static int verdict_on(const char *function) {
  int (*const verdict)(const char *) = faulty_verdict;
  const int code = verdict ? verdict(function) : GA_NO_ERROR;
  was_injected = code != GA_NO_ERROR;
  return code;
}

static const char *error(void) { return was_injected ? "an injected fault" : real->error(); }

#define WRAP(name, call, on_success, ...)                                                          \
  static int name(__VA_ARGS__) {                                                                   \
    int code = verdict_on(#name);                                                                  \
    if (code == GA_NO_ERROR) code = call;                                                          \
    if (code == GA_NO_ERROR) faulty_handles += (on_success);                                       \
    return code;                                                                                   \
  }
#define PASSES(name, arguments, ...) WRAP(name, real->name arguments, 0, __VA_ARGS__)
#define MAKES(name, arguments, ...) WRAP(name, real->name arguments, 1, __VA_ARGS__)
#define FREES(name, function)                                                                      \
  static void name(ga_context c, void *handle) {                                                   \
    void (*const tell)(const char *) = faulty_before_free;                                         \
    if (tell) tell(#name);                                                                         \
    if (function) (function)(c, handle);                                                           \
    faulty_handles--;                                                                              \
  }

PASSES(platform_count, (count), unsigned int *count)
PASSES(device_count, (platform, count), unsigned int platform, unsigned int *count)
PASSES(device_property, (device, property, value), ga_device device, int property, int64_t *value)
PASSES(context_open, (device, c), ga_device device, ga_context *c)
PASSES(context_get, (c, setting, value), ga_context c, int setting, size_t *value)
MAKES(stream_new, (c, rank, is_default, s), ga_context c, int rank, int is_default, ga_stream *s)
PASSES(stream_check, (c, s, priority), ga_context c, ga_stream s, int *priority)
WRAP(stream_wait, faulty_drops_waits ? GA_NO_ERROR : real->stream_wait(c, s, event), 0,
     ga_context c, ga_stream s, ga_event event)
MAKES(event_record, (c, s, timed, event), ga_context c, ga_stream s, int timed, ga_event *event)
MAKES(memory_new, (c, kind, size, memory, host), ga_context c, int kind, size_t size,
      ga_memory *memory, void **host)
PASSES(memory_check, (c, memory, size), ga_context c, ga_memory memory, size_t size)
MAKES(memory_view, (c, memory, at, size, view), ga_context c, ga_memory memory, size_t at,
      size_t size, ga_memory *view)
WRAP(write_memory, real->write(c, s, dst, at, src, size, wait), 0, ga_context c, ga_stream s,
     ga_memory dst, size_t at, const void *src, size_t size, int wait)
WRAP(read_memory, real->read(c, s, dst, src, at, size, wait), 0, ga_context c, ga_stream s,
     void *dst, ga_memory src, size_t at, size_t size, int wait)
PASSES(copy, (c, s, dst, to, src, from, size), ga_context c, ga_stream s, ga_memory dst, size_t to,
       ga_memory src, size_t from, size_t size)
PASSES(fill, (c, s, dst, at, size, value), ga_context c, ga_stream s, ga_memory dst, size_t at,
       size_t size, unsigned char value)
PASSES(compiler_info, (identity, dirs), const char **identity, const char *const **dirs)
PASSES(compile, (build, sink), const ga_build *build, const ga_sink *sink)
MAKES(module_load, (c, architecture, image, size, module), ga_context c, const char *architecture,
      const void *image, size_t size, ga_module *module)
MAKES(function_get, (c, module, symbol, count, function, info), ga_context c, ga_module module,
      const char *symbol, size_t count, ga_function *function, ga_function_info *info)
PASSES(launch, (c, s, given), ga_context c, ga_stream s, const ga_launch *given)

FREES(stream_free, real->stream_free)
FREES(event_free, real->event_free)
FREES(free_device, real->memory_free[GA_MEMORY_DEVICE])
FREES(free_mapped, real->memory_free[GA_MEMORY_MAPPED])
FREES(free_managed, real->memory_free[GA_MEMORY_MANAGED])
FREES(free_pinned, real->memory_free[GA_MEMORY_PINNED])
FREES(module_free, real->module_free)
FREES(function_free, real->function_free)

// With memory of its own, a CPU takes the paths that a GPU's copies do.
static int device_info(ga_device device, ga_device_info *info) {
  const int injected = verdict_on(__func__);
  const int code = injected ? injected : real->device_info(device, info);
  info->shares_host_memory = 0;
  return code;
}

// A wait or a poll fails only for work that has ended, so these three let it end first.
static int stream_sync(ga_context c, ga_stream s) {
  const int code = real->stream_sync(c, s);
  const int injected = verdict_on(__func__);
  return injected ? injected : code;
}

static int event_wait(ga_context c, ga_event event) {
  const int code = real->event_wait(c, event);
  const int injected = verdict_on(__func__);
  return injected ? injected : code;
}

static int event_poll(ga_context c, ga_event event, int *done) {
  const int injected = verdict_on(__func__);
  if (injected) real->event_wait(c, event);
  return injected ? injected : real->event_poll(c, event, done);
}

static int event_elapsed(ga_context c, ga_event from, ga_event to, double *time) {
  const int injected = verdict_on(__func__);
  const int code = injected ? injected : real->event_elapsed(c, from, to, time);
  double (*const clock)(double) = faulty_clock;
  if (clock && code == GA_NO_ERROR) *time = clock(*time);
  return code;
}

enum { MOST_STEPS = 16, MOST_ARGUMENTS = 8 };

typedef struct {
  ga_step step;
  ga_launch launch;
  void *args[MOST_ARGUMENTS];
  size_t sizes[MOST_ARGUMENTS];
  uint64_t values[MOST_ARGUMENTS];
} Step;

typedef struct {
  size_t count;
  Step steps[MOST_STEPS];
} Steps;

static int steps_new(ga_context c, ga_graph *graph) {
  (void)c;
  return (*graph = calloc(1, sizeof(Steps))) ? GA_NO_ERROR : GA_MEMORY_ERROR;
}

static void steps_free(ga_context c, ga_graph graph) { (void)c, free(graph); }
static int steps_prepare(ga_context c, ga_graph graph) { return (void)c, (void)graph, GA_NO_ERROR; }

static int steps_update(ga_context c, ga_graph graph, size_t index, const ga_launch *given) {
  (void)c;
  Step *kept = &((Steps *)graph)->steps[index];
  for (size_t i = 0; i < given->arg_count; i++) {
    if (i == MOST_ARGUMENTS || given->arg_sizes[i] > sizeof *kept->values) return GA_XLARGE_ERROR;
    kept->sizes[i] = given->arg_sizes[i];
    kept->args[i] = memcpy(&kept->values[i], given->args[i], kept->sizes[i]);
  }
  kept->launch = *given;
  kept->launch.args = kept->args;
  kept->launch.arg_sizes = kept->sizes;
  return GA_NO_ERROR;
}

static int steps_add(ga_context c, ga_graph graph, const ga_step *step) {
  Steps *all = graph;
  if (all->count == MOST_STEPS) return GA_XLARGE_ERROR;
  all->steps[all->count++].step = *step;
  return step->launch ? steps_update(c, graph, all->count - 1, step->launch) : GA_NO_ERROR;
}

static int steps_launch(ga_context c, ga_stream s, ga_graph graph) {
  const Steps *all = graph;
  int code = GA_NO_ERROR;
  for (const Step *kept = all->steps; kept < all->steps + all->count && !code; kept++) {
    const ga_step *it = &kept->step;
    code = it->launch ? real->launch(c, s, &kept->launch)
           : it->src  ? real->copy(c, s, it->dst, it->dst_offset, it->src, it->src_offset, it->size)
                      : real->fill(c, s, it->dst, it->dst_offset, it->size, it->value);
  }
  return code;
}

WRAP(graph_new, real_graphs->graph_new(c, graph), 1, ga_context c, ga_graph *graph)
FREES(graph_free, real_graphs->graph_free)
WRAP(graph_add, real_graphs->add(c, graph, step), 0, ga_context c, ga_graph graph,
     const ga_step *step)
WRAP(graph_prepare, real_graphs->prepare(c, graph), 0, ga_context c, ga_graph graph)
WRAP(graph_update, real_graphs->update(c, graph, index, given), 0, ga_context c, ga_graph graph,
     size_t index, const ga_launch *given)
WRAP(graph_launch, real_graphs->launch(c, s, graph), 0, ga_context c, ga_stream s, ga_graph graph)

static const void *table(const char *name) {
  static const ga_graph_table graphs = {sizeof graphs, graph_new,    graph_free,  graph_add,
                                        graph_prepare, graph_update, graph_launch};
  return faulty_has_graphs && strcmp(name, GA_GRAPH_TABLE) == 0 ? &graphs : NULL;
}

const ga_backend *gpuarray_backend(void) {
  static const ga_graph_table steps = {sizeof steps,  steps_new,    steps_free,  steps_add,
                                       steps_prepare, steps_update, steps_launch};
  static ga_backend own;
  const char *path = getenv("FAULTY_WRAPS");
  void *plugin = path ? dlopen(path, RTLD_NOW) : NULL;
  if (!plugin) return NULL;
  real = ((const ga_backend *(*)(void))dlsym(plugin, "gpuarray_backend"))();
  real_graphs = real->table ? real->table(GA_GRAPH_TABLE) : NULL;
  if (!real_graphs) real_graphs = &steps;

#define OWN(name) .name = name
#define IF_REAL(name) .name = real->name ? (name) : NULL
  own = (ga_backend){.struct_size = sizeof own,
                     .version = GA_BACKEND_VERSION,
                     .flags = real->flags,
                     .language = real->language,
                     .dialect = real->dialect,
                     .context_close = real->context_close,
                     .memory_free = {free_device, free_mapped, free_managed, free_pinned},
                     .write = write_memory,
                     .read = read_memory,
                     // clang-format off
                     OWN(error), OWN(table), OWN(platform_count), OWN(device_count),
                     OWN(device_info), OWN(stream_free), OWN(event_free), OWN(module_free),
                     OWN(function_free), IF_REAL(device_property), IF_REAL(context_open),
                     IF_REAL(context_get), IF_REAL(stream_new), IF_REAL(stream_check),
                     IF_REAL(stream_sync), IF_REAL(stream_wait), IF_REAL(event_record),
                     IF_REAL(event_poll), IF_REAL(event_wait), IF_REAL(event_elapsed),
                     IF_REAL(memory_new), IF_REAL(memory_check), IF_REAL(memory_view),
                     IF_REAL(copy), IF_REAL(fill), IF_REAL(compiler_info), IF_REAL(compile),
                     IF_REAL(module_load), IF_REAL(function_get), IF_REAL(launch)};
  // clang-format on
  return &own;
}
