/** @file Handles in the test's context, which are released when the test ends. */
#pragma once

#include <gpuarray/gpuarray.h>
#include <stdbool.h>

#define SIZED(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
#define SOURCE(...) SIZED(gpusource, __VA_ARGS__)
#define ORDER(...) SIZED(gpuorder, __VA_ARGS__)
#define LAUNCH(...) SIZED(gpulaunch, __VA_ARGS__)
/** The fields of a gpusource for one string. */
#define STRING(text) .strings = LIST(text), .string_count = 1

#define ARGS(...) ((void *[]){__VA_ARGS__})
#define SIZES(...) ((size_t[]){__VA_ARGS__})
#define SIZE(value) (&(size_t){value})
#define UINT(value) (&(uint32_t){value})

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/** The architecture of the programs that tests build with no device. */
#define TARGET "sm_90"

/** Source for a kernel `value` that stores an expression. */
#define VALUE_KERNEL(expression)                                                                   \
  "#include \"cluda.h\"\nKERNEL void value(GLOBAL_MEM ga_uint *out) { *out = " expression "; }\n"

bool on_cuda(void);
bool on_opencl(void);
/** Whether the device's own language is CUDA C++. */
bool takes_cuda(void);
/** As in "opencl". */
const char *backend(void);
bool on_cpu(void);
int64_t property(int id);
double seconds_now(void);
/** The next number of a seeded sequence. */
uint32_t next_random(uint64_t *state);
void *random_bytes(size_t size, uint64_t seed);

gpucontext *new_context(const char *id);
gpustream *new_stream(void);
gpuevent *record(gpustream *stream);
/** A place for gpuorder.done. */
gpuevent **new_future(void);
bool is_done(gpuevent *event);

/** With the bytes at `data`, unless that is NULL. */
gpudata *buffer_in(gpucontext *ctx, size_t size, const void *data, int flags);
gpudata *buffer_of(const void *data, size_t size);
gpudata *zeros(size_t size);
gpudata *view_of(gpudata *buffer, size_t offset, size_t size);
/** The code that gpudata_alloc() gives. */
int try_alloc(gpucontext *ctx, size_t size, void *data, int flags);
void *contents(gpudata *buffer);
uint32_t first_word(gpudata *buffer);
/** The CUdeviceptr or cl_mem. */
void *native_memory(gpudata *buffer);

/** Starts a build: in the context, or for TARGET if the test has none. */
gpuprogram *build(const gpusource *source);
gpuprogram *build_file(const char *name);
gpuprogram *load(const char *path);
const char *log_of(gpuprogram *program);
void skip_without_nvrtc(void);
/** A VALUE_KERNEL of `value` that no other process has left in a cache. */
const char *new_source(uint32_t value);
/** What a program of VALUE_KERNEL stores. */
uint32_t value_of(gpuprogram *program);

/** A zeroed struct, which is cleared when the test ends. */
GpuKernel *empty_kernel(void);
GpuKernel *kernel_of(gpuprogram *program, const char *name);
/** A kernel of basic.cl. */
GpuKernel *kernel(const char *name);
size_t attribute(GpuKernel *k, int id);
/** Of a kernel that has some. Skips the test where the driver does not count it. */
size_t static_shared_bytes(GpuKernel *k);
/** Launches with the scheduler's shape for `n`. */
void run(GpuKernel *k, size_t n, void **args);
/** Launches one thread, and returns the code. */
int call_once(GpuKernel *k, void **args);

/** The rounds that keep basic.cl's `blend` busy for about this long. */
uint32_t rounds_for(double seconds);
/** Queues `*out = *out * 3 + *in + 1`, which happens about `seconds` after the kernel starts. */
void blend_after(double seconds, gpudata *in, gpudata *out, const gpuorder *order);
/** Long enough for the host to see that work is still running, even on a busy machine. */
#define A_WHILE 0.25

/** Counts the calls of on_callback(), and keeps what the last one saw. */
typedef struct {
  _Atomic int calls;
  int status;
  char message[512];
} Callback;
Callback *new_callback(void);
void on_callback(void *callback, int status);
void await_callback(Callback *callback);
