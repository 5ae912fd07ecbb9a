"""What a function's code may read from outside itself, on any path through it."""

import dis
import functools
import itertools
import types
from typing import NamedTuple

_GLOBALS = {"LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "DELETE_GLOBAL"}
_GLOBALS |= {"LOAD_FROM_DICT_OR_GLOBALS"}
_LOADS = {"LOAD_FAST", "LOAD_FAST_BORROW", "LOAD_DEREF", "LOAD_GLOBAL", "LOAD_CONST"}
_CALLS = {"PRECALL", "CALL", "CALL_FUNCTION"}
_LOOKUPS = {"getattr", "hasattr"}
_CELLS = {"LOAD_DEREF", "LOAD_CLASSDEREF", "STORE_DEREF", "DELETE_DEREF", "LOAD_FROM_DICT_OR_DEREF"}


class Reads(NamedTuple):
    globals: frozenset[str]
    attributes: frozenset[str]
    """Of whatever object."""
    logs: frozenset[str]
    """The globals and cells that only ever have `.append` called on them."""
    lookups: frozenset[str]
    """`getattr` and `hasattr`, if they only get literal names. Those are among the attributes."""
    imports: frozenset[str]
    """A relative one is the empty name."""


def _codes(code: types.CodeType) -> list[types.CodeType]:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return [code, *itertools.chain.from_iterable(map(_codes, inner))]


def _literal_name(after: list[dis.Instruction]) -> str | None:
    """The name in `(x.y, "name")` or `(x.y, "name", default)`, where that is what follows."""
    if not after or after[0].opname not in _LOADS:
        return None
    rest = list(itertools.dropwhile(lambda op: op.opname == "LOAD_ATTR", after[1:]))
    if len(rest) < 3 or rest[0].opname != "LOAD_CONST" or not isinstance(rest[0].argval, str):
        return None
    call = rest[2] if rest[1].opname in _LOADS else rest[1]
    is_whole = call.opname in _CALLS and call.arg == (2 if call is rest[1] else 3)
    return rest[0].argval if is_whole else None


@functools.lru_cache(maxsize=1024)
def reads_of(code: types.CodeType) -> Reads:
    names, attributes, appended, used, computed, imports = (set[str]() for _ in range(6))
    for each in _codes(code):
        listed = [op for op in dis.get_instructions(each) if op.opname != "EXTENDED_ARG"]
        for k, (op, following) in enumerate(itertools.pairwise(listed)):
            if op.opname in _GLOBALS:
                names.add(op.argval)
                if op.argval in _LOOKUPS:
                    name = _literal_name(listed[k + 1 : k + 12])
                    (attributes if name else computed).add(name or op.argval)
            elif op.opname == "IMPORT_NAME":
                imports.add(op.argval if listed[k - 2].argval == 0 else "")
            elif op.opname == "MATCH_CLASS":
                attributes.add("__match_args__")
            elif op.opcode in dis.hasname:
                attributes.add(op.argval)
            if op.opname in _GLOBALS or op.opname in _CELLS:
                is_method = following.opname in ("LOAD_METHOD", "LOAD_ATTR")
                (appended if is_method and following.argval == "append" else used).add(op.argval)
    return Reads(
        *map(frozenset, (names, attributes, appended - used, _LOOKUPS - computed, imports))
    )
