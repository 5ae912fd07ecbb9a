"""A timeline of builds, launches and copies."""

import contextlib
from collections.abc import Iterator

from .._capi.library import lib
from .._capi.values import Path, c_path


@contextlib.contextmanager
def trace(path: Path) -> Iterator[None]:
    """Writes the work of a `with` block to `path`, in Chrome's trace format, for Perfetto."""
    lib.gpuarray_trace_start(c_path(path))
    try:
        yield
    finally:
        lib.gpuarray_trace_stop()
