"""Strided arrays in device memory."""

from __future__ import annotations

import ctypes
import functools
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._capi import abi
from .._capi.errors import DeviceError, KernelError
from .._capi.handles import ArrayHandle, BufferHandle, create
from .._capi.library import error, lib, unchecked
from .._capi.values import c_sizes, choice, unmasked
from .._runtime.context import Context, ContextLike
from .._runtime.dtypes import WIDEST_ALIGNMENT, check_cast, device_dtype, is_struct, typecode
from .._runtime.interception import traceable
from .._runtime.waiting import wait
from . import array_index, calls, other_libraries
from . import host_memory as _host_memory
from .indexing import c_axes, has_ellipsis, packed_index
from .layout import Layout, resolved_shape
from .numpy_protocols import NumpyProtocols
from .operators import Operators
from .printing import values_text
from .reductions import Reductions

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

    from .._interop.foreign import Loan

ORDERS = {"C": abi.GA_C_ORDER, "F": abi.GA_F_ORDER}
_PLAIN = abi.GA_C_CONTIGUOUS | abi.GA_WRITEABLE
_SUITED = {
    "C": abi.GA_C_CONTIGUOUS,
    "F": abi.GA_F_CONTIGUOUS,
    "A": abi.GA_C_CONTIGUOUS | abi.GA_F_CONTIGUOUS,
}
# Programs use few shapes, and the library only reads these lists.
_c_sizes = functools.lru_cache(c_sizes)


