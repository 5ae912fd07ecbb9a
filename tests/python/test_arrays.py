import copy
import gc

import hypothesis.extra.numpy as arrays
import hypothesis.strategies as st
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal

import gpuarray as ga

NUMBERS = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]
SHAPES = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=5)


def counting(shape, dtype="int32"):
    return np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)


def assert_same(array, expected):
    assert_array_equal(array.numpy(), expected, strict=True)


@given(data=st.data(), dtype=st.sampled_from(NUMBERS), shape=SHAPES, swapped=st.booleans())
def test_numpy_arrays_of_any_layout_come_back_the_same(context, data, dtype, shape, swapped):
    whole = counting(shape, np.dtype(dtype).newbyteorder("S" if swapped else "="))
    host = np.asarray(whole[data.draw(arrays.basic_indices(shape))])
    host = host.transpose(data.draw(st.permutations(range(host.ndim))))
    array = ga.asarray(host, context=context)
    assert (array.shape, array.dtype, array.nbytes) == (host.shape, dtype, host.nbytes)
    assert_same(array, host.astype(dtype))


@given(data=st.data(), shape=SHAPES)
def test_indexing_gives_numpys_views(context, data, shape):
    host = counting(shape)
    array = ga.asarray(host, context=context)
    for _ in range(2):
        index = data.draw(arrays.basic_indices(host.shape, allow_newaxis=True))
        host, array = np.asarray(host[index]), array[index]
        assert array.contiguous == host.flags.c_contiguous
        assert_same(array, host)


@given(data=st.data(), shape=SHAPES, from_device=st.booleans())
def test_assigning_to_a_view_changes_only_it(context, data, shape, from_device):
    host = counting(shape)
    array = ga.asarray(host, context=context)
    index = data.draw(arrays.basic_indices(shape))
    host[index] = values = -counting(np.shape(host[index])) - 1
    array[index] = ga.asarray(values, context=context) if from_device else values
    assert_same(array, host)


def test_assignment_broadcasts(context):
    array = ga.zeros((2, 3), "float32", context=context)
    array[...] = 7
    array[:, 1:] = [1, 2]
    assert array.numpy().tolist() == [[7, 1, 2], [7, 1, 2]]
    with pytest.raises(ValueError):
        array[0] = [1, 2]


def test_transpose_reshape_view_and_copy(context):
    host = counting((2, 3, 4))
    array = ga.asarray(host, context=context)
    assert array.T.strides == host.T.strides
    assert_same(array.transpose(1, -1, 0), host.transpose(1, -1, 0))
    assert_same(array.T.reshape(-1, 6), host.T.reshape(-1, 6))
    assert_same(array[:, 1].view("uint8"), host[:, 1].view("uint8"))
    assert array.copy("F").strides == host.copy("F").strides
    copy = array.copy()
    array.reshape((24,))[0] = 99
    assert (array[0, 0, 0].item(), copy[0, 0, 0].item()) == (99, 0)
    assert [row.shape for row in array] == [(3, 4)] * len(array)


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda a: a[2], IndexError),
        (lambda a: a[0, 0, 0], IndexError),
        (lambda a: a[..., ...], IndexError),
        (lambda a: a[::0], ValueError),
        (lambda a: a.reshape(4, -1), ValueError),
        (lambda a: a.reshape(-2, -3), ValueError),
        (lambda a: a.transpose(0, 0), ValueError),
        (lambda a: a.view("float64"), ValueError),
        (lambda a: a.copy("Z"), ValueError),
        (lambda a: bool(a), ValueError),
        (lambda a: a.host_view(), ValueError),
        (lambda a: np.asarray(a, copy=False), ValueError),
        (lambda a: ga.empty(-1, context=a.context), ValueError),
        (lambda a: ga.empty(1.5, context=a.context), TypeError),
        (lambda a: ga.asarray(["text"], context=a.context), TypeError),
        (lambda a: ga.asarray([None], context=a.context), TypeError),
    ],
)
def test_mistakes_are_refused(context, mistake, error):
    with pytest.raises(error):
        mistake(ga.zeros((2, 3), "int32", context=context))


@pytest.mark.parametrize("order", ["C", "F"])
def test_zeros_are_zero_in_a_reused_block(context, order):
    ga.asarray(np.ones((5, 7)), context=context)
    array = ga.zeros((5, 7), order=order, context=context)
    assert array.strides == np.zeros((5, 7), order=order).strides
    assert not np.asarray(array).any()


def test_structured_arrays(context):
    host = np.array(
        [(1, 2.5), (3, 4.5), (5, 6.5)], np.dtype([("a", "i1"), ("b", "f4")], align=True)
    )
    array = ga.asarray(host, context=context)
    assert_same(array, host)
    assert_same(array[::-2], host[::-2])


def test_asarray_copies_only_when_it_must(context):
    array = ga.asarray([[1, 2], [3, 4]], "int32", context=context)
    assert ga.asarray(array, "int32") is array
    assert_same(ga.asarray(array, "float32"), np.float32([[1, 2], [3, 4]]))
    other = ga.Context(context.device)
    moved = ga.asarray(array.T, context=other)
    assert moved.context is other and moved.numpy().tolist() == [[1, 3], [2, 4]]


def test_a_view_outlives_its_array_and_context(device):
    view = ga.asarray(counting(10), context=ga.Context(device))[5:]
    gc.collect()
    assert_same(view, counting(10)[5:])


@pytest.mark.parametrize("memory", ["mapped", "managed"])
def test_the_host_and_kernels_share_memory(context, axpy, memory):
    if not context.device.properties["mapped_host_memory"]:
        with pytest.raises(ga.UnsupportedError):
            ga.zeros(8, "float32", context=context, memory=memory).host_view()
        return
    array = ga.zeros(8, "float32", context=context, memory=memory)
    view = array.host_view()[4:]
    view[:] = 1
    axpy(8, 2, array, array, n=8)
    array.synchronize()
    del array
    gc.collect()
    assert view.tolist() == [3] * 4


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_the_copy_module_copies_the_elements(context, duplicate):
    array = ga.asarray(counting(4), context=context)
    second = duplicate(array)
    array[...] = counting(4)[::-1]
    assert_same(second, counting(4))
