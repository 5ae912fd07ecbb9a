"""CUDA C++ on OpenCL devices. A test that takes `context` also holds CUDA to the same answers."""

import pathlib

import numpy as np
import pytest

import gpuarray as ga
import random_kernels

SOURCE = pathlib.Path(__file__).with_name("translated.cu")
SMALL = "__global__ void put(int *p) { p[threadIdx.x] = 7; }"
SMALL_IN_DIALECT = '#include "cluda.h"\nKERNEL void put(GLOBAL_MEM int *p) { p[LID_0] = 7; }'


def line_of(text):
    lines = SOURCE.read_text().splitlines()
    return f"translated.cu:{1 + next(i for i, line in enumerate(lines) if text in line)}"


@pytest.fixture(scope="session")
def opencl(context):
    if context.device.backend != "opencl":
        pytest.skip("needs an OpenCL device")
    return context


@pytest.fixture(scope="session")
def translated(context):
    return ga.Program.from_file(SOURCE, context=context, instances=["repeat<short, 2>"])


def put(program):
    out = np.zeros(1, "int32")
    program["put"](out, n=1, block=1)
    return out[0]


def test_plain_cuda_runs_with_its_own_signature(translated):
    y = np.zeros(1000, "float32")
    translated["scale"](a=2, x=np.arange(1000, dtype="float32"), y=y, n=1000)
    assert y.tolist() == list(range(0, 2000, 2))
    assert str(translated["scale"].signature) == "scale(int n, float a, const float *x, float *y)"
    assert translated["scale"].attributes["max_threads_per_block"] <= 1024
    with pytest.raises(TypeError, match="takes float32"):
        translated["scale"](a=2, x=np.zeros(3), y=y, n=3)


def test_names_that_opencl_reserves(translated):
    out = np.zeros(1, "int32")
    translated["dot"](np.int32([2]), kernel=out, local=3, M_PI_F=20, grid=1, block=1)
    assert out[0] == 90 + 5 + 2 + 100


def test_conversions_saturate_and_long_shifts_empty(translated):
    out = np.zeros((4, 7), "int64")
    x, counts = np.float32([-1.9, 3e9, -1e20, np.nan]), np.int32([1, 31, 32, 33])
    translated["edges"](x, counts, out, grid=1, block=4)
    assert out.T.tolist() == [
        [-1, 2**31 - 1, -(2**31), 0],
        [0, 3_000_000_000, 0, 0],
        [-1, 3_000_000_000, -(2**63), -(2**63)],
        [1, 31, 32, 33],
        [2, 2**31, 0, 0],
        [2**30, 1, 0, 0],
        [-0x38000000, -1, -1, -1],
    ]


def test_rounding_is_cudas(translated):
    a, out = np.float32(1 + 2**-12), np.zeros(7, "float32")
    translated["rounding"](np.float32([a, a * a, np.nan, 7]), out, grid=1, block=1)
    assert out.tolist() == [2**-24, 0, a, a, a / np.float32(7), np.sqrt(np.float32(7)), 1]


def test_memory_may_be_read_as_another_type(translated, context):
    words, out = ga.zeros(1, "int32", context=context), np.zeros(4, "int32")
    translated["puns"](words, words.view("float32"), out, grid=1, block=1, shared=4)
    assert out[:2].view("float32").tolist() == [2, 2]


def test_arrays_are_aligned_for_float4(translated, opencl):
    out = np.int32([0, -1])
    translated["alignments"](out, grid=1, block=4, shared=4)
    assert out[1] == 0


@pytest.mark.parametrize("shape", [{"grid": 1}, {"n": 1024}])
@pytest.mark.parametrize("source", [SMALL, SMALL_IN_DIALECT], ids=["cuda", "dialect"])
def test_a_block_may_have_1024_threads(context, source, shape):
    out = np.zeros(1024, "int32")
    ga.Kernel(source, "put", context=context)(out, block=1024, **shape)
    assert (out == 7).all()


