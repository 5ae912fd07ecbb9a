"""The array API's functions, through NumPy's names for them, against NumPy."""

import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray as ga
from oracle import agree, assert_same, both, edge_values, pair, shapes, views

ARRANGEMENTS = {
    "flip": lambda a, k: (np.flip(a), np.flip(a, k)),
    "roll": lambda a, k: (np.roll(a, 3), np.roll(a, (k, -2), (0, k)) if a.ndim else a),
    "moveaxis": lambda a, k: (np.moveaxis(a, k, 0), np.swapaxes(a, k, -1)),
    "expand_dims": lambda a, k: (np.expand_dims(a, k), np.expand_dims(a, (k, 0))),
    "squeeze": lambda a, k: (np.squeeze(a), np.squeeze(a, (k,))),
    "concat": lambda a, k: (np.concat([a, a, a], None), np.concatenate([a, np.flip(a)], k)),
    "stack": lambda a, k: (np.hstack([a, a]), np.vstack([a, a]), np.stack([a, a], k)),
    "unstack": lambda a, k: np.unstack(a, axis=k)[:3],
    "tile": lambda a, k: (np.tile(a, (2, 1, abs(k))), np.tile(a, 2)),
    "repeat": lambda a, k: (np.repeat(a, 2), np.repeat(a, 3, k)),
    "broadcast": lambda a, k: (np.broadcast_to(a, (2, *a.shape)), np.broadcast_to(a, abs(k))),
    "methods": lambda a, k: (a.clip(2, 5), a.round(), a.squeeze(), a.repeat(2), np.take(a, [0, k])),
    "ravel": lambda a, k: (np.ravel(a), a.flatten("F")),
    "triangles": lambda a, k: (np.tril(a, k), np.triu(a, k)),
    "diff": lambda a, k: np.diff(a, 2, k, prepend=a),
    "cumulative": lambda a, k: np.cumulative_sum(a, axis=k, include_initial=True),
    "count_nonzero": lambda a, k: np.count_nonzero(a, (k,), keepdims=True),
    "like": lambda a, k: (np.zeros_like(a), np.full_like(a, k), np.ones_like(a, "i4")),
    "vecdot": lambda a, k: np.vecdot(a, a, axis=k),
}


@pytest.mark.parametrize("name", ARRANGEMENTS)
@settings(max_examples=25)
@given(shapes(3).flatmap(views), st.integers(-2, 2))
def test_on_any_layout(context, name, view, k):
    agree(lambda a: ARRANGEMENTS[name](a, k), pair(context, "f4", view))


@pytest.mark.parametrize("options", [{}, {"axis": 0, "ddof": 1}, {"axis": -1, "keepdims": True}])
def test_variance_is_accurate_far_from_zero(context, options):
    values = np.random.default_rng(0).normal(1000, 1, (40, 30)).astype("f4")
    agree(lambda a: (a[0, 0].var(), a[:0].var(0), a[:1].var(0, ddof=1)), both(context, values))
    agree(lambda a: (np.var(a, **options), a.std(**options)), both(context, values), ulps=64)


@pytest.mark.parametrize("function", [lambda a: a.var(0), lambda a: np.vecdot(a[:, None], a[:2])])
def test_a_composition_keeps_no_array_of_its_steps(device, function):
    context = ga.Context(device)
    a = ga.zeros((1024, 1024), "f4", context=context)
    function(a)
    assert context.pool_info().peak_bytes < 1.25 * a.nbytes


def test_products(context):
    a = both(context, np.arange(24, dtype="f4").reshape(2, 3, 4))
    agree(lambda a: (np.tensordot(a, a.T, 1), np.tensordot(a, a, ([0, 2], [0, -1]))), a)
    agree(lambda a: (np.dot(a, a.mT), np.dot(a[0], a[1, 0]), np.outer(a[0], a[1, 0])), a)
    agree(lambda a: np.vecdot(a[:, None], a), a)
    agree(lambda a: np.tensordot(a, a, 1), a)


