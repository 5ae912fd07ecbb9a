"""Waits that answer Ctrl-C, futures, and the thread that notices when work has ended.

No Python code runs on a thread of the library: such a thread would be killed in the middle of C++
frames if it asked for the GIL while the interpreter exits. The library's callback is libc's
sem_post, and a daemon thread that waits on the semaphore does the rest.
"""

from __future__ import annotations

import collections
import ctypes
import functools
import math
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .._capi.library import output

if TYPE_CHECKING:
    from collections.abc import Generator
    from concurrent.futures import Future

T = TypeVar("T")

_SLICE_SECONDS = 0.05
_SEMAPHORE_BYTES = 32


def wait(poll: Callable[..., None], handle: object, timeout: float | None = None) -> bool:
    """Calls a *_poll function in slices, between which Python handles signals."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    while True:
        left = max(0.0, deadline - time.monotonic())
        if output(ctypes.c_int, poll, handle, min(left, _SLICE_SECONDS)).value:
            return True
        if left <= _SLICE_SECONDS:
            return False


@functools.cache
def _libc() -> ctypes.CDLL:
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    return libc


class Semaphore:
    """A C callback, `post` with `address`, that Python can wait for.

    Its memory comes from malloc, because the library may post it after the interpreter has gone.
    """

    def __init__(self) -> None:
        self.address = ctypes.c_void_p(_libc().malloc(_SEMAPHORE_BYTES))
        self.post = _libc().sem_post
        _libc().sem_init(self.address, 0, 0)

    def take(self, timeout: float | None = 0) -> bool:
        if timeout is None:
            return not _libc().sem_wait(self.address)
        if not timeout:
            return not _libc().sem_trywait(self.address)
        seconds, fraction = divmod(time.time() + timeout, 1)
        deadline = (ctypes.c_long * 2)(int(seconds), int(fraction * 1e9))
        return not _libc().sem_timedwait(self.address, deadline)

    def free(self) -> None:
        _libc().free(self.address)


class Watcher:
    """Calls each check until it returns True: when `bell` is posted, and at intervals."""

    def __init__(self) -> None:
        self.bell = Semaphore()
        self._checks: collections.deque[Callable[[], bool]] = collections.deque()
        threading.Thread(target=self._run, name="gpuarray-watcher", daemon=True).start()

    def watch(self, check: Callable[[], bool]) -> None:
        """Takes no lock, so a finalizer may call it."""
        self._checks.append(check)
        self.bell.post(self.bell.address)

    def _run(self) -> None:
        while True:
            self.bell.take(_SLICE_SECONDS if self._checks else None)
            while self.bell.take():
                pass
            for _ in range(len(self._checks)):
                self._check_next()

    def _check_next(self) -> None:
        check = self._checks.popleft()
        if not check():
            self._checks.append(check)


watcher = functools.cache(Watcher)


def future(
    result: T, done: Callable[[], bool], notify: Callable[..., None], handle: object
) -> Future[T]:
    """A future that gives `result` once `done` says so, or what `done` raises."""
    from .promise import Promise  # Its imports take longer than this whole package's.

    promise: Future[T] = Promise()
    promise.set_running_or_notify_cancel()

    def settle() -> bool:
        try:
            if not done():
                return False
        except Exception as problem:
            promise.set_exception(problem)
        else:
            promise.set_result(result)
        return True

    if not settle():
        watching = watcher()
        notify(handle, watching.bell.post, watching.bell.address)
        watching.watch(settle)
    return promise


def awaited(promise: Future[T]) -> Generator[Any, None, T]:
    import asyncio

    return asyncio.wrap_future(promise).__await__()
