"""CUDA files as people have them, with host code. Only the tests that launch need a GPU."""

import pathlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga

APPLICATION = pathlib.Path(__file__).with_name("application.cu")
MAIN = "\nint main() { std::vector<int> v; return v.size(); }\n"


def built(source, *options, **keywords):
    program = ga.Program(source, options, target="sm_90", **keywords)
    program.wait()
    return program


def first_error(source, **keywords):
    with pytest.raises(ga.CompileError) as caught:
        built(source, **keywords)
    return next(line for line in caught.value.log.splitlines() if "error" in line)


def holds(condition):
    return f'\n__global__ void k() {{ static_assert({condition}, "changed"); }}\n'


def test_a_whole_file_gives_its_kernels_and_the_instances_that_it_launches():
    program = ga.Program.from_file(APPLICATION, target="sm_90")
    assert list(program) == ["grid::fill<int, 3>", "grid::fill<real, WIDTH>", "scale"]
    assert str(program.signatures["scale"]) == "scale(int count, Factor factor, float *data)"
    assert program.log == ""


def test_a_whole_file_runs(cuda_language):
    program = ga.Program.from_file(APPLICATION, context=cuda_language)
    data = ga.zeros(8, "float32", context=cuda_language)
    program["grid::fill<float, 8>"](data, grid=1, block=8)
    program["scale"](8, np.array(3.0, [("value", "f4")])[()], data, n=8)
    assert_array_equal(data.numpy(), 3 * (np.arange(8) + 8))
    # The host chooses this instance inside a template, and the file's constants are no variables.
    wide = ga.zeros(8, "float64", context=cuda_language)
    program["grid::fill<double, 5>"](wide, grid=1, block=8)
    assert_array_equal(wide.numpy(), np.arange(8) + 5)


HOST_CODE = {
    "variables": "int n; static float *p = 0, q[2] = {1, 2}; std::string s; dim3 g(1, 2);",
    "variable after its type": "static struct S { int a; } one, *two;\n__device__ S s;",
    "function pointers": "void (*hook)(int); typedef Status (*Fn)(FILE *); int (*f(int))(int);",
    "class": "class T : public std::thread { T() : a{1}, b(2) {} ~T(); int a, b; };\nT::~T() {}",
    "a device member's name": "struct D { __device__ void f(); }; struct H { void f(); };\n"
    "void H::f() { host(); }\n__device__ void D::f() {}",
    "a class with a parameter's name": "struct n { std::string name; };",
    "friend": "struct F { friend bool operator==(F, F) { return g(); } };\n__device__ F f;",
    "register": "__device__ int f() { register int a = 1; return a; }",
    "handlers": "void f() try { g(); } catch (int) { h(); } catch (...) {}",
    "linkage": '#ifndef C\nextern "C" {\n#endif\nint f(FILE *);\n#ifndef C\n}\n#endif',
    "two heads": "#ifdef A\nvoid f(int a) {\n#else\nvoid f() {\n#endif\n  host();\n}",
    "two ends": "void f() {\n#ifdef A\n  a(); }\n#else\n  b(); }\n#endif",
    "two values": "std::string s =\n#ifdef A\n  a();\n#else\n  b();\n#endif",
    "dead text": "#if 0\nthis isn't code {{\n#endif",
    "braces in text": 'void f() { puts("}"); putc(\'}\'); /* } */ puts(R"(\n}\n)"); }',
    "braces in macros": "#define EACH(i) for (;i;) {\nvoid f() { EACH(1) g(); } h(); }",
    "namespace macros": "#define OPEN namespace n {\n#define SHUT }\nOPEN void f() { g(); } SHUT",
    "macro functions": "#define GET(T) T get_##T() { return host(); }\nGET(int)\nGET(float);",
    "unknown macro": "TEST(suite, name) { EXPECT(1); }",
    "explicit host": "__host__ void f() { g(); }\nvoid CUDART_CB done(void *) { g(); }",
    "templates": "template <class T> void f(T) { g(); }\ntemplate void f<int>(int);",
    "device lambda": "void f() { each([] __device__(int i) { return threadIdx.x; }); }",
    "pragmas": "void f() {\n#pragma omp parallel for\n#pragma unroll\nfor (;;) {}\n}",
    "using": "using namespace std; using std::cout; using namespace std::chrono;",
    "libraries": "#include <cublas_v2.h>\n#include <cuda.h>\n#include <GL/gl.h>\n"
    "__device__ half h;",
}


