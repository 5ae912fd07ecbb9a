import pathlib

import pytest

ROOT = pathlib.Path(__file__).parents[2]


@pytest.fixture
def job(python, device):
    def run(*words, **variables):
        launcher = ROOT / "scripts/mpirun-here", 2
        return python(*words, launcher=launcher, GPUARRAY_DEVICE=device.id, **variables)

    return run


@pytest.mark.parametrize("engine", ["mpi", "vendor"])
def test_collectives_agree_with_numpy(job, device, engine):
    if engine == "vendor" and device.backend != "cuda":
        pytest.skip("only CUDA has a vendor's collectives")
    # With -m mpi4py, a rank that fails ends the job.
    result = job("-m", "mpi4py", ROOT / "tests/python/ranks.py", ENGINE=engine)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("passed") == 2


def test_the_example_needs_no_mpi4py(job):
    result = job(ROOT / "examples/mean.py")
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("of 2 has the right mean") == 2


def test_an_exception_on_one_rank_ends_the_job(job):
    script = """
import gpuarray as ga
comm = ga.Communicator()
comm.all_reduce(ga.asarray([1]), "sum" if comm.rank else "mean")
"""
    result = job("-c", script)
    assert result.returncode == 1
    assert "got 'mean'" in result.stderr


def test_an_early_exit_is_an_error_where_mpi4py_ends_mpi(job):
    script = """
from mpi4py import MPI
import gpuarray as ga
comm = ga.Communicator(MPI.COMM_WORLD)
if comm.rank == 0:
    comm.all_reduce(ga.asarray([1]))
"""
    result = job("-c", script)
    assert result.returncode == 1
    assert "rank 1 has left" in result.stderr


def test_without_mpi_the_error_says_so_and_the_rest_works(python, tmp_path):
    script = """
import gpuarray as ga
try:
    ga.Communicator()
except ga.UnavailableError as error:
    print(error, ga.asarray([7]).item())
"""
    result = python("-c", script, GPUARRAY_MPI=tmp_path / "libmpi.so")
    assert "GPUARRAY_MPI" in result.stdout, result.stderr
    assert result.stdout.endswith(" 7\n")
