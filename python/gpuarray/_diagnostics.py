"""Adds to a compiler's log the source lines that it is about, where the compiler left them out."""

import os
import re
from pathlib import Path

_PLACE = (
    r"(?:(?:error|warning): )?(?P<file>.+?)(?::(?P<line>\d+):(?P<column>\d+)|\((?P<row>\d+)\)):"
)


def with_source_lines(log: str, source: bytes | None, name: str | None) -> str:
    """`source` is the text of the file `name`, or of the one file that is not on disk."""
    report = []
    for entry in log.rstrip().splitlines():
        report.append(entry)
        if not (place := re.match(_PLACE, entry)):
            continue
        lines = _text(place["file"], source, name).splitlines()
        number = int(place["line"] or place["row"])
        if not 0 < number <= len(lines):
            continue
        line = lines[number - 1].decode("utf-8-sig", "replace")
        if " ".join(line.split()) not in " ".join(log.split()):
            report.append(line)
            if place["column"]:
                report.append(re.sub(r"\S", " ", line[: int(place["column"]) - 1]) + "^")
    return "\n".join(report)


def _text(file: str, source: bytes | None, name: str | None) -> bytes:
    if source is not None and file == name:
        return source
    return Path(file).read_bytes() if os.path.isfile(file) else b""
