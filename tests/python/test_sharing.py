"""The order of work on memory that another library, or the host, uses too."""

import gc
import weakref

import numpy as np
import pytest

import gpuarray as ga
from stand_ins import Foreign


@pytest.fixture(params=["default stream", "further stream"])
def stream(request, context):
    return ga.Stream(context=context) if request.param == "further stream" else None


def test_an_exported_block_is_reused_only_after_its_consumers_work(context, other):
    array = ga.asarray(np.ones(1000, "float32"), context=context)
    array.synchronize()
    theirs, capsule = other.take(array)
    other.delay()
    result = other.copy(theirs)
    del array, theirs, capsule
    fresh = ga.zeros(1000, "float32", context=context)
    assert not fresh.numpy().any()
    assert result.numpy().sum() == 1000


def test_an_array_is_written_only_after_the_work_of_a_consumer_that_has_gone(cuda, other):
    array = ga.asarray(np.ones(4, "float32"), context=cuda)
    array.synchronize()
    theirs, capsule = other.take(array)
    other.delay()
    result = other.copy(theirs)
    del theirs, capsule
    ga.memset_async(array, 0, stream=ga.Stream(context=cuda))
    assert result.numpy().sum() == 4


def test_an_import_follows_its_owners_later_work(context, other, axpy, stream):
    tensor, y = other.zeros(4), ga.zeros(4, "float32", context=context)
    x = ga.asarray(tensor)
    axpy(4, 2, x, y, n=4, stream=stream)
    other.delay()
    other.fill(tensor.array, 3)
    axpy(4, 2, x, y, n=4, stream=stream)
    assert y.numpy().tolist() == [6] * 4
    other.delay()
    other.fill(tensor.array, 4)
    assert x.numpy().tolist() == [4] * 4


def test_an_owner_follows_the_work_on_its_import(other, slow_fill, stream):
    tensor = other.zeros(4)
    array = ga.from_dlpack(tensor)
    event = slow_fill(array, 5, 0.3, stream=stream)
    result = other.copy(tensor.array)
    assert not event.done()
    assert result.numpy().tolist() == [5] * 4


def test_an_owner_that_does_not_tell_its_stream_follows_too(other, slow_fill, stream):
    tensor = other.zeros(4)
    array = ga.from_dlpack(Foreign(tensor.array))
    slow_fill(array, 5, stream=stream)
    assert other.copy(tensor.array).numpy().tolist() == [5] * 4


def test_two_imports_are_ordered_like_one_array(context, other, axpy, slow_fill):
    tensor, y = other.zeros(4), ga.zeros(4, "float32", context=context)
    first, second = ga.asarray(tensor), ga.asarray(tensor)
    slow_fill(first, 3, stream=ga.Stream(context=context))
    axpy(4, 2, second, y, n=4, stream=ga.Stream(context=context))
    assert y.numpy().tolist() == [6] * 4


@pytest.mark.parametrize("in_a_cycle", [False, True])
def test_the_lender_lasts_until_the_work_is_done(other, slow_fill, eventually, in_a_cycle):
    tensor = other.zeros(4)
    alive, holder = weakref.ref(tensor.array), [ga.from_dlpack(tensor)[:2]]
    holder += [holder] * in_a_cycle
    gc.collect()
    event = slow_fill(holder[0], 1, 0.5)
    del tensor, holder
    gc.collect()
    assert alive() is not None or event.done()
    assert eventually(lambda: alive() is None) and event.done()


@pytest.mark.parametrize("memory", ["mapped", "managed"])
def test_a_host_view_sees_later_launches(context, slow_fill, stream, memory):
    try:
        array = ga.zeros(4, "float32", context=context, memory=memory)
        view = array.host_view()
    except ga.UnsupportedError as problem:
        pytest.skip(str(problem))
    slow_fill(array, 7, stream=stream)
    assert view.tolist() == [7] * 4
    del view
    assert not slow_fill(array, 8, 0.3, stream=stream).done()
    shared = np.from_dlpack(array, device="cpu", copy=False)
    shared += 1
    assert array.numpy().tolist() == [9] * 4


def test_a_copy_is_done_with_ordinary_host_memory_when_it_returns(context, slow_fill, stream):
    array, host = ga.zeros(4, "float32", context=context), np.full(4, 2, "float32")
    slow_fill(array, 1, stream=stream)
    ga.copy_async(array, host, stream=stream)
    host[:] = 3
    assert array.numpy().tolist() == [2] * 4
    slow_fill(array, 4, stream=stream)
    ga.copy_async(host, array, stream=stream)
    assert host.tolist() == [4] * 4


def test_copies_through_pinned_memory_are_ordered(context, slow_fill):
    source = ga.zeros(4, "float32", context=context)
    middle = ga.pinned_empty(8, "float32", context=context)
    middle[:] = 0
    first, result = ga.Stream(context=context), ga.zeros(4, "float32", context=context)
    slow_fill(source, 6, stream=first)
    ga.copy_async(middle[2:6], source, stream=first)
    ga.copy_async(result, middle[4:], stream=ga.Stream(context=context))
    assert result.numpy().tolist() == [6, 6, 0, 0]
    slow_fill(source, 7, stream=first)
    ga.copy_async(middle[:4], source, stream=first)
    assert ga.asarray(middle[:4], context=context).numpy().tolist() == [7] * 4


def test_a_futures_callback_may_wait_for_another_future(context, slow_fill, eventually):
    array, seen = ga.zeros(4, "float32", context=context), []
    first, second = slow_fill(array, 1, 0.2), slow_fill(array, 2)
    later = second.future()
    first.future().add_done_callback(lambda _: seen.append(later.result(timeout=5)))
    assert eventually(lambda: seen == [second])
