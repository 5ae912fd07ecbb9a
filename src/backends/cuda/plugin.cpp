#include "backends/cuda/blas.hpp"
#include "backends/cuda/driver.hpp"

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
        ;
    made.error = last_failure;
    made.table = [](const char *name) -> const void * {
      if (std::string_view(name) == GA_BLAS_TABLE) return &blas_table();
      return std::string_view(name) == GA_GRAPH_TABLE ? &graph_table() : nullptr;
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
