"""Structs, bfloat16, complex numbers, null pointers and local memory as arguments."""

import ctypes

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga

SOURCE = """#include "cluda.h"
typedef struct { float x, y; } Point;
struct Body {
  ga_int id;
  Point at;
#ifdef NEVER
  float absent;
#endif
  union { float real; ga_int whole; } either;
  ga_short marks[2];
};
KERNEL void shift(Point by, GLOBAL_MEM struct Body *bodies) { bodies[1].at.y += by.x; }
KERNEL void second(GLOBAL_MEM const Point *points, GLOBAL_MEM float *out) {
  *out = points ? points[1].x : -1;
}
"""
POINT = np.dtype([("x", "f4"), ("y", "f4")])
BODY = [("id", "i4"), ("at", POINT), ("either", "f4"), ("marks", "i2", 2)]
ONE = {"grid": 1, "block": 1}


@pytest.fixture(scope="module")
def structs(context):
    return ga.Program(SOURCE, context=context)


@pytest.mark.parametrize(
    "record",
    [BODY, [*BODY[:2], ("either", "i4"), BODY[3]], "u4,f4,f4,f4,i2,i2", "i4,2f4,V4,2i2", "V20"],
)
def test_a_record_with_the_layout_of_the_struct_passes(structs, call_path, record):
    bodies, shift = ga.zeros(2, record, context=structs.context), ga.Kernel(structs, "shift")
    for _ in range(2):
        shift(np.array((3, 4), POINT), bodies, **ONE)
    assert bodies.numpy().view(BODY)["at"].tolist() == [(0, 0), (0, 6)]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ([BODY[1], BODY[0], *BODY[2:]], r"has id \(int32 at byte 0\).*id \(int32 at byte 8\)"),
        ([BODY[0], ("at", [("y", "f4"), ("x", "f4")]), *BODY[2:]], r"at\.x .*byte 4.*byte 8"),
        ("f4,f4,f4,f4,2i2", r"id \(int32.*f0 \(float32"),
        ("i4,f4,f4,f4,i4", r"marks \(2 int16"),
        (np.dtype("i4,f4,f4,f4,i2", align=True), "marks.*padding"),
        (BODY[:3], "have 20 bytes, got 16"),
        ("float32", "records of 20 bytes"),
    ],
)
def test_any_other_array_is_refused(structs, call_path, record, message):
    shift, by = ga.Kernel(structs, "shift"), np.zeros((), POINT)
    shift(by, ga.zeros(2, BODY, context=structs.context), **ONE)
    for bodies in (np.zeros(10, record), ga.zeros(10, record, context=structs.context)):
        with pytest.raises(TypeError, match=rf"\(bodies\).*{message}"):
            shift(by, bodies, **ONE)


def test_a_struct_by_value_is_checked_by_its_fields(structs):
    class Swapped(ctypes.Structure):
        _fields_ = (("y", ctypes.c_float), ("x", ctypes.c_float))

    bodies = np.zeros(2, BODY)
    for value in (np.float64(1), np.int64(1), np.zeros((), "i4,f4"), Swapped()):
        with pytest.raises(TypeError, match=r"\(by\) is Point"):
            structs["shift"](value, bodies, **ONE)
    structs["shift"](np.complex64(2 + 1j), bodies, **ONE)
    assert bodies["at"]["y"][1] == 2


def test_a_struct_in_the_other_byte_order_is_converted(structs):
    class Point(ctypes.BigEndianStructure):
        _fields_ = (("x", ctypes.c_float), ("y", ctypes.c_float))

    bodies = np.zeros(2, BODY)
    for value in (Point(3, 0), np.array((4, 0), POINT.newbyteorder(">"))):
        structs["shift"](value, bodies, **ONE)
    assert bodies["at"]["y"][1] == 7


@pytest.mark.parametrize("dtype", ["float32", "complex64", "uint8"])
def test_a_struct_of_one_type_takes_its_numbers_or_bytes(structs, dtype):
    out = np.zeros(1, "float32")
    structs["second"](np.arange(4, dtype="float32").view(dtype), out, **ONE)
    assert out[0] == 2


def test_none_is_a_null_pointer(structs, call_path):
    context, second = structs.context, ga.Kernel(structs, "second")
    points, out = ga.zeros(2, POINT, context=context), ga.zeros(1, "float32", context=context)
    with ga.Graph(context=context) as graph:
        second(points, out, **ONE)
    graph.set_argument(0, "points", None)
    for launch in (lambda: second(None, out, **ONE), second.bind(None, out, **ONE), graph.launch):
        second(points, out, **ONE)
        assert out.item() == 0
        launch()
        assert out.item() == -1


