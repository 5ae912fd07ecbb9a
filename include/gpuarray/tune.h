/** @file Measure a kernel's launch shapes and variants, and keep the best for the scheduler. */
#ifndef GPUARRAY_TUNE_H
#define GPUARRAY_TUNE_H

#include <gpuarray/program.h>

GPUARRAY_BEGIN_C

/** How a trial ended. */
typedef enum gputrial_status {
  GA_TRIAL_TIMED = 0,   /**< It was measured in full. */
  GA_TRIAL_DROPPED = 1, /**< Too slow to be worth more than a rough time. */
  GA_TRIAL_FAILED = 2,  /**< It did not build or launch. */
  GA_TRIAL_WRONG = 3    /**< Its output is not the reference's, or out of bounds. */
} gputrial_status;

/** What became of one shape of one variant. */
typedef struct gputrial {
  size_t struct_size;
  size_t variant;      /**< 0 for the kernel itself, and i + 1 for gputune_options.variants[i]. */
  size_t grid[3];      /**< Zeros if the variant failed before it had a shape. */
  size_t block[3];     /**< Likewise. */
  double seconds;      /**< Of one launch on the device, or 0 if it was not timed. */
  const char *message; /**< Why it failed or is wrong, else "". It lasts for the callback. */
  int status;          /**< A gputrial_status. */
} gputrial;

/** The bits of gputune_options.flags. */
typedef enum gputune_flag {
  GA_TUNE_NO_STORE = 0x1 /**< The result holds in this process alone. */
} gputune_flag;

/** How to tune. NULL in its place means every default. */
typedef struct gputune_options {
  size_t struct_size;
  /** Programs with a kernel of the same name and parameters. They may still be building. */
  gpuprogram *const *variants;
  /** The sizes of each one's launch, whose arguments are not read. NULL: the kernel's own. */
  const gpulaunch *const *launches;
  size_t variant_count;
  /**
   * A floating-point output may differ from the reference's by this share of the latter; all else
   * must be equal. 0 means 1e-2 for half, 1e-4 for float and 1e-10 for double. With infinity,
   * outputs are not compared, and the result holds in this process alone.
   */
  double tolerance;
  /**
   * The most threads per block to try. With 0, a kernel that uses shared memory gets no larger
   * block than the scheduler's, lest it overrun that memory. Less than the scheduler's block is an
   * error.
   */
  size_t max_block;
  /**
   * Called on the caller's thread, first for the scheduler's shape. A later call for the same
   * variant and shape corrects an earlier one. Nonzero stops the tuning with GA_MISC_ERROR.
   */
  int (*report)(void *user, const gputrial *trial);
  void *user;
  int flags; /**< gputune_flag bits. */
} gputune_options;

/**
 * Times `launch` on its arguments in many shapes, and gives the quickest whose output is that of
 * the scheduler's shape. Only what GA_LAUNCH_SCHEDULE would fill in is varied. Blocks. Trials run
 * on copies of the buffers, and the program's variables are put back. `best` may be NULL.
 *
 * From then on the scheduler uses the result, as does each variant its own: for every handle and
 * in later processes, where the device, the class of `n`, `shared` and the fixed sizes are the
 * same. A store that cannot be written is a GA_SYS_ERROR.
 *
 * It is a GA_VALUE_ERROR if the kernel may follow an address that is no argument, or writes out of
 * bounds; if a program that has variables is given variants; and, where outputs are compared, if
 * the launch changes none, or leaves alone integers that it may write and that are not all zero.
 */
GPUARRAY_PUBLIC int GpuKernel_tune(GpuKernel *k, const gpulaunch *launch,
                                   const gputune_options *tuning, gputrial *best);

GPUARRAY_END_C

#endif
