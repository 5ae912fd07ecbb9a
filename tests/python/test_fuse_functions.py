"""Each array function of the package gives its eager result inside a fused function.

The functions are found by name, so one that is added without `@traceable` fails here.
"""

import inspect

import numpy as np
import pytest

import gpuarray as ga
from oracle import assert_same, sample

CALLS = [
    lambda f, x, y: f(x),
    lambda f, x, y: f(x, y),
    lambda f, x, y: f(x, 1),
    lambda f, x, y: f(x, 0, 1),
    lambda f, x, y: f(x, (3, 3)),
    lambda f, x, y: f(x, "int32"),
    lambda f, x, y: f(x, y, x),
    lambda f, x, y: f(x[0], y[0]),
    lambda f, x, y: f(x[0].astype("int32")),
    lambda f, x, y: f(x, (y > 4).astype("int32")),
]
NOT_ON_ARRAYS = {"empty", "empty_like", "pinned_empty", "iinfo", "ones", "zeros"}
FUNCTIONS = {
    name: function
    for name in ga.__all__
    if inspect.isfunction(function := getattr(ga, name))
    and function.__module__.startswith("gpuarray._arrays.")
    and name not in NOT_ON_ARRAYS
}


def operands(context, seed):
    hosts = np.random.default_rng(seed).integers(1, 9, (2, 3, 3)).astype("float32")
    return [ga.asarray(host, context=context) for host in hosts]


def compare(got, expected):
    if isinstance(expected, ga.Array):
        assert_same(got, expected.numpy(), 8)
    elif isinstance(expected, (tuple, list)):
        for pair in zip(got, expected, strict=True):
            compare(*pair)
    else:
        assert got == expected


def usual_call(function, context):
    for call in CALLS:
        try:
            call(function, *operands(context, 0))
        except (TypeError, ValueError, IndexError):
            continue
        return call
    return pytest.skip("it takes no arrays in any usual way")


@pytest.mark.parametrize("name", sample(FUNCTIONS, 12))
def test_a_function_on_captured_arrays_follows_their_values(context, name):
    function = FUNCTIONS[name]
    call, (x, y) = usual_call(function, context), operands(context, 0)

    @ga.fuse
    def fused(new_x, new_y):
        x[...], y[...] = new_x, new_y
        return call(function, x, y)

    for seed in 1, 2:
        try:
            got = fused(*operands(context, seed))
        except TypeError as refusal:
            if "cannot read an array's values" not in str(refusal):
                raise
            pytest.skip("it reads values on the host")
        compare(got, call(function, *operands(context, seed)))
    assert "unknown origin" not in fused.explain(*operands(context, 0))
