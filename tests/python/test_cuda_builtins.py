"""CUDA's built-ins. On a GPU these tests check the expected values, and elsewhere our headers."""

import ctypes
import ctypes.util
import math
from fractions import Fraction
from statistics import NormalDist

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray as ga

C_TYPES = {"f4": "float", "f8": "double", "i4": "int", "u4": "unsigned", "i8": "long long"}
C_TYPES |= {"u8": "unsigned long long", "u2": "unsigned short"}
LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
GROUPS = """#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
"""

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture
def evaluate(context):
    """Gives each expression's value in each thread i of one block. Its operands are a, b and c."""

    def run(expressions, dtype, *operands, start="", block=None):
        count = len(operands[0])
        types = [C_TYPES[operand.dtype.str[1:]] for operand in operands]
        named = list(zip(types, "abc", strict=False))
        source = "\n".join(
            [
                f"{start}\n__global__ void k({C_TYPES[dtype]} *out",
                *(f", const {kind} *{name}s" for kind, name in named),
                ") { const int i = threadIdx.x + blockDim.x * threadIdx.y;",
                *(f"const {kind} {name} = {name}s[i];" for kind, name in named),
                *(f"out[{n * count} + i] = {text};" for n, text in enumerate(expressions)),
                "}",
            ]
        )
        out = np.zeros((len(expressions), count), dtype)
        ga.Kernel(source, "k", context=context)(out, *operands, grid=1, block=block or count)
        return dict(zip(expressions, out, strict=True))

    return run


def assert_each_equal(found, expected):
    for text, values in found.items():
        assert_array_equal(values, np.asarray(expected[text]).astype(values.dtype), text)


def in_c(name, *operands):
    function = getattr(LIBM, name)
    function.restype = ctypes.c_double
    as_c = lambda x: int(x) if isinstance(x, int | np.integer) else ctypes.c_double(x)  # noqa: E731
    return np.array([function(*map(as_c, row)) for row in np.broadcast(*operands)])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_math_functions(evaluate, dtype):
    rng = np.random.default_rng(1)
    a, b, c = (rng.uniform(*span, 64).astype(dtype) for span in [(-9, 9), (0.1, 60), (-1, 1)])
    x, y, z = a.astype("f8"), b.astype("f8"), c.astype("f8")
    quantile = np.vectorize(NormalDist().inv_cdf)
    turns = np.linspace(0, np.pi, 64, endpoint=False)[:, None] + np.pi / 128
    plain = {
        "a": "asinh atan cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor j0 j1 logb "
        "nearbyint rint round sin sinh tan tanh tgamma trunc",
        "b": "lgamma log log10 log1p log2 sqrt y0 y1 j0 j1",
        "c": "acos asin atanh",
        "a, b": "atan2 copysign fdim fmax fmin fmod hypot remainder",
        "b, a": "pow",
    }
    expected = {
        f"{name}@({names})": in_c(name, *eval(f"[{names}]", {"a": x, "b": y, "c": z}))
        for names, functions in plain.items()
        for name in functions.split()
    } | {
        "jn@(7, b)": in_c("jn", 7, y),
        "jn@(40, b)": in_c("jn", 40, y),
        "yn@(3, b)": in_c("yn", 3, y),
        "cyl_bessel_i0@(a)": np.i0(x),
        "cyl_bessel_i1@(a)": (np.exp(x * np.cos(turns)) * np.cos(turns)).mean(0),
        "rsqrt@(b)": y**-0.5,
        "rcbrt@(a)": 1 / np.cbrt(x),
        "rhypot@(a, b)": 1 / np.hypot(x, y),
        "norm3d@(a, b, c)": np.sqrt(x * x + y * y + z * z),
        "sinpi@(a)": np.sin(np.pi * x),
        "cospi@(a)": np.cos(np.pi * x),
        "erfinv@(c)": quantile((z + 1) / 2) / math.sqrt(2),
        "erfcinv@(b / 64)": -quantile(y / 128) / math.sqrt(2),
        "normcdfinv@(ldexp@(b, -90))": quantile(y / 2.0**90),
        "normcdf@(a)": in_c("erfc", -x / math.sqrt(2)) / 2,
        "erfcx@(b / 4)": np.exp(y * y / 16) * in_c("erfc", y / 4),
        "ilogb@(a)": in_c("logb", x),
        "llround@(a)": in_c("round", x),
        "(frexp@(a, &n), n)": np.frexp(x)[1],
        "frexp@(a, &n)": np.frexp(x)[0],
        "modf@(a, &whole)": np.modf(x)[0],
        "(remquo@(b, a, &n), n % 8)": np.fmod(np.rint(y / x), 8),
        "max(a, b) + min(a, 0.5)": np.maximum(x, y) + np.minimum(x, 0.5),
    }
    expected = {text.replace("@", "f" * (dtype == "f4")): row for text, row in expected.items()}
    start = "#define n locals.count\n#define whole locals.part\n#define locals __l[i]\n"
    start += f"struct L {{ int count; {C_TYPES[dtype]} part; }}; __device__ L __l[64];"
    tolerance = 1e-5 if dtype == "f4" else 1e-11
    for text, values in evaluate(expected, dtype, a, b, c, start=start).items():
        has_zeros = text.startswith(("j", "y", "lgamma", "sinpi", "cospi", "max"))
        assert_allclose(values, expected[text], tolerance, tolerance * has_zeros, err_msg=text)


