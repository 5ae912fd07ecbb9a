"""A view takes an array with any strides, in CUDA C++ and in the dialect, on every device."""

import pathlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga
from gpuarray._capi import extension
from stand_ins import Foreign

HERE = pathlib.Path(__file__).parent
SOURCES = {"cuda": HERE / "views.cu", "dialect": HERE / "views.cluda"}
WHOLE = np.arange(6 * 10, dtype="float32").reshape(6, 10)
PARTS = {
    "whole": lambda a: a,
    "transposed": lambda a: a.T,
    "window": lambda a: a[1:4, 3:8],
    "reversed": lambda a: a[::-1, ::-3],
    "flipped": lambda a: a[::-1],
    "column": lambda a: a[:, 7:8],
    "empty": lambda a: a[2:2, 1:],
}
SHAPE = {"grid": (1, 1), "block": (10, 10)}


@pytest.fixture(scope="module", params=SOURCES)
def views(request, context):
    return ga.Program.from_file(SOURCES[request.param], context=context)


@pytest.fixture(scope="module", params=SOURCES)
def checked_views(request, device):
    return ga.Program.from_file(SOURCES[request.param], context=ga.Context(device, check=True))


def placed(program, *arrays):
    return [ga.asarray(array, context=program.context) for array in arrays]


def assert_scales_in_place(kernel, part, wrap=lambda array: array):
    x, out = placed(kernel, WHOLE, -WHOLE)
    kernel(wrap(part(x)), 3, wrap(part(out)), **SHAPE)
    expected = -WHOLE
    part(expected)[...] = 3 * part(WHOLE)
    assert_array_equal(out.numpy(), expected)


@pytest.mark.parametrize("part", PARTS)
def test_any_strides_are_read_and_written_in_place(views, call_path, general_calls, part):
    assert_scales_in_place(ga.Kernel(views, "scale"), PARTS[part])
    assert not general_calls


def test_a_repeated_axis_is_read_and_not_written(views):
    row, out = placed(views, WHOLE[1], -WHOLE)
    repeated = ga.broadcast_to(row, (6, 10))
    views["scale"](repeated, 1, out, **SHAPE)
    assert_array_equal(out.numpy(), np.tile(WHOLE[1], (6, 1)))
    with pytest.raises(
        ValueError, match=r"\(out\) is ga::view<float, 2>, which may be written, got"
    ):
        views["scale"](out, 1, repeated, **SHAPE)


def test_the_signature_tells_the_rank_and_what_is_written(views):
    signature = views["scale"].signature
    assert str(signature) == "scale(ga::view<const float, 2> x, float by, ga::view<float, 2> out)"
    facts = [(p.rank, p.writeable, p.dtype) for p in signature.parameters]
    assert facts == [(2, False, "float32"), (None, False, "float32"), (2, True, "float32")]


def test_a_kernel_sees_the_shape_and_the_strides(views):
    x, facts = placed(views, np.zeros((2, 3, 4, 5, 6, 7), "int16"), np.zeros(12, "int64"))
    x[1, 2, 3, 4, 5, 6] = 9
    x = x[::-1, ::-1, ::-1, ::-1, ::-1, ::2].T
    last = np.zeros(1, "int16")
    views["describe"](x, facts, last, n=1)
    assert facts.numpy().tolist() == [*x.shape, *x.strides]
    assert last == 9


@pytest.mark.parametrize(
    ("value", "error", "words"),
    [
        (lambda a: a[0], ValueError, "got an array with 1 axis"),
        (lambda a: a[None], ValueError, "got an array with 3 axes"),
        (lambda a: a.astype("int32"), TypeError, "takes float32 elements, got an array of int32"),
        (lambda a: None, TypeError, "which takes an array, got NoneType"),
        (lambda a: 1.5, TypeError, "which takes an array, got float"),
        (lambda a: a.view("uint8")[:, 1:9].view("float32"), ValueError, "a multiple of 4 bytes"),
    ],
)
def test_a_wrong_argument_is_refused_by_name(views, call_path, value, error, words):
    (array,) = placed(views, WHOLE)
    with pytest.raises(
        error, match=rf"scale: argument 0 \(x\) is ga::view<const float, 2>.*{words}"
    ):
        ga.Kernel(views, "scale")(value(array), 1, array, **SHAPE)


