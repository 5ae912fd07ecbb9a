#include "backends/entry.hpp"
#include "frontend/clang.hpp"
#include "frontend/device_code.hpp"
#include "frontend/headers.hpp"
#include "frontend/host/host.hpp"
#include "frontend/opencl/translation.hpp"

#include <gpuarray/backend_frontend.h>

namespace ga::frontend {
namespace {

using plugin::entry;

/// Raise it when the front end would make other code from the same source and headers.
constexpr int frontend_revision = 23;

void compiler_info(const char **identity, const char *const **include_dirs) {
  static const std::string *const text = new std::string(
      fmt::format("{} {} {}", clang().identity, headers_identity(), frontend_revision));
  static constexpr const char *none = nullptr;
  *identity = text->c_str();
  *include_dirs = &none;
}

void describe(const ga_build *build, const ga_sink *sink) {
  const DeviceCode code = compile_cuda(*build, *sink);
  const std::string text = Message(LLVM(PrintModuleToString)(code.module.get())).get();
  sink->image(sink->self, text.data(), text.size());
  report(code, *sink);
}

ga_frontend make_table() {
  ga_frontend table{};
  table.struct_size = sizeof table;
  table.error = plugin::last_failure;
  table.compiler_info = entry<compiler_info>;
  table.own_header = entry<own_header>;
  table.describe = entry<describe>;
  table.dialect =
#include "cluda.h.inc"
      "\n"
#include "constants.h.inc"
      ;
  table.check_opencl = entry<opencl::check_opencl>;
  table.to_opencl = entry<opencl::translate>;
  table.to_host = entry<to_host>;
  return table;
}

} // namespace
} // namespace ga::frontend

extern "C" GPUARRAY_PUBLIC const ga_frontend *gpuarray_frontend() {
  static const ga_frontend table = ga::frontend::make_table();
  return &table;
}
