import unittest

from tree import CC, CXX, HEADERS, INCLUDE_FLAGS, run

STRICT = ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]


class PublicHeaders(unittest.TestCase):
    def compile_each(self, *compiler):
        self.assertTrue(HEADERS)
        for header in HEADERS:
            with self.subTest(header.name):
                twice = f"#include <gpuarray/{header.name}>\n" * 2
                run(*compiler, *STRICT, *INCLUDE_FLAGS, "-", input=twice + "extern int used;\n")

    def test_each_compiles_alone_as_c99(self):
        self.compile_each(CC, "-xc", "-std=c99", "-Wstrict-prototypes")

    def test_each_compiles_alone_as_cpp(self):
        for standard in "c++11", "c++20":
            self.compile_each(CXX, "-xc++", f"-std={standard}")


if __name__ == "__main__":
    unittest.main()