@pytest.mark.parametrize("bounds", ["__launch_bounds__(1024)", "checked"])
def test_registers_are_spared_for_a_block_that_must_fit(device, bounds):
    if device.kind != "gpu":
        pytest.skip("only a GPU's registers limit a block")
    source = """__global__ void BOUNDS grow(int *p, int rounds) {
      int own[COUNT];
      _Pragma("unroll") for (int i = 0; i < COUNT; ++i) own[i] = p[i * 1024 + threadIdx.x];
      while (rounds--) _Pragma("unroll") for (int i = 1; i < COUNT; ++i) own[i] += own[i - 1];
      _Pragma("unroll") for (int i = 0; i < COUNT; ++i) p[i * 1024 + threadIdx.x] = own[i];
    }"""
    checked = bounds == "checked"
    data = np.ones((24 if checked else 100, 1024), "int32")
    defines = {"BOUNDS": "" if checked else bounds, "COUNT": len(data)}
    expected = data.cumsum(0).cumsum(0)
    context = ga.Context(device, check=checked)
    ga.Kernel(source, "grow", context=context, defines=defines)(data, 2, grid=1, block=1024)
    assert (data == expected).all()


def test_launch_bounds_limit_the_block(context):
    kernel = ga.Kernel(SMALL.replace("put", "__launch_bounds__(512) put"), "put", context=context)
    with pytest.raises(ValueError, match="limit of 512"):
        kernel(np.zeros(1024, "int32"), grid=1, block=513)


def test_lanes_of_a_vector_outlive_their_loop(translated):
    out = np.zeros(2, "float32")
    translated["after_loop"](np.float32([[1, 2], [9, 4], [5, 6]]), out, grid=1, block=1)
    assert out.tolist() == [9, 4]


def test_a_pointer_may_lead_into_any_memory_or_be_null(translated):
    data, out = np.arange(16, dtype="float32"), np.zeros((4, 3), "float32")
    translated["any_memory"](data, out, grid=1, block=4)
    assert out.tolist() == [[0, 2.5, 1], [101, 2.5, 2], [202, 3, 4], [-1, -1, 8]]
    assert data.tolist() == [2.5, *range(1, 16)]


def test_a_list_may_lead_from_a_threads_own_memory_into_shared(translated):
    sums = np.zeros((8, 8), "int32")
    translated["chains"](sums, grid=1, block=64)
    assert (sums == 100 + np.arange(64).reshape(8, 8).cumsum(1)).all()


def test_structs_and_vectors_keep_cudas_layout(translated):
    fields = [("tag", "i1"), ("weight", "f8"), ("ids", "i2", 3), ("flag", "?")]
    padded = np.array((1, 0.5, (1, 2, 3), True), np.dtype(fields, align=True))[()]
    rows, out = np.float32([[0, 0, 0], [4000, 0, 0]]), np.zeros(1)
    translated["by_value"](padded, (0, 0, 100), True, (0, 0, 0, 200), rows, out, grid=1, block=1)
    assert out[0] == -(0.5 + 12 + 1 + 100 + 200 + 4000)


def test_shared_pointers_are_followed_through_memory_and_integers(translated):
    data = np.arange(8, dtype="int32")
    translated["swapping"](data, 3, grid=1, block=8)
    assert data.tolist() == (np.roll(np.arange(8), -3) + 3).tolist()


def test_variables_are_read_written_and_kept(translated, context):
    out = np.zeros(3, "float32")
    translated["with_variables"](out, grid=1, block=3, shared=12)
    assert out.tolist() == [33, 22, 11]
    translated.variable("taps", "float32")[1:] = 5
    translated["with_variables"](out, grid=1, block=3, shared=12)
    assert out.tolist() == [35, 25, 11]
    assert translated.variable("calls", "int32").numpy()[0] == 6
    again = ga.Program.from_file(SOURCE, context=context, instances=["repeat<short, 2>"])
    assert again.variable("taps", "float32").numpy().tolist() == [1, 2, 3]


def test_atomics_on_floats_and_64_bits(translated):
    totals = np.zeros(1, "float32"), np.zeros(1), np.zeros(1, "uint64")
    translated["adding"](*totals, grid=50, block=64)
    assert [total[0] for total in totals] == [1600, 800, 63 << 58]


