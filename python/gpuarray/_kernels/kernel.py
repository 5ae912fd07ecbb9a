"""Kernels: check the arguments, and launch."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn

from .._arrays.array import Array
from .._capi import abi
from .._capi.handles import EventHandle, KernelHandle
from .._capi.library import lib, output
from .._capi.values import Extent, c_sizes, extent, natural
from .._interop.foreign_streams import for_one_call
from .._runtime.context import Context
from .._runtime.interception import traceable
from .._runtime.settings import KERNEL_SETTINGS, Settings
from .._runtime.stream import Event, Stream, event_handle, order_on, stream_handle
from .arguments import Arguments
from .bound import staged_launch
from .geometry import geometry
from .program import Program
from .quick_call import quick_call
from .signature import Occupancy, Signature
from .tuning import Progress, Tuner, Tuning, tuning_options
from .variants import Choices, PerVariant, Variant, sizes_for, start_variants


def _sized(
    n: Extent | None, grid: Extent | None, block: Extent | None, shared: int, cooperative: bool
) -> abi.gpulaunch:
    launch = abi.gpulaunch(**geometry(n, grid, block)._asdict())
    launch.shared = natural(shared, "shared")
    launch.flags |= abi.GA_LAUNCH_COOPERATIVE if cooperative else 0
    return launch


class _Launcher:
    """The general path of a launch. It is apart from Kernel so that the two form no cycle."""

    def __init__(self, handle: KernelHandle, program: Program) -> None:
        self.handle, self.context = ctypes.byref(handle), program.context
        stream = output(ctypes.c_void_p, lib.gpuprogram_stream, program._handle)
        self.follows_producers = stream.value == self.context._stream.value
        self.signature = Signature(self.handle)

    def prepare(
        self,
        args: Sequence[Any],
        named: Mapping[str, Any],
        n: Extent | None,
        grid: Extent | None,
        block: Extent | None,
        shared: int,
        cooperative: bool = False,
    ) -> tuple[abi.gpulaunch, Arguments]:
        args, named, shared = self.signature._with_shared(args, named, shared)
        values = self.signature._arranged(args, named, n)
        launch = _sized(n, grid, block, shared, cooperative)
        arguments = Arguments(self.signature, values, self.context)
        launch.packed = ctypes.addressof(arguments.packed)
        launch.packed_size = len(arguments.packed)
        return launch, arguments

    def run(self, launch: abi.gpulaunch, arguments: Arguments, order: abi.gpuorder) -> None:
        if arguments.producer and self.follows_producers and not order.stream:
            theirs = for_one_call(self.context, arguments.producer.stream())
            order.stream = theirs and theirs.handle.value
        lib.GpuKernel_launch(self.handle, ctypes.byref(launch), ctypes.byref(order))
        arguments.finish()

    @traceable
    def call(
        self,
        args: Sequence[Any],
        named: Mapping[str, Any],
        n: Extent | None,
        grid: Extent | None,
        block: Extent | None,
        shared: int,
        stream: Stream | None,
        cooperative: bool = False,
    ) -> None:
        order = order_on(stream)
        self.run(*self.prepare(args, named, n, grid, block, shared, cooperative), order)


class Kernel(functools.partial[None]):
    """The kernel `name` of a source or a Program. Call it to launch it:

        kernel(*args, n=..., grid=..., block=..., shared=0, stream=None)

    Arguments go by position or by name, and are checked against the compiler's signature. A pointer
    takes an Array, another library's device array, or a NumPy array, which is copied in, and back
    unless the pointer is to const; None is a null pointer. A `ga::view` takes the same arrays, with
    any strides. `n` is the number of threads needed, from which the library chooses the `grid` of
    blocks and the `block` of threads that are not given; each has 1 to 3 dimensions. `shared` is
    the bytes of dynamic shared memory. With no `stream`, a kernel that is given another library's
    arrays runs on its current stream. The call returns without waiting.

    `grid_stride` promises that the kernel loops, so that it may get fewer threads than `n`. Other
    keywords are those of Program.
    """

    program: Program
    _name: str
    _flags: int
    _launcher: _Launcher

    # Each kernel has a function of its own. A partial reaches it with no Python frame, tuple or
    # dict in between, which a __call__ method cannot.
    def __new__(
        cls, source: str | bytes | Program, name: str, *, grid_stride: bool = False, **build: Any
    ) -> Kernel:
        if isinstance(source, Program) and build:
            raise TypeError(f"the program is built already, so {', '.join(build)} cannot be given")
        program = source if isinstance(source, Program) else Program(source, **build)
        context, flags = program.context, abi.GA_USE_GRID_STRIDE if grid_stride else 0
        handle = program._kernel_handle(name, flags)
        launcher = _Launcher(handle, program)
        call = quick_call(
            handle, launcher.signature, context, launcher.follows_producers, launcher.call
        )
        self = super().__new__(cls, call)
        self.program, self._name, self._flags, self._launcher = program, name, flags, launcher
        return self

    def __get__(self, instance: object, owner: object = None) -> Kernel:
        """From Python 3.14, a partial in a class would otherwise act as a method."""
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a kernel belongs to one process; make it again, or use Program.save")

    def __repr__(self) -> str:
        return f"<Kernel {self.signature} on {self.context.device.id}>"

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def signature(self) -> Signature:
        return self._launcher.signature

    @property
    def context(self) -> Context:
        return self._launcher.context

    @property
    def attributes(self) -> dict[str, int]:
        """Such as "registers" and "shared_bytes", without those that the backend does not tell."""
        return self.signature.attributes

    @property
    def settings(self) -> Settings:
        """This kernel's hints: "cache_preference" and "bank_size"."""
        handle = self._launcher.handle
        return Settings(
            handle, KERNEL_SETTINGS, lib.GpuKernel_get_setting, lib.GpuKernel_set_setting
        )

    def occupancy(self, block: int, shared: int = 0) -> Occupancy:
        """The occupancy with `block` threads and `shared` bytes of dynamic shared memory."""
        return self.signature.occupancy(block, shared)

    def schedule(
        self,
        n: Extent,
        *,
        grid: Extent | None = None,
        block: Extent | None = None,
        shared: int = 0,
        shared_per_thread: int = 0,
    ) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The grid and the block that a launch with these sizes gets."""
        shape = geometry(extent(n, "n"), grid, block)
        grids, blocks = c_sizes(shape.grid), c_sizes(shape.block)
        memory = natural(shared, "shared"), natural(shared_per_thread, "shared_per_thread")
        if shape.flags & abi.GA_LAUNCH_SCHEDULE:
            handle = self._launcher.handle
            lib.GpuKernel_sched_nd(handle, shape.nd, c_sizes(shape.n), *memory, grids, blocks)
        return tuple(grids[: shape.nd]), tuple(blocks[: shape.nd])

    @traceable
    def launch(
        self,
        /,
        *args: Any,
        n: Extent | None = None,
        grid: Extent | None = None,
        block: Extent | None = None,
        shared: int = 0,
        stream: Stream | None = None,
        cooperative: bool = False,
        after: Iterable[Event | Array] = (),
        **named: Any,
    ) -> Event:
        """Launches as a call does, and gives the event that follows the kernel.

        It starts `after` these events, and all earlier work on these arrays. With `cooperative`,
        all blocks are resident together, and may wait for each other.
        """
        done, awaited = EventHandle(), list(after)
        buffers = [item._handle.data for item in awaited if isinstance(item, Array)]
        events = [event_handle(item) for item in awaited if not isinstance(item, Array)]
        order = order_on(stream, done, events)
        order.wait_buffers = (ctypes.c_void_p * len(buffers))(*buffers)
        order.wait_buffer_count = len(buffers)
        launcher = self._launcher
        launcher.run(*launcher.prepare(args, named, n, grid, block, shared, cooperative), order)
        return Event(done)

    @traceable
    def bind(
        self,
        /,
        *args: Any,
        n: Extent | None = None,
        grid: Extent | None = None,
        block: Extent | None = None,
        shared: int = 0,
        stream: Stream | None = None,
        cooperative: bool = False,
        **named: Any,
    ) -> Callable[[], None]:
        """Checks a launch once, and gives a function that launches it and takes no arguments.

        NumPy arrays and other libraries' arrays are still copied or ordered at each launch.
        """
        args, named, shared = self.signature._with_shared(args, named, shared)
        sizes = n, grid, block, shared
        launch, arguments = self._launcher.prepare(args, named, *sizes, cooperative)
        handle = self.program._kernel_handle(self._name, self._flags)
        staged = ctypes.byref(handle)
        hints = Settings(
            staged, KERNEL_SETTINGS, lib.GpuKernel_get_setting, lib.GpuKernel_set_setting
        )
        for name, value in self.settings.items():
            if hints[name] != value:
                hints[name] = value
        lib.GpuKernel_set_stream(staged, stream_handle(stream))
        lib.GpuKernel_stage(staged, ctypes.byref(launch))
        # A staged launch does not notice that its stream is being captured.
        if arguments.direct and not (stream and stream._is_foreign):
            return staged_launch(handle, (arguments.values, stream))
        if not cooperative:
            shape = {"n": n, "grid": grid, "block": block, "shared": shared}
            return functools.partial(self.func, *arguments.values, **shape, stream=stream)
        return functools.partial(self._launcher.call, args, named, *sizes, stream, cooperative)

    @traceable
    def tune(
        self,
        /,
        *args: Any,
        n: PerVariant[Extent] | None = None,
        grid: PerVariant[Extent] | None = None,
        block: PerVariant[Extent] | None = None,
        shared: PerVariant[int] = 0,
        cooperative: bool = False,
        defines: Choices | None = None,
        tolerance: float | None = None,
        max_block: int | None = None,
        store: bool = True,
        progress: Progress | None = None,
        **named: Any,
    ) -> Tuning:
        """Times this launch in many shapes, and has the scheduler use the quickest from now on.

        The arrays end as they began. `defines`, such as {"TILE": [8, 16, 32]}, also builds and
        times every combination of those macros; a size may then be a function of a dict of macros.
        Nothing is chosen whose output differs from this kernel's own by more than the relative
        `tolerance`. `max_block` is the most threads per block to try. With `store=False` the result
        lasts for this process alone. `progress(done, total)` is called often; `total` may grow.
        """
        options = tuning_options(tolerance, max_block, store)
        args, named, shared = self.signature._with_shared(args, named, shared)
        launcher, sizes = self._launcher, (n, grid, block, shared)
        values = launcher.signature._arranged(args, named, None if callable(n) else n)

        def launch_for(macros: Mapping[str, object]) -> abi.gpulaunch:
            return _sized(*sizes_for(macros, sizes), cooperative)

        def kernel_of(variant: Variant) -> Kernel:
            if variant.program is self.program:
                return self
            return Kernel(variant.program, self._name, grid_stride=bool(self._flags))

        own = sizes_for(self.program._defines, sizes)
        launch, arguments = launcher.prepare(values, {}, *own, cooperative)
        try:
            variants = start_variants(self.program, launch, defines or {}, launch_for)
            return Tuner(variants, progress).run(launcher.handle, options, kernel_of)
        finally:
            arguments.finish()


Program._kernel_type = Kernel
