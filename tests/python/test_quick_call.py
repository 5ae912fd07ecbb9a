"""The quick paths of a call, compiled and in Python, against the general one."""

import gc
import sys
import weakref

import numpy as np
import pytest

import gpuarray as ga
from gpuarray._interop import dlpack

TYPES = {
    "ga_byte": "i1",
    "ga_ubyte": "u1",
    "ga_short": "i2",
    "ga_ushort": "u2",
    "int": "i4",
    "ga_uint": "u4",
    "ga_long": "i8",
    "ga_ulong": "u8",
    "float": "f4",
}
SOURCE = f"""#include "cluda.h"
KERNEL void echo({"".join(f"{name} a{i}, " for i, name in enumerate(TYPES))}
                 GLOBAL_MEM ga_ulong *whole, GLOBAL_MEM float *real) {{
  {"".join(f"whole[{i}] = a{i};" for i in range(len(TYPES) - 1))}
  real[0] = a{len(TYPES) - 1};
}}
KERNEL void shape(GLOBAL_MEM int *out) {{
  out[0] = GDIM_0; out[1] = GDIM_1; out[2] = GDIM_2;
  out[3] = LDIM_0; out[4] = LDIM_1; out[5] = LDIM_2;
}}"""


@pytest.fixture(scope="module")
def own_program(context):
    return ga.Program(SOURCE, context=context)


def test_numbers_arrive_up_to_their_limits(context, own_program, call_path, general_calls):
    echo = ga.Kernel(own_program, "echo")
    out = ga.zeros(8, "u8", context=context), ga.zeros(1, "f4", context=context)
    limits = [np.iinfo(dtype) for dtype in list(TYPES.values())[:-1]]
    for end, real in (("min", 0.1), ("max", -np.inf), ("max", 3)):
        numbers = [getattr(limit, end) for limit in limits]
        typed = [limit.dtype.type(number) for limit, number in zip(limits, numbers, strict=True)]
        for given in ((*numbers, real), (*typed, np.float32(real))):
            echo(*given, *out, grid=1, block=1)
            assert out[0].numpy().tolist() == [number % (1 << 64) for number in numbers]
            assert out[1].item() == np.float32(real)
    assert not general_calls

    beyond = [(i, n) for i, limit in enumerate(limits) for n in (limit.min - 1, limit.max + 1)]
    for index, number in (*beyond, (8, 1e39), (8, 1 << 2000)):
        with pytest.raises(ValueError, match=rf"\(a{index}\).*does not fit"):
            echo(*[0] * index, number, *[0] * (8 - index), *out, n=1)
    with pytest.raises(TypeError, match=r"\(a0\).*float"):
        echo(1.0, *[0] * 8, *out, n=1)


@pytest.mark.parametrize(
    "sizes",
    [
        {"grid": 3, "block": 2, "n": 1000, "shared": 0, "stream": None},
        {"grid": (3, 2), "block": 4},
        {"grid": 2, "block": (1, 2, 3)},
        {"n": 0},
        {"n": 5000, "grid": None},
        {"n": (70, 9)},
        {"n": (70, 9, 2), "block": (4, 2)},
        {"n": 64, "grid": 4},
    ],
)
def test_a_shape_is_that_of_the_general_path(own_program, call_path, general_calls, sizes):
    kernel = ga.Kernel(own_program, "shape")
    quick, general = (ga.zeros(6, "int32", context=kernel.context) for _ in range(2))
    kernel(quick, **sizes)
    assert not general_calls
    kernel.launch(general, **sizes)
    assert quick.numpy().tolist() == general.numpy().tolist() and general.numpy().all()


