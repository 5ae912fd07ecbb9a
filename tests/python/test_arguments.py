"""Each value is tried on the quick path of a call, by name, bound, and with an event."""

import functools

import hypothesis.strategies as st
import numpy as np
import pytest
from hypothesis import example, given
from numpy.testing import assert_array_equal

import gpuarray as ga

C_TYPES = {"int8": "byte", "int16": "short", "int32": "int", "int64": "long"}
C_TYPES |= {f"u{dtype}": f"u{name}" for dtype, name in C_TYPES.items()}
INTEGERS = list(C_TYPES)
C_TYPES |= {"float16": "half", "float32": "float", "float64": "double", "bool": "bool"}
AFFINE = np.dtype([("tag", "i1"), ("scale", "f4"), ("shift", "i8")], align=True)


@pytest.fixture(scope="module")
def stored(context):
    """What a kernel receives for a value, which must be the same however it is launched."""
    source = '#include "cluda.h"\n' + "".join(
        f"KERNEL void put_{dtype}(ga_byte pad, ga_{name} value, GLOBAL_MEM ga_{name} *out)"
        "{ *out = value; }\n"
        for dtype, name in C_TYPES.items()
    )
    kernel_of = functools.cache(ga.Program(source, context=context).__getitem__)

    def store(dtype, value):
        kernel, shape = kernel_of(f"put_{dtype}"), {"grid": 1, "block": 1}
        out = ga.zeros(1, dtype, context=context)
        results = []
        for launch in (
            lambda: kernel(0, value, out, **shape),
            lambda: kernel(0, value, out, **shape),
            lambda: kernel(out=out, value=value, pad=0, **shape),
            lambda: kernel.bind(0, value, out, **shape)(),
        ):
            ga.memset_async(out, 0xFF)
            try:
                launch()
                results.append(out.numpy().tobytes())
            except (TypeError, ValueError) as problem:
                results.append(repr(problem))
        assert len(set(results)) == 1
        kernel(0, value, out, **shape)
        return out.numpy()[0]

    return store


