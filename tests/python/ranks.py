"""What each rank of a job checks, against NumPy. test_collectives.py starts the job."""

import os

import numpy as np
import pytest
from mpi4py import MPI
from numpy.testing import assert_array_equal

import gpuarray as ga

OPERATORS = {"sum": np.sum, "prod": np.prod, "max": np.max, "min": np.min}


def parts(comm, shape, dtype="float32"):
    """Every rank's array."""
    return np.random.default_rng(1).integers(-9, 9, (comm.size, *shape)).astype(dtype)


def own(comm, every):
    return ga.asarray(every[comm.rank], context=comm.context)


def check_results(comm):
    every = parts(comm, (2 * comm.size, 3))
    x, last = own(comm, every), comm.size - 1
    for op, function in OPERATORS.items():
        expected = function(every, axis=0)
        assert_array_equal(comm.all_reduce(x, op), expected, strict=True)
        assert_array_equal(comm.reduce_scatter(x, op), np.split(expected, comm.size)[comm.rank])
        reduced = comm.reduce(x, op, root=np.int64(last))
        assert (reduced is None) == (comm.rank != last)
        assert reduced is None or np.array_equal(reduced.numpy(), expected)
    assert_array_equal(comm.all_gather(x), every, strict=True)
    comm.broadcast(x, root=last)
    assert_array_equal(x, every[last])
    assert comm.all_reduce(x, out=x) is x
    assert_array_equal(x, every[last] * comm.size)


def check_scalars_and_empty_arrays(comm):
    for shape in (), (0, 3):
        every = parts(comm, shape, "int64")
        assert_array_equal(comm.all_reduce(own(comm, every)), every.sum(axis=0), strict=True)
        assert_array_equal(comm.all_gather(own(comm, every)), every, strict=True)


def check_layouts_that_differ_between_ranks(comm):
    every = parts(comm, (4, 4))
    x = own(comm, every).copy("CF"[comm.rank % 2])
    out = x.copy("FC"[comm.rank % 2])
    assert_array_equal(comm.all_reduce(x, out=out), every.sum(axis=0))
    assert_array_equal(comm.all_gather(x), every)
    comm.broadcast(x)
    assert_array_equal(x, every[0])


def check_mistakes(comm):
    every = parts(comm, (comm.size + 1,))
    x = own(comm, every)
    other_type, elsewhere = x.view("int32"), ga.asarray(x, context=ga.Context(x.context.device))
    for error, words, call in [
        (TypeError, "must be a gpuarray.Array, got ndarray", lambda: comm.all_reduce(every)),
        (TypeError, "float32.*got int32", lambda: comm.all_reduce(x, out=other_type)),
        (ValueError, "must have shape", lambda: comm.all_gather(x, out=x)),
        (ValueError, "equal parts", lambda: comm.reduce_scatter(x)),
        (ValueError, "'sum'.*got 'mean'", lambda: comm.all_reduce(x, "mean")),
        (ValueError, "out of range", lambda: comm.broadcast(x, root=comm.size)),
        (ValueError, "out of range", lambda: comm.reduce(x, root=1 << 32)),
        (ValueError, "context", lambda: comm.all_reduce(elsewhere)),
        (ValueError, "disagree.*shape", lambda: comm.all_reduce(x[comm.rank :])),
        (ValueError, "disagree.*int", lambda: comm.all_reduce(other_type if comm.rank else x)),
    ]:
        with pytest.raises(error, match=words):
            call()
    assert_array_equal(comm.all_reduce(x), every.sum(axis=0))


def check_groups_from_mpi4py(world):
    backwards = ga.Communicator(MPI.COMM_WORLD.Split(0, -world.rank), engine="mpi")
    assert (backwards.rank, backwards.size) == (world.size - 1 - world.rank, world.size)
    x = ga.asarray(world.rank, context=backwards.context)
    assert backwards.all_gather(x).numpy().tolist() == list(range(world.size))[::-1]
    backwards.close()
    with pytest.raises(ValueError, match="closed"):
        backwards.all_gather(x)
    assert ga.Communicator(MPI.COMM_SELF, engine="mpi").size == 1
    with pytest.raises(ValueError, match="MPI_COMM_NULL"):
        ga.Communicator(MPI.COMM_NULL)
    with pytest.raises(TypeError, match="mpi4py communicator"):
        ga.Communicator(MPI.COMM_WORLD.Get_group())


def main():
    engine = os.environ["ENGINE"]
    comm = ga.Communicator(MPI.COMM_WORLD, engine=engine)
    assert (comm.rank, comm.size) == (MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size)
    assert (comm.engine, comm.context.device) == (engine, ga.find_device())
    for name, check in globals().items():
        if name.startswith("check_"):
            check(comm)
    print(f"rank {comm.rank} passed")


if __name__ == "__main__":
    main()