def test_barriers_count_threads_that_have_returned(translated):
    data = np.arange(128, dtype="int32")
    translated["after_return"](74, data, grid=2, block=64)
    assert data.tolist() == [*range(63 + 96, 95, -1), *range(73 + 15, 63 + 15, -1), *range(74, 128)]


def test_both_sides_of_a_branch_may_have_barriers(translated):
    data = np.ones(128, "int32")
    translated["either_sum"](32, data, grid=2, block=64)
    assert data[::64].tolist() == [64, 32]


def test_a_loop_may_have_two_ways_in(translated):
    data = np.int32([2, 2, 1, 1])
    translated["two_ways_in"](data, grid=1, block=4)
    assert data.tolist() == [44, 44, 17, 13]


@pytest.mark.parametrize("block", [(64, 1), (16, 4)])
def test_warp_calls_that_all_threads_reach_run_everywhere(translated, block):
    data = np.arange(64, dtype="int32")
    translated["every_warp"](data, grid=(1, 1), block=block)
    assert data.tolist() == [496 + 32] * 32 + [1520 + 8] * 32


@pytest.mark.parametrize("block", [(64, 1), (16, 4)])
def test_warp_calls_under_a_condition(translated, context, block):
    data = np.arange(64, dtype="int32")
    try:
        translated["first_warp"](data, grid=(1, 1), block=block)
    except ga.DeviceError as refusal:
        assert "Intel" in context.device.properties["platform"] and block[1] > 1
        assert f"{line_of('__shfl_xor_sync')}: __shfl_xor_sync" in str(refusal)
        assert "one row" in str(refusal)
    else:
        assert data.tolist() == [496] * 32 + list(range(32, 64))


def test_lanes_may_shuffle_what_only_their_leader_has_set(translated):
    counts, data = np.int32([5, 100]), np.zeros(32, "int32")
    translated["from_leader"](counts, data, grid=1, block=32)
    assert counts.tolist() == [6, 120] and data.tolist() == [215] * 32


def test_lanes_wait_for_their_mask_and_barriers_for_all(translated):
    data = np.arange(112, dtype="int32")
    translated["parting"](data, grid=1, block=112)
    expected = np.arange(112)
    for warp in range(3):
        lanes = expected[32 * warp : 32 * warp + 32]
        lanes[1::2] = np.roll(lanes[1::2], -warp)
        lanes[:] = lanes.sum() + 100 * lanes[5]
    expected[:96] = expected[95::-1]
    expected[96:106] = 0b1010101010
    assert data.tolist() == expected.tolist()


def test_the_active_mask_under_a_condition_is_right_or_refused(translated):
    data = np.zeros(8, "int32")
    if problem := translated.signatures["active"].problem:
        assert (
            f"{line_of('__activemask')}: __activemask" in problem and "cpu0 can run it" in problem
        )
    else:
        translated["active"](data, grid=1, block=8)
        assert data.tolist() == [7, 7, 7, 0, 0, 0, 0, 0]


def test_code_that_counts_on_lockstep_is_right_or_refused(translated, opencl):
    data = np.arange(64, dtype="int32")
    if problem := translated.signatures["in_step"].problem:
        assert f"{line_of('+= row[threadIdx.x + step]')}: volatile shared memory" in problem
    else:
        translated["in_step"](data, grid=1, block=64)
        assert data[0] == 2016


def test_a_shift_that_counts_on_lockstep_is_right_or_refused(translated, opencl):
    data = np.arange(32, dtype="int32")
    if problem := translated.signatures["shift_in_step"].problem:
        assert f"{line_of('= row[threadIdx.x - 1]')}: volatile shared memory" in problem
    else:
        translated["shift_in_step"](data, grid=1, block=32)
        assert data.tolist() == [0, *range(31)]


def test_volatile_memory_between_barriers_needs_no_warps(translated):
    data = np.arange(64, dtype="int32")
    translated["volatile_with_barriers"](data, grid=1, block=64)
    assert data[0] == 2016


def test_a_clock_runs_or_is_refused(translated):
    cycles = np.zeros(1, "int64")
    if problem := translated.signatures["timed"].problem:
        assert f"{line_of('start = clock64')}: it needs a clock" in problem
    else:
        translated["timed"](cycles, grid=1, block=1)
        assert cycles[0] >= 1000


