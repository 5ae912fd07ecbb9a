import re
import unittest

from tree import BUILD, HEADERS, ROOT, run, without_comments

LIBRARY = BUILD / "lib/libgpuarray.so.3"
PLUGINS = sorted((BUILD / "lib/gpuarray").glob("*.so"))
RUNTIME = re.compile(r"(lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)|ld-linux.*)\.so")


def exports(binary):
    lines = run("nm", "--dynamic", "--defined-only", binary).splitlines()
    return {line.split()[-1] for line in lines}


def dynamic_entries(binary, tag):
    return re.findall(rf"^\s*{tag}\s+(\S+)$", run("objdump", "-p", binary), re.MULTILINE)


def needs_beyond_the_runtimes(binary):
    return [name for name in dynamic_entries(binary, "NEEDED") if not RUNTIME.match(name)]


def declared_in(headers):
    text = "".join(map(without_comments, headers))
    return set(re.findall(r"^GPUARRAY_PUBLIC\b[^;(]*?(\w+)\s*\(", text, re.MULTILINE))


class Library(unittest.TestCase):
    def test_keeps_its_soname(self):
        self.assertEqual(dynamic_entries(LIBRARY, "SONAME"), ["libgpuarray.so.3"])

    def test_links_only_the_c_and_cpp_runtimes(self):
        self.assertIn("libc.so.6", dynamic_entries(LIBRARY, "NEEDED"))
        self.assertEqual(needs_beyond_the_runtimes(LIBRARY), [])

    def test_exports_what_the_version_script_lists(self):
        script = without_comments(ROOT / "src/api/exports.map")
        self.assertEqual(exports(LIBRARY), set(re.findall(r"(\w+);", script)))

    def test_exports_what_the_headers_declare(self):
        headers = [header for header in HEADERS if header.name != "backend.h"]
        self.assertEqual(exports(LIBRARY), declared_in(headers))


class Plugins(unittest.TestCase):
    def test_each_exports_its_entry_point_alone(self):
        entry = declared_in([ROOT / "include/gpuarray/backend.h"])
        self.assertEqual(len(entry), 1)
        self.assertLessEqual({"cpu", "cuda", "opencl"}, {plugin.stem for plugin in PLUGINS})
        for plugin in PLUGINS:
            self.assertEqual(exports(plugin), entry, plugin)

    def test_none_links_more_than_the_icd_loader(self):
        for plugin in PLUGINS:
            allowed = {"libOpenCL.so.1"} if plugin.stem == "opencl" else set()
            self.assertLessEqual(set(needs_beyond_the_runtimes(plugin)), allowed, plugin)


if __name__ == "__main__":
    unittest.main()
