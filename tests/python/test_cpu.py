"""What only cpu0 does: its failures, its saved programs, its debugging and its shared arrays."""

import ctypes
import gc
import pathlib
import re
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gpuarray as ga

MANUAL = pathlib.Path(__file__).parents[2] / "docs/cpu.md"
MISTAKES = """#include <assert.h>
extern "C" __global__ void parts_warps(int *out) {
  if (threadIdx.x < 32) {
    __syncthreads();
    out[0] = 1;
  }
  __syncthreads();
}
extern "C" __global__ void parts_lanes(int *out) {
  for (int i = 0; i < threadIdx.x % 2; ++i) __syncthreads();
  __syncthreads();
}
extern "C" __global__ void asserts(int *out) {
  assert(threadIdx.x + blockIdx.x < 65);
}
extern "C" __global__ void traps(int *out) {
  if (threadIdx.x == 7 && blockIdx.x == 1) __trap();
}
extern "C" __global__ void fails_while_others_wait(int *out) {
  assert(blockIdx.x != 2);
  while (atomicAdd(out, 0) == 0) {}
}
extern "C" __global__ void prints(int *out) {
  if (threadIdx.x % 20 == 1) printf("%d %.1f %s\\n", threadIdx.x, threadIdx.x / 2.0f, "é");
}
"""
SCALE = """extern "C" __global__ void scale(int n, float *x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = 2 * expf(x[i]);
}"""


@pytest.fixture(scope="module")
def cpu():
    return ga.default_context("cpu0")


@pytest.fixture(scope="module", params=[False, True], ids=["optimised", "debug"])
def mistakes(request, cpu, tmp_path_factory):
    path = tmp_path_factory.mktemp("cpu") / "mistakes.cu"
    path.write_text(MISTAKES, encoding="utf-8")
    return ga.Program.from_file(path, context=cpu, debug=request.param)


def test_it_comes_last():
    assert ga.devices()[-1].id == "cpu0"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("parts_warps", r"mistakes.cu:4: parts_warps has a barrier that some .*mistakes.cu:7"),
        ("parts_lanes", r"cu:1[01]: parts_lanes has a barrier that some threads never reach"),
        ("asserts", r"cu:14: asserts failed .*< 65`, in thread \(63, 0, 0\) of block \(2, 0, 0\)"),
        ("traps", r"cu:17: traps called __trap, in thread \(7, 0, 0\) of block \(1, 0, 0\)"),
        ("fails_while_others_wait", r"cu:20: .*block \(2, 0, 0\)"),
    ],
)
def test_a_failure_is_reported_once_with_its_line(cpu, mistakes, name, message):
    out = ga.zeros(1, "int32", context=cpu)
    mistakes[name](out, grid=3, block=64)
    with pytest.raises(ga.KernelError, match=message):
        out.numpy()
    assert (out * 0 + 5).numpy() == 5


def test_a_failure_reaches_the_work_that_follows_on_another_stream(cpu, mistakes):
    out = ga.zeros(1, "int32", context=cpu)
    mistakes["asserts"](out, grid=3, block=64, stream=ga.Stream(context=cpu))
    with pytest.raises(ga.KernelError, match="assertion"):
        (out + 1).numpy()
    cpu.synchronize()


def test_printf_is_out_when_the_wait_returns(cpu, mistakes, capfd):
    mistakes["prints"].launch(None, grid=1, block=48).wait()
    assert capfd.readouterr().out == "1 0.5 é\n21 10.5 é\n41 20.5 é\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "__shared__ int a[60000];",
            ":2: .*240000 bytes of shared memory, and the limit is 232448",
        ),
        ("int a[200000];", ":2: .*800000 bytes of local memory, and the limit is 524288"),
    ],
)
def test_memory_past_a_gpus_limits_is_refused(cpu, body, message):
    source = f"\n__global__ void k(int *i) {{ {body} a[i[0]] = 1; i[1] = a[i[2]]; }}"
    with pytest.raises(ga.CompileError, match=message):
        ga.Kernel(source, "k", context=cpu)


def test_a_wide_integer_in_a_struct_is_where_the_host_has_it_or_is_refused(cpu):
    source = """struct S { int tag; __int128 value; };
    __global__ void k(S *s) { s[1].value = 7; }"""
    words = np.zeros(8, "uint64")
    try:
        ga.Kernel(source, "k", context=cpu)(words.view("V32"), grid=1, block=1)
    except ga.CompileError as refusal:
        assert ":2: " in str(refusal) and "Clang 18" in str(refusal)
    else:
        assert words[6] == words.sum() == 7


def test_one_barrier_in_two_branches_of_a_warp_is_an_error(cpu):
    source = """__device__ void meet() { __syncthreads(); }
    __global__ void k(int *x) {
      if (threadIdx.x % 2) x[0] = 1, meet(), x[1] = 1;
      else meet(), atomicAdd(x, 1);
    }"""
    with pytest.raises(ga.KernelError, match=r":1: k has a barrier .* do not reach together"):
        ga.Kernel(source, "k", context=cpu)(np.zeros(2, "int32"), grid=1, block=32)


