"""One traced call: stand-ins go in, real arrays come out, and a replay may be left."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from .._arrays.array import Array
from .guards import Survey
from .numbers import TracedNumber, plain
from .purity import NUMBERS, is_constant
from .script import MISS, Replay, Script
from .structures import is_container, is_record, items_of, keys_of, leaves, made, refill
from .tracer import Explanation, Tracer
from .values import TracedArray


def title_of(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__qualname__", type(function).__name__))


class _Contents(NamedTuple):
    """What a list or a dict holds at one time."""

    container: Any
    keys: tuple[Any, ...] | None
    items: list[Any]

    @classmethod
    def of(cls, container: Any) -> _Contents:
        return cls(container, keys_of(container), items_of(container))

    def has_changed(self) -> bool:
        now, was = ([*(each.keys or ()), *each.items] for each in (self.of(self.container), self))
        return len(now) != len(was) or any(map(operator.is_not, now, was))


class Recording:
    """The call's `result`, and its `replay` unless `script.doubt` says why there is none."""

    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        options: dict[str, Any],
        explanation: Explanation | None = None,
    ) -> None:
        self.script = Script()
        self._survey = Survey(self.script, function, args, options)
        self._tracer = Tracer(title_of(function), self.script, self._survey, explanation)
        self._explains = explanation is not None
        self._numbers = iter(self._survey.numbers)
        self._stand_ins: dict[int, Any] = {}
        # By the identity of a stand-in or a result, what the caller gets, and its name.
        self._given: dict[int, tuple[Any, str]] = {}

        given = self._stand_in(args), {key: self._stand_in(each) for key, each in options.items()}
        before = [_Contents.of(self._stand_ins.get(id(c), c)) for c in self._survey.containers]
        try:
            returned = self._tracer.run(function, *given)
            changed = [_Contents.of(each.container) for each in before if each.has_changed()]
            self._make_real([returned, *(each.items for each in changed)], args, options)
            refills = list(map(self._for_the_caller, changed))
            self.result, text = self._described(returned)
            self.replay = self._replay(text, args, options)
        finally:
            self._tracer.close()
            # These may be the caller's own, and must not be left with stand-ins in them.
            for each in filter(_Contents.has_changed, before):
                refill(*each)
        for each in () if self._explains else refills:
            refill(*each)

    def _make_real(self, results: list[Any], args: Any, options: dict[str, Any]) -> None:
        """Also the arrays that it may have kept. Any others that live are garbage in a cycle."""
        tracer, arrays = self._tracer, {}
        for log, length in self._survey.logs:
            if not all(map(is_constant, leaves(log[length:]))):
                self.script.distrust("it appends to a list what may differ at each call")
        for leaf in leaves(results, self._is_new_nest):
            if type(leaf) is TracedArray and leaf._trace.tracer is tracer:
                arrays[id(leaf)] = leaf
            elif id(leaf) not in self._given:
                # An object that may hold arrays makes the script doubtful.
                tracer.described(leaf)
        # An explanation does not compute even the results.
        has_others = self._explains or any(id(each) not in arrays for each in tracer.pending())
        may_keep = has_others and not self._replay("None", args, options)
        tracer.flush(None if may_keep else list(arrays.values()))

    def _for_the_caller(self, changed: _Contents) -> _Contents:
        script, keys = self.script, plain(changed.keys)
        container, name = self._described(changed.container)
        items, text = self._tracer.rebuilt(changed.items, self._described)
        script.step(f"{script.constant(refill)}({name}, {script.constant(keys)}, {text})")
        return _Contents(container, keys, items)

    def _replay(self, result: str, args: tuple[Any, ...], options: dict[str, Any]) -> Replay | None:
        if self.script.doubt is None:
            replay = self.script.compiled(result)
            if replay(args, options, False) is not MISS:
                return replay
            self.script.distrust("it changes something that it reads, besides arrays' elements")
        return None

    def _stand_in(self, value: Any) -> Any:
        survey = self._survey
        if id(value) in self._stand_ins:
            return self._stand_ins[id(value)]
        if id(value) in survey.borrowed:
            stand_in = self._stand_in(survey.borrowed[id(value)])
        elif type(value) is Array and survey.takes_stand_ins:
            stand_in = self._tracer.argument(value)
        elif type(value) in NUMBERS and survey.takes_stand_ins:
            name, number = next(self._numbers)
            return TracedNumber(number, name, self.script)
        elif is_container(value) and (survey.takes_stand_ins or self._holds_borrowed(value)):
            if isinstance(value, tuple):
                return made(type(value), None, list(map(self._stand_in, value)))
            stand_in = self._stand_ins[id(value)] = type(value)()
            refill(stand_in, keys_of(value), list(map(self._stand_in, items_of(value))))
        else:
            return value
        self._stand_ins[id(value)] = stand_in
        self._given[id(stand_in)] = value, survey.names.get(id(value), "")
        return stand_in

    def _holds_borrowed(self, nest: Any) -> bool:
        return bool(self._survey.borrowed) and any(
            id(each) in self._survey.borrowed for each in leaves(nest)
        )

    def _is_new_nest(self, value: Any) -> bool:
        is_known = id(value) in self._survey.names or id(value) in self._given
        return not is_known and (is_container(value) or is_record(value))

    def _described(self, value: Any) -> tuple[Any, str]:
        """What the caller gets for a part of the result, and the script's expression for it."""
        if id(value) in self._given:
            return self._given[id(value)]
        if not self._is_new_nest(value):
            return self._tracer.described(value)
        real, text = self._tracer.rebuilt(value, self._described)
        if not isinstance(value, tuple):
            name = self.script.register()
            self.script.step(f"{name} = {text}")
            self._given[id(value)], text = (real, name), name
        return real, text
