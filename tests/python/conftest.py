"""Every test that takes `context` runs on each device that is present."""

import os
import pathlib
import subprocess
import sys
import time

import hypothesis
import pytest

import gpuarray as ga
from gpuarray._capi import extension
from gpuarray._kernels import kernel as _kernel
from gpuarray.cli import main
from stand_ins import Library

KERNELS = pathlib.Path(__file__).with_name("kernels.cluda")

# Otherwise PoCL compiles each kernel again for each block size.
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")

hypothesis.settings.register_profile(
    "devices",
    deadline=None,
    max_examples=40,
    derandomize=True,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("devices")


def pytest_generate_tests(metafunc):
    if "device" in metafunc.fixturenames:
        ga.find_device()  # With no device the run fails, and says what to install.
        metafunc.parametrize("device", ga.devices(), ids=lambda device: device.id, scope="session")


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped has shown nothing."""
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    is_worker = hasattr(session.config, "workerinput")
    if exitstatus == 0 and "skipped" in outcomes and "passed" not in outcomes and not is_worker:
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED


@pytest.fixture(scope="session", autouse=True)
def own_tuning_results(tmp_path_factory):
    """No test sees the user's results, or adds to them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def context(device):
    return ga.default_context(device)


@pytest.fixture(scope="session")
def kernels_file():
    return KERNELS


@pytest.fixture(scope="session")
def program(context):
    return ga.Program.from_file(KERNELS, context=context)


@pytest.fixture(scope="session")
def axpy(program):
    return program["axpy"]


@pytest.fixture(params=["compiled", "ctypes"])
def call_path(request, monkeypatch):
    """Kernels that the test makes are called through the compiled module, and then without it."""
    assert extension.compiled_module(), "the build lacks the compiled call; install python3-dev"
    if request.param == "ctypes":
        monkeypatch.setattr(extension, "compiled_module", lambda: None)


@pytest.fixture
def general_calls(context, monkeypatch):
    """Grows with each launch in the context that takes the general path."""
    calls, prepare = [], _kernel._Launcher.prepare

    def counted(launcher, *args):
        calls.extend([launcher] * (launcher.context is context))
        return prepare(launcher, *args)

    monkeypatch.setattr(_kernel._Launcher, "prepare", counted)
    return calls


@pytest.fixture
def quick_axpy(program, call_path):
    return ga.Kernel(program, "axpy")


@pytest.fixture(scope="session")
def cuda(context):
    if context.device.backend != "cuda":
        pytest.skip("needs a CUDA device")
    return context


@pytest.fixture(scope="session")
def cuda_language(context):
    if context.device.backend not in ("cuda", "cpu"):
        pytest.skip("needs a device whose own language is CUDA C++")
    return context


@pytest.fixture(scope="session")
def steps_per_second(program):
    out, steps = ga.empty(1, "float32", context=program.context), 5_000_000
    for _ in range(2):
        started = time.perf_counter()
        program["slow_fill"].launch(1, steps, 0, out, grid=1, block=1).wait()
    return steps / (time.perf_counter() - started)


@pytest.fixture(scope="session")
def slow_fill(program, steps_per_second):
    """Launches a kernel that works for `seconds`, and only then writes."""
    kernel = program["slow_fill"]

    def launch(array, value, seconds=0.1, **options):
        size = array.numel() if hasattr(array, "numel") else array.size
        steps = int(seconds * steps_per_second)
        return kernel.launch(size, steps, value, array, grid=1, block=1, **options)

    return launch


@pytest.fixture(scope="session")
def other(context, kernels_file, steps_per_second):
    """Another library, whose kernels are loaded."""
    if context.device.backend == "cpu":
        pytest.skip("a library on the host has no streams")
    library = Library(context, kernels_file, steps_per_second)
    library.fill(library.copy(library.zeros(4).array), 0)
    library.delay(0).wait()
    return library


@pytest.fixture(scope="session")
def python():
    """Runs Python in a new process, which finds the package that is under test."""
    package_folder = str(pathlib.Path(ga.__file__).parents[1])
    inherited = {"PYTHONPATH": os.pathsep.join([package_folder, os.environ.get("PYTHONPATH", "")])}
    if library := os.environ.get("GPUARRAY_LIBRARY"):
        inherited["GPUARRAY_LIBRARY"] = os.path.abspath(library)

    def run(*words, cwd=None, launcher=(), **variables):
        return subprocess.run(
            [*map(str, launcher), sys.executable, *map(str, words)],
            env=os.environ | inherited | {name: str(value) for name, value in variables.items()},
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return run


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    ga.backends()  # Loads the library, whose path may be a relative one.
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as exit:
            status = exit.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 10
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.01)
        return condition()

    return wait
