"""The trials of a tuning, as a table and as JSON."""

import math
from typing import Any

import gpuarray as ga

from .sizes import shape_text


def ranked(tuning: ga.Tuning) -> list[ga.Trial]:
    """The chosen one first, then by time, and last those that were refused."""
    return sorted(
        tuning.trials, key=lambda trial: (trial != tuning.best, trial.seconds or math.inf)
    )


def role(tuning: ga.Tuning, trial: ga.Trial) -> str:
    return "best" if trial == tuning.best else "baseline" if trial == tuning.baseline else ""


def define_words(trial: ga.Trial) -> list[str]:
    return [f"{name}={value}" for name, value in trial.defines.items()]


def title(tuning: ga.Tuning) -> str:
    device = tuning.kernel.context.device
    return f"{tuning.kernel.name} on {device.id} ({device.name})"


def _row(tuning: ga.Tuning, trial: ga.Trial) -> list[str]:
    time = ratio = "-"
    if trial.seconds and tuning.best.seconds:
        time, ratio = f"{trial.seconds * 1e3:.4f}", f"{trial.seconds / tuning.best.seconds:.2f}"
    note = role(tuning, trial) if trial.status == "timed" else trial.status
    if trial.message:
        note += ": " + trial.message.splitlines()[0]
    shapes = [shape_text(sizes) or "-" for sizes in (trial.grid, trial.block)]
    return [*map(str, trial.defines.values()), *shapes, time, ratio, note]


def table(tuning: ga.Tuning) -> str:
    heading = [*tuning.best.defines, "grid", "block", "ms", "/ best", ""]
    rows = [heading, *(_row(tuning, trial) for trial in ranked(tuning))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in rows)
    best = tuning.best
    choice = [f"-D{word}" for word in define_words(best)]
    choice += ["--grid", shape_text(best.grid), "--block", shape_text(best.block)]
    verdict = f"best: {' '.join(choice)} ({tuning.speedup:.2f} times as fast as the baseline)"
    return "\n".join([title(tuning), *lines, verdict])


def report(tuning: ga.Tuning) -> dict[str, Any]:
    device = tuning.kernel.context.device
    return {
        "kernel": tuning.kernel.name,
        "device": {"id": device.id, "name": device.name},
        "speedup": tuning.speedup,
        "best": tuning.best._asdict(),
        "baseline": tuning.baseline._asdict(),
        "trials": [trial._asdict() for trial in ranked(tuning)],
    }
