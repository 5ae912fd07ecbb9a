"""Fuses a traced function's device work, or runs it in its place, and writes both down."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Callable, Iterator, Sequence
from threading import get_ident
from typing import Any

import numpy as np

from .._arrays.array import Array, uploaded
from .._arrays.sharing import any_overlap, is_shared
from .._runtime.context import Context
from .._runtime.interception import Interceptor, tracers
from . import effects
from .guards import Survey
from .numbers import TracedNumber, plain
from .places import users_place
from .purity import is_constant, is_pure
from .rules import RULES
from .script import Script
from .segment import Launch, Output, Segment
from .structures import is_container, items_of, keys_of, leaves, made
from .values import Trace, TracedArray


@contextlib.contextmanager
def _traced_by(tracer: Interceptor | None) -> Iterator[None]:
    """Sends this thread's device work to the tracer or, for None, to the device."""
    thread = get_ident()
    before = tracers.pop(thread, None)
    try:
        tracers.update({} if tracer is None else {thread: tracer})
        yield
    finally:
        tracers.pop(thread, None)
        tracers.update({} if before is None else {thread: before})


class Explanation:
    """What a call launches. The arrays that it may write are saved first, to be put back."""

    def __init__(self) -> None:
        self.launches: list[Launch] = []
        self._saved: dict[int, tuple[Array, Array]] = {}

    def save(self, arrays: Sequence[Any]) -> None:
        for array in arrays:
            if isinstance(array, Array) and array.writeable and id(array) not in self._saved:
                self._saved[id(array)] = array, array.copy("K")

    def restore(self) -> None:
        for array, copy in reversed(self._saved.values()):
            array[...] = copy


