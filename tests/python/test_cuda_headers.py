"""The standard library's headers and the toolkit's, on CUDA."""

import math
import pathlib
import re
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray as ga

F32, F64 = np.finfo("f4"), np.finfo("f8")
LIGHT_HEADERS = {
    "cstdint": "sizeof(std::uint64_t) == 8 && std::int8_t(-1) < 0 && UINT32_MAX == 4294967295",
    "stdint.h": "sizeof(uint16_t) == 2 && INT64_MAX == 9223372036854775807",
    "climits": "INT_MAX == 2147483647 && CHAR_BIT == 8",
    "limits.h": "LLONG_MIN < 0 && UINT_MAX == 4294967295",
    "cfloat": f"FLT_MAX == {F32.max.item()} && FLT_MIN == {F32.tiny.item()} && FLT_DIG == 6",
    "float.h": f"DBL_MAX == {F64.max} && DBL_MIN == {F64.tiny} && DBL_EPSILON == {F64.eps}"
    f" && FLT_EPSILON == {F32.eps.item()}",
    "cstddef": "sizeof(std::size_t) + sizeof(std::ptrdiff_t) + sizeof(std::byte) == 17",
    "stddef.h": "sizeof(offsetof(int2, y)) == 8 && offsetof(int4, z) == 8",
    "cassert": "sizeof((assert(1), 'a')) == 1",
    "assert.h": "sizeof((assert(1), 'a')) == 1",
    "cstdio": 'sizeof(std::printf("")) == 4',
    "stdio.h": 'sizeof(printf("")) == 4 && EOF < 0',
    "math.h": f"M_PI == {math.pi} && INFINITY > 1e300 && sizeof(sqrt(1.f)) == 4",
    "limits": "std::numeric_limits<short>::max() == 32767",
    "cuda_runtime.h": "sizeof(make_float4(0, 0, 0, 0)) == 16",
}

LIBRARIES = r"""
#include <cmath>
#include <type_traits>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/std/array>
namespace cg = cooperative_groups;

template <class T> __global__ void sums(const T *x, T *out) {
  static_assert(std::is_same_v<decltype(std::sqrt(*x)), T>);
  using Reduce = cub::BlockReduce<T, 32>;
  __shared__ typename Reduce::TempStorage storage;
  const T root = std::sqrt(x[threadIdx.x]);
  const cuda::std::array<T, 2> found{
      Reduce(storage).Sum(root),
      cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), root, cg::plus<T>())};
  if (threadIdx.x == 0) out[0] = found[0], out[1] = found[1];
  cuda::atomic_ref<T>(out[2]).fetch_add(root);
}
"""

THRUST = r"""
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

__global__ void order(int n, int *x, int *out) {
  thrust::sort(thrust::seq, x, x + n);
  out[0] = thrust::reduce(thrust::device, x, x + n);
  out[1] = thrust::lower_bound(thrust::seq, x, x + n, 50) - x;
  out[2] = thrust::abs(thrust::complex<float>(3, 4));
  thrust::inclusive_scan(thrust::seq, x, x + n, out + 3);
}
"""


@pytest.fixture(scope="module")
def nvrtc_files(python):
    """Those of a new process, in which no other library has loaded one of its own."""
    code = "import gpuarray as ga; ga.Program('', target='sm_90').wait(); import pathlib"
    code += "; print(pathlib.Path('/proc/self/maps').read_text())"
    maps = python("-c", code, GPUARRAY_CACHE_PATH="off").stdout
    return [pathlib.Path(path) for path in set(re.findall(r"/\S*/libnvrtc\S*", maps))]


def kernels_of(source, **keywords):
    program = ga.Program(source, target="sm_90", **keywords)
    names = list(program)
    assert program.log == ""
    return names


@pytest.mark.parametrize("header", LIGHT_HEADERS)
def test_standard_header(header):
    source = (
        f"#include <{header}>\n__global__ void k() {{ static_assert({LIGHT_HEADERS[header]}); }}"
    )
    assert kernels_of(source) == ["k"]


def test_std_may_be_opened_without_making_the_global_functions_ambiguous():
    source = """#include <math.h>
    #include <cmath>
    using namespace std;
    __global__ void k(float *x) { *x = sqrt(*x) + std::exp(*x) + numeric_limits<float>::min(); }"""
    assert kernels_of(source) == ["k"]


