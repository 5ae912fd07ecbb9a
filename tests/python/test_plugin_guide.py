"""The first step of docs/backends.md. tests/project/test_install.py takes the second."""

import pathlib
import subprocess

ROOT = pathlib.Path(__file__).parents[2]
EXAMPLE = "plugin"


def test_a_table_with_only_the_first_step_lists_its_device(python, tmp_path):
    flags = "-shared", "-fPIC", "-DSTEP=1", f"-I{ROOT}/include", "-o", tmp_path / "mine.so"
    subprocess.run(["cc", ROOT / "examples" / f"{EXAMPLE}.c", *flags], check=True)
    listed = python("-m", "gpuarray", "devices", GPUARRAY_BACKEND_PATH=str(tmp_path))
    assert "mine0       The host's memory (cpu, 4.0 GiB)" in listed.stdout, listed.stderr
    used = python(
        "-c", "import gpuarray; gpuarray.Context('mine0')", GPUARRAY_BACKEND_PATH=str(tmp_path)
    )
    assert "UnsupportedError: the backend does not implement context_open" in used.stderr