class Tracer:
    """The traced call is a real one: work that waits is run as soon as something needs it."""

    def __init__(
        self, title: str, script: Script, survey: Survey, explanation: Explanation | None
    ) -> None:
        self.title, self.script, self._explanation = title, script, explanation
        self._names, self._reaches_shared_memory = survey.names, survey.reaches_shared_memory
        self._segment: Segment | None = None
        self._pending: list[weakref.ref[TracedArray]] = []
        self._real: list[weakref.ref[TracedArray]] = []
        self._arguments: dict[str, Array] = {}
        self._sizes: list[TracedNumber] = []
        # After memory has been shown to code that is not traced, no work may wait.
        self._is_exposed = False
        # Nor may work on memory that the function can also reach in another way.
        self._is_due = False
        # Work that waited is lost with it, so the function must not catch it and go on.
        self._failure: Exception | None = None

    def argument(self, array: Array) -> TracedArray:
        name = self._names[id(array)]
        self._arguments[name] = array
        return self._wrapped(array, name)

    def uploaded(self, host: Any, context: Context) -> Array:
        """An array that only the trace has, and that nothing writes."""
        with _traced_by(None):
            array = uploaded(host, context)
        self._names[id(array)] = self.script.constant(array)
        return array

    def name_of(self, array: Array) -> str:
        if id(array) not in self._names:
            self.script.distrust(f"it uses an array of unknown origin at {users_place()}")
            self._names[id(array)] = self.script.constant(array)
        return self._names[id(array)]

    def run(self, function: Callable[..., Any], args: Any, options: dict[str, Any]) -> Any:
        try:
            with _traced_by(self):
                return function(*args, **options)
        except Exception:
            # Eagerly, what came before the exception has been done.
            self.flush()
            raise

    def call(
        self, function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        if self._failure is not None:
            raise self._failure
        try:
            rule = RULES.get(function)
            result = NotImplemented if rule is None else rule(self, *args, **options)
            if result is NotImplemented:
                result = self._run_in_place(function, args, options)
            if self._is_exposed or self._is_due:
                self.flush()
        except Exception:
            # The function may catch it, and would then depend on whether it is raised.
            self.script.distrust(f"an operation raised an exception at {users_place()}")
            raise
        return result

    def step(
        self,
        function: Callable[..., None],
        operands: Sequence[Any],
        arranged: Callable[..., Sequence[Any]],
        context: Context | None = None,
    ) -> TracedArray:
        """Adds a gpuexpr function's value. `arranged` makes its arguments from the operands'."""
        arrays = [each for each in operands if isinstance(each, Array)]
        segment = self._segment_in(context or arrays[0].context)
        value = segment.value(function, *arranged(*map(self.value_of, operands)))
        dtype, rank = segment.type_of(value)
        trace = Trace(self, rank, segment.places[value], False, _are_regular(arrays), value)
        result = TracedArray(trace, dtype, segment.context)
        self._pending.append(weakref.ref(result))
        return result

    def store(
        self,
        function: Callable[..., None],
        target: Array,
        operands: Sequence[Any],
        arranged: Callable[..., Sequence[Any]],
    ) -> None:
        """The same for a gpuexpr function that writes to `target`."""
        target._require_writeable()
        segment = self._segment_in(target.context)
        function(segment.handle, self.value_of(target), *arranged(*map(self.value_of, operands)))
        segment.has_stores = True

    def value_of(self, operand: Any) -> int:
        if (
            type(operand) is TracedArray
            and operand._trace.tracer is self
            and operand._trace.real is None
        ):
            return operand._trace.value
        if isinstance(operand, Array):
            segment, (real, name) = self._segment_in(operand.context), self.described(operand)
            self._is_due |= self._reaches_shared_memory and is_shared(real)
            return segment.input(name, real)
        assert self._segment is not None
        is_variable = type(operand) is TracedNumber and operand._script is self.script
        # An integer past 64 bits is of another type to the library.
        if is_variable and (operand.__class__ is not int or -(1 << 63) <= operand < 1 << 63):
            return self._segment.input(operand._name, operand._value)
        return self._segment.constant(plain(operand))

    def shape_of(self, array: TracedArray) -> tuple[int, ...]:
        """Python gets real numbers, so the trace holds only for the shapes that they come from."""
        if array._trace.name in self._arguments:
            self._require_shape(array._trace.name)
        elif array._trace.has_regular_shape:
            self._require_sizes()
        else:
            self.script.distrust(f"it reads a shape that values may decide, at {users_place()}")
        if array._trace.real is not None:
            return array._trace.real.shape
        return self._segment_in(array.context).shape_of(array._trace.value)

    def layout_attribute(self, array: TracedArray, attribute: str) -> Any:
        if array._trace.name not in self._arguments:
            return getattr(self.exposed(array), attribute)
        value = getattr(array._trace.real, attribute)
        self.script.require(f"{array._trace.name}.{attribute} == {value}")
        return value

    def exposed(self, array: TracedArray) -> Array:
        """The real array, for code of which nothing is known."""
        self._expose(f"it looks at an array's memory at {users_place()}")
        self.flush()
        real: Array = self.described(array)[0]
        return real

    def pending(self) -> list[TracedArray]:
        """The arrays in use whose work waits."""
        return _alive(self._pending)

    def flush(self, wanted: Sequence[TracedArray] | None = None) -> None:
        """Runs the work that waits. The `wanted` arrays become real, or else all in use."""
        if self._failure is not None:
            raise self._failure
        try:
            self._run_segment(wanted)
        except Exception as failure:
            self._failure = failure
            raise

    def _run_segment(self, wanted: Sequence[TracedArray] | None) -> None:
        segment, self._segment, self._is_due = self._segment, None, False
        needed = self.pending() if wanted is None else wanted
        found = {id(each): each for each in needed if each._trace.real is None}
        arrays, self._pending = list(found.values()), []
        if segment is None or not (arrays or segment.has_stores):
            return
        inputs, names = list(segment.inputs.values()), ", ".join(segment.inputs)
        run = segment.finished(list(map(_output, arrays)))
        if self._explanation:
            self._explanation.launches += segment.launches(inputs)
            if wanted is not None:
                # Nothing comes after the last segment, so it need not run.
                for array in arrays:
                    array._trace.name = "None"
                return
            with _traced_by(None):
                self._explanation.save(inputs if segment.has_stores else ())
        for array, real in zip(arrays, run(*inputs), strict=True):
            self._real.append(weakref.ref(array._become(real, self.script.register())))
        results = ", ".join(array._trace.name for array in arrays)
        self.script.step(f"[{results}] = {self.script.constant(run)}({names})")

    def close(self) -> None:
        """A stand-in that is kept becomes an Array, or at least holds no other's memory."""
        self.script.is_closed = True
        for array in _alive(self._real):
            array._settle()
        self._segment, self._arguments, self._names, self._failure = None, {}, {}, None

    def described(self, value: Any) -> tuple[Any, str]:
        """What `value` stands for, and the script's expression for that."""
        script = self.script
        if type(value) is TracedArray:
            if value._trace.tracer is not self:
                value._current_tracer()
            return value._trace.real, value._trace.name
        if type(value) is TracedNumber:
            is_ours = value._script is script
            return (value._value, value._name) if is_ours else self.described(plain(value))
        if isinstance(value, Array):
            return value, self.name_of(value)
        if id(value) in self._names:
            return value, self._names[id(value)]
        if is_container(value):
            return self.rebuilt(value, self.described)
        if type(value) is slice:
            bounds, text = self.described((value.start, value.stop, value.step))
            return slice(*bounds), f"slice(*{text})"
        is_own = type(value).__name__ == "_Launcher"
        if not (is_constant(value) or is_pure(value) or is_own):
            self._expose(f"it passes on a {type(value).__name__}, which a later call cannot reuse")
        return value, script.constant(value)

    def rebuilt(self, nest: Any, describe: Callable[[Any], tuple[Any, str]]) -> tuple[Any, str]:
        pairs, keys = list(map(describe, items_of(nest))), plain(keys_of(nest))
        items, listed = [item for item, _ in pairs], "".join(f"{text}, " for _, text in pairs)
        if type(nest) is tuple:
            return tuple(items), f"({listed})"
        known = ", ".join(map(self.script.constant, (type(nest), keys)))
        return made(type(nest), keys, items), f"{self.script.constant(made)}({known}, [{listed}])"

    def _run_in_place(
        self, function: Callable[..., Any], args: tuple[Any, ...], options: dict[str, Any]
    ) -> Any:
        script, given = self.script, list(leaves((args, options)))
        arrays = [each for each in given if isinstance(each, Array)]
        only_reads = effects.only_reads(function, args, options)
        if not only_reads or any(map(self._awaits_work, arrays)):
            self.flush()
        is_regular = effects.is_regular(function)

        def described(value: Any) -> tuple[Any, str]:
            if type(value) is np.ndarray and (is_regular or only_reads):
                return value, script.constant(value.copy())
            if type(value) is np.ndarray:
                script.distrust(f"a NumPy array may be written at {users_place()}")
            return self.rebuilt(value, described) if is_container(value) else self.described(value)

        real, text = described((args, options))
        with _traced_by(None):
            if self._explanation:
                summary = f"{effects.title_of(function)}, not fused, at {users_place()}"
                self._explanation.launches.append(Launch(summary))
                self._explanation.save(() if only_reads else list(leaves(real)))
            result = _called(function, *real)
        hosts = [each for each in given if isinstance(each, np.ndarray)]
        if type(result) is Array and any_overlap([result], hosts):
            self._expose(f"it shares a NumPy array's memory at {users_place()}")
        name = script.register()
        script.step(f"{name} = {script.constant(_called)}({script.constant(function)}, *{text})")
        if effects.gives_nothing(function):
            return None

        numbers = (each for each in given if type(each) is TracedNumber)
        self._sizes += [each for each in numbers if isinstance(each, (int, np.integer))]
        if not is_regular:
            self._require_sizes()
        kept = () if effects.may_copy_or_not(function) else arrays
        same = {id(self.described(array)[0]): array for array in kept}
        return self._received(result, name, same, is_regular and _are_regular(arrays))

    def _awaits_work(self, array: Array) -> bool:
        is_pending = type(array) is TracedArray and array._trace.real is None
        return is_pending or (self._segment is not None and self._segment.has_stores)

    def _received(self, result: Any, name: str, same: dict[int, Array], is_regular: bool) -> Any:
        """A stand-in for what a function gave. `same` has those for its own arguments."""
        if isinstance(result, Array):
            if id(result) in same:
                return same[id(result)]
            array = self._wrapped(result, name)
            array._trace.has_regular_shape = is_regular
            return array
        if is_container(result) and not isinstance(result, dict):
            names = [self.script.register() for _ in result]
            self.script.step(f"[{', '.join(names)}] = {name}")
            pairs = zip(result, names, strict=True)
            return made(
                type(result), None, [self._received(*pair, same, is_regular) for pair in pairs]
            )
        if result is not None:
            self._expose(f"it is given a {type(result).__name__} at {users_place()}")
        return result

    def _wrapped(self, array: Array, name: str) -> TracedArray:
        wrapped = TracedArray(Trace(self, array.ndim, users_place()), array.dtype, array.context)
        self._real.append(weakref.ref(wrapped))
        return wrapped._become(array, name)

    def _segment_in(self, context: Context) -> Segment:
        if self._segment is not None and self._segment.context is not context:
            self.flush()
        if self._segment is None:
            self._segment = Segment(context)
        return self._segment

    def _expose(self, reason: str) -> None:
        self._is_exposed = True
        self.script.distrust(reason)

    def _require_shape(self, name: str) -> None:
        self.script.require(f"{name}.shape == {self._arguments[name].shape}")

    def _require_sizes(self) -> None:
        for name in self._arguments:
            self._require_shape(name)
        plain(self._sizes)


def _alive(arrays: list[weakref.ref[TracedArray]]) -> list[TracedArray]:
    return [array for each in arrays if (array := each()) is not None]


def _output(array: TracedArray) -> Output:
    trace = array._trace
    return Output(trace.value, array.dtype, array._is_scalar, trace.is_read_only, trace.source)


def _are_regular(arrays: Sequence[Array]) -> bool:
    return all(each._trace.has_regular_shape for each in arrays if type(each) is TracedArray)


def _called(function: Callable[..., Any], args: Sequence[Any], options: dict[str, Any]) -> Any:
    return function(*args, **options)
