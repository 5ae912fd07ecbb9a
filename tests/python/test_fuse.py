"""What a fused function computes, and how it takes and gives its arrays."""

import collections
import contextlib
import dataclasses
import gc
import math
import pathlib
import pickle
import re
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuarray as ga
from gpuarray._capi.array_calls import ThroughCtypes, array_calls
from oracle import assert_same

ROOT = pathlib.Path(__file__).parents[2]
Pair = collections.namedtuple("Pair", "first second")


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).integers(1, 9, shape).astype("float32")


@pytest.fixture
def on(context):
    return lambda host: ga.asarray(host, context=context)


def steps(fused, *args):
    return re.findall(r"^\d+\. (.*)", fused.explain(*args), re.MULTILINE)


def check(on, function, *hosts, ulps=0):
    """The traced call and the replay both give NumPy's results, and leave its arguments."""
    fused = ga.fuse(function)
    for _ in range(2):
        copies = [each.copy() if isinstance(each, np.ndarray) else each for each in hosts]
        devices = [on(each) if isinstance(each, np.ndarray) else each for each in hosts]
        got, expected = fused(*devices), function(*copies)
        results = zip(got, expected, strict=True) if type(got) is tuple else [(got, expected)]
        for device, host in (*results, *zip(devices, copies, strict=True)):
            if isinstance(host, (np.ndarray, np.generic)):
                assert_same(device, host, ulps)
    assert len(fused._replays) == 1
    return fused


@ga.fuse
def softmax(a):
    """Of each row."""
    e = ga.exp(a - a.max(1, keepdims=True))
    return e / e.sum(1, keepdims=True)


def test_softmax_is_one_kernel(on):
    host = numbers(5, 40)
    e = np.exp(host - host.max(1, keepdims=True))
    assert_same(softmax(on(host)), e / e.sum(1, keepdims=True), 16)
    assert len(steps(softmax, on(host))) == 1
    assert "exp" in softmax.explain(on(host)).partition("// Step 1")[2]


@pytest.mark.parametrize("is_compiled", [True, False])
def test_operands_reach_the_library_with_and_without_the_extension(on, monkeypatch, is_compiled):
    for name in () if is_compiled else ("apply", "run", "clear"):
        monkeypatch.setattr(array_calls, name, getattr(ThroughCtypes, name))

    def function(k, first, *others):
        return sum(others, first) * k, first - 1

    hosts = [numbers(5, seed=seed) for seed in range(10)]
    check(on, function, 2.0, *hosts)
    assert_same(function(2.0, *map(on, hosts))[0], function(2.0, *hosts)[0])
    with pytest.raises(ValueError, match="broadcast"):
        on(numbers(5)) + on(numbers(4))


def test_it_keeps_the_name_and_can_be_pickled():
    assert (softmax.__name__, softmax.__doc__) == ("softmax", "Of each row.")
    assert pickle.loads(pickle.dumps(softmax)) is softmax
    with pytest.raises(TypeError, match="takes a function, got int"):
        ga.fuse(3)


def test_it_is_traced_once_for_each_set_of_types_and_ranks(on):
    traces = []

    @ga.fuse
    def scaled(a, factor):
        traces.append((a.dtype.name, a.ndim))
        return a * (factor + 1)

    for shape, dtype in [(3,), "f4"], [(5,), "f4"], [(2, 3), "f4"], [(4,), "i4"], [(0,), "f4"]:
        for factor in 2, 3:
            host = numbers(*shape).astype(dtype)
            assert_same(scaled(on(host), factor), host * (factor + 1))
    assert traces == [("float32", 1), ("float32", 2), ("int32", 1)]


