"""Threads that part, join, exchange values and wait, on every device that takes CUDA C++ whole."""

import pathlib

import numpy as np
import pytest

import gpuarray as ga

N = 1000
VALUES = np.random.default_rng(15).integers(0, 100, 1024, dtype="int32")
X = VALUES[:N]
ANY_BLOCKS = [256, 100, 1, (16, 4), (5, 3, 2)]
WHOLE_WARPS = [128, (16, 8), (8, 2, 4)]


# On cpu0 a debug build runs every kernel on fibers.
@pytest.fixture(scope="module", params=[False, True], ids=["optimised", "debug"])
def run(request, cuda_language):
    path = pathlib.Path(__file__).with_name("threads.cu")
    program = ga.Program.from_file(path, context=cuda_language, debug=request.param)
    values = ga.asarray(VALUES, context=cuda_language)

    def launch(name, block, results=N, n=N, grid=None, **options):
        out = ga.zeros(results, "int32", context=cuda_language)
        blocks = grid or -(-n // int(np.prod(block)))
        rest = (1,) * (np.size(block) - 1)
        program[name].launch(n, values, out, grid=(blocks, *rest), block=block, **options)
        return out.numpy()

    launch.program = program
    return launch


def pieces(values, size):
    return [values[first : first + size] for first in range(0, len(values), size)]


@pytest.mark.parametrize("block", ANY_BLOCKS, ids=str)
def test_a_loop_strides_over_the_grid(run, block):
    i = np.arange(N)
    expected = X + X[np.maximum(i - 1, 0)] + i // 20
    np.testing.assert_array_equal(run("strides_over_grid", block, grid=3), expected)


def collatz_steps(first):
    steps = 0
    for x in range(first, first + 3):
        while x not in (0, 1, 40):
            if x > 2000:
                return -steps
            x = 3 * x + 1 if x % 2 else x // 2
            steps += 1
    return steps


@pytest.mark.parametrize("block", ANY_BLOCKS, ids=str)
def test_threads_leave_loops_in_different_rounds(run, block):
    assert list(run("leaves_loops_at_will", block)) == [collatz_steps(int(x)) for x in X]


def test_an_index_may_wrap_between_neighbours(run):
    i = np.arange(N)
    np.testing.assert_array_equal(run("wraps_an_index", 256), X[(i + 250) % 256] + X)


@pytest.mark.parametrize("block", [256, 100])
def test_an_index_is_split_into_row_and_column(run, block):
    t = np.arange(N) % block
    expected = X[t // 16] + X[t % 48] + X[t // 32] + X[t % 16]
    np.testing.assert_array_equal(run("splits_its_index", block), expected)


@pytest.mark.parametrize("block", ANY_BLOCKS, ids=str)
def test_a_local_array_outlasts_a_barrier(run, block):
    expected = [sum(X[(i + k) % N] % 7 == i % 7 for k in range(20)) for i in range(N)]
    assert list(run("keeps_a_local_array", block)) == expected


@pytest.mark.parametrize("block", ANY_BLOCKS, ids=str)
def test_threads_that_have_returned_count_as_arrived(run, block):
    expected = np.concatenate([part.cumsum() for part in pieces(X, np.prod(block))])
    np.testing.assert_array_equal(run("scans_in_shared_memory", block), expected)


@pytest.mark.parametrize("block", ANY_BLOCKS, ids=str)
def test_a_barrier_counts(run, block):
    parts = pieces(X, np.prod(block))
    expected = [1000 * sum(part % 2) + sum(part > 50) for part in parts for _ in part]
    assert list(run("counts_at_a_barrier", block)) == expected


@pytest.mark.parametrize("block", WHOLE_WARPS, ids=str)
@pytest.mark.parametrize("name", ["sums_with_warps", "sums_in_lockstep"])
def test_one_warp_finishes_a_sum(run, name, block):
    expected = VALUES.reshape(-1, np.prod(block)).sum(axis=1)
    np.testing.assert_array_equal(run(name, block, len(expected), n=1024), expected)


@pytest.mark.parametrize("block", ANY_BLOCKS, ids=str)
def test_a_mask_names_some_lanes(run, block):
    expected = []
    for part in pieces(X, np.prod(block)):
        for warp in pieces(part, 32):
            odd = warp[warp % 2 == 1]
            expected += [odd[0] + 1000 * len(odd) if x % 2 else 0 for x in warp]
    assert list(run("votes_among_some_lanes", block)) == expected


def test_lanes_meet_from_two_branches(run):
    expected = np.stack([-VALUES[1::2], 2 * VALUES[::2]], axis=1).ravel()
    np.testing.assert_array_equal(run("meets_from_two_branches", 64, 1024, n=1024), expected)


def test_a_fence_makes_a_loop_read_again(run):
    assert list(run("waits_for_the_last_warp", 128, 128, n=128)) == [X[0] + 1] * 128


def test_a_barrier_waits_for_those_that_return(run):
    expected = [X[: min(thread, 5)].sum() for thread in range(64)]
    assert list(run("reads_what_leavers_wrote", 64, 64, n=5)) == expected


@pytest.mark.parametrize("block", [256, 100, (5, 3, 2)], ids=str)
def test_atomics_lose_nothing(run, block):
    expected = [*np.bincount(X % 8), X.sum(), X.max()]
    assert list(run("counts_with_atomics", block, 10, shared=32)) == expected


def test_lanes_of_one_warp_take_turns_at_a_lock(run):
    assert list(run("takes_a_lock", 64, 2, n=256)) == [X[:256].sum(), 0]


def test_blocks_wait_for_more_blocks_than_a_processor_has_cores(run):
    assert list(run("waits_for_all_blocks", 64, 42, grid=40)[:40]) == [X[:40].sum()] * 40


def test_a_recursive_function_has_barriers(run):
    expected = VALUES.reshape(-1, 128).sum(axis=1) + 7
    np.testing.assert_array_equal(run("recurses_with_barriers", 128, 8, n=1024), expected)


def test_conversions_saturate_and_shifts_lose_bits_and_no_division_traps(run):
    converted, shifted, divided = run("goes_past_the_edges", 128, 3 * N).reshape(3, N)
    reals = (X - 50).astype("float32") * np.float32(1e8)
    np.testing.assert_array_equal(converted, reals.astype("int64").clip(-(2**31), 2**31 - 1))
    assert list(shifted.view("uint32")) == [(1 << int(x)) % 2**32 for x in X]
    defined = X != 50
    quotients = np.trunc((np.arange(N) - 500)[defined] / (X - 50)[defined])
    np.testing.assert_array_equal(divided[defined], quotients)


def test_each_thread_has_its_own_copy_of_a_struct(run):
    span = np.array((7, [100, 200, 400]), [("first", "int32"), ("steps", "int32", 3)])
    out = ga.zeros(40, "int32", context=run.program.context)
    run.program["changes_its_argument"](span[()], out, grid=1, block=40)
    assert list(out.numpy()) == [7 + t + 700 - (100, 200, 400)[t % 3] for t in range(40)]


def test_only_some_threads_have_an_aligned_address(run):
    expected = [X[t + 1] + X[t + 4] if t % 4 == 3 else 0 for t in range(250)]
    assert list(run("reads_vectors_in_some_threads", 256, 256, n=1)[:250]) == expected


def test_a_value_may_have_three_bytes(run):
    expected = VALUES.view("uint8")[X[:60, None] + range(3)] @ [1, 1 << 8, 1 << 16] + (60 << 24)
    np.testing.assert_array_equal(run("moves_three_bytes", 60, 60, n=60), expected)


def test_a_local_table_points_to_shared_memory(run):
    expected = [X[64 * (t % 3) + 63 - t] for t in range(64)]
    assert list(run("picks_among_shared_arrays", 64, 64, n=3, shared=512)) == expected


def test_one_thread_loops_over_math_functions(run):
    values = run("works_alone", 1, n=997, grid=1).view("float32")
    np.testing.assert_allclose(values[:997], (np.log(X + 1) + X**0.25)[:997], rtol=1e-6)
    assert not values[997:].any()


def test_threads_come_to_a_barrier_in_different_rounds_of_a_loop(run):
    expected = [2 * 63 + 63 - t for t in range(64)]
    assert list(run("meets_after_different_rounds", 64, 64, n=5)) == expected


def test_lanes_come_to_a_shuffle_in_different_rounds_of_a_loop(run):
    assert list(run("shuffles_after_different_rounds", 32, 32, n=5)) == [sum(range(32))] * 32


def test_lanes_in_lockstep_join_after_each_round(run):
    expected = X[:32].copy()
    for half in (16, 8, 4, 2, 1):
        expected[half :: 2 * half] += expected[:: 2 * half]
    np.testing.assert_array_equal(run("spreads_in_lockstep", 32, 32, n=16), expected)


def test_lanes_of_one_warp_share_a_semaphore(run):
    assert list(run("shares_a_semaphore", 32, 2, n=8, grid=1)) == [X[:32].sum(), 0]


def test_a_lock_may_be_one_bit_of_a_word(run):
    assert list(run("takes_a_lock_bit", 32, 2, n=32)) == [X[:32].sum(), 0]


def test_a_block_learns_through_shared_memory_that_its_wait_is_over(run):
    assert list(run("waits_as_a_block", 64, 41, grid=40)) == [40] * 41


def test_all_warps_read_after_a_barrier_before_one_writes_again(run):
    t = np.arange(128)
    v = (X[:128].sum() % 77 + t).sum() % 77 + t
    expected = v[0] + 32 * (v[32:64].sum() % 77)
    assert list(run("reuses_what_it_has_just_read", 128, 128, n=77, grid=1)) == [expected] * 128


def test_lanes_meet_from_two_conditions(run):
    expected = np.stack([X[1:64:2], -X[:64:2]], axis=1).ravel()
    np.testing.assert_array_equal(run("shuffles_in_two_conditions", 64, 65, n=64)[:64], expected)


def test_nan_becomes_the_integer_that_ptx_defines(run):
    assert list(run("converts_what_is_no_number", 1, 5, n=1)) == [0] + [-(2**31)] * 4


def test_a_constant_saturates_too(run):
    np.testing.assert_array_equal(run("converts_constants_past_the_edges", 64, 64, n=64), X[:64])


def test_warps_take_turns_after_a_barrier(run):
    expected = np.repeat([X[32] + X[64], X[64], 0], 32)
    np.testing.assert_array_equal(run("lets_warps_take_turns", 96, 96, n=96), expected)


def test_lanes_sit_out_the_last_round_of_a_vote(run):
    expected = [sum(warp % 2) for warp in pieces(X, 32) for _ in warp]
    assert list(run("votes_in_a_partial_last_round", 64, grid=3)) == expected


def test_halves_of_a_warp_shuffle_in_turn(run):
    expected = 2 * X[np.arange(64) ^ 1]
    np.testing.assert_array_equal(run("shuffles_in_halves_of_a_warp", 64, 64, n=4), expected)