@pytest.fixture(scope="module")
def bfloat16():
    import ml_dtypes

    return np.dtype(ml_dtypes.bfloat16)


@pytest.mark.filterwarnings("ignore:(overflow|invalid value) encountered")
def test_bfloat16_converts_as_on_the_host(context, bfloat16):
    every = np.arange(1 << 16, dtype="uint16").view(bfloat16)
    wide = ga.asarray(every, context=context).astype("float32").numpy()
    assert_array_equal(wide.view("uint32"), np.arange(1 << 16, dtype="uint32") << 16)
    near = (wide.view("uint32") + np.uint32([[0x7FFF], [0x8000], [0x8001]])).view("float32")
    narrow = ga.asarray(near, context=context).astype("bfloat16").numpy()
    assert_array_equal(narrow.astype("float32"), near.astype(bfloat16).astype("float32"))
    if context.device.properties["double_precision"]:
        above_a_tie = ga.asarray([1 + 2**-8 + 2**-40], context=context)
        assert above_a_tie.astype(bfloat16).item() == 1 + 2**-7


def test_bfloat16_is_copied_and_indexed(context, bfloat16):
    array = ga.asarray([[1, 2.5], [3, 4]], "bfloat16", context=context)
    element = array[0, 0]
    array[0, 0] = 7
    assert (array.dtype, float(element)) == (bfloat16, 1)
    assert array.T.copy().numpy().tolist() == [[7, 3], [2.5, 4]]


def test_bfloat16_is_worked_out_in_float32_and_rounded(context, bfloat16):
    host = np.random.default_rng(0).normal(size=(5, 5)).astype(bfloat16)
    array, wide = ga.asarray(host, context=context), host.astype("float32")
    for got, expected in (
        (array * 1.001, wide),
        (array + array.T, wide + wide.T),
        (array.sum(1), wide.sum(1)),
        (array.max(), wide.max()),
        (array @ array, wide @ wide),
    ):
        assert_array_equal(got.numpy(), np.asarray(expected).astype(bfloat16), strict=True)
    assert ga.result_type(bfloat16, "float16") == ga.result_type(bfloat16, "int16") == "float32"


def test_bfloat16_crosses_dlpack_both_ways(context, bfloat16):
    array = ga.asarray([1, 2.5], bfloat16, context=context)

    class Lender:
        def __init__(self, device):
            self.device = device

        def __dlpack_device__(self):
            return self.device

        def __dlpack__(self, **options):
            return array.__dlpack__(dl_device=self.device, **options)

    for device in (array.__dlpack_device__(), (1, 0)):
        back = ga.from_dlpack(Lender(device), context=context)
        assert (back.dtype, back.numpy().tolist()) == (bfloat16, [1, 2.5])


