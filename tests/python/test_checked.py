"""Checked mode reports each mistake with its line, harms no data, and lets right kernels be."""

import pathlib
import re

import numpy as np
import pytest

import gpuarray as ga

MISTAKES = pathlib.Path(__file__).with_name("mistakes.cu")
N = 1000


def seeded_mistakes():
    """Each kernel's name, and the line and the words of its report."""
    lines = MISTAKES.read_text().splitlines()
    names = [match[1] for line in lines if (match := re.match(r"KERNEL\((\w+)", line))]
    marks = [(i + 1, line.split("; // ")[1]) for i, line in enumerate(lines) if "; // " in line]
    return dict(zip(names, marks, strict=True))


@pytest.fixture(scope="module")
def checked(device):
    return ga.Context(device, check=True)


@pytest.fixture(scope="module")
def with_addresses(checked):
    if checked.device.backend == "opencl":
        pytest.skip("needs a device whose buffers have addresses")
    return checked


@pytest.fixture(scope="module")
def mistakes(checked):
    return ga.Program.from_file(MISTAKES, context=checked)


@pytest.fixture(scope="module")
def fill(checked):
    source = """#include "cluda.h"
    KERNEL void fill(GLOBAL_MEM float *out, int first, int count) {
      int i = ga_global_id(0);
      if (i < count) out[first + i] = 7;
    }"""
    return ga.Kernel(source, "fill", context=checked)


def arguments(context):
    at = np.arange(1, N + 1, dtype="int32")
    values = np.zeros(N, "float32"), np.ones(N, "float32"), at
    return [*(ga.asarray(value, context=context) for value in values), N]


def reported(context):
    with pytest.raises(ga.KernelError) as caught:
        context.synchronize()
    return str(caught.value)


@pytest.mark.parametrize("name", seeded_mistakes())
def test_a_seeded_mistake_is_found_on_its_line(mistakes, name):
    line, words = seeded_mistakes()[name]
    mistakes[name](*arguments(mistakes.context), grid=4, block=256, shared=128)
    message = reported(mistakes.context)
    assert message.startswith(f"mistakes.cu:{line}: {name} ")
    assert words in message


UNCHECKED_RUN = """
import gpuarray as ga, test_checked as tests
program = ga.Program.from_file(tests.MISTAKES, ["-lineinfo"])
for name in tests.seeded_mistakes():
    print("kernel:", name, flush=True)
    program[name](*tests.arguments(program.context), grid=4, block=256, shared=128)
    program.context.synchronize()"""


def test_compute_sanitizer_names_the_same_lines(cuda, python):
    sanitizer = "compute-sanitizer --destroy-on-device-error kernel --padding 64 --print-limit 0"
    settings = {"GPUARRAY_DEVICE": cuda.device.id, "GPUARRAY_CHECK": 0, "GPUARRAY_POOL": "off"}
    launcher = [*sanitizer.split(), "--show-backtrace", "no"]
    done = python("-c", UNCHECKED_RUN, cwd=MISTAKES.parent, launcher=launcher, **settings)
    ours, missed = seeded_mistakes(), set()
    for name, report in zip(ours, done.stdout.split("kernel: ")[1:], strict=True):
        # The assertion is the last, and is told on the other stream.
        lines = set(re.findall(r"mistakes.cu:(\d+)", report + done.stderr * (name == "assertion")))
        assert lines <= {str(ours[name][0])}
        missed |= set() if lines else {name}
    # These land in another array or variable, or in the padding of shared memory.
    assert missed <= {
        "bytes_for_elements",
        "shared_too_small",
        "shared_into_its_neighbour",
        "shared_counters",
        "constant_variable",
    }


def test_the_seeded_mistakes_assemble_with_checks_and_no_gpu(monkeypatch):
    monkeypatch.setenv("GPUARRAY_CHECK", "1")
    program = ga.Program.from_file(MISTAKES, target="sm_90")
    assert len(program.signatures) == len(seeded_mistakes()) == 30
    assert (
        str(program.signatures["gather"]) == "gather(float *out, const float *in, int *at, int n)"
    )


def test_the_bad_access_is_left_out_and_the_context_lives_on(checked, fill):
    arrays = [ga.zeros(256, "float32", context=checked) for _ in range(8)]
    fill(arrays[3], 0, 4096, n=4096)
    with pytest.raises(ga.DeviceError, match=r"<source>:4: fill wrote element \d+ of `out`"):
        arrays[0].numpy()
    assert [array.numpy().sum() for array in arrays] == [0, 0, 0, 7 * 256, 0, 0, 0, 0]
    fill(arrays[0], 0, 256, n=256)
    assert (arrays[0].numpy() == 7).all()


