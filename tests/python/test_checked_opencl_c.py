"""Checked mode on plain OpenCL C, which Clang reads and the driver then compiles with checks."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga

SOURCE = """__constant int STEPS[3] = {1, 2, 3};
typedef struct { float scale; int count; } Job;
kernel void loads(global float *out, global const float *in, int i) {
  prefetch(in, 64), out[0] = vload4(i, in).w;
}
kernel void stores(global float *out, global const float *in, int i) {
  vstore_half2((float2)in[0], 2 * i + 3, (global half *)out);
}
kernel void counts(global float *out, global const float *in, int i) {
  atomic_inc((global int *)out + 4 * i + 3);
}
kernel void looks_up(global float *out, constant float *in, int i) {
  out[0] = STEPS[i + 1] * in[0];
}
kernel void searches(global float *out, global const float *in, int i) {
  while (in[i] != 1) ++i;
  out[0] = i;
}
kernel void shares(global float *out, global const float *in, int i, local float *tile) {
  tile[i + 2] = in[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[0] = tile[i + 2];
}
kernel void calls(global float *out, global const float *in, int i) { loads(out, in, i); }
kernel __attribute__((reqd_work_group_size(2, 1, 1)))
void mixes(global float4 *out, float3 by, Job job, uchar8 bytes) {
  local uint seen[2];
  const size_t i = get_global_id(0);
  seen[i] = abs(job.count - 9) + mul_hi(0x80000000u, 4u);
  barrier(CLK_LOCAL_MEM_FENCE);
  const float4 value = (float4)(by.zyx * job.scale, seen[1 - i]) + convert_float4(bytes.hi);
  out[i] = select(value, clamp(value, 0.f, 5.f), value > (float4)(99, 99, 99, 0) * (float)i);
}
kernel void copies(global float *out, local float *tile) {
  event_t done = async_work_group_copy(out, tile, 4, 0);
  wait_group_events(1, &done);
}
kernel void agrees(global float *out, global const float *in, int i) {
  local float seen;
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) seen = in[i];
    i += 1 + get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (seen != 1);
  out[get_local_id(0)] = i;
}
"""
REPORTS = {
    "loads": ":4: loads read elements 8 to 11 of `in`, which has 8,",
    "stores": ":7: stores wrote element 7 of `out`, which has 7,",
    "counts": ":10: counts atomically changed element 11 of `out`, which has 7,",
    "looks_up": ":13: looks_up read element 3 of `STEPS`, which has 3,",
    "searches": ":16: searches read element 8 of `in`, which has 8,",
    "shares": ":20: shares wrote element 4 of `tile`, which has 4,",
    "calls": ":4: calls read elements 8 to 11 of `in`",
}


@pytest.fixture(scope="module")
def program(device):
    if device.backend != "opencl":
        pytest.skip("needs an OpenCL device")
    return ga.Program(SOURCE, context=ga.Context(device, check=True))


@pytest.mark.parametrize("name", REPORTS)
def test_an_access_is_checked(program, name):
    values, shape = np.array([1, 1, 0, 0, 0, 0, 0, 0], "f4"), {"grid": 1, "block": 1}
    shape["shared"] = 16 * (name == "shares")
    program[name](np.zeros(8, "f4"), values, 1, **shape)
    with pytest.raises(ga.KernelError, match=REPORTS[name]):
        program[name](np.zeros(7, "f4"), values, 2, **shape)


def test_a_loop_with_barriers_ends_after_a_mistake(program):
    out, values = np.zeros(64, "f4"), np.array([0, 0, 1, 0], "f4")
    program["agrees"](out, values, 0, grid=1, block=64)
    assert (out == 3).all()
    with pytest.raises(ga.KernelError, match="agrees read element 4 of `in`"):
        program["agrees"](out, values, 3, grid=1, block=64)


def test_vectors_structs_and_built_ins_keep_their_meaning(program, context):
    results = []
    for built in ga.Program(SOURCE, context=context), program:
        results.append(np.zeros((2, 4), "f4"))
        job = np.array((2, 4), "f4, i4")[()]
        built["mixes"](results[-1], (1, 2, 3), job, range(200, 208), n=2)
        assert built["mixes"].signature.required_block == (2, 1, 1)
    assert_array_equal(*results)
    assert results[0].all()


def test_what_cannot_be_checked_is_refused(program):
    with pytest.raises(ga.DeviceError, match=r"cannot be checked, as <source>:35 calls async_work"):
        program["copies"]


def test_a_mistake_in_the_source_is_the_drivers_to_report(program):
    with pytest.raises(ga.CompileError, match="absent"):
        ga.Kernel("kernel void k() { absent; }", "k", context=program.context)


def test_without_clang_the_error_names_the_package(program, python):
    code = "import gpuarray as ga; ga.Kernel('kernel void k(int n) {}', 'k')"
    device = program.context.device.id
    done = python("-c", code, GPUARRAY_DEVICE=device, GPUARRAY_CHECK=1, GPUARRAY_CLANG="/none")
    assert "install clang-16" in done.stderr
