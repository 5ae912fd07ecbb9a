"""Tuning leaves all of the user's memory as it was, and nothing wins with another output."""

import ctypes
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga
from gpuarray._interop import dlpack
from small_kernels import kernel_of

ONE = {"grid": 1, "block": 64, "store": False}


def statuses(tuning):
    return [trial.status for trial in tuning.trials]


def test_an_output_with_many_elements_for_each_block_is_not_overrun(context):
    n = 6000
    count = kernel_of(context, "@int *bins", "bins[GID_0 * 256 + LID_0 % 256] = 1;")
    grid, block = count.schedule(n)
    whole = ga.zeros(1 << 16, "int32", context=context)
    tuning = count.tune(whole[: grid[0] * 256], n=n, store=False)
    assert_array_equal(whole.numpy(), 0)
    assert (tuning.best.grid, tuning.best.block) == (grid, block)

    tuning = count.tune(np.zeros(grid[0] * 256, "int32"), n=n, store=False)
    smaller = [trial for trial in tuning.trials if trial.block < block]
    assert len(smaller) == 1 and re.search("next to bins|of `bins`", smaller[0].message)


@pytest.mark.parametrize("room", [1, 1000])
def test_flags_for_each_block_get_no_more_blocks_though_all_are_zero(context, room):
    """A later launch may have room for the scheduler's blocks alone, whatever this one has."""
    body = "if (i < 6000) y[i] = 1; if (LID_0 == 0) flags[GID_0] = 0;"
    put = kernel_of(context, "@float *y, @int *flags", body, ROOM=room)
    grid, _ = put.schedule(6000)
    y, flags = np.zeros(6000, "float32"), np.zeros(grid[0] * room, "int32")
    assert max(trial.grid for trial in put.tune(y, flags, n=6000, store=False).trials) == grid


def test_a_variant_that_writes_past_the_end_is_wrong(context):
    body = "y[i] = 1; if (i == 0) y[LAST] = 1;"
    fill = kernel_of(context, "@float *y", body, LAST=63)
    tuning = fill.tune(np.zeros(64, "float32"), defines={"LAST": [64, 0]}, **ONE)
    assert statuses(tuning) == ["timed", "wrong", "timed"]
    assert "out of bounds, next to y" in tuning.trials[1].message
    with pytest.raises(ValueError, match="untuned launch writes out of bounds, next to y"):
        fill.tune(np.zeros(60, "float32"), **ONE)


@pytest.mark.parametrize(("step", "most"), [(16.0, 8.0), (1e9, 1.5e9)])
def test_a_sum_does_not_grow_from_one_launch_to_the_next(context, capfd, step, most):
    body = 'if (*y > most) printf("grown\\n"); *y += step;'
    add = kernel_of(context, "@float *y, float step, float most", body)

    def has_grown():
        y.numpy()
        ctypes.CDLL(None).fflush(None)
        return "grown" in capfd.readouterr().out

    y = ga.zeros(1, "float32", context=context)
    for _ in range(5):  # Only a launch that is seen to be short is repeated.
        add.tune(y, step, most, grid=1, block=1)
    assert not has_grown()
    for _ in range(3):
        add(y, step, most, grid=1, block=1)
    assert has_grown()


def test_memory_behind_a_pointer_to_const_is_left_alone_and_compared(context):
    body = "y[i] = 1; ((GLOBAL_MEM int *)also)[i] += STEP;"
    put = kernel_of(context, "@float *y, @const int *also", body, STEP=1)
    also = ga.zeros(64, "int32", context=context)
    tuning = put.tune(np.zeros(64, "float32"), also, defines={"STEP": [2]}, **ONE)
    assert_array_equal(also.numpy(), 0)
    assert "in also, element 0" in tuning.trials[1].message


def test_integers_that_may_hold_the_answer_are_refused(context):
    body = "y[i] = 1; if (i < 64 / PART) keys[i] = 7;"
    put = kernel_of(context, "@float *y, @int *keys", body, PART=1)
    y, request = np.zeros(64, "float32"), {"defines": {"PART": [8]}, **ONE}
    with pytest.raises(ValueError, match=r"may write keys .* declare it const.* clear it"):
        put.tune(y, np.full(64, 7, "int32"), **request)
    assert statuses(put.tune(y, np.zeros(64, "int32"), **request)) == ["timed", "wrong"]


def test_a_zero_that_is_not_written_is_found_in_an_output_of_zeros(context):
    body = "if (i > 0 && i < 60) y[i] = 1; else if (i == 0 && EDGE) y[i] = 0;"
    put = kernel_of(context, "@float *y", body, EDGE=1)
    tuning = put.tune(np.zeros(64, "float32"), defines={"EDGE": [0, 2]}, **ONE)
    assert statuses(tuning) == ["timed", "wrong", "timed"]
    assert "in y, number 0" in tuning.trials[1].message


