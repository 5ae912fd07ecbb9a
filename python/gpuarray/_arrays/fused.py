"""Elementwise operations and reductions from the user's own expressions."""

from __future__ import annotations

import ctypes
import re
import weakref
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from .._capi import abi
from .._capi.handles import ReductionHandle
from .._capi.library import lib, unchecked
from .._capi.values import Extent, c_string, extent
from .._runtime.context import Context, ContextLike, as_context
from .._runtime.dtypes import SCALARS, device_dtype, is_struct, kind_of, typecode, variable_type
from .._runtime.interception import traceable
from .array import Array, allocate, uploaded
from .expressions import Expression, Variable, addresses, built, c_value, declarations
from .indexing import Axis, c_axes, chosen_axes
from .operands import WEAK, check_output, check_shape, checked, first_array

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

Built = TypeVar("Built")
_BYTE = np.dtype("uint8")
_TYPE_NAMES = {dtype.name: dtype for dtype in SCALARS.values()}


class _Parameter(NamedTuple):
    type: str
    name: str
    is_raw: bool


class _Call(NamedTuple):
    context: Context
    operands: list[Any]
    outs: list[Array | None]
    types: dict[str, np.dtype[Any]]


def _parsed(text: str) -> list[_Parameter]:
    parameters = []
    for entry in text.split(",") if text.strip() else ():
        words = entry.split()
        is_raw = words[:1] == ["raw"]
        words = words[is_raw:]
        if len(words) != 2 or not (words[0] in _TYPE_NAMES or re.fullmatch("[A-Z]", words[0])):
            raise ValueError(
                f"{entry.strip()!r} is not a type and a name, as in 'float32 x'. A type is a "
                f"capital letter, or one of {', '.join(_TYPE_NAMES)}"
            )
        parameters.append(_Parameter(words[0], words[1], is_raw))
    return parameters


class _Fused:
    """Parameters, the types that a call gives them, and what was built for those."""

    def __init__(
        self, inputs: str, outputs: str, name: str, preamble: str, context: ContextLike
    ) -> None:
        self.name = name
        self._inputs, self._outputs, self._preamble = _parsed(inputs), _parsed(outputs), preamble
        if not self._outputs:
            raise ValueError(f"{name} has no output")
        self._context = None if context is None else as_context(context)
        self._built: weakref.WeakKeyDictionary[Context, dict[object, Any]] = (
            weakref.WeakKeyDictionary()
        )

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{'raw ' * is_raw}{kind} {name}" for kind, name, is_raw in each)
            for each in (self._inputs, self._outputs)
        )
        return f"<{type(self).__name__} {self.name}({inputs}) -> {outputs}>"

    def _call(self, args: Sequence[Any], out: Any) -> _Call:
        count, wanted = len(self._inputs), len(self._outputs)
        if out is not None:
            args = (*args, *(out if isinstance(out, tuple) else (out,)))
        if len(args) not in (count, count + wanted):
            raise TypeError(
                f"{self.name} takes {count} arguments, or {count + wanted} with its outputs; "
                f"got {len(args)}"
            )
        owner = first_array(args)
        context = self._context or as_context(None if owner is None else owner.context)
        operands = [
            uploaded(each, context) if isinstance(each, np.ndarray) else each
            for each in map(checked, args[:count])
        ]
        outs: list[Array | None] = [check_output(each) for each in args[count:]] or [None] * wanted
        return _Call(context, operands, outs, self._types([*operands, *outs]))

    def _types(self, values: Sequence[Any]) -> dict[str, np.dtype[Any]]:
        """A letter is the type of its arrays or, if it has none, of its first number."""
        types = dict(_TYPE_NAMES)
        pairs = zip(self._inputs + self._outputs, values, strict=True)
        for (kind, name, is_raw), value in sorted(
            pairs, key=lambda pair: not isinstance(pair[1], Array)
        ):
            if is_raw and not isinstance(value, Array):
                raise TypeError(f"{self.name}: {name} is raw, so the call must give its array")
            if value is None:
                if kind not in types:
                    raise TypeError(
                        f"{self.name}: pass the output {name}, as no input tells its type"
                    )
                continue
            given = np.dtype(value.__class__) if value.__class__ in WEAK else value.dtype
            if is_struct(given):
                raise TypeError(f"{self.name}: there is no arithmetic on {given}")
            wanted = types.setdefault(kind, device_dtype(given))
            if isinstance(value, Array):
                suits = given == wanted
            else:
                kinds = kind_of(given) + kind_of(wanted)
                suits = kinds in ("iu", "if", "ff") or np.can_cast(given, wanted, "same_kind")
                if (
                    suits
                    and wanted.kind in "iu"
                    and not np.iinfo(wanted).min <= int(value) <= np.iinfo(wanted).max
                ):
                    raise ValueError(f"{self.name}: {name} is {wanted}, which cannot hold {value}")
            if not suits:
                raise TypeError(f"{self.name}: {name} is {wanted}, got {given}")
        return types

    def _build(
        self,
        call: _Call,
        output_flags: int,
        make: Callable[[list[Variable], str], Built],
        *first: Variable,
    ) -> Built:
        """`make` takes the variables and the preamble."""
        flags = [
            abi.GE_READ if isinstance(each, Array) else abi.GE_SCALAR for each in call.operands
        ]
        flags += [output_flags] * len(self._outputs)
        variables = [
            Variable(name, call.types[kind], flag | is_raw * abi.GE_RAW)
            for (kind, name, is_raw), flag in zip(self._inputs + self._outputs, flags, strict=True)
        ]
        variables[:0] = first
        known, key = self._built.setdefault(call.context, {}), tuple(variables)
        if key not in known:
            letters = [letter for letter in call.types if letter not in _TYPE_NAMES]
            typedefs = "".join(
                f"typedef {variable_type(call.types[each])} {each}; " for each in letters
            )
            known[key] = make(variables, f'{typedefs}\n#line 1 "preamble"\n{self._preamble}')
        result: Built = known[key]
        return result