def test_templates_are_instantiated_with_the_program_or_later(translated, opencl):
    data = np.int16([3])
    translated["repeat<short, 2>"](data, grid=1, block=1)
    late = "template <int n> __global__ void add(short *p) { *p += n; }"
    program = ga.Program(late, context=opencl, instances=["add<1>"])
    program["add<-1>"](data, grid=1, block=1)
    assert data[0] == 11


def test_what_opencl_cannot_run_is_refused_alone_with_its_line(opencl):
    source = f"""__device__ int fib(int n) {{ return n < 2 ? n : fib(n - 1) + fib(n - 2); }}
    __global__ void recursive(int *p) {{ *p = fib(*p); }}
    __global__ void indirect(int *p, int (**f)(int)) {{ *p = (*f)(1); }}
    __global__ void heap(int **p) {{ *p = (int *)malloc(4); }}
    __global__ void wide(long *p) {{ *p = ((__int128)*p * p[1]) / p[2]; }}
    __device__ int cell, *address = &cell; __global__ void linked(int *p) {{ *p = *address; }}
    {SMALL}"""
    program = ga.Program(source, context=opencl, path="hard.cu")
    causes = {
        "recursive": "cannot call fib, which is recursive",
        "indirect": "through a pointer",
        "heap": "no heap",
        "wide": "128 bits",
        "linked": "address cannot be used",
    }
    for line, (name, cause) in enumerate(causes.items(), 2):
        with pytest.raises(ga.DeviceError, match=f"{name}: hard.cu:{line}: .*{cause}"):
            program[name]
    assert put(program) == 7


def test_a_failed_assertion_is_raised_and_the_context_lives_on(opencl):
    source = """__device__ int bound = 40;
    __global__ void guarded(int *p) {
      extern __shared__ int row[];
      assert(p[threadIdx.x] < bound);
      row[threadIdx.x] = p[threadIdx.x];
      __syncthreads();
      p[threadIdx.x] = row[0] + 1;
    }"""
    kernel = ga.Kernel(source, "guarded", context=opencl, path="g.cu")
    message = r"g.cu:4: guarded failed the assertion `p\[threadIdx.x\] < bound` in thread \(2, 0, 0"
    with pytest.raises(ga.KernelError, match=message):
        kernel(np.int32([0, 1, 40, 3]), grid=1, block=4, shared=16)
    data = np.int32([5, 1, 2, 3])
    kernel(data, grid=1, block=4, shared=16)
    assert data.tolist() == [6] * 4


def test_printf_takes_cs_formats(opencl, python):
    source = r"""__global__ void say(long long n, float x) {
      printf("%lld %zu|%5.2lf %s %c %#x 100%%\n", n, sizeof x, x, "é?", 'c', 255u);
    }"""
    script = "import gpuarray as ga, sys; k = ga.Kernel(sys.argv[1], 'say', debug=True)"
    launch = "k.launch(-2**40, 1.5, grid=1, block=1).wait()"
    done = python("-c", f"{script}; {launch}", source, GPUARRAY_DEVICE=opencl.device.id)
    assert done.stdout == f"{-(2**40)} 4| 1.50 é? c 0xff 100%\n", done.stderr


def test_a_device_without_doubles_runs_the_other_kernels(opencl, python):
    script = f"""import gpuarray as ga
program = ga.Program('{SMALL}\\n__global__ void f(float *p) {{ *p *= 0.1; }}',
                     path='double.cu')
print(*(kernel.problem for kernel in program.signatures.values()), sep="|")"""
    printed = python(
        "-c", script, GPUARRAY_OPENCL_NO_DOUBLE=1, GPUARRAY_DEVICE=opencl.device.id
    ).stdout
    assert printed == "double.cu:2: it needs double precision, which this device lacks|None\n"


def test_errors_point_at_the_users_line(opencl):
    with pytest.raises(ga.CompileError, match=r"mine.cu:2:\d+: error: .*'missing'"):
        ga.Program(
            "__global__ void f(int *p) {\n*p = missing; }", context=opencl, path="mine.cu"
        ).wait()


