"""The optional extension module, which makes the commonest calls sooner than ctypes."""

import functools
import importlib.machinery
import importlib.util
import os
import types

from .library import shared_library


@functools.cache
def compiled_module() -> types.ModuleType | None:
    """It is built beside the library where Python's headers are, and needs the stable ABI."""
    folder = os.path.dirname(shared_library()._name)
    path = os.path.join(folder, "gpuarray", "python", "_fast_call.abi3.so")
    if ".abi3.so" not in importlib.machinery.EXTENSION_SUFFIXES or not os.path.exists(path):
        return None
    loader = importlib.machinery.ExtensionFileLoader("gpuarray._fast_call", path)
    return importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(loader.name, loader, origin=path)
    )
