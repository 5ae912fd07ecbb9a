"""Seeded random programs, with NumPy as the oracle.

Values are small whole numbers, which every order of adding gives exactly. So comparisons, searches
and casts can be anywhere in a program, and results must be equal.
"""

import os
import random

import numpy as np
import pytest

import gpuarray as ga
from oracle import THOROUGH, assert_same

FIRST_SEED = int(os.environ.get("GPUARRAY_TEST_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + (300 if THOROUGH else 10))
SIZES = [1, 2, 3, 4, 5, 8, 17, 33, 64, 130]

UNARY = ["-{}", "abs({})", "{} ** 2", "np.sign({})", "{} > 2", "{}.copy()", "{} * k", "k - {}"]
UNARY += ["{}.astype('int32')", "{}.astype('float32')", "{}.astype('float64')", "{} % 3"]
BINARY = ["{} + {}", "{} - {}", "{} * {}", "np.maximum({}, {})", "{} < {}", "{} == {}"]
BINARY += ["np.where({0} > 1, {0}, {1})", "{} // (abs({}) + 1)"]
ITEMS = [":", ":", "1:", ":-1", "::2", "::-1", "1:-1", "0", "-1", "None, :"]
FOLDS = ["sum", "sum", "max", "min", "argmax", "argmin", "any", "all"]


def index(draw, array):
    return ", ".join([*draw.choices(ITEMS, k=array.ndim), "..."])


def statement(draw, name, values):
    """Recent values are the likeliest operands, which makes chains."""
    a, b = (
        draw.choices(list(values), [2**k for k in range(len(values))])[0],
        draw.choice(list(values)),
    )
    array = values[a]
    axes = draw.sample(range(array.ndim), array.ndim)
    axis = draw.choice([None, *axes, *axes, tuple(axes[:2])])
    view = f"{a}[{index(draw, array)}]"
    source = draw.choice([b, "k", f"{b}[{index(draw, values[b])}]"])
    forms = {
        f"{name} = {draw.choice(UNARY).format(a)}": 3,
        f"{name} = {draw.choice(BINARY).format(a, b)}": 10,
        f"{name} = {view}": 2,
        f"{name} = {a}.transpose({axes})": 1,
        f"{name} = {a}.{draw.choice(FOLDS)}(axis={axis}, keepdims={draw.random() < 0.7})": 4,
        f"{name} = {a} - {a}.max(axis={axis}, keepdims=True)": 1,
        f"{name} = {a}.reshape(-1).copy()": 0.4,
        f"{name} = {a}.cumsum({axis})": 0.3,
        f"{a} {draw.choice('+-*')}= {b}": 2,
        f"{view} {draw.choice(['=', '+='])} {source}": 3,
    }
    return draw.choices(list(forms), list(forms.values()))[0]


def operands(seed, sizes, place=np.array):
    """Some are transposed or have gaps, and the last may be a part of the first."""
    draw, generator, arrays = random.Random(seed), np.random.default_rng(seed), []
    for k in range(3):
        shape = [size if k == 0 or draw.random() < 0.8 else 1 for size in sizes]
        shape = shape[draw.choice([0, 0, 1]) if k else 0 :]
        dtype, layout = draw.choice(["float32", "float32", "float64", "int32"]), draw.randrange(5)
        stored = shape[::-1] if layout == 0 else [*shape, 2] if layout == 1 else shape
        array = place(np.asarray(generator.integers(-3, 6, stored), dtype))
        arrays.append(array.T if layout == 0 else array[..., 1] if layout == 1 else array)
    if draw.random() < 0.3:
        arrays[2] = arrays[0][draw.choice([..., slice(None, None, -1), (0, ...)])]
    return arrays


def outcome(lines, arrays, k):
    """NumPy's values after each line, or None where it refuses or they might be rounded."""
    scope = {"np": np, "k": k, **dict(zip("abc", arrays, strict=True))}
    for line in lines:
        try:
            exec(line, scope)
        except (TypeError, ValueError, IndexError, OverflowError):
            return None
        values = {n: v for n, v in scope.items() if isinstance(v, (np.ndarray, np.generic))}
        sizes = [abs(each.astype(float)) for each in values.values()]
        if not all(0 < x.size < 50_000 and x.max() <= 2000 and x.sum() < 1 << 23 for x in sizes):
            return None
    return values


def program(seed):
    """Its source, and the sizes and the number of each call that it can take."""
    draw = random.Random(seed)
    rank = draw.choice([1, 2, 2, 3])
    sizes = SIZES[:7] if rank == 3 else SIZES
    calls = [(draw.choices(sizes[2:], k=rank), 2)]
    calls += [([size + 8 for size in calls[0][0]], 3), (draw.choices(sizes, k=rank), -1)]
    lines, length = [], draw.randint(3, 10)
    values = dict(zip("abc", operands(seed, calls[0][0]), strict=True))
    for attempt in range(200):
        longer = [*lines, statement(draw, f"v{attempt}", values)]
        if found := outcome(longer, operands(seed, calls[0][0]), calls[0][1]):
            lines, values = longer, found
        if len(lines) == length:
            break
    results = [list(values)[-1], *draw.sample(list(values), 2)]
    source = "\n    ".join(["def function(a, b, c, k):", *lines, f"return {', '.join(results)}"])
    return source, [call for call in calls if outcome(lines, operands(seed, call[0]), call[1])]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_gives_numpys_results(context, seed):
    source, calls = program(seed)
    print(source)
    scope = {"np": np}
    exec(source, scope)
    fused = ga.fuse(scope["function"])
    assert calls
    for sizes, k in [*calls, calls[0]]:
        hosts = operands(seed, sizes)
        devices = operands(seed, sizes, lambda host: ga.asarray(host, context=context))
        print(sizes, k, [(each.shape, each.strides, each.dtype) for each in hosts])
        got, expected = fused(*devices, k), scope["function"](*hosts, k)
        for device, host in zip([*got, *devices], [*expected, *hosts], strict=True):
            assert_same(device, host)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_a_random_stencil_gives_numpys_result(context, seed):
    draw = random.Random(seed)
    rank, reach = 1 + (seed + 1) % 3, draw.choice([2, 2, 6])
    shifts = [[draw.randint(0, reach) for _ in range(rank)] for _ in range(draw.randint(3, 9))]
    order, dtype = draw.sample(range(rank), rank), draw.choice(["float32", "int32", "float64"])
    steps = tuple(slice(None, None, draw.choice([1, 1, 1, -1, 2])) for _ in range(rank))

    def function(whole):
        u = whole[steps].transpose(order)
        views = [u[tuple(slice(k, k - reach or None) for k in shift)] for shift in shifts]
        total = sum((k + 1) * view for k, view in enumerate(views))
        if seed % 2:
            views[0][...] = total
        return total

    fused = ga.fuse(function)
    for _ in range(3):
        shape = [draw.choice([14, 22, 23, 45, 48]) for _ in range(rank)]
        host = np.random.default_rng(seed).integers(0, 100, shape).astype(dtype)
        device = ga.asarray(host, context=context)
        assert_same(fused(device), function(host))
        assert_same(device, host)


def test_they_do_so_with_a_gpus_plans_too(python):
    """The library reads the variable once, so this takes a process of its own."""
    options = "-q", "-p", "no:cacheprovider", "-k", "not plans"
    result = python("-m", "pytest", *options, __file__, GPUARRAY_ARRAY_PLANS="gpu")
    assert result.returncode == 0, result.stdout
