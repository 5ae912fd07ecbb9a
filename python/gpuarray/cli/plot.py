"""The trials of a tuning, as a bar chart. Importing this needs matplotlib."""

import os

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

import gpuarray as ga

from . import trials
from .sizes import shape_text

_MOST_BARS = 40
_COLOURS = {"best": "tab:green", "baseline": "tab:blue", "": "silver"}


def check_format(path: str) -> None:
    if os.path.splitext(path)[1][1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"--plot takes a name that ends in .png, .svg or .pdf, got {path}")


def _label(trial: ga.Trial) -> str:
    shape = f"grid {shape_text(trial.grid)}, block {shape_text(trial.block)}"
    return ", ".join([*trials.define_words(trial), shape])


def save(tuning: ga.Tuning, path: str) -> None:
    timed = [trial for trial in trials.ranked(tuning) if trial.seconds]
    shown = [t for rank, t in enumerate(timed) if rank < _MOST_BARS or t == tuning.baseline]
    roles = [trials.role(tuning, trial) for trial in shown]
    times = [(trial.seconds or 0) * 1e3 for trial in shown]

    figure = Figure(figsize=(9, 1.4 + 0.25 * len(shown)), layout="constrained")
    axes = figure.add_subplot()
    bars = axes.barh(range(len(shown)), times, color=[_COLOURS[role] for role in roles])
    axes.bar_label(bars, [f" {time:.3g} {role}" for time, role in zip(times, roles, strict=True)])
    axes.set_yticks(range(len(shown)), list(map(_label, shown)), parse_math=False)
    axes.set_ylim(len(shown) - 0.4, -0.6)
    axes.margins(x=0.25)
    axes.set_xlabel(f"milliseconds a launch ({len(shown)} of {len(tuning.trials)} trials)")
    figure.suptitle(trials.title(tuning), parse_math=False)
    figure.savefig(path)
