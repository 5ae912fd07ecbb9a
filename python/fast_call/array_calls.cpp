#include "array_calls.hpp"

#include <gpuarray/expr.h>

#include <array>
#include <cstring>
#include <new>
#include <span>
#include <vector>

namespace {

using Arguments = std::span<PyObject *const>;

/// The module is not linked with the library, which Python has loaded.
struct {
  PyObject *address_of;
  decltype(&GpuArray_apply) apply;
  decltype(&gpuexpr_run) run;
  decltype(&GpuArray_clear) clear;
} bound;

/// Of a ctypes object. Null with an exception.
GpuArray *struct_of(PyObject *handle) {
  PyObject *address = PyObject_CallFunctionObjArgs(bound.address_of, handle, nullptr);
  if (!address) return nullptr;
  void *found = PyLong_AsVoidPtr(address);
  Py_DECREF(address);
  return static_cast<GpuArray *>(found);
}

bool read_operand(PyObject *given, gpuoperand &operand) {
  if (PyBytes_CheckExact(given) && PyBytes_Size(given) == sizeof operand) {
    std::memcpy(&operand, PyBytes_AsString(given), sizeof operand);
    return true;
  }
  operand = {};
  operand.array = struct_of(given);
  return operand.array != nullptr;
}

/// Calls `function(count, operands, outputs)` without the GIL. The outputs are the first argument.
template <class Function>
PyObject *with_operands(Arguments args, Function function) try {
  std::array<gpuoperand, 8> few;
  std::vector<gpuoperand> many(args.size() - 1 > few.size() ? args.size() - 1 : 0);
  gpuoperand *operands = many.empty() ? few.data() : many.data();
  GpuArray *outputs = struct_of(args[0]);
  if (!outputs) return nullptr;
  for (size_t k = 1; k < args.size(); ++k)
    if (!read_operand(args[k], operands[k - 1])) return nullptr;
  PyThreadState *thread = PyEval_SaveThread();
  const int code = function(static_cast<unsigned>(args.size() - 1), operands, outputs);
  PyEval_RestoreThread(thread);
  return PyLong_FromLong(code);
} catch (const std::bad_alloc &) {
  return PyErr_NoMemory();
}

PyObject *apply(Arguments args) {
  const char *name = PyBytes_AsString(args[0]);
  if (!name) return nullptr;
  return with_operands(args.subspan(1), [&](unsigned count, gpuoperand *operands, GpuArray *out) {
    return bound.apply(out, name, count, operands);
  });
}

PyObject *run(Arguments args) {
  auto *expr = static_cast<gpuexpr *>(PyLong_AsVoidPtr(args[0]));
  const auto results = static_cast<unsigned>(PyLong_AsLong(args[1]));
  if (PyErr_Occurred()) return nullptr;
  return with_operands(args.subspan(2), [&](unsigned count, gpuoperand *inputs, GpuArray *out) {
    return bound.run(expr, count, inputs, results, out);
  });
}

PyObject *clear(Arguments args) {
  return with_operands(args, [](unsigned, gpuoperand *, GpuArray *array) {
    bound.clear(array);
    return 0;
  });
}

PyObject *bind(Arguments args) {
  bound = {Py_NewRef(args[0]), reinterpret_cast<decltype(bound.apply)>(PyLong_AsVoidPtr(args[1])),
           reinterpret_cast<decltype(bound.run)>(PyLong_AsVoidPtr(args[2])),
           reinterpret_cast<decltype(bound.clear)>(PyLong_AsVoidPtr(args[3]))};
  return PyErr_Occurred() ? nullptr : Py_NewRef(Py_None);
}

template <PyObject *(*Function)(Arguments), Py_ssize_t Least>
PyMethodDef method(const char *name) noexcept {
  const auto entry = [](PyObject *, PyObject *const *args, Py_ssize_t count) {
    if (count < Least) return PyErr_Format(PyExc_TypeError, "it takes %zd arguments", Least);
    return Function({args, static_cast<size_t>(count)});
  };
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+entry)), METH_FASTCALL,
          nullptr};
}

} // namespace

bool add_array_calls(PyObject *module) {
  static PyMethodDef calls[] = {method<apply, 2>("apply"),
                                method<run, 3>("run"),
                                method<clear, 1>("clear"),
                                method<bind, 4>("bind_array_calls"),
                                {}};
  return PyModule_AddFunctions(module, calls) == 0;
}
