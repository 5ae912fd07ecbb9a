"""One source in the dialect gives NumPy's numbers on every device, and builds with NVRTC."""

import math
import re

import numpy as np
import pytest

import gpuarray as ga

INCLUDE = '#include "cluda.h"\n'
C_TYPES = {"int32": "ga_int", "uint32": "ga_uint", "int64": "ga_long", "uint64": "ga_ulong"}
C_TYPES |= {"float32": "float", "float64": "double"}


@pytest.fixture
def doubles(context):
    try:
        ga.Program(INCLUDE + "KERNEL void k(double x) {}", context=context).wait()
    except ga.UnsupportedError as error:
        pytest.skip(str(error))


def build(context, source, **options):
    """Where there is no GPU, this is all that CUDA's spelling gets."""
    for_cuda = ga.Program(source, target="sm_90", **options)
    program = ga.Program(source, context=context, **options)
    for_cuda.wait()
    program.wait()
    # PoCL's functions are macros, and it warns of a source that defines one again.
    assert not re.search("warning(?!: '(min|length)' macro)", for_cuda.log + program.log)
    return program


def evaluate(context, expressions, result, before="", **inputs):
    """Gives each expression's values, with one thread for each element of the inputs."""
    n = len(next(iter(inputs.values())))
    params = "".join(f", GLOBAL_MEM const {C_TYPES[v.dtype.name]} *{k}_" for k, v in inputs.items())
    source = INCLUDE + f"KERNEL void k(GLOBAL_MEM {C_TYPES[result]} *out{params}) {{\n"
    source += "".join(f"{C_TYPES[v.dtype.name]} {k} = {k}_[GID_0];\n" for k, v in inputs.items())
    source += before
    source += "".join(f"out[{i * n} + GID_0] = {text};\n" for i, text in enumerate(expressions))
    out = np.zeros((len(expressions), n), result)
    build(context, source + "}")["k"](out, *inputs.values(), grid=n, block=1)
    return dict(zip(expressions, out, strict=True))


def check(context, expected, result, rtol=0.0, before="", **inputs):
    for text, got in evaluate(context, list(expected), result, before, **inputs).items():
        wanted = np.broadcast_to(np.asarray(expected[text]).astype(result), got.shape)
        if rtol:
            np.testing.assert_allclose(got, wanted, rtol=rtol, atol=rtol, err_msg=text)
        else:
            np.testing.assert_array_equal(got, wanted, err_msg=text)


