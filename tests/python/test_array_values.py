"""The types and values of casts, ufuncs and reductions, against NumPy."""

import itertools
import operator
from fractions import Fraction

import numpy as np
import pytest

import gpuarray as ga
from gpuarray._arrays.calls import result_dtype
from gpuarray._capi.library import lib
from oracle import DTYPES, THOROUGH, agree, assert_same, both, edge_values, sample

BINARY = [
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and_",
    "or_",
    "xor",
    "lshift",
    "rshift",
]
COMPARISONS = ["eq", "ne", "lt", "le", "gt", "ge"]
ROUNDED = [
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "cbrt",
    "cos",
    "cosh",
    "deg2rad",
    "divide",
    "exp",
    "exp2",
    "expm1",
    "hypot",
    "log",
    "log10",
    "log1p",
    "log2",
    "logaddexp",
    "power",
    "rad2deg",
    "reciprocal",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
]


def in_range(values, dtype):
    """NumPy's cast of a real number that an integer cannot hold depends on the processor."""
    if values.dtype.kind not in "fc" or dtype.kind not in "iu":
        return values
    real, limits = values.real.astype("f8"), np.iinfo(dtype)
    return values[(real > limits.min - 1) & (real < limits.max)]


@pytest.mark.parametrize(
    ("source", "target"), sample(itertools.permutations(DTYPES, 2), 6), ids=str
)
def test_cast(context, source, target):
    agree(lambda a: a.astype(target), both(context, in_range(edge_values(source), target)))


def test_double_is_rounded_to_half_once(context):
    halves = np.arange(0x7C00, dtype="u2").view("f2").astype("f8")
    ties = (halves[1:] + halves[:-1]) / 2
    values = np.stack([np.nextafter(ties, 0), ties, np.nextafter(ties, np.inf)])
    agree(lambda a: a.astype("f2"), both(context, values))
    agree(operator.iadd, both(context, np.zeros(values.shape, "f2")), both(context, values))


OPERATIONS = [
    name.decode()
    for name in itertools.takewhile(bool, map(lib.gpuarray_operation_name, itertools.count()))
]
UFUNCS = [name for name in OPERATIONS if isinstance(getattr(np, name, None), np.ufunc)]


def test_each_operation_of_the_library_has_a_function():
    assert {"add", "right_shift"} <= set(OPERATIONS)
    assert [name for name in OPERATIONS if not callable(getattr(ga, name, None))] == []


def answer(function, *args):
    try:
        return function(*args)
    except TypeError:
        return TypeError


@pytest.mark.parametrize("name", UFUNCS)
def test_every_mix_of_types_gives_numpys(name):
    ufunc = getattr(np, name)
    for operands in itertools.product([*DTYPES, 1, 1.0, 1j], repeat=ufunc.nin):
        types = [each if isinstance(each, np.dtype) else type(each) for each in operands]
        if any(isinstance(each, np.dtype) for each in types):
            expected = answer(lambda given: ufunc.resolve_dtypes((*given, None))[-1], types)
            assert answer(result_dtype, name, operands) == expected, operands


def test_any_three_types_meet_where_numpys_do():
    for operands in itertools.combinations_with_replacement([*DTYPES, True, 1, 1.0, 1j], 3):
        assert ga.result_type(*operands) == np.result_type(*operands), operands


def formula_cases():
    for name in [*UFUNCS, "divmod"]:
        ufunc = getattr(np, name)
        yield from (
            (name, dtype)
            for dtype in DTYPES
            if any(np.dtype(loop[0]) == dtype for loop in ufunc.types)
        )


@pytest.mark.parametrize(("name", "dtype"), sample(formula_cases(), 16), ids=str)
def test_ufunc_on_edge_values(context, name, dtype):
    ufunc, values = getattr(np, name), edge_values(dtype)
    operands = [values, values[:, None]][: ufunc.nin]
    if name == "power" and dtype.kind == "i":
        operands[1] = values[values >= 0, None]
    if name == "reciprocal" and dtype.kind in "iu":
        operands = [values[values != 0]]
    if name in ("floor_divide", "divmod") and dtype.kind == "f":
        operands = [each[np.abs(each.ravel()) != np.finfo(dtype).max] for each in operands]
    if name == "expm1" and dtype.kind == "c":
        operands = [values[np.isfinite(values.real)]]
    ulps = 64 if dtype.kind == "c" else 16 if name in ROUNDED else 0
    on_device = getattr(ga, name)
    agree(
        lambda *given: (on_device if isinstance(given[0], ga.Array) else ufunc)(*given),
        *(both(context, each) for each in operands),
        ulps=min(ulps, 1) if dtype == "f2" else ulps,
    )


