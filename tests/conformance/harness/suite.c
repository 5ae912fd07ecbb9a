#include "harness.h"

Test *tests;
const char *device_id;
gpudevice *device;
gpucontext *context;

void declare_test(Test *test) {
  const char *file = basename(test->file);
  snprintf(test->group, sizeof test->group, "%.*s", (int)strcspn(file, "."), file);
  Test **end = &tests;
  while (*end) end = &(*end)->next;
  *end = test;
}

void close_context(void) {
  gpucontext_deref(context);
  context = NULL;
}

static void run_body(void **state) {
  const Test *test = *state;
  if (!context && strcmp(device_id, HOST) != 0) {
    OK(gpudevice_find(&device, device_id));
    OK(gpucontext_open(&context, device_id));
  }
  // SIGALRM ends a test that hangs. A CPU also has to compile each kernel at its first launch.
  alarm(device && !on_cpu() ? 60 : 300);
  test->body();
  if (context) OK(gpucontext_sync(context));
}

static int clean_up(void **state) {
  (void)state;
  if (context && gpucontext_sync(context) != GA_NO_ERROR) close_context();
  run_deferred();
  return 0;
}

int run_tests_here(const char *id, char **names, int count) {
  struct CMUnitTest chosen[count];
  for (int i = 0; i < count; i++) {
    Test *test = tests;
    while (test && strcmp(test->name, names[i]) != 0) test = test->next;
    if (!test) {
      printf("There is no test named %s.\n", names[i]);
      return EXIT_FAILURE;
    }
    chosen[i] = (struct CMUnitTest){test->name, run_body, NULL, clean_up, test};
  }
  device_id = id;
  const int failures = _cmocka_run_group_tests(id, chosen, count, NULL, NULL);
  close_context();
  return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
