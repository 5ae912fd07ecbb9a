/** @file Run a test on plugins/faulty.c, wrapped round the backend of the test's device. */
#pragma once

#include <stdbool.h>

/** What that plugin exports. */
typedef struct {
  int (*_Atomic *verdict)(const char *function);
  _Atomic long *handles;
  _Atomic bool *has_graphs;
  _Atomic bool *drops_waits;
  void (*_Atomic *before_free)(const char *function);
  const char *device_id; /**< The test's device, as the plugin names it. */
} Faulty;

/** Runs a CHILD with the plugin on its path, and a cache of its own. `setting` may be NULL. */
void run_with_faulty(const char *name, const char *setting);

/** In that child. */
Faulty find_faulty(void);

/** Makes `context` one of that plugin, until the test ends. */
Faulty use_faulty_context(void);

/** The same, and counts its calls to the driver in `counted`. */
Faulty use_counted_context(void);
extern struct Counted { _Atomic int events, waits, syncs, loads; } counted;

/** The file of the test's backend. */
const char *plugin_of_device(void);
/** The setting for a child that needs the plugins in `folder`, besides that of its device. */
const char *with_plugins(const char *folder);
