#include "backends/cpu/driver.hpp"

#include <gpuarray/backend_frontend.h>

namespace ga::cpu {
namespace {

const void *(*find_service)(const char *name) = [](const char *) -> const
    void * { return nullptr; };

template <auto Function, class... Args>
void call_frontend(Args... args) {
  const auto *frontend = static_cast<const ga_frontend *>(find_service(GA_FRONTEND_TABLE));
  if (!frontend)
    fail(GA_LOAD_ERROR, "cpu0 compiles with gpuarray/frontend/clang.so, which is not beside the "
                        "library; install llvm-dev and clang, and build the library again");
  if (const int code = (frontend->*Function)(args...)) throw Failure(code, frontend->error());
}

void compiler_info(const char **identity, const char *const **include_dirs) {
  call_frontend<&ga_frontend::compiler_info>(identity, include_dirs);
}

void own_header(const char *name, ga_own_header *header) {
  call_frontend<&ga_frontend::own_header>(name, header);
}

void compile(const ga_build *build, const ga_sink *sink) {
  call_frontend<&ga_frontend::to_host>(build, sink);
}

} // namespace

void add_compiler_functions(ga_backend &table) {
  table.take_services = [](const void *(*find)(const char *)) { find_service = find; };
  table.compiler_info = entry<compiler_info>;
  table.own_header = entry<own_header>;
  table.compile = entry<compile>;
}

} // namespace ga::cpu
