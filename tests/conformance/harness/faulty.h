/** @file Run a test on plugins/faulty.c, wrapped round the backend of the test's device. */
#pragma once

#include <stdbool.h>

/** What that plugin exports. */
typedef struct {
  int (*_Atomic *verdict)(const char *function);
  _Atomic long *handles;
  _Atomic bool *has_graphs;
  const char *device_id; /**< The test's device, as the plugin names it. */
} Faulty;

/** Runs a CHILD with the plugin on its path, and a cache of its own. `setting` may be NULL. */
void run_with_faulty(const char *name, const char *setting);

/** In that child. */
Faulty find_faulty(void);