@pytest.mark.parametrize(
    ("name", "args", "options"),
    [
        ("arange", (5,), {}),
        ("arange", (7, -9, -3), {}),
        ("arange", (5, 2), {}),
        ("arange", ((1 << 62) + 1, (1 << 62) + 4), {}),
        ("arange", (0.3, 9, 0.7), {"dtype": "f4"}),
        ("linspace", (0.1, 0.7, 9), {}),
        ("linspace", (-3, 4, 5, False), {"dtype": "i8"}),
        ("linspace", (2, 3, 1), {}),
        ("eye", (3,), {"dtype": "f4"}),
        ("eye", (6, 3, 1), {"dtype": "f4"}),
        ("eye", (3, 6, -1), {"dtype": "f4"}),
        ("eye", (6, 2, -1), {"dtype": "f4"}),
        ("ones", ((2, 3),), {}),
        ("full", ((2, 3), 7), {}),
    ],
)
def test_new_arrays(context, name, args, options):
    made = getattr(ga, name)(*args, **options, device=context)
    assert made.device is context
    assert_same(made, getattr(np, name)(*args, **options))


def test_numpys_names_for_parameters(context):
    a = both(context, np.arange(4, dtype="f4"))
    agree(lambda a: (np.mean(a=a), np.take(a, indices=[1]), np.clip(a, a_min=1, a_max=2)), a)


def test_an_option_that_we_lack_may_be_given_at_its_default(context):
    a = both(context, np.arange(4, dtype="f4"))
    agree(lambda a: (np.quantile(a, 0.5, method="linear"), np.take(a, [1], mode="raise")), a)
    agree(lambda a: (np.median(a, 0, None, False, True), np.unique(a, axis=None)), a)
    with pytest.raises(TypeError, match=r"with method.*\.numpy\(\)"):
        np.quantile(a[1], 0.5, method="nearest")


def test_where_of_a_mask_alone_gives_its_indices(context):
    agree(lambda a: np.where(a > 2), both(context, np.arange(6, dtype="f4").reshape(2, 3)))


def test_an_array_is_filled_and_a_number_rounded(context):
    a = ga.empty(3, "f4", context=context)
    a.fill(0.875)
    assert (round(a.sum()), round(a.sum(), 1)) == (3, 2.6)
    with pytest.raises(ValueError, match="one value"):
        a.fill([1, 2, 3])


def test_an_integer_that_no_real_holds_is_refused(context):
    agree(lambda a: a + 10**400, both(context, np.arange(4, dtype="f4")))


def test_meshgrid(context):
    lines = [both(context, np.arange(size, dtype="f4")) for size in (2, 3, 4)]
    agree(lambda *a: (*np.meshgrid(*a), *np.meshgrid(*a, indexing="ij")), *lines)


def test_clip_round_and_closeness(context):
    values = both(context, edge_values(np.dtype("f4")))
    agree(lambda a: (np.clip(a, -1, a[::-1]), np.clip(a, None, 2), np.round(a)), values)
    agree(lambda a: np.isclose(a[:, None], a, 0.2, 0.1, equal_nan=True), values)
    a = values[1]
    assert (np.allclose(a, a), np.allclose(a, a, equal_nan=True)) == (False, True)
    assert (np.array_equal(a[:3], values[0][:3]), np.array_equal(a, a[:3])) == (True, False)


def test_integer_kernels_build_without_warnings(device, python):
    program = "import gpuarray as ga; a = ga.ones(3, 'i4'); print((a // a).max())"
    uncached = {"GPUARRAY_CACHE_PATH": "off", "POCL_KERNEL_CACHE": 0}
    result = python("-c", program, GPUARRAY_DEVICE=device.id, **uncached)
    assert (result.stdout, result.stderr) == ("1\n", "")


def test_the_error_function(context):
    host, a = both(context, np.linspace(-3, 3, 13, dtype="f4"))
    assert_same(ga.erf(a), np.float32([math.erf(x) for x in host]), ulps=16)