@pytest.mark.parametrize(
    "wait",
    [
        lambda out, _: out.numpy(),
        lambda out, _: repr(out),
        lambda out, _: out.context.synchronize(),
        lambda _, event: event.wait(),
        lambda _, event: event.future().result(),
    ],
    ids=["read", "repr", "context", "event", "future"],
)
def test_the_next_wait_raises_it_once(checked, fill, wait):
    out = ga.zeros(10, "float32", context=checked)
    event = fill.launch(out, 0, 11, n=11, stream=ga.Stream(context=checked))
    with pytest.raises(ga.KernelError, match="element 10 of"):
        wait(out, event)
    checked.synchronize()


def test_a_call_on_host_memory_raises_it_at_once(fill):
    with pytest.raises(ga.KernelError, match="element 10 of `out`, which has 10,"):
        fill(np.zeros(10, "float32"), 0, 11, n=11)


def test_an_empty_array_and_a_null_pointer_have_no_elements(checked, fill):
    for nothing in (ga.zeros(0, "float32", context=checked), None):
        fill(nothing, 0, 1, n=1)
        assert "element 0 of `out`, which has 0," in reported(checked)


def test_a_view_reaches_its_parent_and_no_further(checked, fill):
    whole = ga.zeros(100, "float32", context=checked)
    fill(whole[10:20], -10, 100, n=100)
    assert (whole.numpy() == 7).all()
    for first in (-11, 90):
        fill(whole[10:20], first, 1, n=1)
        assert (
            f"element {first} of `out`, which has 10 and is a view of an array that reaches from "
            "-10 to 89," in reported(checked)
        )


def test_a_graph_is_checked_at_each_replay(checked, fill):
    small, large = (ga.zeros(size, "float32", context=checked) for size in (10, 11))
    with ga.Graph(context=checked) as graph:
        fill(small, 0, 11, n=11)
    for _ in range(2):
        graph.launch()
        assert "element 10 of `out`, which has 10," in reported(checked)
    graph.set_argument(0, "out", large)
    graph.launch()
    assert (large.numpy() == 7).all()


FOLLOWERS = """
__device__ float own[4];
__device__ __noinline__ void put(float *to, int i) { to[i] = 1; }
extern "C" __global__ void follow(float *const *rows, int i) { rows[0][i] = 1; }
extern "C" __global__ void call(float *out, int i) {
  __shared__ float tile[4];
  float mine[4];
  put(own, 3), put(tile, 3), put(mine, 3), put(out, i);
  out[0] = own[3] + tile[3] + mine[3];
}
extern "C" __global__ void wait(volatile int *flag, int i) {
  if (blockIdx.x == 0) flag[i] = 1;
  while (flag[0] == 0) {}
}
extern "C" __global__ void stop(int *) { __trap(); }
extern "C" __global__ void keep(float *x, float **to) { *to = x; }
"""


@pytest.fixture(scope="module")
def followers(with_addresses):
    return ga.Program(FOLLOWERS, context=with_addresses)


def test_a_loaded_pointer_must_be_in_a_live_array(followers):
    context, follow = followers.context, followers["follow"]
    row, neighbour = (ga.zeros(128, "float32", context=context) for _ in range(2))
    rows = ga.zeros(1, "uint64", context=context)
    followers["keep"](row, rows, n=1)
    address = rows.item()
    follow(rows, 127, n=1)
    assert row.numpy()[127] == 1
    follow(rows, 128, n=1)
    message = reported(context)
    assert f":4: follow wrote 4 bytes at address {address + 512:#x}, which is in no live" in message
    assert not neighbour.numpy().any()


def test_a_released_array_is_no_longer_live(followers):
    context = followers.context
    row, rows = ga.zeros(128, "float32", context=context), ga.zeros(1, "uint64", context=context)
    followers["keep"](row, rows, n=1)
    followers["follow"](rows, 0, n=1)
    del row
    context.synchronize()
    followers["follow"](rows, 0, n=1)
    assert "which is in no live array" in reported(context)


def test_a_function_that_is_not_inlined_is_checked(followers):
    out = ga.zeros(10, "float32", context=followers.context)
    followers["call"](out, 9, grid=1, block=1)
    assert out.numpy()[0] == 3
    followers["call"](out, 10, grid=1, block=1)
    assert ":3: call wrote" in reported(followers.context)


def test_threads_do_not_wait_for_one_that_failed(followers):
    flag = ga.zeros(1, "int32", context=followers.context)
    followers["wait"](flag, 1, grid=2, block=1)
    assert "wait wrote element 1 of `flag`" in reported(followers.context)


def test_a_trap_is_reported(followers):
    followers["stop"](None, grid=1, block=1)
    assert ":15: stop trapped in thread" in reported(followers.context)


