"""PyTorch, CuPy and JAX on a CUDA device.

In each test of order, the work that must come first is slow, and the work that follows has been
run once before, since a first run can load code and so wait for the whole device by accident.
"""

import gc
import os

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga

N = 256
SPIN = """extern "C" __global__ void spin(float value, float *out) {
  for (long long start = clock64(); clock64() - start < 100000000;) {}
  out[threadIdx.x] = value;
}"""


@pytest.fixture(scope="module")
def gpu(cuda):
    if cuda.device.id != "cuda0":
        pytest.skip("the other libraries use the first GPU")
    return cuda


@pytest.fixture(scope="module")
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture(scope="module")
def jnp(gpu):
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    return pytest.importorskip("jax.numpy")


class InterfaceOnly:
    def __init__(self, array):
        self.array = array

    @property
    def __cuda_array_interface__(self):
        return self.array.__cuda_array_interface__


class Ready:
    """Gives a consumer a capsule that was made for a stream of the test's choosing."""

    def __init__(self, array, stream):
        self.__dlpack_device__ = array.__dlpack_device__
        self.capsule = array.__dlpack__(stream=stream, max_version=(1, 0))

    def __dlpack__(self, **_):
        return self.capsule


def test_torch_shares_memory_both_ways(gpu, torch):
    array = ga.asarray(np.arange(12, dtype="float32").reshape(3, 4), context=gpu)
    tensor = torch.from_dlpack(array[1:, ::2])
    assert tensor.tolist() == [[4, 6], [8, 10]]
    tensor += 100
    assert array[2].numpy().tolist() == [108, 9, 110, 11]
    back = ga.from_dlpack(tensor.T)
    assert back.numpy().tolist() == [[104, 108], [106, 110]]
    assert back.__cuda_array_interface__["data"][0] == tensor.data_ptr()
    assert torch.as_tensor(InterfaceOnly(array), device="cuda")[1].data_ptr() == tensor.data_ptr()


def test_cupy_shares_memory_both_ways(gpu, cupy):
    host = np.arange(12, dtype="int32").reshape(3, 4)
    array, theirs = ga.asarray(host, context=gpu), cupy.asarray(host)
    for index in (np.s_[:], np.s_[1:, ::2], np.s_[::-1, 1]):
        for take in (cupy.from_dlpack, lambda ours: cupy.asarray(InterfaceOnly(ours))):
            if array[index].strides[0] < 0:
                with pytest.raises(BufferError, match="negative"):
                    take(array[index])
                continue
            lent = take(array[index])
            assert lent.data.ptr == array[index].__cuda_array_interface__["data"][0]
            assert_array_equal(lent.get(), host[index])
        view = theirs[index]
        for borrowed in (ga.from_dlpack(view), ga.asarray(InterfaceOnly(view), context=gpu)):
            assert borrowed[:1].__cuda_array_interface__["data"][0] == view.data.ptr
            assert_array_equal(borrowed.numpy(), host[index])


def test_a_negative_stride_never_reaches_torch(gpu, torch):
    for take in (torch.from_dlpack, lambda ours: torch.as_tensor(InterfaceOnly(ours))):
        with pytest.raises((BufferError, RuntimeError, TypeError)):
            take(ga.zeros(4, context=gpu)[::-1])


def test_jax_shares_memory_both_ways(gpu, jnp, axpy, slow_fill):
    x = jnp.arange(N, dtype="float32") * 2
    assert ga.from_dlpack(x).__cuda_array_interface__["data"][0] == x.unsafe_buffer_pointer()
    y = ga.zeros(N, "float32", context=gpu)
    with pytest.raises(ValueError, match="read-only"):
        axpy(N, 1, y, x, n=N)
    assert float((jnp.from_dlpack(y) + 1).sum()) == N
    slow_fill(y, 1, stream=ga.Stream(context=gpu))
    axpy(N, 1, x, y, n=N)
    slow_fill(y[:1], 7, stream=ga.Stream(context=gpu))
    lent = jnp.from_dlpack(y)
    assert np.asarray(lent + 1).tolist() == [8, *range(4, 2 * N + 2, 2)]
    assert lent.unsafe_buffer_pointer() == y.__cuda_array_interface__["data"][0]


