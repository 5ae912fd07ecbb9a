"""The package's copy of the C ABI, against the headers."""

import ctypes
import pathlib
import re
import subprocess

import pytest

from gpuarray._capi import abi
from gpuarray._capi.library import lib, shared_library
from gpuarray._capi.prototypes import PROTOTYPES
from gpuarray._kernels import signature as _signature
from gpuarray._kernels import tuning as _tuning
from gpuarray._runtime import device as _device
from gpuarray._runtime import dtypes as _dtypes
from gpuarray._runtime import settings as _settings

INCLUDE = pathlib.Path(__file__).parents[2] / "include"


def claims():
    found = {name: value for name, value in vars(abi).items() if name[:3] in ("GA_", "GE_")}
    for name, struct in vars(abi).items():
        if name.lower().startswith("gpu"):
            found[f"sizeof({name})"] = ctypes.sizeof(struct)
            for field, _ in struct._fields_:
                found[f"offsetof({name}, {field})"] = getattr(struct, field).offset
                found[f"sizeof((({name} *)0)->{field})"] = getattr(struct, field).size
    tables = {
        "SETTING": _settings.SETTINGS.items(),
        "PREFER": _settings._PREFERENCES.items(),
        "DEVICE_FLAG_WAIT": _device._WAITS.items(),
        "KIND": _device._NAMED_VALUES["kind"].items(),
        "COMPUTE_MODE": _device._NAMED_VALUES["compute_mode"].items(),
        "KERNEL": ((name, code) for code, name in enumerate(_signature._ATTRIBUTES)),
        "TRIAL": ((name, code) for code, name in enumerate(_tuning._STATUSES)),
        "LIMITED_BY": ((name, code) for code, name in enumerate(_signature._LIMITS)),
    }
    for prefix, items in tables.items():
        found |= {f"GA_{prefix}_{name.upper().replace(' ', '_')}": code for name, code in items}
    return found


def test_constants_and_layouts_are_those_of_the_headers():
    lines = [f'_Static_assert({left} == {right}, "{left}");' for left, right in claims().items()]
    source = "\n".join(["#include <gpuarray/gpuarray.h>", *lines])
    command = ["cc", "-fsyntax-only", f"-I{INCLUDE}", "-xc", "-"]
    result = subprocess.run(command, input=source, text=True, capture_output=True)
    assert result.returncode == 0, result.stderr


def letter(declaration):
    if any(mark in declaration for mark in ("*", "gpucallback", "gpusource_visitor")):
        return "p"
    letters = {"size_t": "z", "unsigned": "u", "double": "d", "int": "i", "ga_order": "i"}
    return letters[declaration.split()[0]]


def test_prototypes_are_those_of_the_headers_and_are_exported():
    headers = "".join(path.read_text() for path in INCLUDE.glob("gpuarray/*.h"))
    for name, prototype in PROTOTYPES.items():
        declared = re.search(rf"GPUARRAY_PUBLIC [^(;]*\b{name}\(([^;]*)\);", headers)
        assert declared, name
        letters = "".join(letter(part) for part in declared[1].split(",") if part != "void")
        assert prototype.partition(":")[0] == letters, name
        assert hasattr(shared_library(), name)


@pytest.mark.parametrize("table", [_dtypes.SCALARS, _dtypes.VECTORS], ids=["scalars", "vectors"])
def test_type_codes_have_the_librarys_sizes(table):
    for code, entry in table.items():
        dtype, lanes = entry if isinstance(entry, tuple) else (entry, 1)
        padded = {dtype.itemsize * lanes, dtype.itemsize * (4 if lanes == 3 else lanes)}
        assert lib.gpuarray_get_elsize(code) in padded, code
