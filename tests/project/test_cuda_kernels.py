"""The kernels of the examples and benchmarks, and cluda.h, compile with NVRTC and no GPU."""

import ast
import os
import re
import tempfile
import unittest
from pathlib import Path

from tree import ROOT, run


def kernel_in(example):
    """The value of the variable `source` in a C or Lua example."""
    text = example.read_text()
    if example.suffix == ".lua":
        return re.search(r"source = \[\[(.*?)\]\]", text, re.DOTALL)[1]
    return ast.literal_eval("(" + re.search(r'source =(.*?");\n', text, re.DOTALL)[1] + ")")


class CudaKernels(unittest.TestCase):
    def expect_kernels(self, path, *defines):
        for architecture in "sm_75", "sm_90":
            with self.subTest(path.name, architecture=architecture, defines=defines):
                self.assertTrue(run(os.environ["COMPILE_FOR_CUDA"], architecture, path, *defines))

    def test_examples(self):
        examples = [path for path in (ROOT / "examples").iterdir() if path.suffix in (".c", ".lua")]
        examples = [path for path in examples if "source =" in path.read_text()]
        self.assertTrue(examples)
        with tempfile.TemporaryDirectory() as folder:
            for example in examples:
                path = Path(folder, f"{example.name}.cu")
                path.write_text(kernel_in(example))
                self.expect_kernels(path)

    def test_benchmarks(self):
        files = sorted((ROOT / "bench").rglob("*.cu"))
        self.assertTrue(files)
        for path in files:
            self.expect_kernels(path)
            if path.name.startswith("shape_"):
                self.expect_kernels(path, "GRID_STRIDE")

    def test_matrix_product(self):
        self.expect_kernels(
            ROOT / "src/array/codegen/device/product.cluda",
            *("GA_STORED=ga_half", "GA_LOAD=ga_half2float", "GA_STORE=ga_float2half"),
            *("GA_SUM=ga_float", "GA_SIDE=16", "GA_EACH=4"),
        )

    def test_the_whole_dialect(self):
        self.expect_kernels(Path(__file__).with_name("whole_dialect.cu"))

    def test_a_broken_kernel_would_be_noticed(self):
        with tempfile.NamedTemporaryFile("w", suffix=".cu") as file:
            file.write("__global__ void broken() { undeclared = 1; }\n")
            file.flush()
            with self.assertRaisesRegex(AssertionError, "undeclared"):
                run(os.environ["COMPILE_FOR_CUDA"], "sm_90", file.name)


if __name__ == "__main__":
    unittest.main()