def test_arguments_that_share_memory_share_it_in_a_trial(context):
    """The variant is right only if x is y, and if the view has its neighbours."""
    body = "y[i] = 5; y[i] = READS ? x[i] + x[i - 1024] : 8;"
    put = kernel_of(context, "@const float *x, @float *y", body, READS=0)
    whole = ga.asarray(np.repeat(np.float32([3, 0]), 1024), context=context)
    tuning = put.tune(whole[1024:], whole[1024:], defines={"READS": [1]}, **ONE)
    assert statuses(tuning) == ["timed", "timed"]
    assert_array_equal(whole.numpy(), np.repeat([3, 0], 1024))


def test_a_small_shared_array_gets_no_larger_block(context):
    body = """LOCAL_MEM int warps[8];
      if (LID_0 % 32 == 0) warps[LID_0 / 32 % 8] = 1;
      local_barrier();
      if (i < 6000) y[i] = warps[LID_0 / 32 % 8];"""
    spread = kernel_of(context, "@float *y", body)
    if not spread.attributes.get("shared_bytes"):
        pytest.skip("the driver does not count shared memory")
    tuning = spread.tune(np.zeros(6000, "float32"), n=6000, store=False)
    assert max(trial.block for trial in tuning.trials) == tuning.baseline.block


def cuda_kernel(cuda, source):
    return ga.Kernel(source.replace("KERNEL", 'extern "C" __global__'), "f", context=cuda)


@pytest.mark.parametrize(
    "source",
    [
        "KERNEL void f(float *y, const unsigned long long *at) { *y = 1; *(int *)*at += 1; }",
        "struct S { int *p; }; KERNEL void f(float *y, S s) { *y = 1; *s.p += 1; }",
        "KERNEL void f(float *y, unsigned long long at) { *y = 1; *(int *)at += 1; }",
    ],
    ids=["in a buffer", "in a struct", "as an integer"],
)
def test_a_kernel_that_follows_an_address_is_refused(cuda_language, source):
    hidden = ga.zeros(1, "int32", context=cuda_language)
    capsule = hidden.__dlpack__()
    address = np.array([dlpack.tensor_of(capsule).data], "uint64")
    value = address.view([("p", "uint64")])[0] if "struct" in source else address[0]
    with pytest.raises(ValueError, match="may follow an address"):
        cuda_kernel(cuda_language, source).tune(
            np.zeros(1, "float32"), address if "*at" in source else value, grid=1, block=1
        )
    assert hidden.numpy()[0] == 0


def test_wide_indices_and_plain_structs_are_no_addresses(cuda_language):
    source = """struct S { double scale; };
    KERNEL void f(float *y, const long long *at, S s) { y[at[threadIdx.x]] = s.scale; }"""
    scale = np.ones(1, [("scale", "float64")])[0]
    tuning = cuda_kernel(cuda_language, source).tune(
        np.zeros(64, "float32"), np.arange(64), scale, **ONE
    )
    assert statuses(tuning) == ["timed"]


def test_integers_that_are_only_read_need_no_const(cuda_language):
    source = """KERNEL void f(float *y, int *at) {
      y[at[threadIdx.x]] = 1;
    #if CLEARS
      at[threadIdx.x] = 0;
    #endif
    }""".replace("KERNEL", 'extern "C" __global__')
    scatter = ga.Kernel(source, "f", context=cuda_language, defines={"CLEARS": 0})
    arguments = np.zeros(6000, "float32"), np.arange(6000, dtype="int32")
    assert len(scatter.tune(*arguments, n=6000, store=False).trials) > 1
    with pytest.raises(ValueError, match="may write at"):
        scatter.tune(*arguments, defines={"CLEARS": [1]}, **ONE)


def test_a_static_of_a_function_is_put_back(cuda_language):
    count = cuda_kernel(cuda_language, "KERNEL void f(int *y) { static int calls; *y = ++calls; }")
    y = np.zeros(1, "int32")
    count.tune(y, grid=1, block=1)
    count(y, grid=1, block=1)
    assert y[0] == 1


def test_a_variable_that_may_be_sized_by_the_shape_is_not_overrun(cuda_language):
    source = """__device__ int marks[64];
    KERNEL void f() { if (threadIdx.x == 0) marks[blockIdx.x] = 1; }"""
    tuning = cuda_kernel(cuda_language, source).tune(n=6000, store=False)
    assert max(trial.grid for trial in tuning.trials) == tuning.baseline.grid


def test_variables_of_opencl_are_refused_and_its_constants_are_not(context):
    if not context.device.id.startswith("opencl"):
        pytest.skip("the source is OpenCL C")
    source = "constant int table[2] = {1, 2}; kernel void f(global int *y) { *y = table[*y]; }"
    y = np.zeros(1, "int32")
    assert ga.Kernel(source, "f", context=context).tune(y, grid=1, block=1).best.seconds > 0
    source = "global int calls = 0; kernel void f(global int *y) { *y = ++calls; }"
    try:
        count = ga.Kernel(source, "f", context=context, options=["-cl-std=CL3.0"])
    except ga.CompileError:
        pytest.skip("this OpenCL C has no such variables")
    with pytest.raises(ValueError, match="has variables"):
        count.tune(y, grid=1, block=1)
