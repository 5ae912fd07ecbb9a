"""What OpenCL leaves to each driver and loader, and what CLBlast does if it is left alone."""

import os
import pathlib
import re
import subprocess
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

PREAMBLE = """
import ctypes, sys, numpy as np, gpuarray as ga
driver = ctypes.CDLL(sys.argv[1])
watched = lambda name: ctypes.c_size_t.in_dll(driver, name)
SOURCE = "__kernel void add(__global int *a, __global const int *b) { a[0] += b[0]; }"

def tune_clblast(kernel, **values):
    names = (ctypes.c_char_p * len(values))(*map(str.encode, values))
    numbers = (ctypes.c_size_t * len(values))(*values.values())
    device, count = ctypes.c_void_p.in_dll(driver, "last_device"), ctypes.c_size_t(len(values))
    override = ctypes.CDLL("libclblast.so.1").CLBlastOverrideParameters
    assert override(device, kernel.encode(), 32, count, names, numbers) == 0

def pad_small_products(gemmk, mwg, nwg):
    ga.zeros(1)
    tune_clblast("GemmRoutine", XGEMM_MIN_INDIRECT_SIZE=24)
    tune_clblast("Xgemm", GEMMK=gemmk, KREG=1, KWG=1 if gemmk else 8, KWI=1, MDIMA=8, MDIMC=8,
                 MWG=mwg, NDIMB=8, NDIMC=8, NWG=nwg, SA=0, SB=0, STRM=0, STRN=0, VWM=1, VWN=1)

def numbers(*shape):
    return np.random.default_rng(shape).integers(-2, 3, shape).astype("float32")
"""


def shared_library(output, source, *options):
    subprocess.run(["cc", "-shared", "-fPIC", "-o", output, source, *options], check=True)
    return output


@pytest.fixture(scope="session")
def strict_driver(tmp_path_factory):
    source = pathlib.Path(__file__).with_name("strict_opencl.c")
    return shared_library(tmp_path_factory.mktemp("strict") / "strict.so", source, "-lOpenCL")


@pytest.fixture
def script(python, device, strict_driver):
    if not device.id.startswith("opencl"):
        pytest.skip("it is about OpenCL")
    preloaded = f"{os.environ.get('LD_PRELOAD', '')} {strict_driver}"

    def run(body):
        code = PREAMBLE + textwrap.dedent(body)
        result = python("-c", code, strict_driver, GPUARRAY_DEVICE=device.id, LD_PRELOAD=preloaded)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_plugin_imports_nothing_that_a_loader_for_opencl_1_2_lacks(python):
    code = "import gpuarray; gpuarray.backends(); print(open('/proc/self/maps').read())"
    plugin = re.search(r"/.*/gpuarray/opencl\.so", python("-c", code).stdout)[0]
    imports = subprocess.run(["nm", "-Du", plugin], capture_output=True, text=True, check=True)
    assert set(re.findall(r"@OPENCL_(\d)", imports.stdout)) == {"1"}


def test_driver_that_cannot_load_is_named_with_the_cause(python, tmp_path):
    """As with one from conda, in a Python that has loaded the system's libstdc++."""
    (tmp_path / "new.c").write_text("void new_function(void) {}")
    (tmp_path / "new.map").write_text("GLIBCXX_9.9 { new_function; };")
    (tmp_path / "driver.c").write_text("void new_function(void); void f(void) { new_function(); }")
    options = f"-Wl,-soname,libstdc++.so.6,--version-script={tmp_path}/new.map"
    newer = shared_library(tmp_path / "new.so", tmp_path / "new.c", options)
    driver = shared_library(tmp_path / "driver.so", tmp_path / "driver.c", newer)
    (tmp_path / "driver.icd").write_text(f"{driver}\n")
    code = "import gpuarray; gpuarray.Context('opencl0:0')"
    message = python("-c", code, OCL_ICD_VENDORS=tmp_path).stderr
    assert re.search(f"{driver} did not load: .*GLIBCXX_9.9.*LD_PRELOAD", message), message


def test_launch_is_started_at_once(script):
    script("""
        x = ga.zeros(1, "int32")
        ga.Kernel(SOURCE, "add")(x, x, grid=1, block=1)
        assert watched("unflushed").value == 0
    """)


def test_debug_build_does_without_the_option_g(script):
    script("""
        x = ga.asarray(np.array([3], "int32"))
        ga.Kernel(SOURCE + f"// {sys.argv[1]}", "add", debug=True)(x, x, grid=1, block=1)
        assert x.numpy()[0] == 6
    """)


@pytest.mark.parametrize("copies", [False, True])
def test_launch_with_an_array_and_its_view_is_right_or_refused(script, copies):
    printed = script(f"""
        watched("copies_sub_buffers").value = {copies}
        x = ga.asarray(np.arange(1, 4097, dtype="int32"))
        try:
            ga.Kernel(SOURCE, "add")(x[2048:], x, grid=1, block=1)
            print(x.numpy()[2048])
        except Exception as refusal:
            print(refusal)
    """)
    assert ("keep it as a copy" if copies else "2050") in printed


def test_reset_after_a_product_lets_go_of_the_context(script):
    script("""
        x = ga.asarray(numbers(9))
        assert (x @ x).numpy() == numbers(9) @ numbers(9)
        x.context.device.reset()
        assert driver.context_holders() == 0
    """)


def test_tall_product_takes_little_more_memory_than_its_operands(script):
    script("""
        pad_small_products(gemmk=0, mwg=64, nwg=64)
        for x in numbers(40_001, 8), numbers(40_001, 17):
            on_device = ga.asarray(x)
            assert np.array_equal((on_device.T @ on_device).numpy(), x.T @ x)
        a, b = numbers(40_001, 3), numbers(3, 9)
        assert np.array_equal((ga.asarray(a) @ ga.asarray(b)).numpy(), a @ b)
        assert watched("largest_buffer").value <= 8 << 20
    """)


def test_product_is_right_with_tiles_that_clblast_before_1_6_3_pads_wrongly(script):
    script("""
        pad_small_products(gemmk=1, mwg=32, nwg=16)
        for m, n in (37, 70), (70, 37):
            a, b = numbers(m, 51), numbers(n, 51)
            assert np.array_equal((ga.asarray(a) @ ga.asarray(b).T).numpy(), a @ b.T)
    """)


def test_processes_take_turns_at_one_source_on_pocl(python, device, tmp_path):
    if device.properties["platform"] != "Portable Computing Language":
        pytest.skip("it is about PoCL's cache")
    shim = shared_library(tmp_path / "lone.so", pathlib.Path(__file__).with_name("lone_builds.c"))
    code = "import gpuarray as ga; ga.Kernel('__kernel void k(__global int *p) {}', 'k')"
    settings = {"LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {shim}"}
    settings |= {"GPUARRAY_CACHE_PATH": "off", "GPUARRAY_DEVICE": device.id}
    with ThreadPoolExecutor(2) as pool:
        runs = [pool.submit(python, "-c", code, cwd=tmp_path, **settings) for _ in range(2)]
    assert [run.result().returncode for run in runs] == [0, 0]