def rounded(exact, mode, dtype):
    """The number of `dtype` for a Fraction, which is within its range."""
    guess = np.float64(exact).astype(dtype)
    with np.errstate(all="ignore"):
        near = [np.nextafter(guess, dtype(end)) for end in (-np.inf, np.inf)] + [guess]
    near = {Fraction(float(x)): x for x in near if np.isfinite(x)}
    low, high = max(x for x in near if x <= exact), min(x for x in near if x >= exact)
    is_odd = lambda x: near[x].view(f"u{guess.itemsize}") % 2  # noqa: E731
    nearest = min(low, high, key=lambda x: (abs(x - exact), is_odd(x)))
    return near[{"rd": low, "ru": high, "rz": min(low, high, key=abs), "rn": nearest}[mode]]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_named_roundings(evaluate, dtype):
    rng, kind = np.random.default_rng(2), np.dtype(dtype).type
    a, b = (rng.standard_normal((2, 32)) * 2.0 ** rng.integers(-30, 30, (2, 32))).astype(dtype)
    a[:3], b[:3] = [1, 3, np.finfo(dtype).tiny], [2, -3, 0.3]
    c = rng.integers(-(2**62), 2**62, 32)
    letter, name, fma = ("f", "float", "fmaf") if dtype == "f4" else ("d", "double", "fma")
    exact = {
        f"__{letter}add_@(a, b)": lambda x, y, _: x + y,
        f"__{letter}sub_@(a, b)": lambda x, y, _: x - y,
        f"__{letter}mul_@(a, b)": lambda x, y, _: x * y,
        f"__{letter}div_@(a, b)": lambda x, y, _: x / y,
        f"__{letter}rcp_@(b)": lambda _, y, __: 1 / y,
        f"__{letter}sqrt_@(fabs(b))": lambda _, y, __: Fraction(
            math.isqrt(int(abs(y) * 4**200)), 2**200
        ),
        f"__{fma}_@(a, b, b)": lambda x, y, _: x * y + y,
        f"__ll2{name}_@(c)": lambda _, __, n: n,
    }
    rows = [[Fraction(x.item()) for x in row] for row in zip(a, b, c, strict=True)]
    expected = {}
    for mode, whole in {"rn": np.rint, "rz": np.trunc, "ru": np.ceil, "rd": np.floor}.items():
        for text, function in exact.items():
            expected[text.replace("@", mode)] = [rounded(function(*r), mode, kind) for r in rows]
        expected[f"__{name}2int_{mode}(a * 64)"] = whole(a * 64.0).clip(-(2**31), 2**31 - 1)
        expected[f"__{name}2uint_{mode}(a)"] = whole(a).clip(0, 2**32 - 1)
    assert_each_equal(evaluate(expected, dtype, a, b, c), expected)


