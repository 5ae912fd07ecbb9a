"""One traced call: stand-ins go in, real arrays come out, and a replay may be left."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .._arrays.array import Array
from .guards import Survey
from .numbers import TracedNumber, plain
from .purity import NUMBERS
from .script import MISS, Replay, Script
from .structures import is_container, is_record, items_of, keys_of, leaves, made, refill
from .tracer import Explanation, Tracer
from .values import TracedArray


def title_of(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__qualname__", type(function).__name__))


class Recording:
    def __init__(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        options: dict[str, Any],
        explanation: Explanation | None = None,
    ) -> None:
        self.result: Any = None
        self.replay: Replay | None = None
        self.script = Script()
        self._survey = Survey(self.script, function, args, options)
        self._tracer = Tracer(title_of(function), self.script, self._survey.names, explanation)
        self._numbers = iter(self._survey.numbers)
        self._stand_ins: dict[int, Any] = {}
        # By the identity of a stand-in or a result, what the caller gets, and its name.
        self._given: dict[int, tuple[Any, str]] = {}
        try:
            self._record(function, args, options, is_real=explanation is None)
        finally:
            self._tracer.close()

    def _record(
        self,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        options: dict[str, Any],
        *,
        is_real: bool,
    ) -> None:
        script = self.script
        given_args, given_options = (
            self._stand_in(args),
            {k: self._stand_in(v) for k, v in options.items()},
        )
        containers = [self._stand_ins.get(id(each), each) for each in self._survey.containers]
        before = [(keys_of(each), items_of(each)) for each in containers]
        try:
            with self._tracer.running():
                result = function(*given_args, **given_options)
            changed = [
                each for each, was in zip(containers, before, strict=True) if _differs(each, *was)
            ]
            found = leaves([result, *map(items_of, changed)], self._is_new_nest)
            self._tracer.flush(
                [
                    each
                    for each in found
                    if type(each) is TracedArray and each._tracer is self._tracer
                ]
            )
            contents = [self._tracer.rebuilt(items_of(each), self._described) for each in changed]
            self.result, text = self._described(result)
            refills = [
                (self._described(each), plain(keys_of(each)), content)
                for each, content in zip(changed, contents, strict=True)
            ]
        except BaseException:
            is_real = False
            raise
        finally:
            # A list or dict of the caller's own must not be left with stand-ins in it.
            for each, was in zip(containers, before, strict=True) if not is_real else ():
                if _differs(each, *was):
                    refill(each, *was)
        for (_, name), keys, (_, items) in refills:
            script.step(f"{script.constant(refill)}({name}, {script.constant(keys)}, {items})")
        if script.doubt is None:
            replay = script.compiled(text)
            if replay(args, options, False) is MISS:
                script.distrust(
                    "it changes something that it reads, besides the elements of arrays"
                )
            else:
                self.replay = replay
        for (container, _), keys, (items, _) in refills if is_real else ():
            refill(container, keys, items)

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
            self._given[id(value)], self._stand_ins[id(real)], text = (real, name), value, name
        return real, text


def _differs(container: Any, keys: tuple[Any, ...] | None, items: list[Any]) -> bool:
    now = [*(keys_of(container) or ()), *items_of(container)]
    was = [*(keys or ()), *items]
    return len(now) != len(was) or any(map(operator.is_not, now, was))
