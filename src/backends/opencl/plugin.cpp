#include "backends/opencl/blas.hpp"
#include "backends/opencl/checks.hpp"
#include "backends/opencl/driver.hpp"
#include "backends/opencl/fft.hpp"

const ga_backend *gpuarray_backend() {
  using namespace ga::opencl;
  static const ga_backend table = [] {
    ga_backend made{};
    made.struct_size = sizeof made;
    made.version = GA_BACKEND_VERSION;
    made.flags = GA_BACKEND_PLATFORMS | GA_BACKEND_JOINS_SOURCES;
    made.rank = 10;
    made.language = GA_USE_OPENCL;
    made.dialect =
#include "cluda.h.inc"
        ;
    made.error = last_failure;
    made.table = [](const char *name) -> const void * {
      const std::string_view wanted = name;
      if (wanted == GA_BLAS_TABLE) return &blas_table();
      if (wanted == GA_FFT_TABLE) return &fft_table();
      if (wanted == GA_INTEROP_TABLE) return &interop_table();
      return nullptr;
    };
    add_device_functions(made);
    add_stream_functions(made);
    add_memory_functions(made);
    add_compiler_functions(made);
    add_checks(made);
    add_module_functions(made);
    add_kernel_functions(made);
    return made;
  }();
  return &table;
}
