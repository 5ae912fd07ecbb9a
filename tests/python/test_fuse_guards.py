"""Nothing that a fused function reads goes stale.

Each case gives a function of no arguments, and a way to change the number that it returns.
"""

import collections
import dataclasses
import enum
import functools
import itertools
import math
import os
import random
import sys
import time
import types
import typing

import numpy as np
import pytest

import gpuarray as ga
from oracle import assert_same

HOST = np.arange(4, dtype="float32")
GUARDED, UNGUARDED = [], []


def module_of(source):
    module = types.ModuleType("made")
    exec(source, vars(module))
    return module


def setter(owner, name, value):
    return functools.partial(setattr, owner, name, value)


@GUARDED.append
def a_global():
    module = module_of("k = 2\ndef read(): return k")
    return module.read, setter(module, "k", 3)


@GUARDED.append
def a_global_of_a_helper_in_a_comprehension():
    module = module_of(
        "k = 2\ndef helper(): return k\ndef read(): return [helper() for _ in 'a'][0]"
    )
    return module.read, setter(module, "k", 3)


@GUARDED.append
def a_helper_that_is_replaced():
    module = module_of("def helper(): return 2\ndef read(): return helper()")
    return module.read, setter(module, "helper", lambda: 3)


@GUARDED.append
def a_functions_code():
    module = module_of("def read(): return 2")
    return module.read, setter(module.read, "__code__", (lambda: 3).__code__)


@GUARDED.append
def a_builtin_that_is_hidden():
    module = module_of("def read(): return abs(-2)")
    return module.read, setter(module, "abs", lambda x: 3)


@GUARDED.append
def an_attribute_of_a_module():
    module = module_of("k = 2")
    return lambda: module.k, setter(module, "k", 3)


@GUARDED.append
def a_module_imported_inside():
    module = sys.modules["fuse_settings"] = module_of("k = 2")

    def read():
        from fuse_settings import k

        return k

    return read, setter(module, "k", 3)


@GUARDED.append
def a_cell():
    k = 2

    def change():
        nonlocal k
        k = 3

    return lambda: k, change


@GUARDED.append
def the_sign_of_a_zero():
    box = [0.0]
    return lambda: math.copysign(2, box[0]), lambda: box.__setitem__(0, -0.0)


@GUARDED.append
def a_default():
    def read(k=2):
        return k

    return read, setter(read, "__defaults__", (3,))


@GUARDED.append
def an_item_of_a_keywords_default():
    table = {"k": [2]}
    return lambda *, table=table: table["k"][0], lambda: table["k"].insert(0, 3)


@GUARDED.append
def the_order_of_a_dict():
    table = collections.OrderedDict(a=2, b=3)
    return lambda: next(iter(table.values())), lambda: table.move_to_end("a")


@GUARDED.append
def a_set():
    members = {1, 2}
    return lambda: len(members), lambda: members.add(3)


@GUARDED.append
def a_list_that_is_also_appended_to():
    log = [1]

    def note():
        log.append(1)

    return lambda: len(log) if note else 0, note


@GUARDED.append
def an_attribute_of_a_function():
    def read():
        return read.k

    read.k = 2
    return read, setter(read, "k", 3)


@GUARDED.append
def a_nested_configuration():
    config = types.SimpleNamespace(inner=types.SimpleNamespace(k=2), unused=random.Random())
    return lambda: config.inner.k, setter(config.inner, "k", 3)


@GUARDED.append
def an_optional_attribute():
    config = types.SimpleNamespace()
    return lambda: getattr(config, "k", 2) + hasattr(config, "j"), setter(config, "k", 3)


@GUARDED.append
def a_cell_of_an_annotated_inner_function():
    box = [2]

    def read():
        def inner(k: typing.Any, f: collections.abc.Callable | None = None) -> list[ga.Array]:
            return k

        return inner(box[0])

    return read, lambda: box.insert(0, 3)


@GUARDED.append
def a_dataclass_with_slots():
    config = dataclasses.make_dataclass("Config", ["k"], slots=True)(2)
    return lambda: config.k, setter(config, "k", 3)


