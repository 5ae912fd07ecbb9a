"""Passes a kernel a view that starts where no buffer can."""

from __future__ import annotations

import ctypes

import numpy as np

from .._arrays.array import Array, allocate, over
from .._arrays.layout import dense
from .._capi import abi
from .._capi.library import lib, output

_BYTE = np.dtype("uint8")
_ALIGNMENT = 4096  # No device asks for more.


def _move(destination: Array, source: Array) -> None:
    to, start = destination._layout.offset, source._layout.offset
    lib.gpudata_move(destination._handle.data, to, source._handle.data, start, source.nbytes)


class Shifted:
    """A copy of all the view's buffer, placed so that `view` is aligned in it.

    A kernel may reach past either end of a view, as a stencil does for its ghost cells.
    """

    def __init__(self, view: Array) -> None:
        buffer, offset = view._handle.data, view._layout.offset
        size = output(ctypes.c_size_t, lib.gpudata_property, buffer, abi.GA_BUFFER_PROP_SIZE).value
        self._whole = over(buffer, dense((size,), 1), _BYTE, view.context, view.writeable)
        padding = -offset % _ALIGNMENT
        self._copy = allocate((padding + size,), _BYTE, view.context)[padding:]
        lib.gpudata_set_padding(self._copy._handle.data, padding)
        self._before: Array | None = None
        _move(self._copy, self._whole)
        self.view = self._copy[offset : offset + view.nbytes]

    def expect_other_writers(self) -> None:
        """Another argument of the launch may write to the buffer too."""
        if self._before is None:
            self._before = self._copy.copy()

    def write_back(self) -> None:
        if self._before is None:
            _move(self._whole, self._copy)
        else:
            self._before ^= self._copy
            self._whole ^= self._before
