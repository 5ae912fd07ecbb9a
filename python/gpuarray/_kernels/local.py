"""The argument for an OpenCL kernel's __local parameter."""

from __future__ import annotations

from .._capi.values import natural


class local:
    """`nbytes` of local memory for each block, as the argument for a `__local` pointer."""

    __slots__ = ("nbytes",)

    def __init__(self, nbytes: int) -> None:
        self.nbytes = natural(nbytes, "nbytes")
        if not self.nbytes:
            raise ValueError("local memory needs at least 1 byte, got 0")

    def __repr__(self) -> str:
        return f"local({self.nbytes})"
