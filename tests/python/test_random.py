"""Random numbers: Philox's published vectors, one stream on every device, and distributions."""

import copy

import numpy as np
import pytest
from scipy import stats

import gpuarray as ga

# The known answers of Random123 (D. E. Shaw Research) for philox4x32 with 10 rounds.
PUBLISHED = [
    ([0] * 4, [0] * 2, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([0xFFFFFFFF] * 4, [0xFFFFFFFF] * 2, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        [0xA4093822, 0x299F31D0],
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]

SOURCE = """
#include "cluda.h"
#include <gpuarray/random.cuh>

KERNEL void block(ga_ulong seed, ga_ulong stream, ga_ulong number, GLOBAL_MEM ga_uint *out) {
  const ga_random_bits bits = ga_philox(seed, stream, number);
  out[0] = bits.x, out[1] = bits.y, out[2] = bits.z, out[3] = bits.w;
}

KERNEL void own_streams(ga_ulong seed, GLOBAL_MEM float *uniform, GLOBAL_MEM float *normal) {
  ga_random random = ga_random_start(seed, ga_global_id(0));
  for (int k = 0; k < 10; ++k) uniform[ga_global_id(0) * 10 + k] = ga_random_float(&random);
  normal[ga_global_id(0)] = ga_random_normal(&random);
}
"""


def philox(counter, key):
    (a, b, c, d), (low, high) = counter, key
    for _ in range(10):
        (first_high, first), (second_high, second) = (
            divmod(product, 1 << 32) for product in (a * 0xD2511F53, c * 0xCD9E8D57)
        )
        a, b, c, d = second_high ^ b ^ low, second, first_high ^ d ^ high, first
        low, high = (low + 0x9E3779B9) % (1 << 32), (high + 0xBB67AE85) % (1 << 32)
    return [a, b, c, d]


def joined(words):
    return [low | high << 32 for low, high in zip(words[::2], words[1::2], strict=True)]


def stream(seed, first, blocks):
    key = divmod(seed, 1 << 32)[::-1]
    return [
        word for block in range(first, first + blocks) for word in philox([block, 0, 0, 0], key)
    ]


@pytest.fixture
def rng(context):
    return ga.random.default_rng(7, context=context)


def test_the_header_gives_the_published_vectors(context):
    kernel, out = ga.Kernel(SOURCE, "block", context=context), ga.empty(4, "u4", context=context)
    for counter, key, answer in PUBLISHED:
        kernel(*joined(key), *joined(counter)[::-1], out, grid=1, block=1)
        assert out.tolist() == philox(counter, key) == answer


def test_a_kernels_stream_0_is_the_generators(context, rng):
    uniform, normal = (ga.empty(shape, "f4", context=context) for shape in ((4096, 10), 4096))
    ga.Kernel(SOURCE, "own_streams", context=context)(7, uniform, normal, grid=64, block=64)
    assert uniform[0].tolist() == rng.random(10, "f4").tolist()
    assert stats.kstest(uniform[:, 0].numpy(), "uniform").pvalue > 1e-3
    assert stats.kstest(normal.numpy(), "norm").pvalue > 1e-3


def test_a_seed_gives_one_stream_on_every_device(context):
    seed = 0xFEDCBA9876543210
    rng = ga.random.default_rng(seed, context=context)
    assert (
        rng.random(5001, "f4").tolist() == [(w >> 8) / 2**24 for w in stream(seed, 0, 1251)][:5001]
    )
    assert rng.random(4).tolist() == [(w >> 11) / 2**53 for w in joined(stream(seed, 1251, 2))]
    assert rng.integers(-3, 90, 6, "i1").tolist() == [
        (w * 93 >> 64) - 3 for w in joined(stream(seed, 1253, 3))
    ]
    wide = joined(stream(seed, 1256, 50))
    assert rng.integers(3 << 62, size=50, dtype="u8").tolist() == [
        (high << 64 | low) * (3 << 62) >> 128
        for high, low in zip(wide[::2], wide[1::2], strict=True)
    ]


def test_an_output_of_any_layout_is_filled_in_c_order(context, rng):
    whole = ga.zeros(100, "f4", context=context)
    for out in (whole[1:50], whole[50:98].reshape(6, 8).T):
        wanted = copy.deepcopy(rng).random(out.shape, "f4")
        assert rng.random(dtype="f4", out=out).tolist() == wanted.tolist()
    assert not whole[[0, 98, 99]].any()


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    ("method", "given", "wanted"),
    [
        ("uniform", (-2, 3), stats.uniform(-2, 5)),
        ("normal", (1, 4), stats.norm(1, 4)),
        ("exponential", (3,), stats.expon(0, 3)),
    ],
    ids=["uniform", "normal", "exponential"],
)
def test_numbers_follow_their_distribution(rng, method, given, wanted, dtype):
    drawn = getattr(rng, method)(*given, (50_000, 2), dtype=dtype).numpy()
    assert drawn.dtype == dtype
    assert stats.kstest(drawn.ravel(), wanted.cdf).pvalue > 1e-3
    assert abs(np.corrcoef(drawn.T)[0, 1]) < 0.02


def test_normal_numbers_are_those_of_box_and_muller_to_rounding(rng):
    words = np.array(stream(7, 0, 5000), "u4")
    radius = np.sqrt(-2 * np.log((words[::2].astype("f4") + 0.5).astype("f8") / 2**32))
    wanted = radius * np.exp(1j * np.pi * ((words[1::2] >> 8) / 2**23 - 1))
    drawn = rng.standard_normal(len(words), "f4").numpy()
    np.testing.assert_allclose(drawn, wanted.view("f8"), rtol=0, atol=4e-6)


def test_parameters_may_be_arrays(rng):
    drawn = rng.normal([0, 100], [[1], [0]], (4000, 2, 2)).numpy()
    np.testing.assert_allclose(drawn.mean(0), [[0, 100]] * 2, atol=0.1)
    np.testing.assert_allclose(drawn.std(0), [[1, 1], [0, 0]], atol=0.1)


def test_a_permutation_has_each_element_once(rng):
    order = rng.permutation(1000).numpy()
    assert sorted(order) == list(range(1000)) and abs(stats.spearmanr(order, range(1000))[0]) < 0.15
    rows = rng.permutation(np.arange(12).reshape(2, 6), 1).numpy()
    assert sorted(rows[0]) == list(range(6)) and (rows[1] == rows[0] + 6).all()


def test_choice_follows_the_chances(rng):
    chances = [0.5, 0, 0.3, 0.2, 0]
    counts = np.bincount(rng.choice(5, 20_000, p=chances).numpy(), minlength=5)
    np.testing.assert_allclose(counts / 20_000, chances, rtol=0.05)
    assert sorted(rng.choice([10, 11, 12, 13, 14], 3, False, chances).tolist()) == [10, 12, 13]
    for count in (100, 10**15):
        chosen = rng.choice(count, 90, replace=False).tolist()
        assert len(set(chosen)) == 90 and chosen != sorted(chosen) and max(chosen) < count


def test_graphs_and_fused_functions_draw_anew_at_each_run(context, rng):
    twin, out = copy.deepcopy(rng), ga.zeros(8, "f4", context=context)
    wanted = [twin.random(8, "f4").tolist() for _ in range(5)]
    with ga.Graph(context=context) as graph:
        rng.random(dtype="f4", out=out)
    for numbers in wanted[:2]:
        graph.launch()
        assert out.tolist() == numbers
    noisy = ga.fuse(lambda a: a * 0 + rng.random(8, "f4"))
    assert [noisy(out).tolist() for _ in range(3)] == wanted[2:]


def test_mistakes_name_their_cause(rng):
    for call, cause in [
        (lambda: rng.normal(0, -1), "scale cannot be negative"),
        (lambda: rng.uniform(1, 0), "less than low"),
        (lambda: rng.random(np.array([2, -1])), "size"),
        (lambda: rng.integers(5, 5), "no integers"),
        (lambda: rng.integers(300, dtype="u1"), "do not fit uint8"),
        (lambda: rng.integers(3, dtype=bool), "do not fit bool"),
        (lambda: rng.choice(3, 4, replace=False), "4 cannot be chosen from 3"),
        (lambda: rng.choice(2, p=[0.5, 0.6]), "add up to 1"),
        (lambda: ga.random.default_rng(-1), "non-negative"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    for high in (np.inf, [1, np.inf], 3e38):
        with pytest.raises(OverflowError, match="not a finite float32"):
            rng.uniform(-3e38, high, dtype="f4")
    with pytest.raises(TypeError, match="complex"):
        rng.normal(1j)
    with pytest.raises(TypeError, match="cannot be shuffled"):
        rng.shuffle(rng.integers(5))


def test_bounds_that_are_narrow_integers_do_not_wrap(rng):
    drawn = rng.uniform(np.int8(-100), np.int8(100), 1000).numpy()
    assert -100 <= drawn.min() < -90 and 90 < drawn.max() < 100
