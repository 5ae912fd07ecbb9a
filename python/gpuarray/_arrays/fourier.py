"""The library's Fourier transform, under NumPy's names for its cases."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.lib.array_utils import normalize_axis_tuple

from .._capi import abi
from .._capi.library import constants, lib
from .._capi.values import c_sizes, choice, natural
from .._runtime.context import ContextLike
from .._runtime.interception import traceable
from .array import Array
from .calls import made_by
from .creation import as_array
from .filled import arange
from .indexing import c_axes
from .manipulation import roll
from .ufuncs import apply

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Numbers = Sequence[int] | None

_INVERSE, _REAL = abi.GA_FFT_INVERSE, abi.GA_FFT_REAL
_OPPOSITE = {None: "forward", "backward": "forward", "forward": "backward"}


@traceable
def _transform(x: Any, sizes: Numbers, axes: Numbers, norm: str | None, flags: int) -> Array:
    array = as_array(x)
    if axes is None:
        axes = range(-(array.ndim if sizes is None else len(sizes)), 0)
    chosen = normalize_axis_tuple(tuple(axes), array.ndim)
    listed = None
    if sizes is not None:
        if len(sizes) != len(chosen):
            raise ValueError(f"there are {len(sizes)} sizes for {len(chosen)} axes")
        listed = c_sizes(
            tuple(
                array.shape[axis] if size == -1 else natural(size, "a size")
                for size, axis in zip(sizes, chosen, strict=True)
            )
        )
    scaling = choice("backward" if norm is None else norm, constants("GA_FFT_NORM_"), "norm")
    return made_by(lib.GpuArray_fft, array, array._pointer, *c_axes(chosen), listed, flags, scaling)


def _along(x: Any, n: int | None, axis: int, norm: str | None, flags: int) -> Array:
    return _transform(x, None if n is None else (natural(n, "n"),), (axis,), norm, flags)


def fft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The transform, along an axis, which is cut or padded to `n`."""
    return _along(x, n, axis, norm, 0)


def fft2(
    x: Any, /, s: Numbers = None, axes: Numbers = (-2, -1), norm: str | None = "backward"
) -> Array:
    """The transform, over two axes."""
    return _transform(x, s, axes, norm, 0)


def fftn(
    x: Any, /, s: Numbers = None, axes: Numbers = None, norm: str | None = "backward"
) -> Array:
    """The transform, over any axes, which are cut or padded to the sizes `s`."""
    return _transform(x, s, axes, norm, 0)


def ifft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The inverse of `fft`, along an axis."""
    return _along(x, n, axis, norm, _INVERSE)


def ifft2(
    x: Any, /, s: Numbers = None, axes: Numbers = (-2, -1), norm: str | None = "backward"
) -> Array:
    """The inverse of `fft2`, over two axes."""
    return _transform(x, s, axes, norm, _INVERSE)


def ifftn(
    x: Any, /, s: Numbers = None, axes: Numbers = None, norm: str | None = "backward"
) -> Array:
    """The inverse of `fftn`, over any axes."""
    return _transform(x, s, axes, norm, _INVERSE)


def rfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The first half of the transform of real numbers, along an axis."""
    return _along(x, n, axis, norm, _REAL)


def rfft2(
    x: Any, /, s: Numbers = None, axes: Numbers = (-2, -1), norm: str | None = "backward"
) -> Array:
    """The first half of the transform of real numbers, over two axes."""
    return _transform(x, s, axes, norm, _REAL)


def rfftn(
    x: Any, /, s: Numbers = None, axes: Numbers = None, norm: str | None = "backward"
) -> Array:
    """The first half of the transform of real numbers, over any axes."""
    return _transform(x, s, axes, norm, _REAL)


def irfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The inverse of `rfft`, along an axis."""
    return _along(x, n, axis, norm, _INVERSE | _REAL)


def irfft2(
    x: Any, /, s: Numbers = None, axes: Numbers = (-2, -1), norm: str | None = "backward"
) -> Array:
    """The inverse of `rfft2`, over two axes."""
    return _transform(x, s, axes, norm, _INVERSE | _REAL)


def irfftn(
    x: Any, /, s: Numbers = None, axes: Numbers = None, norm: str | None = "backward"
) -> Array:
    """The inverse of `rfftn`, over any axes."""
    return _transform(x, s, axes, norm, _INVERSE | _REAL)


def hfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The real transform of a signal with Hermitian symmetry, from its first half."""
    return irfft(apply("conjugate", (x,)), n, axis, _OPPOSITE.get(norm, norm))


def ihfft(x: Any, /, n: int | None = None, axis: int = -1, norm: str | None = "backward") -> Array:
    """The inverse of `hfft`."""
    return apply("conjugate", (rfft(x, n, axis, _OPPOSITE.get(norm, norm)),))


def _frequencies(steps: Array, n: int, d: float, dtype: DTypeLike | None) -> Array:
    if n * d == 0:
        raise ValueError(f"{n} samples that are {d} apart have no frequencies")
    scaled: Array = steps.astype("float64" if dtype is None else dtype) * (1.0 / (n * d))
    return scaled


def fftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: ContextLike = None
) -> Array:
    """The frequency of each value of `fft`, for `n` samples that are `d` apart."""
    half = natural(n, "n") // 2
    return _frequencies(roll(arange(-half, n - half, device=device), -half), n, d, dtype)


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: DTypeLike | None = None, device: ContextLike = None
) -> Array:
    """The same for `rfft`."""
    return _frequencies(arange(natural(n, "n") // 2 + 1, device=device), n, d, dtype)


def _shifted(x: Any, axes: int | Numbers, sign: int) -> Array:
    array = as_array(x)
    chosen = normalize_axis_tuple(range(array.ndim) if axes is None else axes, array.ndim)
    return roll(array, tuple(sign * (array.shape[axis] // 2) for axis in chosen), chosen)


def fftshift(x: Any, /, axes: int | Numbers = None) -> Array:
    """A copy with the frequency 0 in the middle."""
    return _shifted(x, axes, 1)


def ifftshift(x: Any, /, axes: int | Numbers = None) -> Array:
    """The inverse of `fftshift`."""
    return _shifted(x, axes, -1)
