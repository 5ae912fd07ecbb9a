"""ElementwiseKernel and ReductionKernel."""

import numpy as np
import pytest
from hypothesis import given

import gpuarray as ga
from oracle import assert_same, both, pair, shapes, views

HOST = np.arange(12, dtype="f4").reshape(3, 4)


def test_elementwise_kernel_takes_arrays_and_numbers_of_the_calls_type(context):
    blend = ga.ElementwiseKernel("T x, T y, float32 share", "T z", "z = x + (T)share * (y - x)")
    for dtype in ("f2", "c8"):
        host, x = both(context, HOST.astype(dtype))
        assert_same(blend(x, x[0], 0.25), host + 0.25 * (host[0] - host))
    assert_same(blend(x.T, 4, 1), np.full((4, 3), 4, dtype))


def test_elementwise_kernel_updates_the_outputs_that_it_is_given(context):
    kernel = ga.ElementwiseKernel(
        "float32 i",
        "float32 total, bool odd",
        "total += i; odd = is_odd(i)",
        preamble="WITHIN_KERNEL int is_odd(float x) { return (int)x % 2 * 256; }",
    )
    x, odd = ga.asarray(HOST, context=context), ga.empty(HOST.shape, bool, context=context)
    total, _ = kernel(x[::-1], out=(x, odd))
    assert total is x
    assert_same(total, HOST + HOST[::-1])
    assert_same(odd, HOST[::-1] % 2 == 1)


def test_reduction_kernel_maps_combines_and_finishes(context):
    distance = ga.ReductionKernel(
        "T x, T y", "T d", "(x - y) * (x - y)", "a + b", "d = sqrt(a / ga_count)", 0
    )
    x = ga.asarray(HOST, context=context)
    for axis in (None, 0, -1):
        expected = np.sqrt(((HOST - HOST[1]) ** 2).mean(axis, keepdims=True))
        assert_same(distance(x, x[1], axis=axis, keepdims=True), expected, ulps=4)
    assert_same(distance(x[:0], x[1], axis=0), np.full(4, np.nan, "f4"))


def test_reduction_kernel_has_a_total_of_its_own_type(context):
    lowest = ga.ReductionKernel(
        "float32 x, int8 shift",
        "int32 y",
        "x",
        "fmin(a, b)",
        "y = 2 * a + shift",
        np.inf,
        total_type="f4",
    )
    out = ga.empty(3, "i4", context=context)
    assert lowest(ga.asarray(HOST + 0.5, context=context), -1, out, axis=1) is out
    assert_same(out, np.array([0, 8, 16], "i4"))


def test_wrong_arguments_are_refused_by_name(context):
    kernel = ga.ElementwiseKernel("T x, uint8 n", "T y", "y = x + n", "shift")
    x = ga.asarray(HOST, context=context)
    for args, error, words in [
        ((x,), TypeError, "shift takes 2 arguments"),
        ((x, x), TypeError, "n is uint8, got float32"),
        ((x, 0.5), TypeError, "n is uint8, got float64"),
        ((x, 256), ValueError, "cannot hold 256"),
        ((x, 1, x.view("i4")), TypeError, "y is float32, got int32"),
        ((x, 1, HOST), TypeError, "device array"),
        ((x, 1, x[:1]), ValueError, "output is not broadcast"),
    ]:
        with pytest.raises(error, match=words):
            kernel(*args)
    with pytest.raises(ValueError, match=r"'float \*x' is not a type and a name"):
        ga.ElementwiseKernel("float *x", "float32 y", "y = x")
    with pytest.raises(ga.CompileError, match="missing"):
        ga.ElementwiseKernel("T x", "T y", "y = missing")(x)


def test_a_return_keeps_what_was_stored(context):
    kernel = ga.ElementwiseKernel("T x", "T y", "if (x < 0) { y = 7; return; } y = x")
    assert kernel(ga.asarray([1, -2, 3], "i4", context=context)).numpy().tolist() == [1, 7, 3]


def test_position_and_count_are_signed_and_reach_macros(context):
    preamble = "#define WEIGHED(v) ((v) * ga_position)"
    kernel = ga.ReductionKernel(
        "T x", "T y", "WEIGHED(x)", "a + b", "y = a / ga_count", 0, preamble=preamble
    )
    assert kernel(ga.asarray([-4, -4, -4], "i4", context=context)).item() == -4


@given(shapes().flatmap(views))
def test_an_elementwise_kernel_knows_the_index_on_any_layout(context, view):
    numbered = ga.ElementwiseKernel("float32 x", "float32 y", "y = x + 16 * ga_position")
    host, device = pair(context, "f4", view)
    assert_same(numbered(device), host + 16 * np.arange(host.size, dtype="f4").reshape(host.shape))


def test_raw_arguments_are_indexed_freely(context):
    reverse = ga.ElementwiseKernel(
        "raw T x, int32 n", "raw T y", "y[ga_position] = x[n - 1 - ga_position]"
    )
    host, a = both(context, np.arange(70_000, dtype="f4"))
    assert reverse(a, a.size, a, size=a.size) is a
    assert_same(a, host[::-1])
    reverse(a[::2], 3, a[1:], size=3)
    assert a[:5].tolist() == [69999, 69995, 69997, 69999, 69995]
    with pytest.raises(ValueError, match="y is indexed freely, so it must be contiguous"):
        reverse(a, 3, a[::2], size=3)
    with pytest.raises(ValueError, match="gives the operation its shape"):
        reverse(a, 3, a)
    with pytest.raises(ValueError, match="give size="):
        ga.ElementwiseKernel("raw T x", "T y", "y = x[ga_position]")(a)
    with pytest.raises(TypeError, match="y is raw"):
        reverse(a, 3, size=3)
