// The library's calls that every operation on arrays makes, in a third of ctypes's time.
#pragma once

#include <Python.h>

/// Adds the functions of _capi/array_calls.py to the module. False with an exception.
bool add_array_calls(PyObject *module);
