import json
import pathlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga

X = np.arange(6, dtype="float32").reshape(2, 3)


@pytest.fixture
def run(command, kernels_file, device):
    np.save("x.npy", X)
    return lambda *words: command("run", kernels_file, "--device", device.id, *words)


@pytest.mark.parametrize(
    "words", [[], ["devices"], ["run"], ["tune"], ["check"], ["translate"], ["cache"]]
)
def test_help_gives_the_exit_statuses(command, words):
    status, out, _ = command(*words, "--help")
    assert status == 0 and "exit status" in out


def test_a_missing_or_unknown_command_is_bad_input(command):
    assert command()[0] == command("fly")[0] == 2


def test_devices_are_listed_with_each_backends_problem(command):
    status, out, _ = command("devices", "--json")
    report = json.loads(out)
    assert status == 0
    assert [entry["id"] for entry in report["devices"]] == [device.id for device in ga.devices()]
    assert all(entry["global_memory"] > 0 for entry in report["devices"])
    assert {entry["name"]: entry["problem"] for entry in report["backends"]} == ga.backends()
    out = command("devices")[1]
    assert all(device.name in out for device in ga.devices())
    assert all(problem in out for problem in ga.backends().values() if problem)


@pytest.mark.parametrize(
    "saved", [X, np.asfortranarray(X), X.astype(">f4")], ids=["plain", "fortran", "big-endian"]
)
def test_run_saves_outputs_and_leaves_inputs(run, saved):
    np.save("données 1.npy", saved)
    before = pathlib.Path("données 1.npy").read_bytes()
    status, out, _ = run("axpy", 6, "-2.5e-1", "x.npy", "données 1.npy", "--repeat", 3)
    assert status == 0 and " ms " in out
    assert_array_equal(np.load("y.out.npy"), 0.75 * X, strict=True)
    assert pathlib.Path("données 1.npy").read_bytes() == before


def test_run_takes_names_new_arrays_and_shapes(run):
    words = "out=zeros:2x3", "--n", "3x2", 3, "height=2", "--save", "out=grid"
    assert run("coordinates", *words)[0] == 0
    assert np.load("grid").tolist() == [[0, 1, 2], [1000, 1001, 1002]]


def test_run_does_not_guess_one_row_for_a_kernel_of_two_dimensions(run):
    status, _, err = run("coordinates", 3, 2, "zeros:2x3")
    assert status == 2 and "uses ga_global_id(1)" in err and "--n 640x480" in err
    assert not pathlib.Path("out.out.npy").exists()


def test_run_gives_a_vector_one_thread(run):
    assert "grid 3, block 1" in run("vectors", "0,0,0,0", "zeros:3", "--block", 1)[1]


