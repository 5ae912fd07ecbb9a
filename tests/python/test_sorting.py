"""Sorting, searching and counting, with NumPy as the oracle."""

import numpy as np
import pytest

import gpuarray as ga
from oracle import DTYPES, edge_values, sample


def drawn(dtype, shape, seed=0):
    """Edge values, which repeat, among others."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        others = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    else:
        others = rng.normal(size=shape).astype(dtype)
    return np.where(rng.random(shape) < 0.3, rng.choice(edge_values(dtype), shape), others)


def assert_same_bits(got, wanted):
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    assert got.numpy().tobytes() == wanted.tobytes()


def assert_equal(got, wanted):
    np.testing.assert_array_equal(got.numpy(), wanted, strict=True)


@pytest.mark.parametrize(
    "dtype", dict.fromkeys([*map(np.dtype, ["f4", "i8", "u1"]), *sample(DTYPES, 2)]), ids=str
)
def test_sorting_is_stable_and_puts_nan_last(context, dtype):
    shapes = [(1,), (70, 3), (3, 128), (2, 129), (5, 1000), (2, 4096), (3, 4097), (70_001,)]
    for shape in shapes:
        host = drawn(dtype, shape)
        array = ga.asarray(host, context=context)
        assert_equal(ga.argsort(array), np.argsort(host, stable=True))
        assert_same_bits(ga.sort(array), np.sort(host, stable=True))


@pytest.mark.parametrize("dtype", ["f4", "i8"])
@pytest.mark.parametrize("size", [50, 9000])
def test_a_descending_sort_is_stable_and_puts_nan_last(context, dtype, size):
    host = drawn(dtype, (2, size))
    wanted = np.argsort(-host if dtype == "f4" else ~host, stable=True)
    array = ga.asarray(host, context=context)
    assert_equal(ga.argsort(array, descending=True), wanted)
    assert_same_bits(ga.sort(array, descending=True), np.take_along_axis(host, wanted, -1))
    values, indices = ga.top_k(array, 7)
    assert_equal(indices, wanted[:, :7])
    assert_same_bits(values, np.take_along_axis(host, wanted[:, :7], -1))


def test_complex_numbers_sort_by_real_and_then_imaginary_parts(context):
    host = drawn("c8", (2, 100))
    assert_same_bits(ga.sort(ga.asarray(host, context=context)), np.sort(host, stable=True))


@pytest.mark.parametrize("axis", [0, 1, -1, None])
def test_sorting_takes_any_axis_of_any_view(context, axis):
    host = drawn("f4", (40, 7, 300))
    array = ga.asarray(host, context=context)
    for view in (np.s_[3:], np.s_[::-3, 1:, ::2], np.s_[:, :0]):
        assert_equal(np.argsort(array[view], axis), np.argsort(host[view], axis, stable=True))
    array.sort(1)
    assert_same_bits(array, np.sort(host, 1, stable=True))


def test_searchsorted_finds_either_side(context):
    among, sought = np.sort(drawn("f4", 300)), drawn("f4", (9, 50), seed=1)
    for side in ("left", "right"):
        for host in (among, among[::7], among[:0]):
            got = ga.searchsorted(ga.asarray(host, context=context), sought, side=side)
            assert_equal(got, np.searchsorted(host, sought, side))
    mixed = ga.asarray([5, -3, 9], context=context)
    assert ga.searchsorted(mixed, 6, sorter=ga.argsort(mixed)).item() == 2


@pytest.mark.parametrize("equal_nan", [True, False])
@pytest.mark.parametrize("shape", [(0,), (), (30, 40)])
def test_unique_gives_what_numpy_gives(context, shape, equal_nan):
    host = drawn("f4", shape)
    got = ga.unique(ga.asarray(host, context=context), True, True, True, equal_nan=equal_nan)
    wanted = np.unique(host, True, True, True, equal_nan=equal_nan)
    for ours, numpys in zip(got, wanted, strict=True):
        assert_equal(ours, numpys)


def test_isin_looks_each_element_up(context):
    host, among = drawn("f4", (5, 20)), drawn("f4", 9, seed=1)
    array = ga.asarray(host, context=context)
    assert_equal(ga.isin(array, among), np.isin(host, among))
    assert_equal(ga.isin(array, 2.5, invert=True), host != 2.5)


@pytest.mark.parametrize("axis", [None, 1, (0, 2)])
def test_quantiles_interpolate(context, axis):
    host = np.random.default_rng(0).normal(size=(6, 11, 8)).astype("f4")
    host[0, 0, 0] = np.nan if axis else 0
    array = ga.asarray(host, context=context)
    assert_equal(ga.median(array, axis, keepdims=True), np.median(host, axis, keepdims=True))
    percentages = [0, 12.5, 70, 100]
    got = np.percentile(array, percentages, axis).numpy()
    np.testing.assert_allclose(got, np.percentile(host, percentages, axis), atol=1e-6)


def test_a_median_may_be_infinite(context):
    rows = np.array([[1, np.inf, np.inf, np.inf], [1, 2, np.inf, np.inf]], "f4")
    assert_equal(ga.median(ga.asarray(rows, context=context), 1), np.median(rows, 1))


@pytest.mark.parametrize("bins", [1, 1000, 5000, 20_000])
def test_bincount_counts(context, bins):
    host = np.random.default_rng(0).integers(0, bins, 150_001)
    array = ga.asarray(host, context=context)
    assert_equal(ga.bincount(array[1:], minlength=3), np.bincount(host[1:], minlength=3))


def test_bins_add_their_weights(context):
    host, weights = np.arange(100) % 7, np.arange(100, dtype="f4")
    array = ga.asarray(host, context=context)
    assert_equal(ga.bincount(array, weights), np.bincount(host, weights))
    assert_equal(
        ga.histogram(array, 3, weights=weights)[0], np.histogram(host, 3, weights=weights)[0]
    )


@pytest.mark.parametrize(
    "options", [{}, {"bins": 7, "range": (-1, 1)}, {"bins": np.float32([-3, 0, 0, 0.5, 1])}]
)
def test_histogram_has_numpys_bins(context, options):
    host = np.random.default_rng(0).normal(size=(50, 99)).astype("f4").round(1)
    host[0, 0] = np.nan if options else 0
    got = np.histogram(ga.asarray(host, context=context), **options)
    for ours, numpys in zip(got, np.histogram(host, **options), strict=True):
        assert_equal(ours, numpys)


def test_mistakes_name_their_cause(context):
    array = ga.asarray([3, -1, 2], context=context)
    for call, cause in [
        (lambda: ga.bincount(array), "negative number"),
        (lambda: ga.bincount(array[:1], [1.0, 2.0]), "weights have the shape"),
        (lambda: ga.sort(array, 1), "axis 1"),
        (lambda: ga.top_k(array, 4), "k is from 0 to 3"),
        (lambda: ga.quantile(array, 1.5), "from 0 to 1"),
        (lambda: ga.searchsorted(array[None], 1), "sorted vector"),
        (lambda: array.searchsorted(1, sorter=[0, 1]), "does not order"),
        (lambda: ga.histogram(array, [2, 1]), "monotonically"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