def test_integer_intrinsics(evaluate):
    a, b, c = np.random.default_rng(3).integers(0, 2**32, (3, 32), "u4")
    a[:3], c[3:9] = [0, 2**31, 2**32 - 1], [0, 1, 31, 32, 33, 64]
    signed = lambda x, bits=32: (x + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)  # noqa: E731
    wide = "((unsigned long long)a << 32 | b), ((unsigned long long)b << 32 | c)"
    functions = {
        "__popc(a)": lambda x, y, z: x.bit_count(),
        "__clz(a)": lambda x, y, z: 32 - x.bit_length(),
        "__clzll(a)": lambda x, y, z: 64 - x.bit_length(),
        "__ffs(a)": lambda x, y, z: (x & -x).bit_length(),
        "__brev(a)": lambda x, y, z: int(f"{x:032b}"[::-1], 2),
        "__fns(b, 4, 2)": lambda x, y, z: [n for n in range(4, 32) if y >> n & 1][1],
        "__umulhi(a, b)": lambda x, y, z: x * y >> 32,
        "__mulhi(a, b)": lambda x, y, z: signed(x) * signed(y) >> 32,
        "__umul24(a, b)": lambda x, y, z: (x % 2**24) * (y % 2**24),
        "__mul24(a, b)": lambda x, y, z: signed(x, 24) * signed(y, 24),
        f"__umul64hi({wide})": lambda x, y, z: (x << 32 | y) * (y << 32 | z) >> 64,
        f"__mul64hi({wide}) >> 20": lambda x, y, z: (
            signed(x << 32 | y, 64) * signed(y << 32 | z, 64) >> 84
        ),
        "__rhadd(a, b)": lambda x, y, z: signed(x) + signed(y) + 1 >> 1,
        "__sad(a, b, c)": lambda x, y, z: abs(signed(x) - signed(y)) + z,
        "__funnelshift_l(a, b, c)": lambda x, y, z: (y << 32 | x) << z % 32 >> 32,
        "__funnelshift_rc(a, b, c)": lambda x, y, z: (y << 32 | x) >> min(z, 32),
        "__byte_perm(a, b, 0x0752)": lambda x, y, z: int.from_bytes(
            [(y << 32 | x) >> 8 * n & 255 for n in (0, 7, 5, 2)], "big"
        ),
        "min((int)a, b)": lambda x, y, z: min(x, y),
    }
    rows = list(zip(a.tolist(), b.tolist(), c.tolist(), strict=True))
    expected = {text: [f(*row) % 2**32 for row in rows] for text, f in functions.items()}
    for dtype, count, letter in ("i1", 4, "s"), ("u1", 4, "u"), ("i2", 2, "s"), ("u2", 2, "u"):
        x, y, limits = a.view(dtype).astype(int), b.view(dtype).astype(int), np.iinfo(dtype)
        for name, parts in {
            f"add{letter}s": (x + y).clip(limits.min, limits.max),
            f"absdiff{letter}": abs(x - y),
            f"avg{letter}": np.sign(x + y) * ((abs(x + y) + 1) // 2),
            f"max{letter}": np.maximum(x, y),
            f"cmplt{letter}": -1 * (x < y),
            f"setge{letter}": x >= y,
        }.items():
            expected[f"__v{name}{count}(a, b)"] = parts.astype(dtype).view("u4")
        expected[f"__vsad{letter}{count}(a, b)"] = abs(x - y).reshape(32, count).sum(1)
    expected["__dp4a((int)a, (int)b, 5)"] = (a.view("i1") * 1.0 * b.view("i1")).reshape(32, 4)
    expected["__dp4a((int)a, (int)b, 5)"] = (
        expected["__dp4a((int)a, (int)b, 5)"].sum(1).astype(int) + 5
    )
    assert_each_equal(evaluate(expected, "u4", a, b, c), expected)


@pytest.mark.parametrize(
    ("name", "header", "kind"),
    [("half", "fp16", np.float16), ("bfloat16", "bf16", ml_dtypes.bfloat16)],
)
def test_floats_of_16_bits(evaluate, name, header, kind):
    a, b, c = (np.random.default_rng(4).standard_normal((3, 64)) * 9).astype("f4")
    x, y, z = (operand.astype(kind).astype("f8") for operand in (a, b, c))
    start = f"#include <cuda_{header}.h>\n#define PAIR(x, y) __floats2{name}2_rn(x, y)\n"
    start += "".join(f"#define {n.upper()} __float2{name}({n})\n" for n in "abc")
    exact = {
        "A + B": x + y,
        "__hmul(A, B)": x * y,
        "A / B": x / y,
        "-A": -x,
        "__hmax(A, B)": np.maximum(x, y),
        "__hadd_sat(A, B)": (x + y).clip(0, 1),
        "__hfma(A, B, C)": x * y + z,
        "__hfma_relu(A, B, C)": np.maximum(x * y + z, 0),
        "hfloor(A)": np.floor(x),
        "(PAIR(a, b) * PAIR(c, a)).y": y * x,
        "__lowhigh2highlow(PAIR(a, b)).x": y,
        "__hlt2(PAIR(a, b), PAIR(c, c)).y": y < z,
        "__shfl_xor_sync(~0u, PAIR(a, b), 1).y": y[np.arange(64) ^ 1],
        f"__int2{name}_rn(i * 997)": np.arange(64) * 997,
        f"__{name}2int_rd(A)": np.floor(x),
        "A > B": x > y,
    }
    as_kind = lambda values: [rounded(Fraction(float(v)), "rn", kind) for v in values]  # noqa: E731
    expected = {f"float({text})": as_kind(values) for text, values in exact.items()}
    for mode in "rz", "ru", "rd":
        nearby = [rounded(Fraction(v.item()), mode, kind) for v in a]
        expected[f"float(__float2{name}_{mode}(a))"] = nearby
    # A float would round this down to a tie, and the tie then to even.
    above_tie = 1 + float(ml_dtypes.finfo(kind).eps) / 2 + 2.0**-40
    expected[f"float(__double2{name}({above_tie!r} + 0 * a))"] = as_kind([above_tie] * 64)
    assert_each_equal(evaluate(expected, "f4", a, b, c, start=start), expected)


def test_warp_functions(evaluate):
    a = np.random.default_rng(5).integers(-3, 4, 64)
    i = np.arange(64)
    lane, warps = i % 32, a.reshape(2, 32).repeat(32, 0)
    bits = lambda flags: flags @ (1 << np.arange(32))  # noqa: E731
    odd, tile = lane % 2 == 1, np.arange(32) // 8 == lane[:, None] // 8
    thirds = np.arange(32) % 3 == lane[:, None] % 3
    before = np.arange(32) < lane[:, None]
    start = GROUPS + (
        "#define TILE cg::tiled_partition<8>(cg::this_thread_block())\n"
        "#define WARP cg::tiled_partition<32>(cg::this_thread_block())\n"
        "#define THIRD cg::labeled_partition(WARP, i % 32 % 3)\n"
    )
    expected = {
        "__shfl_sync(~0u, a << 40, 11, 8)": a[i // 8 * 8 + 3] << 40,
        "__shfl_up_sync(~0u, (double)a, 3)": a[np.where(lane >= 3, i - 3, i)],
        "__shfl_down_sync(~0u, (float)a, 3, 16)": a[np.where(i % 16 < 13, i + 3, i)],
        "__shfl_xor_sync(~0u, a, 9, 8)": a[np.where(i & 8, i ^ 9, i)],
        "__ballot_sync(~0u, a > 0)": bits(warps > 0),
        "i % 2 ? __ballot_sync(0xaaaaaaaa, a > 0) : 0": bits((warps > 0) & odd[:32]) * odd,
        "__all_sync(~0u, i < 40) + 2 * __any_sync(~0u, i == 40)": np.where(i < 32, 1, 2),
        "__match_any_sync(~0u, a)": bits(warps == a[:, None]),
        "__reduce_min_sync(~0u, (int)a)": warps.min(1),
        "i % 2 ? __reduce_add_sync(0xaaaaaaaa, (int)a) : 0": warps[:, 1::2].sum(1) * odd,
        "__syncthreads_count(a > 0)": [(a > 0).sum()] * 64,
        "__syncthreads_and(i < 63) + 2 * __syncthreads_or(i == 63)": [2] * 64,
        "TILE.meta_group_rank() * 100 + TILE.thread_rank()": i // 8 * 100 + i % 8,
        "TILE.ballot(a > 0)": bits((warps > 0) & tile) >> lane // 8 * 8,
        "TILE.shfl_down(a, 2)": a[np.where(i % 8 < 6, i + 2, i)],
        "cg::reduce(TILE, a, cg::plus<long long>())": (warps * tile).sum(1),
        "cg::reduce(WARP, (float)a, cg::greater<float>())": warps.max(1),
        "cg::exclusive_scan(TILE, a)": (warps * tile * before).sum(1),
        "cg::tiled_partition(cg::this_thread_block(), 4).thread_rank()": i % 4,
        "cg::binary_partition(WARP, a > 0).size()": ((warps > 0) == (a > 0)[:, None]).sum(1),
        "THIRD.thread_rank()": lane // 3,
        "THIRD.shfl(a, 1)": a[i - lane + lane % 3 + 3],
        "cg::reduce(THIRD, a, cg::plus<long long>())": (warps * thirds).sum(1),
    }
    assert_each_equal(evaluate(expected, "i8", a, start=start, block=(16, 4)), expected)


ATOMICS = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
__global__ void k(int *n, unsigned *u, unsigned long long *w, double *d, float *f, half *h,
                  __nv_bfloat162 *pair) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(n, i), atomicSub(n + 1, i), atomicMin(n + 2, -i), atomicMax_system(n + 3, i);
  atomicAdd(n + 5, atomicExch(n + 4, i) - i);
  atomicInc(u, 9), atomicDec(u + 1, 9), atomicOr(u + 2, 1 << i % 7), atomicXor(u + 3, i * i);
  atomicAdd(u + 5, atomicCAS(u + 4, 0, 7) == 0);
  atomicAdd(w, 1ull << 40), atomicMax(w + 1, (unsigned long long)i << 40);
  atomicAdd(d, i / 4.0), atomicAdd(f, i / 4.f);
  atomicAdd(h + i % 3, half(1.f)), atomicAdd(pair, __floats2bfloat162_rn(1, 2));
}"""


def test_atomics(context, evaluate):
    i = np.arange(128)
    sizes = {"i4": 6, "u4": 6, "u8": 2, "f8": 1, "f4": 1, "f2": 4, ml_dtypes.bfloat16: 2}
    n, u, w, d, f, h, pair = arrays = [np.zeros(size, dtype) for dtype, size in sizes.items()]
    ga.Kernel(ATOMICS, "k", context=context)(*arrays, grid=4, block=32)
    assert n[:4].tolist() == [i.sum(), -i.sum(), -127, 127] and n[4] == -n[5]
    assert u.tolist() == [8, 2, 127, np.bitwise_xor.reduce(i * i), 7, 1]
    assert w.tolist() == [128 << 40, 127 << 40] and d[0] == f[0] == i.sum() / 4
    assert h.tolist() == [43, 43, 42, 0] and pair.tolist() == [128, 256]


def test_the_standard_library(evaluate):
    a, b = np.random.default_rng(6).standard_normal((2, 8))
    start = "".join(f"#include <{name}>\n" for name in ["array", "complex", "limits", "tuple"])
    start += "#include <cuComplex.h>\nusing Z = std::complex<double>;"
    z = a + 1j * b
    expected = {
        "(Z(a, b) * Z(a, b) / Z(b, 2)).imag()": (z * z / (b + 2j)).imag,
        "std::abs(std::exp(Z(a, b)))": np.exp(a),
        "cuCreal(cuCdiv(make_cuDoubleComplex(1, 0), make_cuDoubleComplex(a, b)))": (1 / z).real,
        "std::get<1>(std::make_tuple(a, b))": b,
        "(std::array<double, 2>{a, b})[i % 2]": np.where(np.arange(8) % 2, b, a),
        "std::numeric_limits<float>::epsilon()": 2.0**-23,
    }
    for text, values in evaluate(expected, "f8", a, b, start=start).items():
        assert_allclose(values, expected[text], 1e-13, err_msg=text)
