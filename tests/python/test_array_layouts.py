"""Array operations on every layout, against NumPy."""

import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpuarray as ga
from oracle import DTYPES, THOROUGH, Memory, agree, both, broadcastable, pair, sample, shapes, views

many = settings(max_examples=200 if THOROUGH else 60)
each_size = pytest.mark.parametrize("dtype", ["f4", *sample(["i1", "f2", "i8", "c16"], 0)])


@each_size
@many
@given(st.data(), shapes())
def test_operands_broadcast(context, dtype, data, shape):
    a, b = (
        pair(context, dtype, data.draw(broadcastable(shape).flatmap(views)), seed)
        for seed in (1, 2)
    )
    agree(operator.sub, a, b)


@each_size
@many
@given(st.data(), shapes())
def test_operands_overlap_the_output(context, dtype, data, shape):
    target = data.draw(views(shape, repeats=False))
    sources = [data.draw(st.just(target) | broadcastable(shape).flatmap(views)) for _ in "ab"]
    memory = Memory(context, dtype, target, *sources)
    agree(
        lambda out, a, b: np.subtract(a, b, out=out), *(memory[view] for view in (target, *sources))
    )
    memory.check()


@each_size
@many
@given(st.data(), shapes())
def test_assignment_within_one_array(context, dtype, data, shape):
    target, source = (
        data.draw(views(shape, repeats=False)),
        data.draw(broadcastable(shape).flatmap(views)),
    )
    memory = Memory(context, dtype, target, source)
    (host, device), (host_source, device_source) = memory[target], memory[source]
    host[...], device[...] = host_source.copy(), device_source
    memory.check()
    host[...] = device[...] = 5
    memory.check()


@many
@given(shapes().flatmap(views), st.sampled_from("CFAK"), st.sampled_from(["i4", "f8"]))
def test_copies_have_numpys_order(context, view, order, dtype):
    host, device = pair(context, "i4", view)
    copies = host.astype(dtype, order), device.astype(dtype, order)
    agree(lambda copy: copy, copies)
    agree(lambda a: a.copy(order).reshape(-1, order="F"), (host, device))
    if min(view.shape, default=0) > 1:
        assert copies[1].strides == copies[0].strides


@many
@given(st.data(), shapes())
def test_take(context, data, shape):
    source = pair(context, "i2", data.draw(views(shape)))
    axis = data.draw(st.none() | st.integers(-len(shape) - 1, len(shape)))
    indices = np.array(data.draw(st.lists(st.integers(-3, 3), min_size=1, max_size=6)))
    indices = indices.reshape(data.draw(st.sampled_from([(-1,), (1, -1, 1)])))[::-1]
    # NumPy leaves the indices unchecked where an axis before theirs is empty.
    if axis is None or 0 not in shape[:axis]:
        agree(lambda a: a.take(indices, axis), source)
        agree(lambda a, chosen: a.take(chosen, axis), source, both(context, indices))


@pytest.mark.parametrize("name", ["sum", "argmax", *sample(["min", "any", "mean"], 0)])
@each_size
@many
@given(st.data(), shapes(), st.booleans())
def test_reduction(context, name, dtype, data, shape, keepdims):
    source = pair(context, dtype, data.draw(views(shape)))
    axes = st.integers(-len(shape), len(shape))
    axis = data.draw(st.none() | axes | st.lists(axes, max_size=3).map(tuple))

    def reduce(a):
        if isinstance(a, np.ndarray) and a.dtype == "f2" and name in ("sum", "mean"):
            return getattr(a.astype("f4"), name)(axis, keepdims=keepdims).astype("f2")
        return getattr(a, name)(axis, keepdims=keepdims)

    agree(reduce, source, ulps=2 if name == "mean" else 0)


@pytest.mark.parametrize("dtype", ["f4", *sample(["i1", "c16"], 0)])
@many
@given(st.data(), shapes())
def test_cumsum(context, dtype, data, shape):
    source = pair(context, dtype, data.draw(views(shape)))
    axis = data.draw(st.none() | st.integers(-len(shape) - 1, len(shape)))
    agree(lambda a: a.cumsum(axis), source)


@many
@given(st.data(), shapes().filter(len), st.sampled_from(["sum", "cumsum"]))
def test_fold_into_its_own_input(context, data, shape, name):
    source = data.draw(views(shape))
    target = data.draw(views(shape[name == "sum" :], repeats=False))
    memory = Memory(context, "f4", source, target)
    (host, device), (host_out, device_out) = memory[source], memory[target]
    host_out[...] = getattr(host, name)(0)
    assert getattr(device, name)(0, out=device_out) is device_out
    memory.check()


@pytest.mark.parametrize("dtype", sample(DTYPES[3:], 1), ids=str)
def test_elements_off_their_alignment(context, dtype):
    def double(raw):
        numbers = raw[1 : 1 + 5 * dtype.itemsize].view(dtype)
        numbers[...] = np.arange(5)
        numbers += numbers[::-1]
        return raw

    agree(double, both(context, np.zeros(100, "u1")))


def test_many_axes_are_permuted(context):
    order = np.random.default_rng(1).permutation(12).tolist()
    agree(lambda a: a.transpose(order).copy(), both(context, np.arange(4096).reshape((2,) * 12)))


def test_more_than_2_to_the_32_elements(context):
    side, properties = 66_000, context.device.properties
    room = min(properties["max_allocation"], properties["global_memory"] // 4)
    if properties["kind"] != "gpu" or room < side**2:
        pytest.skip("needs a GPU with a large memory")
    a = ga.zeros((side, side), "u1", context=context)
    a += 1
    a[-1, -2] = 9
    assert a.sum().item() == side**2 + 8
    assert a.argmax().item() == side**2 - 2
    assert a.T.argmax().item() == side**2 - side - 1
    assert a.sum(0)[-3:].numpy().tolist() == [side, side + 8, side]
    assert (a + a.T).sum(1)[-3:].numpy().tolist() == [2 * side, 2 * side + 8, 2 * side + 8]
    assert (a[:, ::-2] * 2).sum().item() == side**2
    flat = a.reshape(-1)
    assert (flat[1:] - flat[:-1]).argmax().item() == side**2 - 2
    assert flat.take([-2, 1 << 32]).numpy().tolist() == [9, 1]
    assert flat.cumsum(dtype="u1")[-2:].numpy().tolist() == [(side**2 + k) % 256 for k in (7, 8)]


@pytest.mark.parametrize("name", ["sum", "argmax", "cumsum"])
def test_extra_memory_is_a_small_part_of_the_input(device, name):
    for shape, axis in [((1 << 22,), 0), ((2047, 2049), 0), ((2047, 2049), 1), ((1 << 20, 4), 0)]:
        context = ga.Context(device)
        a = ga.zeros(shape, "f4", context=context)
        result = getattr(a, name)(axis)
        pool = context.pool_info()
        assert pool.used_bytes >= a.nbytes + result.nbytes
        assert pool.peak_bytes - pool.used_bytes <= a.nbytes / 16