def test_vectors_and_structs_come_whole_or_as_a_last_axis(views):
    bodies = np.array([(1, 10), (2, 20), (3, 30)], "f4, i4")
    points, records = placed(views, WHOLE[:3, :8], bodies)
    views["weigh"](points[:, 4:], records[::-1], n=3)
    assert records.numpy().tolist() == [(27, 11), (17, 21), (7, 31)]
    raw = ga.zeros(28, "uint8", context=views.context)
    views["weigh"](points[:, 4:], raw[4:].reshape(3, 8), n=3)
    assert raw[4:].numpy().view("f4, i4").tolist() == [(7, 1), (17, 1), (27, 1)]
    for wrong in (points[:, ::2], points[:, :3], points[0, :4]):
        with pytest.raises(ValueError, match="needs 2 axes, of which the last holds one element"):
            views["weigh"](wrong, records, n=3)
    with pytest.raises(TypeError, match="whose elements have 8 bytes, got 12"):
        views["weigh"](points[:, 4:], np.zeros(3, "f4, i4, i4"), n=3)


def test_views_mix_with_pointers_atomics_and_shared_memory(views):
    x, total = placed(views, np.arange(8, dtype="int32"), np.zeros((2, 2), "int32"))
    out = np.zeros(4, "int32")
    views["mirror"](x[::2], out, total[::-1, 1], grid=1, block=4, shared=16)
    assert out.tolist() == [6, 4, 2, 0]
    assert total.numpy().tolist() == [[0, 0], [0, 12]]


def test_a_host_array_is_copied_both_ways(views):
    out = np.zeros((20, 6), "float32")
    views["scale"](WHOLE.T, 2, out[::2], **SHAPE)
    assert_array_equal(out[::2], 2 * WHOLE.T)
    assert not out[1::2].any()


@pytest.mark.parametrize("part", ["transposed", "window"])
def test_another_librarys_tensor_is_taken_with_its_strides(views, part):
    assert_scales_in_place(views["scale"], PARTS[part], Foreign)


def test_a_tensor_is_launched_on_its_own_stream(views, other, call_path, general_calls):
    x, out = (ga.asarray(value, context=other.context) for value in (WHOLE, 0 * WHOLE))
    other.context.synchronize()
    tensors, scale = (
        (other.Tensor(x.T[1:]), other.Tensor(out[:, 1:].T)),
        ga.Kernel(views, "scale"),
    )
    for value in (2, 5):
        general_calls.clear()
        other.delay(0.02)
        other.fill(x, value)
        scale(tensors[0], 3, tensors[1], **SHAPE)
        assert other.copy(out).numpy().tolist() == [[0] + [3 * value] * 9] * 6
    assert len(general_calls) == (0 if extension.compiled_module() else 1)
    with pytest.raises(ValueError, match="got an array with 1 axis"):
        scale(other.Tensor(x[0]), 3, tensors[1], **SHAPE)


def test_a_bound_launch_and_a_graph_keep_the_layout(views):
    x, other, out = placed(views, WHOLE, WHOLE + 100, np.zeros((3, 5), "float32"))
    launch = views["scale"].bind(x[:2:-1, 1::2], 2, out, **SHAPE)
    with ga.Graph(context=views.context) as graph:
        launch()
    launch()
    assert_array_equal(out.numpy(), 2 * WHOLE[:2:-1, 1::2])
    graph.replace(x, other)
    graph.launch()
    assert_array_equal(out.numpy(), 2 * WHOLE[:2:-1, 1::2] + 200)
    graph.set_argument(0, "x", x.T[2:5, 1:])
    with pytest.raises(ValueError, match="got an array with 1 axis"):
        graph.set_argument(0, "x", x[0])
    graph.launch()
    assert_array_equal(out.numpy(), 2 * WHOLE.T[2:5, 1:])


def test_a_kernel_on_views_is_tuned(views):
    values = np.arange(64 * 66, dtype="float32").reshape(64, 66)
    x, out = placed(views, values, np.zeros((128, 64), "float32"))
    kernel = ga.Kernel(views, "scale")
    tuning = kernel.tune(x[::-1, 2:], 2, out[1::2].T, n=(64, 64), max_block=256, store=False)
    assert len(tuning.trials) > 1
    assert {trial.status for trial in tuning.trials} <= {"timed", "dropped"}
    assert not out.numpy().any()
    assert_array_equal(x.numpy(), values)


def test_a_saved_program_keeps_its_views(views, tmp_path):
    views.save(tmp_path / "views.bin")
    loaded = ga.Program.load(tmp_path / "views.bin", context=views.context)["scale"]
    assert str(loaded.signature) == str(views["scale"].signature)
    assert_scales_in_place(loaded, PARTS["reversed"])


