/**
 * @file Every exported function survives NULL, zero and sizes that overflow.
 *
 * PROBE makes a call that succeeds, and then repeats it with one marked argument spoiled at a time.
 * A new export needs a line here.
 */
#include "harness/harness.h"

#include <limits.h>
#include <math.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static const size_t odd_sizes[] = {
    0, (size_t)1 << 61, ((size_t)1 << 62) + 1, (size_t)1 << 63, SIZE_MAX - 3, SIZE_MAX};
static const int odd_numbers[] = {0, -3, INT_MAX, INT_MIN};
enum { ARRAY_FLAWS = 9 };

static struct {
  int marks;      /**< Passed so far in this call. */
  int mark;       /**< The one to spoil, or -1. */
  size_t variant; /**< Of its odd values. */
  size_t variants;
  const char *spoiled;
  bool must_fail;
  bool is_null;
} trial;

static bool spoils(const char *text, size_t variants, bool must_fail) {
  if (trial.marks++ != trial.mark) return false;
  trial.spoiled = text;
  trial.variants = variants;
  trial.must_fail = must_fail;
  trial.is_null = variants == 1;
  return true;
}

static size_t vary_size(const char *text, size_t size, bool is_bounded) {
  return spoils(text, COUNT(odd_sizes), is_bounded && trial.variant) ? odd_sizes[trial.variant]
                                                                     : size;
}

static int vary_number(const char *text, int number, bool is_bounded) {
  return spoils(text, COUNT(odd_numbers), is_bounded && trial.variant) ? odd_numbers[trial.variant]
                                                                       : number;
}

static GpuArray *vary_array(const char *text, GpuArray *array, bool must_fail) {
  if (!spoils(text, ARRAY_FLAWS, must_fail)) return array;
  static GpuArray copy;
  static size_t dimensions[3];
  static ssize_t strides[3];
  copy = *array;
  copy.nd += copy.nd == 0;
  copy.dimensions = memcpy(dimensions, array->nd ? array->dimensions : SIZE(2), 8 * copy.nd);
  copy.strides = memcpy(strides, array->nd ? array->strides : &(ssize_t){4}, 8 * copy.nd);
  switch (trial.variant) {
  case 0: return NULL;
  case 1: copy.data = NULL; break;
  case 2: copy.dimensions = NULL; break;
  case 3: copy.strides = NULL; break;
  case 4: copy.nd = UINT_MAX; break;
  case 5: copy.typecode = INT_MAX; break;
  case 6: copy.offset = SIZE_MAX - 3; break;
  case 7: dimensions[0] = ((size_t)1 << 62) + 1; break;
  default: strides[0] = -SSIZE_MAX - 1;
  }
  return &copy;
}

// The marks. Where the name has ANY, an odd value may be accepted; elsewhere only zero may.
#define P(pointer) (spoils(#pointer, 1, true) ? NULL : (pointer))
#define ANY_P(pointer) (spoils(#pointer, 1, false) ? NULL : (pointer))
#define Z(size) vary_size(#size, size, true)
#define ANY_Z(size) vary_size(#size, size, false)
#define N(number) vary_number(#number, number, true)
#define ANY_N(number) vary_number(#number, number, false)
/** A type code, where zero would only be another type to build a kernel for. */
#define T(code) (spoils(#code, 2, true) ? (trial.variant ? INT_MAX : INT_MIN) : (code))
#define A(array) vary_array(#array, array, true)
#define ANY_A(array) vary_array(#array, array, false)
#define SECONDS (spoils("a timeout", 2, true) ? (trial.variant ? -1 : NAN) : 0)
#define VARIED(type, ...) P((&(type){.struct_size = Z(sizeof(type)), __VA_ARGS__}))
#define SOME_ORDER                                                                                 \
  ANY_P((&(gpuorder){.struct_size = Z(sizeof(gpuorder)),                                           \
                     .stream = ANY_P(stream),                                                      \
                     .wait_events = P(((gpuevent *[]){P(event), NULL})),                           \
                     .wait_event_count = Z(1),                                                     \
                     .wait_buffers = P(((gpudata *[]){P(buffer), NULL})),                          \
                     .wait_buffer_count = Z(1),                                                    \
                     .done = ANY_P(&made.event)}))

/** Where calls put their results. Handles are released after each. */
static struct {
  gpucontext *ctx;
  gpucontext_props *props;
  gpudata *buffer;
  gpustream *stream;
  gpuevent *event;
  gpuprogram *program;
  gpugraph *graph;
  gpucomm *comm;
  GpuKernel k;
  GpuArray array, other_array;
  GpuElemwise *elemwise;
  GpuReduction *reduction;
  gpuexpr *expr;
  void *pinned;
  int code;
  size_t anything[64];
} made;
static void *const out = made.anything;

static void release_made(void) {
  gpugraph_release(made.graph);
  gpucontext_deref(made.ctx);
  gpucontext_props_del(made.props);
  gpudata_release(made.buffer);
  gpustream_release(made.stream);
  gpuevent_release(made.event);
  gpuprogram_release(made.program);
  gpucomm_free(made.comm);
  GpuKernel_clear(&made.k);
  GpuArray_clear(&made.array);
  GpuArray_clear(&made.other_array);
  GpuElemwise_free(made.elemwise);
  GpuReduction_free(made.reduction);
  gpuexpr_free(made.expr);
  OK(gpucontext_free_pinned(context, made.pinned));
  memset(&made, 0, sizeof made);
}

static char *unprobed;
static int findings;

static void begin_probe(const char *call) {
  char *listed = strstr(unprobed, format(" %.*s;", (int)strcspn(call, "("), call));
  if (listed) *strchr(listed, ';') = ' ';
  trial = (__typeof__(trial)){.mark = -1};
}