def test_abs_keeps_the_sign_of_its_type(context):
    i = np.array([-3, 3, 0, -(2**31) + 1], "int32")
    expected = {"abs(i) - 5": abs(i) - 5, "abs(i * (ga_long)4) - 5 < 0": [0, 0, 1, 0]}
    check(context, expected | {"abs(i) / -2": -(abs(i) // 2)}, "int64", i=i)


def test_min_max_and_clamp_convert_as_arithmetic_does(context):
    i, u = np.array([-3, 7, 0, 300], "int32"), np.array([2, 2**31, 0, 9], "uint32")
    w, x = np.array([-(2**40), 5, 1, 2**40]), np.array([np.nan, -2.5, 0.25, 1e9], "float32")
    expected = {
        "min(i, u)": np.minimum(i.astype("uint32"), u),
        "max(i, w)": np.maximum(i, w),
        "min(w, u)": np.minimum(w, u),
        "min(LID_0 + 2, 1)": 1,
        "max((ga_byte)i, (ga_ubyte)1)": np.maximum(i.astype("int8"), 1),
        "min(x, 1.0f)": np.fmin(x, 1),
        "min(1.0f, x)": np.fmin(x, 1),
        "max(x, 0)": np.fmax(x, 0),
        "max(i, x)": np.fmax(x, i),
        "clamp(x, 0, 1)": [0, 0, 0.25, 1],
        "clamp(i, 0, 255)": np.clip(i, 0, 255),
        "min(min(max(i, 1), 200), max(max(i, 2), 3))": [1, 7, 1, 200],
        "abs(x)": abs(x),
        "abs(u)": u,
        "abs((ga_byte)-128)": 128,
        "llabs(w) + labs(i)": abs(w) + abs(i),
    }
    check(context, expected, "float32", i=i, u=u, w=w, x=x)


def test_what_the_languages_leave_to_the_compiler_is_the_same(context, doubles):
    i, x = np.array([-7, 200, 5], "int32"), np.array([-2.5, 0.5, 3], "float32")
    expected = {
        "(char)i": i.astype("int8"),
        "i >> 1": i >> 1,
        "i / 2 + i % 3": [-4, 102, 4],
        "x * 0.1": x.astype("float64") * 0.1,
        "sizeof(0.1) + sizeof(long) + sizeof(size_t)": 24,
        "sizeof(long long) + sizeof(long unsigned long) + sizeof(1ll) + sizeof(0x1LLu)": 32,
        "(0ULL - 1) >> 60": 15,
        "__mul24(i + (1 << 24), -3) + (int)__umul24(i, 1 << 24 | 1)": -3 * i + (i & 0xFFFFFF),
        "isnan(x * NAN) + !!signbit(x) + isinf(x * INFINITY) + isfinite(x)": [4, 3, 3],
        "round(x) + 10 * rint(x)": [-23, 1, 33],
        "(x * 7) / (x * 7)": 1,
        "round(4 * pow(x, 2))": 4 * x * x,
        "min(x, 0.1)": np.minimum(x.astype("float64"), 0.1),
        "abs(x * 0.1)": abs(x.astype("float64") * 0.1),
        "DBL_MAX": np.finfo("float64").max,
        "DBL_EPSILON": 2.0**-52,
        "__longlong_as_double(__double_as_longlong(x) ^ LLONG_MIN)": -x,
        "as_double(as_ulong((double)x) ^ (ulong)1 << 63)": -x,
        "(make_double2(x, 1) * 0.1 + make_double2(1, 2)).y": 2.1,
    }
    before = "#define WIDE long\nlong twice = 2 * i;\n"
    check(context, expected | {"(WIDE)twice": 2 * i}, "float64", before=before, i=i, x=x)


def test_subnormal_floats_are_kept(context):
    x = np.array([1e-38, 1e-44], "float32")
    check(context, {"x / 4": x / 4, "x + x": x + x, "sqrtf(x)": np.sqrt(x)}, "float32", x=x)


def test_math_functions_have_both_spellings(context):
    x, y = np.array([0.3, 0.75], "float32"), np.array([1.7, 2.5], "float32")
    plain = "acos asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs floor"
    plain += " lgamma log log10 log1p log2 sin sinh sqrt tan tanh trunc"
    expected = {}
    for name in plain.split():
        reference = getattr(math, name, None) or getattr(np, name)
        expected[f"{name}f(x)"] = expected[f"{name}(x)"] = [reference(v) for v in x.tolist()]
    for name in ["atan2", "copysign", "fmod", "hypot", "nextafter", "pow", "remainder"]:
        expected[f"{name}f(y, x)"] = list(map(getattr(math, name), y.tolist(), x.tolist()))
    expected |= {
        "acoshf(y)": np.arccosh(y),
        "sqrtf(2)": 2**0.5,
        "rsqrtf(y) + rsqrt(y)": 2 / np.sqrt(y),
        "exp10f(x)": 10**x,
        "sinpif(x) + cospif(y)": np.sin(np.pi * x) + np.cos(np.pi * y),
        "tgammaf(y)": [math.gamma(v) for v in y],
        "fmaxf(x, 0.5) + fminf(x, 0) + fdimf(y, 2)": [0.5, 1.25],
        "fmaf(x, y, 1) + mad(x, y, 1.0f)": 2 * (x * y + 1),
        "roundf(y) + rintf(y) + nearbyintf(y) + nearbyint(y)": [8, 9],
        "lroundf(y) + llroundf(y) + lrintf(y) + llrintf(y)": [8, 10],
        "lround(y) + llround(y) + lrint(y) + llrint(y)": [8, 10],
        "ldexpf(x, 3) + scalbnf(x, 1) + scalbn(x, 2)": 14 * x,
        "ilogbf(y) + logbf(y)": [0, 2],
        "(a = frexpf(y, &e), a + e)": [1.85, 2.625],
        "(a = modff(y, &b), a - b)": [-0.3, -1.5],
        "remquof(y, 1, &e)": [-0.3, 0.5],
        "(sincosf(x, &a, &b), a - b)": np.sin(x) - np.cos(x),
        "(a = sincos(x, &b), a - b)": np.sin(x) - np.cos(x),
        "fdividef(x, y)": x / y,
        "__saturatef(y) + __saturatef(x) + __saturatef(NAN)": 1 + x,
        "__float2int_rn(y) + __float2int_rz(-y) + 10 * __float2int_rd(-y)": [-19, -30],
        "__float2int_ru(y) + (__float2int_rz(y * 1e10f) == INT_MAX)": [3, 4],
        "mix(x, y, 0.25f)": x + (y - x) / 4,
        "step(0.5f, x)": [0, 1],
        "smoothstep(0.0f, 1.0f, x)": x * x * (3 - 2 * x),
        "sign(x - 0.5f) + sign(x * NAN)": [-1, 1],
        "degrees(x) + radians(y)": np.degrees(x) + np.radians(y),
        "pown(-y, 3) + powr(y, x)": -(y**3) + y**x,
    }
    check(context, expected, "float32", 3e-6, "float a, b; int e;\n", x=x, y=y)


def test_hasty_functions_have_both_spellings(context):
    x = np.array([0.3, 0.75], "float32")
    expected = {"exp10": 10**x} | {
        name: getattr(np, name)(x) for name in ["cos", "exp", "log", "log10", "log2", "sin", "tan"]
    }
    expected = {f"__{name}f(x) + native_{name}(x)": 2 * value for name, value in expected.items()}
    expected |= {
        "__powf(x, x) + native_powr(x, x)": 2 * x**x,
        "__fdividef(1, x) + native_divide(1.0f, x) + native_recip(x)": 3 / x,
        "native_exp2(x) + native_sqrt(x) + native_rsqrt(x)": 2**x + x**0.5 + x**-0.5,
        "(__sincosf(x, &a, &b), a - b)": np.sin(x) - np.cos(x),
    }
    check(context, expected, "float32", 1e-3, "float a, b;\n", x=x)


def test_vectors_have_constructors_arithmetic_and_functions(context):
    x = np.array([1.5, -4], "float32")
    before = """float4 v = make_float4(x, 2, 3, 4), u = v; u += v; u *= 0.5f; u -= 1;
        float3 p = make_float3(x, 0, 2); int2 i = make_int2(x, -7); ga_ubyte4 c;
        c = make_uchar4(200, 1, 2, 3); float three[6] = {0, 1, 2, 3, 4, 5};
        vstore3(vload3(1, three) * x, 0, three);"""
    expected = {
        "(v + v * 2.0f).x": 3 * x,
        "(1 / v - v).y": -1.5,
        "(-u).x": 1 - x,
        "(i % 4).y + (i << 33).x": -3 + 2 * np.trunc(x),
        "((~i & 15) | (i ^ i)).y": 6,
        "(c + c).x": 144,
        "abs(i).y - 10 + abs(v).x": abs(x) - 3,
        "min(v, 2.5f).w + max(v, u).x + clamp(i, -1, 1).y": x + 1.5,
        "sqrt(v).w + fmax(v, 0.0f).x + fma(v, v, v).y + pow(v, v).y": 12 + np.maximum(x, 0),
        "mix(v, u, 0.5f).z": 2.5,
        "dot(v, v)": x * x + 29,
        "length(p)": np.hypot(x, 2),
        "length(p * 1e30f) / 1e30f": np.hypot(x, 2),
        "distance(v, u)": 2,
        "normalize(p).z + normalize(p * 0).z": 2 / np.hypot(x, 2),
        "cross(p, make_float3(0, 1, 0)).z + cross(v, u).w": x,
        "convert_float2(i).y + convert_int4(v).x": np.trunc(x) - 7,
        "three[2] + three[3]": 5 * x + 3,
        "popcount(i).y + ctz(make_int2(8, 0)).x": 33,
        "(make_longlong2(1, 2) << 40).y": 2.0**41,
        "sizeof(ga_float4) + sizeof(ga_long2) + sizeof(ushort2)": 36,
    }
    check(context, expected, "float32", 1e-6, before, x=x)


def test_bits_are_counted_in_the_width_of_their_type(context):
    values = [0, 1, 0x80, 0xF0F0_0000, 0x8000_0000_0000_0100, 2**64 - 1]

    def each(function, bits):
        return [function(value % 2**bits, bits) for value in values]

    def leading(v, bits):
        return bits - v.bit_length()

    def ones(v, _):
        return v.bit_count()

    def trailing(v, bits):
        return (v & -v).bit_length() - 1 if v else bits

    def high(v, bits):
        return v * v >> bits

    def signed_high(v, bits):
        return (v - (v >> bits - 1 << bits)) ** 2 >> bits

    expected = {}
    for bits in (8, 16, 32, 64):
        for name in (f"int{bits}_t", f"uint{bits}_t"):
            expected[f"clz(({name})w)"] = each(leading, bits)
            expected[f"ctz(({name})w)"] = each(trailing, bits)
            expected[f"popcount(({name})w)"] = each(ones, bits)
        v = f"(uint{bits}_t)w"
        expected[f"mul_hi({v}, {v})"] = each(high, bits)
        expected[f"mul_hi((int{bits}_t)w, (int{bits}_t)w)"] = each(signed_high, bits)
        turned = each(lambda v, bits: (v << 3 | v >> bits - 3) % 2**bits, bits)
        expected[f"rotate({v}, (uint{bits}_t)3)"] = turned
    for bits, ll, wide in ((32, "", ""), (64, "ll", "64")):
        expected[f"__clz{ll}(w)"] = each(leading, bits)
        expected[f"__popc{ll}(w)"] = each(ones, bits)
        expected[f"__ffs{ll}(w)"] = each(lambda v, _: (v & -v).bit_length(), bits)
        expected[f"__brev{ll}(w)"] = each(lambda v, bits: int(f"{v:0{bits}b}"[::-1], 2), bits)
        expected[f"__umul{wide}hi(w, w)"] = each(high, bits)
        expected[f"__mul{wide}hi(w, w)"] = each(signed_high, bits)
    expected["mad24(mul24((int)(w & 255), 3), 2, 1)"] = each(lambda v, _: 6 * v + 1, 8)
    expected["__float_as_uint(__uint_as_float(0x40000000) + as_float(0x40000000))"] = [0x40800000]
    expected["__float_as_int(__int_as_float(0x3f800000)) + as_int(1.0f) - as_uint(1.0f)"] = [
        0x3F800000
    ]
    expected = {text: np.array(wanted, "uint64") for text, wanted in expected.items()}
    check(context, expected, "uint64", w=np.array(values, "uint64"))


def test_limits_are_those_of_the_types(context):
    names = {"SCHAR": 8, "CHAR": 8, "SHRT": 16, "INT": 32, "LONG": 64, "LLONG": 64}
    expected = {"CHAR_BIT": 8, "~SIZE_MAX + i": 0, "FLT_MANT_DIG": 24, "1 / FLT_EPSILON": 2**23}
    for name, bits in (names | {f"INT{bits}": bits for bits in (8, 16, 32, 64)}).items():
        expected |= {f"{name}_MIN": -(2 ** (bits - 1)), f"{name}_MAX": 2 ** (bits - 1) - 1}
        if name != "SCHAR":
            expected[f"U{name}_MAX >> 1"] = 2 ** (bits - 1) - 1
    expected |= {"as_int(FLT_MAX)": 0x7F7FFFFF, "as_int(FLT_MIN)": 0x800000}
    expected["sizeof(uchar) + sizeof(ushort) + sizeof(uint) + sizeof(ulong)"] = 15
    expected["sizeof(intptr_t) + sizeof(uintptr_t)"] = 16
    check(context, expected, "int64", i=np.zeros(1, "int32"))


def test_parameters_of_fixed_width_and_constant_memory(context):
    source = """CONSTANT_MEM float weights[] = {1, 10, 100};
    WITHIN_KERNEL float last(CONSTANT_MEM_ARG const float *table) { return table[2]; }
    KERNEL void k(GLOBAL_MEM int64_t *out, uint8_t i, CONSTANT_MEM_ARG const int16_t *more) {
      *out = weights[i] + last(weights) + more[1];
    }"""
    out = np.zeros(1, "int64")
    build(context, INCLUDE + source)["k"](out, 1, np.array([0, -3], "int16"), grid=1, block=1)
    assert out[0] == 107


ATOMICS = {
    "add": ("Add", np.add),
    "sub": ("Sub", np.subtract),
    "min": ("Min", np.minimum),
    "max": ("Max", np.maximum),
    "and": ("And", np.bitwise_and),
    "or": ("Or", np.bitwise_or),
    "xor": ("Xor", np.bitwise_xor),
}
LETTERS = dict(zip(C_TYPES, "iIlLfd", strict=True))


@pytest.mark.parametrize("dtype", C_TYPES)
def test_every_atomic_in_every_spelling(context, dtype, doubles):
    """Each gives back the old value when alone, and loses no thread's part in a crowd."""
    letter, is_real = LETTERS[dtype], dtype[0] == "f"
    rng = np.random.default_rng(1)
    values = rng.integers(-99, 99, 64) if is_real else rng.integers(-(2**63), 2**63, 64)
    values = values.astype(dtype)
    calls = []
    for name, (cuda, function) in ATOMICS.items():
        if not (is_real and function.__name__.startswith("bitwise")):
            spellings = [f"atom_{name}_{letter}@", f"atomic{cuda}"]
            spellings += [f"atomic_{name}"] * (letter in "iI")
            calls += [(f"{spelling}(#, v)", function) for spelling in spellings]
    crowded = len(calls)
    swaps = [f"atom_cmpxchg_{letter}@", "atomicCAS"] + ["atomic_cmpxchg"] * (letter in "iI")
    calls += [(f"{name}(#, first, v)", lambda _, v: v) for name in swaps]
    calls += [(f"{name}(#, v, v)", lambda old, _: old) for name in swaps]
    calls += [("atomicExch(#, v)", lambda _, v: v)]
    if letter == "I":
        calls += [("atomic_inc(#)", lambda old, _: old + 1), ("atomicInc(#, 7)", lambda *_: 0)]
        calls += [("atomic_dec(#)", lambda old, _: old - 1), ("atomicDec(#, 7)", lambda *_: 7)]
        calls += [("atomic_xchg(#, v)", lambda _, v: v)]
    n, body = len(calls), ""
    for i, (call, _) in enumerate(calls):
        for place, cell, seen in (("g", f"cells + {i}", i), ("l", f"own + {i}", n + i)):
            body += f"seen = {call.replace('@', place).replace('#', cell)};"
            body += f" if (LID_0 == 0) old[{seen}] = seen;\n"
    source = f"""
    KERNEL void k(GLOBAL_MEM T *cells, GLOBAL_MEM T *old, GLOBAL_MEM const T *values) {{
      LOCAL_MEM T own[{n}];
      T first = values[0], v = values[LID_0 + 1], seen;
      if (LID_0 == 0) for (int i = 0; i < {n}; i++) own[i] = first;
      local_barrier();
      {body}
      local_barrier();
      if (LID_0 == 0) for (int i = 0; i < {n}; i++) cells[{n} + i] = own[i];
    }}"""
    kernel = build(context, INCLUDE + source, defines={"T": C_TYPES[dtype]})["k"]
    cells, old = np.full((2, n), values[0]), np.zeros((2, n), dtype)
    kernel(cells, old, values, grid=1, block=1)
    assert (old == values[0]).all()
    for (call, function), got in zip(calls, cells.T, strict=True):
        assert (got == function(values[:1], values[1:2])).all(), call
    cells[:] = values[0]
    kernel(cells, old, values, grid=1, block=32)
    for (call, function), got in zip(calls[:crowded], cells.T, strict=False):
        assert (got == function.reduce(values[:33], dtype=dtype)).all(), call


BLOCK_SUM = """KERNEL void k(GLOBAL_MEM float *x, GLOBAL_MEM ga_long *counts) {
  LOCAL_MEM float slots[SLOTS];
  LOCAL_MEM ga_long whole_slots[GA_SUM_SLOTS];
  ga_size i = (GID_0 * LDIM_1 + LID_1) * LDIM_0 + LID_0;
  float before = ga_block_sum(1.0f, slots);
  x[i] = ga_block_sum(x[i], slots);
  counts[i] = ga_block_sum((ga_long)before << 32, whole_slots);
}"""


def test_a_block_sum_has_the_same_bits_on_every_device(context):
    kernel = build(context, INCLUDE + BLOCK_SUM, defines={"SLOTS": "GA_SUM_SLOTS"})["k"]
    for block in ((1, 1), (7, 3), (32, 1), (100, 1), (256, 1), (100, 7)):
        size = math.prod(block)
        if size > kernel.attributes["max_threads_per_block"]:
            continue
        x = np.random.default_rng(size).normal(size=(2, size)).astype("float32")
        sums = np.pad(x, ((0, 0), (0, -size % 256)))
        for width in (256, 16, 1):
            sums = sums.reshape(2, -1, width).cumsum(axis=1)[:, -1]
        counts = np.zeros(x.shape, "int64")
        kernel(x, counts, grid=(2, 1), block=block)
        assert (x == sums).all(), block
        assert (counts == size * size << 32).all(), block


def test_a_block_sum_refuses_too_few_slots(context):
    with pytest.raises(ga.CompileError):
        ga.Program(INCLUDE + BLOCK_SUM, context=context, defines={"SLOTS": 32}).wait()


# Each gives 42, by a meaning of its own where it has one.
OWN_NAMES = {
    "#define sqrtf(x) (x + 1)": "sqrtf(41)",
    "#define min(a, b) (a + b)": "min(40, 2)",
    "#ifndef INT32_MAX\n#define INT32_MAX 42\n#endif": "INT32_MAX",
    "#define length 42": "length",
    "typedef int uint16_t, *intptr_pair;": "(uint16_t)-42 < 0 ? 42 : 0",
    "typedef struct { int n; } ga_float2;": "38 + sizeof(ga_float2)",
    "enum { UINT8_MAX = 42 };": "UINT8_MAX",
    "WITHIN_KERNEL int atom_max_ig(int a) { return a; }": "atom_max_ig(42)",
    "WITHIN_KERNEL int ga_block_sum(int a) { return a; }": "ga_block_sum(42)",
    "#ifdef __OPENCL_VERSION__\nfloat fdividef(float a, float b) { return a + b; }\n"
    "#else\nWITHIN_KERNEL float clamp(float a, float b, float c) { return a + b + c; }\n"
    "#define fdividef(a, b) clamp(a, b, 0)\n#endif": "fdividef(40, 2)",
}


def own_names(definitions, use):
    stores = "".join(f"out[{i}] = {text};\n" for i, text in enumerate(use))
    return definitions + f"\nKERNEL void k(GLOBAL_MEM int *out) {{\n{stores}}}"


@pytest.mark.parametrize("place", ["before", "after", "header"])
def test_a_source_keeps_its_own_names_and_gets_the_others(context, place):
    text = "\n".join(OWN_NAMES) + "\n"
    start = {
        "before": text.replace("WITHIN_KERNEL", "DEVICE") + INCLUDE,
        "after": INCLUDE + text,
        "header": INCLUDE + '#include "own.h"',
    }[place]
    device = "#ifdef __CUDACC__\n#define DEVICE __device__\n#else\n#define DEVICE\n#endif\n"
    others = ["max(42, (uint8_t)3)", "abs(-2) - 5 < 0 ? 42 : 0", "fabsf(-42) * dot(1.0f, 1.0f)"]
    uses = [*OWN_NAMES.values(), *others]
    out = np.zeros(len(uses), "int32")
    program = build(context, own_names(device + start, uses), headers={"own.h": text})
    program["k"](out, grid=1, block=1)
    assert dict(zip(uses, out.tolist(), strict=True)) == dict.fromkeys(uses, 42)


@pytest.mark.parametrize(
    ("definitions", "use"),
    [
        ("#define TYPE(name) typedef int name;\nTYPE(uint8_t)", "(uint8_t)298 - 256"),
        (
            "#define F(name, x) name##f(x)\n#define V(T, n) make_##T##n",
            "F(fabs, V(int, 2)(1, -42).y)",
        ),
    ],
    ids=["defined", "used"],
)
def test_names_that_only_a_macro_spells_out(context, definitions, use):
    out = np.zeros(1, "int32")
    build(context, own_names(INCLUDE + definitions, [use]))["k"](out, grid=1, block=1)
    assert out[0] == 42


@pytest.mark.parametrize("is_first", [True, False])
def test_cuda_keeps_its_standard_headers_and_its_own_operators(is_first):
    headers = "".join(f"#include <{name}>\n" for name in ["cstdint", "climits", "cfloat", "cmath"])
    headers += "#include <algorithm>\n#include <limits>\n#include <cuda_fp16.h>\n"
    source = headers + INCLUDE if is_first else INCLUDE + headers
    source += """using namespace std;
    __device__ float4 operator+(float4 a, float4) { return a; }
    KERNEL void k(float4 *v, uint64_t *w, int64_t *s, __half *h, size_t *count) {
      v[0] = v[1] + v[2] * FLT_MAX;
      *w = std::numeric_limits<uint32_t>::max() + min(*w, 3) + INT_MAX + UINT64_MAX + abs(*s);
      atomicAdd(h, *h);
      atomicAdd(count, 1);
    }"""
    program = ga.Program(source, target="sm_90")
    assert list(program.signatures) == ["k"]
    assert "warning" not in program.log


def test_an_error_is_the_sources_own_and_not_that_of_a_bare_dialect(context):
    source = INCLUDE + "KERNEL void k(GLOBAL_MEM uint32_t *x) {\n*x = clamp(missing, 0, 1); }"
    with pytest.raises(ga.CompileError) as caught:
        ga.Program(source, context=context).wait()
    assert re.search(r"3.*missing", str(caught.value))