@pytest.mark.parametrize("ours_apart", [False, True])
@pytest.mark.parametrize("theirs_apart", [False, True])
def test_a_kernel_is_ordered_with_torchs_stream(
    gpu, torch, axpy, slow_fill, theirs_apart, ours_apart
):
    stream = ga.Stream(context=gpu) if ours_apart else None
    with torch.cuda.stream(torch.cuda.Stream() if theirs_apart else torch.cuda.default_stream()):
        x, y = torch.zeros(N, device="cuda"), torch.zeros(N, device="cuda")
        for value in (1, 2):
            y.zero_()
            torch.cuda._sleep(100_000_000)
            x.fill_(value)
            axpy(N, 10, x, y, n=N, stream=stream)
            assert y.tolist() == [10 * value] * N
            slow_fill(y, value, stream=stream)
            assert (y + 1).tolist() == [value + 1] * N


@pytest.mark.parametrize("protocol", [lambda array: array, InterfaceOnly], ids=["dlpack", "cai"])
@pytest.mark.parametrize("apart", [False, True])
def test_a_kernel_is_ordered_with_cupys_stream(gpu, cupy, axpy, slow_fill, apart, protocol):
    spin, ours = cupy.RawKernel(SPIN, "spin"), ga.Stream(context=gpu)
    with cupy.cuda.Stream(non_blocking=True) if apart else cupy.cuda.Stream.null:
        x, y = cupy.zeros(N, "float32"), cupy.zeros(N, "float32")
        for value in (1, 2):
            y.fill(0)
            spin((1,), (N,), (np.float32(value), x))
            axpy(N, 10, protocol(x), protocol(y), n=N, stream=ours)
            assert y.get().tolist() == [10 * value] * N
            event = slow_fill(y, value, stream=ours)
            assert not event.done()
            assert (y + 1).get().tolist() == [value + 1] * N


@pytest.mark.parametrize("number", [None, 0, 1, 2, "own"])
def test_an_export_is_ordered_with_the_stream_that_it_names(gpu, cupy, slow_fill, number):
    special = {2: cupy.cuda.Stream.ptds, "own": cupy.cuda.Stream(non_blocking=True)}
    consumer = special.get(number, cupy.cuda.Stream.null)
    array, producer = ga.zeros(N, "float32", context=gpu), ga.Stream(context=gpu)
    with consumer:
        for value in (1, 2):
            event = slow_fill(array, value, stream=producer)
            ready = Ready(array, consumer.ptr if number == "own" else number)
            assert not event.done()
            assert (cupy.from_dlpack(ready) + 1).get().tolist() == [value + 1] * N


def test_an_export_to_stream_minus_one_adds_no_wait(gpu, slow_fill):
    array = ga.zeros(N, "float32", context=gpu)
    event = slow_fill(array, 1, 0.5, stream=ga.Stream(context=gpu))
    capsule = array.__dlpack__(stream=-1)
    ga.Stream.default(gpu).synchronize()
    assert capsule and not event.done()


@pytest.mark.parametrize("protocol", ["dlpack", "cai"])
def test_an_export_outlasts_the_work_on_a_side_stream(gpu, torch, protocol):
    side = torch.cuda.Stream()
    for _ in range(3):
        array = ga.asarray(np.ones(1 << 20, "float32"), context=gpu)
        take = torch.from_dlpack if protocol == "dlpack" else torch.as_tensor
        tensor = take(array if protocol == "dlpack" else InterfaceOnly(array))
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            torch.cuda._sleep(200_000_000)
            total = tensor.sum()
        del array, tensor
        fresh = ga.zeros(1 << 20, "float32", context=gpu)
        side.synchronize()
        assert total.item() == 1 << 20 and not fresh.numpy().any()


@pytest.mark.parametrize("crossing", ["import", "export", "export by interface"])
@pytest.mark.parametrize("theirs_apart", [False, True])
def test_a_shared_array_stays_ordered_with_torch(gpu, torch, slow_fill, crossing, theirs_apart):
    with torch.cuda.stream(torch.cuda.Stream() if theirs_apart else torch.cuda.default_stream()):
        if crossing == "import":
            tensor = torch.zeros(N, device="cuda")
            array = ga.asarray(tensor)
        else:
            array = ga.zeros(N, "float32", context=gpu)
            is_dlpack = crossing == "export"
            tensor = (
                torch.from_dlpack(array) if is_dlpack else torch.as_tensor(InterfaceOnly(array))
            )
        for value, stream in enumerate((None, None, ga.Stream(context=gpu))):
            event = slow_fill(array, value, stream=stream)
            assert not event.done()
            assert (tensor + 1).tolist() == [value + 1] * N
            torch.cuda._sleep(100_000_000)
            tensor.fill_(10 + value)
            assert (array + 1).numpy().tolist() == [11 + value] * N


