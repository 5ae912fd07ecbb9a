"""What a function's code may read from outside itself, on any path through it."""

import dis
import functools
import itertools
import types
from typing import NamedTuple

_GLOBALS = {"LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "DELETE_GLOBAL"}
_GLOBALS |= {"LOAD_FROM_DICT_OR_GLOBALS"}
_CELLS = {"LOAD_DEREF", "LOAD_CLASSDEREF", "STORE_DEREF", "DELETE_DEREF", "LOAD_FROM_DICT_OR_DEREF"}


class Reads(NamedTuple):
    globals: frozenset[str]
    attributes: frozenset[str]
    """Of whatever object."""
    logs: frozenset[str]
    """The globals and cells that only ever have `.append` called on them."""
    imports: frozenset[str]
    """A relative one is the empty name."""


def _codes(code: types.CodeType) -> list[types.CodeType]:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return [code, *itertools.chain.from_iterable(map(_codes, inner))]


@functools.lru_cache(maxsize=1024)
def reads_of(code: types.CodeType) -> Reads:
    names, attributes, appended, used, imports = (set[str]() for _ in range(5))
    for each in _codes(code):
        listed = [op for op in dis.get_instructions(each) if op.opname != "EXTENDED_ARG"]
        for k, (op, following) in enumerate(itertools.pairwise(listed)):
            if op.opname in _GLOBALS:
                names.add(op.argval)
            elif op.opname == "IMPORT_NAME":
                imports.add(op.argval if listed[k - 2].argval == 0 else "")
            elif op.opname == "MATCH_CLASS":
                attributes.add("__match_args__")
            elif op.opcode in dis.hasname:
                attributes.add(op.argval)
            if op.opname in _GLOBALS or op.opname in _CELLS:
                is_method = following.opname in ("LOAD_METHOD", "LOAD_ATTR")
                (appended if is_method and following.argval == "append" else used).add(op.argval)
    return Reads(*map(frozenset, (names, attributes, appended - used, imports)))
