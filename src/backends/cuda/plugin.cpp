#include "backends/cuda/blas.hpp"
#include "backends/cuda/driver.hpp"
#include "backends/cuda/fft.hpp"
#include "backends/cuda/linker.hpp"

#include <string_view>

const ga_backend *gpuarray_backend() {
  using namespace ga::cuda;
  static const ga_backend table = [] {
    ga_backend made{};
    made.struct_size = sizeof made;
    made.version = GA_BACKEND_VERSION;
    made.flags = GA_BACKEND_ADDRESSES | GA_BACKEND_TEMPLATES;
    made.rank = 20;
    made.language = GA_USE_CUDA;
    made.dialect =
#include "cluda.h.inc"
        "\n"
#include "constants.h.inc"
        ;
    made.error = last_failure;
    made.table = [](const char *name) -> const void * {
      const std::string_view wanted = name;
      if (wanted == GA_BLAS_TABLE) return &blas_table();
      if (wanted == GA_GRAPH_TABLE) return &graph_table();
      if (wanted == GA_COLLECTIVES_TABLE) return &collectives_table();
      if (wanted == GA_FFT_TABLE) return &fft_table();
      if (wanted == GA_INTEROP_TABLE) return &interop_table();
      if (wanted == GA_LINK_TABLE) return &link_table();
      return nullptr;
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
