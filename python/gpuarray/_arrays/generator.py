"""A generator of random numbers, with the methods of NumPy's."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._capi import abi
from .._capi.library import lib
from .._capi.values import extent
from .._runtime.context import ContextLike
from .._runtime.interception import traceable
from .array import Array
from .creation import as_array, asarray, empty
from .operands import check_output, check_shape
from .sorting import argsort, searchsorted, sort, unique

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Size = int | Sequence[int] | None

_WORDS = 1 << 64
# With fewer than one in this many chosen, repeats are rare, and cheaper to drop than a shuffle.
_SPARSE = 16


def _shape(size: Size) -> tuple[int, ...]:
    return () if size is None else extent(size, "size")


@traceable
def _reals(out: Array, state: Array, distribution: int, offset: float, scale: float) -> None:
    lib.GpuArray_random(out._pointer, state._pointer, distribution, float(offset), float(scale))


@traceable
def _integers(out: Array, state: Array, low: int, greatest: int) -> None:
    bits = low - _WORDS if low >= _WORDS // 2 else low
    lib.GpuArray_random_integers(out._pointer, state._pointer, bits, greatest - low)


class Generator:
    """From `default_rng`. Its numbers come from Philox, and are not NumPy's for the same seed.

    As in NumPy, reals are `float64` unless `dtype` says otherwise. With no `size`, a result has no
    dimensions. The state is on the device, so each run of a graph draws new numbers.
    """

    def __init__(self, state: Array) -> None:
        self._state = state

    def __repr__(self) -> str:
        return f"<Generator on {self._state.context.device.id}>"

    def _new(self, size: Size, dtype: DTypeLike, out: Array | None = None) -> Array:
        if out is None:
            return empty(_shape(size), dtype, context=self._state.context)._as_result()
        if check_output(out).dtype != dtype:
            raise TypeError(f"the output is {out.dtype}, and the numbers are {np.dtype(dtype)}")
        return out if size is None else check_shape(out, _shape(size))

    def _parameter(self, value: Any, dtype: DTypeLike) -> Array:
        return as_array(value, self._state).astype(dtype, casting="same_kind")

    def _drawn(
        self,
        distribution: int,
        parameters: tuple[Any, Any],
        size: Size,
        dtype: DTypeLike,
        out: Array | None = None,
    ) -> Array:
        """`parameters` are an offset and a scale."""
        if all(isinstance(each, Real) for each in parameters):
            result = self._new(size, dtype, out)
            _reals(result, self._state, distribution, *parameters)
            return result
        offset, scale = (self._parameter(each, dtype) for each in parameters)
        if (scale < 0).any():
            raise ValueError("the scale cannot be negative")
        shape = np.broadcast_shapes(offset.shape, scale.shape) if size is None else size
        result = self._drawn(distribution, (0, 1), shape, dtype)
        result *= scale
        result += offset
        return result

    def random(
        self, size: Size = None, dtype: DTypeLike = "float64", out: Array | None = None
    ) -> Array:
        """Uniform numbers from 0 up to 1, which it never gives."""
        return self._drawn(abi.GA_RANDOM_UNIFORM, (0, 1), size, dtype, out)

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: Size = None, *, dtype: DTypeLike = "float64"
    ) -> Array:
        """Uniform numbers from `low` up to `high`."""
        if not (isinstance(low, Real) and isinstance(high, Real)):
            low, high = (self._parameter(each, dtype) for each in (low, high))
        else:
            low, high = float(low), float(high)
        if not np.all(abs(high - low) <= float(np.finfo(dtype).max)):
            raise OverflowError(f"the range from {low} to {high} is not a finite {np.dtype(dtype)}")
        if np.any(high < low):
            raise ValueError("high cannot be less than low")
        return self._drawn(abi.GA_RANDOM_UNIFORM, (low, high - low), size, dtype)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike = "float64", out: Array | None = None
    ) -> Array:
        """Normal numbers with a mean of 0 and a deviation of 1."""
        return self._drawn(abi.GA_RANDOM_NORMAL, (0, 1), size, dtype, out)

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, *, dtype: DTypeLike = "float64"
    ) -> Array:
        """Normal numbers with the mean `loc` and the deviation `scale`."""
        return self._drawn(abi.GA_RANDOM_NORMAL, (loc, scale), size, dtype)

    def standard_exponential(
        self, size: Size = None, dtype: DTypeLike = "float64", *, out: Array | None = None
    ) -> Array:
        """Exponential numbers with a mean of 1."""
        return self._drawn(abi.GA_RANDOM_EXPONENTIAL, (0, 1), size, dtype, out)

    def exponential(
        self, scale: Any = 1.0, size: Size = None, *, dtype: DTypeLike = "float64"
    ) -> Array:
        """Exponential numbers with the mean `scale`."""
        return self._drawn(abi.GA_RANDOM_EXPONENTIAL, (0, scale), size, dtype)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size = None,
        dtype: DTypeLike = "int64",
        endpoint: bool = False,
    ) -> Array:
        """Integers from `low` up to `high`, or from 0 up to `low`. The bounds are numbers."""
        least, end = map(operator.index, (0, low) if high is None else (low, high))
        greatest, result = end - (not endpoint), self._new(size, dtype)
        if result.dtype.kind not in "biu":
            raise TypeError(f"random integers cannot be {result.dtype}")
        if not result.size:
            return result
        if greatest < least:
            raise ValueError(f"there are no integers from {least} up to {end}")
        limits = np.iinfo("uint8" if result.dtype.kind == "b" else result.dtype)
        if least < limits.min or greatest > limits.max:
            raise ValueError(f"the integers from {least} to {greatest} do not fit {result.dtype}")
        _integers(result, self._state, least, greatest)
        return result

    def _order(self, count: int) -> Array:
        return argsort(self.integers(_WORDS, size=count, dtype="uint64"))

    def _population(self, x: Any, axis: int) -> tuple[Array | None, int]:
        """An array and the size of its axis, or just a count."""
        if not np.ndim(x):
            if (count := operator.index(x)) < 0:
                raise ValueError(f"there cannot be {count} things to choose from")
            return None, count
        array = as_array(x, self._state)
        return array, array.shape[normalize_axis_index(axis, array.ndim)]

    def permutation(self, x: Any, axis: int = 0) -> Array:
        """The numbers up to `x`, or a copy of the array `x`, in a random order along an axis."""
        array, count = self._population(x, axis)
        order = self._order(count)
        return order if array is None else array.take(order, axis)

    def shuffle(self, x: Array, axis: int = 0) -> None:
        """Puts an array in a random order along an axis."""
        if not check_output(x).ndim:
            raise TypeError("an array with no dimensions cannot be shuffled")
        x[...] = self.permutation(x, axis)

    def _distinct(self, count: int, wanted: int) -> Array:
        if wanted * _SPARSE >= count:
            return self._order(count)[:wanted].copy()
        while True:
            drawn = self.integers(count, size=2 * wanted)
            firsts = unique(drawn, return_index=True)[1]
            if len(firsts) >= wanted:
                return drawn[sort(firsts)[:wanted]]

    def _weighted(self, p: Any, count: int, wanted: int, replace: bool) -> Array:
        chances = as_array(p, self._state)
        if chances.shape != (count,):
            raise ValueError(f"p has the shape {chances.shape}, for {count} things to choose from")
        tolerance = math.sqrt(np.finfo(chances.dtype if chances.dtype.kind == "f" else float).eps)
        chances = chances.astype("float64", copy=False)
        if not (chances.min() >= 0) & (abs(chances.sum() - 1) <= tolerance):
            raise ValueError("the chances in p cannot be negative, and must add up to 1")
        if replace:
            # A parallel running sum may step up by a rounding at a chance of 0.
            possible = chances.nonzero()[0]
            totals = chances[possible].cumsum()
            return possible[searchsorted(totals[:-1], self.random(wanted) * totals[-1], "right")]
        if int((chances > 0).sum()) < wanted:
            raise ValueError(f"fewer than {wanted} of the chances in p are above 0")
        return argsort(self.standard_exponential(count) / chances)[:wanted].copy()

    def choice(
        self, a: Any, size: Size = None, replace: bool = True, p: Any = None, axis: int = 0
    ) -> Array:
        """Picks from the numbers up to `a`, or along an array, by the chances `p` or evenly."""
        array, count = self._population(a, axis)
        wanted = math.prod(_shape(size))
        if wanted > count and not (replace and count):
            raise ValueError(f"{wanted} cannot be chosen from {count} with replace={replace}")
        if p is not None:
            chosen = self._weighted(p, count, wanted, replace)
        else:
            chosen = self.integers(count, size=wanted) if replace else self._distinct(count, wanted)
        chosen = chosen.reshape(_shape(size))._as_result()
        return chosen if array is None else array.take(chosen, axis)


def default_rng(seed: Any = None, *, context: ContextLike = None) -> Generator:
    """A generator. A seed is what NumPy takes for a SeedSequence, and None gives a fresh one."""
    if isinstance(seed, Generator):
        return seed
    if not isinstance(seed, int | np.integer) or not 0 <= int(seed) < _WORDS:
        sequence = (
            seed if isinstance(seed, np.random.SeedSequence) else np.random.SeedSequence(seed)
        )
        seed = sequence.generate_state(1, np.uint64)[0]
    return Generator(asarray(np.array([seed, 0], np.uint64), context=context))