@pytest.mark.parametrize("code", HOST_CODE.values(), ids=HOST_CODE)
def test_host_code_is_left_out(code):
    program = built(f"__global__ void a() {{}}\n{code}\n__global__ void b(int n) {{}}{MAIN}")
    assert (list(program), program.log) == (["a", "b"], "")


NEEDED = {
    "constants": ("const int A = 2, B = A * 3; enum { C = B + 1 }; using I = int;", "I{C} == 7"),
    "floats": ("typedef float F; const F A = 2; static const double B = 1 / A;", "B == 0.5"),
    "constexpr": ("constexpr int twice(int a) { return 2 * a; }", "twice(4) == 8"),
    "specialisation": (
        "template <class> struct S { enum { n = 1 }; };\n"
        "template <> struct S<int> { enum { n = 2 }; };",
        "S<int>::n == 2",
    ),
    "the toolkit's template": (
        "#include <cuda/std/limits>\nstruct Q;\ntemplate <> struct cuda::std::numeric_limits<Q> "
        "{ enum { digits = 9 }; };\ntemplate <class T> using L = cuda::std::numeric_limits<T>;",
        "L<Q>::digits == 9",
    ),
    "inner name": ("const int N = 1; namespace in { const int N = 2, M = N; }", "in::M == 2"),
    "name of another scope's variable": (
        "const int N = 1; namespace in { extern int N; int N = 2; } struct S { static int N; };",
        "N == 1 && sizeof(S) == 1",
    ),
    "names of variables with other linkage": (
        'const int N = 1; namespace { namespace a { int N; } } namespace b { extern "C" int N; }',
        "N == 1",
    ),
    "sizes by macros": ("#if __SIZEOF_POINTER__ == 8 && _LP64\nconst int N = 1;\n#endif", "N == 1"),
    "pasted name": ("const int size_2 = 5;\n#define SIZE(n) size_##n", "SIZE(2) == 5"),
    "macro's type": ("#define PAIR(T) struct Pair { T a, b; };\nPAIR(short)", "sizeof(Pair) == 4"),
    "macro in a host function": ("void f() {\n#define N 3\n}", "N == 3"),
    "packing": (
        '_Pragma("pack(push, 1)") void f() {}\nstruct P { char c; int i; };\n#pragma pack(pop)',
        "sizeof(P) == 5",
    ),
    "virtual host function": ("struct V { int a; virtual void f() { g(); } };", "sizeof(V) == 16"),
    "host constructor": ("struct C { C(const C &) { g(); } };", "!__is_trivially_copyable(C)"),
    "host overload": ("char f(int) { return g(); }\n__device__ int f(long);", "sizeof(f(1)) == 1"),
    "host member": ("struct M { char f() { return g(); } };", "sizeof(M().f()) == 1"),
    "attribute": ("struct A { int a; } __align__(32) host_object;", "alignof(A) == 32"),
    "packed for GCC": (
        "#ifdef __GNUC__\n#define PACKED __attribute__((packed))\n#else\n#define PACKED\n#endif\n"
        "typedef struct { char c; int i; } PACKED P;",
        "sizeof(P) == 5",
    ),
    "C++'s promotions": (
        "#define WIDE(call) sizeof(call) == 8",
        "WIDE(sqrt(2)) && WIDE(pow(2.f, 2)) && WIDE(fmax(2.f, 0)) && WIDE(pow(2.f, .5))"
        " && WIDE(pow(2, 2)) && sizeof(pow(2.f, 2.f)) + sizeof(sqrt(2.f)) == 8",
    ),
    "a member with a function's name": ("struct S { int pow; };", "sizeof(pow(2.f, S().pow)) == 8"),
    "device object": ("__device__ struct { int a[2]; } s;", "sizeof(s) == 8"),
    "byte order": ("#if BYTE_ORDER != BIG_ENDIAN\nconst int N = 1;\n#endif", "N == 1"),
    "nvcc's macros": ("#ifdef __linux__\nconst uint N = INT_MAX;\n#endif", "N == 0x7fffffff"),
}


@pytest.mark.parametrize(("code", "condition"), NEEDED.values(), ids=NEEDED)
def test_what_a_kernel_needs_keeps_its_meaning(code, condition):
    assert list(built(code + holds(condition) + MAIN)) == ["k"]


