"""The files that a source is made of, as the library resolves its includes."""

import ctypes
from collections.abc import Iterable

from .._capi import abi
from .._capi.library import lib, text
from .._capi.values import Path, c_path, c_strings

_VISIT = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p)


def source_files(source: abi.gpusource) -> dict[str, str | None]:
    """Each file's text by its name. It is None for what is no file of the user's."""
    files: dict[str, str | None] = {}

    def visit(_: object, name: bytes, contents: bytes | None) -> None:
        files[text(name)] = None if contents is None else text(contents)

    lib.gpusource_files(ctypes.byref(source), _VISIT(visit), None)
    return files


def files_of(path: Path, include_dirs: Iterable[Path]) -> dict[str, str | None]:
    folders = c_strings(include_dirs, "include_dirs", paths=True)
    return source_files(abi.gpusource(path=c_path(path), include_dirs=folders))


def is_portable(path: Path, include_dirs: Iterable[Path]) -> bool:
    """Whether a file includes cluda.h, itself or through its headers."""
    return "cluda.h" in files_of(path, include_dirs)