/** Checks a trial's code, and returns whether there is another. */
static bool judge(const char *call, int code) {
  const char *message = gpucontext_error(NULL, code);
  const bool lacks_feature = code == GA_DEVSUP_ERROR;
  const bool is_unexplained = code == GA_VALUE_ERROR && trial.is_null && !strstr(message, "NULL");
  if (trial.mark < 0 ? code != GA_NO_ERROR && !lacks_feature
                     : trial.must_fail && (code == GA_NO_ERROR || is_unexplained)) {
    printf("%.*s, with odd value %zu for %s (mark %d): %s\n", (int)strcspn(call, "("), call,
           trial.variant, trial.spoiled ? trial.spoiled : "nothing", trial.mark,
           code ? message : "accepted");
    findings++;
  }
  release_made();
  if (++trial.variant >= trial.variants) trial.variant = 0, trial.mark++;
  const bool has_more = trial.mark < trial.marks;
  trial.marks = 0;
  return has_more;
}

#define PROBE_AS(text, code)                                                                       \
  for (begin_probe(text); judge(text, code);) {                                                    \
  }
#define PROBE(call) PROBE_AS(#call, call)
/** For a function that gives no code: it has only to return. */
#define PROBE_VOID(call) PROBE_AS(#call, ((void)(call), GA_NO_ERROR))
/** For one that gives a handle, or NULL if it fails. */
#define PROBE_NEW(place, call) PROBE_AS(#call, ((place) = (call)) ? GA_NO_ERROR : GA_MISC_ERROR)

/** Valid arguments. */
static gpudata *buffer, *other;
static gpustream *stream;
static gpuevent *event;
static gpuprogram *program;
static GpuKernel *add;

static void ignore_callback(void *user, int status) { (void)user, (void)status; }
static void ignore_release(void *owner) { (void)owner; }
static gpucontext_props *props(void) {
  if (!made.props) OK(gpucontext_props_new(&made.props));
  return made.props;
}

static void probe_devices(void) {
  PROBE(gpu_get_platform_count(P(backend()), P(out)));
  PROBE(gpu_get_device_count(P(backend()), N(0), P(out)));
  PROBE(gpudevice_count(P(out)));
  PROBE(gpudevice_get(P(out), N(0)));
  PROBE(gpudevice_find(P(out), P(device_id)));
  PROBE(gpudevice_backend(ANY_N(0), P(out), P(out)));
  PROBE(gpudevice_current(P(out)));
  PROBE(gpudevice_set_current(ANY_P(device)));
  PROBE(gpudevice_set_order(P(((gpudevice *[]){P(device), NULL})), N(1)));
  PROBE(gpudevice_choose(P(out), P(LIST(P("multiprocessors"))), P(((int64_t[]){1, 0})), N(1)));
  PROBE(gpudevice_property(P(device), N(GA_DEVICE_KIND), ANY_P(out), ANY_P(out)));
  PROBE(gpudevice_property_by_name(P(device), P("kind"), ANY_P(out), ANY_P(out)));
  PROBE(gpudevice_property_name(ANY_N(1), P(out)));
  PROBE(gpudevice_flags(P(device), P(out)));
  PROBE(gpudevice_set_flags(P(device), N(0)));
  PROBE(gpudevice_can_access_peer(P(device), P(device), P(out)));
  PROBE(gpudevice_sync(P(device)));
}

static void probe_contexts(void) {
  PROBE(gpucontext_open(P(&made.ctx), ANY_P(device_id)));
  PROBE(gpucontext_open_with(P(&made.ctx), ANY_P(device_id), N(0)));
  PROBE(gpucontext_init(P(&made.ctx), P(backend()), NULL));
  PROBE(gpucontext_props_new(P(&made.props)));
  PROBE(gpucontext_props_cuda_dev(P(props()), ANY_N(0)));
  PROBE(gpucontext_props_opencl_dev(P(props()), ANY_N(0), ANY_N(0)));
  PROBE(gpucontext_props_sched(P(props()), N(0)));
  PROBE(gpucontext_props_set_single_stream(P(props())));
  PROBE(gpucontext_props_kernel_cache(P(props()), ANY_P("off")));
  PROBE(gpucontext_props_alloc_cache(P(props()), Z(1), ANY_Z(2)));
  PROBE(gpucontext_property(P(context), N(GA_CTX_PROP_DEVNAME), P(out)));
  PROBE(gpucontext_flags(P(context), P(out)));
  PROBE(gpucontext_device(P(context), P(out)));
  PROBE(gpucontext_sync(P(context)));
  PROBE(gpucontext_get_setting(P(context), N(GA_SETTING_POOL_LIMIT), P(out)));
  PROBE(gpucontext_set_setting(P(context), GA_SETTING_POOL_LIMIT, ANY_Z(MIB)));
  PROBE(gpucontext_set_setting(context, N(GA_SETTING_CACHE_PREFERENCE), Z(0)));
  // It succeeds only between two devices.
  PROBE_VOID(gpucontext_set_peer_access(ANY_P(context), ANY_P(context), ANY_N(1)));
  PROBE(gpucontext_stream(P(context), P(out)));
  PROBE(gpucontext_alloc_pinned(P(context), Z(8), P(&made.pinned)));
  PROBE(gpucontext_free_pinned(P(context), NULL));
  PROBE(gpucontext_pool_info(P(context), VARIED(gpupool_info)));
  PROBE(gpucontext_clear_pool(P(context)));
}