@pytest.mark.parametrize(("attribute", "size"), [("packed", 5), ("aligned(32)", 32)])
def test_a_source_with_no_host_code_keeps_its_layouts_too(attribute, size):
    code = f"struct S {{ char c; int i; }} __attribute__(({attribute}));"
    assert list(built(code + holds(f"sizeof(S) == {size}"))) == ["k"]


def test_a_header_may_serve_both_a_kernel_and_a_host_function():
    headers = {"terms.h": "+ 1 + TWO", "steps.h": "#define FIVE 5\nhost(); { host(); }"}
    source = 'const int TWO = 2;\nint f() {\n#include "steps.h"\nreturn 0\n#include "terms.h"\n; }'
    assert list(built(source + holds('FIVE == 2\n#include "terms.h"\n'), headers=headers)) == ["k"]


MISTAKES = {
    "in a kernel": ("\n__global__ void k(int *p) { *p = absent; }", "absent"),
    "in an unused function": ("\n__device__ int f() { return absent; }", "absent"),
    "host variable": ("int n = 1;\n__global__ void k(int *p) { *p = n; }", '"n"'),
    "host object": (
        "struct S { int a; __device__ S() = default; } s;\n__global__ void k(int *p) { *p = s.a; }",
        '"s"',
    ),
    "static member": (
        "struct S { static int n; };\n__global__ void k(int *p) { *p = S::n; }",
        '"n"',
    ),
    "host function": ("int f() { return 1; }\n__global__ void k(int *p) { *p = f(); }", "host"),
    "host specialisation": (
        "template <class T> __device__ T f() { return 1; } template <> int f() { return 2; }\n"
        "__global__ void k(int *p) { *p = f<int>(); }",
        "host",
    ),
    "forgotten mark": ("\nvoid k(int *p) { __shared__ int s; p[threadIdx.x] = s; }", "__global__"),
    "misspelt mark": ("\n__global void k(int *p) {}", ""),
    "packing that NVRTC would ignore": (
        "\n__device__ void f() { struct P { char c; int i; } __attribute__((packed)); }",
        "attribute",
    ),
    "no code": ("\nthis is no program;", ""),
    "assertion": ('const int N = 3;\nstatic_assert(N == 4, "four");', "four"),
    "missing header": ("\n#include <settings.h>\n#ifndef N\n#define N 1\n#endif", "settings.h"),
}


@pytest.mark.parametrize(("code", "word"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_in_device_code_is_reported_at_its_line(code, word):
    error = first_error(code + MAIN)
    assert error.startswith("<source>:2: ") and word in error


@pytest.mark.parametrize(
    "code",
    [
        "const int N = 1; namespace in { int N = 2;\n__global__ void k(int *p) { *p = N; } }",
        "enum { N }; struct S { static int N;\n__device__ int f() { return N; } }; int S::N;",
    ],
)
def test_a_host_variable_still_hides_an_outer_name(code):
    with pytest.raises(ga.CompileError, match=r'<source>:2: error: .*::N" is host code'):
        built(code + MAIN)


def test_a_statement_is_never_taken_for_host_code():
    """The branches disagree about where the kernel ends, and the one that is read is wrong."""
    source = (
        "__global__ void k(int *p) {\n#ifdef NEVER\n}\n#endif\n"
        "int twice = *p *= 2;\n#ifndef NEVER\n}\n#endif"
    )
    assert "<source>:5: " in first_error(source + MAIN)


def test_a_name_that_cannot_be_resolved_costs_the_other_kernels_nothing():
    source = """extern "C" __global__ void any(int *) {}
    extern "C" __global__ void k(float *x) {}
    template <int N> __global__ void t() {}
    #ifdef NEVER
    __global__ void absent() {}
    #endif
    int main() { t<2><<<1, 1>>>(); }"""
    signatures = built(source).signatures
    assert list(signatures) == ["any", "k", "t<2>"] and str(signatures["k"]) == "k(float *x)"


def test_a_kernel_may_have_a_math_functions_name():
    assert list(built("__global__ void pow(float *x) { *x = pow(*x, 2.f); }" + MAIN)) == ["pow"]


def test_default_device_keeps_functions_with_no_mark():
    source = "int f() { return 1; }\n__global__ void k(int *p) { *p = f(); }"
    assert list(built(source + MAIN, "-default-device")) == ["k"]
