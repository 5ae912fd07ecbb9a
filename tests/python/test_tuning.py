import ctypes
import json
import pathlib
import signal
import sys
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import gpuarray as ga
from small_kernels import kernel_of

ROOT = pathlib.Path(__file__).parents[2]
# Each of its kernels stalls for `rounds`, except in the block or with the STEP that is `liked`.
KERNELS = ROOT / "tests/conformance/kernels/tuning.cl"
N = 6000


@pytest.fixture(scope="session")
def slow(device):
    """Rounds that take far longer than any noise."""
    return 5_000_000 if device.kind == "cpu" else 200_000


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state/gpuarray/tuning.txt"


@pytest.fixture(scope="session")
def count(context):
    """Results last as long as the process, so each test that stores one has an n of its own."""
    return ga.Program.from_file(KERNELS, context=context)["count"]


@pytest.fixture(scope="session")
def ramp(context):
    return ga.Program.from_file(KERNELS, context=context, defines={"STEP": 1})["ramp"]


def block_for(kernel, n):
    return kernel.schedule(n)[1][0]


def test_the_quick_shape_is_found_stored_and_used(count, slow, state, python):
    before = block_for(count, N)
    out, steps = ga.asarray(np.arange(N, dtype="uint32"), context=count.context), []
    tuning = count.tune(N, slow, before // 2, out, n=N, progress=lambda *step: steps.append(step))
    assert (tuning.baseline.block, tuning.best.block) == ((before,), (before // 2,))
    assert tuning.kernel is count and tuning.best in tuning.trials and tuning.speedup > 2
    assert_array_equal(out.numpy(), np.arange(N))
    assert [done for done, _ in steps] == list(range(1, len(steps) + 1))
    assert [done == total for done, total in steps] == [False] * (len(steps) - 1) + [True]

    assert count.schedule(N) == (tuning.best.grid, tuning.best.block)
    words = "run", KERNELS, "count", N, 0, 0, f"zeros:{N}", "--device", count.context.device.id
    assert f"block {before // 2})" in python("-m", "gpuarray", *words, cwd=state.parent).stdout


def test_a_result_that_is_not_stored_holds_in_this_process(count, slow, state):
    liked, out = block_for(count, 3000) // 2, np.full(3000, 5, "uint32")
    count.tune(3000, slow, liked, out, n=3000, store=False)
    assert block_for(count, 3000) == liked and not state.exists()
    assert_array_equal(out, 5)


def test_variants_that_fail_or_differ_are_reported_and_never_chosen(ramp, slow):
    out = ga.zeros(N, "uint32", context=ramp.context)
    tuning = ramp.tune(
        *(N, slow, 4, out),
        n=lambda macros: N // macros["STEP"],
        block=32,
        defines={"STEP": range(3, 5), "ERROR": [1, 0]},
    )
    outcomes = {tuple(trial.defines.values()): trial for trial in tuning.trials}
    assert {key: trial.status for key, trial in outcomes.items()} == {
        (1,): "timed",
        (3, 1): "failed",
        (3, 0): "failed",
        (4, 1): "wrong",
        (4, 0): "timed",
    }
    assert "three is no good" in outcomes[3, 0].message and outcomes[3, 0].block == ()
    assert "element 0" in outcomes[4, 1].message and outcomes[4, 1].seconds is None
    assert tuning.best == outcomes[4, 0] and tuning.best.grid == (47,)
    assert_array_equal(out.numpy(), 0)
    tuning.kernel(N, 0, 4, out, n=N // 4)
    assert_array_equal(out.numpy(), np.arange(N) + 1)


@pytest.mark.parametrize(
    ("tolerance", "statuses"),
    [(0, "wrong wrong"), (None, "timed wrong"), (0.1, "timed timed")],
)
def test_tolerance_decides_which_variants_agree(context, tolerance, statuses):
    source = '#include "put.h"\nKERNEL void put(GLOBAL_MEM float *out) { *out = BASE + ERROR; }'
    build = {"headers": {"put.h": '#include "cluda.h"'}, "options": iter(["-DBASE=1"])}
    put = ga.Kernel(source, "put", context=context, defines={"ERROR": 0}, **build)
    errors = {"ERROR": [0, "1e-6f", "0.01f"]}
    out = np.zeros(1, "float32")
    tuning = put.tune(out=out, grid=1, block=1, defines=errors, tolerance=tolerance)
    assert [trial.status for trial in tuning.trials] == ["timed", *statuses.split()]


def test_a_launch_that_changes_nothing_is_refused(context, state):
    double = kernel_of(context, "@const float *x, @float *y", "y[i] = 2 * x[i];")
    with pytest.raises(ValueError, match="changes no byte"):
        double.tune(*np.zeros((2, 1024), "float32"), n=1024)
    assert not state.exists()


def test_an_output_that_holds_the_answer_is_checked_beside_one_that_changes(context):
    body = "if (i == 0) ++*calls; if (i < 64 / PART) y[i] = x[i];"
    copy = kernel_of(context, "@float *x, @float *y, @int *calls", body, PART=1)
    x, y = np.ones((2, 64), "float32")
    tuning = copy.tune(x, y, np.zeros(1, "int32"), grid=1, block=64, defines={"PART": [8]})
    assert [trial.status for trial in tuning.trials] == ["timed", "wrong"]
    assert "in y, number 8" in tuning.trials[1].message
    assert_array_equal([x, y], 1)


def test_integers_are_never_made_up(context, capfd):
    body = 'if (*link != -1) printf("made up\\n"); *y = 3;'
    follow = kernel_of(context, "@int *link, @float *y", body)
    follow.tune(np.full(1, -1, "int32"), np.full(1, 3, "float32"), grid=1, block=1)
    ctypes.CDLL(None).fflush(None)
    assert "made up" not in capfd.readouterr().out


def test_large_neighbours_do_not_widen_the_tolerance(context):
    body = "y[i] = i < 60 ? 1e6f + U : 5.0f * U;"
    fill = kernel_of(context, "@float *y", body, U=1)
    tuning = fill.tune(np.zeros(64, "float32"), grid=1, block=64, defines={"U": [8]})
    assert "number 60 is 40" in tuning.trials[1].message


def test_a_short_launch_is_not_timed_by_the_long_undo_around_it(context):
    size = 1 << 22
    ends = kernel_of(context, "@int *y, int last", "y[0] += 1; y[last] += 1;")
    y = ga.zeros(size, "int32", context=context)
    near, far = (
        min(ends.tune(y, last, grid=1, block=1).best.seconds for _ in range(5))
        for last in (1, size - 1)
    )
    assert near / 10 < far < near + 100e-6


def test_a_result_that_was_not_compared_is_not_stored(count, slow, state):
    liked = block_for(count, 24000) // 2
    count.tune(24000, slow, liked, np.zeros(24000, "uint32"), n=24000, tolerance=float("inf"))
    assert block_for(count, 24000) == liked and not state.exists()


def test_a_macro_may_be_used_by_a_size_or_a_header_alone(context, tmp_path):
    y = np.zeros(64, "float32")
    fill = kernel_of(context, "@float *y", "y[i] = 1;", B=32)
    tuning = fill.tune(y, n=64, block=lambda macros: macros["B"], defines={"B": [16]})
    assert [trial.block for trial in tuning.trials] == [(32,), (16,)]

    (tmp_path / "value.h").write_text("#define VALUE HIDDEN")
    source = '#include "cluda.h"\n#include "value.h"\n'
    source += "KERNEL void f(GLOBAL_MEM float *y) { *y = VALUE; }"
    put = ga.Kernel(source, "f", context=context, defines={"HIDDEN": 1}, include_dirs=[tmp_path])
    assert put.tune(y, grid=1, block=1, defines={"HIDDEN": [2]}).trials[1].status == "wrong"


def test_an_error_in_progress_stops_it_and_restores_the_arrays(count):
    def progress(done, total):
        raise KeyError("enough")

    out = ga.zeros(N, "uint32", context=count.context)
    with pytest.raises(KeyError, match="enough"):
        count.tune(N, 0, 0, out, n=N, progress=progress)
    assert_array_equal(out.numpy(), 0)


def test_ctrl_c_during_a_trial_stops_it_and_keeps_no_result(count, slow, state):
    main, out = threading.main_thread().ident, ga.zeros(N, "uint32", context=count.context)

    def interrupt():
        while not pathlib.Path(f"{state}.lock").exists():  # The library is then at work.
            time.sleep(0.001)
        signal.pthread_kill(main, signal.SIGINT)

    # A job in the background starts with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        count.tune(N, 10 * slow, 0, out, n=N)
    assert_array_equal(out.numpy(), 0)
    assert not state.exists()


@pytest.mark.parametrize(
    ("keywords", "error", "cause"),
    [
        ({"n": 0}, ValueError, "n is 0"),
        ({"n": None}, TypeError, "needs n="),
        ({"tolerance": float("nan")}, ValueError, "tolerance"),
        ({"max_block": 0}, ValueError, "max_block"),
        ({"max_block": 1}, ValueError, "block="),
        ({"defines": {"STPE": [1, 2]}}, ValueError, "STPE is nowhere"),
        ({"defines": ["STEP"]}, TypeError, "map each macro"),
        ({"defines": {"STEP": 4}}, TypeError, "list of values"),
        ({"defines": {"STEP": "124"}}, TypeError, "list of values"),
        ({"defines": {"STEP": []}}, ValueError, "no values"),
        ({"defines": {"A": range(10**9), "B": range(10**9)}}, ValueError, "limit is 1024"),
        ({"defines": {"STEP": ["1\n#error"]}}, ValueError, "its own line"),
        ({"defines": {"A": [1]}, "block": lambda macros: macros["A"]}, ValueError, "macro A"),
    ],
)
def test_bad_requests_name_their_cause(ramp, state, keywords, error, cause):
    with pytest.raises(error, match=cause):
        ramp.tune(N, 0, 0, np.zeros(N, "uint32"), **{"n": N, **keywords})
    assert not state.exists()


def test_a_misspelt_macro_is_found_in_a_source_that_includes_files(ramp):
    program = ga.Program(f'#include "{KERNELS}"', defines={"STEP": 1}, context=ramp.context)
    with pytest.raises(ValueError, match="STPE is nowhere"):
        program["ramp"].tune(1, 0, 0, np.zeros(1, "uint32"), n=1, defines={"STPE": [4]})


def test_macros_that_cannot_be_varied_are_refused(ramp, tmp_path):
    ramp.program.save(tmp_path / "saved")
    loaded = ga.Program.load(tmp_path / "saved", context=ramp.context)
    fixed = ga.Program.from_file(KERNELS, ["-D", "STEP=1"], context=ramp.context)
    for program, cause in (loaded, "no source"), (fixed, "defines="):
        with pytest.raises(ValueError, match=cause):
            program["ramp"].tune(1, 0, 0, np.zeros(1, "uint32"), n=1, defines={"STEP": [4]})


@pytest.fixture
def tune(command, device, state):
    return lambda words: command("tune", KERNELS, "--device", device.id, *words.split())


def test_command_prints_a_table_and_draws_it(tune, slow):
    words = f"ramp {N} {slow} 4 zeros:{N} --try STEP=1,3,4 --n {N}/STEP --block 32"
    status, out, err = tune(words + " --plot chart.svg")
    _, heading, best, baseline, failed, verdict = out.splitlines()
    assert (status, err) == (0, "")
    assert heading.split()[:4] == ["STEP", "grid", "block", "ms"]
    assert best.split()[:3] == ["4", "47", "32"] and best.endswith("1.00  best")
    assert baseline.split()[:3] == ["1", "188", "32"] and baseline.endswith("baseline")
    assert "failed: " in failed and "three is no good" in failed
    assert verdict.startswith("best: -DSTEP=4 --grid 47 --block 32")
    chart = pathlib.Path("chart.svg").read_text()
    assert "STEP=4, grid 47, block 32" in chart and "STEP=3" not in chart


def test_command_prints_json_and_takes_the_baseline_from_a_define(tune, state, slow):
    words = f"ramp {N} {slow} 1 zeros:{N} --try STEP=1,4 -DSTEP=4 --n {N}/STEP --block 32"
    report = json.loads(tune(words + " --json --no-store")[1])
    assert report["trials"] == [report["best"], report["baseline"]]
    assert [trial["defines"] for trial in report["trials"]] == [{"STEP": 1}, {"STEP": 4}]
    assert report["speedup"] == report["baseline"]["seconds"] / report["best"]["seconds"]
    assert not state.exists()


def test_command_shows_progress_on_a_terminal_and_run_uses_its_result(
    tune, command, count, slow, monkeypatch
):
    liked = block_for(count, 12000) // 2
    words = f"count 12000 {slow} {liked} zeros:12000"
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    status, _, err = tune(words)
    assert status == 0 and "tuning count" in err
    out = command("run", KERNELS, "--device", count.context.device.id, *words.split())[1]
    assert f"block {liked})" in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--try STEP", "TILE=8,16,32"),
        ("--try STEP=1,,2", "TILE=8,16,32"),
        ("--try STEP=1 --try STEP=2", "twice"),
        ("--try A=1 --block AB", "macros of --try are: A"),
        ("--try A=1u --block A", "whole number"),
        ("--n 64/0", "divide by 0"),
        ("--shared 4x4", "one number"),
        ("--tolerance -1", "tolerance"),
        ("--plot chart.txt", ".png"),
        ("--plot nowhere/chart.png", "nowhere"),
    ],
)
def test_command_names_the_cause_of_bad_input(tune, state, words, cause):
    status, out, err = tune("count 64 0 0 zeros:64 " + words)
    assert (status, out) == (2, "") and cause in err and not state.exists()


def test_plot_without_matplotlib_says_what_to_install(python):
    code = """import sys, gpuarray.cli
sys.modules["matplotlib"] = None
sys.exit(gpuarray.cli.main(["tune", "f.cu", "f", "--plot", "a.png"]))"""
    result = python("-c", code)
    assert result.returncode == 2 and "pip install matplotlib" in result.stderr


def test_the_tuned_matrix_product_is_right(python, device):
    result = python(ROOT / "examples/tuned_matmul.py", 100, GPUARRAY_DEVICE=device.id)
    assert result.returncode == 0, result.stderr
    *trials, best, error = result.stdout.splitlines()
    assert len(trials) == 4 and all(line.endswith(" ms") or "limit" in line for line in trials)
    assert best.startswith("best: {'TILE'") and float(error.split()[-1]) < 1e-5
