"""The `n=`, `grid=` and `block=` of a launch."""

from typing import NamedTuple

from .._capi import abi
from .._capi.values import Extent, extent

_UNSET = (0, 0, 0)


class Geometry(NamedTuple):
    """The fields of a gpulaunch that give its shape. Zeros are for the scheduler to fill."""

    nd: int
    flags: int
    grid: tuple[int, ...]
    block: tuple[int, ...]
    n: tuple[int, ...]


def _three(sizes: tuple[int, ...]) -> tuple[int, ...]:
    return (*sizes, 1, 1)[:3] if sizes else _UNSET


def geometry(n: Extent | None, grid: Extent | None, block: Extent | None) -> Geometry:
    if grid is not None and block is not None:
        n = None
    elif n is None:
        raise TypeError("a launch needs n=, the number of threads, or both grid= and block=")
    given = {"grid": grid, "block": block, "n": n}
    sizes = {name: extent(value, name) for name, value in given.items() if value is not None}
    for name, found in sizes.items():
        if not 1 <= len(found) <= 3:
            raise ValueError(f"{name} must have 1 to 3 dimensions, got {found}")
        if name != "n" and 0 in found:
            raise ValueError(f"{name} must not be empty, got {found}")
    flags = 0 if n is None else abi.GA_LAUNCH_SCHEDULE
    dimensions = max(map(len, sizes.values()))
    return Geometry(dimensions, flags, *(_three(sizes.get(name, ())) for name in given))
