"""The line of the user's program that is running, for messages."""

import linecache
import sys
from typing import NamedTuple

_LIBRARIES = "gpuarray.", "numpy."


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        text = linecache.getline(self.file, self.line).strip()
        return f"{self.file}, line {self.line}" + f" (`{text}`)" * bool(text)


def users_place() -> Place:
    frame = sys._getframe(1)
    while frame.f_back and str(frame.f_globals.get("__name__")).startswith(_LIBRARIES):
        frame = frame.f_back
    return Place(frame.f_code.co_filename, frame.f_lineno)
