"""The `gpuarray` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

import gpuarray as ga

from . import cache, check, devices, doctor, run, translate, tune
from .command_line import parsed
from .status import Status

_COMMANDS = {
    "devices": devices,
    "run": run,
    "tune": tune,
    "check": check,
    "translate": translate,
    "cache": cache,
    "doctor": doctor,
}
_STATUSES = """exit status:
  0    success
  1    a source did not compile, or work failed on the device
  2    a wrong option, argument or file
  3    no device or compiler to do it with
  130  interrupted
  141  the output's reader went away"""


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    style = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="gpuarray",
        description="Compile, check, run and tune GPU kernels on CUDA, OpenCL and CPUs.",
        epilog=_STATUSES,
        formatter_class=style,
    )
    parser.add_argument("--version", action="version", version=f"gpuarray {ga.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        about = module.DESCRIPTION
        module.add_options(
            commands.add_parser(
                name,
                help=about.splitlines()[0],
                description=about,
                epilog=_STATUSES,
                formatter_class=style,
            )
        )
    return parser, commands.choices


def _dispatch(words: Sequence[str]) -> Status:
    parser, commands = _parsers()
    # A subparser would not allow options between a kernel's arguments.
    name = words[0] if words and words[0] in commands else parser.parse_args(words).command
    options = parsed(commands[name], words[1:])
    status: Status = _COMMANDS[name].execute(options)
    sys.stdout.flush()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.BROKEN_PIPE
    except ga.CompileError as problem:
        print(problem.log, file=sys.stderr)
        return Status.FAILED
    except (ga.DeviceError, MemoryError, OSError, TypeError, ValueError) as problem:
        print(f"gpuarray: {problem}", file=sys.stderr)
        if isinstance(problem, ga.UnavailableError):
            return Status.UNAVAILABLE
        failed = isinstance(problem, ga.DeviceError | MemoryError)
        return Status.FAILED if failed else Status.BAD_INPUT