static void probe_buffers(void) {
  gpudata *mapped = buffer_in(context, 8, NULL, GA_BUFFER_HOST);
  gpudata *far = buffer_in(new_context(device_id), 8, NULL, 0);
  void *host = host_memory(8);
  PROBE_NEW(made.buffer, gpudata_alloc(P(context), Z(8), P(out), GA_BUFFER_INIT, ANY_P(out)));
  PROBE_NEW(made.buffer, gpudata_alloc(context, Z(8), NULL, N(GA_BUFFER_HOST), NULL));
  PROBE_AS("gpudata_share", gpudata_share(P(buffer), P(other), ANY_P(&made.code)));
  PROBE(gpudata_move(P(buffer), Z(4), P(other), Z(4), Z(4)));
  PROBE(gpudata_transfer(P(far), Z(4), P(other), Z(4), Z(4)));
  PROBE(gpudata_read(P(out), P(buffer), Z(4), Z(4)));
  PROBE(gpudata_write(P(buffer), Z(4), P(out), Z(4)));
  PROBE(gpudata_memset(P(buffer), Z(4), ANY_N(0)));
  PROBE(gpudata_sync(P(buffer)));
  PROBE(gpudata_property(P(buffer), N(GA_BUFFER_PROP_SIZE), P(out)));
  PROBE(gpudata_write_async(P(buffer), Z(4), P(host), Z(4), SOME_ORDER));
  PROBE(gpudata_read_async(P(host), P(buffer), Z(4), Z(4), SOME_ORDER));
  PROBE(gpudata_move_async(P(buffer), Z(4), P(other), Z(4), Z(4), SOME_ORDER));
  PROBE(gpudata_memset_async(P(buffer), Z(4), Z(4), ANY_N(0), SOME_ORDER));
  PROBE(gpudata_poll(P(buffer), SECONDS, P(out)));
  PROBE(gpudata_view(P(&made.buffer), P(buffer), Z(0), Z(4)));
  PROBE(gpudata_set_padding(P(buffer), Z(0)));
  PROBE(gpudata_wrap(P(&made.buffer), P(context), P(native_memory(buffer)), Z(4), N(0),
                     ANY_P(ignore_release), ANY_P(out)));
  PROBE(gpudata_use(P(buffer), ANY_P(stream), ANY_N(1)));
  PROBE(gpudata_shared_view(P(&made.buffer), P(buffer), ANY_P(stream), N(0)));
  PROBE(gpudata_host_pointer(P(mapped), P(out)));
}

static void probe_streams(void) {
  void *native = NULL;
  OK(gpustream_native(stream, &native));
  PROBE(gpustream_new(P(&made.stream), P(context), N(0)));
  PROBE(gpustream_wrap(P(&made.stream), P(context), ANY_P(native)));
  PROBE(gpustream_native(P(stream), P(out)));
  PROBE(gpustream_priority(P(stream), P(out)));
  PROBE(gpustream_sync(P(stream)));
  PROBE(gpustream_wait(P(stream), P(event)));
  PROBE(gpuevent_record(P(&made.event), P(stream)));
  PROBE(gpuevent_poll(P(event), SECONDS, P(out)));
  PROBE(gpuevent_wait(P(event)));
  PROBE(gpuevent_elapsed(P(event), P(event), P(out)));
  PROBE(gpuevent_notify(P(event), P(ignore_callback), ANY_P(out)));
  PROBE(gpuarray_trace_start(P(scratch("trace.json"))));
  PROBE(gpuarray_trace_stop());
}

static void ignore_file(void *user, const char *name, const char *text) {
  (void)user, (void)name, (void)text;
}

static int build_and_wait(gpuprogram **built, gpucontext *ctx, const gpusource *source) {
  const int code = gpuprogram_build(built, ctx, source);
  return code == GA_NO_ERROR ? gpuprogram_wait(*built) : code;
}

static void probe_programs(const char *text) {
  PROBE_AS("gpuprogram_build",
           build_and_wait(P(&made.program), P(context),
                          VARIED(gpusource, .strings = P(LIST(P(text))), .string_count = Z(1),
                                 .lengths = ANY_P(SIZES(Z(0), 0)), .flags = N(0))));
  PROBE(gpusource_files(VARIED(gpusource, .strings = P(LIST(P(text))), .string_count = Z(1)),
                        P(ignore_file), ANY_P(out)));
  PROBE(gpuprogram_save(P(program), P(scratch("saved"))));
  PROBE(gpuprogram_load(P(&made.program), P(context), P(scratch("saved")), N(0)));
  gpuimage images[2] = {0};
  images[0].bytes = read_file(scratch("saved"), &images[0].size);
  PROBE(gpuprogram_load_images(P(&made.program), P(context), P(&images[0]), N(0)));
  PROBE(gpuprogram_poll(P(program), SECONDS, P(out)));
  PROBE(gpuprogram_wait(P(program)));
  PROBE(gpuprogram_notify(P(program), P(ignore_callback), ANY_P(out)));
  PROBE(gpuprogram_log(P(program), P(out)));
  PROBE_VOID(gpuprogram_translation(ANY_P(program), ANY_P(out)));
  PROBE(gpuprogram_kernel_count(P(program), P(out)));
  PROBE(gpuprogram_kernel_info(P(program), N(0), VARIED(gpukernel_info)));
  PROBE(gpuprogram_kernel_param(P(program), N(0), N(0), VARIED(gpuparam)));
  PROBE(gpuprogram_kernel_attribute(P(program), N(0), N(GA_KERNEL_BLOCK_MULTIPLE), P(out)));
  PROBE(gpuprogram_kernel_occupancy(P(program), N(0), ANY_Z(1), ANY_Z(0), VARIED(gpuoccupancy)));
  // It succeeds only for a program that has variables.
  PROBE_VOID(gpuprogram_variable(ANY_P(program), ANY_P("table"), ANY_P(&made.buffer)));
  PROBE(gpuprogram_stream(P(program), P(out)));
  PROBE(gpuprogram_add_stream(P(program), N(0), P(out)));
  PROBE(gpuprogram_stream_count(P(program), P(out)));
  PROBE(gpuprogram_cache_info(VARIED(gpucache_info)));
}

#define SOME_ARGS ARGS(P(SIZE(1)), P(UINT(1)), P(buffer))
#define SOME_LAUNCH                                                                                \
  &(gpulaunch) {                                                                                   \
    .struct_size = Z(sizeof(gpulaunch)), .nd = N(1), .flags = N(0), .grid = {Z(1), Z(1)},          \
    .block = {Z(1), Z(1)}, .shared = Z(0), .args = P(SOME_ARGS), .arg_count = Z(3)                 \
  }