class ElementwiseKernel(_Fused):
    """Statements that run on each element of arrays, which are broadcast together.

        blend = ElementwiseKernel("T x, T y, float32 share", "T z", "z = x + share * (y - x)")
        z = blend(x, y, 0.25)

    An input takes an array of its type, or a number. A capital letter stands for the type that a
    call brings. Outputs are made, unless they follow the inputs or are given as `out`; the
    statements can then read them too. The code is cluda, in which a float16 is a float.

    `ga_position` is the element's index in C order. A parameter such as "raw T table" points to an
    array of any shape, which the statements index as they like, and without a check.
    """

    def __init__(
        self,
        inputs: str,
        outputs: str,
        operation: str,
        name: str = "elementwise",
        *,
        preamble: str = "",
        context: ContextLike = None,
    ) -> None:
        super().__init__(inputs, outputs, name, preamble, context)
        self._operation = operation

    def _has_only_raw_arrays(self, call: _Call) -> bool:
        pairs = zip((*self._inputs, *self._outputs), (*call.operands, *call.outs), strict=True)
        return {each.is_raw for each, value in pairs if isinstance(value, Array)} == {True}

    @traceable
    def __call__(
        self, *args: Any, out: Array | tuple[Array, ...] | None = None, size: Extent | None = None
    ) -> Any:
        """Queues the operation, and returns the output or a tuple of them.

        `size` is a shape that the arguments are broadcast with. It is needed where all are raw.
        """
        call = self._call(args, out)
        shaped, extents, first = [], [], []
        for k, (parameter, value) in enumerate(zip(self._inputs, call.operands, strict=True)):
            if parameter.is_raw:
                call.operands[k] = value.astype(value.dtype, "C", copy=False)
            else:
                shaped.append(getattr(value, "shape", ()))
        if size is not None:
            shaped.append(extent(size, "size"))
            extents = [allocate((), _BYTE, call.context)._broadcast(shaped[-1])]
            first = [Variable("unread_", _BYTE, abi.GE_READ)]
        elif self._has_only_raw_arrays(call):
            raise ValueError(
                "no array gives the operation its shape, since all are raw; give size="
            )
        for parameter, each in zip(self._outputs, call.outs, strict=True):
            widest = max(shaped, key=len, default=())
            if each is not None and not parameter.is_raw and len(widest) > each.ndim:
                raise ValueError(f"an output of shape {each.shape} cannot hold the shape {widest}")
        expression = self._build(
            call,
            abi.GE_WRITE | (0 if call.outs[0] is None else abi.GE_READ),
            lambda variables, preamble: Expression(
                call.context, variables, self._operation, preamble
            ),
            *first,
        )
        return expression(call.context, extents + call.operands, call.outs)


class ReductionKernel(_Fused):
    """Maps each element of arrays to a value, and combines the values over axes.

        norm = ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0")
        y = norm(x, axis=1)

    `combine` is associative and commutative, and `identity` leaves any value as it is. `finish`
    sets the outputs from the total `a`, of `ga_count` values. Totals have the type `total_type`,
    or else that of the first output. Parameters are as in ElementwiseKernel.
    """

    def __init__(
        self,
        inputs: str,
        outputs: str,
        map: str,
        combine: str,
        finish: str,
        identity: str | float,
        name: str = "reduction",
        *,
        total_type: DTypeLike | None = None,
        preamble: str = "",
        context: ContextLike = None,
    ) -> None:
        super().__init__(inputs, outputs, name, preamble, context)
        self._total_type = None if total_type is None else device_dtype(total_type)
        if not isinstance(identity, str):
            identity = str(identity + 0).replace("inf", "INFINITY").replace("nan", "NAN")
        texts = {"map": map, "combine": combine, "finish": finish, "identity": identity}
        self._texts = {field: c_string(value, field) for field, value in texts.items()}

    @traceable
    def __call__(
        self,
        *args: Any,
        axis: Axis = None,
        keepdims: bool = False,
        out: Array | tuple[Array, ...] | None = None,
    ) -> Any:
        """Queues the reduction over the axes, or over all, and returns the output or a tuple."""
        call = self._call(args, out)
        whole = np.broadcast_shapes(
            *(each.shape for each in call.operands if isinstance(each, Array))
        )
        axes = chosen_axes(axis, len(whole))
        shape = tuple(
            1 if k in axes else size for k, size in enumerate(whole) if keepdims or k not in axes
        )
        results = [
            allocate(shape, call.types[kind], call.context)
            if each is None
            else check_shape(each, shape)
            for (kind, _, _), each in zip(self._outputs, call.outs, strict=True)
        ]

        def make(variables: list[Variable], preamble: str) -> ReductionHandle:
            source = abi.gpureduction_source(
                args=declarations(variables),
                arg_count=len(variables),
                total_type=typecode(
                    results[0].dtype if self._total_type is None else self._total_type
                ),
                preamble=c_string(preamble, "the preamble"),
                **self._texts,
            )
            return built(
                ReductionHandle,
                unchecked.GpuReduction_build,
                call.context._handle,
                ctypes.byref(source),
            )

        values = [
            c_value(value, call.types[kind])
            for (kind, _, _), value in zip(
                self._inputs + self._outputs, call.operands + results, strict=True
            )
        ]
        lib.GpuReduction_call(
            self._build(call, abi.GE_WRITE, make), addresses(values), *c_axes(axes)
        )
        return results[0] if len(results) == 1 else tuple(results)
