#include "backends/cpu/driver.hpp"
#include "backends/cpu/fft.hpp"

#include <string_view>

const ga_backend *gpuarray_backend() {
  using namespace ga::cpu;
  static const ga_backend table = [] {
    ga_backend made{};
    made.struct_size = sizeof made;
    made.version = GA_BACKEND_VERSION;
    made.flags = GA_BACKEND_ADDRESSES | GA_BACKEND_TEMPLATES | GA_BACKEND_DEVICE_CODE;
    // Below that of a plugin which leaves its rank at 0.
    made.rank = -10;
    made.language = GA_USE_CUDA;
    made.dialect =
#include "cluda.h.inc"
        "\n"
#include "constants.h.inc"
        ;
    made.error = last_failure;
    made.table = [](const char *name) -> const void * {
      return std::string_view(name) == GA_FFT_TABLE ? &fft_table() : nullptr;
    };
    add_device_functions(made);
    add_stream_functions(made);
    add_memory_functions(made);
    add_compiler_functions(made);
    add_module_functions(made);
    add_kernel_functions(made);
    return made;
  }();
  return &table;
}
