#include "backends/cpu/image.hpp"

namespace ga::cpu {
namespace {

void module_load(ga_context, const char *architecture, const void *image, size_t size,
                 ga_module *module) {
  const auto *runnable_end = architectures + processor_level() + 1;
  if (std::find(architectures, runnable_end, architecture) == runnable_end)
    fail(GA_VALUE_ERROR, "it was built for another device, {}, and this processor is {}",
         architecture, architectures[processor_level()]);
  *module = new std::shared_ptr<const Image>(
      std::make_shared<Image>(std::string(static_cast<const char *>(image), size)));
}

void module_free(ga_context, ga_module module) {
  const std::unique_ptr<const std::shared_ptr<const Image>> owned(&image_of(module));
}

void module_variable(ga_context, ga_module module, const char *symbol, ga_memory *memory,
                     size_t *size) {
  const Image::Symbol *found = image_of(module)->find(symbol);
  if (!found) fail(GA_VALUE_ERROR, "the program's code has no variable {}", symbol);
  *memory = found->address;
  *size = found->size;
}

} // namespace

void add_module_functions(ga_backend &table) {
  table.module_load = entry<module_load>;
  table.module_free = module_free;
  table.module_variable = entry<module_variable>;
}

} // namespace ga::cpu
