"""Futures whose callbacks run on a thread of their own, so that they may wait for other futures."""

from __future__ import annotations

import functools
import logging
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def _call_each(callbacks: queue.SimpleQueue[Callable[[], object]]) -> None:
    while True:
        try:
            callbacks.get()()
        except Exception:
            logging.getLogger("concurrent.futures").exception("a future's callback failed")


@functools.cache
def _callbacks() -> queue.SimpleQueue[Callable[[], object]]:
    callbacks: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
    name = "gpuarray-callbacks"
    threading.Thread(target=_call_each, args=(callbacks,), name=name, daemon=True).start()
    return callbacks


class Promise(Future[T]):
    def add_done_callback(self, fn: Callable[[Future[T]], object]) -> None:
        if self.done():
            super().add_done_callback(fn)
        else:
            super().add_done_callback(lambda done: _callbacks().put(functools.partial(fn, done)))
