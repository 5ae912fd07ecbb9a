/* Uses the library with no header, as a binding for another language does.
 * cc dlopen.c -ldl -o dlopen && ./dlopen [path of libgpuarray.so.3] */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { GA_BUFFER = -1, GA_UINT = 6, N = 1000 };

static const char *source = "#include \"cluda.h\"\n"
                            "KERNEL void squares(ga_uint n, GLOBAL_MEM ga_uint *out) {\n"
                            "  ga_size i = ga_global_id(0);\n"
                            "  if (i < n) out[i] = i * i;\n"
                            "}\n";

typedef struct {
  void *handle, *reserved;
} GpuKernel;

static int (*gpucontext_open)(void **, const char *);
static void (*gpucontext_deref)(void *);
static const char *(*gpucontext_error)(void *, int);
static void *(*gpudata_alloc)(void *, size_t, void *, int, int *);
static int (*gpudata_read)(void *, void *, size_t, size_t);
static void (*gpudata_release)(void *);
static int (*GpuKernel_init)(GpuKernel *, void *, unsigned, const char **, const size_t *,
                             const char *, unsigned, const int *, int, char **);
static int (*GpuKernel_sched)(GpuKernel *, size_t, size_t *, size_t *);
static int (*GpuKernel_call)(GpuKernel *, unsigned, const size_t *, const size_t *, size_t,
                             void **);
static void (*GpuKernel_clear)(GpuKernel *);

static void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void check(int err) {
  if (err != 0) fail(gpucontext_error(NULL, err));
}

static void *found(void *result) {
  if (!result) fail(dlerror());
  return result;
}

#define BIND(name) (*(void **)&(name) = found(dlsym(library, #name)))

int main(int argc, char **argv) {
  void *library = found(dlopen(argc > 1 ? argv[1] : "libgpuarray.so.3", RTLD_NOW));
  BIND(gpucontext_open);
  BIND(gpucontext_deref);
  BIND(gpucontext_error);
  BIND(gpudata_alloc);
  BIND(gpudata_read);
  BIND(gpudata_release);
  BIND(GpuKernel_init);
  BIND(GpuKernel_sched);
  BIND(GpuKernel_call);
  BIND(GpuKernel_clear);

  void *ctx;
  check(gpucontext_open(&ctx, NULL));
  unsigned n = N, squares[N];
  int err = 0;
  void *out = gpudata_alloc(ctx, sizeof squares, NULL, 0, &err);
  check(err);

  const int types[] = {GA_UINT, GA_BUFFER};
  GpuKernel k;
  check(GpuKernel_init(&k, ctx, 1, &source, NULL, "squares", 2, types, 0, NULL));
  size_t gs = 0, ls = 0;
  check(GpuKernel_sched(&k, n, &gs, &ls));
  void *args[] = {&n, out};
  check(GpuKernel_call(&k, 1, &gs, &ls, 0, args));
  check(gpudata_read(squares, out, 0, sizeof squares));

  unsigned right = 0;
  for (unsigned i = 0; i < n; i++) right += squares[i] == i * i;
  printf("%u of %u results are right\n", right, n);

  GpuKernel_clear(&k);
  gpudata_release(out);
  gpucontext_deref(ctx);
  return right == n ? 0 : 1;
}
