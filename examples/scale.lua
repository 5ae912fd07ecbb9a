-- luajit scale.lua [path of libgpuarray.so.3]
local ffi = require("ffi")

ffi.cdef([[
typedef struct gpucontext gpucontext;
typedef struct gpudata gpudata;
typedef struct { void *handle, *reserved; } GpuKernel;
enum { GA_BUFFER = -1, GA_FLOAT = 11, GA_SIZE = 24, GA_BUFFER_INIT = 4 };

int gpucontext_open(gpucontext **, const char *);
void gpucontext_deref(gpucontext *);
const char *gpucontext_error(gpucontext *, int);
gpudata *gpudata_alloc(gpucontext *, size_t, void *, int, int *);
int gpudata_read(void *, gpudata *, size_t, size_t);
void gpudata_release(gpudata *);
int GpuKernel_init(GpuKernel *, gpucontext *, unsigned, const char **, const size_t *,
                   const char *, unsigned, const int *, int, char **);
int GpuKernel_setarg(GpuKernel *, unsigned, void *);
int GpuKernel_sched(GpuKernel *, size_t, size_t *, size_t *);
int GpuKernel_call(GpuKernel *, unsigned, const size_t *, const size_t *, size_t, void **);
void GpuKernel_clear(GpuKernel *);
]])
local ga = ffi.load(arg[1] or "libgpuarray.so.3")

local source = [[
#include "cluda.h"
KERNEL void scale(ga_size n, float factor, GLOBAL_MEM float *x) {
  ga_size i = ga_global_id(0);
  if (i < n) x[i] *= factor;
}
]]

local function check(err)
  if err ~= 0 then error(ffi.string(ga.gpucontext_error(nil, err)), 2) end
end

local n = 1000
local host = ffi.new("float[?]", n)
for i = 0, n - 1 do host[i] = i end

local ctx, err = ffi.new("gpucontext *[1]"), ffi.new("int[1]")
check(ga.gpucontext_open(ctx, nil))
local x = ga.gpudata_alloc(ctx[0], ffi.sizeof(host), host, ga.GA_BUFFER_INIT, err)
check(err[0])

local kernel = ffi.new("GpuKernel")
local sources = ffi.new("const char *[1]", { source })
local types = ffi.new("int[3]", { ga.GA_SIZE, ga.GA_FLOAT, ga.GA_BUFFER })
check(ga.GpuKernel_init(kernel, ctx[0], 1, sources, nil, "scale", 3, types, 0, nil))
check(ga.GpuKernel_setarg(kernel, 0, ffi.new("size_t[1]", n)))
check(ga.GpuKernel_setarg(kernel, 1, ffi.new("float[1]", 3)))
check(ga.GpuKernel_setarg(kernel, 2, x))

local gs, ls = ffi.new("size_t[1]"), ffi.new("size_t[1]")
check(ga.GpuKernel_sched(kernel, n, gs, ls))
check(ga.GpuKernel_call(kernel, 1, gs, ls, 0, nil))
check(ga.gpudata_read(host, x, 0, ffi.sizeof(host)))

local right = 0
for i = 0, n - 1 do
  if host[i] == 3 * i then right = right + 1 end
end
print(("%d of %d results are right"):format(right, n))

ga.GpuKernel_clear(kernel)
ga.gpudata_release(x)
ga.gpucontext_deref(ctx[0])
os.exit(right == n and 0 or 1)
