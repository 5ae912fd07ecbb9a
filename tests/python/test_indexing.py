"""Indexing by arrays and masks, with NumPy as the oracle."""

import numpy as np
import pytest

import gpuarray as ga


def on_device(index, context):
    return tuple(
        ga.asarray(item, context=context) if isinstance(item, np.ndarray) else item
        for item in index
    )


def assert_equal(got, wanted, message=""):
    np.testing.assert_array_equal(got.numpy(), wanted, message, strict=True)


def random_index(rng, shape):
    """At least one item is an array."""
    items, axis, arrays = [], 0, 0
    while axis < len(shape) and (not arrays or rng.random() < 0.8):
        kind = rng.choice(["slice", "int", "new", "array", "array", "mask", "rest", "true"])
        size, taken = shape[axis], 1
        if kind == "array":
            items.append(rng.integers(-size, size, [(3,), (2, 1), (1,)][rng.integers(3)]))
        elif kind == "mask":
            taken = min(rng.integers(1, 3), len(shape) - axis)
            mask = np.zeros(shape[axis : axis + taken], bool)
            mask.flat[rng.choice(mask.size, 3, replace=False)] = True
            items.append(mask)
        elif kind == "rest" and not any(item is ... for item in items):
            items.append(...)
            later = int(rng.integers(len(shape) - axis + 1))
            return (*items, *[rng.integers(3, size=3)] * later, *[True] * (later == 0))
        elif kind in ("new", "true", "rest"):
            items.append(True if kind == "true" else None)
            taken = 0
        else:
            items.append(int(rng.integers(-size, size)) if kind == "int" else slice(None, None, -2))
        axis, arrays = axis + taken, arrays + (kind in ("array", "mask", "true"))
    return tuple(items) if arrays else (*items, True)


@pytest.mark.parametrize("where", ["host", "device"])
def test_random_indices_read_assign_and_add_as_numpy_does(context, where):
    rng = np.random.default_rng(0)
    whole = rng.integers(0, 1000, (4, 5, 3, 6), "i4")
    for _ in range(60):
        view = [np.s_[...], np.s_[1:, ::-1, :, ::2]][rng.integers(2)]
        host, array = whole.copy(), ga.asarray(whole, context=context)
        index = random_index(rng, host[view].shape)
        ours = index if where == "host" else on_device(index, context)
        assert_equal(array[view][ours], host[view][index], str(index))
        shape = host[view][index].shape
        values = rng.integers(0, 1000, shape[rng.integers(len(shape) + 1) :], "i4")
        array[view][ours] = values
        host[view][index] = values
        assert_equal(array, host, str(index))
        np.add.at(array[view], ours, values)
        np.add.at(host[view], index, np.broadcast_to(values, shape))
        assert_equal(array, host, str(index))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_a_mask_selects_in_order(context, share):
    rng = np.random.default_rng(0)
    host = rng.random((301, 467), "f4")
    array = ga.asarray(host, context=context)[1:]
    mask = array < share
    assert_equal(array[mask], host[1:][host[1:] < share])
    for ours, numpys in zip(mask.nonzero(), np.nonzero(host[1:] < share), strict=True):
        assert_equal(ours, numpys)
    array[mask] *= 2
    assert_equal(array, np.where(host < share, 2 * host, host)[1:])


def test_the_last_value_for_an_element_stays(context):
    rng = np.random.default_rng(0)
    indices, values = rng.integers(-50, 50, 20_000), np.arange(20_000, dtype="i4")
    host, array = np.zeros(50, "i4"), ga.zeros(50, "i4", context=context)
    host[indices] = values
    array[ga.asarray(indices, context=context)] = values
    assert_equal(array, host)


def test_values_and_indices_may_overlap_the_array(context):
    host = np.random.default_rng(0).permutation(3000)
    array = ga.asarray(host, context=context)
    array[array] = array[::-1]
    host[host.copy()] = host[::-1].copy()
    assert_equal(array, host)


@pytest.mark.parametrize("dtype", ["?", "i1", "f2", "f4", "c8"])
def test_add_at_adds_every_value(context, dtype):
    indices = np.arange(600) % 3
    host, array = np.zeros(5, dtype), ga.zeros(5, dtype, context=context)
    value = np.dtype(dtype).type(1 + 2j if dtype == "c8" else 1)
    np.add.at(host, indices, value)
    ga.add.at(array, indices, value)
    assert_equal(array, host)


@pytest.mark.parametrize("bad", [4, -5, 1 << 40])
def test_an_index_out_of_range_raises_and_stores_nothing(context, bad):
    host = np.arange(12, dtype="i4").reshape(4, 3)
    array = ga.asarray(host, context=context)
    for rows in (np.array([0, bad]), ga.asarray([0, bad], context=context)):
        for index in ((rows,), (rows, [1, 2]), (rows, slice(0))):
            for call in (
                lambda index: array[index],
                lambda index: array.__setitem__(index, 7),
                lambda index: ga.add.at(array, index, 1),
            ):
                with pytest.raises(IndexError, match=f"index {bad} is out of bounds.* size 4"):
                    call(index)
    assert_equal(array, host)


def test_an_index_that_does_not_suit_names_the_cause(context):
    array = ga.zeros((4, 3), "i4", context=context)
    for index, cause in [
        (np.ones(3, bool), r"mask of shape \(3,?\) does not fit"),
        (np.ones(3), "integers or bools"),
        (([0, 1], [0, 1, 2]), "do not broadcast"),
        (([0], [0], [0]), "too many indices"),
    ]:
        with pytest.raises(IndexError, match=cause):
            array[index]
    with pytest.raises(TypeError, match="cannot be added"):
        ga.add.at(array, [0], np.float32(1.5))


def test_a_flat_take_copies_nothing(context):
    host = np.arange(1 << 20, dtype="i4").reshape(1024, -1)
    array = ga.asarray(host, context=context)
    context.synchronize()
    context.clear_pool()
    before = context.pool_info()
    assert_equal(array.T.take([[5, -1], [1025, 0]]), host.T.take([[5, -1], [1025, 0]]))
    assert sum(context.pool_info()[:2]) - before.used_bytes < host.nbytes


def test_take_along_axis_undoes_argsort(context):
    host = np.random.default_rng(0).random((5, 9), "f4")
    array = ga.asarray(host, context=context)
    assert_equal(ga.take_along_axis(array, array.argsort(0), 0), np.sort(host, 0))


def test_a_graph_records_a_number_under_a_mask(context):
    array = ga.zeros(5, "f4", context=context)
    with ga.Graph(context=context) as graph:
        array[array > 2] = 0
    array[...] = np.arange(5)
    graph.launch()
    assert array.tolist() == [0, 1, 2, 0, 0]


def test_a_fused_function_may_sort_and_index(context):
    def program(xp, a, places):
        kept = xp.sort(a[a > 0.5] * 2)
        a[places] = kept[:3]
        xp.add.at(a, places, 1)
        return a + kept.sum(), xp.median(a), xp.unique(places)

    fused, rng = ga.fuse(lambda *arrays: program(ga, *arrays)), np.random.default_rng(0)
    for size in (40, 40, 70):
        host = [rng.random(size, "f4"), rng.integers(0, 4, 3)]
        got = fused(*(ga.asarray(each, context=context) for each in host))
        for ours, numpys in zip(got, program(np, *host), strict=True):
            np.testing.assert_allclose(ours.numpy(), numpys, 1e-5, strict=True)
