"""Another library, played by a context of its own, whose work the one under test cannot see."""

import ctypes

import gpuarray as ga
from gpuarray._arrays.array import over
from gpuarray._capi.handles import BufferHandle, create
from gpuarray._capi.library import lib
from gpuarray._interop import dlpack

_new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))
_TABLE_NAME = b"dlpack_exchange_api"
_DESCRIBE = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_void_p)
_STREAM = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int32, ctypes.c_void_p)


class Foreign:
    """Shows nothing of an array but DLPack."""

    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class Library:
    """Its `Tensor`s have DLPack's table of C functions, which tells its stream."""

    def __init__(self, ours, kernels_file, steps_per_second):
        self.context = ga.Context(ours.device)
        self.stream = stream = ga.Stream(context=self.context)
        # Otherwise the package could not know that the stream lasts.
        self.known = ga.Stream.wrap(stream.native, context=ours)
        self._program = ga.Program.from_file(kernels_file, context=self.context)
        self._steps_per_second = steps_per_second
        self._scratch = ga.zeros(1, "float32", context=self.context)

        def describe(tensor, out):
            ctypes.memmove(out, bytes(tensor.lent.tensor), ctypes.sizeof(dlpack.Tensor))
            return 0

        def lend(tensor, out):
            ctypes.c_void_p.from_address(out).value = ctypes.addressof(tensor.lent)
            return 0

        def current_stream(_kind, _number, out):
            ctypes.c_void_p.from_address(out).value = stream.native
            return 0

        functions = _DESCRIBE(lend), None, _DESCRIBE(describe), _STREAM(current_stream)
        addresses = (ctypes.cast(function, ctypes.c_void_p) for function in functions)
        table = (ctypes.c_void_p * 7)(1, None, None, *addresses)

        class Tensor:
            __dlpack_c_exchange_api__ = _new_capsule(table, _TABLE_NAME, None)
            kept = table, functions

            def __init__(self, array):
                self.array, self.exports = array, 0
                self._capsule = array.__dlpack__(stream=-1)
                self.lent = dlpack.Versioned(major=1, tensor=dlpack.tensor_of(self._capsule))
                self.__dlpack_device__ = array.__dlpack_device__

            def __dlpack__(self, *, stream=None, **options):
                self.exports += 1
                capsule = self.array.__dlpack__(stream=-1, **options)
                dlpack.opened(capsule).flags |= self.lent.flags
                return capsule

        self.Tensor = Tensor

    def zeros(self, size, dtype="float32"):
        array = ga.zeros(size, dtype, context=self.context)
        array.synchronize()
        return self.Tensor(array)

    def take(self, array):
        """An export's memory, and its capsule, which may go before the work does, as in PyTorch."""
        capsule = array.__dlpack__()
        native = dlpack.tensor_of(capsule).data
        arguments = self.context._handle, native, array.nbytes, 0, None, None
        buffer = create(BufferHandle, lib.gpudata_wrap, *arguments)
        return over(buffer, array._layout, array.dtype, self.context), capsule

    def delay(self, seconds=0.2):
        steps = int(seconds * self._steps_per_second)
        return self._program["slow_fill"].launch(
            1, steps, 0, self._scratch, grid=1, block=1, stream=self.stream
        )

    def fill(self, array, value):
        self._program["slow_fill"](array.size, 0, value, array, grid=1, block=1, stream=self.stream)

    def copy(self, array):
        result = ga.empty(array.shape, array.dtype, context=self.context)
        ga.copy_async(result, array, stream=self.stream)
        return result