CUDA_TYPES = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuComplex.h>
#include <cuda/std/complex>
#include <thrust/complex.h>
template <class T> __global__ void put(T value, T *out) { *out = value; }
"""
CUDA_CASES = {
    "__nv_bfloat16": ("bfloat16", 1, 1.5, "float16"),
    "__nv_bfloat162": ("bfloat16", 2, (1.5, 2), "float16"),
    "__half2": ("float16", 2, (1.5, 2), "bfloat16"),
    "cuda::std::complex<float>": ("complex64", 1, 1 + 2j, "complex128"),
    "thrust::complex<double>": ("complex128", 1, 1 + 2j, "complex64"),
    "cuComplex": ("float32", 2, (1, 2), "complex128"),
}


def test_cudas_own_types_are_known_and_checked(cuda, bfloat16):
    program = ga.Program(CUDA_TYPES, instances=[f"put<{t}>" for t in CUDA_CASES], context=cuda)
    for name, (dtype, lanes, value, other) in CUDA_CASES.items():
        put, out = program[f"put<{name}>"], ga.zeros(lanes, dtype, context=cuda)
        put(value, out, **ONE)
        assert out.numpy().tolist() == np.ravel(value).tolist()
        with pytest.raises(TypeError, match=f"takes {dtype} elements, got an array of {other}"):
            put(value, ga.zeros(2, other, context=cuda), **ONE)


CLASSES = """struct Base { char tag; };
enum Colour { RED };
struct __align__(16) Item final : Base {
  float *address, weights[2][2];
  int bits : 3;
  __device__ int twice() const { int local = 2; return local * bits; }
  Colour colour = RED;
 private:
  int hidden;
};
#define KERNEL_NAMED(name) __global__ void name(const Item *items) {}
KERNEL_NAMED(by_macro)
__global__ void plain(int n, Item first, const Item &second) {}
"""


def test_the_members_of_a_class_are_found():
    for signature in ga.Program(CLASSES, target="sm_90").signatures.values():
        layout = signature.parameters[-1]._layout
        assert layout.size == 48
        assert list(map(str, layout._fields)) == [
            "tag (int8 at byte 0)",
            "address (uint64 at byte 8)",
            "weights (4 float32 at byte 16)",
            "colour (int32 at byte 36)",
        ]


@pytest.mark.parametrize(
    "source",
    [
        "struct A { int x; };\n__global__ void k(A *a, float *b) {}\n#define x 3",
        "template <class T> struct A { typename T::no x; };\n"
        "__global__ void k(A<int> *a, float *b) {}",
    ],
)
def test_a_struct_that_cannot_be_asked_about_spoils_no_build(source):
    assert ga.Program(source, target="sm_90").signatures["k"].parameters[1].dtype == "float32"


def test_a_bfloat16_by_value_rounds_once_to_nearest_even():
    source = "struct __nv_bfloat16 { short bits; };\n__global__ void k(__nv_bfloat16 x) {}"
    (parameter,) = ga.Program(source, target="sm_90").signatures["k"].parameters
    cases = {1 + 2**-8: 0x3F80, 1 + 2**-8 + 2**-40: 0x3F81, 1 + 3 * 2**-8: 0x3F82, -2: 0xC000}
    cases |= {1.5 * 2**-133: 2, -1e-60: 0x8000, 3.39e38: 0x7F7F, float("inf"): 0x7F80}
    for value, bits in cases.items():
        assert parameter._packed(value) == bits.to_bytes(2, "little"), value
    with pytest.raises(ValueError, match="does not fit in bfloat16"):
        parameter._packed(3.4e38)
    with pytest.raises(TypeError, match="a number or its bits"):
        parameter._packed(np.uint16(0x3F80))


LOCALS = """__kernel void k(__local uint *a, __global uint *out, __local uint *b) {
  const uint i = get_local_id(0);
  a[i] = i;
  b[i] = 100 * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) == 0) *out = a[7] + b[3];
}"""
EIGHT = {"grid": 1, "block": 8}


@pytest.fixture(scope="module")
def locals_program(context):
    if context.device.backend != "opencl":
        pytest.skip("only OpenCL C has __local parameters")
    return ga.Program(LOCALS, context=context)


def test_local_parameters_take_local_memory(locals_program, call_path):
    context, k, room = locals_program.context, ga.Kernel(locals_program, "k"), ga.local(32)
    out = ga.zeros(1, "uint32", context=context)
    with ga.Graph(context=context) as graph:
        k(ga.local(4), out, ga.local(4), **EIGHT)
    for name in "ab":
        graph.set_argument(0, name, room)
        with pytest.raises(ValueError, match="shared memory"):
            graph.set_argument(0, name, ga.local(1 << 40))
    for launch in (
        lambda: k(room, out, room, **EIGHT),
        lambda: k(room, out, shared=32, **EIGHT),
        lambda: k(b=room, a=room, out=out, **EIGHT),
        k.bind(room, out, room, **EIGHT),
        graph.launch,
    ):
        ga.memset_async(out, 0)
        launch()
        assert out.item() == 307


def test_a_mistake_with_local_memory_is_named(locals_program):
    k, room, out = locals_program["k"], ga.local(32), np.zeros(1, "uint32")
    for args in ((32, out, room), (out, out, room), (room, out, 32)):
        with pytest.raises(TypeError, match=r"__local uint \*, which takes local\(nbytes\)"):
            k(*args, **EIGHT)
    with pytest.raises(TypeError, match=r"\(out\).*got local\(32\)"):
        k(room, room, room, **EIGHT)
    with pytest.raises(TypeError, match=r"\(b\).*both"):
        k(room, out, room, shared=32, **EIGHT)


def test_tuning_never_outgrows_local_memory(locals_program):
    k, out = locals_program["k"], np.zeros(1, "uint32")
    block = k.schedule(4096, shared=4)[1][0]
    room = ga.local(4 * block)
    tuning = k.tune(room, out, room, n=4096, store=False)
    assert max(trial.block[0] for trial in tuning.trials) == block


def test_the_command_takes_local_memory(locals_program, command, tmp_path):
    (tmp_path / "k.cl").write_text(LOCALS)
    shape = "--grid", 1, "--block", 8, "--device", locals_program.context.device.id
    for last in (["local:32"], ["--shared", 32]):
        assert command("run", "k.cl", "k", "local:32", "zeros:1", *last, *shape)[0] == 0
        assert np.load(tmp_path / "out.out.npy").tolist() == [307]
    assert command("tune", "k.cl", "k", "local:32", "zeros:1", "b=local:32", *shape)[0] == 0
