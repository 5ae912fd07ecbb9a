"""DLPack on every device, with this package at both ends."""

import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga


class Foreign:
    """Shows nothing of an array but the protocol."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class Unversioned(Foreign):
    def __init__(self, array):
        super().__init__(array)
        self.__dlpack__ = lambda stream=None: array.__dlpack__(stream=stream)


@pytest.mark.parametrize("kind", [Foreign, Unversioned])
@pytest.mark.parametrize("index", [..., np.s_[1:, ::2], np.s_[::-1, 1], np.s_[2, 3], np.s_[:0]])
def test_a_view_crosses_with_no_copy(context, kind, index):
    host = np.arange(12, dtype="int32").reshape(3, 4)
    array = ga.asarray(host, context=context)
    crossed = ga.from_dlpack(kind(array[index]))
    assert_array_equal(crossed.numpy(), host[index], strict=True)
    crossed[...] = host[index] = -1
    crossed.synchronize()
    assert_array_equal(array.numpy(), host)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f8", "c8"])
def test_types_cross(context, dtype):
    assert ga.from_dlpack(Foreign(ga.zeros(2, dtype, context=context))).dtype == dtype


def test_a_foreign_array_goes_straight_to_a_kernel(context, axpy, slow_fill):
    x, y = (ga.zeros(4, "float32", context=context) for _ in range(2))
    slow_fill(x, 3, stream=ga.Stream(context=context))
    axpy(4, 2, Foreign(x), Foreign(y), n=4, stream=ga.Stream(context=context))
    assert y.numpy().tolist() == [6] * 4
    with pytest.raises(ValueError, match="not contiguous"):
        axpy(2, 2, Foreign(x[::2]), y, n=2)


def test_the_lender_lasts_until_the_work_is_done(context, slow_fill, eventually):
    array = ga.zeros(4, "float32", context=context)
    alive = weakref.ref(array)
    borrowed = ga.from_dlpack(Foreign(array))[:2]
    event = slow_fill(borrowed, 1, 0.3)
    del array, borrowed
    assert alive() is not None and not event.done()
    assert eventually(lambda: alive() is None) and event.done()


def test_an_unused_capsule_frees_its_array(context):
    array = ga.zeros(4, context=context)
    alive, capsule = weakref.ref(array), array.__dlpack__()
    del array
    assert alive() is not None
    del capsule
    assert alive() is None


def test_copies_to_and_from_the_host_are_explicit(context):
    host = np.arange(4.0)
    array = ga.from_dlpack(host, context=context)
    assert_array_equal(np.from_dlpack(array, device="cpu"), host)
    with pytest.raises(BufferError):
        ga.from_dlpack(host, context=context, copy=False)
    with pytest.raises(BufferError):
        array.__dlpack__(dl_device=(1, 0), copy=False)
    ga.from_dlpack(array, copy=True)[...] = np.zeros(4)
    assert_array_equal(array.numpy(), host)


def test_a_host_array_of_another_library_is_copied_back(axpy):
    y = np.ones(4, "float32")
    axpy(4, 2, Foreign(np.ones(4, "float32")), Foreign(y), n=4)
    assert y.tolist() == [3] * 4


def test_mistakes(context):
    array = ga.zeros(4, context=context)
    with pytest.raises(TypeError, match="DLPack"):
        ga.from_dlpack([1])
    with pytest.raises(ValueError, match="stream"):
        array.__dlpack__(stream=-2)
    assert hasattr(array, "__cuda_array_interface__") == (context.device.backend == "cuda")


def test_a_view_of_an_unaligned_loan_reaches_a_vector_pointer(context, program):
    array = ga.zeros(8, "float32", context=context)
    borrowed = ga.from_dlpack(Foreign(array[1:5]))
    for view in (borrowed, borrowed[:], borrowed.reshape(1, 4)):
        program["vectors"]((1, 0, 0, 2), view, grid=1, block=1)
    borrowed.synchronize()
    assert array.numpy().tolist() == [0, 3, 0, 0, 6, 0, 0, 0]
