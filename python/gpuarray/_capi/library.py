"""Loads the C library on first use, and turns its error codes into exceptions."""

import ctypes
import functools
import os
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from . import abi
from .errors import UnavailableError, exception_type
from .prototypes import PROTOTYPES

_SONAME = "libgpuarray.so.3"

T = TypeVar("T")


def _path() -> str:
    if chosen := os.environ.get("GPUARRAY_LIBRARY"):
        return os.path.abspath(chosen)
    # An editable install has two folders: the sources, and what was built.
    places = [os.path.join(folder, "lib", _SONAME) for folder in sys.modules["gpuarray"].__path__]
    return next(filter(os.path.exists, places), places[0])


@functools.cache
def shared_library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(_path())
    except OSError as problem:
        raise UnavailableError(
            f"{problem}. Install the package with pip, or set GPUARRAY_LIBRARY to the path of a "
            f"built {_SONAME}."
        ) from None


def text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def error(code: int) -> Exception:
    """The exception for the calling thread's last failure."""
    return exception_type(code)(text(lib.gpucontext_error(None, code)))


def _raise_failure(code: int, *_: object) -> None:
    if code:
        raise error(code)


def _function(name: str, *, raises: bool) -> Any:
    result, *parameters = PROTOTYPES[name]
    function: Any = shared_library()[name]
    function.restype, function.argtypes = result, parameters
    if raises and result is ctypes.c_int:
        function.errcheck = _raise_failure
    return function


class _Functions:
    """The functions of PROTOTYPES, each bound when it is first called. Calls release the GIL."""

    def __init__(self, *, raises: bool) -> None:
        self._raises = raises

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        function = _function(name, raises=self._raises)
        setattr(self, name, function)
        return function


# To `lib` an int result is an error code, which it raises. `unchecked` returns it.
lib = _Functions(raises=True)
unchecked = _Functions(raises=False)


def constants(prefix: str) -> dict[str, int]:
    """The headers' constants that start with `prefix`, by the rest of their names in lower case."""
    found = [name for name in vars(abi) if name.startswith(prefix)]
    return {name.removeprefix(prefix).lower(): getattr(abi, name) for name in found}


def names_of(prefix: str) -> dict[int, str]:
    """The same, by their values."""
    return {value: name for name, value in constants(prefix).items()}


def native_memory(buffer: int) -> int:
    """The backend's own handle, such as a CUdeviceptr, which is the first word of a gpudata."""
    return ctypes.c_size_t.from_address(buffer).value


def output(kind: Callable[[], T], function: Callable[..., None], *args: object) -> T:
    """Calls a function whose last parameter receives a `kind`."""
    result: Any = kind()
    function(*args, ctypes.byref(result))
    return result  # type: ignore[no-any-return]
