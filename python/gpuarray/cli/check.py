"""`gpuarray check`."""

import argparse
import math
import pathlib
import sys

import gpuarray as ga

from .._kernels.source_files import is_portable
from .sizes import bytes_text
from .source import add_source_options, build
from .status import Status
from .verdicts import Verdicts

DESCRIPTION = """Compile a file for each backend, and describe its kernels.

Errors go to standard error, as FILE:LINE. CUDA needs only NVRTC, and no GPU.
For plain CUDA it also says on which devices each kernel runs, and why not on the others; only a
kernel that CUDA refuses, or that runs nowhere, is a failure. A .cl file that does not include
cluda.h is compiled for OpenCL alone."""

_OWN_BACKEND = {".cu": "cuda", ".cl": "opencl"}
_ARCH_WITHOUT_GPU = "sm_90"


def add_options(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument(
        "--backend",
        action="append",
        metavar="NAME",
        help="only this backend or device: cuda, opencl, opencl0:1; may be repeated",
    )
    parser.add_argument(
        "--arch", help=f"the CUDA architecture (default: the GPU's, else {_ARCH_WITHOUT_GPU})"
    )
    parser.add_argument(
        "--block", type=int, default=256, help="threads per block, for occupancy (default: 256)"
    )
    parser.add_argument(
        "--instance",
        action="append",
        default=[],
        metavar="NAME",
        help="instantiate a CUDA template, such as 'scale<float>'",
    )


def _backends(options: argparse.Namespace) -> list[str]:
    own = _OWN_BACKEND.get(pathlib.Path(options.file).suffix.lower())
    if options.language:
        return [options.language]
    if options.link:
        return [own or "cuda"]
    return [own] if own and not is_portable(options.file, options.folders) else list(ga.backends())


def _start(options: argparse.Namespace, backend: str) -> tuple[str, ga.Program]:
    is_cuda = not backend.startswith("opencl") or _backends(options) == ["cuda"]
    instances = options.instance if is_cuda else ()
    if backend == "cuda" and (options.arch or ga.backends().get("cuda") is not None):
        arch = options.arch or _ARCH_WITHOUT_GPU
        return f"cuda ({arch})", build(options, target=arch, instances=instances)
    device = ga.find_device(backend)
    return f"{device.id} ({device.name})", build(options, context=device, instances=instances)


def _resources(kernel: ga.Signature, wanted_block: int) -> str:
    facts = kernel.attributes
    parts = [f"{facts['registers']} registers"] if "registers" in facts else []
    for name in ("shared", "local", "constant"):
        if f"{name}_bytes" in facts:
            parts.append(f"{bytes_text(facts[f'{name}_bytes'])} {name}")
    block = min(wanted_block, facts.get("max_threads_per_block") or wanted_block)
    if kernel.required_block:
        block = math.prod(kernel.required_block)
    found = kernel.occupancy(block)
    parts.append(f"occupancy {found.fraction:.0%} at {block} threads (limit: {found.limited_by})")
    return ", ".join(parts)


def _check(options: argparse.Namespace, backend: str) -> Status:
    try:
        title, program = _start(options, backend)
        kernels = program.signatures
    except ga.UnavailableError as problem:
        print(f"{backend}: not checked: {problem}", file=sys.stderr)
        return Status.UNAVAILABLE
    except ga.CompileError as problem:
        print(f"{title}: did not compile", flush=True)
        print(problem.log, file=sys.stderr)
        return Status.FAILED
    print(f"{title}: {len(kernels)} kernel{'' if len(kernels) == 1 else 's'}", flush=True)
    if warnings := program.log:
        print(warnings, file=sys.stderr)
    status = Status.SUCCESS
    for kernel in kernels.values():
        print(f"  {kernel}")
        try:
            print(f"    {_resources(kernel, options.block)}")
        except ga.DeviceError as problem:
            print(f"    refused: {str(problem).removeprefix(f'{kernel.name}: ')}")
            status = Status.FAILED
    return status


def _check_plain_cuda(options: argparse.Namespace) -> Status:
    status = _check(options, "cuda")
    if status == Status.FAILED:
        return status
    places = ["cuda"] if status == Status.SUCCESS else []
    places += [device.id for device in ga.devices() if device.backend != "cuda"]
    verdicts = Verdicts()
    for place in places:
        try:
            verdicts.add(place, _start(options, place)[1].signatures)
        except (ga.CompileError, ga.DeviceError, ValueError) as problem:
            verdicts.add_failure(place, problem)
    print(verdicts, end="")
    if status == Status.SUCCESS or not verdicts.has_compiled:
        return status
    return Status.SUCCESS if verdicts.all_run else Status.FAILED


def execute(options: argparse.Namespace) -> Status:
    backends = options.backend or _backends(options)
    if backends == ["cuda"] and not options.backend:
        return _check_plain_cuda(options)
    results = {_check(options, backend) for backend in backends}
    if Status.FAILED in results:
        return Status.FAILED
    incomplete = options.backend and Status.UNAVAILABLE in results
    return Status.UNAVAILABLE if incomplete or Status.SUCCESS not in results else Status.SUCCESS
