"""The builds of one source with other values for its macros, each with its launch's sizes."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

from .._capi import abi
from .._capi.library import text
from .program import Program
from .source_files import source_files

MAX_VARIANTS = 1024

T = TypeVar("T")
PerVariant: TypeAlias = T | Callable[[Mapping[str, Any]], T]
Choices = Mapping[str, Collection[object]]


class Variant(NamedTuple):
    defines: dict[str, object]  # Those that are being tuned.
    program: Program
    launch: abi.gpulaunch


class _Macros(dict[str, object]):
    def __missing__(self, name: str) -> object:
        raise ValueError(
            f"a size depends on the macro {name}, and the kernel itself has no value for it; build "
            f"it with defines={{{name!r}: ...}}"
        )


def sizes_for(macros: Mapping[str, object], sizes: tuple[Any, ...]) -> tuple[Any, Any, Any, Any]:
    """A launch's n, grid, block and shared, of which any may be a function of the macros."""
    n, grid, block, shared = (size(_Macros(macros)) if callable(size) else size for size in sizes)
    return n, grid, block, shared


def _combinations(choices: Choices) -> list[dict[str, object]]:
    if not isinstance(choices, Mapping):
        raise TypeError(f"defines must map each macro to a list of values, got {choices!r}")
    for name, values in choices.items():
        if isinstance(values, str | bytes) or not isinstance(values, Collection):
            raise TypeError(f"the macro {name} needs a list of values to try, got {values!r}")
        if len(values) == 0:
            raise ValueError(f"the macro {name} has no values to try")
    if (count := math.prod(map(len, choices.values()))) > MAX_VARIANTS:
        raise ValueError(f"the macros make {count} variants, and the limit is {MAX_VARIANTS}")
    distinct = ({str(value): value for value in values}.values() for values in choices.values())
    return [dict(zip(choices, values, strict=True)) for values in itertools.product(*distinct)]


def _texts(strings: Iterable[bytes | None]) -> list[str]:
    return list(map(text, itertools.takewhile(lambda item: item is not None, strings)))


def _words(program: Program) -> set[str] | None:
    """Every name in the program's code, or None if it may use others."""
    request = program._request
    if request is None:
        return None
    try:
        files = source_files(request)
    except (OSError, ValueError):
        return None
    files.pop("cluda.h", None)
    others = _texts(request.options) + _texts(request.instances)
    code = "\n".join([*filter(None, files.values()), *others, *map(str, program._defines.values())])
    if "##" in code or None in files.values():
        return None
    return set(re.findall(r"\w+", code))


def _refuse_unused(
    program: Program, choices: Choices, launch_for: Callable[[Mapping[str, object]], object]
) -> None:
    if not choices or (words := _words(program)) is None:
        return
    words.update(re.findall(r"\w+", " ".join(map(str, itertools.chain(*choices.values())))))
    for name in choices:
        # The compiler and cluda.h have macros of their own.
        if name in words or not name.isidentifier() or name.startswith(("_", "GA_", "NDEBUG")):
            continue
        try:
            launch_for({key: value for key, value in program._defines.items() if key != name})
        except ValueError:
            continue  # A size depends on it.
        raise ValueError(f"the macro {name} is nowhere in the source, and no size depends on it")


def start_variants(
    program: Program,
    launch: abi.gpulaunch,
    choices: Choices,
    launch_for: Callable[[Mapping[str, object]], abi.gpulaunch],
) -> list[Variant]:
    """The program itself, then each other combination, whose builds all go on at once."""
    combinations = _combinations(choices)
    _refuse_unused(program, choices, launch_for)
    own = {name: program._defines[name] for name in choices if name in program._defines}
    others = [defines for defines in combinations if defines != own]
    # A mistake in the sizes is found before any build starts.
    launches = [launch_for(program._defines | defines) for defines in others]
    programs = map(program._with_defines, others)
    return [Variant(own, program, launch), *map(Variant, others, programs, launches)]
