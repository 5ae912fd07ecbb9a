"""Matches the words of the command line with a kernel's parameters."""

from __future__ import annotations

import os
from typing import Any

import gpuarray as ga

from .values import value_of


def _parameters(signature: ga.Signature, count: int) -> tuple[ga.Parameter, ...]:
    """With a last __local one, if there is an argument for it."""
    if signature.last_local and count > len(signature.parameters):
        return (*signature.parameters, signature.last_local)
    return signature.parameters


def arranged(signature: ga.Signature, words: list[str]) -> list[str]:
    """One word for each parameter. Those with no name fill the parameters that are left."""
    names = [parameter.name for parameter in _parameters(signature, len(words))]
    named: dict[str, str] = {}
    unnamed = []
    for word in words:
        name, equals, value = word.partition("=")
        if not (equals and name.isidentifier()) or (name not in names and os.path.exists(word)):
            unnamed.append(word)
        elif name not in names:
            raise ValueError(f"{signature} has no parameter {name!r}")
        elif name in named:
            raise ValueError(f"{signature} got {name!r} twice")
        else:
            named[name] = value
    if len(words) != len(names):
        raise ValueError(f"{signature} takes {len(names)} arguments, got {len(words)}")
    rest = iter(unnamed)
    return [named[name] if name in named else next(rest) for name in names]


def values_of(signature: ga.Signature, words: list[str]) -> list[Any]:
    return list(map(value_of, _parameters(signature, len(words)), words))
