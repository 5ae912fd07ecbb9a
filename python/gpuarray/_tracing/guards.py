"""Finds all that a call can read, and writes the checks that none of it has changed.

It starts from the arguments and the function, and follows globals, cells, defaults, items, and each
attribute whose name is in any code that it has met. That is more than the call will read, and never
less. What it cannot see into makes the script doubtful, and the function is traced at each call.
"""

from __future__ import annotations

import collections
import enum
import itertools
import sys
import types
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from .._arrays.array import Array
from .._arrays.creation import asarray
from .._arrays.sharing import any_overlap
from . import objects
from .bytecode import reads_of
from .objects import ABSENT, PARTS, Transparent
from .purity import NUMBERS, PLAIN_BASES, PLAIN_METACLASSES, is_constant, is_pure, is_same
from .script import Script
from .structures import is_container

_MOST_VALUES = 10_000
_MOST_HOST_BYTES = 1 << 16
_REFLECTION = {"__dict__", "__globals__", "__closure__", "__match_args__", "__getattribute__"}
_REFLECTION |= {"__defaults__", "__kwdefaults__", "__builtins__", "__subclasses__"}
_LAYOUT = "shape", "strides", "contiguous", "writeable"
_CONSTRUCTORS = {"__new__", "__init__"}
_UNUSED = {"__repr__", "__str__", "__del__", "__init_subclass__", "__class_getitem__"}
_UNUSED |= {"__getstate__", "__setstate__", "__getnewargs__", "__replace__", "__annotate_func__"}


class _Unseen(Exception):
    pass


class _Attributes:
    """An object's dict, and the names in it that have their checks."""

    def __init__(self, name: str, entries: Mapping[str, Any], label: str) -> None:
        self.name, self.entries, self.label = name, entries, label
        self.done: set[str] = set()


