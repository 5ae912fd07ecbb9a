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
