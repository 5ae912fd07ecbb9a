"""On which devices each kernel of a file runs, and why not on the others."""

from collections.abc import Mapping

import gpuarray as ga


class Verdicts:
    def __init__(self) -> None:
        # By place: its kernels' problems, or why it has none of them.
        self._built: dict[str, dict[str, str | None]] = {}
        self._failures: dict[str, str] = {}
        self.has_compiled = False

    def add(self, place: str, kernels: Mapping[str, ga.Signature]) -> None:
        self._built[place] = {name: kernel.problem for name, kernel in kernels.items()}
        self.has_compiled = True

    def add_failure(self, place: str, problem: Exception) -> None:
        lines = str(problem).splitlines() or [""]
        self._failures[place] = next((line for line in lines if "error" in line), lines[0])
        self.has_compiled |= isinstance(problem, ga.CompileError)

    def _problems(self, kernel: str) -> dict[str, str | None]:
        absent = "the source has no such kernel there"
        found = {place: kernels.get(kernel, absent) for place, kernels in self._built.items()}
        return {**found, **self._failures}

    def _kernels(self) -> list[str]:
        return sorted({name for kernels in self._built.values() for name in kernels})

    @property
    def all_run(self) -> bool:
        """Whether each kernel runs somewhere."""
        runs = (None in self._problems(kernel).values() for kernel in self._kernels())
        return bool(self._built) and all(runs)

    def __str__(self) -> str:
        if not self._built:
            return "".join(f"not on {place}: {why}\n" for place, why in self._failures.items())
        text = ""
        for kernel in self._kernels():
            problems = self._problems(kernel)
            places = [place for place, why in problems.items() if why is None]
            text += f"{kernel} runs on {', '.join(places) or 'no device'}\n"
            text += "".join(f"  not on {place}: {why}\n" for place, why in problems.items() if why)
        return text
