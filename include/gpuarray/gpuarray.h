/** @file All of the public C interface. */
#ifndef GPUARRAY_GPUARRAY_H
#define GPUARRAY_GPUARRAY_H

#include <gpuarray/array.h>
#include <gpuarray/blas.h>
#include <gpuarray/buffer.h>
#include <gpuarray/buffer_blas.h>
#include <gpuarray/buffer_collectives.h>
#include <gpuarray/collectives.h>
#include <gpuarray/context.h>
#include <gpuarray/device.h>
#include <gpuarray/elemwise.h>
#include <gpuarray/embedded.h>
#include <gpuarray/error.h>
#include <gpuarray/expr.h>
#include <gpuarray/extension.h>
#include <gpuarray/fft.h>
#include <gpuarray/graph.h>
#include <gpuarray/indexing.h>
#include <gpuarray/kernel.h>
#include <gpuarray/launch.h>
#include <gpuarray/memory.h>
#include <gpuarray/operations.h>
#include <gpuarray/program.h>
#include <gpuarray/random.h>
#include <gpuarray/reduction.h>
#include <gpuarray/sorting.h>
#include <gpuarray/stream.h>
#include <gpuarray/trace.h>
#include <gpuarray/tune.h>
#include <gpuarray/types.h>
#include <gpuarray/util.h>
#include <gpuarray/version.h>

#endif