typedef struct {
  gpucall call;
  gpulaunch launch;
  void *packed[3];
} Submitted;

static void probe_kernels(const char *text) {
  const size_t rest_size = sizeof(Submitted) - sizeof(gpucall);
  const int types[] = {GA_SIZE, GA_UINT, GA_BUFFER};
  PROBE(GpuKernel_init(P(&made.k), P(context), N(1), P(LIST(P(text))), ANY_P(SIZES(Z(0), 0)),
                       P("add"), N(3), P(((int[]){N(GA_SIZE), GA_UINT, GA_BUFFER})), N(0), NULL));
  PROBE_NEW(made.k.k, gpukernel_init(P(context), N(1), P(LIST(P(text))), ANY_P(SIZES(Z(0), 0)),
                                     P("add"), N(3), P(types), N(0), ANY_P(out), NULL));
  PROBE(GpuKernel_from_program(P(&made.k), P(program), P("add"), N(0)));
  PROBE(GpuKernel_setarg(P(add), N(1), P(out)));
  PROBE(gpukernel_setarg(P(add->k), N(1), P(out)));
  GpuArray words = {buffer, SIZES(2), (ssize_t[]){4}, 0, 1, GA_WRITEABLE, GA_UINT};
  PROBE(GpuKernel_setarg_array(P(add), N(2), A(&words)));
  const char *local = "__kernel void k(__local int *tile) {}";
  GpuKernel *tiled = takes_cuda() ? NULL : kernel_of(build(SOURCE(STRING(local))), "k");
  PROBE_AS("GpuKernel_setarg_local(",
           tiled ? GpuKernel_setarg_local(P(tiled), N(0), ANY_Z(4)) : GA_DEVSUP_ERROR);
  PROBE(GpuKernel_sched(P(add), Z(1), P(SIZE(0)), P(SIZE(Z(0)))));
  PROBE(GpuKernel_sched(add, ANY_Z(1), SIZE(Z(1)), SIZE(0)));
  PROBE(GpuKernel_sched_nd(P(add), N(2), P(SIZES(Z(1), Z(1))), Z(0), Z(0), P(SIZES(Z(0), Z(0))),
                           P(SIZES(Z(0), Z(0)))));
  PROBE(GpuKernel_call(P(add), N(1), P(SIZE(Z(1))), P(SIZE(Z(1))), Z(0), ANY_P(SOME_ARGS)));
  PROBE(gpukernel_call(P(add->k), N(1), P(SIZE(Z(1))), P(SIZE(Z(1))), Z(0), ANY_P(SOME_ARGS)));
  PROBE(GpuKernel_launch(P(add), P(SOME_LAUNCH), SOME_ORDER));
  PROBE(GpuKernel_launch(add,
                         LAUNCH(.flags = GA_LAUNCH_SCHEDULE, .n = {Z(1)}, .packed_size = Z(24),
                                .packed = P(ARGS(NULL, NULL, P(buffer)))),
                         NULL));
  PROBE(GpuKernel_submit(
      P(&((Submitted){{Z(sizeof(gpucall)), P(add), SOME_ORDER, Z(rest_size), 0},
                      {.struct_size = Z(sizeof(gpulaunch)), .grid = {Z(1)}, .block = {1}},
                      {NULL, NULL, P(buffer)}})
             .call)));
  PROBE(
      GpuKernel_tune(P(add), P(SOME_LAUNCH),
                     ANY_P((&(gputune_options){.struct_size = Z(sizeof(gputune_options)),
                                               .variants = P(((gpuprogram *[]){P(program), NULL})),
                                               .variant_count = Z(1),
                                               .tolerance = INFINITY,
                                               .max_block = ANY_Z(1),
                                               .flags = N(GA_TUNE_NO_STORE)})),
                     ANY_P((&(gputrial){.struct_size = Z(sizeof(gputrial))}))));
  PROBE(GpuKernel_stage(P(add), P(SOME_LAUNCH)));
  PROBE(GpuKernel_set_stream(P(add), ANY_P(stream)));
  PROBE(GpuKernel_info(P(add), VARIED(gpukernel_info)));
  PROBE(GpuKernel_param(P(add), N(0), VARIED(gpuparam)));
  PROBE(GpuKernel_attribute(P(add), N(GA_KERNEL_BLOCK_MULTIPLE), P(out)));
  PROBE(GpuKernel_occupancy(P(add), ANY_Z(1), ANY_Z(0), VARIED(gpuoccupancy)));
  PROBE(GpuKernel_get_setting(P(add), N(GA_SETTING_CACHE_PREFERENCE), P(out)));
  PROBE(GpuKernel_set_setting(P(add), N(GA_SETTING_CACHE_PREFERENCE), Z(0)));
  PROBE(gpukernel_property(P(add->k), N(GA_KERNEL_PROP_NUMARGS), P(out)));
}

static void release_graph(void *graph) { gpugraph_release(graph); }

static void probe_graphs(void) {
  gpugraph *graph = NULL;
  PROBE(gpugraph_begin(P(&made.graph), P(context)));
  OK(gpugraph_begin(&graph, context));
  defer(release_graph, graph);
  OK(call_once(add, ARGS(SIZE(0), UINT(1), buffer)));
  PROBE(gpugraph_end(P(graph)));
  PROBE(gpugraph_step_count(P(graph), P(out)));
  PROBE(gpugraph_param(P(graph), N(0), N(0), VARIED(gpuparam)));
  PROBE(gpugraph_setarg(P(graph), N(0), N(1), P(out)));
  PROBE(gpugraph_replace(P(graph), P(buffer), P(buffer)));
  PROBE(gpugraph_launch(P(graph), SOME_ORDER));
}

static void clear_array(void *array) { GpuArray_clear(array); }

/** Zeros, with `nd` axes of size 2. */
static GpuArray *twos(int typecode, unsigned int nd) {
  GpuArray *array = defer(clear_array, host_memory(sizeof *array));
  OK(GpuArray_zeros(array, context, typecode, nd, SIZES(2, 2, 2), GA_C_ORDER));
  return array;
}

