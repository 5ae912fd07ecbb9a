"""Checked mode on unusual code: right kernels keep their results, and wrong ones are reported."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga

START = """#include <cuda_fp16.h>
#define KERNEL(name) extern "C" __global__ void name(float *out, const float *in, int *at, int n)
#define T threadIdx.x
#define I (int)(blockIdx.x * blockDim.x + T)
__device__ float value_or_0(const float &value, bool is_there) { return is_there ? value : 0.f; }
"""

# They run in 4 blocks of 256 threads. The arrays have n = 1000 elements, and at[i] is i + 1.
RIGHT = {
    "one_based": "const float *p = in - 1; if (I < n) out[I] = p[I + 1];",
    "by_difference": "long long d = (long long)out - (long long)in;"
    "if (I < n) *(float *)((char *)in + d + 4 * I) = in[I];",
    "index_by_difference": "if (I == 0) for (auto *p = in + n; p-- != in;) out[p - in] = *p;",
    "tagged": "size_t a = (size_t)in | I % 2;if (I < n) out[I] = ((float *)(a & ~3ul))[I] + a % 2;",
    "rounded_up": "char odd[3] = {1, 2, 3}, raw[80];"
    "auto *p = (float4 *)(raw + (-(size_t)raw & 15));"
    "for (int k = 0; k < 4; k++) p[k] = make_float4(T, k, 2, 3);"
    "if (I < n) out[I] = p[I % 4].y + odd[I % 3];",
    "unused_reference": "if (I < n) out[I] = value_or_0(in[I + 1], I + 1 < n);",
    "read_by_its_writer": "__shared__ float s; if (T == 7) s = in[I];"
    "float v = T == 7 ? s : 0.f; if (I < n) out[I] = v;",
    "set_by_exchange": "__shared__ int s; if (T == 0) atomicExch(&s, 0); __syncthreads();"
    "atomicAdd(&s, 1); __syncthreads(); if (I < n) at[I] = s;",
    "math": "if (I < n) out[I] = sinf(in[I]) + expf(in[I]) * logf(in[I]) + pow(in[I] + 1., 1.7);",
    "fused_difference": "if (I < n - 2) { float p = in[I] * in[I + 1]; at[I] = 0;"
    "out[I] = in[I + 2] - p; }",
    "until_all_agree": "int k = T; while (__syncthreads_or(at[k] < 300)) k++;"
    "if (I < n) out[I] = k;",
}

WRONG = {
    "far_as_integer": (
        "if (I == 0) *(float *)((size_t)out + 4 * (n + 280ul)) = 1;",
        "wrote element 1280 of `out`",
    ),
    "null_on_one_path": (
        "float *p = nullptr; if (n < 5) { p = out; at[0] = 1; } if (I == 0) *p = 1;",
        "wrote 4 bytes at address 0x0",
    ),
    "swap_across_the_end": (
        "if (I == 0) atomicCAS((int *)((size_t)at + 4 * n - 2), 0, 1);",
        "atomically changed .* 1000 of `at`",
    ),
    "search_with_barriers": (
        "__shared__ int v; int k = 990;"
        "do { __syncthreads(); if (T == 0) v = at[k]; k++; __syncthreads(); } while (v != -7);",
        "read element 1000 of `at`",
    ),
    "search_with_a_switch": (
        "if (I == 0) for (int k = 0;; k++) switch (at[k]) {"
        "case -1: out[0] = 1; return; case -2: out[1] = 2; return; case -5: out[3] = k; return; }",
        "read element 1000 of `at`",
    ),
    "search_in_a_branch": (
        "if (I == 0) for (int k = 0;; k++) if (at[k] > 0) { out[k] = 1; if (k == 2 * n) break; }",
        "read element 1000 of `at`",
    ),
    "search_by_a_warp": (
        "int k = 990; while (!__any_sync(~0u, at[k] == -7)) k++; out[0] = k;",
        "read element 1000 of `at`",
    ),
}


def source_of(bodies):
    return START + "".join(f"KERNEL({name}) {{ {body} }}\n" for name, body in bodies.items())


@pytest.fixture(scope="module")
def checked(device):
    bodies = RIGHT | {name: body for name, (body, _) in WRONG.items()}
    return ga.Program(source_of(bodies), context=ga.Context(device, check=True))


@pytest.fixture(scope="module")
def plain(context):
    return ga.Program(source_of(RIGHT), context=context)


def results(program, name):
    values = np.random.default_rng(0).random(1000, "f4") + 0.1
    arrays = np.zeros(1000, "f4"), values, np.arange(1, 1001, dtype="i4")
    program[name](*arrays, 1000, grid=4, block=256)
    return arrays


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_kernel_gives_the_same_bits(checked, plain, name):
    assert_array_equal(results(checked, name), results(plain, name))


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_kernel_is_reported(checked, name):
    with pytest.raises(ga.KernelError, match=WRONG[name][1]):
        results(checked, name)


def test_an_atomic_on_a_half_is_checked_against_that_half(checked):
    source = """#include <cuda_fp16.h>
    __global__ void add(__half *x, int i) { atomicAdd(x + i, __float2half(1)); }"""
    add, x = ga.Kernel(source, "add", context=checked.context), np.zeros(3, "f2")
    add(x, 2, grid=1, block=4)
    assert x[2] == 4
    with pytest.raises(ga.KernelError, match="element 3 of `x`, which has 3,"):
        add(x, 3, grid=1, block=1)


@pytest.mark.parametrize("ending", ["", "del x, kernel, context", "import os; os.kept = x"])
def test_a_mistake_that_nothing_waits_for_is_printed(device, python, ending):
    code = f"""if True:
        import gpuarray as ga
        context = ga.Context({device.id!r}, check=True)
        kernel = ga.Kernel("__global__ void k(int *x) {{ x[3] = 1; }}", "k", context=context)
        x = ga.empty(3, "int32", context=context)
        kernel(x, grid=1, block=1)
        {ending}"""
    assert python("-c", code).stderr.count("gpuarray: <source>:1: k wrote element 3 of `x`") == 1


def test_a_graph_reports_an_assertion_of_a_kernel_without_checks(context):
    if context.device.backend == "cuda":
        pytest.skip("without checks, a failed assertion ends a CUDA context")
    kernel = ga.Kernel("__global__ void k(int *x) { assert(++*x < 2); }", "k", context=context)
    x = ga.zeros(1, "int32", context=context)
    with ga.Graph(context=context) as graph:
        kernel(x, grid=1, block=1)
    graph.launch()
    assert x.item() == 1
    graph.launch()
    with pytest.raises(ga.KernelError, match="x < 2"):
        context.synchronize()
