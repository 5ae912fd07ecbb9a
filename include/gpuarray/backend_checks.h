/**
 * @file What the core and a kernel that was built with GA_BUILD_CHECKED pass to each other.
 *
 * Such a kernel makes no access outside its bounds, and reports the first. It has three more
 * parameters after its own, which the sink is not told of, and which a ga_launch and function_get
 * count like any other:
 *
 * 1. a pointer to the context's ga_fault_report;
 * 2. a pointer to its ga_allocations, or NULL without GA_BACKEND_ADDRESSES;
 * 3. by value, a ga_launch_facts with no padding, followed by a ga_bounds for each parameter that
 *    is a view, or a pointer to global or to local memory, in their order.
 *
 * A last local parameter is always among the arguments of such a launch.
 */
#ifndef GPUARRAY_BACKEND_CHECKS_H
#define GPUARRAY_BACKEND_CHECKS_H

#include <gpuarray/backend.h>

GPUARRAY_BEGIN_C

typedef struct ga_launch_facts {
  uint64_t kernel; /**< To be copied into the report. */
  uint64_t shared; /**< The bytes of dynamic shared memory. */
} ga_launch_facts;

/** An access may use `total` bytes, which begin `before` bytes before the argument's address. */
typedef struct ga_bounds {
  uint64_t before;
  uint64_t total;
  uint64_t size; /**< Of the argument itself, for the message. */
} ga_bounds;

typedef struct ga_allocation {
  uint64_t start;
  uint64_t size;
} ga_allocation;

/** It is followed by `count` of ga_allocation, which lie apart and in rising order. */
typedef struct ga_allocations {
  uint64_t count;
  uint64_t unused;
} ga_allocations;

typedef enum ga_fault {
  GA_FAULT_BOUNDS = 0,     /**< The access is outside its object, or in none. */
  GA_FAULT_MISALIGNED = 1, /**< Its address is no multiple of `bytes`. */
  GA_FAULT_ASSERT = 2,     /**< The condition is `text`, or else `name`. */
  GA_FAULT_TRAP = 3,
  GA_FAULT_INDEX = 4,    /**< `offset` is outside an axis of a view: see ga_fault_report. */
  GA_FAULT_RACE = 5,     /**< Nothing orders the access with the `other`. */
  GA_FAULT_UNWRITTEN = 6 /**< It reads shared memory that nothing wrote. */
} ga_fault;

typedef enum ga_access { GA_ACCESS_READ = 0, GA_ACCESS_WRITE = 1, GA_ACCESS_ATOMIC = 2 } ga_access;

/** What an access went for, if not the parameter with that place among the ga_bounds. */
typedef enum ga_object_kind {
  GA_OBJECT_NONE = -1,           /**< `offset` is the address. */
  GA_OBJECT_VARIABLE = -2,       /**< In shared, constant or global memory, and called `name`. */
  GA_OBJECT_DYNAMIC_SHARED = -3, /**< All of it. */
  GA_OBJECT_SHARED = -4,         /**< All the shared memory of the block. */
  GA_OBJECT_PRIVATE = -5         /**< A thread's own arrays. */
} ga_object_kind;

typedef struct ga_fault_place {
  uint32_t file;   /**< The number of a text that was given to the sink. */
  uint32_t line;   /**< 0 if it is not known, and then neither is the file. */
  uint32_t access; /**< A ga_access. */
  uint32_t thread[3];
  uint32_t block[3];
} ga_fault_place;

typedef enum ga_report_state {
  GA_REPORT_EMPTY = 0, /**< All of the report is zeros. */
  GA_REPORT_TAKEN = 1  /**< The thread whose compare-and-swap set this fills in the rest. */
} ga_report_state;

/** The core reads it only after all checked kernels have ended, but for `state`. */
typedef struct ga_fault_report {
  uint32_t state;    /**< A ga_report_state. */
  uint32_t reserved; /**< For the backend. */
  uint32_t kernel;
  uint32_t fault;   /**< A ga_fault. */
  int32_t object;   /**< A place among the ga_bounds, or a ga_object_kind. */
  uint32_t name;    /**< The number of a text. */
  uint32_t bytes;   /**< Of the access. For GA_FAULT_INDEX, the axis. */
  uint32_t element; /**< The bytes of one of the values that it moves. */
  int64_t offset;   /**< In bytes from the argument's address, or the object's start. */
  ga_bounds bounds; /**< Of the object. For GA_FAULT_INDEX, `size` is the axis's length. */
  ga_fault_place place;
  ga_fault_place other;
  char text[376]; /**< It ends with a NUL, or where it is cut. */
} ga_fault_report;

GPUARRAY_END_C

#endif
