"""`gpuarray doctor`."""

import pathlib
import subprocess

import pytest

import gpuarray as ga

ROOT = pathlib.Path(__file__).parents[2]


def test_a_working_device_passes_and_is_described(python, device, tmp_path):
    variables = {"GPUARRAY_CACHE_PATH": str(tmp_path), "CUDA_API_TOKEN": "hidden"}
    result = python("-m", "gpuarray", "doctor", "--device", device.id, **variables)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"library     {ga.__version__}, " in result.stdout
    assert f"GPUARRAY_CACHE_PATH={tmp_path}" in result.stdout
    assert "hidden" not in result.stdout
    assert device.name in result.stdout
    assert result.stdout.count(": ok (") == 7
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(
    ("flaw", "said"),
    [
        ("memcpy((char *)dst + offset, src, size)", "kernels: FAILED: UnsupportedError"),
        ("memset((char *)dst + offset, 0, size)", "copies: FAILED: AssertionError"),
        ("abort()", "copies: FAILED: Aborted"),
    ],
    ids=["no compiler", "wrong bytes", "a crash"],
)
def test_a_broken_driver_is_named_with_the_test_that_it_fails(python, tmp_path, flaw, said):
    source = (ROOT / "examples/plugin.c").read_text()
    source = source.replace("memcpy((char *)dst + offset, src, size)", flaw)
    flags = "-shared", "-fPIC", f"-I{ROOT}/include", "-o", tmp_path / "mine.so"
    subprocess.run(["cc", *flags, "-xc", "-"], input=source, text=True, check=True)
    result = python(
        "-m", "gpuarray", "doctor", "--device", "mine0", GPUARRAY_BACKEND_PATH=str(tmp_path)
    )
    assert result.returncode == 1
    assert said in result.stdout
    assert result.stdout.endswith("Tests failed on mine0.\n")
