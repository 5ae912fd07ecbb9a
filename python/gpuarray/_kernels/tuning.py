"""Measures a kernel's launch shapes and variants, and describes what was found."""

from __future__ import annotations

import contextlib
import ctypes
import math
import types
from collections.abc import Callable, Generator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from .._capi import abi
from .._capi.errors import CompileError
from .._capi.library import error, names_of, text, unchecked
from .._capi.values import natural
from .variants import Variant

if TYPE_CHECKING:
    from .kernel import Kernel

Progress = Callable[[int, int], object]

_STATUSES = names_of("GA_TRIAL_")
_REPORT = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.POINTER(abi.gputrial))


class Trial(NamedTuple):
    """What became of one shape of one variant.

    `status` is "timed"; "dropped", for one too slow to deserve more than a rough time; "failed", if
    it did not build or launch; or "wrong", if its output differs. For the last two, `message` says
    why, and `seconds` is None. `grid` and `block` are empty if it failed before it had a shape.
    """

    defines: dict[str, object]
    grid: tuple[int, ...]
    block: tuple[int, ...]
    seconds: float | None
    status: str
    message: str


class Tuning(NamedTuple):
    """The result of `Kernel.tune`: the `kernel` of the `best` variant, and all the `trials`.

    `baseline`, the first of them, is the kernel as it was given, in the scheduler's own shape.
    """

    kernel: Kernel
    best: Trial
    baseline: Trial
    trials: tuple[Trial, ...]

    @property
    def speedup(self) -> float:
        """The baseline's time over the best."""
        assert self.baseline.seconds and self.best.seconds
        return self.baseline.seconds / self.best.seconds

    def __repr__(self) -> str:
        return f"<Tuning of {self.kernel.name} in {len(self.trials)} trials: {self.best}>"


def tuning_options(
    tolerance: float | None, max_block: int | None, store: bool
) -> abi.gputune_options:
    if tolerance is not None and not tolerance >= 0:
        raise ValueError(f"tolerance must be 0 or more, got {tolerance}")
    if max_block is not None and natural(max_block, "max_block") == 0:
        raise ValueError("max_block must be at least 1, got 0")
    return abi.gputune_options(
        # To the library, 0 is the default.
        tolerance=0.0 if tolerance is None else tolerance or math.ulp(0),
        max_block=max_block or 0,
        flags=0 if store else abi.GA_TUNE_NO_STORE,
    )


class Tuner:
    """One call of GpuKernel_tune. The first variant is the kernel itself."""

    def __init__(self, variants: Sequence[Variant], progress: Progress | None) -> None:
        self._variants, self._progress = variants, progress
        self._trials: dict[object, Trial] = {}
        self._steps = 0
        self._interruption: BaseException | None = None

    def _step(self, left: int) -> None:
        self._steps += 1
        if self._progress:
            self._progress(self._steps, self._steps + left)

    def _await_builds(self) -> None:
        """The library would wait too, but with no progress, and deaf to Ctrl-C."""
        count = len(self._variants)
        for index in range(1, count):
            with contextlib.suppress(CompileError):
                self._variants[index].program.wait()
            self._step(2 * count - index - 1)

    def _described(self, trial: abi.gputrial) -> Trial:
        variant, status = self._variants[trial.variant], _STATUSES[trial.status]
        nd = variant.launch.nd if trial.block[0] else 0
        grid, block = tuple(trial.grid[:nd]), tuple(trial.block[:nd])
        seconds = None if status in ("failed", "wrong") else trial.seconds
        return Trial(dict(variant.defines), grid, block, seconds, status, text(trial.message))

    # Ctrl-C strikes as soon as Python code runs again. A function would meet it ahead of its `try`,
    # and ctypes would drop it; a generator resumes inside its own.
    def _listen(self) -> Generator[int, Any, None]:
        try:
            while True:
                reported = (yield 0).contents
                trial = self._described(reported)
                self._trials[reported.variant, trial.grid, trial.block] = trial
                self._step(len(self._variants) - reported.variant)
        except GeneratorExit:
            raise
        except BaseException as interruption:
            self._interruption = interruption
        yield 1

    def run(
        self, handle: object, options: abi.gputune_options, kernel_of: Callable[[Variant], Kernel]
    ) -> Tuning:
        self._await_builds()
        first, *others = self._variants
        pointers = ctypes.c_void_p * len(others)
        options.variants = pointers(*(other.program._handle.value for other in others))
        launches = [ctypes.pointer(other.launch) for other in others]
        options.launches = (ctypes.POINTER(abi.gpulaunch) * len(others))(*launches)
        options.variant_count = len(others)
        best = abi.gputrial()
        with contextlib.closing(self._listen()) as listener:
            next(listener)
            options.report = ctypes.cast(_REPORT(types.GeneratorType.send), ctypes.c_void_p)
            options.user = id(listener)
            code = unchecked.GpuKernel_tune(
                handle, *map(ctypes.byref, (first.launch, options, best))
            )
        if self._interruption:
            raise self._interruption
        if code:
            raise error(code)
        self._step(0)
        trials = tuple(self._trials.values())
        kernel = kernel_of(self._variants[best.variant])
        return Tuning(kernel, self._described(best), trials[0], trials)