static GpuArray *own_view(const GpuArray *array) {
  OK(GpuArray_view(&made.array, array));
  return &made.array;
}

#define SHAPE N(2), P(SIZES(Z(2), Z(2)))
#define SIGNED(...) ((ssize_t[]){__VA_ARGS__})
#define AXES(...) ((unsigned int[]){__VA_ARGS__})
#define SLICES P(SIGNED(Z(0), 0)), P(SIGNED(ANY_Z(2), 2)), P(SIGNED(ANY_Z(1), 1))

static void probe_arrays(void) {
  GpuArray *a = twos(GA_UINT, 2);
  GpuArray *b = twos(GA_UINT, 2);
  GpuArray *row = twos(GA_UINT, 1);
  GpuArray *places = twos(GA_UINT, 1);
  GpuArray *const made_a = &made.array;
  FILE *file = fopen(scratch("printed"), "w");
  PROBE(GpuArray_empty(P(made_a), P(context), N(GA_UINT), SHAPE, N(GA_C_ORDER)));
  PROBE(GpuArray_zeros(P(made_a), P(context), N(GA_UINT), SHAPE, N(GA_C_ORDER)));
  PROBE(GpuArray_fromdata(P(made_a), P(buffer), Z(0), N(GA_UINT), SHAPE, P(SIGNED(Z(8), Z(4))),
                          ANY_N(1)));
  PROBE(GpuArray_sync(A(a)));
  PROBE(GpuArray_view(P(made_a), A(a)));
  PROBE(GpuArray_index(P(made_a), A(a), SLICES));
  PROBE(GpuArray_index_inplace(A(own_view(a)), SLICES));
  PROBE(GpuArray_reshape(P(made_a), A(a), SHAPE, N(GA_C_ORDER), ANY_N(0)));
  PROBE(GpuArray_reshape_inplace(A(own_view(a)), SHAPE, N(GA_C_ORDER)));
  PROBE(GpuArray_transpose(P(made_a), A(a), ANY_P(AXES(N(1), N(0)))));
  PROBE(GpuArray_transpose_inplace(A(own_view(a)), ANY_P(AXES(N(1), N(0)))));
  PROBE(GpuArray_split(P(((GpuArray *[]){P(made_a), P(&made.other_array), NULL})), A(a), Z(1),
                       P(SIZES(Z(1), 2)), N(0)));
  PROBE(GpuArray_write(A(a), P(out), Z(4)));
  PROBE(GpuArray_read(P(out), Z(4), A(a)));
  PROBE(GpuArray_memset(A(a), ANY_N(0)));
  PROBE(GpuArray_transfer(A(a), A(b)));
  PROBE(GpuArray_move(A(a), A(b)));
  PROBE(GpuArray_setarray(A(a), A(b)));
  PROBE(GpuArray_copy(P(made_a), A(a), N(GA_C_ORDER)));
  PROBE(GpuArray_concatenate(P(made_a), P(((const GpuArray *[]){A(a), NULL})), Z(1), N(0),
                             T(GA_UINT)));
  PROBE(GpuArray_take1(A(a), A(b), A(places), ANY_N(1)));
  PROBE(GpuArray_maxandargmax(A(row), A(places), A(a), N(1), P(AXES(N(1), 5))));
  PROBE(GpuArray_reduce_axes(A(row), A(a), N(GA_REDUCE_SUM), N(1), P(AXES(N(1), 5))));
  PROBE(GpuArray_cumsum(A(a), A(b), N(0)));
#define OPERANDS N(2), P(((gpuoperand[]){{.array = ANY_A(a)}, {.typecode = T(GA_UINT)}, {0}}))
  PROBE(GpuArray_apply(P(made_a), P("add"), OPERANDS));
  PROBE(gpuarray_result_type(P(&(int){0}), ANY_P("add"), OPERANDS));
  PROBE_VOID(gpuarray_operation_name(ANY_N(0)));
  PROBE(GpuArray_apply_reduction(P(row), A(a), N(GA_REDUCE_SUM), N(1), P(AXES(N(1), 5)), T(GA_UINT),
                                 ANY_N(0)));
  PROBE(GpuArray_accumulate(P(made_a), A(b), N(GA_REDUCE_SUM), ANY_P(AXES(N(0))), T(GA_UINT)));
  PROBE(GpuArray_iota(A(a)));
  PROBE(GpuArray_slice(P(made_a), A(a), N(1),
                       P((&(gpuindex){N(GA_INDEX_SLICE), ANY_Z(0), ANY_Z(2), ANY_Z(1)}))));
  PROBE(GpuArray_broadcast_to(P(made_a), A(a), SHAPE));
#define INDEX N(0), N(1), P(((const GpuArray *[]){A(places), NULL})), N(0)
  PROBE(GpuArray_gather(P(made_a), A(a), INDEX));
  PROBE(GpuArray_scatter(A(a), A(b), INDEX));
  PROBE(GpuArray_scatter_add(A(a), A(b), INDEX));
  PROBE(GpuArray_nonzero(P(made_a), A(a)));
  PROBE(GpuArray_sort(P(made_a), NULL, A(a), N(0), ANY_N(0)));
  PROBE(GpuArray_searchsorted(P(made_a), A(row), A(a), ANY_N(0)));
  PROBE(GpuArray_unique(P(made_a), NULL, NULL, NULL, A(a), ANY_N(0)));
  PROBE(GpuArray_quantile(P(made_a), A(a), N(0), Z(1), P(((double[]){0.5, -1}))));
  PROBE(GpuArray_bincount(P(made_a), A(places), ANY_A(row), ANY_Z(0)));
  PROBE(GpuArray_histogram(P(made_a), A(a), A(row), ANY_A(b)));
  GpuArray *state = twos(GA_ULONG, 1);
  GpuArray *reals = twos(GA_FLOAT, 1);
  PROBE(GpuArray_random(A(reals), A(state), N(GA_RANDOM_UNIFORM), 0, 1));
  PROBE(GpuArray_random_integers(A(a), A(state), Z(0), Z(1)));
  PROBE(GpuArray_fft(P(made_a), A(reals), N(0), NULL, NULL, N(0), N(GA_FFT_NORM_BACKWARD)));
  PROBE(GpuArray_reinterpret(P(made_a), A(a), T(GA_UINT)));
  PROBE(GpuArray_empty_like(P(made_a), A(a), T(GA_UINT)));
  PROBE(GpuArray_fdump(P(file), A(a)));
  PROBE_VOID(GpuArray_fprintf(ANY_P(file), ANY_A(a)));
  PROBE_VOID(GpuArray_fix_flags(ANY_A(a)));
  PROBE_VOID(GpuArray_context(ANY_A(a)));
  PROBE_VOID(GpuArray_share(ANY_A(a), ANY_A(b)));
  fclose(file);
}

