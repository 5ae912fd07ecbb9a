"""Reads a command line on which negative numbers are arguments."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import Any


def parsed(parser: argparse.ArgumentParser, words: Sequence[str]) -> argparse.Namespace:
    """argparse takes -1e-3 and -1,2 for options, but no word that starts with a space."""
    given = {f" {word}": word for word in words if re.match(r"-(\.?\d|inf|nan)", word)}
    options = parser.parse_intermixed_args([f" {w}" if f" {w}" in given else w for w in words])

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(restored, value))
        return given.get(value, value) if isinstance(value, str) else value

    return argparse.Namespace(**{name: restored(value) for name, value in vars(options).items()})