@pytest.mark.parametrize("protocol", [lambda array: array, InterfaceOnly], ids=["dlpack", "cai"])
@pytest.mark.parametrize("kind", ["own", "external", "per thread"])
def test_an_import_stays_ordered_with_cupy(gpu, cupy, slow_fill, protocol, kind):
    spin, own = cupy.RawKernel(SPIN, "spin"), cupy.cuda.Stream(non_blocking=True)
    streams = {"own": own, "per thread": cupy.cuda.Stream.ptds}
    with streams.get(kind) or cupy.cuda.ExternalStream(own.ptr):
        theirs = cupy.zeros(N, "float32")
        array = ga.asarray(protocol(theirs), context=gpu)
        for value in (1, 2):
            event = slow_fill(array, value)
            assert not event.done()
            assert (theirs + 1).get().tolist() == [value + 1] * N
            spin((1,), (N,), (np.float32(10 + value), theirs))
            assert array.numpy().tolist() == [10 + value] * N


def test_an_import_outlives_the_stream_that_it_came_from(gpu, cupy):
    for value in range(100):
        with cupy.cuda.Stream(non_blocking=True):
            array = ga.asarray(cupy.full(N, value, "float32"))
        assert (array + 1).numpy().tolist() == [value + 1] * N
    gpu.synchronize()


@pytest.mark.parametrize("where", ["cuda", "cpu"])
def test_a_lazily_negated_or_conjugated_tensor_is_refused(torch, axpy, where):
    conjugated = torch.full((1,), 1 + 2j, device=where).conj()
    for tensor, cure in ((conjugated, "resolve_conj"), (conjugated.imag, "resolve_neg")):
        for take in (ga.from_dlpack, ga.asarray):
            with pytest.raises((BufferError, RuntimeError), match=cure):
                take(tensor)
    with pytest.raises(ValueError, match="resolve_neg"):
        axpy(1, 1, conjugated.imag, torch.zeros(1, device="cuda"), n=1)


def test_a_kernel_runs_on_torchs_stream(gpu, torch, slow_fill):
    theirs = torch.cuda.Stream()
    ours = ga.Stream.wrap(theirs.cuda_stream, context=gpu)
    event = slow_fill(ga.zeros(N, "float32", context=gpu), 1, stream=ours)
    theirs.synchronize()
    assert event.done()


def test_a_tensor_is_returned_when_its_work_is_done(gpu, torch, slow_fill, eventually):
    gc.collect()
    tensor = torch.zeros(1 << 20, device="cuda")
    held = torch.cuda.memory_allocated() - tensor.nbytes // 2
    slow_fill(tensor[:N], 1, 0.3)
    del tensor
    assert torch.cuda.memory_allocated() > held
    assert eventually(lambda: torch.cuda.memory_allocated() < held)


