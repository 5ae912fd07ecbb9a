"""On cpu0, checked mode also finds races, and reads of shared memory that nothing wrote."""

import re

import numpy as np
import pytest

import gpuarray as ga

START = """#define KERNEL(name) __global__ void name(int *out, const int *in)
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + T)
"""

# Each kernel's report, in which {1} is its first line.
WRONG = {
    "no_barrier": (
        "__shared__ int s[64]; s[T] = 0; __syncthreads();\ns[T] = in[I];\nout[I] = s[63 - T];",
        r":{2}: .* wrote element \d+ of `s` .* read it at <source>:{3}, with nothing to order",
    ),
    "no_second_barrier": (
        "__shared__ int s[64]; s[T] = in[I]; __syncthreads();\nint v = s[63 - T];\ns[T] = v + 1;",
        r":{2}: .* read element \d+ of `s` .* wrote it at <source>:{3},",
    ),
    "no_syncwarp": (
        "extern __shared__ int d[]; d[T] = 0; __syncthreads();\nd[T] = in[I];\nout[I] = d[T ^ 1];",
        r":{2}: .* wrote element 1 of the dynamic .* thread \(1, 0, 0\) .* thread \(0, 0, 0\)",
    ),
    "syncwarp_between_warps": (
        "__shared__ int s[64]; s[T] = 0; __syncthreads();\n"
        "s[T] = in[I]; __syncwarp();\nout[I] = s[T ^ 32];",
        r":({2}|{3}): .* element \d+ of `s` .* it at <source>:(?!\1)({2}|{3}),",
    ),
    "sum_without_atomics": (
        "out[blockIdx.x] += in[I];",
        r":{1}: .* read element [01] of `out` in thread \(1, 0, 0\) .* wrote it at <source>:{1},",
    ),
    "between_blocks": (
        "out[T] = I;\n__syncthreads();",
        r"wrote element \d+ of `out` .* block \((\d), 0, 0\), and .* block \((?!\1)\d, 0, 0\)",
    ),
    "cleared_while_counted": (
        "if (I == 0) *out = 0;\natomicAdd(out, 1);",
        r"atomically changed .*nothing to order",
    ),
    "half_written": (
        "__shared__ int s[64]; if (T < 40) s[T] = 1; __syncthreads();\nout[I] = s[T];",
        r":{2}: .* read element 40 of `s`, which nothing has written, in thread \(40, 0, 0\)",
    ),
    "written_by_another_block": (
        "__shared__ int s; if (I == 0) s = 1; __syncthreads();\nout[I] = s;",
        r":{2}: .* `s`, which nothing has written, in thread \(0, 0, 0\) of block \(1, 0, 0\)",
    ),
    "never_cleared": (
        "__shared__ int s; atomicAdd(&s, 1); __syncthreads(); out[I] = s;",
        r":{1}: .* `s`, which nothing has written",
    ),
    "beside_a_fence": (
        "__shared__ int s[64]; s[T] = 0; __syncthreads();\n"
        "s[T] = in[I]; __threadfence();\nout[I] = s[T ^ 32];",
        r":({2}|{3}): .* element \d+ of `s` .* it at <source>:(?!\1)({2}|{3}),",
    ),
    "cause_before_effect": (
        "__shared__ int s[64]; s[T + 1] = 1; __syncthreads();\nout[I] = s[T];",
        r":{1}: .* wrote element 64 of `s`, which has 64,",
    ),
}

RIGHT = {
    "tree": "__shared__ int s[64]; s[T] = in[I];\n"
    "for (int n = 32; n; n /= 2) { __syncthreads(); if (T < n) s[T] += s[T + n]; }\n"
    "if (T == 0) atomicAdd(out, s[0]);",
    "syncwarp": "__shared__ int s[64]; s[T] = in[I]; __syncwarp(); out[I] = s[T ^ 1];",
    "same_value": "__shared__ int s; s = 5; out[0] = 1; out[1] = s;",
    "neighbouring_bytes": "((char *)out)[I] = T;",
    "peek_before_atomic": "if (in[I] > *out) atomicMax(out, in[I]);",
    "padding": "struct P { char c; int i; }; __shared__ P s[64]; s[T].c = 1; s[T].i = 2;\n"
    "((P *)out)[I] = s[T];",
    "last_block": "__shared__ bool last; out[1 + I] = 1; __threadfence(); __syncthreads();\n"
    "if (T == 0) last = atomicAdd(out, 1) == gridDim.x - 1;\n"
    "__syncthreads(); if (last) out[200 + T] = out[1 + T] + out[65 + T];",
    "fence_in_a_warp": "__shared__ int s[64]; s[T] = in[I]; __threadfence_block();\n"
    "out[I] = s[T ^ 1];",
    "last_warp": "__shared__ int s[2], done; if (T == 0) done = 0; __syncthreads();\n"
    "if (T % 32) return; s[T / 32] = T; __threadfence_block();\n"
    "if (atomicAdd(&done, 1) == 1) out[blockIdx.x] = s[0] + s[1];",
    "shift": "if (I > 0) out[I] = in[I - 1];",
}

BODIES = {name: body for name, (body, _) in WRONG.items()} | RIGHT
SOURCE = START + "".join(f"KERNEL({name}) {{ {body} }}\n" for name, body in BODIES.items())


@pytest.fixture(scope="module")
def run():
    context = ga.Context("cpu0", check=True)
    program = ga.Program(SOURCE, context=context)

    def launch(name, is_in_place=False):
        out, values = (ga.asarray(np.arange(1, 301, dtype="i4"), context=context) for _ in "ab")
        program[name](out, out if is_in_place else values, grid=2, block=64, shared=256)
        context.synchronize()

    return launch


@pytest.mark.parametrize("name", WRONG)
def test_is_reported_with_its_lines_and_threads(run, name):
    before = SOURCE[: SOURCE.index(f"KERNEL({name})")].count("\n")
    with pytest.raises(ga.KernelError) as caught:
        run(name)
    assert re.search(WRONG[name][1].format(*range(before, before + 4)), str(caught.value))


@pytest.mark.parametrize("name", RIGHT)
def test_is_not_reported(run, name):
    for _ in range(2):
        run(name)


def test_two_arguments_may_be_one_array(run):
    with pytest.raises(ga.KernelError, match="nothing to order"):
        run("shift", is_in_place=True)