#define VARIABLES                                                                                  \
  P(((gpuelemwise_arg[]){{P("y"), GA_UINT, N(GE_WRITE)}, {"x", T(GA_UINT), GE_READ}, {0}}))

static void free_elemwise(void *elemwise) { GpuElemwise_free(elemwise); }
static void free_reduction(void *reduction) { GpuReduction_free(reduction); }

static void probe_expressions(void) {
  GpuArray *a = twos(GA_UINT, 2);
  GpuArray *row = twos(GA_UINT, 1);
  const gpuelemwise_arg args[] = {{"y", GA_UINT, GE_WRITE}, {"x", GA_UINT, GE_READ}};
  GpuElemwise *twice = NULL;
  GpuReduction *sum = NULL;
  PROBE(GpuElemwise_build(P(&made.elemwise), P(context), ANY_P(""), P("y = 2 * x"), N(2), VARIABLES,
                          N(0)));
  PROBE_NEW(made.elemwise, GpuElemwise_new(P(context), ANY_P(""), P("y = 2 * x"), N(2), VARIABLES,
                                           ANY_N(1), N(0)));
  OK(GpuElemwise_build(&twice, context, NULL, "y = 2 * x", 2, args, 0));
  defer(free_elemwise, twice);
  PROBE(GpuElemwise_call(P(twice), P(ARGS(A(a), A(a))), N(0)));
  PROBE(GpuReduction_build(P(&made.reduction), P(context),
                           VARIED(gpureduction_source, .args = P(args), .arg_count = N(2),
                                  .total_type = T(GA_UINT), .map = P("x"), .combine = P("a + b"),
                                  .identity = P("0"))));
  OK(GpuReduction_build(&sum, context,
                        SIZED(gpureduction_source, args, 2, GA_UINT, "x", "a + b", "0")));
  defer(free_reduction, sum);
  PROBE(GpuReduction_call(P(sum), P(ARGS(A(row), A(a))), N(1), P(AXES(N(1), 5))));
}

/** The value 0 is its input, a matrix, which is its output too. */
static gpuexpr *identity(void) {
  gpuvalue value;
  OK(gpuexpr_new(&made.expr, context));
  OK(gpuexpr_array(made.expr, &value, GA_UINT, 2));
  OK(gpuexpr_output(made.expr, value));
  return made.expr;
}

#define STEP P(identity()), P(out)
#define NUMBER P(&((gpuoperand){.typecode = T(GA_UINT)}))
#define TWO_VALUES N(2), P(((gpuvalue[]){N(0), 0}))
#define ONE_INPUT N(1), P(&((gpuoperand){.array = ANY_A(a)}))

static void probe_fusion(void) {
  GpuArray *a = twos(GA_UINT, 2);
  PROBE(gpuexpr_new(P(&made.expr), P(context)));
  PROBE(gpuexpr_array(STEP, T(GA_UINT), N(1)));
  PROBE(gpuexpr_number(STEP, NUMBER));
  PROBE(gpuexpr_constant(STEP, NUMBER));
  PROBE(gpuexpr_apply(STEP, P("add"), TWO_VALUES));
  PROBE(gpuexpr_apply_into(P(identity()), N(0), P("add"), TWO_VALUES));
  PROBE(gpuexpr_cast(STEP, N(0), T(GA_INT), N(GA_C_ORDER)));
  PROBE(gpuexpr_empty_like(STEP, N(0), T(GA_INT)));
  PROBE(gpuexpr_reduce(STEP, N(0), N(GA_REDUCE_SUM), N(1), P(AXES(N(1), 5)), ANY_N(0), T(GA_INT)));
  PROBE(gpuexpr_index(STEP, N(0), N(1),
                      P((&(gpuindex){N(GA_INDEX_SLICE), ANY_Z(0), ANY_Z(2), ANY_Z(1)}))));
  PROBE(gpuexpr_transpose(STEP, N(0), ANY_P(AXES(N(1), 0))));
  PROBE(gpuexpr_reshape(STEP, N(0), N(1), P((ssize_t[]){ANY_Z(4)})));
  PROBE(gpuexpr_broadcast(STEP, N(0), N(2), P(SIZES(Z(2), 2))));
  PROBE(gpuexpr_store(P(identity()), N(0), N(0)));
  PROBE(gpuexpr_output(P(identity()), N(0)));
  PROBE(gpuexpr_type(P(identity()), N(0), P(out), P(out)));
  PROBE(gpuexpr_shape(P(identity()), N(0), ONE_INPUT, P(out)));
  PROBE(gpuexpr_compile(P(identity()), ONE_INPUT, NULL, NULL));
  PROBE(gpuexpr_run(P(identity()), ONE_INPUT, N(1), P(&made.array)));
}