@pytest.mark.parametrize("name", ["exp", "log", "tanh"])
def test_the_commonest_functions_are_accurate_everywhere(context, name):
    """CPU devices have the library's own, and a GPU's OpenCL may be out by 5 in the last place."""
    spread = np.arange(0, 1 << 32, 16381, "uint64").astype("uint32").view("float32")
    seams = np.float32([0.5**0.5, 0.6, 0.7, 1, 2**0.5, 9.01, 88.72284, -87.33655, -103.972, 1e-30])
    near = (seams.view("int32")[:, None] + np.arange(-200, 200, dtype="int32")).view("float32")
    values = np.concatenate([spread, near.ravel(), edge_values(np.dtype("float32"))])
    got = getattr(ga, name)(ga.asarray(values, context=context)).numpy()
    with np.errstate(all="ignore"):
        exact = getattr(np, name)(values.astype("float64"))
        expected = exact.astype("float32")
    usual = np.isfinite(expected)
    np.testing.assert_array_equal(got[~usual], expected[~usual])
    got, exact, expected = got[usual], exact[usual], expected[usual]
    np.testing.assert_array_equal(np.signbit(got), np.signbit(expected))
    errors = abs(got - exact) / np.spacing(abs(expected))
    assert errors.max() <= (2 if context.device.kind == "cpu" else 5)


@pytest.mark.parametrize("name", ["power", "prod", "mean"])
def test_complex_infinities(context, name):
    values = edge_values(np.dtype("c8"))
    pairs = np.stack(np.broadcast_arrays(values, values[:, None]), axis=-1)
    function = {
        "power": lambda a: a[..., 0] ** a[..., 1],
        "prod": lambda a: a.prod(-1),
        "mean": lambda a: a.mean(-1),
    }[name]
    agree(function, both(context, pairs), ulps=64)


def test_the_complex_expm1_of_an_infinity_is_that_of_exp_less_one(context):
    values = np.array([np.inf, complex(-np.inf, np.inf), complex(np.inf, np.nan), np.nan], "c8")
    found = ga.expm1(ga.asarray(values, context=context)).numpy().view("f4")
    np.testing.assert_array_equal(found, [np.inf, 0, -1, 0, np.inf, np.nan, np.nan, 0])


def test_the_complex_sine_of_an_infinity_has_numpys_sign(context):
    values = np.array([complex(np.inf, -np.inf), complex(np.nan, np.inf)], "c8")
    agree(lambda a: np.sin(a).imag, both(context, values))


def small(dtype):
    return np.array([1, 2, 5, 3]).astype(dtype)


def operator_cases(others):
    names = BINARY + COMPARISONS + [f"i{name.rstrip('_')}" for name in BINARY]
    return itertools.product(names, DTYPES, others)


@pytest.mark.parametrize(
    ("name", "left", "right"), sample(operator_cases(DTYPES), 10)[:: 13 if THOROUGH else 1], ids=str
)
def test_arrays_of_two_types(context, name, left, right):
    agree(
        getattr(operator, name),
        both(context, small(left)),
        both(context, small(right)[::-1]),
        ulps=16,
    )


SCALARS = [
    True,
    2,
    -1,
    300,
    1 << 70,
    0.5,
    3j,
    np.int8(3),
    np.uint64(2),
    np.float32(2),
    np.array(2.0),
]


@pytest.mark.parametrize(
    ("name", "dtype", "scalar"),
    sample(operator_cases(SCALARS), 7)[:: 17 if THOROUGH else 1],
    ids=str,
)
def test_array_and_scalar(context, name, dtype, scalar):
    function = getattr(operator, name)
    agree(lambda a: function(a, scalar), both(context, small(dtype)), ulps=64)
    if not name.startswith("i"):
        agree(lambda a: function(scalar, a), both(context, small(dtype)), ulps=64)


def test_later_numbers_are_checked_as_the_first_was(context):
    for number in (1, 127, 128, -129, 1 << 70):
        agree(lambda a, number=number: a + number, both(context, small("i1")))


def test_integers_are_compared_exactly(context):
    signed, unsigned = (edge_values(np.dtype(code)) for code in ("i8", "u8"))
    agree(operator.lt, both(context, signed), both(context, unsigned[:, None]))
    for values in unsigned, edge_values(np.dtype("i1")):
        for number in (-1, 127, 1 << 32, 1 << 63, 1 << 64, -(1 << 70), 1 << 2000):
            agree(lambda a, number=number: a >= number, both(context, values))


@pytest.mark.parametrize(
    "refused",
    [
        lambda a: a + a[:3],
        lambda a: a + (1 << 40),
        lambda a: a + "1",
        lambda a: a**-1,
        lambda a: operator.iadd(a, 0.5),
        lambda a: operator.iadd(a, a[None]),
        lambda a: -a.view("?"),
        lambda a: a.view("f4") & 1,
        lambda a: a.astype("i1", casting="safe"),
        lambda a: a.sum(1),
        lambda a: a.sum((0, 0)),
        lambda a: a.sum(out=a),
        lambda a: a[:0].max(),
        lambda a: a.take([4]),
        lambda a: a.take(np.ones(1)),
        lambda a: operator.setitem(a, 0, np.int64(1 << 40)),
        lambda a: operator.setitem(a, slice(None), np.float64("nan")),
        lambda a: operator.setitem(a, slice(None), [[1]]),
        lambda a: setattr(a, "imag", 1),
        lambda a: a.transpose(()),
        bool,
        float,
    ],
)
def test_what_numpy_refuses_is_refused(context, refused):
    with pytest.raises(Exception):  # noqa: B017
        refused(small("i4"))
    agree(refused, both(context, small("i4")))


