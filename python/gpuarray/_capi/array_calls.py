"""The calls that every operation on arrays makes, through the extension module if there is one.

An operand is an array's handle, or the bytes of a gpuoperand. `apply` and `run` give error codes.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import abi
from .extension import compiled_module
from .library import shared_library, unchecked
from .packing import packer

Operand: TypeAlias = "abi.GpuArray | bytes"

_pack_array = packer(
    [(abi.gpuoperand.array.offset, np.dtype(np.uintp))], ctypes.sizeof(abi.gpuoperand)
)


def packed(operands: Sequence[Operand]) -> bytes:
    return b"".join(
        [
            each if isinstance(each, bytes) else _pack_array(ctypes.addressof(each))
            for each in operands
        ]
    )


class ThroughCtypes:
    @staticmethod
    def apply(name: bytes, out: abi.GpuArray, *operands: Operand) -> Any:
        return unchecked.GpuArray_apply(
            ctypes.addressof(out), name, len(operands), packed(operands)
        )

    @staticmethod
    def run(expression: int, count: int, outputs: Any, *inputs: Operand) -> Any:
        results = ctypes.addressof(outputs)
        return unchecked.gpuexpr_run(expression, len(inputs), packed(inputs), count, results)

    @staticmethod
    def clear(array: abi.GpuArray) -> None:
        unchecked.GpuArray_clear(ctypes.addressof(array))


class _Calls:
    """Bound on first use, since importing the package does not load the library."""

    def __getattr__(self, name: str) -> Any:
        if module := compiled_module():
            names = "GpuArray_apply", "gpuexpr_run", "GpuArray_clear"
            functions = (ctypes.cast(shared_library()[each], ctypes.c_void_p) for each in names)
            module.bind_array_calls(ctypes.addressof, *(each.value for each in functions))
        setattr(self, name, function := getattr(module or ThroughCtypes, name))
        return function


array_calls = _Calls()