def launch_warp(cpu, body, debug=False):
    source = f"""__global__ void k(int n, int *x) {{ int t = threadIdx.x, v = t + 1;
      {body}
      x[t] = v; }}"""
    x = np.arange(32, dtype="int32") % 2
    ga.Program(source, context=cpu, debug=debug)["k"](2, x, grid=1, block=32)
    return list(x)


IN_ROUNDS = "for (int i = 0; i < n; ++i) if (x[t] == i) "
SWAP = "v = __shfl_xor_sync(~0u, v, 1);"
SWAPPED = [(t ^ 1) + 1 for t in range(32)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (IN_ROUNDS + SWAP, SWAPPED),
        (IN_ROUNDS + "v = __shfl_xor_sync(0xffffu << (t & 16), v, 1);", SWAPPED),
        (IN_ROUNDS + "v = __ballot_sync(~0u, t < 4);", [15] * 32),
        (IN_ROUNDS + "v = __match_any_sync(~0u, n);", [-1] * 32),
        (IN_ROUNDS + "v = __reduce_add_sync(~0u, v);", [528] * 32),
        ("__shared__ int s[32];" + IN_ROUNDS + "s[t] = v, __syncwarp(), v = s[t ^ 1];", SWAPPED),
        (f"if (t % 2) {SWAP} if (x[t] == 0) {SWAP}", SWAPPED),
    ],
    ids=["shuffle", "halves", "vote", "match", "reduce", "syncwarp", "conditions"],
)
def test_lanes_that_come_late_to_a_warp_call_are_an_error_unless_they_can_wait(cpu, body, expected):
    assert launch_warp(cpu, body, debug=True) == expected
    with pytest.raises(ga.KernelError, match=r":2: k has lanes that .*debug=True"):
        launch_warp(cpu, body)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("", SWAPPED[:20] + list(range(21, 33))),
        ("__syncthreads();" + SWAP, list(range(1, 21)) + SWAPPED[20:]),
        ("__syncwarp();" + SWAP, list(range(1, 21)) + SWAPPED[20:]),
        ("if (t + x[t] >= 20 + t % 2) v = __shfl_xor_sync(~0u << 20, v, 1);", SWAPPED),
    ],
    ids=["return", "barrier", "syncwarp", "own mask"],
)
def test_lanes_may_skip_a_shuffle_that_they_never_make_up_for(cpu, rest, expected):
    assert launch_warp(cpu, f"if (t < 10 * n) {SWAP} {rest}") == expected


def test_a_misaligned_vector_does_not_end_the_process(python):
    code = """import numpy as np, gpuarray as ga
source = "__global__ void k(int *x) { ((int4 *)(x + 1))[threadIdx.x] = *(int4 *)(x + 258); }"
x = np.arange(300, dtype="int32")
ga.Kernel(source, "k", context="cpu0")(x, grid=1, block=64)
print(x[:6])"""
    assert python("-c", code).stdout == "[  0 258 259 260 261 258]\n"


def test_idle_lanes_touch_nothing_past_an_array(python):
    code = f"""import ctypes, mmap, numpy as np, gpuarray as ga
pages = np.frombuffer(mmap.mmap(-1, 3 * 4096), "float32")
for start in (0, 2 * 4096):
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(pages.ctypes.data + start), 4096, 0) == 0
scale = ga.Kernel({SCALE!r}, "scale", context="cpu0")
scale(1019, ga.from_dlpack(pages[1029:2048], device="cpu0"), n=1019)
print(pages[1024:2048].sum())"""
    assert python("-c", code).stdout == "2038.0\n"


@pytest.mark.parametrize("target", ["x86-64", "x86-64-v2"])
def test_a_program_for_an_older_processor_gives_the_same(cpu, target, tmp_path):
    source = pathlib.Path(__file__).with_name("threads.cu").read_text().split("TEST_KERNEL(")
    kept = [text for text in source[2:] if text.startswith(("sums_with_warps", "leaves_loops"))]
    text = "TEST_KERNEL(".join([*source[:2], *kept]) + SCALE
    ga.Program(text, target=target).save(tmp_path / "old.bin")
    program = ga.Program.load(tmp_path / "old.bin", context=cpu)
    values, out = np.arange(128, dtype="int32"), np.zeros(1, "int32")
    program["sums_with_warps"](128, values, out, grid=1, block=128)
    assert out == values.sum()
    x = np.linspace(0, 1, 45, dtype="float32")
    expected = 2 * np.exp(x)
    program["scale"](45, x, n=45)
    assert_allclose(x, expected, rtol=1e-6)