@pytest.mark.parametrize("dtype", INTEGERS)
def test_an_integer_is_converted_if_it_fits(stored, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    for value in (low, high, True, np.int8(5), np.uint64(7), np.array(9)):
        assert stored(dtype, value) == value
    for value in (low - 1, high + 1, 1 << 200):
        with pytest.raises(ValueError, match=rf"argument 1 \(value\).*does not fit in {dtype}"):
            stored(dtype, value)


@pytest.mark.parametrize("value", [1.0, np.float32(1), "1", None, 1j, [1], np.ones(1, "int32")])
def test_an_integer_takes_nothing_else(stored, value):
    with pytest.raises(TypeError, match=r"put_int32: argument 1 \(value\)"):
        stored("int32", value)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@given(value=st.floats(-65504, 65504) | st.integers(-65504, 65504))
@example(value=1 + 2**-11)
@example(value=1 + 3 * 2**-11)
@example(value=1 + 2**-11 + 2**-40)
@example(value=1.5 * 2**-24)
@example(value=float("-inf"))
def test_a_real_rounds_to_nearest_even(stored, dtype, value):
    assert stored(dtype, value).tobytes() == np.array(float(value), dtype).tobytes()


def test_a_real_that_does_not_fit_or_is_not_real_is_refused(stored):
    with pytest.raises(ValueError, match="does not fit in float32"):
        stored("float32", 1e39)
    for value in (np.complex64(1), "1.5", np.ones(1)):
        with pytest.raises(TypeError, match=r"\(value\)"):
            stored("float32", value)


def test_truth_values(stored):
    assert [stored("bool", value) for value in (True, np.False_, 1)] == [True, False, True]


@pytest.fixture
def x(context):
    return ga.asarray(np.arange(64, dtype="float32"), context=context)


@pytest.fixture
def y(context):
    return ga.zeros(64, "float32", context=context)


def test_a_wrong_count_gives_both_counts(axpy, x, y):
    with pytest.raises(TypeError, match=r"takes 4 arguments, got 3 \(missing: y\)"):
        axpy(64, 2.0, x, n=64)
    with pytest.raises(TypeError, match="takes 4 arguments, got 5"):
        axpy(64, 2.0, x, y, y, n=64)


def test_arguments_go_by_name_and_n_serves_twice(axpy, x, y):
    axpy(y=y, x=x, a=2, n=10)
    axpy(5, 1, x, y=y, n=64)
    assert y.numpy()[[4, 5, 9, 10]].tolist() == [12, 10, 18, 0]
    with pytest.raises(TypeError, match="no parameter 'z'"):
        axpy(64, 2.0, x, y, z=1, n=64)
    with pytest.raises(TypeError, match="'a' both by position and by name"):
        axpy(64, 2.0, x, y, a=1, n=64)


@pytest.mark.parametrize("on_device", [True, False])
def test_an_array_of_another_type_is_named_with_both_types(context, axpy, y, on_device):
    wrong = ga.zeros(64, "float64", context=context) if on_device else np.zeros(64)
    with pytest.raises(TypeError, match=r"argument 2 \(x\) is const float \*.*float64"):
        axpy(64, 2.0, wrong, y, n=64)


@pytest.mark.parametrize("value", [0, [1.0], b"1234"])
def test_a_pointer_takes_only_arrays(axpy, y, value):
    with pytest.raises(TypeError, match=r"\(x\).*takes an array"):
        axpy(64, 2.0, value, y, n=64)


def test_a_strided_device_array_is_refused(axpy, x, y):
    axpy(0, 2.0, x, y, n=1)
    for view in (x[::2], x[::-1], x.reshape(8, 8).T):
        with pytest.raises(ValueError, match=r"\(x\).*not contiguous"):
            axpy(32, 2.0, view, y, n=32)
    assert not y.numpy().any()


def test_an_array_of_another_context_is_refused(axpy, x, y):
    axpy(0, 2.0, x, y, n=1)
    with pytest.raises(ValueError, match=r"\(x\).*another context"):
        axpy(64, 2.0, ga.asarray(x, context=ga.Context(x.context.device)), y, n=64)


@pytest.mark.parametrize("start", [0, 1, 4, 32, 256])
def test_a_contiguous_view_starts_at_its_own_element(context, axpy, start):
    host = np.arange(300, dtype="float32")
    x, y = ga.asarray(host, context=context), ga.zeros(300, "float32", context=context)
    part = slice(start, start + 20)
    arguments = 20, 1, x[part], y[part]
    axpy(*arguments, n=20)
    axpy(*arguments, n=20)
    axpy.bind(*arguments, n=20)()
    expected = np.zeros_like(host)
    expected[part] = 3 * host[part]
    assert_array_equal(y.numpy(), expected)


def test_numpy_arrays_are_copied_in_and_back(axpy):
    x = np.broadcast_to(np.arange(3, dtype=">f4"), (2, 3))
    whole = np.ones((3, 4), "float32")
    axpy(6, 2, x, whole.T[::2], n=6)
    assert whole.tolist() == [[1, 1, 1, 1], [3, 1, 3, 1], [5, 1, 5, 1]]
    with pytest.raises(ValueError, match=r"\(y\).*read-only"):
        axpy(6, 2, x, x, n=6)


def test_a_bound_numpy_array_is_copied_at_each_launch(axpy):
    y = np.ones(4, "float32")
    launch = axpy.bind(4, 1, y, y, n=4)
    launch()
    y += 1
    launch()
    assert y.tolist() == [6] * 4


def test_empty_arrays_launch(context, axpy, x):
    nothing = ga.empty(0, "float32", context=context)
    assert axpy.launch(0, 1, x[7:7], nothing, n=0).wait()
    assert axpy.launch(0, 1, nothing, np.empty(0, "float32"), n=0).wait()


def test_structured_scalars_pass_as_structs(program):
    records, out = np.array([(3, 0.5, 10), (0, 100, 0)], AFFINE), np.zeros(1, "float32")
    for by in (records[0], records.astype(AFFINE.newbyteorder())[0]):
        program["affine"](by, records, out, n=1)
        assert out[0] == 108
    packed = np.zeros((), [("tag", "i1"), ("scale", "f4"), ("shift", "i8")])
    with pytest.raises(TypeError, match=r"has 16 bytes, got 13.*align=True"):
        program["affine"](packed, records, out, n=1)
    with pytest.raises(TypeError, match="NumPy scalar"):
        program["affine"]((3, 0.5, 10), records, out, n=1)


def test_vectors_take_sequences_and_arrays_of_their_lanes(context, program):
    data, kernel = ga.zeros(8, "float32", context=context), program["vectors"]
    kernel((1, 2, 3, 4), data, grid=1, block=1)
    kernel(np.float32([10, 0, 0, 20]), data[1:5], grid=1, block=1)
    assert data.numpy().tolist() == [1, 10, 0, 4, 20, 0, 0, 0]
    with pytest.raises(TypeError, match="4 numbers"):
        kernel((1, 2), data, n=1)


@pytest.mark.parametrize("on_device", [True, False])
@pytest.mark.parametrize(
    ("first", "second", "overlap"),
    [
        (np.s_[1:], np.s_[1:], False),
        (np.s_[1:3], np.s_[3:], False),
        (np.s_[1:], np.s_[:], True),
        (np.s_[1:], np.s_[2:4], True),
    ],
)
def test_no_write_to_an_output_is_lost_to_another(program, on_device, first, second, overlap):
    expected = np.zeros(6, "int32")
    array = ga.asarray(expected, context=program.context) if on_device else expected.copy()
    launch = functools.partial(program["two_outputs"], array[first], array[second], n=1)
    # Where a buffer is an address, any view is passed as it is.
    if overlap and not (on_device and program.context.device.properties["native_addresses"]):
        with pytest.raises(ValueError, match=r"\(second\).*overlaps the one for `int \*first`"):
            launch()
    else:
        launch()
        expected[first][0], expected[second][1] = 1, 2
    assert_array_equal(np.asarray(array), expected)


def test_a_kernel_reaches_past_the_ends_of_a_view(context, program, axpy):
    whole = ga.asarray(np.arange(8, dtype="float32"), context=context)
    out = ga.zeros(6, "float32", context=context)
    axpy(6, 1, whole[1:3], out, n=6)
    assert out.numpy().tolist() == [1, 2, 3, 4, 5, 6]
    written = ga.zeros(6, "int32", context=context)
    program["two_outputs"](written[1:2], written[3:4], n=1)
    assert written.numpy().tolist() == [0, 1, 0, 0, 2, 0]


def test_a_view_never_misses_a_write_through_another_argument(context, axpy):
    array = ga.asarray(np.ones(4, "float32"), context=context)
    launch = functools.partial(axpy, 1, 2, array[1:3], array, n=1)
    if context.device.backend == "opencl":
        with pytest.raises(ValueError, match=r"\(y\).*overlaps"):
            launch()
    else:
        launch()
        assert array.numpy().tolist() == [3, 1, 1, 1]


def test_interleaved_numpy_outputs_do_not_overlap(program):
    array = np.zeros(4, "int32")
    program["two_outputs"](array[::2], array[1::2], n=1)
    assert array.tolist() == [1, 0, 0, 2]


def test_vectors_of_three_are_checked_with_their_padding(context, program):
    kernel, out = program["triples"], ga.zeros(1, "float32", context=context)
    width = 4 if context.device.backend == "opencl" else 3
    points = np.arange(2 * width, dtype="float32").reshape(2, width)
    kernel((0, 0, 10), ga.asarray(points, context=context), out, n=1)
    assert out.item() == points[1, 0] + 10
    with pytest.raises(TypeError, match=r"\(points\).*float32.*float64"):
        kernel((0, 0, 10), ga.asarray(points, "float64", context=context), out, n=1)
    if width == 4:
        for tight in (points[:, :3], np.zeros(2, "f4,f4,f4")):
            with pytest.raises(ValueError, match=r"\(points\).*pads to 4"):
                kernel((0, 0, 10), ga.asarray(tight, context=context), out, n=1)
