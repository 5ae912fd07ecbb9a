/**
 * @file The C++17 layer: handles that own, errors that throw, and launches whose arguments are
 * checked against the kernel's parameters. `get()` gives each handle for the C interface.
 */
#ifndef GPUARRAY_GPUARRAY_HPP
#define GPUARRAY_GPUARRAY_HPP

#include <gpuarray/cpp/buffer.hpp>
#include <gpuarray/cpp/context.hpp>
#include <gpuarray/cpp/error.hpp>
#include <gpuarray/cpp/kernel.hpp>
#include <gpuarray/cpp/program.hpp>
#include <gpuarray/gpuarray.h>

#endif
