/**
 * @file A backend built against the first release's backend.h, which is frozen in first_release/.
 *
 * The plugin at $ELDER_WRAPS does the work. Every table and struct that the core gets has that
 * release's size, and ends at a page that cannot be read.
 */
#include <gpuarray/backend.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const ga_backend *real;
static _Thread_local const ga_sink *core_sink;

/** The first `size` bytes of a struct that begins with its size. The copy is never freed. */
static void *shortened(const void *whole, size_t size) {
  if (!whole) return NULL;
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0) abort();
  return memcpy(memcpy(pages + page - size, whole, size), &size, sizeof size);
}

static void report_kernel(void *self, const ga_kernel_info *whole) {
  ga_kernel_info *kernel = shortened(whole, sizeof *kernel);
  kernel->attributes = shortened(whole->attributes, sizeof *kernel->attributes);
  core_sink->kernel(self, kernel);
}

static void report_param(void *self, const ga_param_info *whole) {
  core_sink->param(self, shortened(whole, sizeof *whole));
}

static int compile(const ga_build *build, const ga_sink *sink) {
  // The wrapped plugin is of today, and may use all of today's sink.
  ga_sink *own = shortened(sink, sink->struct_size);
  own->kernel = report_kernel;
  own->param = report_param;
  core_sink = sink;
  return real->compile(build, own);
}

static const void *table(const char *name) {
  static const struct {
    const char *name;
    size_t size;
  } tables[] = {
      {GA_GRAPH_TABLE, sizeof(ga_graph_table)}, {"blas", 48}, {"collectives", 56}, {"interop", 72}};
  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
    if (strcmp(name, tables[i].name) == 0) return shortened(real->table(name), tables[i].size);
  return NULL;
}

const ga_backend *gpuarray_backend(void) {
  const char *path = getenv("ELDER_WRAPS");
  void *plugin = path ? dlopen(path, RTLD_NOW) : NULL;
  if (!plugin) return NULL;
  real = ((const ga_backend *(*)(void))dlsym(plugin, "gpuarray_backend"))();
  ga_backend *own = shortened(real, sizeof *own);
  own->table = table;
  own->compile = compile;
  return own;
}