def test_what_cannot_be_checked_is_refused(with_addresses):
    source = """extern "C" __global__ void plain(int *x) { *x = 1; }
    extern "C" __global__ void heap(int **x) { *x = (int *)malloc(8); **(x + 1) = 1; }"""
    program = ga.Program(source, context=with_addresses)
    assert program["plain"].name == "plain"
    with pytest.raises(ga.DeviceError, match=r"heap: it cannot be checked, as .* malloc"):
        program["heap"]


def test_a_program_that_was_saved_without_checks_is_refused(device, tmp_path, monkeypatch):
    monkeypatch.delenv("GPUARRAY_CHECK", raising=False)
    source = '#include "cluda.h"\nKERNEL void k(GLOBAL_MEM int *x) { *x = 1; }'
    ga.Program(source, context=ga.Context(device)).save(tmp_path / "k.bin")
    loaded = ga.Program.load(tmp_path / "k.bin", context=ga.Context(device, check=True))
    with pytest.raises(ga.UnsupportedError, match="k cannot be checked, as it was loaded"):
        loaded["k"]


def test_a_program_that_was_saved_with_checks_keeps_them(checked, fill, tmp_path):
    fill.program.save(tmp_path / "fill.bin")
    context = ga.Context(checked.device)
    loaded = ga.Program.load(tmp_path / "fill.bin", context=context)["fill"]
    loaded(ga.zeros(3, "float32", context=context), 0, 4, n=4)
    assert "<source>:4: fill wrote element 3 of `out`" in reported(context)


def test_right_kernels_give_the_same_results(checked):
    x = np.random.default_rng(0).normal(size=(37, 101)).astype("float32")
    a = ga.asarray(x, context=checked)
    np.testing.assert_allclose((a.T * 2).sum(axis=1).numpy(), 2 * x.sum(axis=0), atol=1e-4)


def test_the_environment_checks_every_context(device, monkeypatch):
    monkeypatch.setenv("GPUARRAY_CHECK", "0")
    assert not ga.Context(device).check
    monkeypatch.setenv("GPUARRAY_CHECK", "1")
    assert ga.Context(device).check
    monkeypatch.setenv("GPUARRAY_CHECK", "yes")
    with pytest.raises(ValueError, match='GPUARRAY_CHECK is "yes"'):
        ga.Context(device)


def test_the_command_checks(checked, command):
    words = "run", MISTAKES, "one_past_the_end", "zeros:1000", "zeros:1000", "zeros:1000", N
    status, _, errors = command(*words, "--block", 256, "--check", "--device", checked.device.id)
    assert status != 0
    assert "mistakes.cu:10: one_past_the_end wrote element 1000 of `out`" in errors
    assert not list(pathlib.Path().glob("*.npy"))


def test_without_the_pool_an_allocation_has_its_exact_size(device, monkeypatch):
    monkeypatch.setenv("GPUARRAY_POOL", "off")
    context = ga.Context(device)
    array = ga.empty(1001, "uint8", context=context)
    assert context.pool_info().used_bytes == 1001
    del array
    assert context.pool_info().idle_bytes == 0


def test_the_tuner_passes_over_a_shape_that_only_reads_too_far(checked):
    source = """extern "C" __global__ void k(const float *x, float *y, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      float unused = ((const volatile float *)x)[blockDim.x == START ? 0 : n];
      if (i < n) y[i] = unused * 0 + 1;
    }"""
    context, n = ga.Context(checked.device), 1 << 16
    x, y = (ga.zeros(n, "float32", context=context) for _ in range(2))
    (start,) = ga.Kernel(source, "k", context=context, defines={"START": 1}).schedule(n)[1]
    kernel = ga.Kernel(source, "k", context=context, defines={"START": start})
    tuning = kernel.tune(x, y, n, n=n, store=False)
    others = [trial for trial in tuning.trials if trial.block != (start,)]
    assert others and tuning.best.block == (start,)
    assert all(f":3: k read element {n} of `x`, which has {n}," in t.message for t in others)


def test_oclgrind_sees_an_overrun_of_a_debug_build_without_the_pool(python):
    code = """if True:
        import gpuarray as ga
        source = "__kernel void k(__global char *x) {\\n x[1001] = 1; }"
        ga.Kernel(source, "k", debug=True)(ga.empty(1001, "int8"), grid=1, block=1)
        ga.default_context().synchronize()"""
    settings = {"GPUARRAY_DEVICE": "opencl0:0", "GPUARRAY_CHECK": 0, "GPUARRAY_POOL": "off"}
    result = python("-c", code, launcher=["oclgrind"], **settings)
    assert result.returncode == 0
    assert "Invalid write of size 1" in result.stderr
