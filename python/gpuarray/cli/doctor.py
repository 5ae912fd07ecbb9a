"""`gpuarray doctor`."""

import argparse
import os
import platform
import signal
import subprocess
import sys

import numpy as np

import gpuarray as ga

from .._capi.library import lib, shared_library, text
from .devices import summary
from .status import Status

DESCRIPTION = """Test each device for a few seconds, and print what a bug report needs.

The tests compile afresh, and leave nothing in the cache."""

_TIME_LIMIT = 120
_SETTINGS = ("GPUARRAY_", "CUDA_", "OCL_ICD_", "POCL_", "RUSTICL_", "LD_LIBRARY_PATH", "LD_PRELOAD")
_SECRETS = ("KEY", "PASSWORD", "SECRET", "TOKEN")
_CHILD = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from gpuarray.cli.self_tests import main; sys.exit(main(sys.argv[1]))"
)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="an id from `gpuarray devices` (default: all of them)")


def _row(name: str, value: object) -> None:
    print(f"{name:<11} {value}", flush=True)


def _describe_installation() -> None:
    _row("package", f"{ga.__version__}, {os.path.dirname(ga.__file__)}")
    _row("Python", f"{platform.python_version()}, NumPy {np.__version__}")
    _row("system", platform.platform())
    for name, value in sorted(os.environ.items()):
        if name.startswith(_SETTINGS) and not any(word in name for word in _SECRETS):
            _row("setting", f"{name}={value}")
    _row("library", f"{text(lib.gpuarray_version())}, {shared_library()._name}")
    cache = ga.cache_info()
    _row("cache", f"{cache.path}, {cache.entries} entries" if cache.path else "off")
    for name, problem in ga.backends().items():
        _row("backend", name if problem is None else f"{name} has no devices: {problem}")


def _passes(device: ga.Device) -> bool:
    """In a process of its own, since a broken driver may crash or hang."""
    print(f"\n{summary(device)}\n  driver: {device.properties['platform']}", flush=True)
    command = [sys.executable, "-c", _CHILD, device.id, *sys.path]
    variables = {**os.environ, "GPUARRAY_CACHE_PATH": "off"}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as child:
        try:
            output, ending = child.communicate(timeout=_TIME_LIMIT)[0], ""
        except subprocess.TimeoutExpired:
            child.kill()
            output, ending = child.communicate()[0], f"no answer in {_TIME_LIMIT} s"
    if child.returncode < 0:
        ending = f"FAILED: {ending or signal.strsignal(-child.returncode)}\n"
    print(text(output) + ending, end="", flush=True)
    return child.returncode == 0


def execute(options: argparse.Namespace) -> Status:
    _describe_installation()
    # With no device, finding one raises the error that says what to install.
    devices = [] if options.device else ga.devices()
    devices = devices or [ga.find_device(options.device)]
    failed = [device.id for device in devices if not _passes(device)]
    print(f"\nTests failed on {', '.join(failed)}." if failed else "\nNo test failed.")
    return Status.FAILED if failed else Status.SUCCESS
