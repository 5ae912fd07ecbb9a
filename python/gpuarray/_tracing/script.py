"""Writes the Python function that repeats a traced call."""

from __future__ import annotations

import functools
import itertools
import re
import types
from collections.abc import Callable, Iterator
from typing import Any

MISS = object()
"""What a replay gives, having done nothing, where the call differs from the one that was traced."""

Replay = Callable[[tuple[Any, ...], dict[str, Any], bool], Any]

_TEMPLATE = """
def replay(args, options, run):
    try:
        {checks}
    except Exception:
        return MISS
    if run:
        {steps}
"""


class Script:
    """Checks, which have no effects, and then steps.

    The text holds numbered names and nothing of the user's: each object is a constant in its scope.
    """

    def __init__(self) -> None:
        self.doubt: str | None = None
        """Why the checks cannot tell whether the steps are still right."""
        self.is_closed = False
        self._scope: dict[str, Any] = {"MISS": MISS}
        self._constants: dict[int, str] = {}
        self._checks: dict[str, None] = {}
        self._steps: list[str] = []
        self._numbers = itertools.count()

    def distrust(self, reason: str) -> None:
        self.doubt = self.doubt or reason

    def constant(self, value: object) -> str:
        name = self._constants.setdefault(id(value), f"c{len(self._constants)}")
        self._scope[name] = value
        return name

    def read(self, expression: str) -> str:
        """A name for a value that the checks work out."""
        if expression.isidentifier():
            return expression
        name = f"v{next(self._numbers)}"
        self._checks[f"{name} = {expression}"] = None
        return name

    def unpack(self, expression: str, count: int) -> list[str]:
        """Names for the items of a sequence, which must have that many."""
        names = [f"v{next(self._numbers)}" for _ in range(count)]
        self._checks[f"[{', '.join(names)}] = {expression}"] = None
        return names

    def require(self, condition: str) -> None:
        self._checks[f"if not ({condition}): return MISS"] = None

    def register(self) -> str:
        """A name for what a step makes. It is dropped after its last use."""
        return f"r{next(self._numbers)}"

    def step(self, statement: str) -> None:
        self._steps.append(statement)

    def compiled(self, result: str) -> Replay:
        source = _TEMPLATE.format(
            checks="\n        ".join(self._checks),
            steps="\n        ".join(_with_releases([*self._steps, f"return {result}"])),
        )
        # Python keeps its look-ups of globals in the code, so replays must not share it.
        return types.FunctionType(function_code(source).replace(), self._scope)


def _with_releases(steps: list[str]) -> Iterator[str]:
    last = {name: k for k, step in enumerate(steps) for name in re.findall(r"\br\d+\b", step)}
    for k, step in enumerate(steps):
        yield step
        for name in dict.fromkeys(re.findall(r"\br\d+\b", step)):
            if last[name] == k < len(steps) - 1:
                yield f"del {name}"


@functools.lru_cache(maxsize=256)
def function_code(source: str) -> types.CodeType:
    """The code of the one function that `source` defines."""
    module = compile(source, "<fused call>", "exec")
    return next(each for each in module.co_consts if isinstance(each, types.CodeType))