def test_a_math_function_of_std_may_be_named_in_a_using_declaration():
    source = """#include <cmath>
    #include <complex>
    using std::sqrt; using std::abs; using std::pow; using std::fmod; using std::complex;
    __global__ void k(float x, complex<float> z, float *out) {
      *out = abs(z) + x;
      static_assert(sizeof(sqrt(x)) + sizeof(abs(z)) + sizeof(fmod(x, x)) == 12);
      static_assert(sizeof(sqrt(z)) + sizeof(pow(x, 2)) == 16);
    }"""
    assert kernels_of(source) == ["k"]


def assert_types(header, types):
    """A static_assert that failed would be tried again without host code, and might pass there."""
    parameters = ", ".join(f"decltype({call})" for call in types)
    program = ga.Program(
        f"#include <{header}>\n__global__ void k({parameters}) {{}}", target="sm_90"
    )
    found = [parameter.type for parameter in program.signatures["k"].parameters]
    assert dict(zip(types, found, strict=True)) == types


def test_math_functions_take_the_types_that_they_take_with_nvcc():
    wide = ["pow(2.f, 2)", "fma(1.f, 2, 1.f)", "ldexp(1, 2)", "remquo(1.f, 2, 0)"]
    narrow = ["pow(2.f, 2.f)", "fma(1.f, 1.f, 1.f)", "ldexp(1.f, 2)"]
    types = dict.fromkeys(wide, "double") | dict.fromkeys(narrow, "float")
    assert_types("math.h", types | {"lround(1)": "long", "!isnan(1)": "bool"})


def test_std_has_the_math_functions_that_libcudacxx_lacks():
    wide = ["std::fmod(1.f, 2)", "std::erfc(1)", "std::fma(1., 1., 1.)", "std::pow(2.f, 2)"]
    narrow = ["std::erf(1.f)", "std::fmodf(1, 1)", "std::modf(1.f, (float *)0)", "std::floor(1.f)"]
    assert_types("cmath", dict.fromkeys(wide, "double") | dict.fromkeys(narrow, "float"))


def test_ndebug_turns_assert_off():
    source = "#include <cassert>\n__global__ void k() { assert(undeclared); }"
    assert kernels_of(source, defines={"NDEBUG": None}) == ["k"]


def test_a_header_of_the_users_comes_before_the_compilers():
    source = "#include <cstdint>\n#if !__has_include(<cmath>)\n#error\n#endif\nKERNEL_K"
    assert kernels_of(source, headers={"cstdint": "#define KERNEL_K __global__ void k() {}"}) == [
        "k"
    ]


def test_the_toolkits_folder_may_be_among_the_users(nvrtc_files):
    folder = nvrtc_files[0].parents[1] / "include"
    source = "#include <cuda/std/cstdint>\n__global__ void k(cuda::std::int8_t) {}"
    assert kernels_of(source, include_dirs=[folder, folder / "cccl"]) == ["k"]


def test_the_toolkits_libraries_compile():
    assert kernels_of(LIBRARIES, instances=["sums<float>"]) == ["sums<float>"]
    assert kernels_of(THRUST) == ["order"]


def test_cub_cooperative_groups_and_libcudacxx_run(cuda):
    x, out = np.arange(32, dtype="f4"), ga.zeros(3, "f4", context=cuda)
    kernel = ga.Program(LIBRARIES, context=cuda)["sums<float>"]
    kernel(ga.asarray(x, context=cuda), out, grid=1, block=32)
    assert_allclose(out.numpy(), np.sqrt(x).sum(), rtol=1e-5)


def test_thrust_runs(cuda):
    x = np.random.default_rng(1).permutation(100).astype("i4")
    data, out = ga.asarray(x, context=cuda), ga.zeros(103, "i4", context=cuda)
    ga.Program(THRUST, context=cuda)["order"](100, data, out, grid=1, block=1)
    assert_array_equal(data.numpy(), np.sort(x))
    assert_array_equal(out.numpy(), [x.sum(), 50, 5, *np.cumsum(np.sort(x))])


def test_headers_that_nvrtcs_wheel_lacks_come_from_a_toolkit(python, tmp_path, nvrtc_files):
    """PyTorch installs NVRTC's wheel and the runtime's, and not that of libcu++."""
    (tmp_path / "lib").mkdir()
    copies = {path.name: shutil.copy(path, tmp_path / "lib") for path in nvrtc_files}
    nvrtc = next(copy for name, copy in copies.items() if name.startswith("libnvrtc.so"))
    code = "import gpuarray as ga; ga.Program('#include <cstdint>', target='sm_90').wait()"
    toolkit = nvrtc_files[0].parents[1]
    result = python("-c", code, GPUARRAY_NVRTC=nvrtc, CUDA_HOME=toolkit, GPUARRAY_CACHE_PATH="off")
    assert result.returncode == 0, result.stderr
