"""Programs of several sources, and kernels that launch kernels. Only launches need a GPU."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga
from gpuarray.cli import main

MAIN = """
extern __constant__ float offset;
__device__ float triple(float x);
extern "C" __global__ void apply(int n, float *data) {
  if (threadIdx.x < n) data[threadIdx.x] = triple(data[threadIdx.x]) + offset;
}
"""
HELPER = """
__constant__ float offset = 1;
__device__ int calls;
__device__ float triple(float x) { atomicAdd(&calls, 1); return 3 * x; }
extern "C" __global__ void clear(short *flags) { flags[threadIdx.x] = 0; }
template <class T> __global__ void fill(T *out, T value) { out[threadIdx.x] = value; }
"""
NESTED = """
__global__ void child(int *out, int value) { out[threadIdx.x] = value; }
__global__ void total(int *out) { for (int i = 0; i < 32; ++i) out[32] += out[i]; }
__global__ void parent(int *out) {
  child<<<1, 8>>>(out + 8 * threadIdx.x, threadIdx.x + 1);
  __syncthreads();
  if (threadIdx.x == 0) total<<<1, 1, 0, cudaStreamTailLaunch>>>(out);
}
"""
HOST = "#include <vector>\nint main() { std::vector<int> v; parent<<<1, 4>>>(v.data()); }\n"


def built(source, link=(), *options, target="sm_90", **keywords):
    program = ga.Program(source, options, link=link, target=target, **keywords)
    program.wait()
    return program


def log_of(source, link=()):
    with pytest.raises(ga.CompileError) as caught:
        built(source, link)
    return caught.value.log


def saved(program, folder):
    program.save(folder / "saved")
    return (folder / "saved").read_bytes()


def identity_of(program, folder):
    """The body's second text, which follows a header of 56 bytes and the key."""
    return saved(program, folder)[104:136]


@pytest.mark.parametrize("debug", [False, True])
def test_kernels_of_every_source_have_their_signatures(debug):
    program = built(MAIN, {"helper.cu": HELPER}, instances=["fill<double>"], debug=debug)
    assert list(map(str, program.signatures.values())) == [
        "apply(int n, float *data)",
        "clear(short *flags)",
        "fill<double>(double *out, double value)",
    ]
    assert program.signatures["apply"].attributes["registers"] > 0
    assert program.log == ""


@pytest.mark.parametrize("how", ["optimised", "debug", "saved", "saved PTX"])
def test_a_linked_program_runs_and_shares_its_variables(cuda, how, tmp_path):
    where = {"target": "compute_75"} if "PTX" in how else {"context": cuda}
    program = ga.Program(MAIN, link={"helper.cu": HELPER}, debug=how == "debug", **where)
    if "saved" in how:
        program.save(tmp_path / "saved")
        program = ga.Program.load(tmp_path / "saved", context=cuda)
    data = ga.asarray(np.arange(8, dtype="f4"), context=cuda)
    program.variable("offset", "f4")[:] = 10
    program["apply"](8, data, grid=1, block=32)
    assert_array_equal(data.numpy(), 3 * np.arange(8) + 10)
    assert program.variable("calls", "i4").numpy()[0] == 8


def test_a_later_instance_comes_from_the_source_that_defines_it(cuda):
    declared = "template <class T> __global__ void one(T *out);"
    defined = "template <class T> __global__ void one(T *out) { *out = 1; }"
    out = ga.zeros(1, "f8", context=cuda)
    ga.Program(declared, link={"b.cu": defined}, context=cuda)["one<double>"](out, grid=1, block=1)
    assert out.numpy()[0] == 1


STATICS = """
static __device__ int value = {0};
static __global__ void own(int *out) {{ *out = value++; }}
__global__ void read{0}(int *out) {{ *out = value; }}
"""


def test_static_names_stay_apart(cuda):
    program = ga.Program(STATICS.format(1), link={"b.cu": STATICS.format(2)}, context=cuda)
    out = ga.zeros(1, "i4", context=cuda)
    for number in 1, 2:
        program[f"read{number}"](out, grid=1, block=1)
        assert out.numpy()[0] == number
    with pytest.raises(ValueError, match='several variables "value"'):
        program.variable("value", "i4")
    with pytest.raises(ValueError, match="own is overloaded"):
        program["own"]


def test_a_static_kernel_and_variable_of_one_source_are_found(cuda):
    program = ga.Program("", link={"b.cu": STATICS.format(5)}, context=cuda)
    out = ga.zeros(1, "i4", context=cuda)
    program["own"](out, grid=1, block=1)
    assert (out.numpy()[0], program.variable("value", "i4").numpy()[0]) == (5, 6)


def test_a_call_across_sources_is_inlined_under_the_programs_options(tmp_path):
    caller = "__device__ float f(float); __global__ void k(float *x) { *x = f(*x) * x[1] + x[2]; }"
    link = {"f.cu": "__device__ float f(float x) { return x / (x + 1); }"}
    plain, exact, fast = (
        saved(built(caller, link, *options, target="compute_90"), tmp_path)
        for options in ([], ["--fmad=false"], ["--use_fast_math"])
    )
    assert b"call" not in plain and b"fma.rn.f32" in plain and b"div.rn.f32" in plain
    assert b"fma." not in exact and b"mul.rn.f32" in exact
    assert b"div.approx.ftz" in fast


