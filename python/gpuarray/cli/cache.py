"""`gpuarray cache`."""

import argparse
import json

import gpuarray as ga

from .sizes import bytes_text
from .status import Status

DESCRIPTION = """Show the place and size of the cache of compiled kernels, or clear it.

GPUARRAY_CACHE_PATH moves it, or with the value "off" turns it off."""


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("show", "clear"),
        default="show",
        help="clear deletes the compiled kernels, and nothing else (default: show)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with sizes in bytes")


def execute(options: argparse.Namespace) -> Status:
    if options.action == "clear":
        ga.clear_cache()
    info = ga.cache_info()
    if options.json:
        fields = ("path", "entries", "bytes", "limit")
        print(json.dumps({field: getattr(info, field) for field in fields}, indent=2))
    elif info.path is None:
        print("The disk cache is off.")
    else:
        size = f"{bytes_text(info.bytes)} of at most {bytes_text(info.limit)}"
        print(f"{info.path}: {info.entries} entries, {size}")
    return Status.SUCCESS
