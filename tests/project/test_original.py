"""Our exports and headers against those of Debian's libgpuarray 0.7.6.

It needs the unpacked packages, so it runs in `scripts/test pygpu`, and not under ctest.
"""

import os
import re
import tempfile
import unittest

from test_binaries import LIBRARY, dynamic_entries, exports
from tree import CC, CUDA_INCLUDE, INCLUDE_FLAGS, ROOT, run, without_comments

from test_abi import expressions, facts_of

ORIGINAL = ROOT / "build/original/usr"
ORIGINAL_LIBRARY = ORIGINAL / "lib/libgpuarray.so.3"
ORIGINAL_HEADERS = sorted((ORIGINAL / "include/gpuarray").glob("*.h"))
ORIGINAL_FLAGS = ["-I", ORIGINAL / "include", "-isystem", CUDA_INCLUDE]
# What 0.7.6 refuses, and this library does.
ACCEPTED = [
    "GpuArray_empty(&made, context, GA_SIZE, 1, SIZES(4), GA_C_ORDER)",
    "GpuArray_move(&vector, &unaligned)",
    "GpuArray_rdot(&vector, &unaligned, &scalar, 0)",
    "GpuArray_setarray(&vector, &unaligned)",
    "GpuArray_take1(&gaps, &vector, &indices, 1)",
    "GpuArray_take1(&vector, &unaligned, &indices, 1)",
]


def preprocessed(header, flags, *options):
    return run(CC, *flags, *options, "-E", "-xc", "-", input=f"#include <gpuarray/{header.name}>")


def names_from(header, flags):
    """The library's names that a source file gets by including one header."""
    text = preprocessed(header, flags, "-dD", "-P")
    return set(re.findall(r"\b(?:GA_|GE_|Gpu|gpu|cb_)\w+", text))


class Original(unittest.TestCase):
    maxDiff = None

    def test_soname_is_the_same(self):
        theirs = dynamic_entries(ORIGINAL_LIBRARY, "SONAME")
        self.assertEqual(dynamic_entries(LIBRARY, "SONAME"), theirs)

    def test_every_function_is_exported(self):
        theirs = exports(ORIGINAL_LIBRARY)
        self.assertEqual(len(theirs), 130)
        self.assertEqual(theirs - exports(LIBRARY), set())

    def test_layouts_and_constants_are_the_same(self):
        facts = [
            fact
            for header in ORIGINAL_HEADERS
            # The locals of an inline function are no part of the interface.
            for fact in expressions(re.sub(r"union\s*\{[^}]*\}", "", without_comments(header)))
        ]
        # Optimising drops the static function of their ext_cuda.h, which would need the library.
        theirs = facts_of(facts, ORIGINAL_HEADERS, [*ORIGINAL_FLAGS, "-O1"])
        self.assertGreater(len(theirs), 200)
        self.assertEqual(facts_of(facts, ORIGINAL_HEADERS, INCLUDE_FLAGS), theirs)

    def test_each_declaration_of_theirs_agrees_with_ours(self):
        text = "".join(map(without_comments, ORIGINAL_HEADERS))
        declarations = re.findall(r"^GPUARRAY_PUBLIC\b([^;]*;)", text, re.MULTILINE)
        self.assertGreaterEqual(len(declarations), 130)
        source = "#include <gpuarray/gpuarray.h>\n" + "\n".join(declarations)
        run(CC, *INCLUDE_FLAGS, "-fsyntax-only", "-Werror", "-xc", "-", input=source)

    def test_each_header_gives_the_names_that_theirs_does(self):
        self.assertEqual(len(ORIGINAL_HEADERS), 15)
        for header in ORIGINAL_HEADERS:
            with self.subTest(header.name):
                missing = names_from(header, ORIGINAL_FLAGS) - names_from(header, INCLUDE_FLAGS)
                self.assertEqual(missing, set())

    def test_mistakes_have_the_same_codes_and_codes_the_same_texts(self):
        with tempfile.TemporaryDirectory() as folder:
            program = f"{folder}/refusals"
            source = ROOT / "tests/project/refusals.c"
            run(CC, *ORIGINAL_FLAGS, source, ORIGINAL_LIBRARY, "-o", program)

            def answers(library):
                variables = {"LD_LIBRARY_PATH": str(library.parent), "GPUARRAY_CACHE_PATH": "off"}
                lines = run(program, env=os.environ | variables).splitlines()
                return dict(line.split(": ") for line in lines)

            theirs, ours = answers(ORIGINAL_LIBRARY), answers(LIBRARY)
        self.assertGreater(len(theirs), 80)
        self.assertNotIn("0", theirs.values())
        self.assertEqual(ours, theirs | dict.fromkeys(ACCEPTED, "0"))


if __name__ == "__main__":
    unittest.main()
