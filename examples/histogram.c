/* One histogram from the devices of many processes.
 *   cc histogram.c $(pkg-config --cflags --libs gpuarray) -o histogram && mpirun -n 2 ./histogram
 */
#include <gpuarray/gpuarray.h>
#include <stdlib.h>

/* Counts the last two digits of the squares from `first` on. */
static const char *source =
    "#include \"cluda.h\"\n"
    "KERNEL void count(ga_size first, ga_size n, GLOBAL_MEM ga_uint *bins) {\n"
    "  ga_size i = ga_global_id(0);\n"
    "  if (i < n) atom_add_Ig(&bins[(first + i) * (first + i) % 100], 1);\n"
    "}\n";

enum { N = 1000003, BINS = 100 };

static void check(int err) {
  if (err == GA_NO_ERROR) return;
  fprintf(stderr, "%s\n", gpucontext_error(NULL, err));
  exit(1); /* mpirun then stops the other ranks. */
}

int main(void) {
  const char *device;
  gpucontext *ctx;
  gpucomm *comm;
  int rank, ranks;
  check(gpucomm_mpi_device(&device, NULL));
  check(gpucontext_open(&ctx, device));
  check(gpucomm_from_mpi(&comm, ctx, NULL, GA_ENGINE_AUTO));
  check(gpucomm_get_rank(comm, &rank));
  check(gpucomm_get_count(comm, &ranks));
  printf("rank %d of %d works on %s\n", rank, ranks, device);

  GpuArray bins;
  GpuKernel k;
  const size_t shape[] = {BINS};
  const int types[] = {GA_SIZE, GA_SIZE, GA_BUFFER};
  check(GpuArray_zeros(&bins, ctx, GA_UINT, 1, shape, GA_C_ORDER));
  check(GpuKernel_init(&k, ctx, 1, &source, NULL, "count", 3, types, 0, NULL));

  size_t first = (size_t)N * rank / ranks, n = (size_t)N * (rank + 1) / ranks - first;
  size_t gs = 0, ls = 0;
  void *args[] = {&first, &n, bins.data};
  check(GpuKernel_sched(&k, n, &gs, &ls));
  check(GpuKernel_call(&k, 1, &gs, &ls, 0, args));
  check(GpuArray_all_reduce(&bins, &bins, GA_SUM, comm));

  uint32_t counted[BINS], expected[BINS] = {0};
  int right = 0;
  check(GpuArray_read(counted, sizeof counted, &bins));
  for (size_t i = 0; i < N; i++) expected[i * i % BINS]++;
  for (int bin = 0; bin < BINS; bin++) right += counted[bin] == expected[bin];
  printf("rank %d: %d of %d results are right\n", rank, right, BINS);

  GpuKernel_clear(&k);
  GpuArray_clear(&bins);
  gpucomm_free(comm);
  gpucontext_deref(ctx);
  return right == BINS ? 0 : 1;
}
