"""The package's exceptions, and the one that goes with each of the library's error codes."""

from . import abi


class DeviceError(RuntimeError):
    """A device or its driver failed, or the call is not possible in its present state."""


class UnavailableError(DeviceError):
    """A device, a driver or a compiler is missing. The message says what to install."""


class UnsupportedError(DeviceError):
    """This device or backend has no such feature."""


class KernelError(DeviceError):
    """A checked kernel made a mistake. The message has its line, and the context lives on."""


class CompileError(RuntimeError):
    """A source did not compile. `log` is the compiler's report, with the lines that it is about."""

    @property
    def log(self) -> str:
        return str(self)


_BY_CODE: dict[int, type[Exception]] = {
    abi.GA_MEMORY_ERROR: MemoryError,
    abi.GA_VALUE_ERROR: ValueError,
    abi.GA_SYS_ERROR: OSError,
    abi.GA_DEVSUP_ERROR: UnsupportedError,
    abi.GA_READONLY_ERROR: ValueError,
    abi.GA_WRITEONLY_ERROR: ValueError,
    abi.GA_UNALIGNED_ERROR: ValueError,
    abi.GA_COPY_ERROR: ValueError,
    abi.GA_NODEV_ERROR: UnavailableError,
    abi.GA_XLARGE_ERROR: ValueError,
    abi.GA_LOAD_ERROR: UnavailableError,
    abi.GA_TYPE_ERROR: TypeError,
    abi.GA_INDEX_ERROR: IndexError,
    abi.GA_OVERFLOW_ERROR: OverflowError,
    abi.GA_KERNEL_ERROR: KernelError,
}


def exception_type(code: int) -> type[Exception]:
    return _BY_CODE.get(code, DeviceError)