def test_sources_with_both_spellings_stay_opencl_c(opencl):
    both = """#ifdef __CUDACC__
    __global__ void put(int *p) { *p = 1; }
    #else
    __kernel void put(__global int *p) { *p = 2; }
    #endif"""
    assert put(ga.Program(both, context=opencl)) == 2
    assert put(ga.Program(both, context=opencl, language="cuda")) == 1
    macro = "__global__ void put(__global int *p) { *p = 3; }"
    assert put(ga.Program(macro, context=opencl, defines={"__global__": "__kernel"})) == 3
    with pytest.raises(ga.CompileError):
        ga.Program(SMALL, context=opencl, language="opencl").wait()


def test_a_language_must_be_known_and_suit_the_target():
    with pytest.raises(ValueError, match='"cuda" or "opencl"; got "hip"'):
        ga.Program(SMALL, target="opencl", language="hip")
    with pytest.raises(ga.UnsupportedError, match="does not take OpenCL C"):
        ga.Program(SMALL, target="sm_90", language="opencl").wait()
    with pytest.raises(ValueError, match='the target "opencl"'):
        print(ga.Program(SMALL, target="sm_90").translation)


def test_a_translation_is_cached(opencl):
    ga.Program(SMALL, context=opencl).wait()
    compiles = ga.cache_info().compiles
    assert put(ga.Program(SMALL, context=opencl)) == 7
    assert ga.cache_info().compiles == compiles


def test_what_was_translated_runs_where_there_is_no_clang(opencl, command, python, tmp_path):
    pathlib.Path("put é.cu").write_text("__device__ int seven = 7;\n" + SMALL.replace("7", "seven"))
    assert command("translate", "put é.cu", "-o", "put.cl") == (0, "", "")
    ga.Program.from_file("put é.cu", target="opencl").save("put.bin")
    script = """import gpuarray as ga, numpy as np
out = np.zeros(2, "int32")
ga.Program.from_file("put.cl")["put"](p=out, seven=np.int32([8]), grid=1, block=2)
ga.Program.load("put.bin")["put"](out, grid=1, block=1)
print(out)
ga.Program.from_file("put é.cu").wait()"""
    done = python(
        "-c", script, cwd=tmp_path, GPUARRAY_CLANG="/nowhere", GPUARRAY_DEVICE=opencl.device.id
    )
    assert done.stdout == "[7 8]\n"
    assert "UnavailableError" in done.stderr and "clang" in done.stderr.lower()


def test_the_text_keeps_names_loops_and_lines(command):
    status, text, _ = command("translate", SOURCE)
    assert status == 0
    assert "__kernel void scale(int n, float a, __global const float *x, __global float *y)" in text
    assert "y[i] = a * x[i];" in text and f"// {line_of('y[i] = a * x[i]')}" in text
    assert "while (round_ < rounds) {" in text
    kernels = {part.split(",")[0]: part for part in text.split("\n\n// ")}
    assert [name for name, code in kernels.items() if "goto label" in code] == ["two_ways_in"]


def test_translate_tells_what_it_left_out_and_keeps_the_source(command):
    source = SMALL + "\n__global__ void heap(void **p) { *p = malloc(4); }"
    pathlib.Path("two.cu").write_text(source)
    status, text, err = command("translate", "two.cu")
    assert status == 1 and "__kernel void put" in text and "heap is left out" in err
    assert command("translate", "two.cu", "-o", "./two.cu")[0] == 2
    assert pathlib.Path("two.cu").read_text() == source


def test_check_tells_where_each_kernel_runs(opencl, command):
    pathlib.Path("two.cu").write_text(
        SMALL + "\n__global__ void heap(void **p) { *p = malloc(4); }"
    )
    status, out, _ = command("check", "two.cu")
    runs = {line.split()[0]: line for line in out.splitlines() if " runs on " in line}
    assert status == 0 and "cuda" in runs["heap"]
    assert opencl.device.id in runs["put"] and opencl.device.id not in runs["heap"]
    assert any(
        line.startswith(f"  not on {opencl.device.id}: ") and "two.cu:2: OpenCL has no heap" in line
        for line in out.splitlines()
    )


def test_random_kernels_give_what_they_give_on_cpu0(opencl):
    assert random_kernels.differing(range(4), opencl, "cpu0") == []
