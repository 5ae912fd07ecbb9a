#include "harness.h"

void fail_at(const char *file, int line, const char *message, ...) {
  va_list values;
  va_start(values, message);
  vprintf(message, values);
  va_end(values);
  putchar('\n');
  _fail(basename(file), line);
  abort();
}

void check_words(const char *text, const char **words, const char *file, int line) {
  for (; words && *words; words++)
    if (!text || !strstr(text, *words))
      fail_at(file, line, "\"%s\" is not in: %s", *words, text ? text : "NULL");
}

void check_code(int code, int expected, const char **words, const char *call, const char *file,
                int line) {
  const char *message = code == GA_NO_ERROR ? "success" : gpucontext_error(NULL, code);
  // A plugin is written step by step.
  skip_unless(code == expected || code != GA_DEVSUP_ERROR ||
                  !strstr(message, "backend does not implement"),
              message);
  if (code != expected)
    fail_at(file, line, "%s gave %d, not %d: %s", call, code, expected, message);
  check_words(message, words, file, line);
}

void skip_unless(int condition, const char *reason) {
  if (condition) return;
  printf("skipped: %s\n", reason);
  skip();
}
