"""Collectives among the processes of an MPI job."""

from __future__ import annotations

import ctypes
from typing import Any

from .._capi import abi
from .._capi.handles import CommunicatorHandle, create
from .._capi.library import lib, output, text
from .._capi.values import choice, natural
from .._runtime.context import ContextLike, as_context
from .._runtime.interception import traceable
from .array import Array, allocate

_OPERATORS = {"sum": abi.GA_SUM, "prod": abi.GA_PROD, "max": abi.GA_MAX, "min": abi.GA_MIN}
_ENGINES = {"auto": abi.GA_ENGINE_AUTO, "vendor": abi.GA_ENGINE_VENDOR, "mpi": abi.GA_ENGINE_MPI}


class Communicator:
    """This process's end of a group: the job that `mpirun` started, or an mpi4py communicator.

    Every rank makes it, and then makes the same calls in the same order. With no `context`, each
    machine's devices are dealt out to its ranks. `engine` is "vendor" (NCCL), "mpi" (through host
    memory), or "auto": the vendor's if every rank has it and a device of its own.

    Its attributes are `rank`, `size`, `context`, and the `engine` that is in use.
    """

    def __init__(
        self, mpi_comm: Any = None, *, context: ContextLike = None, engine: str = "auto"
    ) -> None:
        wanted, processes = choice(engine, _ENGINES, "engine"), _fortran_handle(mpi_comm)
        if context is None:
            context = text(create(ctypes.c_char_p, lib.gpucomm_mpi_device, processes).value)
        self.context = as_context(context)
        handle = create(
            CommunicatorHandle, lib.gpucomm_from_mpi, self.context._handle, processes, wanted
        )
        self._open: CommunicatorHandle | None = handle
        self.rank = output(ctypes.c_int, lib.gpucomm_get_rank, handle).value
        self.size = output(ctypes.c_int, lib.gpucomm_get_count, handle).value
        chosen = output(ctypes.c_int, lib.gpucomm_get_engine, handle).value
        self.engine = next(name for name, code in _ENGINES.items() if code == chosen)

    def __repr__(self) -> str:
        place = f"rank {self.rank} of {self.size} on {self.context.device.id}"
        return f"<Communicator: {place}, {self.engine} engine>"

    def close(self) -> None:
        """Waits for its work and frees it, as dropping it does. Every rank calls it."""
        self._open = None

    @traceable
    def all_reduce(self, array: Array, op: str = "sum", *, out: Array | None = None) -> Array:
        """Combines the ranks' arrays by "sum", "prod", "max" or "min". `out` may be `array`."""
        source = _device_array(array, "the array")
        code = _operator(op, source)
        result = self._result(source, source.shape, out)
        lib.GpuArray_all_reduce(source._pointer, result._pointer, code, self._handle)
        return result

    @traceable
    def reduce(
        self, array: Array, op: str = "sum", *, root: int = 0, out: Array | None = None
    ) -> Array | None:
        """`all_reduce` for `root` alone. The other ranks get None, and their `out` is unused."""
        source = _device_array(array, "the array")
        code = _operator(op, source)
        if (root := self._rank_of(root)) != self.rank:
            lib.GpuArray_reduce(source._pointer, None, code, root, self._handle)
            return None
        result = self._result(source, source.shape, out)
        lib.GpuArray_reduce(source._pointer, result._pointer, code, root, self._handle)
        return result

    @traceable
    def reduce_scatter(self, array: Array, op: str = "sum", *, out: Array | None = None) -> Array:
        """Combines the ranks' arrays, and gives each rank an equal part of the first axis."""
        source = _device_array(array, "the array")
        code = _operator(op, source)
        if not source.ndim or len(source) % self.size:
            raise ValueError(
                f"the first axis of shape {source.shape} cannot be cut into {self.size} equal parts"
            )
        result = self._result(source, (len(source) // self.size, *source.shape[1:]), out)
        lib.GpuArray_reduce_scatter(source._pointer, result._pointer, code, self._handle)
        return result

    @traceable
    def all_gather(self, array: Array, *, out: Array | None = None) -> Array:
        """Stacks the ranks' arrays along a new first axis."""
        source = _device_array(array, "the array")
        result = self._result(source, (self.size, *source.shape), out)
        # The new axis tells C which way to stack, where every side has the same length.
        part = source[None]
        lib.GpuArray_all_gather(part._pointer, result._pointer, self._handle)
        return result

    @traceable
    def broadcast(self, array: Array, *, root: int = 0) -> None:
        """Copies the array of `root` into that of every other rank."""
        root, array = self._rank_of(root), _device_array(array, "the array")
        if root != self.rank:
            array._require_writeable()
        lib.GpuArray_broadcast(array._pointer, root, self._handle)

    @property
    def _handle(self) -> CommunicatorHandle:
        if (handle := self._open) is None:
            raise ValueError("the communicator is closed")
        return handle

    def _rank_of(self, root: int) -> int:
        if (rank := natural(root, "root")) >= self.size:
            raise ValueError(f"root {rank} is out of range: the ranks are 0 to {self.size - 1}")
        return rank

    def _result(self, source: Array, shape: tuple[int, ...], out: Array | None) -> Array:
        if out is None:
            return allocate(shape, source.dtype, self.context)
        if _device_array(out, "out").dtype != source.dtype:
            raise TypeError(f"out must be of {source.dtype}, as the array is, got {out.dtype}")
        if out.shape != shape:
            raise ValueError(f"out must have shape {shape}, got {out.shape}")
        out._require_writeable()
        return out


def _fortran_handle(mpi_comm: Any) -> Any:
    if mpi_comm is None:
        return None
    # mpi4py's groups, types and windows have such handles too.
    if not hasattr(mpi_comm, "py2f") or not hasattr(mpi_comm, "Allreduce"):
        raise TypeError(f"expected an mpi4py communicator, or None for the job, got {mpi_comm!r}")
    return ctypes.byref(ctypes.c_int(mpi_comm.py2f()))


def _operator(op: str, array: Array) -> int:
    """The library's code for a type that has no such operator does not say that it is a mistake."""
    code = choice(op, _OPERATORS, "op")
    if array.dtype.kind == "V" or (array.dtype.kind == "c" and code != abi.GA_SUM):
        raise ValueError(f"there is no {op} of {array.dtype}")
    return code


def _device_array(value: object, what: str) -> Array:
    if not isinstance(value, Array):
        raise TypeError(f"{what} must be a gpuarray.Array, got {type(value).__name__}")
    return value
