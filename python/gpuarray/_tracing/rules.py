"""How each of Array's primitives becomes steps of an expression.

A rule has the parameters of its function, after the tracer. Where it gives NotImplemented, or there
is none, the function runs in its place.
"""

from __future__ import annotations

import ctypes
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from .._arrays import creation, filled
from .._arrays.array import Array, _spread
from .._arrays.indexing import c_axes, has_ellipsis, packed_index
from .._arrays.operands import checked
from .._capi import abi
from .._capi.library import lib
from .._capi.values import c_sizes, extent, unmasked
from .._runtime.context import Context, as_context
from .._runtime.dtypes import check_cast, device_dtype, is_struct, named, typecode
from .numbers import TracedNumber, plain
from .purity import NUMBERS
from .structures import leaves
from .values import TracedArray, refuse_reading

if TYPE_CHECKING:
    from .tracer import Tracer

_ORDERS = {"K": abi.GA_ANY_ORDER, "C": abi.GA_C_ORDER, "F": abi.GA_F_ORDER}

RULES: dict[Callable[..., Any], Callable[..., Any]] = {}


def _rule_for(*functions: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    return lambda rule: RULES.update(dict.fromkeys(map(inspect.unwrap, functions), rule))


def _is_numeric(dtype: np.dtype[Any]) -> bool:
    return not is_struct(dtype)


def _can_fuse(*values: Any) -> bool:
    """Whether the arrays among them hold numbers, and are of one context."""
    arrays = [each for each in values if isinstance(each, Array)]
    return all(_is_numeric(each.dtype) and each.context is arrays[0].context for each in arrays)


def _is_basic(index: Any) -> bool:
    """Whether it selects a view, which no array's values decide."""
    if type(index) is tuple:
        return all(type(item) is not tuple and _is_basic(item) for item in index)
    if type(index) is slice:
        return _is_basic((index.start, index.stop, index.step))
    return index is None or index is ... or type(index) is int or isinstance(index, np.integer)


def _operand(tracer: Tracer, context: Context, value: Any) -> Any:
    if type(value) is TracedNumber or isinstance(value, Array):
        return value
    operand = checked(plain(value))
    return tracer.uploaded(operand, context) if isinstance(operand, np.ndarray) else operand


def _view(tracer: Tracer, array: Array, function: Callable[..., None], *args: Any) -> TracedArray:
    view = tracer.step(function, [array], lambda value: (value, *args))
    if isinstance(array, TracedArray):
        view._trace.source, view._trace.is_read_only = (
            array._trace.source,
            array._trace.is_read_only,
        )
    else:
        view._trace.source = tracer.name_of(array)
    return view


def _cast(tracer: Tracer, array: Array, dtype: np.dtype[Any], order: str = "K") -> TracedArray:
    return tracer.step(lib.gpuexpr_cast, [array], lambda a: (a, typecode(dtype), _ORDERS[order]))


def _as_result(array: TracedArray) -> TracedArray:
    array._is_scalar = not array.ndim
    return array


def _listed(values: Sequence[int]) -> tuple[int, Any]:
    return len(values), (ctypes.c_uint * len(values))(*values)


@_rule_for(Array._apply)
def _(tracer: Tracer, owner: Array, name: str, operands: Sequence[Any], out: Any) -> Any:
    # The library waits to see that no exponent in an array of integers is negative.
    checks = name == "power" and isinstance(operands[1], Array) and operands[1].dtype.kind == "i"
    if checks or not _can_fuse(*operands, out) or not (out is None or isinstance(out, Array)):
        return NotImplemented
    given = [_operand(tracer, owner.context, each) for each in operands]
    if out is None:
        return _as_result(
            tracer.step(lib.gpuexpr_apply, given, lambda *values: (name.encode(), *_listed(values)))
        )
    tracer.store(
        lib.gpuexpr_apply_into, out, given, lambda *values: (name.encode(), *_listed(values))
    )
    return out


@_rule_for(Array._reduce)
def _(
    tracer: Tracer, source: Array, op: int, axes: Any, dtype: Any, out: Any, keepdims: Any
) -> Any:
    if out is not None or not _can_fuse(source):
        return NotImplemented
    code = abi.GA_DEFAULT_TYPE
    if dtype is not None:
        check_cast(source.dtype, device_dtype(dtype))
        code = typecode(device_dtype(dtype))
    options = op, *c_axes(plain(axes)), bool(keepdims), code
    return _as_result(tracer.step(lib.gpuexpr_reduce, [source], lambda a: (a, *options)))


@_rule_for(Array.__getitem__)
def _(tracer: Tracer, array: Array, index: Any) -> Any:
    if not _can_fuse(array) or not _is_basic(index := plain(index)):
        return NotImplemented
    view = _view(tracer, array, lib.gpuexpr_index, *packed_index(index))
    if view.ndim or has_ellipsis(index):
        view._trace.viewed = tracer.value_of(array), packed_index(index)
        return view
    element = _as_result(_cast(tracer, view, array.dtype))
    element._trace.is_read_only = True
    return element


@_rule_for(Array.__setitem__)
def _(tracer: Tracer, array: Array, index: Any, value: Any) -> Any:
    if not _can_fuse(array, value) or not _is_basic(index := plain(index)):
        return NotImplemented
    dtype = array.dtype

    def converted(number: Any) -> Any:
        held = np.empty((), dtype)
        held[()] = number
        return held[()]

    if isinstance(value, Array):
        if value._may_overflow(dtype):
            return NotImplemented
        # `a[i] += b` ends by assigning the view to itself.
        viewed = value._trace.viewed if isinstance(value, TracedArray) else None
        if viewed and viewed == (tracer.value_of(array), packed_index(index)):
            return None
        check_cast(value.dtype, dtype)
    elif type(value) is TracedNumber:
        value = value._converted(converted)
    elif type(value) in NUMBERS or type(value) in (bool, np.bool_):
        value = converted(value)
    else:
        return NotImplemented
    array._require_writeable()
    target = _view(tracer, array, lib.gpuexpr_index, *packed_index(index))
    tracer.store(lib.gpuexpr_store, target, [value], lambda source: (source,))
    return None


@_rule_for(Array._permuted)
def _(tracer: Tracer, array: Array, axes: tuple[int, ...]) -> Any:
    if not _can_fuse(array):
        return NotImplemented
    return _view(tracer, array, lib.gpuexpr_transpose, c_axes(plain(axes))[1])


@_rule_for(Array._broadcast)
def _(tracer: Tracer, array: Array, shape: tuple[int, ...]) -> Any:
    if not _can_fuse(array):
        return NotImplemented
    view = _view(tracer, array, lib.gpuexpr_broadcast, len(shape), c_sizes(plain(shape)))
    view._trace.is_read_only = True
    return view


@_rule_for(Array.reshape)
def _(tracer: Tracer, array: Array, *shape: Any, order: str = "C", copy: Any = None) -> Any:
    sizes = [operator.index(size) for size in _spread(plain(shape))]
    is_in_range = all(-1 <= size < 1 << 63 for size in sizes)
    if order != "C" or copy is False or not is_in_range or not _can_fuse(array):
        return NotImplemented
    source = _cast(tracer, array, array.dtype, "C") if copy else array
    packed = (ctypes.c_ssize_t * len(sizes))(*sizes)
    return _view(tracer, source, lib.gpuexpr_reshape, len(sizes), packed)


@_rule_for(Array.astype)
def _(
    tracer: Tracer,
    array: Array,
    dtype: Any,
    order: str = "K",
    casting: Any = "unsafe",
    *,
    copy: bool = True,
) -> Any:
    wanted = device_dtype(dtype)
    if wanted == array.dtype and not copy:
        return array if order == "K" else NotImplemented
    if order not in _ORDERS or not _is_numeric(wanted) or not _can_fuse(array):
        return NotImplemented
    if wanted != array.dtype:
        check_cast(array.dtype, wanted, casting)
    result = _cast(tracer, array, wanted, order)
    result._is_scalar = array._is_scalar
    return result


@_rule_for(filled.empty_like)
def _(tracer: Tracer, x: Any, /, dtype: Any = None, *, device: Any = None) -> Any:
    if device is not None or not isinstance(x, Array):
        return NotImplemented
    wanted = x.dtype if dtype is None else device_dtype(dtype)
    if not (_is_numeric(wanted) and _can_fuse(x)):
        return NotImplemented
    return tracer.step(lib.gpuexpr_empty_like, [x], lambda a: (a, typecode(wanted)))


def _context(tracer: Tracer, device: Any = None, context: Any = None) -> Context:
    """A name, or the default, may mean another context in a later call."""
    given, script = creation.chosen_context(device, context), tracer.script
    found = as_context(given)
    if given is not found:
        script.require("{}({}) is {}".format(*map(script.constant, (as_context, given, found))))
    return found


@_rule_for(creation.zeros, creation.empty)
def _(
    tracer: Tracer,
    shape: Any,
    dtype: Any = None,
    order: str = "C",
    *,
    memory: str = "device",
    **place: Any,
) -> Any:
    sizes, wanted = (
        extent(plain(shape), "shape"),
        device_dtype("float64" if dtype is None else dtype),
    )
    if memory != "device" or order not in ("C", "F") or not _is_numeric(wanted):
        return NotImplemented
    arguments, context = (len(sizes), c_sizes(sizes)), _context(tracer, **place)
    zeros = tracer.step(lib.gpuexpr_broadcast, [wanted.type(0)], lambda a: (a, *arguments), context)
    return _cast(tracer, zeros, wanted, order)


@_rule_for(creation.asarray)
def _(tracer: Tracer, value: Any, dtype: Any = None, *, copy: Any = None, **place: Any) -> Any:
    if copy is not None:
        return NotImplemented
    if isinstance(value, Array):
        stays = all(each is None or each is value.context for each in place.values())
        wanted = value.dtype if dtype is None else device_dtype(dtype)
        if not (stays and _can_fuse(value) and _is_numeric(wanted)) or value._is_scalar:
            return NotImplemented
        check_cast(value.dtype, wanted)
        return value if wanted == value.dtype else _cast(tracer, value, wanted, "C")
    is_on_host = isinstance(value, (np.ndarray, np.generic, int, float, complex, list, tuple))
    if not is_on_host or any(isinstance(each, Array) for each in leaves(value)):
        return NotImplemented
    host = np.asarray(unmasked(plain(value)), named(dtype))
    if not _is_numeric(host.dtype):
        return NotImplemented
    constant = tracer.uploaded(host, _context(tracer, **place))
    return _cast(tracer, constant, constant.dtype)


@_rule_for(Array.numpy, Array.host_view)
def _(_tracer: Tracer, _array: Array) -> NoReturn:
    refuse_reading()