def test_a_program_for_a_newer_processor_is_refused(python, tmp_path):
    ga.Program(SCALE, target="x86-64-v4").save(tmp_path / "new.bin")
    code = f"import gpuarray as ga; ga.Program.load({str(tmp_path / 'new.bin')!r}, context='cpu0')"
    if "avx512vl" in pathlib.Path("/proc/cpuinfo").read_text():
        assert python("-c", code).returncode == 0
    else:
        assert re.search(r"x86-64-v4, and this processor is x86-64", python("-c", code).stderr)


def test_without_clang_a_saved_program_runs_and_a_build_names_the_package(cpu, python, tmp_path):
    ga.Program(SCALE, context=cpu).save(tmp_path / "scale.bin")
    code = f"""import numpy as np, gpuarray as ga
x = np.zeros(3, "float32")
ga.Program.load("scale.bin", context="cpu0")["scale"](3, x, n=3)
print(x, flush=True)
ga.Kernel({SCALE!r}, "scale", context="cpu0")"""
    result = python("-c", code, cwd=tmp_path, GPUARRAY_CLANG=tmp_path / "absent")
    assert result.stdout == "[2. 2. 2.]\n"
    assert re.search("UnavailableError: .*install.*clang", result.stderr)


def test_the_programs_rounding_is_not_the_kernels(cpu):
    libm, upward = ctypes.CDLL("libm.so.6"), 0x800
    x = ga.asarray(np.float32([1]), context=cpu)
    (x + x).numpy()
    tiny = ga.asarray(np.float32([1e-20]), context=cpu)
    libm.fesetround(upward)
    try:
        total = (x + tiny).numpy()
        assert libm.fegetround() == upward
    finally:
        libm.fesetround(0)
    assert total == 1


def test_idle_threads_sleep(cpu):
    def ticks():
        tasks = pathlib.Path("/proc/self/task").iterdir()
        ours = [task for task in tasks if (task / "comm").read_text() == "gpuarray-cpu\n"]
        return {task.name: (task / "schedstat").read_text() for task in ours}

    (ga.zeros(1 << 20, context=cpu) + 1).numpy()
    for _ in range(100):
        before = ticks()
        time.sleep(0.05)
        if ticks() == before:
            break
    assert before and ticks() == before


def test_the_manuals_first_program_runs():
    exec(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)[0], {})


def test_gdb_stops_on_a_line_and_prints_the_thread(python, tmp_path):
    page = MANUAL.read_text()
    blocks = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", page.split("## Debugging")[1], re.S)))
    (tmp_path / "blur.cu").write_text(blocks["cuda"])
    (tmp_path / "blur.py").write_text(blocks["python"])
    session = re.findall(r"\(gdb\) (.*)\n((?:\$.*\n)?)", blocks["console"])
    commands = [word for command, _ in session for word in ("-ex", command)]
    result = python("blur.py", cwd=tmp_path, launcher=["gdb", "-batch", "-nx", *commands, "--args"])
    answers = [answer.strip() for _, answer in session if answer]
    assert len(answers) >= 3 and re.findall(r"^\$.*", result.stdout, re.M) == answers, result


def test_numpy_and_cpu0_see_each_others_writes(cpu):
    host = np.arange(24.0).reshape(4, 6)
    for array in (
        ga.from_dlpack(host[:, ::-2], device=cpu),
        ga.asarray(host[:, ::-2], context=cpu, copy=False),
    ):
        host[0, 5] = -1
        array *= 2
        assert host[0, 5] == -2 and np.shares_memory(np.from_dlpack(array[:, ::-1]), host)
    for copy in (ga.asarray(host, context=cpu), ga.from_dlpack(host, device=cpu, copy=True)):
        assert not np.shares_memory(np.from_dlpack(copy), host)


def test_a_call_on_memory_that_numpy_has_is_done_when_it_returns(cpu):
    array = ga.zeros(1 << 22, context=cpu)
    view = np.from_dlpack(array)
    for expected in (1, 2, 3):
        array += 1
        assert view[-1] == expected
    del array
    gc.collect()
    ga.full(1 << 22, 9.0, context=cpu).synchronize()
    assert view.min() == view.max() == 3


def test_a_read_only_array_stays_so(cpu):
    host = np.ones(4)
    host.flags.writeable = False
    array = ga.from_dlpack(host, device=cpu)
    with pytest.raises(ValueError, match="read-only"):
        array += 1
    assert not np.from_dlpack(array).flags.writeable


def test_pytorch_and_cpu0_see_each_others_writes(cpu):
    torch = pytest.importorskip("torch")
    tensor = torch.zeros(1 << 20)
    array = ga.from_dlpack(tensor, device=cpu)
    array += 1
    assert tensor[-1] == 1 and torch.from_dlpack(array).data_ptr() == tensor.data_ptr()
    own = ga.zeros(1 << 20, "float32", context=cpu)
    lent = torch.from_dlpack(own)
    lent += 2
    own *= 3
    assert lent[-1] == 6
    scale = ga.Kernel(SCALE, "scale", context=cpu)
    for _ in range(3):
        scale(1 << 20, tensor.zero_(), n=1 << 20)
        assert_array_equal(tensor.numpy(), 2)
