"""Matrix products, and the sums of products that come to one."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

from numpy.lib.array_utils import normalize_axis_tuple

from .array import Array
from .creation import as_arrays
from .manipulation import moveaxis
from .ufuncs import apply, fused, with_an_array

__all__ = [
    "dot", "matmul", "outer", "tensordot", "vecdot",
]  # fmt: skip


def matmul(x1: Any, x2: Any, /, out: Array | None = None) -> Array:
    """`x1 @ x2`, with NumPy's rules for vectors, batches and types."""
    owner, (x1, x2) = with_an_array((x1, x2), out)
    return owner._matmul(x1, x2, out)


def tensordot(x1: Any, x2: Any, /, axes: int | Sequence[Any] = 2) -> Array:
    """The sums of products over pairs of axes: two lists, or the last and the first so many."""
    a, b = as_arrays((x1, x2))
    if not isinstance(axes, Sequence):
        if (count := operator.index(axes)) < 0:
            raise ValueError(f"the number of axes cannot be negative, got {count}")
        axes = range(-count, 0), range(count)
    left, right = (
        normalize_axis_tuple(each, array.ndim) for each, array in zip(axes, (a, b), strict=True)
    )
    summed = [a.shape[axis] for axis in left]
    if summed != [b.shape[axis] for axis in right]:
        raise ValueError(f"the axes {left} of {a.shape} do not match {right} of {b.shape}")
    a, b = moveaxis(a, left, range(-len(left), 0)), moveaxis(b, right, range(len(right)))
    rows, columns, inner = a.shape[: a.ndim - len(left)], b.shape[len(right) :], math.prod(summed)
    product = a.reshape(math.prod(rows), inner) @ b.reshape(inner, math.prod(columns))
    return product.reshape(rows + columns)._as_result()  # type: ignore[no-any-return]


def _sum_of_products(a: Array, b: Array) -> Array:
    products = (apply("conjugate", (a,)) if a.dtype.kind == "c" else a) * b
    return products.sum(-1, products.dtype)


def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Array:
    """The dot products along an axis, with the conjugate of `x1`. The other axes are broadcast."""
    a, b = (moveaxis(each, axis, -1) for each in as_arrays((x1, x2)))
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"vectors of {a.shape[-1]} and {b.shape[-1]} elements have no dot product")
    return fused(_sum_of_products)(a, b)


def dot(a: Any, b: Any, /) -> Array:
    """NumPy's `dot`: over the last axis of `a`, and the last but one of `b`."""
    a, b = as_arrays((a, b))
    if not a.ndim or not b.ndim:
        return apply("multiply", (a, b))
    return matmul(a, b) if b.ndim <= 2 else tensordot(a, b, (-1, -2))


def outer(a: Any, b: Any, /) -> Array:
    """The matrix of the products of each element of `a` with each of `b`."""
    a, b = as_arrays((a, b))
    return apply("multiply", (a.reshape(-1)[:, None], b.reshape(-1)))