@GUARDED.append
def a_named_tuple():
    box = [collections.namedtuple("Config", "k")(2)]
    return lambda: box[0].k, lambda: box.insert(0, box[0]._replace(k=3))


class Base:
    k = 2

    def __init__(self):
        self.noise = random.random()

    @property
    def twice(self):
        return 2 * self.k

    def __call__(self):
        return self.twice


@GUARDED.append
def a_frozen_dataclass_in_an_object_that_was_made_at_random():
    model = Base()
    model.config = dataclasses.make_dataclass("Config", ["k"], frozen=True)(2)
    return lambda: model.config.k, setter(model, "config", dataclasses.replace(model.config, k=3))


def derived():
    class Derived(Base):
        def method(self):
            return super().twice

    return Derived


@GUARDED.append
def an_attribute_that_hides_the_classs():
    instance = derived()()
    return instance.method, setter(instance, "k", 3)


@GUARDED.append
def an_attribute_of_a_class_between():
    instance = derived()()
    return instance, setter(type(instance), "k", 3)


@GUARDED.append
def a_method_that_is_replaced():
    instance = derived()()
    return lambda: instance.method(), setter(type(instance), "method", lambda self: 3)


@GUARDED.append
def a_global_of_a_constructor():
    module = module_of(
        "k = 2\nclass Box:\n def __init__(self): self.value = k\ndef read(): return Box().value"
    )
    return module.read, setter(module, "k", 3)


@GUARDED.append
def an_attribute_through_getattr_of_the_class():
    class Config:
        def __getattr__(self, name):
            return self.table[name]

    config = Config()
    config.table = {"k": 2}
    return lambda: config.k, lambda: config.table.update(k=3)


@GUARDED.append
def an_enum():
    mode = enum.Enum("Mode", {"SLOW": 2, "FAST": 3})
    box = [mode.SLOW]
    return lambda: box[0].value + (box[0] is mode.FAST), lambda: box.__setitem__(0, mode.FAST)


@GUARDED.append
def which_objects_are_the_same():
    box = [object(), object()]
    return lambda: 2 + (box[0] is box[1]), lambda: box.__setitem__(0, box[1])


@GUARDED.append
def a_partial():
    read = functools.partial(lambda k: k, k=2)
    return read, lambda: read.keywords.update(k=3)


@GUARDED.append
def a_small_numpy_array():
    table = np.array([2.0, 1.0])
    return lambda: np.sum(table), lambda: table.fill(3)


@GUARDED.append
def a_users_wrapper_of_one_of_our_functions():
    box = [2]
    return functools.wraps(ga.asarray)(lambda: box[0]), lambda: box.insert(0, 3)


@GUARDED.append
def a_global_of_another_fused_function():
    module = module_of("k = 2\ndef read(): return k")
    return ga.fuse(module.read), setter(module, "k", 3)


@UNGUARDED.append
def a_large_numpy_array():
    table = np.ones(100_000)
    return lambda: table[5], lambda: table.fill(3)


@UNGUARDED.append
def an_attribute_by_a_computed_name():
    config = types.SimpleNamespace(k1=2)
    return lambda: getattr(config, f"k{1}"), setter(config, "k1", 3)


@UNGUARDED.append
def an_objects_dict():
    config = types.SimpleNamespace(k=2)
    return lambda: config.__dict__["k"], setter(config, "k", 3)


@UNGUARDED.append
def a_deque():
    queue = collections.deque([2])
    return lambda: queue[0], lambda: queue.appendleft(3)


@UNGUARDED.append
def a_dicts_method():
    table = {"k": 2}
    return functools.partial(table.get, "k"), lambda: table.update(k=3)


@UNGUARDED.append
def the_environment():
    os.environ["FUSE_TEST_NUMBER"] = "2"
    return lambda: os.environ.get("FUSE_TEST_NUMBER", 3), lambda: os.environ.pop("FUSE_TEST_NUMBER")


