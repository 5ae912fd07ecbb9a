"""NumPy's reductions and cumulative sum, as methods of arrays."""

from __future__ import annotations

import ctypes
import functools
import operator
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._capi import abi
from .._capi.library import lib
from .._runtime.dtypes import check_cast, device_dtype
from . import array as _array
from .expressions import check_output

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from .array import Array

Axis = int | tuple[int, ...] | None

_POSITIONS, _TRUTHS = device_dtype(np.intp), device_dtype(bool)


def chosen_axes(axis: Axis, ndim: int) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(ndim))
    if type(axis) is int and ndim:
        return (normalize_axis_index(axis, ndim),)
    listed = axis if isinstance(axis, tuple) else (axis,)
    if any(isinstance(each, bool) for each in listed):
        raise TypeError(f"an axis is an integer, got {axis!r}")
    numbers = tuple(map(operator.index, listed))
    if ndim == 0 and not isinstance(axis, tuple) and numbers[0] in (0, -1):
        return ()
    return normalize_axis_tuple(numbers, ndim)


@functools.lru_cache
def c_axes(axes: tuple[int, ...]) -> tuple[int, Any]:
    return len(axes), (ctypes.c_uint * len(axes))(*axes)


@functools.lru_cache
def reduced_shape(shape: tuple[int, ...], axes: tuple[int, ...], keepdims: bool) -> tuple[int, ...]:
    return tuple(
        1 if k in axes else size for k, size in enumerate(shape) if keepdims or k not in axes
    )


def check_shape(out: Array, shape: tuple[int, ...]) -> Array:
    if check_output(out).shape != shape:
        raise ValueError(f"the output has the shape {out.shape}, and the result {shape}")
    return out


def _place_for(
    source: Array, shape: tuple[int, ...], dtype: np.dtype[Any], out: Array | None
) -> Array:
    if "V" in (source.dtype.kind, dtype.kind):
        raise TypeError(f"there is no arithmetic on {source.dtype if dtype.kind != 'V' else dtype}")
    if out is not None and check_shape(out, shape).dtype == dtype:
        return out
    return _array.allocate(shape, dtype, source.context)


def _delivered(result: Array, out: Array | None) -> Array:
    if out is None:
        return result._as_result()
    if out is not result:
        out[...] = result
    return out


def _check_running_value(dtype: np.dtype[Any], out: Array | None, *, wraps: bool) -> None:
    """NumPy keeps its running value in `out`, so what a cast there loses depends on its loops."""
    if out is None:
        return
    stored = check_output(out).dtype
    rounds = stored.kind == "c" or (stored.kind == "f" and (wraps or dtype.kind != "c"))
    if not (
        rounds or np.can_cast(dtype, stored) or (wraps and {dtype.kind, stored.kind} <= {"i", "u"})
    ):
        raise TypeError(
            f"an output of {stored} cannot hold every {dtype}; assign the result to it instead"
        )


def _total_type(
    source: Array, dtype: DTypeLike | None, out: Array | None, integers: str
) -> np.dtype[Any]:
    """Without a `dtype`, bools and signed integers are added up as `integers`."""
    if dtype is not None:
        check_cast(source.dtype, device_dtype(dtype))
        return device_dtype(dtype)
    if out is not None and integers == "int64":
        return device_dtype(np.promote_types(source.dtype, check_output(out).dtype))
    if source.dtype.kind == "u" and integers == "int64":
        return device_dtype("uint64")
    return device_dtype(integers) if source.dtype.kind in "biu" else source.dtype


class Reductions:
    """The part of Array that folds axes. A result without axes is an array too."""

    __slots__ = ()

    @property
    def _self(self) -> Array:
        return cast("Array", self)

    def _reduce(
        self, op: int, axis: Axis, dtype: np.dtype[Any], out: Array | None, keepdims: bool
    ) -> Array:
        source = self._self
        axes = chosen_axes(axis, source.ndim)
        result = _place_for(source, reduced_shape(source.shape, axes, keepdims), dtype, out)
        lib.GpuArray_reduce_axes(result._pointer, source._pointer, op, *c_axes(axes))
        return _delivered(result, out)

    def _search(self, op: int, axis: int | None, out: Array | None, keepdims: bool) -> Array:
        if isinstance(axis, tuple):
            raise TypeError(f"the axis is one integer or None, got {axis}")
        if out is not None and not np.can_cast(check_output(out).dtype, np.intp):
            raise TypeError(f"positions cannot go in an output of {out.dtype}")
        return self._reduce(op, axis, _POSITIONS, out, keepdims)

    def sum(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
    ) -> Array:
        """The sum over the axes, or over all. It has the same bits on every run."""
        total = _total_type(self._self, dtype, out, "int64")
        _check_running_value(total, out, wraps=True)
        return self._reduce(abi.GA_REDUCE_SUM, axis, total, out, keepdims)

    def prod(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
    ) -> Array:
        """The product over the axes, or over all."""
        total = _total_type(self._self, dtype, out, "int64")
        _check_running_value(total, out, wraps=True)
        return self._reduce(abi.GA_REDUCE_PROD, axis, total, out, keepdims)

    def mean(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
    ) -> Array:
        """The mean over the axes, or over all. A `dtype` is real or complex."""
        total = _total_type(self._self, dtype, out, "float64")
        stored = total if out is None else check_output(out).dtype
        for each in (total, stored):
            if each.kind not in "fc":
                raise TypeError(f"a mean is real or complex, not {each}")
        if dtype is None:
            total = device_dtype(np.promote_types(total, stored))
        axes = axis if axis is None or isinstance(axis, tuple) else (axis,)
        return self._reduce(abi.GA_REDUCE_MEAN, axes, total, out, keepdims)

    def min(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """The least element, or NaN where there is one."""
        _check_running_value(self._self.dtype, out, wraps=False)
        return self._reduce(abi.GA_REDUCE_MIN, axis, self._self.dtype, out, keepdims)

    def max(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """The greatest element, or NaN where there is one."""
        _check_running_value(self._self.dtype, out, wraps=False)
        return self._reduce(abi.GA_REDUCE_MAX, axis, self._self.dtype, out, keepdims)

    def argmin(
        self, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
    ) -> Array:
        """The index of the first least element or NaN. With no axis, it counts in C order."""
        return self._search(abi.GA_REDUCE_ARGMIN, axis, out, keepdims)

    def argmax(
        self, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
    ) -> Array:
        """The index of the first greatest element or NaN. With no axis, it counts in C order."""
        return self._search(abi.GA_REDUCE_ARGMAX, axis, out, keepdims)

    def any(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """Whether some element is not zero."""
        return self._reduce(abi.GA_REDUCE_ANY, axis, _TRUTHS, out, keepdims)

    def all(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """Whether no element is zero."""
        return self._reduce(abi.GA_REDUCE_ALL, axis, _TRUTHS, out, keepdims)

    def cumsum(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """The running sums along an axis, or through all the elements in C order."""
        source = self._self
        total = _total_type(source, dtype, out, "int64")
        flat = axis is None or not source.ndim
        along = normalize_axis_index(0 if axis is None else axis, 1 if flat else source.ndim)
        if flat and out is None and not source.contiguous:
            result = source = source.astype(total, "C").reshape(-1)
        else:
            source = source.reshape(-1) if flat else source
            result = (
                source._empty_like(total, "K")
                if out is None
                else _place_for(source, source.shape, total, out)
            )
        lib.GpuArray_cumsum(result._pointer, source._pointer, along)
        return _delivered(result, out)