@pytest.mark.parametrize(
    "missing",
    [
        np.spacing,
        np.trace,
        np.linalg.inv,
        lambda a: np.concatenate([a, a], casting="no"),
        lambda a: np.sum(a, initial=1),
        np.add.accumulate,
        lambda a: np.sin(a, where=True),
        lambda a: np.cbrt(a.view("c8")),
        lambda a: a == Fraction(1),
        lambda a: a.mean(out=a.view("i4")[0, ...]),
        lambda a: operator.setitem(a.view("f4,i4"), ..., a.view("i4,f4")),
        lambda a: ga.asarray(a.view("f4,i4"), "i4,f4"),
    ],
)
def test_what_is_not_offered_raises(context, missing):
    with pytest.raises(TypeError):
        missing(ga.asarray(small("f4"), context=context))


def test_numpys_functions_stay_on_the_device(context):
    host, device = both(context, small("f4").reshape(2, 2))
    agree(
        lambda a: (np.sum(a, 0), np.argmax(a), np.cumsum(a, axis=1), np.copy(a), np.real(a)),
        (host, device),
    )
    agree(lambda a: np.reshape(np.transpose(a), -1, "F"), (host, device))
    assert (np.shape(device), np.ndim(device), np.size(device)) == ((2, 2), 2, 4)


def test_where_and_the_parts_of_complex_numbers(context):
    z = both(context, edge_values(np.dtype("c8")))
    agree(lambda a: (a.real, a.imag, a.real.imag), z)
    agree(lambda a: np.where(a.real, a.imag, 7), z)


def test_parts_of_complex_numbers_are_assigned(context):
    host, device = both(context, small("c8"))
    for z in (host, device):
        z.imag = 3
        z.real += z.imag
    assert_same(device, host)


def test_dropping_imaginary_parts_warns(context):
    z = ga.asarray(small("c8"), context=context)
    for drop in (lambda: ga.asarray(z, "f4"), lambda: z[:0].cumsum(dtype="f4")):
        with pytest.warns(np.exceptions.ComplexWarning):
            drop()


def test_any_sequence_is_an_operand_a_shape_or_an_order(context):
    a = both(context, small("i8"))
    agree(lambda a: a == range(1, 5), a)
    agree(lambda a: a.reshape(np.array([1, 2, 2])).transpose(np.argsort([2, 0, 1])), a)
    agree(lambda a: a[None].transpose(None), a)


def test_mean_has_the_precision_of_its_output(context):
    values, out = np.array([1000, 1000.5, 1000.5, 1000.5], "f2"), np.zeros((), "f4")
    agree(lambda a, out: a.mean(out=out), both(context, values), both(context, out))


REDUCTIONS = [
    "sum",
    "prod",
    "min",
    "max",
    "argmin",
    "argmax",
    "any",
    "all",
    "mean",
    "cumsum",
    "cumprod",
]


@pytest.mark.parametrize(
    ("name", "dtype"), sample(itertools.product(REDUCTIONS, DTYPES), 8), ids=str
)
def test_reduction_on_edge_values(context, name, dtype):
    values = edge_values(dtype)
    if name == "mean" and dtype.kind == "f":
        values = values[np.abs(values) != np.finfo(dtype).max]
    pairs = np.stack(np.broadcast_arrays(values, values[:, None]), axis=-1)
    agree(
        lambda a: getattr(a, name)(axis=-1),
        both(context, pairs),
        ulps=2 * (name in ("prod", "cumprod", "mean")),
    )


@pytest.mark.parametrize("kind", ["constant", "uniform", "normal"])
def test_long_sum_is_as_accurate_as_numpys_and_always_the_same(context, kind):
    size = 5_000_011
    values = (
        np.full(size, 0.1)
        if kind == "constant"
        else getattr(np.random.default_rng(3), kind)(size=size)
    )
    host, device = both(context, values.astype("f4"))
    exact, rounding = host.sum(dtype="f8"), np.finfo("f4").eps * max(abs(values.sum()), size**0.5)
    sums = {device.sum().item() for _ in range(5)}
    assert len(sums) == 1
    assert abs(sums.pop() - exact) <= max(abs(host.sum() - exact), 2 * rounding)
    assert len({device.cumsum().numpy().tobytes() for _ in range(3)}) == 1


def test_cumsum_of_one_line_of_any_length(context):
    """Lengths on both sides of each change of plan, and of a second level of notes."""
    for length in (16_384, 16_385, 32_768, 32_769, 257 * 8192 + 1):
        host, device = both(context, np.random.default_rng(4).integers(0, 4, length).astype("f4"))
        assert_same(device.cumsum(), host.cumsum())
        assert_same(device, host)


def test_operations_are_recorded_in_a_graph(context):
    a = ga.asarray(small("f4"), context=context)
    with ga.Graph(context=context) as graph:
        a[0] = 7
        a += a
        total = a.sum()
    graph.launch()
    graph.launch()
    assert total.item() == 14 + 4 * 10