@pytest.mark.parametrize("case", GUARDED + UNGUARDED, ids=lambda case: case.__name__)
def test_a_change_is_seen(context, case):
    read, change = case()
    traces, a = [], ga.asarray(HOST, context=context)

    @ga.fuse
    def function(a):
        traces.append(1)
        return a * float(read())

    seen = []
    for _ in range(2):
        seen.append(float(read()))
        assert_same(function(a), HOST * seen[-1])
        assert_same(function(a), HOST * seen[-1])
        if len(seen) == 1:
            change()
    assert seen[0] != seen[1]
    assert len(traces) == (2 if case in GUARDED else 4)


COUNTER, GENERATOR = itertools.count(), np.random.default_rng(0)
SOURCES = {
    "time": lambda: time.perf_counter() % 1,
    "random": lambda: random.random(),
    "NumPy's random": lambda: np.random.rand(),
    "a generator": lambda: GENERATOR.random(),
    "an iterator": lambda: next(COUNTER),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_what_differs_by_itself_is_traced_at_each_call(context, source):
    function, a = ga.fuse(lambda a: a * float(source())), ga.asarray(HOST, context=context)
    function(a)
    before = ga.cache_info().compiles
    assert len({function(a).numpy()[1] for _ in range(3)}) == 3
    assert ga.cache_info().compiles == before
    assert "traced at each call" in function.explain(a)


def test_a_generator_with_no_seed_is_new_at_each_call(context):
    function = ga.fuse(lambda: ga.random.default_rng(context=context).integers(1 << 62, size=1))
    assert len({function().item() for _ in range(4)}) == 4


def test_no_array_function_of_the_package_makes_it_trace_at_each_call():
    def is_doubted(function):
        return "traced at each call" in ga.fuse(lambda: function and None).explain()

    functions = [getattr(ga, name) for name in ga.__all__ if hasattr(np, name) and name != "trace"]
    functions = [each for each in functions if getattr(each, "__name__", "_")[0] != "_"]
    assert ga.asarray in functions
    assert list(filter(is_doubted, functions)) == []


def test_a_function_that_changes_its_own_state_does_so_at_each_call(context):
    class Clock:
        step = 0

        @ga.fuse
        def tick(self, a):
            self.step += 1
            return a * float(self.step)

    clock, a = Clock(), ga.asarray(HOST, context=context)
    for step in 1, 2, 3:
        assert_same(clock.tick(a), HOST * step)
    for _ in range(2):
        clock.step = 0
        clock.tick(a)
        assert clock.step == 1


def test_a_captured_array_is_read_and_written_at_each_call(context):
    state = types.SimpleNamespace(weights=ga.asarray(HOST, context=context))

    @ga.fuse
    def function():
        state.weights += 1
        return state.weights * float(len(state.weights))

    for step in 1, 2:
        assert_same(function(), (HOST + step) * 4)
    state.weights[...] = 7
    assert_same(function(), np.full(4, 32, "float32"))
    state.weights = ga.asarray(2 * HOST, context=context)
    assert_same(function(), (2 * HOST + 1) * 4)
    assert len(function._replays) == 1
    state.weights = ga.asarray(HOST[:3], context=context)
    assert_same(function(), (HOST[:3] + 1) * 3)


def test_a_numpy_operand_is_never_stale(context):
    table, a = HOST.copy(), ga.asarray(HOST, context=context)
    captured, passed = ga.fuse(lambda a: a * table), ga.fuse(lambda a, b: a * b)
    for _ in range(2):
        table += 1
        assert_same(captured(a), HOST * table)
        assert_same(passed(a, table), HOST * table)


def test_an_argument_that_is_also_captured(context):
    box, a = [2.0], ga.asarray(HOST, context=context)

    @ga.fuse
    def function(a, given):
        given[0] += 1
        return a * box[0]

    for given, factor in ([0.0], 2), (box, 3), (box, 4), ([0.0], 4):
        assert_same(function(a, given), HOST * factor)


def test_an_exception_that_it_catches_is_not_taken_for_granted(context):
    @ga.fuse
    def function(a, k):
        try:
            return a * (1 / k)
        except ZeroDivisionError:
            return a * 7.0

    a = ga.asarray(HOST, context=context)
    for k, factor in [(0.0, 7), (2.0, 0.5)] * 2:
        assert_same(function(a, k), HOST * factor)
