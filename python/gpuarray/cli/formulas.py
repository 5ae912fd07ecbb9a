"""Sizes that depend on macros, such as TILExTILE or 1000000/UNROLL."""

import re
from collections.abc import Iterable, Mapping
from typing import Any


class Formula:
    """Dimensions with x between them. Each has numbers and macros, joined by * or by /."""

    def __init__(self, option: str, word: str, macros: Iterable[str]) -> None:
        names = sorted(macros, key=len, reverse=True)
        term = "|".join(["[0-9]+", *map(re.escape, names)])
        self._title = f"{option} {word}"
        self._steps: list[tuple[str, str]] = re.findall(f"([x*/])({term})", "x" + word)
        if "".join(map("".join, self._steps)) != "x" + word:
            raise ValueError(
                f"{self._title}: this is not a size such as 1000, 640x480, TILExTILE or "
                f"1000/UNROLL; the macros of --try are: {', '.join(names) or 'none'}"
            )

    def _value(self, term: str, macros: Mapping[str, Any]) -> int:
        value = term if term.isdecimal() else macros[term]
        if not re.fullmatch("[0-9]+", str(value)):
            raise ValueError(f"{self._title}: {term} is {value}, which is not a whole number")
        return int(value)

    def __call__(self, macros: Mapping[str, Any]) -> tuple[int, ...]:
        sizes: list[int] = []
        for sign, term in self._steps:
            value = self._value(term, macros)
            if sign == "x":
                sizes.append(value)
            elif sign == "*":
                sizes[-1] *= value
            elif value == 0:
                raise ValueError(f"{self._title}: it would divide by 0")
            else:
                sizes[-1] = -(-sizes[-1] // value)
        return tuple(sizes)

    def number(self, macros: Mapping[str, Any]) -> int:
        first, *others = self(macros)
        if others:
            raise ValueError(f"{self._title}: this is one number; multiply with *")
        return first
