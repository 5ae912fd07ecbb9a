"""NumPy's reductions and running totals, as methods of arrays."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from numpy.lib.array_utils import normalize_axis_index

from .._capi import abi
from .indexing import Axis, chosen_axes

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

    from .array import Array


def _folded(
    source: Any, op: int, axis: Axis, dtype: DTypeLike | None, out: Array | None, keepdims: bool
) -> Array:
    return cast("Array", source._reduce(op, chosen_axes(axis, source.ndim), dtype, out, keepdims))


def _found(source: Any, op: int, axis: int | None, out: Array | None, keepdims: bool) -> Array:
    if isinstance(axis, tuple):
        raise TypeError(f"the axis is one integer or None, got {axis}")
    return _folded(source, op, axis, None, out, keepdims)


def _running(
    source: Any, op: int, axis: int | None, dtype: DTypeLike | None, out: Array | None
) -> Array:
    along = None if axis is None else normalize_axis_index(axis, source.ndim or 1)
    return cast("Array", source._accumulate(op, along if source.ndim else None, dtype, out))


class Reductions:
    """The part of Array that folds axes. A result without axes is an array too."""

    __slots__ = ()

    def sum(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
    ) -> Array:
        """The sum over the axes, or over all. It has the same bits on every run."""
        return _folded(self, abi.GA_REDUCE_SUM, axis, dtype, out, keepdims)

    def prod(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
    ) -> Array:
        """The product over the axes, or over all."""
        return _folded(self, abi.GA_REDUCE_PROD, axis, dtype, out, keepdims)

    def mean(
        self,
        axis: Axis = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        keepdims: bool = False,
    ) -> Array:
        """The mean over the axes, or over all. A `dtype` is real or complex."""
        axes = axis if axis is None or isinstance(axis, tuple) else (axis,)
        return _folded(self, abi.GA_REDUCE_MEAN, axes, dtype, out, keepdims)

    def min(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """The least element, or NaN where there is one."""
        return _folded(self, abi.GA_REDUCE_MIN, axis, None, out, keepdims)

    def max(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """The greatest element, or NaN where there is one."""
        return _folded(self, abi.GA_REDUCE_MAX, axis, None, out, keepdims)

    def argmin(
        self, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
    ) -> Array:
        """The index of the first least element or NaN. With no axis, it counts in C order."""
        return _found(self, abi.GA_REDUCE_ARGMIN, axis, out, keepdims)

    def argmax(
        self, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
    ) -> Array:
        """The index of the first greatest element or NaN. With no axis, it counts in C order."""
        return _found(self, abi.GA_REDUCE_ARGMAX, axis, out, keepdims)

    def any(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """Whether some element is not zero."""
        return _folded(self, abi.GA_REDUCE_ANY, axis, None, out, keepdims)

    def all(self, axis: Axis = None, out: Array | None = None, keepdims: bool = False) -> Array:
        """Whether no element is zero."""
        return _folded(self, abi.GA_REDUCE_ALL, axis, None, out, keepdims)

    def cumsum(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """The running sums along an axis, or through all the elements in C order."""
        return _running(self, abi.GA_REDUCE_SUM, axis, dtype, out)

    def cumprod(
        self, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Array:
        """The running products along an axis, or through all the elements in C order."""
        return _running(self, abi.GA_REDUCE_PROD, axis, dtype, out)