@pytest.mark.parametrize("byte_order", "<>")
def test_run_takes_vectors_and_structs(run, byte_order):
    assert run("vectors", "-1,2,3,4", "zeros:1", "--grid", 1, "--block", 1)[0] == 0
    assert np.load("data.out.npy").tolist() == [[-1, 0, 0, 4]]
    dtype = np.dtype([("tag", "i1"), ("scale", "f4"), ("shift", "i8")], align=True)
    records = np.array([(3, 0.5, 10), (0, 100, 0)], dtype.newbyteorder(byte_order))
    np.save("by.npy", records[:1].reshape(()))
    np.save("more.npy", records)
    assert run("affine", "by.npy", "more.npy", "zeros:1")[0] == 0
    assert np.load("out.out.npy").tolist() == [108]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("axpie 6 2 x.npy x.npy", "axpy"),
        ("axpy 6 2 x.npy", "takes 4 arguments, got 3"),
        ("axpy 6 b=2 x.npy x.npy", "no parameter 'b'"),
        ("axpy 6.5 2 x.npy x.npy", "whole number"),
        ("axpy 6 2,5 x.npy x.npy", "such as 2.5"),
        ("axpy 6 1e999 x.npy x.npy", "range"),
        ("axpy 6 2 x.npy x.npy --save y=a.npy --save y=b.npy", "twice"),
        ("axpy -6 2 x.npy x.npy", "does not fit"),
        ("axpy 6 2 missing.npy x.npy", "missing.npy"),
        ("axpy 6 2 double.npy x.npy", "float64"),
        ("axpy 6 2 pickle.npy x.npy", "pickle"),
        ("axpy 6 2 cut.npy x.npy", "cut.npy"),
        ("axpy 6 2 text.npy x.npy", "text.npy"),
        ("axpy 6 2 x.npy zeros:many", "many"),
        ("axpy 6 2 x.npy y.out.npy", "is an input"),
        ("axpy 6 2 x.npy x.npy --save x=a.npy", "outputs are: y"),
        ("axpy 6 2 x.npy x.npy --save y=nowhere/a.npy", "nowhere"),
        ("idle", "--n"),
    ],
)
def test_run_names_the_cause_of_bad_input_and_writes_nothing(run, tmp_path, words, cause):
    np.save("double.npy", np.zeros(6))
    np.save("y.out.npy", X)
    np.save("pickle.npy", np.array([{}]))
    pathlib.Path("cut.npy").write_bytes(pathlib.Path("x.npy").read_bytes()[:-4])
    pathlib.Path("text.npy").write_text("1,2,3\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = run(*words.split())
    assert (status, out) == (2, "") and cause in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_check_describes_kernels_for_each_backend(command, kernels_file):
    status, out, _ = command("check", kernels_file)
    usable = {"cuda"} | {device.backend for device in ga.devices()}
    assert status == 0 and out.count("const float *x, float *y)") == len(usable)
    assert "registers" in out and "shared" in out and "occupancy" in out


def test_check_gives_a_windows_file_the_same_report(command, kernels_file):
    text = "// café\n" + kernels_file.read_text()
    pathlib.Path("mon noyau é.cu").write_text(text, "utf-8-sig", newline="\r\n")
    assert command("check", "mon noyau é.cu") == command("check", kernels_file)
    pathlib.Path("wide.cu").write_text(text, "utf-16")
    status, _, err = command("check", "wide.cu")
    assert status == 2 and "UTF-16" in err


def test_accents_survive_a_locale_that_is_not_utf8(python, tmp_path):
    folder = tmp_path / "déjà vu"
    folder.mkdir()
    (folder / "size.h").write_bytes(b"#warning th\xe9 chaud\r\n#define SIZE (TWO -TWO + 1)")
    (tmp_path / "é.cu").write_text("#include <size.h>\n__global__ void k(int (*a)[SIZE]) {}")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    words = "check", tmp_path / "é.cu", "-I", folder, "-DTWO=2 -sizeof(char)*0", "--arch", "sm_90"
    result = python("-m", "gpuarray", *words, **ascii_only)
    assert result.returncode == 0 and "[1]" in result.stdout
    assert "size.h:1: warning" in result.stderr and " chaud" in result.stderr


def test_check_prints_errors_as_compilers_do(command, device):
    source = '#include "cluda.h"\nKERNEL void put(GLOBAL_MEM int *out) {\n  *out = VALUE;\n}\n'
    pathlib.Path("put.cu").write_text(source)
    status, _, err = command("check", "put.cu", "--backend", device.backend)
    assert status == 1 and "put.cu:3:" in err and "*out = VALUE;" in err
    assert command("check", "put.cu", "--backend", device.backend, "-DVALUE=1")[0] == 0
    assert command("run", "put.cu", "put", "zeros:1", "--device", device.id)[0] == 1


def test_plain_cuda_is_described_for_cuda_alone(command):
    pathlib.Path("plain.cu").write_text("__global__ void f(int *p) { *p = threadIdx.x; }")
    status, out, _ = command("check", "plain.cu", "--arch", "sm_80")
    assert status == 0 and "sm_80" in out and out.count("f(int *p)") == 1


def test_a_missing_device_has_a_status_of_its_own(command, kernels_file):
    assert command("check", kernels_file, "--backend", "opencl99:0")[0] == 3
    assert command("run", kernels_file, "idle", "--n", 1, "--device", "opencl99:0")[0] == 3
    assert command("check", "missing.cu")[0] == 2


def test_cache_is_shown_and_cleared(python, kernels_file, tmp_path):
    def gpuarray(*words):
        return python("-m", "gpuarray", *words, GPUARRAY_CACHE_PATH=tmp_path).stdout

    (tmp_path / "mine.txt").write_text("kept")
    gpuarray("check", kernels_file, "--backend", ga.find_device().id)
    info = json.loads(gpuarray("cache", "--json"))
    assert info["entries"] >= 1 and info["bytes"] > 0 and info["path"].startswith(str(tmp_path))
    assert ": 0 entries" in gpuarray("cache", "clear")
    assert (tmp_path / "mine.txt").read_text() == "kept"


def test_check_goes_on_after_a_kernel_that_is_refused(command, device):
    if device.backend != "opencl":
        pytest.skip("only OpenCL has parameters that cannot be passed")
    pathlib.Path("two.cl").write_text("kernel void a(sampler_t s) {} kernel void b(int n) {}")
    status, out, _ = command("check", "two.cl", "--backend", device.id)
    assert status == 1 and "refused: the parameter s" in out and "occupancy" in out.split("b(")[1]


def test_check_finds_the_dialect_as_a_build_does(command):
    pathlib.Path("own.h").write_text('#include "cluda.h"')
    pathlib.Path("portable.cu").write_text('#include "own.h"\nKERNEL void f() {}')
    pathlib.Path("plain.cu").write_text('// #include "cluda.h"\n__global__ void f() {}')
    assert "opencl" in command("check", "portable.cu")[1]
    assert command("check", "plain.cu")[0] == 0
