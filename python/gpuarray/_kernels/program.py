"""Programs: sources that are built in the background and give kernels by name."""

from __future__ import annotations

import contextlib
import ctypes
import itertools
import os
import re
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from .._arrays.array import Array, over
from .._arrays.layout import dense
from .._capi import abi
from .._capi.errors import CompileError
from .._capi.handles import BufferHandle, KernelHandle, ProgramHandle, create
from .._capi.library import error, lib, output, text, unchecked
from .._capi.values import Path, c_path, c_sizes, c_string, c_strings, natural
from .._runtime import waiting
from .._runtime.context import Context, ContextLike, as_context
from .._runtime.dtypes import device_dtype
from .._runtime.stream import Stream
from .signature import Signature

if TYPE_CHECKING:
    from collections.abc import Generator
    from concurrent.futures import Future

    from numpy.typing import DTypeLike

    from .kernel import Kernel


def _existing(path: Path) -> Path:
    """Raises the usual OSError now, and not when the build reads the file."""
    with open(path, "rb"):
        return path


class Program:
    """A source that is built in the background. `program["name"]` waits, and gives a Kernel.

    `options` go to the compiler. `defines` maps macros to values, or to None for none. `headers`
    maps names to texts that `#include` finds before it searches `include_dirs`. `instances` are C++
    kernels to instantiate, such as "scale<float>". `link` lists further source files, or maps names
    to their texts, to compile in the same way and link with this one. `path` names the source in
    the log, and includes start in its folder. `debug` turns optimisation off, and `own_stream`
    gives its kernels a stream of their own. With a `target` such as "sm_90" it needs no GPU, and
    can be described and saved, but not run.

    `language` is "cuda" or "opencl". Without it, an OpenCL device takes a source whose kernels are
    `__global__` as CUDA C++, and translates it. The target "opencl" does only that step.

    It can be awaited. Whatever needs the result raises CompileError if the build failed.
    """

    # A Kernel can build its own Program, so that module is above this one, and sets this.
    _kernel_type: ClassVar[type[Kernel]]
    _request: abi.gpusource | None
    _defines: dict[str, object]

    def __init__(
        self,
        source: str | bytes | None,
        options: Iterable[str] = (),
        *,
        context: ContextLike = None,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[Path] = (),
        headers: Mapping[str, str | bytes] | None = None,
        instances: Iterable[str] = (),
        link: Iterable[Path] | Mapping[str, str | bytes] = (),
        path: Path | None = None,
        debug: bool = False,
        own_stream: bool = False,
        target: str | None = None,
        language: str | None = None,
    ) -> None:
        if target is not None and context is not None:
            raise TypeError("a program is built for a context or for a target, not for both")
        if not isinstance(source, str | bytes) and (source is not None or path is None):
            raise TypeError(f"source must be str or bytes (see Program.from_file), got {source!r}")
        defines, texts = dict(defines or {}), list((headers or {}).items())
        if isinstance(link, Mapping):
            texts += link.items()
        elif not isinstance(link, str | bytes | os.PathLike):
            link = [os.path.abspath(_existing(file)) for file in link]
        request = abi.gpusource(
            path=None if path is None else c_path(path),
            options=c_strings(options, "options"),
            include_dirs=c_strings(include_dirs, "include_dirs", paths=True),
            defines=_macros(defines),
            headers=c_strings([part for item in texts for part in item], "headers"),
            instances=c_strings(instances, "instances"),
            link=c_strings(link, "link", paths=True),
            target=None if target is None else c_string(target, "target"),
            language=None if language is None else c_string(language, "language"),
            flags=_flags(debug, own_stream),
        )
        code = source.encode(errors="surrogateescape") if isinstance(source, str) else source
        if code is not None:
            request.strings, request.lengths = (ctypes.c_char_p * 1)(code), c_sizes([len(code)])
            request.string_count = 1
        owner = as_context(context) if target is None else None
        self._adopt(_started(owner, request), owner, path, code, target)
        self._request, self._defines = request, defines
        if source is None and path is not None:
            # A variant may be built after the working directory has changed.
            request.path = c_path(os.path.abspath(path))

    def _with_defines(self, changes: Mapping[str, object]) -> Program:
        """Starts the same build again, with these values for macros."""
        if self._request is None:
            raise ValueError(f"{self!r} was loaded, so it has no source to build with other macros")
        for option in itertools.takewhile(lambda item: item is not None, self._request.options):
            given = re.match(r"(?:-D|--define-macro)?[ =]*(\w+)", text(option))
            if given and given[1] in changes:
                raise ValueError(f"{given[1]} is set in options=; set it in defines= to vary it")
        defines = {**self._defines, **changes}
        request = abi.gpusource.from_buffer_copy(self._request)
        request.defines = _macros(defines)
        vars(request)["lender"] = self._request
        context, variant = self.context, Program.__new__(Program)
        variant._adopt(_started(context, request), context, self._path, self._source)
        variant._request, variant._defines = request, defines
        return variant

    def _adopt(
        self,
        handle: ProgramHandle,
        context: Context | None,
        path: Path | None,
        source: bytes | None = None,
        target: str | None = None,
    ) -> Program:
        self._handle, self._context, self._source, self._target = handle, context, source, target
        self._path = None if path is None else os.fspath(path)
        self._request = None
        self._defines = {}
        self._kernels: weakref.WeakValueDictionary[str, Kernel] = weakref.WeakValueDictionary()
        return self

    @classmethod
    def from_file(cls, path: Path, options: Iterable[str] = (), **build: Any) -> Program:
        """Builds a source file. Other keywords are those of Program."""
        return cls(None, options, path=_existing(path), **build)

    @classmethod
    def load(cls, path: Path, *, context: ContextLike = None, own_stream: bool = False) -> Program:
        """Loads a file from `save`, or PTX, a cubin or a fatbin."""
        owner, file = as_context(context), c_path(_existing(path))
        flags = _flags(False, own_stream)
        handle = create(ProgramHandle, lib.gpuprogram_load, owner._handle, file, flags)
        return cls.__new__(cls)._adopt(handle, owner, path)

    def save(self, path: Path) -> None:
        """Writes the built program and its signatures to one file."""
        self.wait()
        lib.gpuprogram_save(self._handle, c_path(path))

    def __repr__(self) -> str:
        place = self._context.device.id if self._context else self._target
        return f"<Program {self._path or 'from a string'} for {place}>"

    @property
    def context(self) -> Context:
        if self._context is None:
            raise ValueError(f"{self!r} has no context: it can be described and saved, but not run")
        return self._context

    @property
    def stream(self) -> Stream:
        """The stream that its kernels run on when a launch names none."""
        return self._lent_stream(lib.gpuprogram_stream)

    def add_stream(self, priority: int = 0) -> Stream:
        """Makes a further stream, which lasts as long as the program."""
        return self._lent_stream(lib.gpuprogram_add_stream, natural(priority, "priority", 31))

    @property
    def stream_count(self) -> int:
        """The streams that the program owns."""
        return output(ctypes.c_uint, lib.gpuprogram_stream_count, self._handle).value

    def _lent_stream(self, function: Callable[..., None], *args: int) -> Stream:
        handle = output(ctypes.c_void_p, function, self._handle, *args)
        vars(handle)["lender"] = self._handle
        return Stream.__new__(Stream)._adopt(handle, self.context)

    def done(self) -> bool:
        """Whether the build has ended. Raises CompileError if it failed."""
        return self.wait(0)

    def wait(self, timeout: float | None = None) -> bool:
        """Waits up to `timeout` seconds, and says whether the build has ended."""
        return waiting.wait(self._poll, self._handle, timeout)

    def _poll(self, *args: object) -> None:
        if code := unchecked.gpuprogram_poll(*args):
            failure = error(code)
            if code == abi.GA_IMPL_ERROR:
                raise CompileError(self._log() or str(failure))
            raise failure

    def future(self) -> Future[Program]:
        """A `concurrent.futures.Future` whose result is this program, built."""
        return waiting.future(self, self.done, lib.gpuprogram_notify, self._handle)

    def __await__(self) -> Generator[Any, None, Program]:
        return waiting.awaited(self.future())

    @property
    def log(self) -> str:
        """The compiler's errors and warnings, also for a build that failed."""
        with contextlib.suppress(CompileError):
            self.wait()
        return self._log()

    def _log(self) -> str:
        from .diagnostics import with_source_lines

        log = output(ctypes.c_char_p, lib.gpuprogram_log, self._handle).value
        return with_source_lines(text(log), self._source, self._path or "<source>")

    @property
    def translation(self) -> str:
        """The OpenCL C of a program that was built for the target "opencl"."""
        self.wait()
        return text(output(ctypes.c_char_p, lib.gpuprogram_translation, self._handle).value)

    @property
    def signatures(self) -> dict[str, Signature]:
        """Its kernels' descriptions, by name."""
        self.wait()
        count = output(ctypes.c_uint, lib.gpuprogram_kernel_count, self._handle).value
        return {found.name: found for found in (Signature(self._handle, i) for i in range(count))}

    def __iter__(self) -> Iterator[str]:
        return iter(self.signatures)

    def __getitem__(self, name: str) -> Kernel:
        kernels = self._kernels
        return kernels.get(name) or kernels.setdefault(name, self._kernel_type(self, name))

    def _kernel_handle(self, name: str, flags: int) -> KernelHandle:
        self.wait()
        handle, encoded = KernelHandle(), c_string(name, "a kernel's name")
        if code := unchecked.GpuKernel_from_program(
            ctypes.byref(handle), self._handle, encoded, flags
        ):
            raise CompileError(str(error(code))) if code == abi.GA_IMPL_ERROR else error(code)
        return handle

    def variable(self, name: str, dtype: DTypeLike) -> Array:
        """The `__constant__` or `__device__` variable `name`, as a one-dimensional array."""
        stored, encoded = device_dtype(dtype), c_string(name, "a variable's name")
        self.wait()
        buffer = output(BufferHandle, lib.gpuprogram_variable, self._handle, encoded)
        size = output(ctypes.c_size_t, lib.gpudata_property, buffer, abi.GA_BUFFER_PROP_SIZE).value
        if size % stored.itemsize:
            raise ValueError(f"{name} has {size} bytes, which is no whole number of {stored}")
        return over(
            buffer, dense((size // stored.itemsize,), stored.itemsize), stored, self.context
        )


def _macros(defines: Mapping[str, object]) -> ctypes.Array[ctypes.c_char_p]:
    macros = [
        name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
        for name, value in defines.items()
    ]
    return c_strings(macros, "defines")


def _started(context: Context | None, request: abi.gpusource) -> ProgramHandle:
    owner = context and context._handle
    return create(ProgramHandle, lib.gpuprogram_build, owner, ctypes.byref(request))


def _flags(debug: bool, own_stream: bool) -> int:
    return (abi.GA_PROGRAM_DEBUG if debug else 0) | (abi.GA_PROGRAM_OWN_STREAM if own_stream else 0)
