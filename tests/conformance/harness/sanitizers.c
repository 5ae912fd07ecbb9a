// What the sanitizers are told in each test program that loads a driver.
#include <gpuarray/config.h>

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