class Survey:
    """The checks for one call, and the names under which they leave what they found."""

    def __init__(
        self,
        script: Script,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        options: dict[str, Any],
    ) -> None:
        self.names: dict[int, str] = {}
        """Of the objects that have an identity, by that."""
        self.numbers: list[tuple[str, Any]] = []
        """Those among the arguments, in order. Only their types are checked."""
        self.containers: list[Any] = []
        """The lists and dicts among the arguments."""
        self.logs: list[tuple[list[Any], int]] = []
        """The lists that it only appends to, which are not checked, and their lengths."""
        self.borrowed: dict[int, Array] = {}
        """An Array for each of other libraries' tensors among the arguments, by its identity."""
        self.takes_stand_ins = True
        """Whether the function cannot tell its arguments from stand-ins for them."""
        self.reaches_shared_memory = False
        """Whether it may use an array's memory through a tensor or a host view."""

        self._script, self._count = script, 0
        self._kept: list[object] = []
        self._distinct: list[str] = []
        self._arguments: dict[int, Any] = {}
        self._captured: list[Array] = []
        self._hosts: list[Any] = []
        self._waiting: collections.deque[tuple[str, Any, str]] = collections.deque()
        self._attributes: set[str] = set()
        self._holders: list[_Attributes] = []
        self._slots: list[tuple[str, Any, dict[str, Any]]] = []
        self._classes: dict[type, _Attributes] = {}
        self._makes_instances = False
        try:
            self._call(args, options)
            self._follow(script.constant(function), function, "the function")
            self._explore()
        except _Unseen as unseen:
            script.distrust(str(unseen))
            self.takes_stand_ins, self.reaches_shared_memory = False, True
        else:
            self._conclude()

    def _call(self, args: tuple[Any, ...], options: dict[str, Any]) -> None:
        items = list(zip(self._script.unpack("args", len(args)), args, strict=True))
        if options:
            items += self._items("options", options)
        else:
            self._script.require("not options")
        for name, value in items:
            self._argument(name, value)

    def _argument(self, name: str, value: Any) -> None:
        self._spend()
        if type(value) in NUMBERS:
            self._require_type(name, value)
            self.numbers.append((name, value))
        elif objects.is_foreign(value):
            if self._is_new(name, value):
                self._require_type(name, value)
                array = self.borrowed[id(value)] = asarray(value)
                self._argument(
                    self._script.read(f"{self._script.constant(asarray)}({name})"), array
                )
        elif type(value) is not Array and not is_container(value):
            self._follow(name, value, "an argument")
        elif isinstance(value, tuple) or self._is_new(name, value):
            self._require_type(name, value)
            if not isinstance(value, tuple):
                self._arguments[id(value)] = value
            if isinstance(value, Array):
                self._array(name, value)
                return
            self._class(type(value))
            self.containers += [] if isinstance(value, tuple) else [value]
            for item in self._items(name, value):
                self._argument(*item)

    def _items(self, name: str, value: Any) -> list[tuple[str, Any]]:
        self._spend(len(value))
        if isinstance(value, dict):
            keys = tuple(value)
            if all(type(key) is str for key in keys):
                self._script.require(f"tuple({name}) == {self._script.constant(keys)}")
            else:
                self._follow(f"tuple({name})", keys, "a key")
            name, value = f"{name}.values()", value.values()
        return list(zip(self._script.unpack(name, len(value)), value, strict=True))

    def _array(self, name: str, array: Array) -> None:
        dtype, context = map(self._script.constant, (array.dtype, array.context))
        self._script.require(
            f"({name}._dtype is {dtype} or {name}._dtype == {dtype}) "
            f"and {name}._context is {context} and {name}._handle.nd == {array.ndim}"
        )
        if not array.ndim:
            self._script.require(f"{name}._is_scalar is {array._is_scalar}")

    def _follow(self, expression: str, value: Any, label: str) -> None:
        self._waiting.append((expression, value, label))

    def _explore(self) -> None:
        while self._waiting:
            while self._waiting:
                self._spend()
                self._visit(*self._waiting.popleft())
            if found := self._attributes & _REFLECTION:
                raise _Unseen(f"it may read any attribute, through {min(found)}")
            if self._makes_instances or "__class__" in self._attributes:
                self._attributes |= _CONSTRUCTORS
            for holder in self._holders:
                self._follow_attributes(holder, self._attributes)
            for name, owner, slots in self._slots:
                for slot in sorted(self._attributes & slots.keys()):
                    self._slot(name, owner, slot, slots.pop(slot))

    def _visit(self, expression: str, value: Any, label: str) -> None:
        script, kind = self._script, type(value)
        if is_constant(value) or value is ABSENT:
            known = script.constant(value)
            same = script.constant(is_same)
            script.require(f"{expression} is {known} or {same}({expression}, {known})")
        elif kind is Array:
            self._captured_array(script.read(expression), value)
        elif issubclass(kind, Array):
            raise _Unseen(f"it can reach {label}, which is of the type {kind.__name__}")
        elif is_pure(value):
            self._is_known(expression, value)
            if value is type:
                self._makes_instances, self.takes_stand_ins = True, False
        elif issubclass(kind, (type, types.ModuleType, enum.Enum, Transparent)):
            if not self._is_known(expression, value):
                self._lasting(value, label)
        elif kind in PARTS:
            name = script.read(expression)
            self._require_type(name, value)
            self._makes_instances |= kind is classmethod
            for part in PARTS[kind]:
                self._follow(f"{name}.{part}", getattr(value, part), label)
        elif kind is types.FunctionType:
            if self._is_new(name := script.read(expression), value):
                self._function(name, value)
        elif kind is np.ndarray:
            self._host_array(script.read(expression), value, label)
        elif kind in (set, frozenset) and all(map(is_constant, value)):
            script.require(f"type({expression}) is {script.constant(kind)}")
            self._follow(f"tuple({expression})", tuple(value), label)
        else:
            self._instance(script.read(expression), value, label)

    def _lasting(self, value: Any, label: str) -> None:
        """An object of which a program has one, and which the script may keep."""
        name = self._script.constant(value)
        if isinstance(value, Transparent):
            self._follow(f"{name}.__wrapped__", value.__wrapped__, label)
        elif isinstance(value, type):
            self._class(value, label, is_called=label != "__class__")
        elif isinstance(value, enum.Enum):
            self._follow(f"{name}._value_", value._value_, label)
            self._class(type(value), label)
            self._hold(self._script.constant(vars(value)), vars(value), label)
        else:
            holder = self._hold(self._script.constant(vars(value)), vars(value), value.__name__)
            self._class(type(value), label)
            # These two only import what is missing, and the checks notice when it has arrived.
            if value.__name__ not in ("numpy", "gpuarray"):
                self._follow_attributes(holder, {"__getattr__"} & vars(value).keys())

    def _captured_array(self, name: str, array: Array) -> None:
        """The function gets this one itself, and so can read its layout unseen."""
        if id(array) in self._arguments:
            self.takes_stand_ins = False
        if self._is_new(name, array):
            self._require_type(name, array)
            self._array(name, array)
            self._captured.append(array)

    def _host_array(self, name: str, array: Any, label: str) -> None:
        if array.nbytes > _MOST_HOST_BYTES or array.dtype.hasobject:
            raise _Unseen(f"{label} is a NumPy array that is too large to compare at each call")
        if self._is_new(name, array):
            self._require_type(name, array)
            state = self._script.constant((array.dtype, array.shape, array.tobytes()))
            self._script.require(f"({name}.dtype, {name}.shape, {name}.tobytes()) == {state}")
            self._hosts.append(array)

    def _function(self, name: str, function: types.FunctionType) -> None:
        script, code, reads = self._script, function.__code__, reads_of(function.__code__)
        space = function.__globals__
        # mypy loses this attribute when it reads its own cache.
        builtin = function.__builtins__  # type: ignore[attr-defined, unused-ignore]
        if str(space.get("__name__")).startswith("gpuarray."):
            raise _Unseen(f"it calls {function.__name__}, whose result may change")
        script.require(f"{name}.__code__ is {script.constant(code)}")
        script.require(f"{name}.__globals__ is {script.constant(space)}")
        if objects.is_generated_for_fields(code):
            self._attributes |= reads.attributes - {"__class__"}
            return
        self._attributes |= reads.attributes
        for part in ("__defaults__", "__kwdefaults__"):
            if getattr(function, part) is not None:
                self._follow(f"{name}.{part}", getattr(function, part), "a default")
        self._hold(f"{name}.__dict__", vars(function), function.__name__)

        variables = []
        for variable in sorted(reads.globals):
            key, owner = script.constant(variable), space if variable in space else builtin
            if owner is not space:
                script.require(f"{key} not in {script.constant(space)}")
            if variable in owner:
                variables.append((f"{script.constant(owner)}[{key}]", owner[variable], variable))
        for k, (variable, cell) in enumerate(
            zip(code.co_freevars, function.__closure__ or (), strict=True)
        ):
            if objects.cell_content(cell) is ABSENT:
                self._follow(
                    f"{script.constant(objects.cell_content)}({name}.__closure__[{k}])", ABSENT, ""
                )
            else:
                variables.append(
                    (f"{name}.__closure__[{k}].cell_contents", objects.cell_content(cell), variable)
                )
        for expression, value, variable in variables:
            if variable in reads.logs and type(value) is list and id(value) not in self._arguments:
                script.require(f"type({expression}) is list")
                self.logs.append((value, len(value)))
            elif variable in reads.lookups and (value is getattr or value is hasattr):
                script.require(f"{expression} is {script.constant(value)}")
            else:
                self._follow(expression, value, variable)
        for module in sorted(reads.imports):
            self._import(module)

    def _import(self, module: str) -> None:
        if module not in sys.modules:
            raise _Unseen(f"it imports {module or 'from its package'}")
        for each in (module, module.partition(".")[0]):
            place = "{}[{}]".format(*map(self._script.constant, (sys.modules, each)))
            self._follow(place, sys.modules[each], each)

    def _instance(self, name: str, value: Any, label: str) -> None:
        kind = type(value)
        if id(value) in self.borrowed:
            raise _Unseen(f"it can reach {label}, which is another library's tensor")
        if id(value) in self._arguments:
            self.takes_stand_ins = False
        if kind is not tuple and not self._is_new(name, value):
            return
        self._require_type(name, value)
        self._class(kind, label)
        if issubclass(kind, (tuple, list, dict)):
            base = next(each for each in kind.__mro__ if each in PLAIN_BASES)
            if any(
                vars(each).keys() & {"__iter__", "__len__", "values"}
                for each in kind.__mro__[: kind.__mro__.index(base)]
            ):
                raise _Unseen(f"{label} is a {kind.__name__}, which may hide its items")
            for item in self._items(name, value):
                self._follow(*item, f"an item of {label}")
        if kind.__dictoffset__ or hasattr(value, "__dict__"):
            self._hold(f"{name}.__dict__", vars(value), label)
        slots = {
            slot: descriptor
            for each in reversed(kind.__mro__)
            for slot, descriptor in vars(each).items()
            if type(descriptor) is types.MemberDescriptorType and slot != "__dict__"
        }
        self._slots.append((name, value, slots))

    def _slot(self, name: str, owner: object, slot: str, descriptor: Any) -> None:
        reader, known = map(self._script.constant, (objects.slot_value, descriptor))
        self._follow(f"{reader}({known}, {name})", objects.slot_value(descriptor, owner), slot)

    def _class(self, kind: type, label: str = "", *, is_called: bool = False) -> None:
        if type(kind) not in PLAIN_METACLASSES:
            raise _Unseen(f"it can reach {label}, whose class has a metaclass of its own")
        is_enum = issubclass(kind, enum.Enum)
        for each in kind.__mro__:
            if each in PLAIN_BASES or each is types.ModuleType:
                continue
            if is_enum and each.__module__ in ("enum", "builtins"):
                continue
            if not objects.is_written_in_python(each):
                raise _Unseen(f"it can reach {label}, whose result or state may change unseen")
            if each not in self._classes:
                entries = vars(each)
                self._classes[each] = self._hold(
                    self._script.constant(entries), entries, each.__name__
                )
                implicit = {key for key, item in entries.items() if objects.is_special(key, item)}
                self._follow_attributes(self._classes[each], implicit - _CONSTRUCTORS - _UNUSED)
                for member in getattr(each, "__members__", {}).values() if is_enum else ():
                    self._follow(self._script.constant(member), member, label)
            if is_called and not is_enum:
                self._follow_attributes(self._classes[each], _CONSTRUCTORS)

    def _hold(self, expression: str, entries: Mapping[str, Any], label: str) -> _Attributes:
        self._holders.append(_Attributes(self._script.read(expression), entries, label))
        return self._holders[-1]

    def _follow_attributes(self, holder: _Attributes, names: Iterable[str]) -> None:
        for name in sorted(set(names) - holder.done):
            holder.done.add(name)
            value = holder.entries.get(name, ABSENT)
            if value is not ABSENT and not objects.is_field(value):
                place = f"{holder.name}[{self._script.constant(name)}]"
                self._follow(place, value, f"{holder.label}.{name}")

    def _conclude(self) -> None:
        script = self._script
        for holder in self._holders:
            absent = script.constant(frozenset(holder.done - holder.entries.keys()))
            script.require(f"not {holder.name} or {holder.name}.keys().isdisjoint({absent})")
        by_type = collections.defaultdict(list)
        for name, value in zip(self._distinct, self._kept, strict=True):
            by_type[type(value)].append(name)
        for names in by_type.values():
            if len(names) <= 5:
                for pair in itertools.combinations(names, 2):
                    script.require(" is not ".join(pair))
            else:
                script.require(f"len({{id({'), id('.join(names)})}}) == {len(names)}")
        if self._hosts:
            self._require_apart()
        if not self.takes_stand_ins:
            for name, number in self.numbers:
                self._visit(name, number, "")
            self._captured += [each for each in self._arguments.values() if type(each) is Array]
        for array, part in itertools.product(self._captured, _LAYOUT):
            if part == "shape" or part in self._attributes:
                script.require(f"{self.names[id(array)]}.{part} == {getattr(array, part)}")

    def _require_apart(self) -> None:
        """A NumPy array in a device array's memory sees and makes changes during the call."""
        arrays = [each for each in self._kept if type(each) is Array]
        if any_overlap(arrays, self._hosts):
            self._script.distrust("it can reach a NumPy array in a device array's memory")
            self.reaches_shared_memory = True
        names = (", ".join(self.names[id(a)] for a in each) for each in (arrays, self._hosts))
        self._script.require(
            "not {}([{}], [{}])".format(self._script.constant(any_overlap), *names)
        )

    def _is_new(self, name: str, value: object) -> bool:
        """Objects are checked by their contents, and by which of them are the same object."""
        if id(value) in self.names:
            self._script.require(f"{name} is {self.names[id(value)]}")
            return False
        self.names[id(value)] = name
        self._distinct.append(name)
        self._kept.append(value)
        return True

    def _is_known(self, expression: str, value: object) -> bool:
        self._script.require(f"{expression} is {self._script.constant(value)}")
        is_known = id(value) in self.names
        self.names[id(value)] = self._script.constant(value)
        return is_known

    def _require_type(self, name: str, value: object) -> None:
        self._script.require(f"type({name}) is {self._script.constant(type(value))}")

    def _spend(self, count: int = 1) -> None:
        self._count += count
        if self._count > _MOST_VALUES:
            raise _Unseen(f"it can reach more than {_MOST_VALUES} values")