SHAPE_READERS = {
    "arithmetic": lambda a: a * a.shape[0] + a.size,
    "slice": lambda a: a[: len(a) // 2] + 1,
    "reshape": lambda a: a.reshape(a.shape[0] // 2, -1) + 1,
    "if": lambda a: a + 1 if a.size > 110 else a + 2,
    "of a result": lambda a: a + (a[1:] * 2).shape[0],
    "after a product": lambda a: a + len(a.cumsum()),
    "zeros": lambda a: np.zeros_like(a) + a,
}


@pytest.mark.parametrize("function", SHAPE_READERS.values(), ids=SHAPE_READERS)
def test_a_function_that_reads_a_shape_is_right_at_each_without_a_new_build(on, function):
    fused = ga.fuse(function)
    assert_same(fused(on(numbers(104))), function(numbers(104)))
    before = ga.cache_info()
    for size in 112, 104, 120:
        assert_same(fused(on(numbers(size))), function(numbers(size)))
    assert ga.cache_info().compiles == before.compiles


def test_a_loop_over_rows_follows_their_number(on):
    fused = ga.fuse(lambda a: sum(a[k] for k in range(len(a))) + sum(a))
    for rows in 1, 2, 1:
        assert_same(fused(on(numbers(rows, 4))), 2 * numbers(rows, 4).sum(0))


NUMBER_USES = {
    "axis": (lambda a, k: a.sum(k), [0, 1, -1]),
    "branch": (lambda a, k: a * k if k > 0 else a * 7.0, [2.0, -1.0, 3.0, math.nan]),
    "truth": (lambda a, k: a * (2.0 if k else 3.0), [0, 1, 5]),
    "math": (lambda a, k: a * math.sqrt(k), [4.0, 9.0]),
    "NumPy": (lambda a, k: a * np.float32(np.sqrt(k)), [4.0, 9.0]),
    "index": (lambda a, k: a[k] * 2.0, [0, 1, -1]),
    "range": (lambda a, k: a * float(len(range(k))), [2, 3]),
    "key": (lambda a, k: a * {1: 5.0, 2: 6.0}[k], [1, 2]),
    "text": (lambda a, k: a * float(f"{k:.0f}1"), [1.0, 2.0]),
    "isinstance": (lambda a, k: a * (2.0 if isinstance(k, int) else 3.0), [1, 1.0, True]),
    "type": (lambda a, k: a * (k if type(k) is float else 3.0), [1.0, 2.0, 2]),
    "method": (lambda a, k: a * float(k.is_integer()), [1.0, 1.5]),
    "power's type": (lambda a, k: a.astype("int32") * 2**k, [1, -1, 2]),
    "exponent": (lambda a, k: (a > 3) ** k, [2, 3]),
    "NumPy's numbers": (lambda a, k: a * k, [np.float32(2), np.float32(3), np.int64(2)]),
    "signed zero": (lambda a, k: a * math.copysign(1, k), [0.0, -0.0]),
}


@pytest.mark.parametrize(("function", "values"), NUMBER_USES.values(), ids=NUMBER_USES)
def test_a_number_is_right_in_any_use(on, function, values):
    fused, host = ga.fuse(function), numbers(3, 4)
    for value in values * 2:
        assert_same(fused(on(host), value), function(host, value))


def test_arithmetic_and_comparisons_of_numbers_need_no_new_trace(on):
    def function(a, rate, step):
        return a * (min(rate, 10) / (1 - 0.5**step))

    fused, host = ga.fuse(function), numbers(3, 4)
    for step in range(1, 5):
        assert_same(fused(on(host), 0.1 * step, step), function(host, 0.1 * step, step))
    assert len(fused._replays) == 1
    with pytest.raises(ZeroDivisionError):
        fused(on(host), 0.1, 0)


def test_a_number_that_does_not_fit_raises_in_a_later_call(on):
    def assign(a, k):
        a[0] = k

    for function in assign, lambda a, k: a + k:
        fused, array = ga.fuse(function), on(np.zeros(3, "int8"))
        fused(array, 100)
        with pytest.raises(OverflowError):
            fused(array, 300)


def update(p, g, m, rate):
    m *= 0.5
    m += g
    p -= rate * m


def shift(a):
    a[1:] += a[:-1]
    a[0] = 9
    return a * 2


def read_then_write(a, b):
    old = a + b
    a[...] = 0
    return old, a + b


def write_through_a_view(a):
    t = a + 1
    view = t[::2]
    view *= 3
    return t


def element_is_a_copy(a):
    first = a[0]
    a[0] = 5
    first += 1
    return first, a[0]


def into_out(a, b):
    np.multiply(a, 2, out=b)
    return np.sum(b[None], axis=0, out=a)


@pytest.mark.parametrize(
    "function", [shift, read_then_write, write_through_a_view, element_is_a_copy, into_out]
)
def test_updates_in_place_give_the_eager_result(on, function):
    count = function.__code__.co_argcount
    check(on, function, *(numbers(6, seed=seed) for seed in range(count)))


def test_an_update_of_several_arrays_is_one_kernel(on):
    hosts = [numbers(6, seed=seed) for seed in range(3)]
    assert len(steps(check(on, update, *hosts, 0.25), *map(on, hosts), 0.25)) == 1


def test_overlapping_and_identical_arguments_give_the_eager_result(on):
    fused = ga.fuse(update)
    for starts in (0, 6, 12), (0, 1, 2), (2, 1, 0), (0, 0, 0), (0, 6, 0), (0, 6, 12):
        host, device = numbers(18), on(numbers(18))
        for function, memory in (update, host), (fused, device):
            views = {start: memory[start : start + 6] for start in starts}
            function(*map(views.get, starts), 0.25)
        assert_same(device, host)


def test_it_tells_one_array_from_two(on):
    a, b = on(numbers(3, 4)), on(numbers(3, 4))
    fused = ga.fuse(lambda x, y: x * (2.0 if x is y else 3.0 if x is b else 4.0))
    for args, factor in [((a, a), 2), ((a, a[:]), 4), ((b, a), 3), ((a, b), 4)] * 2:
        assert_same(fused(*args), numbers(3, 4) * factor)


def test_results_alias_as_they_do_eagerly(on):
    @ga.fuse
    def function(a):
        t = a * 2.0
        return a, a[1:].T, a.reshape(-1), a.copy(), t, t, t[0]

    for _ in range(2):
        a = on(numbers(3, 4))
        same, view, flat, copy, t, again, row = function(a)
        assert same is a
        assert again is t
        a[...], t[...] = 1, 5
        assert view.numpy().tolist() == [[1, 1]] * 4
        assert flat.numpy().tolist() == [1] * 12
        assert row.numpy().tolist() == [5] * 4
        assert_same(copy, numbers(3, 4))


def test_arrays_that_it_makes_are_new_at_each_call(on, context):
    @ga.fuse
    def function(a):
        total, table = ga.zeros(4, "float32", context=context), ga.asarray([1, 2], context=context)
        total += a
        table += 1
        return total, table

    results = [function(on(numbers(4, seed=seed))) for seed in range(3)]
    for seed, (total, table) in enumerate(results):
        assert_same(total, numbers(4, seed=seed))
        assert table.numpy().tolist() == [2, 3]


def test_a_read_only_array_stays_so(on):
    def assign(a):
        a[...] = 1

    fused, a = ga.fuse(assign), on(numbers(3))
    fused(a[0, ...])
    for target in a[1], ga.fuse(lambda x: x[1])(a), ga.broadcast_to(a[1, ...], ()):
        with pytest.raises(ValueError, match=r"read-only|writ"):
            fused(target)
    with pytest.raises(ValueError, match="read-only"):
        ga.fuse(lambda x: assign(x[1]))(a)


@dataclasses.dataclass(frozen=True)
class Report:
    total: object
    note: str


def test_nests_and_keywords_go_in_and_out(on):
    @ga.fuse
    def function(state, *, scale):
        x = state["pair"].first * scale[0]
        return {"x": [x, (None, scale[0] + 1)], "pair": Pair(x, 1), "report": Report(x, "ok")}

    for factor in 2.0, 3.0:
        host = numbers(3, 4, seed=int(factor))
        result = function({"pair": Pair(on(host), "unused")}, scale=[factor])
        x, rest = result["x"]
        assert_same(x, host * factor)
        assert rest == (None, factor + 1)
        assert type(rest[1]) is float
        assert result["pair"].first is x is result["report"].total
    assert len(function._replays) == 1


def test_a_list_or_dict_that_it_changes_is_changed_for_the_caller(on):
    @ga.fuse
    def function(state, log):
        state["x"] = state["x"] * 2.0
        state["step"] += 1
        log[0] = state["x"]

    state, log = {"x": on(numbers(3, 4)), "step": 0}, [on(numbers(3, 4))]
    for _ in range(3):
        function(state, log)
    assert_same(state["x"], numbers(3, 4) * 8)
    assert (state["step"], type(state["step"])) == (3, int)
    assert log[0] is state["x"]


def test_methods_and_fused_functions_inside_others(on):
    class Layer:
        def __init__(self, weights):
            self.weights = weights

        @ga.fuse
        def __call__(self, a):
            return a * self.weights

    first, second = Layer(on(numbers(4, seed=1))), Layer(on(numbers(4, seed=2)))
    both, a = ga.fuse(lambda a: second(first(a))), on(numbers(4))
    for layer, seed in (first, 1), (second, 2):
        assert_same(layer(a), numbers(4) * numbers(4, seed=seed))
    assert_same(both(a), numbers(4) * numbers(4, seed=1) * numbers(4, seed=2))
    assert len(steps(both, a)) == len(steps(first.__call__, a)) == 1
    assert len(Layer.__call__._replays) == 1


def test_it_keeps_no_array_or_object_alive(on):
    class Layer:
        @ga.fuse
        def apply(self, a):
            return (a * self.weights).cumsum()

    layer, a = Layer(), on(numbers(4))
    layer.weights = on(numbers(4))
    watched = [weakref.ref(each) for each in (layer, layer.weights, a, layer.apply(a))]
    del layer, a
    gc.collect()
    assert [each() for each in watched] == [None] * 4


def test_threads_trace_and_call_at_once(on):
    fused = ga.fuse(lambda a, k: a * (k * len(a)))

    def work(k):
        for size in range(4, 20):
            a = on(numbers(size))
            assert_same(fused(a, float(k)), numbers(size) * (k * size))
            assert_same(a * 2.0, numbers(size) * 2)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


class Momentum:
    def __init__(self, velocity):
        self.velocity = velocity

    def step(self, weights, gradient):
        self.velocity = 0.5 * self.velocity + gradient
        self.gradient, self.sums = gradient, gradient.cumsum()
        weights -= self.velocity


def test_arrays_that_it_keeps_in_attributes_have_their_values(on):
    step, ours, theirs = ga.fuse(Momentum.step), Momentum(on(numbers(4))), Momentum(numbers(4))
    weights, expected = on(numbers(4)), numbers(4)
    for seed in range(3):
        step(ours, weights, on(numbers(4, seed=seed)))
        theirs.step(expected, numbers(4, seed=seed))
        assert_same(weights, expected)
        for name, array in vars(ours).items():
            assert type(array) is ga.Array
            assert_same(array, getattr(theirs, name))
    step.explain(ours, weights, on(numbers(4)))
    assert_same(ours.velocity, 0.5 * theirs.velocity + numbers(4))
    assert_same(weights, expected)


def test_arrays_that_it_appends_or_returns_in_an_object_have_their_values(on):
    losses = []

    def logged(a):
        losses.append(a.sum())

    log, wrap = ga.fuse(logged), ga.fuse(lambda a: Momentum(a + 1))
    for seed in range(3):
        host = numbers(4, seed=seed)
        log(on(host))
        assert_same(losses[seed], host.sum())
        assert_same(wrap(on(host)).velocity, host + 1)


def test_an_array_that_a_failed_call_leaves_names_its_line(on):
    kept = []

    @ga.fuse
    def leaky(a, b):
        kept.append(a + b)

    a = on(numbers(3))
    with pytest.raises(ValueError, match="broadcast"):
        leaky(a, on(numbers(4)))
    uses = [lambda x: x.numpy(), lambda x: x + 1, lambda x: a + x, lambda x: x.shape]
    for use in [*uses, lambda x: leaky(x, x), lambda x: ga.fuse(lambda: x)()]:
        with pytest.raises(RuntimeError, match=r"kept.append\(a \+ b\).*trace of \S*leaky.*failed"):
            use(kept[0])


def test_it_cannot_go_on_without_work_that_failed(on):
    @ga.fuse
    def function(a, b):
        doubled = a * 2
        with contextlib.suppress(ValueError):
            (a + b).cumsum()
        return (a - 1) * 3 + doubled

    with pytest.raises(ValueError, match=r"broadcast.*a \+ b"):
        function(on(numbers(3)), on(numbers(4)))


def test_updates_before_an_exception_are_made(on):
    @ga.fuse
    def function(a, k):
        a += 1
        a *= 1 / k

    a = on(numbers(3))
    for _ in range(2):
        function(a, 1)
        with pytest.raises(ZeroDivisionError):
            function(a, 0)
    assert_same(a, numbers(3) + 4)


@pytest.mark.parametrize("divisor", [4, -4, 2**63, 2**64, 0.5, True])
def test_a_quotient_by_a_constant_power_of_two(on, divisor):
    check(on, lambda a: a / divisor, numbers(5))


READERS = [
    lambda a: a if a.sum() > 0 else -a,
    lambda a: a * float(a[0]),
    lambda a: a.numpy(),
    lambda a: a if a > 0 else -a,
    lambda a: max(a[0], a[1]),
    lambda a: np.asarray(a),
    lambda a: range(a.argmax()),
    lambda a: a + [a[0]] * 3,
    lambda a: a.reshape(a.argmax()),
]


@pytest.mark.parametrize("function", READERS)
def test_reading_a_value_raises_and_names_the_line(on, function):
    line = function.__code__.co_firstlineno
    with pytest.raises(TypeError, match=rf"test_fuse.py, line {line} .*cannot read"):
        ga.fuse(function)(on(numbers(3)))


def test_shapes_that_do_not_fit_name_the_line_and_change_nothing(on):
    @ga.fuse
    def function(a, b):
        a += 1
        return a * b

    for _ in range(2):
        a = on(numbers(3))
        with pytest.raises(ValueError, match=r"return a \* b"):
            function(a, on(numbers(4)))
        assert_same(a, numbers(3))
        function(a, on(numbers(3)))


def with_a_product(a, b):
    h = a + 1
    a *= 2
    return (h @ b) + a, h


def with_running_sums(a, b):
    a += 1
    sums = a.cumsum(1)
    a += 1
    return sums * a + b.take([2, 0, 1], axis=0)


def with_other_views(a, b):
    t = a + b
    t.view("int32")[0] = 0
    return t + 1, (t * 1j).imag, t.T.ravel()


@pytest.mark.parametrize("function", [with_a_product, with_running_sums, with_other_views])
def test_what_cannot_fuse_runs_in_its_place(on, function):
    check(on, function, numbers(3, 3), numbers(3, 3, seed=1))


@pytest.mark.parametrize("way", ["call", "launch", "bound", "captured"])
def test_a_kernel_runs_in_its_place(on, quick_axpy, way):
    x, y = on(numbers(4)), on(numbers(4, seed=1))
    bound = quick_axpy.bind(4, 2.0, x, y, n=4)
    launch = {
        "call": lambda a, b, k: quick_axpy(a.size, k, a, b, n=a.size),
        "launch": lambda a, b, k: quick_axpy.launch(4, k, a, b, n=4),
        "bound": lambda a, b, k: bound(),
        "captured": lambda a, b, k: quick_axpy(4, k, x, y, n=4),
    }[way]

    @ga.fuse
    def function(a, b, k):
        a += 1
        old = b + 1
        launch(a, b, k)
        return old, b + 1

    a, b = numbers(4), numbers(4, seed=1)
    for k in (2.0, 2.0) if way == "bound" else (2.0, 3.0):
        old, new = function(x, y, k)
        assert_same(old, b + 1)
        a += 1
        b += k * a
        assert_same(new, b + 1)


def test_kernels_from_expressions_run_in_their_place(on):
    blend = ga.ElementwiseKernel("T x, T y, T share", "T z", "z = x + share * (y - x)")
    fused = ga.fuse(lambda a, share: blend(a, a + 4, share) + 1)
    for size, share in (3, 0.25), (5, 0.5):
        assert_same(fused(on(numbers(size)), share), numbers(size) + 4 * share + 1)
    assert len(fused._replays) == 1
    assert "ElementwiseKernel, not fused" in steps(fused, on(numbers(3)), 0.5)[1]


def test_a_new_function_needs_only_to_be_marked(on):
    from gpuarray._runtime.interception import traceable

    @traceable
    def positives(a):
        return on(a.numpy()[a.numpy() > 0])

    counted = ga.fuse(lambda a: (kept := positives(a + 1)) + len(kept))
    for host in np.float32([1, -5, 2]), np.float32([1, 5, 2]):
        assert_same(counted(on(host)), host[host > -1] + 1 + (host > -1).sum(dtype="f4"))


def test_explain_leaves_the_arrays_as_they_were(on):
    a, b = on(numbers(3, 3)), on(numbers(3, 3, seed=1))
    assert "accumulate, not fused" in ga.fuse(with_running_sums).explain(a, b)
    assert_same(a, numbers(3, 3))


def test_other_libraries_tensors_are_ordered_both_ways(other):
    @ga.fuse
    def function(tensors):
        tensors[0] += 1
        return tensors[0], tensors[0] * 2.0

    for value in 3.0, 4.0:
        tensor = other.zeros(4)
        other.delay(0.05)
        other.fill(tensor.array, value)
        same, doubled = function(tensors := [tensor])
        copy = other.copy(tensor.array)
        assert same is tensor is tensors[0]
        assert doubled.numpy().tolist() == [2 * value + 2] * 4
        assert copy.numpy().tolist() == [value + 1] * 4
    assert len(function._replays) == 1


def through_a_view(a, view):
    before = a * 1.0
    view[0] = 50
    a += 1
    return before, a + view, a * float(view[1])


def mapped(context, size):
    try:
        array = ga.empty(size, "float32", context=context, memory="mapped")
        return array, array.host_view()
    except ga.UnsupportedError as problem:
        pytest.skip(str(problem))


def exported(context, size):
    array = ga.empty(size, "float32", context=context)
    return array, np.asarray(np.from_dlpack(array))


def imported(context, size):
    host = np.empty(size, "float32")
    return ga.from_dlpack(host, context=context), host


@pytest.mark.parametrize("size", [4, 1 << 15], ids=["compared", "too large to compare"])
@pytest.mark.parametrize("shared", [mapped, exported, imported])
def test_a_host_view_is_ordered_with_its_work(context, shared, size):
    if shared is not mapped and context.device.backend != "cpu":
        pytest.skip("only cpu0's own memory is the host's")
    (array, view), fused = shared(context, size), ga.fuse(through_a_view)
    for _ in range(2):
        view[...] = host = numbers(size)
        for got, expected in zip(fused(array[:], view), through_a_view(host, host), strict=True):
            assert_same(got, expected)
        assert_same(array, host)


def test_a_trace_does_not_take_a_host_view_for_any_other_numpy_array(on, context):
    @ga.fuse
    def function(a, step, host):
        a += step
        return a + host

    array, view = mapped(context, 4)
    view[...] = 1
    assert len(steps(function, array, 1.0, np.ones(4, "float32"))) == 1
    assert function(array, 0.0, np.ones(4, "float32")).numpy().tolist() == [2] * 4
    assert function(array, 0.0, view).numpy().tolist() == [2] * 4
    assert function(array, 2.0, view).numpy().tolist() == [6] * 4


def test_a_numpy_array_that_it_shares_itself_is_ordered_with_its_work(on, context):
    if context.device.backend != "cpu":
        pytest.skip("only cpu0's own memory is the host's")

    @ga.fuse
    def function(a):
        host = np.zeros(4, "float32")
        shared = ga.asarray(host, context=context, copy=False)
        shared += a
        return float(host[0])

    assert [function(on(np.full(4, value, "float32"))) for value in (0, 3)] == [0, 3]


@pytest.mark.parametrize("is_argument", [False, True])
def test_a_tensor_that_it_also_reaches_is_ordered_with_its_work(other, context, is_argument):
    tensor = other.zeros(4)
    given = tensor if is_argument else ga.asarray(tensor, context=context)

    @ga.fuse
    def function(a):
        a += 1
        seen, doubled = other.copy(tensor.array), a * 2.0
        other.fill(tensor.array, 7.0)
        return seen, doubled, a + 1

    for start in 0, 7:
        results = [each.numpy()[0] for each in function(given)]
        assert results == [start + 1, 2 * start + 2, 8]


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_pytorchs_and_cupys_own_work_is_ordered_with_its_work(cuda, name):
    library = pytest.importorskip(name)
    array = ga.zeros(4, "float32", context=cuda)
    tensor = library.from_dlpack(array)

    @ga.fuse
    def function(a):
        a += 1
        seen, doubled = tensor * 1, a * 2.0
        tensor[...] = 7
        return seen, doubled, a + 1

    for start, given in (0, array), (7, array), (7, tensor), (7, tensor):
        assert [float(each[0]) for each in function(given)] == [start + 1, 2 * start + 2, 8]


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_pytorchs_and_cupys_tensors_on_a_stream_of_their_own(cuda, name):
    library = pytest.importorskip(name)
    stream, fused = library.cuda.Stream(), ga.fuse(update)
    place = {"device": "cuda"} if name == "torch" else {}
    with library.cuda.stream(stream) if name == "torch" else stream:
        p, g, m = (library.zeros(1 << 24, dtype=library.float32, **place) for _ in range(3))
        for _ in range(20):
            g += 1
            m *= 0
            fused(p, g, m, -1.0)
            p += 1
        assert float(p.min()) == float(p.max()) == sum(range(21)) + 20


def test_it_is_traced_and_replayed_inside_a_graph(on, context):
    fused = ga.fuse(update)
    hosts = [numbers(6, seed=seed) for seed in range(3)]
    devices = list(map(on, hosts))
    with ga.Graph(context=context) as graph:
        fused(*devices, 0.25)
        fused(*devices, 0.5)
        result = softmax(devices[0][None])
    assert_same(devices[0], hosts[0])
    for _ in range(2):
        graph.launch()
        update(*hosts, 0.25)
        update(*hosts, 0.5)
        assert_same(devices[0], hosts[0])
        assert_same(result, softmax(on(hosts[0][None])).numpy())


def test_arrays_of_two_contexts(on, context):
    elsewhere = ga.Context(context.device)
    a, b = on(numbers(3, 4)), ga.asarray(numbers(3, 4, seed=1), context=elsewhere)
    fused = ga.fuse(lambda a, b: (a * 2.0, b * 3.0))
    for _ in range(2):
        x, y = fused(a, b)
        assert (x.context, y.context) == (context, elsewhere)
        assert_same(y, numbers(3, 4, seed=1) * 3)
    with pytest.raises(ValueError, match="context"):
        ga.fuse(lambda a, b: a + b)(a, b)


def test_the_example_spreads_heat(python, device):
    plate = np.zeros((200, 300))
    plate[0] = 100
    for _ in range(5):
        around = plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]
        plate[1:-1, 1:-1] += 0.2 * (around - 4 * plate[1:-1, 1:-1])
    result = python(ROOT / "examples/heat.py", 5, GPUARRAY_DEVICE=device.id)
    assert f"mean temperature {plate.mean():.4f}" in result.stdout, result.stderr


def masked(a):
    a[a > 6] = 0
    chosen = a[a > 3]
    return chosen * float(len(chosen)), np.sort(a + 1)


def test_a_shape_that_values_decide_is_never_taken_for_granted(on):
    fused = ga.fuse(masked)
    for seed in range(3):
        results = fused(on(numbers(12, seed=seed))), masked(numbers(12, seed=seed))
        for pair in zip(*results, strict=True):
            assert_same(*pair)
