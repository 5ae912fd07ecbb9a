import asyncio
import concurrent.futures
import signal
import time
import weakref

import numpy as np
import pytest

import gpuarray as ga


@pytest.fixture
def x(context):
    return ga.zeros(8, "float32", context=context)


def test_streams_see_each_others_results(context, axpy, slow_fill, x):
    y = ga.zeros(8, "float32", context=context)
    first, second = ga.Stream(context=context), ga.Stream(context=context)
    slow_fill(x, 3, stream=first)
    axpy(8, 1, x, y, n=8, stream=second)
    axpy.bind(8, 1, x, y, n=8, stream=first)()
    assert y.numpy().tolist() == [6] * 8


def test_events_time_and_order_work(context, program, slow_fill, x):
    first, second = ga.Stream(context=context), ga.Stream(context=context)
    start = first.record()
    end = slow_fill(x, 1, 0.3, stream=first)
    assert not end.wait(timeout=0.001)
    second.wait(end)
    second.synchronize()
    assert end.done()
    assert 0.01 < end.seconds_since(start) < 30


@pytest.mark.parametrize("by_array", [False, True])
def test_a_launch_starts_after_what_it_names(context, program, slow_fill, x, by_array):
    slow = slow_fill(x, 1, stream=ga.Stream(context=context))
    program["idle"].launch(n=1, after=[x if by_array else slow]).wait()
    assert slow.done()


def test_launches_are_futures(slow_fill, x):
    events = [slow_fill(x, value, 0.02) for value in range(3)]
    futures = [event.future() for event in events]
    finished = concurrent.futures.as_completed(futures, timeout=30)
    assert {future.result() for future in finished} == set(events)


def test_other_tasks_run_during_an_await(slow_fill, x):
    async def main():
        event = slow_fill(x, 2, 0.3)
        meanwhile = []
        asyncio.get_running_loop().call_soon(lambda: meanwhile.append(event.done()))
        assert await event is event
        return meanwhile, event.done()

    assert asyncio.run(main()) == ([False], True)


@pytest.mark.parametrize(
    "wait",
    [
        lambda x, event: event.wait(),
        lambda x, event: x.numpy(),
        lambda x, event: ga.empty(1, context=x.context).numpy(),
        lambda x, event: ga.asarray(np.zeros(1 << 14), context=x.context),
        lambda x, event: x.context.synchronize(),
        lambda x, event: ga.Stream.default(x.context).synchronize(),
    ],
    ids=["event", "numpy", "other array", "upload", "context", "stream"],
)
def test_a_long_wait_answers_ctrl_c(slow_fill, x, wait):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    event = slow_fill(x, 1, 0.7)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.02)
            wait(x, event)
        assert not event.done()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    event.wait()


def test_a_long_wait_lets_other_threads_run(slow_fill, x):
    event = slow_fill(x, 1, 0.5)
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(event.wait)
        time.sleep(0.02)
        assert not event.done() and waiting.result()


def test_asynchronous_copies(context, x):
    stream, other = ga.Stream(context=context), ga.empty(8, "float32", context=context)
    up, down = (ga.pinned_empty(8, "float32", context=context) for _ in range(2))
    up[:] = range(8)
    ga.copy_async(x, up, stream=stream)
    ga.copy_async(other, x)
    ga.memset_async(other[6:], 0, stream=stream)
    ga.copy_async(down, other, stream=stream)
    stream.synchronize()
    assert down.tolist() == [0, 1, 2, 3, 4, 5, 0, 0]
    with pytest.raises(TypeError, match="float64"):
        ga.copy_async(x, np.zeros(8))
    with pytest.raises(ValueError, match="shape"):
        ga.copy_async(x, up[1:])
    with pytest.raises(ValueError, match="contiguous"):
        ga.copy_async(x[:4], up[::2])


def test_the_hosts_array_lasts_as_long_as_its_copy(context, slow_fill, x, eventually):
    host = ga.pinned_empty(8, "float32", context=context)
    host[:] = 5
    alive = weakref.ref(host)
    slow_fill(x, 1, 0.3)
    ga.copy_async(x, host)
    del host
    assert alive() is not None
    assert x.numpy().tolist() == [5] * 8
    assert eventually(lambda: alive() is None)


def test_a_native_stream_can_be_wrapped(context, slow_fill, x):
    owner = ga.Stream(context=context)
    wrapped = ga.Stream.wrap(owner.native, context=context)
    assert (wrapped.native, wrapped.priority) == (owner.native, 0)
    event = slow_fill(x, 1, stream=wrapped)
    owner.synchronize()
    assert event.done()
    assert x.numpy().all()
