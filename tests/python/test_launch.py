import concurrent.futures
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga


@pytest.mark.parametrize("n", [1, 513, 273_280])
@pytest.mark.parametrize("grid_stride", [False, True])
def test_n_covers_every_element(program, n, grid_stride):
    kernel = ga.Kernel(program, "count_up", grid_stride=grid_stride)
    out = ga.zeros(n, "int64", context=program.context)
    for size in (n, n, np.int64(n), (n,)):
        kernel(n, out, n=size)
    assert_array_equal(out.numpy(), 4 * np.arange(n))
    (grid,), (block,) = kernel.schedule(n)
    assert grid_stride or (grid - 1) * block < n <= grid * block


@pytest.mark.parametrize(
    "shape", [{"n": (37, 11)}, {"n": [37, 11], "block": (8, 4)}, {"grid": (5, 11), "block": 8}]
)
def test_two_dimensions(program, shape):
    kernel = program["coordinates"]
    for launch in (kernel, kernel, kernel.launch):
        out = ga.zeros((11, 37), "int32", context=program.context)
        launch(37, 11, out, **shape)
        assert_array_equal(out.numpy(), 1000 * np.arange(11)[:, None] + np.arange(37))


def test_dynamic_shared_memory(program):
    kernel, data = program["reverse"], ga.asarray(range(32), "int32", context=program.context)
    for _ in range(3):
        kernel(data, grid=1, block=32, shared=data.nbytes)
    assert data.numpy().tolist() == list(range(32))[::-1]


@pytest.mark.parametrize(
    ("shape", "error", "words"),
    [
        ({}, TypeError, "n="),
        ({"grid": 1}, TypeError, "n="),
        ({"n": -1}, ValueError, "-1"),
        ({"n": 1 << 64}, ValueError, str(1 << 64)),
        ({"n": 4.0}, TypeError, "integer"),
        ({"n": (1, 1, 1, 1)}, ValueError, "3 dimensions"),
        ({"grid": 0, "block": 1}, ValueError, "grid"),
        ({"grid": 1, "block": 1 << 20}, ValueError, str(1 << 20)),
        ({"n": 1, "shared": -1}, ValueError, "shared"),
        ({"grid": 1, "block": 1, "shared": 1 << 30}, ValueError, "shared"),
        ({"n": 1, "stream": 0}, TypeError, "stream"),
    ],
)
def test_a_bad_shape_is_refused(program, shape, error, words):
    kernel = program["idle"]
    kernel(n=1)
    for launch in (kernel, kernel.launch, kernel.bind):
        with pytest.raises(error, match=words):
            launch(**shape)


def test_each_bound_launch_keeps_its_own_arguments(context, axpy, call_path):
    y = ga.zeros(4, "float32", context=context)
    launches = [
        axpy.bind(4, a, ga.asarray(np.ones(4, "float32"), context=context), y, n=4) for a in (1, 10)
    ]
    assert not y.numpy().any()
    axpy(4, 5, y, y, n=4)
    for launch in (*launches, launches[0]):
        assert launch() is None
    assert y.numpy().tolist() == [12] * 4


def test_threads_share_one_kernel(context, axpy):
    x = ga.asarray(np.ones(16, "float32"), context=context)

    def work(a):
        y = ga.zeros(16, "float32", context=context)
        stream = ga.Stream(context=context) if a % 2 else None
        for _ in range(300):
            axpy(16, a, x, y, n=16, stream=stream)
        return y.numpy().tolist()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            assert list(pool.map(work, range(4))) == [[300 * a] * 16 for a in range(4)]
    finally:
        sys.setswitchinterval(interval)


def test_a_kernel_describes_itself(axpy):
    parameters = axpy.signature.parameters
    assert [parameter.name for parameter in parameters] == ["n", "a", "x", "y"]
    assert [parameter.dtype for parameter in parameters] == ["u8", "f4", "f4", "f4"]
    assert [parameter.writeable for parameter in parameters] == [False, False, False, True]
    assert "float a, const float *x, float *y)" in repr(axpy)
    assert axpy.attributes["max_threads_per_block"] >= 64
    occupancy = axpy.occupancy(64)
    assert occupancy.blocks >= 1 and 0 < occupancy.fraction <= 1


def test_a_cooperative_launch(cuda_language, program):
    out = ga.zeros(64, "int64", context=cuda_language)
    program["count_up"].launch(64, out, grid=2, block=32, cooperative=True)
    assert out.numpy().tolist() == list(range(64))
