"""What the front end takes, reports and refuses, seen through cpu0."""

import os
import pathlib
import shutil

import numpy as np
import pytest

import gpuarray as ga
from test_cuda_headers import LIGHT_HEADERS
from test_whole_files import APPLICATION, HOST_CODE, MAIN, NEEDED, holds

NEWEST_CLANG = pathlib.Path(
    os.environ.get(
        "TEST_NEWEST_CLANG", pathlib.Path(__file__).parents[2] / "build/llvm/bin/clang-22"
    )
)

TYPES = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace in {
enum class Mode : short { one };
struct Point { float x, y; };
template <class T, int N> struct Body { T ids[N]; Point at; float *next; Mode mode; half h; };
template <class T> __global__ void fill(T *out, const T *__restrict__ from, T value) {}
}
typedef struct { char c; double d; } Plain;
typedef const float *Input, Row[4];
__constant__ float weights[4];
__device__ int count = 3;
const int SIZES[2] = {1, 2};
extern "C" __global__ void numbers(bool a, char b, unsigned short c, size_t d, long long e,
                                   in::Mode f, half g, __nv_bfloat162 h, float3 i, uchar4 j) {}
__global__ void pointers(Input a, volatile int *b, void *c, float **d, Row *e, int &f,
                         const double2 *g) { *b = SIZES[f] + count + weights[f]; }
