#include "harness.h"

typedef struct Deferred {
  void (*release)(void *);
  void *thing;
  struct Deferred *earlier;
} Deferred;

static Deferred *latest;

void *defer(void (*release)(void *), void *thing) {
  Deferred *entry = malloc(sizeof *entry);
  CHECK(entry, "out of memory");
  *entry = (Deferred){release, thing, latest};
  latest = entry;
  return thing;
}

void run_deferred(void) {
  while (latest) {
    const Deferred entry = *latest;
    free(latest);
    latest = entry.earlier;
    entry.release(entry.thing);
  }
}

void *host_memory(size_t size) {
  void *memory = calloc(size ? size : 1, 1);
  CHECK(memory, "out of memory");
  return defer(free, memory);
}

char *format(const char *pattern, ...) {
  char *text = NULL;
  va_list values;
  va_start(values, pattern);
  const int length = vasprintf(&text, pattern, values);
  va_end(values);
  CHECK(length >= 0, "out of memory");
  return defer(free, text);
}
