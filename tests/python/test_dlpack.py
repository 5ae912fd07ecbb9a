"""DLPack on every device, with this package at both ends."""

import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga
from gpuarray._interop import dlpack
from stand_ins import Foreign


class Unversioned(Foreign):
    def __init__(self, array):
        super().__init__(array)
        self.__dlpack__ = lambda stream=None: array.__dlpack__(stream=stream)


@pytest.mark.parametrize("kind", [Foreign, Unversioned])
@pytest.mark.parametrize(
    "index", [..., np.s_[1:, ::2], np.s_[1:0:-1, 1], np.s_[2, 3, ...], np.s_[:0]]
)
def test_a_view_crosses_with_no_copy(context, kind, index):
    host = np.arange(12, dtype="int32").reshape(3, 4)
    array = ga.asarray(host, context=context)
    crossed = ga.from_dlpack(kind(array[index]), context=context)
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
    if context.device.backend != "cpu":  # An array on the host is copied, whatever its layout.
        with pytest.raises(ValueError, match="not contiguous"):
            axpy(2, 2, Foreign(x[::2]), y, n=2)


class Copying(Foreign):
    """Gives a copy. One that `obeys` does so only where it may."""

    def __init__(self, array, obeys):
        super().__init__(array)
        self.__dlpack__ = lambda copy=None, **options: array.__dlpack__(
            copy=not (obeys and copy is False), **options
        )


def test_copy_false_shares_or_raises(context, axpy):
    array = ga.zeros(4, "float32", context=context)
    ga.from_dlpack(Copying(array, obeys=True), context=context, copy=False)[...] = 1
    assert array.numpy().tolist() == [1] * 4
    with pytest.raises(BufferError, match="gave a copy"):
        ga.from_dlpack(Copying(array, obeys=False), context=context, copy=False)
    with pytest.raises(BufferError, match="context"):
        ga.from_dlpack(array, context=ga.Context(context.device), copy=False)


@pytest.mark.parametrize("hosted", [False, True])
def test_a_kernel_never_writes_to_a_producers_copy(context, axpy, hosted):
    x = np.ones(4, "float32") if hosted else ga.asarray(np.ones(4, "float32"), context=context)
    y = x.copy()
    axpy(4, 2, Copying(x, obeys=False), Copying(y, obeys=True), n=4)
    assert np.asarray(y).tolist() == [3] * 4
    with pytest.raises(ValueError, match=r"\(y\).*gave a copy"):
        axpy(4, 2, x, Copying(y, obeys=False), n=4)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_a_capsule_is_consumed_once(context, version, eventually):
    array = ga.zeros(4, context=context)
    producer, alive = Foreign(ga.zeros(0, context=context)), weakref.ref(array)
    capsule = array.__dlpack__(max_version=version)
    producer.__dlpack__ = lambda **_: capsule
    borrowed = ga.from_dlpack(producer, context=context)
    assert '"used_dltensor' in repr(capsule)
    with pytest.raises(BufferError, match="no unused capsule"):
        ga.from_dlpack(producer, context=context)
    del array, borrowed
    assert eventually(lambda: alive() is None)


def test_an_empty_export_has_no_address(context):
    capsule = ga.zeros(4, context=context)[:0].__dlpack__()
    assert dlpack.tensor_of(capsule).data is None


def test_a_negative_stride_is_not_exported(context):
    backwards = ga.asarray([1, 2, 3], context=context)[::-1]
    with pytest.raises(BufferError, match="negative"):
        backwards.__dlpack__()
    assert ga.from_dlpack(Copying(backwards, obeys=False)).numpy().tolist() == [3, 2, 1]


def test_managed_memory_is_on_every_cuda_device(cuda):
    array = ga.zeros(4, context=cuda, memory="managed")
    producer = Foreign(array)
    producer.__dlpack_device__ = lambda: (13, 0)
    ga.from_dlpack(producer, context=cuda, copy=False)[...] = 2
    assert array.numpy().tolist() == [2] * 4


def test_from_dlpack_takes_a_device(context):
    host = np.arange(4.0)
    for source in (host, *(Foreign(ga.asarray(host, context=one)) for one in ga.devices())):
        array = ga.from_dlpack(source, device=context.device)
        assert array.context is context
        assert_array_equal(array.numpy(), host)


def test_an_unused_capsule_frees_its_array(context):
    array = ga.zeros(4, context=context)
    alive, capsule = weakref.ref(array), array.__dlpack__()
    del array
    assert alive() is not None
    del capsule
    assert alive() is None


def test_copies_to_and_from_the_host_are_explicit(context):
    if context.device.backend == "cpu":
        pytest.skip("its memory is the host's")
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
    with pytest.raises(AttributeError, match="DLPack"):
        ga.from_dlpack([1])
    elsewhere = Foreign(array)
    elsewhere.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(BufferError, match="not available"):
        ga.from_dlpack(elsewhere)
    with pytest.raises(ValueError, match="stream"):
        array.__dlpack__(stream=-2)
    assert hasattr(array, "__cuda_array_interface__") == (context.device.backend == "cuda")


def test_a_view_of_an_unaligned_loan_reaches_a_vector_pointer(context, program):
    array = ga.zeros(8, "float32", context=context)
    borrowed = ga.from_dlpack(Foreign(array[1:5]), context=context)
    for view in (borrowed, borrowed[:], borrowed.reshape(1, 4)):
        program["vectors"]((1, 0, 0, 2), view, grid=1, block=1)
    borrowed.synchronize()
    assert array.numpy().tolist() == [0, 3, 0, 0, 6, 0, 0, 0]
