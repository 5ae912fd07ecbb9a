"""Array work in the shapes that some driver has miscompiled, cut short or refused to launch."""

import numpy as np
import pytest

import gpuarray as ga


def numbers(shape, dtype):
    real, imag = np.random.default_rng(0).integers(-3, 4, (2, *shape))
    return (real + 1j * imag if np.dtype(dtype).kind == "c" else real).astype(dtype)


def same(array, expected):
    np.testing.assert_array_equal(array.numpy(), expected, strict=True)


@pytest.fixture
def put(context):
    return lambda values: ga.asarray(values, context=context)


def test_positions_are_found_down_the_columns_of_real_parts(put):
    z = numbers((200, 300), "complex64")
    same(put(z).real.argmax(axis=0), z.real.argmax(axis=0))


def test_positions_of_bytes_survive_a_second_pass(put):
    x = numbers((5000,), "int8")
    x[4321] = -9
    same(put(x).argmin(), x.argmin())


@pytest.mark.parametrize(("dtype", "axis"), [("float32", 1), ("float16", 0), ("complex64", 0)])
def test_sums_keep_their_elements_apart(put, dtype, axis):
    x = numbers((70, 40), dtype)
    same(put(x).sum(axis=axis), x.sum(axis=axis))


def test_complex_products_and_quotients_of_large_numbers(put):
    a, b = np.array([[1 + 2j, 3e30 + 4e30j], [3 - 1j, 2e30j]], "complex64")
    np.testing.assert_allclose((put(a) / put(b)).numpy(), a / b, rtol=1e-6)
    same(put(a) * put(b[:1]), a * b[:1])


def test_elements_that_each_take_a_loop_are_all_done(put):
    x = numbers((20_000,), "int32")
    same(put(x) ** put(np.full_like(x, 1_000_001)), x**1_000_001)


@pytest.mark.parametrize(("m", "k"), [(50, 30), (17, 30_000)])
def test_integer_products_of_any_depth(put, m, k):
    x = numbers((m, k), "int32")
    same(put(x) @ put(x).T, x @ x.T)


def test_upload_behind_other_work_is_done_with_its_source(put):
    x = put(np.zeros(1 << 20, "float32"))
    for _ in range(8):
        x += x
    source = np.ones(1 << 16, "float32")
    y = put(source)
    source[:] = 0
    same(y, np.ones_like(source))


def test_transpose_is_added(put):
    x = numbers((70, 70), "float16")
    same(put(x) + put(x).T, x + x.T)
