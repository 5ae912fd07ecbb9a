-- luajit arrays.lua [path of libgpuarray.so.3]
-- Arrays with Lua's operators. Types and broadcasting are the library's work.
local ffi = require("ffi")

ffi.cdef([[
typedef struct gpucontext gpucontext;
typedef struct { void *data; size_t *dimensions; ssize_t *strides; size_t offset;
                 unsigned nd; int flags, typecode; } GpuArray;
typedef struct { const GpuArray *array; int typecode, weak; int64_t integer;
                 double real, imag; } gpuoperand;
enum { GA_FLOAT = 11, GA_DOUBLE = 12 };

int gpucontext_open(gpucontext **, const char *);
void gpucontext_deref(gpucontext *);
const char *gpucontext_error(gpucontext *, int);
int GpuArray_empty(GpuArray *, gpucontext *, int, unsigned, const size_t *, int);
int GpuArray_iota(GpuArray *);
int GpuArray_apply(GpuArray *, const char *, unsigned, const gpuoperand *);
int GpuArray_read(void *, size_t, const GpuArray *);
void GpuArray_clear(GpuArray *);
]])
local ga = ffi.load(arg[1] or "libgpuarray.so.3")

local function check(err)
  if err ~= 0 then error(ffi.string(ga.gpucontext_error(nil, err)), 2) end
end

local function operation(name)
  return function(...)
    local given = { ... }
    local result, operands = ffi.new("GpuArray"), ffi.new("gpuoperand[?]", #given)
    for k, value in ipairs(given) do
      local operand = operands[k - 1]
      if type(value) == "number" then
        operand.typecode, operand.weak, operand.real = ga.GA_DOUBLE, 1, value
      else
        operand.array = value
      end
    end
    check(ga.GpuArray_apply(result, name, #given, operands))
    return result
  end
end

local Array = ffi.metatype("GpuArray", {
  __add = operation("add"),
  __mul = operation("multiply"),
  __gc = function(array) ga.GpuArray_clear(array) end,
})
local sqrt = operation("sqrt")

local n, ctx, x = 1000, ffi.new("gpucontext *[1]"), Array()
check(ga.gpucontext_open(ctx, nil))
check(ga.GpuArray_empty(x, ctx[0], ga.GA_FLOAT, 1, ffi.new("size_t[1]", n), 0))
check(ga.GpuArray_iota(x))
ga.gpucontext_deref(ctx[0])

local host = ffi.new("float[?]", n)
check(ga.GpuArray_read(host, ffi.sizeof(host), sqrt(x * x + 2 * x + 1)))

local right = 0
for i = 0, n - 1 do
  if math.abs(host[i] - (i + 1)) < 1e-3 then right = right + 1 end
end
print(("%d of %d results are right"):format(right, n))
os.exit(right == n and 0 or 1)