class Array(Operators, Reductions, NumpyProtocols):
    """An array on a device, from `asarray`, `empty`, `zeros` or `from_dlpack`.

    `shape`, `strides` and `dtype` mean what they do in NumPy. Indexing with integers, slices,
    `None` and `...` gives views, and with arrays or masks a copy. One element, such as `a[0]` of a
    vector, is a read-only copy, and `a[0, ...]` a view. Operators and methods follow NumPy's rules,
    and are queued on the context's stream.
    """

    __slots__ = (
        "__weakref__",
        "_buffer",
        "_context",
        "_dtype",
        "_handle",
        "_is_scalar",
        "_known_layout",
        "_owner",
        "_ready",
        "_trace",  # A stand-in of `fuse` has no slots of its own, so that it can become an Array.
        "_window",
    )

    def __init__(
        self, handle: ArrayHandle, dtype: np.dtype[Any], context: Context, owner: Loan | None = None
    ) -> None:
        self._handle, self._dtype, self._context, self._owner = handle, dtype, context, owner
        self._known_layout: Layout | None = None
        # Where NumPy would give a scalar, which an operator such as += never changes.
        self._is_scalar = False
        # A launch's quick check: `_ready` is the dtype if a kernel may be given `_buffer` as it is.
        self._buffer: int = handle.data
        self._window: BufferHandle | None = None
        self._ready = dtype if handle.flags & _PLAIN == _PLAIN and not handle.offset else None
        if owner is not None and owner.address % WIDEST_ALIGNMENT:
            self._ready = None

    _apply = traceable(calls.apply)
    _reduce = traceable(calls.reduce)
    _accumulate = traceable(calls.accumulate)
    _matmul = traceable(calls.matmul)

    @property
    def _layout(self) -> Layout:
        """Read on first use, since most results only go on to another operation."""
        if self._known_layout is None:
            handle, count = self._handle, self._handle.nd
            shape, strides = tuple(handle.dimensions[:count]), tuple(handle.strides[:count])
            self._known_layout = Layout(shape, strides, handle.offset)
        return self._known_layout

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
    def device(self) -> Context:
        """The array API's name for `context`."""
        return self._context

    @property
    def ndim(self) -> int:
        return int(self._handle.nd)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self._dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def contiguous(self) -> bool:
        """Whether the elements lie end to end in C order, as a kernel's pointer needs."""
        return bool(self._handle.flags & abi.GA_C_CONTIGUOUS) or not self.size

    @property
    def writeable(self) -> bool:
        return bool(self._handle.flags & abi.GA_WRITEABLE)

    @property
    def _label(self) -> str:
        """For messages, which must not wait for the device."""
        return f"<Array {self.shape} of {self.dtype} on {self.context.device.id}>"

    def __str__(self) -> str:
        return values_text(self) if self.ndim else str(self.numpy())

    def __repr__(self) -> str:
        try:
            values = values_text(self, ", ", "Array(")
        except KernelError:
            raise  # It is raised only once.
        except DeviceError:
            # As while a graph is recorded. Tracebacks and debuggers call this too.
            return self._label
        is_partial = "..." in values or (not self.size and self.ndim > 1)
        shape = f", shape={self.shape}" if is_partial else ""
        return f"Array({values}{shape}, dtype={self.dtype}, device={self.context.device.id!r})"

    def __format__(self, spec: str) -> str:
        return str(self) if self.ndim and not spec else format(self._scalar(), spec)

    def __copy__(self) -> Array:
        return self.copy("K")

    def __deepcopy__(self, _memo: object) -> Array:
        return self.copy("K")

    def __reduce__(self) -> tuple[Any, ...]:
        return self.__array_namespace__().asarray, (self.numpy(),)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("an array with no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[row] for row in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __complex__(self) -> complex:
        return complex(self._scalar())

    def __round__(self, digits: int | None = None) -> Any:
        return round(self._scalar(), digits)

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"{self._label} does not hold an integer")
        return operator.index(self._scalar())

    def __contains__(self, value: Any) -> bool:
        return bool((self == value).any())

    @traceable
    def __getitem__(self, index: Any) -> Array:
        if array_index.has_arrays(index):
            return array_index.parsed(self, index).gather()
        view = self._derived(unchecked.GpuArray_slice, *packed_index(index))
        # An element of structs is a view in NumPy too.
        if view._handle.nd or has_ellipsis(index) or is_struct(self._dtype):
            return view
        element = allocate((), self._dtype, self._context)
        lib.GpuArray_setarray(element._pointer, view._pointer)
        # A write to it would be lost.
        element._handle.flags &= ~abi.GA_WRITEABLE
        element._ready = None
        return element._as_result()

    @traceable
    def __setitem__(self, index: Any, value: Any) -> None:
        self._require_writeable()
        if isinstance(value, Array) and value._may_overflow(self._dtype):
            value = value.numpy()[()]
        if array_index.has_arrays(index):
            array_index.parsed(self, index).scatter(lib.GpuArray_scatter, self._stored(value))
            return
        target = self._derived(unchecked.GpuArray_slice, *packed_index(index))
        if not isinstance(value, Array):
            host = _assigned(value, target)
            if host.size == 1 and not is_struct(host.dtype):
                target._fill(host.flat[0])
                return
            if target.contiguous and host.shape == target.shape:
                target._write(host)
                return
            value = uploaded(host, self.context)
        check_cast(value.dtype, self.dtype)
        if value._context is not self._context:
            raise ValueError(f"{value!r} is of another context than {self!r}; see asarray")
        lib.GpuArray_setarray(target._pointer, value._pointer)

    @property
    def T(self) -> Array:
        """A view with the axes in reverse order."""
        return self._permuted(tuple(reversed(range(self.ndim))))

    @property
    def mT(self) -> Array:
        """A view with the last two axes swapped."""
        if self.ndim < 2:
            raise ValueError(f"a matrix transpose needs two dimensions, got {self.ndim}")
        return self.transpose(*range(self.ndim - 2), -1, -2)

    def transpose(self, *axes: Any) -> Array:
        """A view with the axes in the given order, or in reverse."""
        if not axes or (len(axes) == 1 and axes[0] is None):
            return self.T
        given, count = tuple(map(operator.index, _spread(axes))), self.ndim
        order = tuple(axis + count if axis < 0 else axis for axis in given)
        if sorted(order) != list(range(count)):
            raise ValueError(f"{given} is not an order of the array's {count} axes")
        return self._permuted(order)

    @traceable
    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> Array:
        """The same elements, read in `order`, in another shape: a view if that is possible.

        `copy=True` always copies, and `copy=False` gives a view or raises ValueError.
        """
        sizes, order = _c_sizes(resolved_shape(_spread(shape), self.size)), self._named(order)
        arguments = len(sizes), sizes, choice(order, ORDERS, "order"), copy is False
        return (self.copy(order) if copy else self)._derived(unchecked.GpuArray_reshape, *arguments)

    def ravel(self, order: str = "C") -> Array:
        """The elements as a contiguous vector: a view if that is possible."""
        flat = self.reshape(-1, order=order)
        return flat.astype(self.dtype, "C", copy=False)

    def flatten(self, order: str = "C") -> Array:
        """The elements as a new vector."""
        return self.reshape(-1, order=order, copy=True)

    @traceable
    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another type. If its size differs, so does the last axis."""
        wanted = device_dtype(dtype)
        return self._derived(unchecked.GpuArray_reinterpret, typecode(wanted), dtype=wanted)

    def copy(self, order: str = "C") -> Array:
        """A new array without gaps, in NumPy's order "C", "F", "A" or "K"."""
        return self.astype(self.dtype, order)

    @traceable
    def astype(
        self, dtype: DTypeLike, order: str = "K", casting: Any = "unsafe", *, copy: bool = True
    ) -> Array:
        """The elements as another type. The options are NumPy's."""
        wanted = device_dtype(dtype)
        if wanted != self.dtype:
            check_cast(self.dtype, wanted, casting)
        elif not copy and (order == "K" or self._handle.flags & choice(order, _SUITED, "order")):
            return self
        result = self._empty_like(wanted, order)
        lib.GpuArray_setarray(result._pointer, self._pointer)
        result._is_scalar = self._is_scalar
        return result

    def to_device(self, device: ContextLike, /, *, stream: None = None) -> Array:
        """The array in another context: a copy, unless it is there already."""
        if stream is not None:
            raise ValueError("to_device takes no stream; see copy_async")
        moved: Array = self.__array_namespace__().asarray(self, device=device)
        return moved

    @traceable
    def take(self, indices: Any, axis: int | None = None, out: Array | None = None) -> Array:
        """The elements at `indices` along an axis. It waits to check indices on the device."""
        return array_index.take(self, indices, axis, out)

    def fill(self, value: Any) -> None:
        """Sets every element to one value."""
        if np.ndim(value):
            raise ValueError(f"fill takes one value, got the shape {np.shape(value)}")
        self[...] = value

    def sort(self, axis: int = -1, kind: str | None = None) -> None:
        """Sorts the array in place. `gpuarray.sort` gives a copy."""
        self._require_writeable()
        self[...] = self.__array_namespace__().sort(self, operator.index(axis), kind)

    def argsort(self, axis: int | None = -1, kind: str | None = None) -> Array:
        """See `gpuarray.argsort`."""
        indices: Array = self.__array_namespace__().argsort(self, axis, kind)
        return indices

    def nonzero(self) -> tuple[Array, ...]:
        """See `gpuarray.nonzero`."""
        return tuple(self.__array_namespace__().nonzero(self))

    @property
    def real(self) -> Array:
        """A view of the real parts."""
        return self._part(0) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: Any) -> None:
        self.real[...] = value

    @property
    def imag(self) -> Array:
        """A view of the imaginary parts, or read-only zeros."""
        if self.dtype.kind == "c":
            return self._part(1)
        zeros: Array = self.__array_namespace__().zeros((), self.dtype, device=self.context)
        return zeros._broadcast(self.shape)

    @imag.setter
    def imag(self, value: Any) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"{self._label} has no imaginary parts to set")
        self.imag[...] = value

    @traceable
    def synchronize(self) -> None:
        """Waits for all work that uses the array's memory."""
        wait(lib.gpudata_poll, self._handle.data)

    @traceable
    def numpy(self) -> NDArray[Any]:
        """Waits for the work that writes the array, and copies it to the host, in C order."""
        source = self if self.contiguous else self.copy()
        host = np.empty(self.shape, self.dtype)
        source._await_host_copy()
        lib.GpuArray_read(host.ctypes.data, host.nbytes, source._pointer)
        return host

    def to_numpy(self) -> NDArray[Any]:
        """`numpy()`, under the name that Matplotlib looks for."""
        return self.numpy()

    def tolist(self) -> Any:
        """The elements as nested lists of Python's numbers."""
        return self.numpy().tolist()

    def item(self) -> Any:
        """The value of an array that has one element."""
        if self.size != 1:
            raise ValueError(f"{self._label} has {self.size} elements, and so no single value")
        return self.numpy().item()

    @traceable
    def host_view(self) -> NDArray[Any]:
        """Waits for the array's work, and gives its "mapped" or "managed" memory to NumPy.

        While the view lives, each call that queues work on this memory waits for that work.
        """
        self.synchronize()
        return _host_memory.mapped_view(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return other_libraries.exporter.dlpack_device(self.context.device)

    @traceable
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return other_libraries.exporter.to_dlpack(self, stream, max_version, dl_device, copy)

    @property
    @traceable
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return other_libraries.exporter.cuda_array_interface(self)

    @property
    def _pointer(self) -> Any:
        """The `GpuArray *` that C functions take."""
        return ctypes.byref(self._handle)

    def _scalar(self) -> Any:
        if self.ndim:
            raise TypeError(f"{self._label} has dimensions, and so is not a number; see item()")
        return self.item()

    def _as_result(self) -> Array:
        """Marks a new array as a scalar, if it has no dimensions."""
        self._is_scalar = not self._handle.nd
        return self

    def _may_overflow(self, dtype: np.dtype[Any]) -> bool:
        """NumPy checks the range of a scalar that it assigns, though not of an array."""
        return self._is_scalar and dtype.kind in "iu" and not np.can_cast(self._dtype, dtype)

    def _named(self, order: str) -> str:
        """Order "A" as "C" or "F"."""
        is_fortran = self._handle.flags & _SUITED["A"] == abi.GA_F_CONTIGUOUS
        return "CF"[is_fortran] if order == "A" else order

    def _empty_like(self, dtype: np.dtype[Any], order: str) -> Array:
        if order != "K":
            return allocate(self.shape, dtype, self._context, self._named(order))
        handle = create(ArrayHandle, lib.GpuArray_empty_like, self._pointer, typecode(dtype))
        return Array(handle, dtype, self._context)

    def _allocated(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        return allocate(shape, dtype, self._context)

    def _uploaded(self, host: NDArray[Any]) -> Array:
        return uploaded(host, self._context)

    def _stored(self, value: Any) -> Array:
        """What is assigned to some elements, on the device."""
        if isinstance(value, Array):
            check_cast(value.dtype, self.dtype)
            return value
        host = (
            _assigned(value, self)
            if np.isscalar(value)
            else np.asarray(unmasked(value), self.dtype)
        )
        if host.ndim or is_struct(host.dtype):
            return self._uploaded(host)
        number = self._allocated((), self.dtype)
        number._fill(host.flat[0])
        return number

    def _fill(self, number: np.generic) -> None:
        """Sets every element, without waiting for the device. Types of one size share a kernel."""
        if self.itemsize > 8:
            calls.apply(self, "positive", (number,), self)
        else:
            bits = self.view(f"u{self.itemsize}")
            calls.apply(bits, "positive", (number.view(bits.dtype),), bits)

    @traceable
    def _part(self, which: int) -> Array:
        return self[..., None].view(np.finfo(self.dtype).dtype)[..., which]

    @traceable
    def _permuted(self, axes: tuple[int, ...]) -> Array:
        return self._derived(unchecked.GpuArray_transpose, c_axes(axes)[1])

    @traceable
    def _broadcast(self, shape: tuple[int, ...]) -> Array:
        return self._derived(unchecked.GpuArray_broadcast_to, len(shape), _c_sizes(shape))

    def _derived(
        self, function: Callable[..., int], *args: Any, dtype: np.dtype[Any] | None = None
    ) -> Array:
        """The view that a C function makes. Its first parameters are the view and the array."""
        handle = ArrayHandle()
        if code := function(ctypes.addressof(handle), ctypes.addressof(self._handle), *args):
            raise error(code)
        return Array(handle, self._dtype if dtype is None else dtype, self._context, self._owner)

    def _view(self, layout: Layout, dtype: np.dtype[Any] | None = None) -> Array:
        dtype = self.dtype if dtype is None else dtype
        view = over(self._handle.data, layout, dtype, self._context, self.writeable, self._owner)
        view._known_layout = layout
        return view

    def _await_host_copy(self) -> None:
        """A copy to or from the host waits for the whole default stream, and ignores Ctrl-C."""
        # Where this fails, as in a recording, the copy fails too, and has the better message.
        if not unchecked.gpudata_use(self._handle.data, None, False):
            self.synchronize()

    def _write(self, host: NDArray[Any]) -> None:
        """Fills a contiguous array from as many elements on the host."""
        host = np.asarray(host, self.dtype, order="C")
        _host_memory.await_copies(host, writes=False)
        if host.nbytes > self.context._largest_queued_write:
            self._await_host_copy()
        lib.GpuArray_write(self._pointer, host.ctypes.data, host.nbytes)

    def _require_writeable(self) -> None:
        if not self.writeable:
            hint = ": a[i] is a copy of one element, and a[i, ...] a view" * self._is_scalar
            raise ValueError(f"{self._label} is read-only{hint}")


def allocate(
    shape: tuple[int, ...], dtype: np.dtype[Any], context: Context, order: str = "C"
) -> Array:
    arguments = typecode(dtype), len(shape), _c_sizes(shape), choice(order, ORDERS, "order")
    return Array(
        create(ArrayHandle, lib.GpuArray_empty, context._handle, *arguments), dtype, context
    )


def uploaded(host: NDArray[Any], context: Context) -> Array:
    array = allocate(host.shape, device_dtype(host.dtype), context)
    array._write(host)
    return array


def over(
    buffer: object,
    layout: Layout,
    dtype: np.dtype[Any],
    context: Context,
    writeable: bool = True,
    owner: Loan | None = None,
) -> Array:
    """An array in a buffer that exists. It and its views keep `owner` alive."""
    shape, strides = _c_sizes(layout.shape), _c_sizes(layout.strides)
    arguments = layout.offset, typecode(dtype), len(shape), shape, strides, writeable
    handle = create(ArrayHandle, lib.GpuArray_fromdata, buffer, *arguments)
    return Array(handle, dtype, context, owner)


def _assigned(value: Any, target: Array) -> NDArray[Any]:
    """`value` in the target's type. NumPy's assignment refuses more than its cast does."""
    if isinstance(value, np.generic):
        host = np.empty((), target.dtype)
        host[()] = value
        return host
    host = np.asarray(unmasked(value), target.dtype)
    if isinstance(value, (list, tuple)) and host.ndim > target.ndim:
        raise ValueError(f"a sequence of shape {host.shape} does not fit the shape {target.shape}")
    return host


def _spread(values: tuple[Any, ...]) -> Sequence[int]:
    """The numbers of `f(2, 3)` or `f((2, 3))`."""
    if len(values) == 1 and isinstance(values[0], np.ndarray):
        return tuple(np.atleast_1d(values[0]))
    return values[0] if len(values) == 1 and isinstance(values[0], Sequence) else values