def test_mistakes_reach_the_general_path(context, quick_axpy):
    x = ga.zeros(4, "float32", context=context)
    for error, words, args, keywords in (
        (TypeError, "takes 4 arguments", (4, 1, x), {"grid": 1, "block": 1}),
        (TypeError, "takes 4 arguments", (4, 1, x, x, x), {"n": 4}),
        (TypeError, "n=", (4, 1, x, x), {}),
        (TypeError, "no parameter 'm'", (4, 1, x, x), {"n": 4, "m": 1}),
        (TypeError, "float32 elements", (4, 1, x.view("int32"), x), {"n": 4}),
        (TypeError, "takes an array", (4, 1, 1 << 40, x), {"n": 4}),
        (TypeError, "stream", (4, 1, x, x), {"n": 4, "stream": 0}),
        (ValueError, "not contiguous", (2, 1, x[::2], x), {"n": 2}),
        (ValueError, "grid", (4, 1, x, x), {"grid": 0, "block": 1}),
        (ValueError, "-1", (4, 1, x, x), {"n": -1}),
        (ValueError, str(1 << 20), (4, 1, x, x), {"grid": 1, "block": 1 << 20}),
    ):
        with pytest.raises(error, match=words):
            quick_axpy(*args, **keywords)


def test_a_tensor_is_launched_on_its_own_stream(context, other, quick_axpy, general_calls):
    x, y, ours = other.zeros(4), other.zeros(4), ga.zeros(4, "float32", context=context)
    ours[...] = 100
    general_calls.clear()
    for value in (1, 2):
        busy = other.delay()
        other.fill(x.array, value)
        quick_axpy(4, 10, x, y, n=4)
        quick_axpy(n=4, a=1, y=y, x=ours)
        result = other.copy(y.array)
        assert not busy.done()
        assert result.numpy().tolist() == [{1: 110, 2: 230}[value]] * 4
    assert not general_calls and x.exports == y.exports == 0


@pytest.mark.parametrize("call", ["imported", "on our stream", "general", "bound"])
def test_every_kind_of_call_is_ordered_with_a_tensor(context, other, quick_axpy, call):
    x, y = other.zeros(4), other.zeros(4)
    arrays = (ga.asarray(x), ga.asarray(y)) if call == "imported" else (x, y)
    stream = ga.Stream(context=context) if call == "on our stream" else None
    options = {"n": [4] if call == "general" else 4, "stream": stream}
    bound = quick_axpy.bind(4, 10, *arrays, **options)
    other.delay(0.1)
    other.fill(x.array, 3)
    bound() if call == "bound" else quick_axpy(4, 10, *arrays, **options)
    assert other.copy(y.array).numpy().tolist() == [30] * 4


def test_a_tensor_is_checked_like_an_array(other, quick_axpy):
    x, frozen = other.zeros(4), other.zeros(4)
    frozen.lent.flags = dlpack.READ_ONLY
    other.fill(frozen.array, 2)
    quick_axpy(4, 1, frozen, x, n=4)
    quick_axpy(2, 1, frozen, other.Tensor(x.array[2:]), n=2)
    assert other.copy(x.array).numpy().tolist() == [2, 2, 4, 4]
    with pytest.raises(ValueError, match=r"\(y\).*read-only"):
        quick_axpy(4, 1, x, frozen, n=4)
    with pytest.raises(TypeError, match=r"\(x\).*int32"):
        quick_axpy(4, 1, other.zeros(4, "int32"), x, n=4)
    with pytest.raises(ValueError, match=r"\(x\).*not contiguous"):
        quick_axpy(2, 1, other.Tensor(frozen.array[::2]), x, n=2)


def test_a_graph_records_a_launch_on_tensors(context, other, quick_axpy):
    x, y = other.zeros(4), other.zeros(4)
    quick_axpy(4, 1, x, y, n=4)
    with ga.Graph(context=context) as graph:
        quick_axpy(4, 2, x, y, n=4)
    other.fill(x.array, 3)
    graph.launch()
    assert other.copy(y.array).numpy().tolist() == [6] * 4


def test_a_call_keeps_nothing(context, other, program, call_path):
    kernel, x = ga.Kernel(program, "axpy"), other.zeros(4)
    y, stream = ga.zeros(4, "float32", context=context), ga.Stream(context=context)

    def counts():
        kernel(4, 1, x, y, n=4)
        kernel(4, 1, y, y, n=4, stream=stream)
        with pytest.raises(TypeError):
            kernel(4.5, 1, x, y, n=4)
        gc.collect()
        return [sys.getrefcount(item) for item in (x, y, stream, y._buffer)]

    assert counts() == counts()
    alive = weakref.ref(kernel._launcher)
    kernel = None
    assert alive() is None
