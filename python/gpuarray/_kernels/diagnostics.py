"""Gives a compiler's log the usual form: FILE:LINE first, and then the line that is meant."""

import os
import pathlib
import re

_SEVERITY_FIRST = r"^(error|warning): (.+?:\d+:\d+)( <Spelling=.*?>)?: "
_LINE_IN_BRACKETS = r"^(\S.*?)\((\d+)\): "
_PLACE = r"(?P<file>.+?):(?P<line>\d+)(:(?P<column>\d+))?: "


def with_source_lines(log: str, source: bytes | None, name: str) -> str:
    """`source`, if there is one, is the text of the file `name`. Other files are on disk."""
    report, shown = [], " ".join(log.split())
    for written in log.rstrip().splitlines():
        entry = re.sub(_SEVERITY_FIRST, r"\2: \1: ", re.sub(_LINE_IN_BRACKETS, r"\1:\2: ", written))
        report.append(entry)
        if not (place := re.match(_PLACE, entry)):
            continue
        lines = _text(place["file"], source, name).splitlines()
        number = int(place["line"])
        if not 0 < number <= len(lines):
            continue
        line = lines[number - 1].decode("utf-8-sig", "replace")
        if " ".join(line.split()) not in shown:
            report.append(line)
            if place["column"]:
                report.append(re.sub(r"\S", " ", line[: int(place["column"]) - 1]) + "^")
    return "\n".join(report)


def _text(file: str, source: bytes | None, name: str) -> bytes:
    if source is not None and file == name:
        return source
    return pathlib.Path(file).read_bytes() if os.path.isfile(file) else b""
