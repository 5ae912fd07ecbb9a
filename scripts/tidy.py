"""Runs clang-tidy on every source of a build folder: tidy.py BUILD [PATH]...

Most of clang-tidy's time goes on reading the standard library's headers, so C++ files that have the
same flags are checked as one unit. A unit whose files clash is halved until it parses.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Unit:
    flags: tuple[str, ...]
    files: tuple[Path, ...]


def flags_of(command: str) -> tuple[str, ...]:
    words = shlex.split(command)
    return tuple(words[1 : words.index("-o")])


def sources_in(file: Path) -> list[Path]:
    """The file itself or, for one that CMake has joined, its parts."""
    if file.parent.name != "Unity":
        return [file.resolve()]
    return [Path(part).resolve() for part in re.findall(r'#include "(.+)"', file.read_text())]


def units_of(build: Path, wanted: list[Path]) -> list[Unit]:
    flags: dict[Path, tuple[str, ...]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for file in sources_in(Path(entry["file"])):
            if not file.is_relative_to(build) and any(map(file.is_relative_to, wanted)):
                flags.setdefault(file, flags_of(entry["command"]))

    groups: dict[tuple[tuple[str, ...], Path | None], list[Path]] = defaultdict(list)
    for file in sorted(flags):
        groups[flags[file], file if file.suffix == ".c" else None].append(file)
    units = [Unit(key[0], tuple(files)) for key, files in groups.items()]
    return sorted(units, key=lambda unit: (unit.files[0].suffix == ".c", -len(unit.files)))


def clang_tidy(unit: Unit) -> subprocess.CompletedProcess[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        for index, file in enumerate(unit.files):
            joined.write(f'#define main main_{index}\n#include "{file}" // NOLINT\n#undef main\n')
        joined.flush()
        source = joined.name if len(unit.files) > 1 else str(unit.files[0])
        command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        # The compiler that builds the project gives the warnings.
        command += [source, "--", *unit.flags, "-w"]
        return subprocess.run(command, capture_output=True, text=True, check=False)


def findings(unit: Unit) -> str:
    result = clang_tidy(unit)
    if len(unit.files) > 1 and "[clang-diagnostic-error" in result.stdout:
        middle = len(unit.files) // 2
        halves = unit.files[:middle], unit.files[middle:]
        return "".join(findings(Unit(unit.flags, half)) for half in halves)
    return "" if result.returncode == 0 else result.stdout + result.stderr


def main(build: str, *paths: str) -> int:
    units = units_of(Path(build).resolve(), [Path(path).resolve() for path in paths] or [ROOT])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        report = "".join(pool.map(findings, units))
    print(f"{report}clang-tidy checked {sum(len(unit.files) for unit in units)} files")
    return 1 if report or not units else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
