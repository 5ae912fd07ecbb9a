"""What needs a process of its own: importing, exiting, forking and resetting."""

import textwrap

import pytest

PREAMBLE = """
import sys, numpy as np, gpuarray as ga
program = ga.Program.from_file(sys.argv[1])
x = ga.zeros(4, "float32")

def refusal(action):
    try:
        action()
    except ga.DeviceError as problem:
        return str(problem)
"""


@pytest.fixture
def script(python, device, kernels_file):
    def run(body):
        code = PREAMBLE + textwrap.dedent(body)
        result = python("-W", "ignore", "-c", code, kernels_file, GPUARRAY_DEVICE=device.id)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return run


def test_importing_loads_no_library_and_no_slow_module(python):
    code = """import sys, numpy
before = set(sys.modules)
import gpuarray
print(sorted((set(sys.modules) - before) & {"asyncio", "concurrent", "logging", "argparse"}))
print("libgpuarray" in open("/proc/self/maps").read())"""
    assert python("-c", code).stdout.split() == ["[]", "False"]


def test_with_no_device_the_error_says_what_to_install(python, tmp_path):
    hidden = {"OCL_ICD_VENDORS": tmp_path, "CUDA_VISIBLE_DEVICES": "", "GPUARRAY_DEVICE": ""}
    (tmp_path / "cpu.so").touch()  # The first plugin of a name hides the others.
    hidden["GPUARRAY_BACKEND_PATH"] = tmp_path
    last = python("-c", "import gpuarray; gpuarray.zeros(1)", **hidden).stderr
    assert "gpuarray.UnavailableError" in last and "install" in last.lower()
    assert python("-m", "gpuarray", "devices", **hidden).returncode == 3


def test_exit_is_clean_with_work_futures_and_loans_pending(script):
    body = """
        class Foreign:
            __dlpack__, __dlpack_device__ = x.__dlpack__, x.__dlpack_device__
        kept = ga.from_dlpack(Foreign), x.__dlpack__(), ga.pinned_empty(4)
        for _ in range(20):
            program["slow_fill"].launch(4, 10**7, 1, ga.from_dlpack(Foreign), n=1, block=1).future()
        ga.Program(open(sys.argv[1]).read() + f"// {id(x)}").future()
        print("end")
    """
    assert script(body) == "end\n"


def test_a_forked_child_gets_an_error_that_names_fork(script):
    body = """
        import os
        program.wait()
        if os.fork() == 0:
            print(refusal(x.numpy), flush=True)
            del x
            os._exit(0)
        print(os.wait()[1])
    """
    message, status = script(body).splitlines()
    assert "fork" in message and status == "0"


def test_a_reset_never_leaves_a_view_dangling(script):
    body = """
        device, bound = x.context.device, program["axpy"].bind(4, 1, x, x, n=4)
        lenders = [lambda: ga.pinned_empty(4)[1:], x.__dlpack__]
        if device.properties["mapped_host_memory"]:
            lenders.append(lambda: ga.zeros(4, memory="mapped").host_view())
        for lend in lenders:
            view = lend()
            assert "still point into" in refusal(device.reset)
        if device.backend == "cuda":
            view = x[1:]
            view.__cuda_array_interface__
            assert "still point into" in refusal(device.reset)
        del view
        device.reset()
        for stale in (x.numpy, bound, x.__dlpack__, lambda: x.__dlpack__(stream=-1)):
            assert "reset" in refusal(stale)
        del x, bound, program
        print(ga.asarray([1, 2]).numpy())
    """
    assert script(body) == "[1 2]\n"