def test_what_is_unresolved_is_named_with_the_source_that_uses_it():
    log = log_of("__device__ float triple(double x) { return 3 * x; }", {"user.cu": MAIN})
    assert "user.cu: error: 'triple(float)' is defined in none" in log
    assert "user.cu: error: 'offset' is defined in none" in log
    assert re.search(r"'triple\(float\)'.*link the source", log_of(MAIN), re.DOTALL)


def test_sources_that_disagree_are_refused():
    wider = HELPER.replace("float triple", "double triple")
    log = log_of(MAIN, {"b.cu": wider})
    assert "'triple(float)' is declared with other types than it has in b.cu" in log
    assert "offset" in log_of(MAIN, {"b.cu": HELPER.replace("float offset", "double offset")})
    launch = 'extern "C" __global__ void clear(char); __global__ void k() { clear<<<1, 1>>>(0); }'
    assert "'clear' is declared with other types" in log_of(launch, {"b.cu": HELPER})
    twice = "__device__ float triple(float x) { return x; }"
    assert "'triple(float)'" in log_of(MAIN, {"b.cu": HELPER, "c.cu": twice})


def test_an_error_in_a_linked_source_has_its_place():
    assert "b.cu:2: error" in log_of(MAIN, {"b.cu": "\n__device__ int f() { return what; }"})


def test_all_sources_see_the_same_macros_when_one_has_host_code():
    plain = "#ifndef __NVCC__\n#error another layout\n#endif\n" + HELPER
    assert "apply" in built(MAIN + "#include <vector>\nint main() {}", {"b.cu": plain}).signatures


def test_the_cache_and_the_tuning_identity_follow_linked_files(tmp_path):
    helper, header = tmp_path / "a hélper.cu", tmp_path / "factor.h"
    helper.write_bytes(b'\xef\xbb\xbf#include "factor.h"\r\n' + HELPER.replace("3", "F").encode())

    def build(text):
        header.write_text(text)
        before = ga.cache_info().compiles
        program = built(MAIN + f"// {tmp_path}", [helper])
        return identity_of(program, tmp_path), ga.cache_info().compiles - before

    first, _ = build("#define F 3")
    assert build("#define F 3") == (first, 0)
    assert build("#define F 3 // Three.") == (first, 1)
    assert build("#define F 4")[0] != first


def test_a_missing_file_and_a_single_name_are_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.cu"):
        built(MAIN, [tmp_path / "absent.cu"])
    with pytest.raises(TypeError, match="link must be a list"):
        built(MAIN, "helper.cu")


def test_the_command_links(tmp_path, capsys):
    (tmp_path / "a.cu").write_text("#include <cluda.h>" + MAIN)
    (tmp_path / "b.cu").write_text(HELPER)
    files = [str(tmp_path / "a.cu"), "--link", str(tmp_path / "b.cu")]
    assert main(["check", *files, "--arch", "sm_90"]) == 0
    assert "clear(short *flags)" in capsys.readouterr().out


def test_opencl_refuses_to_link(context):
    if context.device.backend != "opencl":
        pytest.skip("CUDA links")
    with pytest.raises(ga.DeviceError, match="opencl backend cannot link"):
        ga.Program("", link={"b.cl": ""}, context=context).wait()


@pytest.mark.parametrize("host", ["", HOST], ids=["alone", "whole file"])
def test_a_kernel_that_launches_builds_with_no_option(host):
    program = built(NESTED + host)
    assert list(program) == ["child", "parent", "total"]
    assert program.log == ""


@pytest.mark.parametrize("form", ["alone", "whole file", "debug", "linked"])
def test_a_kernel_launches_others(cuda, form):
    source, link = NESTED + HOST * (form == "whole file"), {}
    if form == "linked":
        link["child.cu"] = NESTED.splitlines()[1]
        source = source.replace(" { out[threadIdx.x] = value; }", ";")
    out = ga.zeros(33, "i4", context=cuda)
    program = ga.Program(source, link=link, context=cuda, debug=form == "debug")
    program["parent"](out, grid=1, block=4)
    assert_array_equal(out.numpy(), [*np.repeat([1, 2, 3, 4], 8), 80])


def test_a_later_instance_launches_itself(cuda):
    source = """template <int N> __global__ void count(int *out, int depth) {
      atomicAdd(out, 1);
      if (depth) count<N><<<1, N>>>(out, depth - 1);
    }"""
    out = ga.zeros(1, "i4", context=cuda)
    ga.Program(source, context=cuda)["count<3>"](out, 2, grid=1, block=1)
    assert out.numpy()[0] == 1 + 3 + 9


def test_the_option_for_relocatable_code_links_where_it_must():
    assert "parent" in built(NESTED, (), "-rdc=true").signatures
    with pytest.raises(ga.CompileError, match=r"'triple\(float\)' is defined in none"):
        built(MAIN, (), "-rdc=true")


def test_launching_from_a_kernel_is_refused_as_ptx():
    with pytest.raises(ga.DeviceError, match="cannot be kept as PTX"):
        built(NESTED, target="compute_90")


def test_without_nvjitlink_the_error_names_its_package_and_plain_sources_build():
    built(NESTED)  # What one linker made is not taken for another's.
    script = f"""
import gpuarray as ga
print(*ga.Program("__global__ void plain() {{}}", ["-rdc=true"], target="sm_90"))
ga.Program({NESTED!r}, target="sm_90").wait()
"""
    environment = {**os.environ, "GPUARRAY_NVJITLINK": "off"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert done.stdout == "plain\n"
    assert re.search("UnavailableError.*pip install nvidia-nvjitlink", done.stderr)