// Everything is checked, and nothing needs a kernel: with an alpha of 0 and a beta of 1, or else
// with an output that is found last to be read-only.
static int unless_read_only(int code) { return code == GA_READONLY_ERROR ? GA_NO_ERROR : code; }
#define PROBE_UNWRITTEN(call) PROBE_AS(#call, unless_read_only(call))
#define ONE(handle) P(handle), Z(0)
#define LISTED(handle) P(((gpudata *[]){P(handle), NULL})), P(SIZES(Z(0), 0))
#define ROWS N(cb_row)
#define PLAIN N(cb_no_trans)
#define PROBE_BLAS(letter)                                                                         \
  PROBE_UNWRITTEN(gpublas_##letter##dot(Z(2), ONE(buffer), Z(1), ONE(buffer), Z(1), ONE(fixed)));  \
  PROBE(gpublas_##letter##gemv(ROWS, PLAIN, Z(2), Z(2), 0, ONE(buffer), Z(2), ONE(buffer),         \
                               ANY_N(1), 1, ONE(other), ANY_N(1)));                                \
  PROBE(gpublas_##letter##gemm(ROWS, PLAIN, PLAIN, Z(2), Z(2), Z(2), 0, ONE(buffer), Z(2),         \
                               ONE(buffer), Z(2), 1, ONE(other), Z(2)));                           \
  PROBE(gpublas_##letter##ger(ROWS, Z(2), Z(2), 0, ONE(buffer), ANY_N(1), ONE(buffer), ANY_N(1),   \
                              ONE(other), Z(2)));                                                  \
  PROBE(gpublas_##letter##gemm3D(ROWS, PLAIN, PLAIN, Z(2), Z(2), Z(2), 0, ONE(buffer), Z(2), Z(4), \
                                 ONE(buffer), Z(2), Z(4), 1, ONE(other), Z(2), Z(4), Z(2), N(0))); \
  PROBE(gpublas_##letter##gemmBatch(ROWS, PLAIN, PLAIN, Z(2), Z(2), Z(2), 0, LISTED(buffer), Z(2), \
                                    LISTED(buffer), Z(2), 1, LISTED(other), Z(2), Z(1), N(0)));    \
  PROBE(gpublas_##letter##gemvBatch(ROWS, PLAIN, Z(2), Z(2), 0, LISTED(buffer), Z(2),              \
                                    LISTED(buffer), Z(1), 1, LISTED(other), Z(1), Z(1), N(0)));    \
  PROBE(gpublas_##letter##gerBatch(ROWS, Z(2), Z(2), 0, LISTED(buffer), Z(1), LISTED(buffer),      \
                                   Z(1), LISTED(other), Z(2), Z(1), N(0)))

static void probe_blas(void) {
  gpudata *fixed = buffer_in(context, 8, NULL, GA_BUFFER_READ_ONLY);
  GpuArray *scalar = &(GpuArray){.data = fixed, .flags = GA_WRITEABLE, .typecode = GA_FLOAT};
  GpuArray *integers = twos(GA_UINT, 1);
  GpuArray *in[] = {NULL, twos(GA_FLOAT, 1), twos(GA_FLOAT, 2), twos(GA_FLOAT, 3)};
  GpuArray *to[] = {NULL, twos(GA_FLOAT, 1), twos(GA_FLOAT, 2), twos(GA_FLOAT, 3)};
  PROBE(gpublas_setup(P(context)));
  PROBE_BLAS(h);
  PROBE_BLAS(s);
  PROBE_BLAS(d);
  PROBE(GpuArray_matmul(P(&made.array), A(integers), A(integers)));
  PROBE_UNWRITTEN(GpuArray_rdot(A(in[1]), A(in[1]), A(scalar), ANY_N(0)));
  PROBE(GpuArray_rgemv(PLAIN, 0, A(in[2]), A(in[1]), 1, A(to[1]), ANY_N(0)));
  PROBE(GpuArray_rgemm(PLAIN, PLAIN, 0, A(in[2]), A(in[2]), 1, A(to[2]), ANY_N(0)));
  PROBE(GpuArray_rger(0, A(in[1]), A(in[1]), A(to[2]), ANY_N(0)));
  PROBE(GpuArray_rgemmBatch_3d(PLAIN, PLAIN, 0, A(in[3]), A(in[3]), 1, A(to[3]), ANY_N(0)));
  PROBE_VOID(gpublas_teardown(ANY_P(context)));
}

static void free_comm(void *comm) { gpucomm_free(comm); }

// In a group of one rank, which is this process.
static void probe_collectives(void) {
  GpuArray *a = twos(GA_UINT, 2);
  GpuArray *b = twos(GA_UINT, 2);
  gpucommCliqueId id;
  gpucomm *comm = NULL;
  PROBE(gpucomm_gen_clique_id(P(context), P(&id)));
  OK(gpucomm_gen_clique_id(context, &id));
  PROBE(gpucomm_new(P(&made.comm), P(context), id, 1, N(0)));
  OK(gpucomm_gen_clique_id(context, &id));
  OK(gpucomm_new(&comm, context, id, 1, 0));
  defer(free_comm, comm);
  if (on_cuda()) FAILS(gpucomm_new(&made.comm, context, id, 1, 0), GA_VALUE_ERROR, "one group");
  // It succeeds only where MPI is installed.
  PROBE_VOID(gpucomm_from_mpi(ANY_P(&made.comm), ANY_P(context), NULL, ANY_N(GA_ENGINE_MPI)));
  PROBE_VOID(gpucomm_mpi_device(ANY_P(out), NULL));
  PROBE_AS("gpucomm_context", gpucomm_context(P(comm)) != context);
  PROBE(gpucomm_get_count(P(comm), P(out)));
  PROBE(gpucomm_get_rank(P(comm), P(out)));
  PROBE(gpucomm_get_engine(P(comm), P(out)));
  PROBE(gpucomm_reduce(ONE(buffer), ONE(other), Z(2), N(GA_UINT), N(GA_SUM), N(0), P(comm)));
  PROBE(gpucomm_all_reduce(ONE(buffer), ONE(other), Z(2), N(GA_UINT), N(GA_SUM), P(comm)));
  PROBE(gpucomm_reduce_scatter(ONE(buffer), ONE(other), Z(2), N(GA_UINT), N(GA_SUM), P(comm)));
  PROBE(gpucomm_broadcast(ONE(buffer), Z(2), N(GA_UINT), N(0), P(comm)));
  PROBE(gpucomm_all_gather(ONE(buffer), ONE(other), Z(2), N(GA_UINT), P(comm)));
  PROBE(GpuArray_reduce(A(a), A(b), N(GA_SUM), N(0), P(comm)));
  // It succeeds only on a second rank.
  PROBE_VOID(GpuArray_reduce_from(ANY_A(a), ANY_N(GA_SUM), ANY_N(0), ANY_P(comm)));
  PROBE(GpuArray_all_reduce(A(a), A(b), N(GA_SUM), P(comm)));
  PROBE(GpuArray_reduce_scatter(A(a), A(b), N(GA_SUM), P(comm)));
  PROBE(GpuArray_broadcast(A(a), N(0), P(comm)));
  PROBE(GpuArray_all_gather(A(a), A(b), P(comm)));
}

