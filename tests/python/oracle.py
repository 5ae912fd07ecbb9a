"""Arrays of every layout on the host and on a device, and how their results are compared."""

import math
import os
import warnings
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st

import gpuarray as ga
from gpuarray._arrays.array import over
from gpuarray._arrays.layout import Layout

DTYPES = [
    np.dtype(code)
    for code in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
]
THOROUGH = bool(os.environ.get("GPUARRAY_TEST_THOROUGH"))


def sample(cases, count):
    """Each case costs a build, so only a thorough run takes them all."""
    cases = list(cases)
    chosen = np.random.default_rng(0).permutation(len(cases))[: None if THOROUGH else count]
    return [cases[k] for k in sorted(chosen)]


def edge_values(dtype):
    """The numbers at which a type's arithmetic is most likely to go wrong."""
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "c":
        parts = [0, -0.0, 1, -2, 0.3, 7.5, np.inf, -np.inf, np.nan]
        return np.array([complex(x, y) for x in parts for y in parts], dtype)
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        sizes = [0, limits.smallest_subnormal, 0.1, 0.5, 1, 2.5, 3, 100.7, limits.max, np.inf]
        return np.array([*sizes, *np.negative(sizes), np.nan], dtype)
    limits = np.iinfo(dtype)
    numbers = [0, 1, 2, 3, 7, 8, 33, 64, 100, -1, -2, -7, limits.min, limits.min + 1, limits.max]
    return np.array([n for n in numbers if n >= limits.min], dtype)


class View(NamedTuple):
    """Strides and the offset count elements."""

    shape: tuple
    strides: tuple
    offset: int

    @property
    def end(self):
        return Layout(*self).span(1)[1]


@st.composite
def shapes(draw, most=4):
    sizes = st.one_of(st.integers(1, 5), st.sampled_from([0, 1, 8, 16, 33, 70, 260]))
    return tuple(
        draw(st.lists(sizes, max_size=most).filter(lambda shape: math.prod(shape) < 40_000))
    )


@st.composite
def views(draw, shape, repeats=True):
    """Axes in any order and direction, with gaps. `repeats` adds strides of 0 and windows."""
    strides, step = [0] * len(shape), 1
    for axis in draw(st.permutations(range(len(shape)))):
        factor = draw(st.sampled_from([1, 1, 1, 1, -1, 2, -3] + [0] * repeats))
        strides[axis] = step * factor
        if not (repeats and draw(st.integers(0, 9)) == 9):
            step = step * max(abs(factor), 1) * max(shape[axis], 1) + draw(
                st.sampled_from([0, 0, 0, 1, 4])
            )
    lowest = Layout(shape, tuple(strides)).span(1)[0]
    return View(shape, tuple(strides), draw(st.sampled_from([0, 0, 1, 3, 16])) - lowest)


@st.composite
def broadcastable(draw, shape):
    kept = shape[draw(st.sampled_from([0, 0, 0, *range(len(shape) + 1)])) :]
    return tuple(draw(st.sampled_from([size, size, size, 1])) for size in kept)


class Memory:
    """The same random small whole numbers on the host and on a device, enough for the views."""

    def __init__(self, context, dtype, *needed, seed=0):
        size = max(view.end for view in needed)
        self.host = np.random.default_rng(seed).integers(0, 12, size).astype(dtype)
        self.device = ga.asarray(self.host, context=context)

    def __getitem__(self, view):
        dtype, size = self.host.dtype, self.host.itemsize
        layout = Layout(view.shape, tuple(size * step for step in view.strides), size * view.offset)
        host = np.ndarray(view.shape, dtype, self.host, layout.offset, layout.strides)
        return host, over(self.device._buffer, layout, dtype, self.device.context)

    def check(self):
        np.testing.assert_array_equal(self.device.numpy(), self.host)


def pair(context, dtype, view, seed=0):
    return Memory(context, dtype, view, seed=seed)[view]


def assert_same(got, expected, ulps=0):
    assert isinstance(got, ga.Array)
    got, expected = got.numpy(), np.asarray(expected)
    assert (got.shape, got.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind not in "fc":
        np.testing.assert_array_equal(got, expected)
        return
    limits = np.finfo(expected.dtype)
    parts = [np.stack([each.real, each.imag]).astype("float64") for each in (got, expected)]
    # C leaves open the sign of an infinity whose other part is NaN.
    parts = [np.where(np.isnan(each).any(axis=0), np.abs(each), each) for each in parts]
    size = np.nan_to_num(np.abs(parts[1]), nan=0, posinf=0).max(axis=0)
    slack = ulps * (float(limits.eps) * size + float(limits.smallest_subnormal))
    with np.errstate(all="ignore"):
        close = np.isclose(*parts, rtol=0, atol=slack, equal_nan=True).all(axis=0)
    assert close.all(), (
        f"at {np.argwhere(~close)[:8].tolist()}: {got[~close][:8]}, not {expected[~close][:8]}"
    )


def agree(function, *pairs, ulps=0):
    """`function` gives the same on the device as in NumPy, or the same kind of error."""
    hosts, devices = zip(*pairs, strict=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            expected = function(*hosts)
        except (TypeError, ValueError, IndexError, OverflowError) as refusal:
            kind = next(kind for kind in type(refusal).__mro__ if kind.__module__ == "builtins")
            with pytest.raises(kind):
                function(*devices)
            return
        got = function(*devices)
    for each in (
        zip(got, expected, strict=True) if isinstance(expected, tuple) else [(got, expected)]
    ):
        assert_same(*each, ulps)


def both(context, host):
    return host, ga.asarray(host, context=context)
