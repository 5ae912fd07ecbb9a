"""`gpuarray translate`."""

import argparse
import pathlib
import sys

from .source import add_source_options, build
from .status import Status

DESCRIPTION = """Translate a file of CUDA C++ to OpenCL C.

The result builds on any OpenCL device, with no need of Clang. A kernel that OpenCL cannot run is
left out, with the reason on standard error, and the exit status is then 1."""


def add_options(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser, has_language=False)
    parser.add_argument("-o", dest="output", metavar="FILE", help="write FILE, not standard output")
    parser.add_argument(
        "--instance",
        action="append",
        default=[],
        metavar="NAME",
        help="instantiate a template, such as 'scale<float>'",
    )


def execute(options: argparse.Namespace) -> Status:
    output = options.output and pathlib.Path(options.output)
    if output and output.exists() and output.samefile(options.file):
        raise ValueError(f"{output} is the source itself; name another file after -o")
    program = build(options, target="opencl", instances=options.instance)
    text = program.translation
    if warnings := program.log:
        print(warnings, file=sys.stderr)
    if output:
        output.write_text(text)
    else:
        sys.stdout.write(text)
    refused = [kernel for kernel in program.signatures.values() if kernel.problem]
    for kernel in refused:
        print(f"{kernel.name} is left out: {kernel.problem}", file=sys.stderr)
    return Status.FAILED if refused else Status.SUCCESS