CALLS = {
    "by position": lambda axpy, x, y: axpy(N, 2, x, y, n=N),
    "by name": lambda axpy, x, y: axpy(n=N, a=2, x=x, y=y),
    "bound": lambda axpy, x, y: axpy.bind(N, 2, x, y, n=N)(),
    "imported": lambda axpy, x, y: axpy(N, 2, ga.asarray(x), ga.from_dlpack(y), n=N),
    "general path": lambda axpy, x, y: axpy(N, 2, x, y, n=[N]),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_launch_is_captured_in_torchs_graph(torch, quick_axpy, call):
    x, y = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call(quick_axpy, x + 1, y)
        result = y * 10
    assert not y.any()
    for replay in (1, 2):
        graph.replay()
        assert result.tolist() == [40 * replay] * N


def test_an_import_is_launched_on_the_current_stream(torch, quick_axpy):
    x, y = torch.ones(N, device="cuda"), torch.zeros(N, device="cuda")
    ours = ga.asarray(x), ga.asarray(y)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        quick_axpy(N, 2, *ours, n=N)
    assert not y.any()
    graph.replay()
    assert ours[1].numpy().tolist() == [2] * N


def test_torchs_graph_keeps_our_arrays_and_stays_ordered_with_them(gpu, torch, program, eventually):
    context, side = ga.Context(gpu.device), torch.cuda.Stream()
    axpy = ga.Program.from_file(program._path, context=context)["axpy"]
    x, y = ga.zeros(N, "float32", context=context), torch.zeros(N, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        axpy(N, 2, x, y, n=N)
    with torch.cuda.stream(side):
        x[...] = 3
        torch.cuda._sleep(100_000_000)
        graph.replay()
        x[...] = 4
        del x, axpy
        ga.zeros(N, "float32", context=context)
        graph.replay()
        assert y.tolist() == [14] * N
    del graph
    assert eventually(lambda: context.pool_info().used_bytes == 0)


@pytest.mark.parametrize("bound", [False, True])
def test_a_launch_on_a_wrapped_stream_is_captured(gpu, torch, axpy, bound):
    x = ga.asarray(np.ones(N, "float32"), context=gpu)
    theirs, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    options = {"n": N, "stream": ga.Stream.wrap(theirs.cuda_stream, context=gpu)}
    launch = axpy.bind(N, 1, x, x, **options)
    with torch.cuda.graph(graph, stream=theirs):
        launch() if bound else axpy(N, 1, x, x, **options)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(100_000_000)
        graph.replay()
    assert x.numpy().tolist() == [2] * N


def test_what_cannot_be_captured_is_refused(torch, axpy):
    x, graph = torch.ones(N, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x += 1
        with pytest.raises(ga.DeviceError, match="capturing"):
            axpy.launch(N, 2, x, x, n=N)
        with pytest.raises(ga.DeviceError, match="capturing"):
            ga.asarray(x).numpy()
    graph.replay()
    assert x.tolist() == [2] * N


def test_a_launch_is_captured_in_cupys_graph(cupy, quick_axpy):
    x, y = cupy.ones(N, "float32"), cupy.zeros(N, "float32")
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        quick_axpy(N, 2, x, y, n=N)
        graph = stream.end_capture()
        assert not y.any()
        graph.launch()
        assert y.get().tolist() == [2] * N


@pytest.mark.parametrize("kind", ["default", "own", "external"])
def test_a_call_runs_on_torchs_current_stream(gpu, torch, cupy, quick_axpy, kind):
    owner = cupy.cuda.Stream(non_blocking=True)
    streams = {"default": torch.cuda.default_stream(), "own": torch.cuda.Stream()}
    with torch.cuda.stream(streams.get(kind) or torch.cuda.ExternalStream(owner.ptr)):
        x, y = torch.nn.Parameter(torch.zeros(N, device="cuda")), torch.zeros(N, device="cuda")
        for value in (1, 2, 3):
            y.zero_()
            torch.cuda._sleep(100_000_000)
            x.data.fill_(value)
            quick_axpy(N, 10, x, y, n=N)
            assert value == 1 or not torch.cuda.current_stream().query()
            assert y.tolist() == [10 * value] * N


def test_a_call_takes_the_arrays_of_two_libraries(gpu, torch, cupy, quick_axpy):
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        x, y = torch.zeros(N, device="cuda"), cupy.zeros(N, "float32")
        for value in (1, 2):
            y.fill(0)
            torch.cuda._sleep(100_000_000)
            x.fill_(value)
            quick_axpy(N, 10, x, y, n=N)
            assert y.get().tolist() == [10 * value] * N


def test_cupys_arrays_are_checked_like_our_own(cupy, quick_axpy):
    y = cupy.zeros(N, "float32")
    quick_axpy(N - 1, 2, cupy.ones(N, "float32"), y[1:], n=N)
    with pytest.raises(TypeError, match=r"\(x\)"):
        quick_axpy(N, 1, y.astype("int32"), y, n=N)
    with pytest.raises(ValueError, match="not contiguous"):
        quick_axpy(N // 2, 1, y[::2], y, n=N)
    assert y.get().tolist() == [0] + [2] * (N - 1)


def test_foreign_arrays_are_checked_like_our_own(torch, quick_axpy):
    axpy = quick_axpy
    y = torch.zeros(N, device="cuda")
    axpy(N, 1, y, y, n=N)
    with pytest.raises(ValueError, match="resolve_neg"):
        axpy(1, 1, torch.full((1,), 2j, device="cuda").conj().imag, y, n=1)
    with pytest.raises(ValueError, match=r"\(x\)"):
        axpy(N, 1, y.to_sparse(), y, n=N)
    for dtype in (torch.float64, torch.bfloat16):
        with pytest.raises(TypeError, match=r"\(x\)"):
            axpy(N, 1, y.to(dtype), y, n=N)
    with pytest.raises(ValueError, match="not contiguous"):
        axpy(N // 2, 1, y[::2], y, n=N)
    axpy(N - 1, 2, torch.ones(N), y[1:], n=N)
    assert y.tolist() == [0] + [2] * (N - 1)
