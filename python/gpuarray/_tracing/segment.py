"""The steps between two calls that cannot be fused, as one expression of the library."""

from __future__ import annotations

import ctypes
import functools
import types
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arrays.array import Array
from .._arrays.operands import packed_number
from .._capi import abi
from .._capi.array_calls import array_calls, packed
from .._capi.handles import ArrayHandle, ExpressionHandle, create
from .._capi.library import error, lib, text, unchecked
from .._runtime.context import Context
from .._runtime.dtypes import DTYPES, typecode
from .places import Place, users_place
from .script import function_code

_TEMPLATE = """
def run({parameters}):
    outputs = Outputs()
    if code := submit(handle, {output_count}, outputs, {inputs}):
        raise failure(code, [{parameters}])
    return [{results}]
"""
_Listener = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)


class Output(NamedTuple):
    value: int
    dtype: np.dtype[Any]
    is_scalar: bool
    is_read_only: bool
    source: str
    """The input that it may be a view of, whose lender it then has too."""


class Launch(NamedTuple):
    summary: str
    source: str = ""


class Segment:
    """A gpuexpr, with the user's line for each of its values."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.handle = create(ExpressionHandle, lib.gpuexpr_new, context._handle)
        self.inputs: dict[str, Any] = {}
        """What the traced call gives it, by the names in the script."""
        self.has_stores = False
        self._values: dict[object, int] = {}
        self.places: dict[int, Place] = {}

    def value(self, function: Callable[..., None], *args: Any) -> int:
        """Calls a gpuexpr function that gives a value."""
        made = ctypes.c_uint()
        function(self.handle, ctypes.byref(made), *args)
        self.places.setdefault(made.value, users_place())
        return made.value

    def type_of(self, value: int) -> tuple[np.dtype[Any], int]:
        code, rank = ctypes.c_int(), ctypes.c_uint()
        lib.gpuexpr_type(self.handle, value, ctypes.byref(code), ctypes.byref(rank))
        return DTYPES[code.value], rank.value

    def shape_of(self, value: int) -> tuple[int, ...]:
        inputs = list(self.inputs.values())
        sizes = (ctypes.c_size_t * self.type_of(value)[1])()
        if code := unchecked.gpuexpr_shape(self.handle, value, *_packed(inputs), sizes):
            raise self.failure(code, inputs)
        return tuple(sizes)

    def launches(self, inputs: Sequence[Any]) -> list[Launch]:
        found: list[Launch] = []
        listener = _Listener(lambda _, *texts: found.append(Launch(*map(text, texts))))
        if code := unchecked.gpuexpr_compile(self.handle, *_packed(inputs), listener, None):
            raise self.failure(code, inputs)
        return found

    def failure(self, code: int, inputs: Sequence[Any]) -> Exception:
        """The error, which names the line where it is about one step's shapes."""
        problem, given = error(code), _packed(inputs)
        for value, place in self.places.items():
            sizes = (ctypes.c_size_t * self.type_of(value)[1])()
            if unchecked.gpuexpr_shape(self.handle, value, *given, sizes):
                is_the_cause = error(code).args == problem.args
                return (
                    type(problem)(f"{problem}, at or just before {place}")
                    if is_the_cause
                    else problem
                )
        return problem

    def input(self, name: str, given: Any) -> int:
        if name not in self._values:
            if isinstance(given, Array):
                value = self.value(lib.gpuexpr_array, typecode(given.dtype), given.ndim)
            else:
                value = self.value(lib.gpuexpr_number, packed_number(given))
            self._values[name], self.inputs[name] = value, given
        return self._values[name]

    def constant(self, number: Any) -> int:
        operand = packed_number(number)
        if operand not in self._values:
            self._values[operand] = self.value(lib.gpuexpr_constant, operand)
        return self._values[operand]

    def finished(self, outputs: Sequence[Output]) -> Callable[..., list[Array]]:
        """A function of the inputs that queues the steps, and gives the outputs."""
        for output in outputs:
            lib.gpuexpr_output(self.handle, output.value)
        are_arrays = tuple(isinstance(each, Array) for each in self.inputs.values())
        places = {name: k for k, name in enumerate(self.inputs)}
        self.inputs = {}
        scope = {
            "Outputs": ArrayHandle if len(outputs) == 1 else ArrayHandle * len(outputs),
            "submit": array_calls.run,
            # `failure` keeps the expression alive.
            "handle": self.handle.value,
            "failure": self.failure,
            "context": self.context,
            "packed_number": packed_number,
            "Array": Array,
            "marked": _marked,
        }
        scope |= {f"dtype{k}": output.dtype for k, output in enumerate(outputs)}
        marks = tuple(
            (each.is_scalar, each.is_read_only, places.get(each.source)) for each in outputs
        )
        return types.FunctionType(function_code(_source(are_arrays, marks)).replace(), scope)


@functools.lru_cache(maxsize=256)
def _source(are_arrays: tuple[bool, ...], marks: tuple[tuple[bool, bool, int | None], ...]) -> str:
    names = [f"a{k}" for k in range(len(are_arrays))]
    inputs = [
        f"{name}._handle" if is_array else f"packed_number({name})"
        for name, is_array in zip(names, are_arrays, strict=True)
    ]
    results = []
    for k, (is_scalar, is_read_only, source) in enumerate(marks):
        owner = "None" if source is None else f"a{source}._owner"
        handle = "outputs" if len(marks) == 1 else f"outputs[{k}]"
        result = f"Array({handle}, dtype{k}, context, {owner})"
        is_marked = is_scalar or is_read_only
        results.append(f"marked({result}, {is_scalar}, {is_read_only})" if is_marked else result)
    return _TEMPLATE.format(
        parameters=", ".join(names),
        inputs=", ".join(inputs),
        output_count=len(marks),
        results=", ".join(results),
    )


def _packed(inputs: Sequence[Any]) -> tuple[int, bytes]:
    given = [each._handle if isinstance(each, Array) else packed_number(each) for each in inputs]
    return len(given), packed(given)


def _marked(array: Array, is_scalar: bool, is_read_only: bool) -> Array:
    array._is_scalar = is_scalar
    if is_read_only:
        array._handle.flags &= ~abi.GA_WRITEABLE
        array._ready = None
    return array
