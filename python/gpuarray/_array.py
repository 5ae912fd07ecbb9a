"""Strided arrays in device memory."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _abi, _export, _host_memory
from ._context import Context
from ._dtypes import device_dtype, typecode
from ._handles import ArrayHandle, BufferHandle, create
from ._layout import Layout, resolved_shape
from ._library import lib
from ._values import c_sizes, choice
from ._waiting import wait

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

ORDERS = {"C": _abi.GA_C_ORDER, "F": _abi.GA_F_ORDER}


class Array:
    """An array on a device, from `asarray`, `empty`, `zeros` or `from_dlpack`.

    `shape`, `strides` and `dtype` mean what they do in NumPy. Indexing with integers, slices,
    `None` and `...` gives views, and assigning to an index copies.
    """

    __slots__ = (
        "__weakref__",
        "_buffer",
        "_context",
        "_dtype",
        "_handle",
        "_layout",
        "_owner",
        "_ready",
        "_window",
    )

    def __init__(
        self, handle: ArrayHandle, dtype: np.dtype[Any], context: Context, owner: object = None
    ) -> None:
        self._handle, self._dtype, self._context, self._owner = handle, dtype, context, owner
        count = handle.nd
        self._layout = Layout(
            tuple(handle.dimensions[:count]), tuple(handle.strides[:count]), handle.offset
        )
        # A launch's quick check: `_ready` is the dtype if a kernel may be given `_buffer` as it is.
        self._buffer: int = handle.data
        self._window: BufferHandle | None = None
        self._ready = dtype if self.contiguous and self.writeable and not handle.offset else None

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.shape

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from one element to the next, along each axis."""
        return self._layout.strides

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def context(self) -> Context:
        return self._context

    @property
    def ndim(self) -> int:
        return len(self._layout.shape)

    @property
    def size(self) -> int:
        return math.prod(self._layout.shape)

    @property
    def itemsize(self) -> int:
        return self._dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def contiguous(self) -> bool:
        """Whether the elements lie end to end in C order, as a kernel's pointer needs."""
        return bool(self._handle.flags & _abi.GA_C_CONTIGUOUS) or not self.size

    @property
    def writeable(self) -> bool:
        return bool(self._handle.flags & _abi.GA_WRITEABLE)

    def __repr__(self) -> str:
        return f"<Array {self.shape} of {self.dtype} on {self.context.device.id}>"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __getitem__(self, index: Any) -> Array:
        return self._view(self._layout.indexed(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        target = self[index]
        target._require_writeable()
        if not isinstance(value, Array):
            host = np.asarray(value, self.dtype)
            if target.contiguous and host.shape == target.shape:
                target.synchronize()
                target._write(host)
                return
            value = allocate(host.shape, self.dtype, self.context)
            value._write(host)
        lib.GpuArray_setarray(target._pointer, value._pointer)

    @property
    def T(self) -> Array:
        """A view with the axes in reverse order."""
        return self.transpose()

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes in the given order, or in reverse."""
        return self._view(self._layout.transposed(_spread(axes) or range(self.ndim)[::-1]))

    def reshape(self, *shape: Any) -> Array:
        """The same elements, in C order, in another shape: a view if that is possible."""
        sizes = c_sizes(resolved_shape(_spread(shape), self.size))
        arguments = self._pointer, len(sizes), sizes, _abi.GA_C_ORDER, False
        return self._like(create(ArrayHandle, lib.GpuArray_reshape, *arguments))

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another type. If its size differs, so does the last axis."""
        wanted, layout = device_dtype(dtype), self._layout
        if wanted.itemsize != self.itemsize:
            count, rest = divmod(math.prod(self.shape[-1:]) * self.itemsize, wanted.itemsize)
            if rest or not self.ndim or (self.shape[-1] > 1 and self.strides[-1] != self.itemsize):
                raise ValueError(
                    f"to view {self!r} as {wanted}, its last axis must be contiguous and a "
                    f"multiple of {wanted.itemsize} bytes long"
                )
            layout = Layout(
                (*self.shape[:-1], count), (*self.strides[:-1], wanted.itemsize), layout.offset
            )
        return self._view(layout, wanted)

    def copy(self, order: str = "C") -> Array:
        """A new contiguous array, in "C" or "F" order."""
        code = choice(order, ORDERS, "order")
        handle = create(ArrayHandle, lib.GpuArray_copy, self._pointer, code)
        return Array(handle, self.dtype, self.context)

    def synchronize(self) -> None:
        """Waits for all work that uses the array's memory."""
        wait(lib.gpudata_poll, self._handle.data)

    def numpy(self) -> NDArray[Any]:
        """Waits for the work that writes the array, and copies it to the host, in C order."""
        source = self if self.contiguous else self.copy()
        host = np.empty(self.shape, self.dtype)
        source.synchronize()
        lib.GpuArray_read(host.ctypes.data, host.nbytes, source._pointer)
        return host

    def item(self) -> Any:
        """The value of an array that has one element."""
        if self.size != 1:
            raise ValueError(f"{self!r} has {self.size} elements, and so no single value")
        return self.numpy().item()

    def host_view(self) -> NDArray[Any]:
        """Waits for the array's work, and gives its "mapped" or "managed" memory to NumPy.

        Call `synchronize()` before touching the view after any later launch.
        """
        self.synchronize()
        return _host_memory.mapped_view(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _export.dlpack_device(self.context.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _export.dlpack(self, stream, max_version, dl_device, copy)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _export.cuda_array_interface(self)

    @property
    def _pointer(self) -> Any:
        """The `GpuArray *` that C functions take."""
        return ctypes.byref(self._handle)

    def _like(self, handle: ArrayHandle) -> Array:
        return Array(handle, self.dtype, self.context, self._owner)

    def _view(self, layout: Layout, dtype: np.dtype[Any] | None = None) -> Array:
        dtype = self.dtype if dtype is None else dtype
        return over(self._handle.data, layout, dtype, self.context, self.writeable, self._owner)

    def _write(self, host: NDArray[Any]) -> None:
        """Fills a contiguous array from as many elements on the host."""
        host = np.asarray(host, self.dtype, order="C")
        lib.GpuArray_write(self._pointer, host.ctypes.data, host.nbytes)

    def _require_writeable(self) -> None:
        if not self.writeable:
            raise ValueError(f"{self!r} is read-only")


def allocate(
    shape: tuple[int, ...], dtype: np.dtype[Any], context: Context, order: str = "C"
) -> Array:
    arguments = typecode(dtype), len(shape), c_sizes(shape), choice(order, ORDERS, "order")
    return Array(
        create(ArrayHandle, lib.GpuArray_empty, context._handle, *arguments), dtype, context
    )


def over(
    buffer: object,
    layout: Layout,
    dtype: np.dtype[Any],
    context: Context,
    writeable: bool = True,
    owner: object = None,
) -> Array:
    """An array in a buffer that exists. It and its views keep `owner` alive."""
    shape, strides = c_sizes(layout.shape), c_sizes(layout.strides)
    arguments = layout.offset, typecode(dtype), len(shape), shape, strides, writeable
    handle = create(ArrayHandle, lib.GpuArray_fromdata, buffer, *arguments)
    return Array(handle, dtype, context, owner)


def _spread(values: tuple[Any, ...]) -> Sequence[int]:
    """The numbers of `f(2, 3)` or `f((2, 3))`."""
    return values[0] if len(values) == 1 and isinstance(values[0], Sequence) else values