static __global__ void structs(in::Body<double, 3> a, const in::Point *b, Plain c) {}
"""

RUN = """import sys, numpy as np, gpuarray as ga
out = np.zeros(32, "f4")
program = ga.Program(sys.argv[1], context="cpu0", instances=["k<float>"])
program["k<float>"](out, np.array((2, 3), "f4, i4"), grid=1, block=32)
print(program.signatures["k<float>"], out[31])
"""
MIXED = """#include <algorithm>
#include <cooperative_groups.h>
#include <cuda_fp16.h>
struct Pair { float x; int n; };
template <class T> __global__ void __launch_bounds__(64) k(T *out, Pair pair) {
  auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
  out[threadIdx.x] = warp.shfl(float(half(pair.x)) * expf(threadIdx.x), 0) + std::max(pair.n, 1);
}"""


def built(source, *options, **keywords):
    program = ga.Program(source, options, context="cpu0", **keywords)
    program.wait()
    return program


def first_error(source, **keywords):
    with pytest.raises(ga.CompileError) as caught:
        built(source, **keywords)
    return next(line for line in caught.value.log.splitlines() if "error" in line)


def facts(signature):
    return str(signature), [
        (p.dtype, p.lanes, p.pointer, p.writeable, p._size, p._offset)
        + ((p._layout.size, p._layout._fields) if p._layout else ())
        for p in signature.parameters
    ]


def test_signatures_are_those_that_nvrtc_gives():
    instances = ["in::fill<unsigned>", "in::fill<in::Point>"]
    ours = built(TYPES, instances=instances).signatures
    theirs = ga.Program(TYPES, target="sm_90", instances=instances).signatures
    assert len(ours) == 5
    assert {name: facts(s) for name, s in ours.items()} == {
        name: facts(s) for name, s in theirs.items()
    }


def test_variables_keep_their_values():
    program = built(TYPES)
    program.variable("weights", "f4")[...] = np.arange(4, dtype="f4") * 10
    out, which = np.zeros(1, "i4"), np.ones(1, "i4")
    program["pointers"](None, out, None, None, None, which, None, n=1)
    assert out[0] == 2 + 3 + 10


def test_a_whole_file_gives_its_kernels_and_the_instances_that_it_launches():
    program = ga.Program.from_file(APPLICATION, context="cpu0")
    assert list(program) == ["grid::fill<int, 3>", "grid::fill<real, WIDTH>", "scale"]
    assert program.log == ""


@pytest.mark.parametrize("code", HOST_CODE.values(), ids=HOST_CODE)
def test_host_code_is_left_out(code):
    assert list(built(f"__global__ void a() {{}}\n{code}\n{MAIN}")) == ["a"]


@pytest.mark.parametrize(
    "name", sorted(NEEDED.keys() - {"the toolkit's template", "host overload"})
)
def test_what_a_kernel_needs_keeps_its_meaning(name):
    code, condition = NEEDED[name]
    assert list(built(code + holds(condition) + MAIN)) == ["k"]


@pytest.mark.parametrize("header", LIGHT_HEADERS)
def test_standard_header(header):
    assert list(built(f"#include <{header}>" + holds(LIGHT_HEADERS[header]))) == ["k"]


TAKEN = {
    "a built-in that a macro puts together": "#define F(a, b) a##b\nK { *p = F(sq, rtf)(*p); }",
    "a variable with a built-in's name": "K { int blockDim = 2, y1 = 3; *p = blockDim * y1; }",
    "alignas after __shared__": "K { __shared__ alignas(float4) float s[4]; *p = s[0]; }",
    "a barrier for the compiler": 'K { asm volatile("" ::: "memory"); }',
    "PTX that no kernel reaches": '__device__ void f() { asm("exit;"); }\nK {}',
    "Thrust in host code": "#include <thrust/sort.h>\nK {}\nint main() { thrust::sort(0, 0); }",
    "Thrust in a template that no kernel uses": (
        "#include <thrust/tuple.h>\n"
        "struct F { template <class T> __device__ int f(T t) { return thrust::get<0>(t); } };\nK {}"
    ),
    "a callback for cuFFT": (
        "#include <cufftXt.h>\n__device__ float f(void *, size_t, void *, void *) { return 1; }\n"
        "__device__ cufftCallbackLoadR load = f;\nK {}"
    ),
    "a guess at an instance that fails": (
        "template <int N> __global__ void t() { static_assert(N); }\nK {}\n"
        "#if 0\nvoid f() { t<0><<<1, 1>>>(); }\n#endif" + MAIN
    ),
}


@pytest.mark.parametrize("source", TAKEN.values(), ids=TAKEN)
def test_is_taken(source):
    assert list(built("#define K __global__ void k(float *p)\n" + source)) == ["k"]


def test_an_abstract_class():
    source = """struct Shape {
      __device__ Shape() { __threadfence(); }  // Else its table would be optimised away.
      __device__ virtual int sides() const = 0;
    };
    struct Three : Shape { __device__ int sides() const { return 3; } };
    struct Four : Shape { __device__ int sides() const { return 4; } };
    __global__ void make(Shape **s) { s[0] = new Three, s[1] = new Four; }
    __global__ void use(Shape **s, int *out) { out[threadIdx.x] = s[threadIdx.x]->sides(); }"""
    program, out = built(source), np.zeros(2, "i4")
    shapes = ga.zeros(2, "u8", context="cpu0")
    program["make"](shapes, grid=1, block=1)
    program["use"](shapes, out, grid=1, block=2)
    assert out.tolist() == [3, 4]


@pytest.mark.parametrize("check", [False, True])
def test_a_function_that_is_passed_on_by_pointer(device, check):
    source = """__device__ int twice(int x) { return 2 * x; }
    template <class F> __device__ int inner(F &f, int x) { return f(x); }
    __device__ int middle(int (*f)(int), int x) { return inner(f, x) + 1; }
    template <class F> __device__ int outer(F &f, int x) { return f(twice, x); }
    __global__ void k(int *p) { auto f = middle; *p = outer(f, *p); }"""
    out = np.full(1, 20, "i4")
    ga.Kernel(source, "k", context=ga.Context(device, check=check))(out, grid=1, block=1)
    assert out == 41


REFUSED = {
    "inline PTX": ("", 'asm("mov.u32 %0, %%laneid;" : "=r"(*p));'),
    "'tex2D<float, unsigned long long, int, int>' is unavailable: textures": (
        "",
        "*p = tex2D<float>(cudaTextureObject_t(1), 0, 0);",
    ),
    "tensor cores": (
        "#include <mma.h>",
        "nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sum;",
    ),
    "a whole grid": (
        "#include <cooperative_groups.h>",
        "cooperative_groups::sync(cooperative_groups::this_grid());",
    ),
    "cuRAND": ("#include <curand_kernel.h>", "curandState state;"),
    "f(int) is defined nowhere": ("__device__ int f(int);", "*p = f(1);"),
    "g() is defined nowhere": (
        "__device__ int g(); __device__ int (*table[1])() = {g};",
        "*p = table[*p]();",
    ),
    "launches another only on CUDA": ("__global__ void child() {}", "child<<<1, 1>>>();"),
    "CUDA's runtime only on CUDA": ("", "cudaMalloc((void **)p, 4);"),
    "Thrust runs": ("#include <thrust/tuple.h>", "thrust::tuple<int> one;"),
    "libcu++ has more": ("#include <cuda/pipeline>", "cuda::make_pipeline();"),
    "libcu++'s barriers": (
        "#include <cuda/barrier>",
        "__shared__ cuda::barrier<cuda::thread_scope_block> all;",
    ),
    "v is defined nowhere": ("extern __device__ int v;", "*p = v;"),
    "'host'": ("int host() { return 1; }", "*p = host();"),
    "'absent'": ("", "*p = absent;"),
}


@pytest.mark.parametrize("words", REFUSED)
def test_is_refused_by_name_and_line(words):
    before, statement = REFUSED[words]
    header = f"{before}\n__device__ void inner(int *p) {{\n{statement}\n}}"
    source = '#include "inner.h"\n__global__ void k(int *p) { inner(p); }'
    error = first_error(source, headers={"inner.h": header})
    assert error.startswith("inner.h:3:") and words in error


def test_an_instance_must_be_a_kernel():
    source = "template <class T> __device__ void f() {}"
    assert "f<int> is no __global__" in first_error(source, instances=["f<int>"])


def test_options_are_those_of_nvrtc():
    source = """__global__ void k(float *x) {
      static_assert(__cplusplus > 201703);
      x[0] = x[0] * x[0] - x[1];
    }"""
    x = np.array([1 + 2**-12, 1 + 2**-11], "f4")
    built(source, "--std=c++20", "--fmad=false", "--use_fast_math")["k"](x, grid=1, block=1)
    assert x[0] == 0
    with pytest.raises(ga.CompileError, match="-fplugin=x is no option"):
        built(source, "-fplugin=x")


@pytest.mark.parametrize("clang", ["clang-15", NEWEST_CLANG], ids=["oldest", "newest"])
def test_each_end_of_the_range_of_clangs(python, clang):
    assert shutil.which(clang), f"{clang} is missing; scripts/setup.sh installs it"
    done = python("-c", RUN, MIXED, GPUARRAY_CLANG=clang, GPUARRAY_CACHE_PATH="off")
    assert done.stdout == "k<float>(float *out, Pair pair) 5.0\n", done.stderr


def test_a_missing_or_old_clang_is_explained(python, tmp_path):
    old = tmp_path / "clang"
    old.write_text("#!/bin/sh\necho 14.0.6\n")
    old.chmod(0o755)
    for variables, words in [
        ({"PATH": tmp_path / "none", "GPUARRAY_CLANG": ""}, "none is on PATH"),
        ({"PATH": tmp_path, "GPUARRAY_CLANG": ""}, "is version 14"),
        ({"GPUARRAY_CLANG": tmp_path}, "which is no program"),
    ]:
        problem = python("-c", RUN, MIXED, **variables).stderr
        assert words in problem and "install clang-16" in problem


def test_a_build_leaves_no_file_and_needs_no_exit_status(python, tmp_path):
    folder = tmp_path / "a b; é"
    folder.mkdir()
    code = f"import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n{RUN}"
    done = python("-c", code, MIXED, TMPDIR=folder, GPUARRAY_CACHE_PATH="off")
    assert done.stdout.endswith("5.0\n") and list(folder.iterdir()) == [], done.stderr