@pytest.mark.parametrize("shape", [(3, 2**30), (2, 2**31)])
def test_a_view_reaches_past_32_bits(views, shape):
    try:
        large = ga.empty(shape, "uint8", context=views.context)
    except MemoryError:
        pytest.skip("needs a device that allocates 4 GiB at once")
    large[-1, -2:] = 0
    views["mark_last"](large, grid=1, block=1)
    assert large[-1, -1].item() == 7
    views["mark_last"](large[-1:, -9:-1], grid=1, block=1)
    assert large[-1, -2].item() == 7


def test_a_kernel_on_compact_views_sees_the_programs_variables(context):
    source = """#include <gpuarray/view.cuh>
    __device__ float bias;
    __global__ void fill(ga::view<float, 1> out) { out(threadIdx.x) = bias; }"""
    program = ga.Program(source, context=context)
    program.variable("bias", "float32")[...] = 5
    out = np.zeros(2, "float32")
    program["fill"](out, grid=1, block=2)
    assert out.tolist() == [5, 5]


def test_a_graph_goes_between_compact_views_and_others(views):
    x, out = placed(views, WHOLE, np.zeros((6, 6), "float32"))
    with ga.Graph(context=views.context) as graph:
        views["scale"](x[:, 4:], 1, out, **SHAPE)
    for part in (lambda a: a[:, 4:].T, lambda a: a[:, 1:7]):
        graph.set_argument(0, "x", part(x))
        graph.launch()
        assert_array_equal(out.numpy(), part(WHOLE))


def test_checks_let_right_indices_be(checked_views):
    for part in PARTS.values():
        assert_scales_in_place(checked_views["scale"], part)
    test_views_mix_with_pointers_atomics_and_shared_memory(checked_views)


@pytest.mark.parametrize(
    ("how", "i", "j", "words"),
    [
        (0, 0, 5, "index 5 on axis 1 of `out`, which has 5,"),
        (0, -1, 0, "index -1 on axis 0 of `out`, which has 3,"),
        (1, 3, 0, "index 3 on axis 0 of `out`, which has 3,"),
        (2, 1, -2, "index -2 on axis 1 of `x`, which has 10,"),
    ],
)
def test_each_index_is_checked_against_its_own_axis(checked_views, how, i, j, words):
    x, out = placed(checked_views, *np.ones((2, 6, 10), "int32"))
    checked_views["poke"](x, out[1:4, 3:8], how, i, j, grid=1, block=1)
    with pytest.raises(ga.KernelError) as caught:
        checked_views.context.synchronize()
    place, rest = str(caught.value).split(": ", 1)
    assert rest == f"poke used {words} in thread (0, 0, 0) of block (0, 0, 0)"
    name, line = place.split(":")
    assert f"how == {how}" in (HERE / name).read_text().splitlines()[int(line) - 1]
    assert (out.numpy() == 1).all()


CPP = """#define N 3
#define T short
#include <gpuarray/view.cuh>
__constant__ float bias = 5;
__device__ float last(ga::view<const float, 1> v) { return v(v.size() - 1); }
__device__ float last(ga::view<const double, 1> v) { return -v(v.size() - 1); }
template <class Real> __global__ void ends(const ga::view<Real, 1> x, ga::view<Real, 0> out) {
  out() = last(x) + bias;
}"""


@pytest.mark.parametrize("debug", [False, True])
def test_templates_overloads_and_no_axes(context, debug):
    ends = ga.Kernel(CPP, "ends<float>", context=context, instances=["ends<float>"], debug=debug)
    (x,) = placed(ends, WHOLE)
    ends(x[::-1, 2], x[3, 3, ...], n=1)
    assert x[3, 3].item() == 7


@pytest.mark.parametrize(
    "use", ["GA_AT1(a, 0) = 0", "GA_AT2(a, 0, 0.5f) = 0", "GA_AT2(b, 0, 0) = 0"]
)
def test_a_wrong_use_does_not_compile(context, use):
    source = f"""#include "cluda.h"
    #include <gpuarray/view.cuh>
    KERNEL void k(GA_VIEW(float, 2, a), GA_VIEW(const float, 2, b)) {{ {use}; }}"""
    with pytest.raises(ga.CompileError):
        ga.Kernel(source, "k", context=context)


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("check", "01")
def test_views_build_for_cuda_with_no_gpu(source, check, monkeypatch):
    monkeypatch.setenv("GPUARRAY_CHECK", check)
    program = ga.Program.from_file(SOURCES[source], target="sm_90")
    assert not program.log
    assert not any(signature.problem for signature in program.signatures.values())
    assert str(program.signatures["weigh"]) == (
        "weigh(ga::view<const float4, 1> points, ga::view<Body, 1> bodies)"
    )