def test_inverse_functions_of_complex_numbers(context):
    far = np.array([complex(np.nan, -3e16), complex(3e16, np.nan)], "c8")
    z = both(context, np.concatenate([edge_values(np.dtype("c8")), far]))
    agree(lambda a: (np.arcsin(a), np.arccosh(a), np.arctanh(a)), z, ulps=64)


def test_asarray_copies_as_it_is_told(context):
    a = ga.ones(3, "f4", device=context)
    assert ga.asarray(a, copy=False) is a
    ga.asarray(a, copy=True)[...] = 2
    assert a.tolist() == [1, 1, 1]
    for needs_copy in lambda: ga.asarray([1], copy=False), lambda: ga.asarray(a, "i4", copy=False):
        with pytest.raises(ValueError, match="needs a copy"):
            needs_copy()
    with pytest.raises(ValueError, match="copy"):
        ga.ones((2, 3), "f4", device=context).T.reshape(-1, copy=False)


def test_a_broadcast_view_is_read_only(context):
    with pytest.raises(ValueError, match="read-only"):
        ga.broadcast_to(ga.ones(3, "f4", device=context), (2, 3))[0] = 2


def test_the_namespace_describes_itself(context):
    a = ga.zeros(1, device=context)
    assert a.__array_namespace__(api_version="2023.12") is ga
    with pytest.raises(ValueError, match=ga.__array_api_version__):
        a.__array_namespace__(api_version="2020.1")
    info = ga.__array_namespace_info__()
    assert a.device in info.devices()
    assert list(info.dtypes(device=context, kind="signed integer")) == [
        f"int{8 << k}" for k in range(4)
    ]
    assert (ga.finfo(ga.complex64).eps, ga.iinfo(ga.int8).max) == (2.0**-23, 127)


def test_a_star_import_leaves_pythons_own_functions():
    assert not {"sum", "max", "min", "any", "all", "round", "pow", "bool"} & set(ga.__all__)


@pytest.mark.parametrize("shape", [(), (0,), (5,), (2, 3), (2000,), (40, 5, 7), (3, 900)])
def test_values_are_printed_as_numpy_does(context, shape):
    host, a = both(context, np.random.default_rng(0).normal(size=shape).astype("f4"))
    assert (str(a), f"{a.T}") == (str(host), f"{host.T}")
    assert np.array2string(host, separator=", ", prefix="Array(") in repr(a)


def test_printing_fetches_only_what_is_shown(context):
    huge = ga.broadcast_to(ga.ones(1, "f4", device=context), (1 << 20, 1 << 20))
    assert str(huge) == str(np.broadcast_to(np.float32(1), huge.shape))


def test_an_array_is_described_while_a_graph_is_recorded(context):
    a = ga.ones(3, "f4", device=context)
    with ga.Graph(context=context):
        a += a
        assert "(3,) of float32" in repr(a)


def test_a_number_is_formatted(context):
    a = ga.full(3, 0.5, "f4", device=context)
    assert f"{a.sum():.3f}" == "1.500"
    with pytest.raises(TypeError, match="has dimensions"):
        f"{a:.3f}"


def test_pickles_and_deep_copies_hold_the_values(context):
    host, a = both(context, np.arange(6, dtype="f4").reshape(2, 3))
    stored = pickle.dumps(a.T)
    assert b"_arrays" not in stored
    assert_same(pickle.loads(stored), host.T)
    assert_same(copy.deepcopy({"a": a})["a"], host)


def test_matplotlib_fetches_an_array_whole(context, monkeypatch):
    from matplotlib.figure import Figure

    a = ga.arange(1000, dtype="f4", device=context)
    monkeypatch.setattr(ga.Array, "__getitem__", None)
    assert Figure().subplots().hist(a, 4)[0].tolist() == [250] * 4


@pytest.mark.parametrize(
    "missing",
    [
        np.linalg.det,
        lambda a: np.sum(a, initial=1),
        np.add.reduce,
        np.spacing,
        lambda a: np.broadcast_arrays(a, np.array(None)),
    ],
)
def test_a_refusal_says_what_to_do(context, missing):
    with pytest.raises(TypeError, match=r"\.numpy\(\)"):
        missing(ga.zeros((2, 2), device=context))
