"""The examples run against a copy that was installed, and then moved, under paths with spaces."""

import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from tree import BUILD, CC, CXX, ROOT, run

CMAKE = os.environ.get("CMAKE", "cmake")
EXAMPLES = ROOT / "examples"


class MovedInstallation(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.first = cls.folder / "first prefix"
        run(CMAKE, "--install", BUILD, "--prefix", cls.first)
        cls.prefix = cls.first.rename(cls.folder / "moved préfixe")
        (cls.library,) = cls.prefix.rglob("libgpuarray.so.3")

    def expect_right_results(self, *command, **variables):
        environment = {**os.environ, "GPUARRAY_BACKEND_PATH": "", **variables}
        output = run(*command, env=environment, cwd=self.folder)
        self.assertRegex(output, r"\b([1-9]\d*) of \1 results are right")
        return output

    def test_holds_every_header_and_plugin(self):
        def names(folder):
            return sorted(path.name for path in folder.iterdir() if path.is_file())

        self.assertEqual(names(self.prefix / "include/gpuarray"), names(ROOT / "include/gpuarray"))
        self.assertEqual(names(self.library.parent / "gpuarray"), names(BUILD / "lib/gpuarray"))

    def test_no_search_path_or_package_file_names_an_old_place(self):
        texts = [path.read_text() for path in self.prefix.rglob("*.pc")]
        texts += [path.read_text() for path in self.prefix.rglob("*.cmake")]
        for binary in self.prefix.rglob("*.so"):
            texts.append(run("readelf", "--dynamic", binary))
        for place in ROOT, BUILD, self.first:
            self.assertFalse([text for text in texts if f"{place}/" in text], place)

    def pkg_config(self, *options):
        """Through xargs, as the manual has it."""
        environment = {**os.environ, "PKG_CONFIG_PATH": str(self.library.parent / "pkgconfig")}
        script = 'pkg-config "$@" gpuarray | xargs printf "%s\\n"'
        return run("sh", "-c", script, "sh", *options, env=environment).splitlines()

    def built_with_pkg_config(self, example):
        program, flags = self.folder / example, self.pkg_config("--cflags", "--libs")
        run(CC, "-std=c99", EXAMPLES / f"{example}.c", *flags, "-o", program)
        return program

    def test_c_through_pkg_config(self):
        self.expect_right_results(self.built_with_pkg_config("axpy"), LD_LIBRARY_PATH="")

    def test_cpp_through_pkg_config(self):
        program, flags = self.folder / "axpy++", self.pkg_config("--cflags", "--libs")
        strict = "-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"
        run(CXX, *strict, EXAMPLES / "axpy.cpp", *flags, "-o", program)
        self.expect_right_results(program)

    def test_rust_over_the_c_interface(self):
        program, lib = self.folder / "scale", self.library.parent
        flags = "-l", "gpuarray", "-L", lib, "-C", f"link-arg=-Wl,-rpath,{lib}"
        run("rustc", "--edition=2021", "-Dwarnings", EXAMPLES / "scale.rs", *flags, "-o", program)
        self.expect_right_results(program)

    def test_package_files_have_the_headers_version(self):
        header = (self.prefix / "include/gpuarray/version.h").read_text()
        self.assertIn(f'GPUARRAY_VERSION "{self.pkg_config("--modversion")[0]}"', header)

    def test_embedded_kernels_follow_their_includes_and_run_with_no_compiler(self):
        source = shutil.copytree(EXAMPLES / "embedded", self.folder / "été source")
        kernels, build = source / "squares.cluda", self.folder / "embedded build"
        (source / "the form.h").write_text("#define FORM(i) i + i\n")
        kernels.write_text(
            '#include "the form.h"\n' + kernels.read_text().replace("i * i", "FORM(i)")
        )
        options = f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DDEVICES=opencl", "-DARCHITECTURES=sm_90"
        run(CMAKE, "-S", source, "-B", build, "-GNinja", *options)
        run(CMAKE, "--build", build, "--target", "gpuarray_programs/squares/kernels.h")
        (source / "the form.h").write_text("#define FORM(i) i * i\n")
        run(CMAKE, "--build", build)
        self.assertIn("no work to do", run(CMAKE, "--build", build))

        (source / "the form.h").write_text("#error no form\n")
        with self.assertRaisesRegex(AssertionError, r"the form.h.*no form"):
            run(CMAKE, "--build", build)
        shutil.rmtree(source)
        cache = self.folder / "unused cache"
        variables = {"GPUARRAY_DEVICE": "opencl", "GPUARRAY_CACHE_PATH": str(cache)}
        self.expect_right_results(build / "squares", **variables)
        self.assertEqual([path for path in cache.rglob("*") if path.is_file()], [])

    def test_c_calls_operations_by_name(self):
        program = self.built_with_pkg_config("standardize")
        self.expect_right_results(program, LD_LIBRARY_PATH=str(self.library.parent))

    def test_c_fuses_a_softmax_into_one_kernel(self):
        program = self.built_with_pkg_config("softmax")
        output = self.expect_right_results(program, LD_LIBRARY_PATH=str(self.library.parent))
        self.assertRegex(output, r"^rows.*max subtract exp sum divide\n\d+ of")

    def test_c_across_processes_that_each_have_a_device(self):
        job = ROOT / "scripts/mpirun-here", "2", self.built_with_pkg_config("histogram")
        output = self.expect_right_results(
            *job,
            OCL_ICD_VENDORS="/etc/OpenCL/vendors/pocl.icd",
            POCL_DEVICES="pthread pthread",
            CUDA_VISIBLE_DEVICES="",
        )
        for rank in range(2):
            self.assertIn(f"rank {rank} of 2 works on opencl0:{rank}", output)

    def test_c_through_find_package(self):
        build = self.folder / "consumer"
        run(CMAKE, "-S", EXAMPLES, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run(CMAKE, "--build", build)
        self.assertIn(str(self.prefix), run("ldd", build / "axpy"))
        self.expect_right_results(build / "axpy")

    def test_c_through_dlopen_with_no_header(self):
        program = self.folder / "dlopen"
        run(CC, EXAMPLES / "dlopen.c", "-ldl", "-o", program)
        self.expect_right_results(program, self.library)

    def test_plugin_builds_from_the_installed_headers_alone(self):
        plugins, program = self.folder / "plugins", self.folder / "on_plugin"
        plugins.mkdir()
        source = shutil.copy(ROOT / "tests/conformance/plugins/faulty.c", plugins)
        flags = ["-shared", "-fPIC", "-Wl,--no-undefined", "-I", self.prefix / "include"]
        run(CC, *flags, source, "-ldl", "-o", plugins / "faulty.so")
        run(CC, EXAMPLES / "dlopen.c", "-ldl", "-o", program)
        self.expect_right_results(
            program,
            self.library,
            GPUARRAY_BACKEND_PATH=str(plugins),
            GPUARRAY_DEVICE="faulty",
            FAULTY_WRAPS=str(self.library.parent / "gpuarray/opencl.so"),
        )

    def test_the_guides_plugin_passes_the_installed_conformance_suite(self):
        plugins = self.folder / "own plugins"
        plugins.mkdir()
        flags = "-shared", "-fPIC", *self.pkg_config("--cflags"), "-o", plugins / "mine.so"
        run(CC, EXAMPLES / "plugin.c", *flags)
        groups = "devices", "buffers", "transfers", "pool", "streams"
        environment = {**os.environ, "GPUARRAY_BACKEND_PATH": str(plugins)}
        output = run(
            self.prefix / "bin/gpuarray-conformance", "-d", "mine0", *groups, env=environment
        )
        self.assertGreaterEqual(int(re.search(r"(\d+) tests passed", output)[1]), 25)

    def test_a_library_with_no_plugin_names_the_folders_that_it_searched(self):
        lone = self.folder / "lone"
        lone.mkdir()
        program, library = lone / "dlopen", shutil.copy(self.library, lone)
        run(CC, EXAMPLES / "dlopen.c", "-ldl", "-o", program)
        with self.assertRaisesRegex(AssertionError, re.escape(f"{lone}/more, {lone}/gpuarray;")):
            run(program, library, env={**os.environ, "GPUARRAY_BACKEND_PATH": f"{lone}/more"})

    def test_luajit_through_its_ffi(self):
        self.expect_right_results("luajit", EXAMPLES / "scale.lua", self.library)

    def test_luajit_gives_its_operators_to_arrays(self):
        self.expect_right_results("luajit", EXAMPLES / "arrays.lua", self.library)

    def test_luajit_fuses_and_calls_a_named_operation(self):
        self.expect_right_results("luajit", EXAMPLES / "centre.lua", self.library)


if __name__ == "__main__":
    unittest.main()