static void probe_types_and_messages(void) {
  static gpuarray_type pair = {"pair", 8, 4, 0};
  PROBE_AS("gpuarray_register_type", gpuarray_register_type(P(&pair), ANY_P(out)) < 0);
  PROBE_AS("gpuarray_get_type", !gpuarray_get_type(N(GA_UINT))->cluda_name);
  PROBE_AS("gpuarray_get_elsize", !gpuarray_get_elsize(N(GA_UINT)));
  PROBE_AS("gpuarray_get_extension", !gpuarray_get_extension(P("cl_get_buf")));
  PROBE_VOID(gpuarray_type_flags(ANY_N(GA_UINT), -1));
  PROBE_VOID(gpuarray_type_flagsa(1, ANY_P((&(gpuelemwise_arg){.typecode = ANY_N(GA_UINT)}))));
  PROBE_VOID(gpuarray_elemwise_collapse(1, ANY_P(UINT(2)), ANY_P(SIZES(ANY_Z(2), ANY_Z(2))),
                                        ANY_P((&(ssize_t *){SIGNED(ANY_Z(8), ANY_Z(4))}))));
  PROBE_AS("gpuarray_version", !gpuarray_version());
  PROBE_AS("gpuarray_error_str", !gpuarray_error_str(ANY_N(1)));
  PROBE_AS("gpucontext_error", !gpucontext_error(ANY_P(context), ANY_N(1)));
  PROBE_AS("GpuKernel_error", !GpuKernel_error(ANY_P(add), ANY_N(1)));
  PROBE_AS("GpuArray_error", !GpuArray_error(NULL, ANY_N(1)));
  PROBE_AS("gpublas_error", !gpublas_error(ANY_P(context)));
  PROBE_AS("gpucomm_error", !gpucomm_error(ANY_P(context)));
}

static void probe_lifetimes(void) {
  PROBE_AS("gpudata_context", gpudata_context(P(buffer)) != context);
  PROBE_AS("gpukernel_context", gpukernel_context(P(add->k)) != context);
  PROBE_AS("GpuKernel_context", GpuKernel_context(P(add)) != context);
  PROBE_VOID(gpudata_retain(NULL));
  PROBE_VOID(gpudata_release(NULL));
  PROBE_VOID(gpukernel_retain(NULL));
  PROBE_VOID(gpukernel_release(NULL));
  PROBE_VOID(gpucontext_deref(NULL));
  PROBE_VOID(gpucontext_props_del(NULL));
  PROBE_VOID(gpuprogram_release(NULL));
  PROBE_VOID(gpustream_release(NULL));
  PROBE_VOID(gpuevent_release(NULL));
  PROBE_VOID(gpugraph_release(NULL));
  PROBE_VOID(gpucomm_free(NULL));
  PROBE_VOID(GpuElemwise_free(NULL));
  PROBE_VOID(GpuReduction_free(NULL));
  PROBE_VOID(gpuexpr_free(NULL));
  PROBE_VOID(GpuKernel_clear(ANY_P(&made.k)));
  PROBE_VOID(GpuArray_clear(ANY_P(&made.array)));
  PROBE(gpuprogram_cache_clear());
  PROBE(gpudevice_reset(P(device)));
}

CHILD(probes_every_export) {
  const char *text = read_file(data_file("basic.cl"), NULL);
  unprobed = read_file(data_file("exports.map"), NULL);
  *strstr(unprobed, "local:") = '\0';
  buffer = zeros(256);
  other = zeros(256);
  stream = new_stream();
  event = record(stream);
  program = build(SOURCE(STRING(text)));
  add = kernel_of(program, "add");

  probe_devices();
  probe_contexts();
  probe_buffers();
  probe_streams();
  probe_programs(text);
  probe_kernels(text);
  probe_graphs();
  probe_arrays();
  probe_expressions();
  probe_fusion();
  probe_blas();
  probe_types_and_messages();
#ifdef __SANITIZE_ADDRESS__
  // Open MPI leaks, so the check comes now, in place of the one at exit.
  __lsan_do_leak_check();
#endif
  probe_collectives();
  probe_lifetimes();
  close_context();

  for (char *word = strtok(unprobed, " \n"); word; word = strtok(NULL, " \n"))
    if (strchr(word, ';')) findings++, printf("no probe for the export %s\n", word);
  assert_int_equal(findings, 0);
}

TEST(every_export_survives_null_zero_and_overflow) {
  // These settings keep Open MPI and NCCL to this one process, with no daemon and no network.
  RUN_CHILD("probes_every_export", format("GPUARRAY_CACHE_PATH=%s", scratch("cache")),
            "OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_btl=self", "OMPI_MCA_pml=ob1",
            "OMPI_MCA_osc=sm", "OMPI_MCA_oob_tcp_if_include=lo",
            "HWLOC_COMPONENTS=-gl,-opencl,-cuda,-nvml", "NCCL_SOCKET_IFNAME=lo",
            "NCCL_IB_DISABLE=1");
}
