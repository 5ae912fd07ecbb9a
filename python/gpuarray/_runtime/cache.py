"""The cache of compiled programs."""

import os
from typing import NamedTuple

from .._capi import abi
from .._capi.library import lib, output


class CacheInfo(NamedTuple):
    """The disk cache as it is now (`path` is None if it is off), and this process's counters."""

    path: str | None
    entries: int
    bytes: int
    limit: int
    memory_hits: int
    disk_hits: int
    compiles: int


def cache_info() -> CacheInfo:
    """Describes the cache of compiled programs."""
    info = output(abi.gpucache_info, lib.gpuprogram_cache_info)
    counters = (getattr(info, field) for field in CacheInfo._fields[1:])
    return CacheInfo(os.fsdecode(info.path or b"") or None, *counters)


def clear_cache() -> None:
    """Empties the cache of compiled programs, in memory and on disk. Tuning results stay."""
    lib.gpuprogram_cache_clear()
