"""The Python package's imports go one way, and it asks devices what they can do."""

import ast
import graphlib
import unittest

from tree import ROOT

PACKAGE = ROOT / "python/gpuarray"
# "" is the public modules, which name what the layers below them define.
LAYERS = ["__main__", "cli", "", "_kernels", "_tracing", "_interop", "_arrays", "_runtime", "_capi"]


def name_of(path):
    parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}


def layer(module):
    first = [*module.split("."), ""][1]
    return LAYERS.index(first if first.startswith("_") or first in LAYERS else "")


def running(node):
    """The nodes under one, in functions too, but for those that only a type checker sees."""
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
    is_for_types = is_for_types and not isinstance(node.test, ast.UnaryOp)
    for child in node.orelse if is_for_types else ast.iter_child_nodes(node):
        yield child
        yield from running(child)


def imported(source, package):
    found = set()
    for node in running(ast.parse(source)):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            start = [package.rsplit(".", node.level - 1)[0]] if node.level else []
            base = ".".join(filter(None, [*start, node.module]))
            names = [f"{base}.{alias.name}" for alias in node.names]
            found |= {name if name in MODULES else base for name in names}
    return found & set(MODULES)


IMPORTS = {
    module: imported(path.read_text(), name_of(path.parent / "__init__.py"))
    for module, path in MODULES.items()
}


class Layers(unittest.TestCase):
    def test_imports_go_down(self):
        self.assertIn("gpuarray._runtime.context", IMPORTS["gpuarray._kernels.kernel"])
        edges = [(module, other) for module, others in IMPORTS.items() for other in others]
        self.assertEqual([f"{a} imports {b}" for a, b in edges if layer(a) > layer(b)], [])

    def test_no_imports_form_a_cycle(self):
        order = list(graphlib.TopologicalSorter(IMPORTS).static_order())
        self.assertCountEqual(order, MODULES)

    def test_imports_in_functions_count_and_those_for_types_do_not(self):
        source = (
            "if TYPE_CHECKING:\n  from .._kernels import kernel\n"
            "def f():\n  from . import device\n  from ..cli.run import execute\n"
        )
        self.assertEqual(
            imported(source, "gpuarray._runtime"), {"gpuarray._runtime.device", "gpuarray.cli.run"}
        )

    def test_only_the_command_reads_a_backends_name(self):
        readers = {
            module
            for module, path in MODULES.items()
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Attribute)
            and (node.attr, type(node.ctx)) == ("backend", ast.Load)
        }
        self.assertIn("gpuarray.cli.devices", readers)
        self.assertEqual([name for name in readers if not name.startswith("gpuarray.cli")], [])


if __name__ == "__main__":
    unittest.main()
