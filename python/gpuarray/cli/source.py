"""The options of every command that compiles a file."""

import argparse
from typing import Any

import gpuarray as ga


def add_source_options(parser: argparse.ArgumentParser, has_language: bool = True) -> None:
    parser.add_argument("file", metavar="FILE", help="CUDA C++, OpenCL C, or a cluda.h source")
    group = parser.add_argument_group("compiling")
    lists: dict[str, Any] = {"action": "append", "default": []}
    group.add_argument("-D", dest="defines", metavar="NAME[=VALUE]", help="define a macro", **lists)
    group.add_argument("-I", dest="folders", metavar="DIR", help="search DIR for includes", **lists)
    group.add_argument("--link", metavar="FILE", help="a further source to link with", **lists)
    group.add_argument(
        "--option", metavar="OPTION", help="for the compiler: --option=--use_fast_math", **lists
    )
    parser.set_defaults(language=None)
    if has_language:
        group.add_argument(
            "--language", choices=["cuda", "opencl"], help="the file's (default: by its kernels)"
        )


def build(
    options: argparse.Namespace, macros: dict[str, Any] | None = None, **where: Any
) -> ga.Program:
    """`macros` are defined besides those of -D."""
    parts = (define.partition("=") for define in options.defines)
    defines = {name: value if equals else None for name, equals, value in parts} | (macros or {})
    return ga.Program.from_file(
        options.file,
        options.option,
        defines=defines,
        include_dirs=options.folders,
        link=options.link,
        language=options.language,
        **where,
    )
