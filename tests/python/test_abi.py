"""The package's generated declarations, against the headers."""

import ctypes
import pathlib
import subprocess
import sys

import pytest

from gpuarray._capi import abi, dlpack_abi
from gpuarray._capi.library import lib, shared_library
from gpuarray._capi.prototypes import PROTOTYPES
from gpuarray._runtime import dtypes as _dtypes

ROOT = pathlib.Path(__file__).parents[2]


def test_declarations_are_not_stale():
    command = [sys.executable, ROOT / "scripts/declarations.py", "--check"]
    result = subprocess.run(command, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr


def claims(module):
    for name, value in vars(module).items():
        if isinstance(value, int):
            yield f"(long){name}", value
        for field, _ in getattr(value, "_fields_", ()):
            yield f"sizeof({name})", ctypes.sizeof(value)
            yield f"offsetof({name}, {field})", getattr(value, field).offset
            yield f"sizeof((({name} *)0)->{field})", getattr(value, field).size


def test_constants_and_layouts_are_those_of_the_c_compiler():
    found = dict([*claims(abi), *claims(dlpack_abi)])
    assert {"sizeof(gpulaunch)", "sizeof(DLTensor)", "(long)GA_BUFFER_HOST"} <= set(found)
    lines = [f'_Static_assert({left} == {right}, "{left}");' for left, right in found.items()]
    source = "\n".join(["#include <gpuarray/gpuarray.h>", "#include <dlpack.h>", *lines])
    command = ["cc", "-fsyntax-only", f"-I{ROOT}/include", f"-I{ROOT}/python/fast_call", "-xc", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr


def test_every_declared_function_is_exported():
    assert PROTOTYPES["gpudata_poll"][2] is ctypes.c_double
    assert [name for name in PROTOTYPES if not hasattr(shared_library(), name)] == []


@pytest.mark.parametrize("table", [_dtypes.SCALARS, _dtypes.VECTORS], ids=["scalars", "vectors"])
def test_type_codes_have_the_librarys_sizes(table):
    for code, entry in table.items():
        dtype, lanes = entry if isinstance(entry, tuple) else (entry, 1)
        padded = {dtype.itemsize * lanes, dtype.itemsize * (4 if lanes == 3 else lanes)}
        assert lib.gpuarray_get_elsize(code) in padded, code
