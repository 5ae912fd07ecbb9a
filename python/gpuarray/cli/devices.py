"""`gpuarray devices`."""

import argparse
import contextlib
import json
from typing import Any

import gpuarray as ga

from .sizes import bytes_text
from .status import Status

DESCRIPTION = """List the devices, best first, and say why a backend has none.

An id, such as cuda0 or opencl0:0, is what --device and GPUARRAY_DEVICE take."""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print every property, as JSON")


def _properties(device: ga.Device) -> dict[str, Any]:
    found: dict[str, Any] = {"id": device.id, "backend": device.backend}
    for name in device.properties:
        # A device that another process holds exclusively cannot tell its free memory.
        with contextlib.suppress(ga.DeviceError, MemoryError):
            found[name] = device.properties[name]
    return found


def summary(device: ga.Device) -> str:
    facts = device.properties
    parts = [device.kind]
    if "global_memory" in facts:
        parts.append(bytes_text(facts["global_memory"]))
    if "multiprocessors" in facts:
        parts.append(f"{facts['multiprocessors']} multiprocessors")
    if "compute_capability_major" in facts:
        version = f"{facts['compute_capability_major']}.{facts['compute_capability_minor']}"
        parts.append(f"compute capability {version}")
    return f"{device.id:<11} {device.name} ({', '.join(parts)})"


def execute(options: argparse.Namespace) -> Status:
    devices, backends = ga.devices(), ga.backends()
    if options.json:
        report = {
            "devices": [_properties(device) for device in devices],
            "backends": [{"name": name, "problem": problem} for name, problem in backends.items()],
        }
        print(json.dumps(report, indent=2))
    else:
        for device in devices:
            print(summary(device))
        for name, problem in backends.items():
            if problem is not None:
                print(f"{name:<11} no devices: {problem}")
    if not devices:
        ga.find_device()  # Raises the error that says what to install.
    return Status.SUCCESS
