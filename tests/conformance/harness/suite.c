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

// The drivers and their compilers keep memory until exit, CUDA maps the shadow gap, and LLVM
// replaces the signal stack of the thread that loads it.
GPUARRAY_PUBLIC const char *__lsan_default_suppressions(void) {
  return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\nleak:libnvrtc\nleak:libcuda\n"
         "leak:libnvidia\nleak:libnvJitLink\n";
}
// The drivers are not instrumented, so what orders their own threads is not seen, nor the lock
// on the log that PoCL's compiler keeps. And readers always pass a context's gate, so they take it
// before or after its lock with no risk.
GPUARRAY_PUBLIC const char *__tsan_default_suppressions(void) {
  return "called_from_lib:libpocl.so\ncalled_from_lib:libpocl-devices-pthread.so\n"
         "called_from_lib:libLLVM\ncalled_from_lib:libclang-cpp\ndeadlock:ResourceList::pin\n"
         "race:ga::Module::load\nrace:backends/opencl/compiler.cpp\n";
}
GPUARRAY_PUBLIC const char *__lsan_default_options(void) { return "print_suppressions=0"; }
// The leak check can crash on its own guess at the thread-local storage of a loaded library.
GPUARRAY_PUBLIC const char *__asan_default_options(void) {
  return "protect_shadow_gap=0:allocator_may_return_null=1:use_sigaltstack=0:"
         "intercept_tls_get_addr=0";
}
