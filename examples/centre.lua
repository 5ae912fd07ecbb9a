-- luajit centre.lua [path of libgpuarray.so.3]
-- Computes (a - the mean of its row) * factor in one kernel, and adds 1 by a named operation.
local ffi = require("ffi")

ffi.cdef([[
typedef struct gpucontext gpucontext;
typedef struct gpuexpr gpuexpr;
typedef unsigned gpuvalue;
typedef struct {
  void *data; size_t *dimensions; ssize_t *strides; size_t offset; unsigned nd; int flags, typecode;
} GpuArray;
typedef struct {
  const GpuArray *array; int typecode, weak; int64_t integer; double real, imag;
} gpuoperand;
enum { GA_FLOAT = 11, GA_DOUBLE = 12, GA_DEFAULT_TYPE = -2, GA_C_ORDER = 0, GA_REDUCE_MEAN = 8 };

int gpucontext_open(gpucontext **, const char *);
void gpucontext_deref(gpucontext *);
const char *gpucontext_error(gpucontext *, int);
int GpuArray_empty(GpuArray *, gpucontext *, int, unsigned, const size_t *, int);
int GpuArray_write(GpuArray *, const void *, size_t);
int GpuArray_read(void *, size_t, const GpuArray *);
int GpuArray_apply(GpuArray *, const char *, unsigned, const gpuoperand *);
void GpuArray_clear(GpuArray *);
int gpuexpr_new(gpuexpr **, gpucontext *);
int gpuexpr_array(gpuexpr *, gpuvalue *, int, unsigned);
int gpuexpr_number(gpuexpr *, gpuvalue *, const gpuoperand *);
int gpuexpr_apply(gpuexpr *, gpuvalue *, const char *, unsigned, const gpuvalue *);
int gpuexpr_reduce(gpuexpr *, gpuvalue *, gpuvalue, int, unsigned, const unsigned *, int, int);
int gpuexpr_output(gpuexpr *, gpuvalue);
int gpuexpr_run(gpuexpr *, unsigned, const gpuoperand *, unsigned, GpuArray *);
void gpuexpr_free(gpuexpr *);
]])
local ga = ffi.load(arg[1] or "libgpuarray.so.3")

local function check(err)
  if err ~= 0 then error(ffi.string(ga.gpucontext_error(nil, err)), 2) end
end

local function number(x)
  return ffi.new("gpuoperand", { typecode = ga.GA_DOUBLE, weak = 1, real = x })
end

local ctx, expr = ffi.new("gpucontext *[1]"), ffi.new("gpuexpr *[1]")
check(ga.gpucontext_open(ctx, nil))
check(ga.gpuexpr_new(expr, ctx[0]))

local function step(add, ...)
  local value = ffi.new("gpuvalue[1]")
  check(add(expr[0], value, ...))
  return value[0]
end

local function apply(name, x, y)
  return step(ga.gpuexpr_apply, name, 2, ffi.new("gpuvalue[2]", x, y))
end

local a, factor = step(ga.gpuexpr_array, ga.GA_FLOAT, 2), step(ga.gpuexpr_number, number(0))
local axes = ffi.new("unsigned[1]", 1)
local mean = step(ga.gpuexpr_reduce, a, ga.GA_REDUCE_MEAN, 1, axes, 1, ga.GA_DEFAULT_TYPE)
check(ga.gpuexpr_output(expr[0], apply("multiply", apply("subtract", a, mean), factor)))

local rows, columns = 10, 128
local n = rows * columns
local host = ffi.new("float[?]", n)
for i = 0, n - 1 do host[i] = i end

local x, y = ffi.new("GpuArray"), ffi.new("GpuArray")
local shape = ffi.new("size_t[2]", rows, columns)
check(ga.GpuArray_empty(x, ctx[0], ga.GA_FLOAT, 2, shape, ga.GA_C_ORDER))
check(ga.GpuArray_write(x, host, ffi.sizeof(host)))
check(ga.gpuexpr_run(expr[0], 2, ffi.new("gpuoperand[2]", { { x }, number(2) }), 1, y))
check(ga.GpuArray_apply(y, "add", 2, ffi.new("gpuoperand[2]", { { y }, number(1) })))
check(ga.GpuArray_read(host, ffi.sizeof(host), y))

local right = 0
for i = 0, n - 1 do
  if host[i] == 2 * (i % columns) - (columns - 1) + 1 then right = right + 1 end
end
print(("%d of %d results are right"):format(right, n))

ga.GpuArray_clear(x)
ga.GpuArray_clear(y)
ga.gpuexpr_free(expr[0])
ga.gpucontext_deref(ctx[0])
os.exit(right == n and 0 or 1)
