"""Where an array could differ from NumPy without a word, it agrees or refuses."""

import operator
from unittest import mock

import numpy as np
import pytest

import gpuarray as ga
from oracle import agree, assert_same, both

MASKED = np.ma.array([1.0, 2.0, 3.0], "f4", mask=[False, True, False])


@pytest.fixture
def vector(context):
    return both(context, np.array([1, 2, 3], "f4"))


@pytest.mark.parametrize("other", [None, "text", b"bytes"])
def test_what_is_no_number_equals_no_element(vector, other):
    agree(lambda a: (a == other, a != other, other == a), vector)
    assert other not in vector[1]


@pytest.mark.parametrize("other", [object(), {1}, (number for number in (1, 2, 3))])
def test_a_comparison_that_neither_side_knows_is_refused(vector, other):
    for compare in (operator.eq, operator.ne):
        with pytest.raises(TypeError, match="cannot be compared"):
            compare(vector[1], other)


def test_the_other_side_may_know_a_comparison(vector):
    assert vector[1] == mock.ANY
    assert vector[1] == pytest.approx([1, 2, 3])


def test_a_swap_keeps_both_elements(vector):
    def swap(a):
        a[0], a[1] = a[1], a[0]
        a[None][0, 1], a[-1] = a[-1], a[None][0, 1]
        a[0], a[1], a[2] = reversed(list(a))
        return a

    agree(swap, vector)


def test_an_element_is_a_value_and_an_ellipsis_gives_a_view(vector):
    def change(a):
        first, view = a[0], a[0, ...]
        alias = first
        a[0] += 10
        first *= 3
        view -= 1
        return a, first, alias, view

    agree(change, vector)


@pytest.mark.parametrize(
    "result",
    [
        lambda a: a.sum(),
        lambda a: a[0] + a[1],
        lambda a: a.take(1),
        lambda a: a @ a,
        lambda a: a[0].copy(),
        lambda a: a.sum().astype("f4"),
    ],
)
def test_an_operator_in_place_replaces_a_scalar_result(vector, result):
    def accumulate(a):
        total, history = result(a), []
        for _ in range(3):
            history.append(total)
            total += a[2]
        return tuple(history)

    agree(accumulate, vector)


@pytest.mark.parametrize("number", [100.5, 300, np.nan])
def test_an_assigned_element_is_checked_as_a_scalar_is(context, number):
    def assign(target, source):
        target[0] = source[0]
        return target

    agree(assign, both(context, np.zeros(1, "i1")), both(context, np.array([number], "f4")))


def test_a_write_that_an_element_would_lose_is_refused(vector):
    host, a = vector
    for write in (lambda: a.sum(out=a[0]), lambda: a[0].__setitem__(..., 1)):
        with pytest.raises(ValueError, match=r"a\[i, \.\.\.\] a view"):
            write()
    assert_same(a, host)


@pytest.mark.parametrize("shape", [(3, 0), (2, 3, 0), (0, 0)])
def test_take_checks_indices_for_an_empty_result(context, shape):
    source = both(context, np.zeros(shape, "f4"))
    for indices in ([0, 7], [-4], [2, -3]):
        agree(lambda a, chosen: a.take(chosen, -2), source, both(context, np.array(indices)))


@pytest.mark.skipif(
    not np.isnan(np.errstate(invalid="ignore")(np.power)(-np.inf, 0.5)),
    reason="this NumPy is older than the root for a power of 0.5",
)
def test_a_power_of_one_half_is_a_root_where_numpys_is(context):
    base = both(context, np.array([-np.inf, -0.0, 4], "f4"))
    agree(lambda a: (np.power(a, 0.5), a ** np.float32(0.5), 1 / np.power(a, 0.5)), base, ulps=4)
    for shape in (), (1,), (3,):
        agree(np.power, base, both(context, np.full(shape, 0.5, "f4")), ulps=16)


@pytest.mark.parametrize(
    ("name", "source", "out"),
    [
        ("max", "i4", "i1"),
        ("min", "i4", "u4"),
        ("max", "i4", "?"),
        ("max", "f4", "i8"),
        ("min", "c8", "f4"),
        ("sum", "f4", "i4"),
        ("prod", "f4", "i8"),
        ("sum", "i4", "?"),
    ],
)
def test_a_reduction_refuses_an_output_that_loses_its_running_value(context, name, source, out):
    with pytest.raises(TypeError, match="cannot hold"):
        getattr(ga.zeros(3, source, context=context), name)(out=ga.zeros((), out, context=context))


def test_a_reduction_takes_an_output_that_only_rounds(context):
    source, out = both(context, np.array([1, 70000, 3], "f4")), both(context, np.zeros((), "f2"))
    agree(lambda a, out: a.max(out=out), source, out)


@pytest.mark.parametrize(
    "use",
    [
        lambda a: ga.asarray(MASKED, context=a.context),
        lambda a: ga.asarray(MASKED.view([("x", "f4")]), context=a.context),
        lambda a: ga.from_dlpack(MASKED, context=a.context),
        lambda a: operator.setitem(a, ..., MASKED),
        lambda a: operator.setitem(a, 0, np.ma.masked),
        lambda a: ga.copy_async(a, MASKED),
        lambda a: ga.copy_async(MASKED.copy(), a),
        lambda a: a + MASKED,
        lambda a: a * [MASKED, MASKED],
        lambda a: a @ MASKED,
        lambda a: ga.where(a, MASKED, 0),
        lambda a: a.take(MASKED.astype(int) - 1),
    ],
)
def test_masked_elements_are_refused(vector, use):
    with pytest.raises(TypeError, match="filled"):
        use(vector[1])


def test_masked_elements_are_not_shared_either(context):
    with pytest.raises((TypeError, ValueError), match=r"filled|needs a copy"):
        ga.asarray(MASKED, copy=False, context=context)


def test_a_kernel_refuses_masked_elements(vector, axpy):
    with pytest.raises(TypeError, match="filled"):
        axpy(3, 2, MASKED, vector[1], n=3)


def test_a_masked_array_that_hides_nothing_is_taken(context):
    assert_same(ga.asarray(MASKED[::2], context=context), np.float32([1, 3]))


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_is_refused_since_its_product_is_another(context):
    with pytest.raises(TypeError, match="matrix"):
        ga.zeros((2, 2), context=context) * np.matrix([[1, 2], [3, 4]])


def test_the_reciprocal_of_an_integer_zero_is_a_cast_infinity(context):
    zero = ga.zeros(1, "i4", context=context)
    assert ga.reciprocal(zero).item() == np.iinfo("i4").min
