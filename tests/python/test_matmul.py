"""The matrix product, against NumPy."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gpuarray as ga
from oracle import DTYPES, agree, assert_same, both, broadcastable, pair, sample, views

SIZES = st.sampled_from([0, 1, 2, 3, 9, 33])


def numbers(context, shape, dtype="i4"):
    return both(context, np.random.default_rng(len(shape)).integers(0, 4, shape).astype(dtype))


@pytest.mark.parametrize("dtype", ["i4", *sample(["f2", "f4", "c16"], 0)])
@given(st.data(), st.lists(st.integers(1, 3), max_size=2).map(tuple), SIZES, SIZES, SIZES)
def test_vectors_and_batches_in_any_layout(context, dtype, data, batch, m, k, n):
    operands = []
    for seed, matrix in enumerate([(m, k), (k, n)]):
        stack = broadcastable(batch).map(lambda outer, matrix=matrix: outer + matrix)
        operands.append(
            pair(context, dtype, data.draw((stack | st.just((k,))).flatmap(views)), seed)
        )
    agree(operator.matmul, *operands, ulps=dtype == "f2")


@pytest.mark.parametrize(
    ("left", "right"),
    [("?", "?"), ("u1", "i2"), *sample(zip(DTYPES, DTYPES[::-1], strict=True), 0)],
)
def test_types_are_promoted(context, left, right):
    agree(operator.matmul, numbers(context, (2, 3, 5), left), numbers(context, (5, 4), right))


def test_floats_are_multiplied(context):
    agree(operator.matmul, numbers(context, (2, 9, 12), "f4"), numbers(context, (2, 12, 10), "f4"))


def test_every_spelling_runs_on_the_device(context):
    host, a = numbers(context, (3, 3))
    for product in (a @ host, host @ a, host.tolist() @ a.astype("i8"), np.matmul(a, a)):
        assert_same(product, (host @ host).astype(product.dtype))
    out = ga.empty((3, 3), "f4", context=context)
    assert np.matmul(a, a.T, out=out) is out
    assert_same(out, (host @ host.T).astype("f4"))
    same = a
    a @= a
    assert a is same
    assert_same(a, host @ host)


@pytest.mark.parametrize(
    ("refused", "error"),
    [
        (lambda a: a @ 2, ValueError),
        (lambda a: a @ a[0, 0, ...], ValueError),
        (lambda a: a @ a[:2], ValueError),
        (lambda a: a[:2, None] @ a[:, :, None], ValueError),
        (lambda a: operator.imatmul(a, a[0]), ValueError),
        (lambda a: operator.imatmul(a, a[:, :1]), ValueError),
        (lambda a: operator.imatmul(a, a.view("f4")), TypeError),
    ],
)
def test_what_numpy_refuses_is_refused(context, refused, error):
    host, device = numbers(context, (3, 3))
    for a in (host, device):
        with pytest.raises(error):
            refused(a)
    assert_same(device, host)
