"""The limits and hints of a context or a kernel, by name."""

import ctypes
from collections.abc import Callable, Iterator, Mapping

from .._capi.errors import UnsupportedError
from .._capi.library import constants, output
from .._capi.values import choice, natural

SETTINGS = constants("GA_SETTING_")
KERNEL_SETTINGS = {name: SETTINGS[name] for name in ("cache_preference", "bank_size")}
_PREFERENCES = constants("GA_PREFER_")


class Settings(Mapping[str, int | str]):
    """Limits and hints: a mapping that can be assigned to, of those that the backend has.

    Sizes are in bytes, and "cache_preference" is "none", "shared", "l1" or "equal".
    """

    def __init__(
        self,
        handle: object,
        codes: Mapping[str, int],
        read: Callable[..., None],
        write: Callable[..., None],
    ) -> None:
        self._handle, self._codes, self._read, self._write = handle, codes, read, write

    def __getitem__(self, name: str) -> int | str:
        try:
            value = output(ctypes.c_size_t, self._read, self._handle, self._codes[name]).value
        except UnsupportedError:
            raise KeyError(name) from None
        return list(_PREFERENCES)[value] if name == "cache_preference" else value

    def __setitem__(self, name: str, value: int | str) -> None:
        code = choice(name, self._codes, "the setting")
        if name == "cache_preference":
            value = choice(str(value), _PREFERENCES, name)
        self._write(self._handle, code, natural(value, name))

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._codes if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"<Settings {dict(self)}>"
