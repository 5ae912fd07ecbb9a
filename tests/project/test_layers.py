"""Includes go one way, from the top layer to the bottom one."""

import re
import unittest
from pathlib import Path

from tree import ROOT, without_comments

LAYERS = [
    "src/api",
    "src/array/collectives",
    "src/array/algorithms",
    "src/array/blas",
    "src/array/run",
    "src/array/codegen",
    "src/array/expr",
    "src/array/ops",
    "src/core/launch",
    "src/core/compile",
    "src/core/memory",
    "src/core/device",
    "src/core",
    "include/gpuarray",
]
PLUGINS = Path("src/backends")
PTX = Path("src/ptx")
FRONTEND = Path("src/frontend")
VENDOR_HEADER = re.compile(r"CL/|cuda\.h|cuda_|nvrtc|cublas|clblast|nccl")


def layer(path):
    """The place in LAYERS of a file. Only files directly in src/core belong to that layer."""
    for index, folder in enumerate(map(Path, LAYERS)):
        if path.parent == folder or (folder != Path("src/core") and path.is_relative_to(folder)):
            return index
    return None


def may_include(file, included):
    if included.is_relative_to("include/gpuarray"):
        return True
    if included.is_relative_to(PTX):
        return file.is_relative_to(PTX) or file.is_relative_to(PLUGINS)
    if file.is_relative_to(FRONTEND):
        return included.parent == PLUGINS or included.is_relative_to(FRONTEND)
    if file.is_relative_to(PLUGINS):
        own = Path(*file.parts[:3])
        return included.parent == PLUGINS or included.is_relative_to(own)
    return None not in (layer(file), layer(included)) and layer(file) <= layer(included)


def includes():
    """Each file of the library, a name that it includes, and the project's file of that name."""
    for file in [*(ROOT / "src").rglob("*.[ch]*"), *(ROOT / "include").rglob("*.h")]:
        for name in re.findall(r'#\s*include\s*["<](.+?)[">]', without_comments(file)):
            folders = file.parent, ROOT / "src", ROOT / PLUGINS, ROOT / "include", ROOT
            found = [(folder / name).resolve() for folder in folders if (folder / name).is_file()]
            yield file.relative_to(ROOT), name, found[0].relative_to(ROOT) if found else None


class Layers(unittest.TestCase):
    def test_includes_go_down(self):
        edges = [(file, included) for file, _, included in includes() if included]
        self.assertTrue(any(layer(file) == 0 and layer(included) == 8 for file, included in edges))
        self.assertEqual([f"{a} includes {b}" for a, b in edges if not may_include(a, b)], [])

    def test_only_plugins_see_vendor_headers(self):
        users = {
            file
            for file, name, included in includes()
            if not included and VENDOR_HEADER.match(name) and file.parts[0] == "src"
        }
        self.assertTrue(users)
        self.assertEqual([file for file in users if not file.is_relative_to(PLUGINS)], [])

    def test_the_rule_refuses_what_goes_up_or_across(self):
        for file, included in [
            ("src/array/run/a.cpp", "src/api/b.hpp"),
            ("src/array/expr/a.cpp", "src/array/codegen/b.hpp"),
            ("src/core/memory/a.cpp", "src/core/compile/b.hpp"),
            ("src/core/a.hpp", "src/core/device/b.hpp"),
            ("src/core/unknown/a.cpp", "src/core/b.hpp"),
            ("src/core/device/a.cpp", "src/backends/cuda/b.hpp"),
            ("src/backends/cuda/a.cpp", "src/core/b.hpp"),
            ("src/backends/cuda/a.cpp", "src/backends/opencl/b.hpp"),
            ("src/backends/a.hpp", "src/backends/cuda/b.hpp"),
            ("src/backends/cpu/a.cpp", "src/frontend/b.hpp"),
            ("src/core/compile/a.cpp", "src/frontend/b.hpp"),
            ("src/frontend/a.cpp", "src/core/b.hpp"),
            ("src/ptx/a.cpp", "src/core/b.hpp"),
            ("src/ptx/a.cpp", "src/backends/b.hpp"),
            ("src/core/launch/a.cpp", "src/ptx/b.hpp"),
            ("include/gpuarray/a.h", "src/core/b.hpp"),
        ]:
            self.assertFalse(may_include(Path(file), Path(included)), (file, included))


if __name__ == "__main__":
    unittest.main()
