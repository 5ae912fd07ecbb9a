#include "core/compile/module.hpp"

#include "core/digest.hpp"
#include "core/types.hpp"

#include <algorithm>

namespace ga {
namespace {

bool is_wide_integer(int typecode) {
  return typecode != GA_OPAQUE && is_integer(element_type(typecode)) &&
         type_of(element_type(typecode)).size == sizeof(void *);
}

bool may_hide_pointer(const Param &param) {
  if (param.typecode == GA_OPAQUE) return param.is_pointer() || param.align >= alignof(void *);
  return param.is_pointer() && is_wide_integer(param.typecode);
}

Reach known_reach(size_t reported) {
  switch (reported) {
  case GA_REACH_ARGUMENTS: return Reach::arguments;
  case GA_REACH_READS_VARIABLES: return Reach::reads_variables;
  case GA_REACH_WRITES_VARIABLES: return Reach::writes_variables;
  default: return Reach::anywhere;
  }
}

/// The compact image has variables of its own, and a view that is found in memory may be any.
bool may_be_compact(Reach reach, const Binary &binary) {
  if (reach == Reach::anywhere) return false;
  return reach == Reach::arguments || binary.is_translated ||
         (reach == Reach::reads_variables && binary.variables.empty());
}

} // namespace

Function::Function(Module &module, const Signature &signature)
    : signature(signature),
      native(module.context().resources(), module.context().backend().function_free),
      compact(module.context().resources(), module.context().backend().function_free),
      hidden(signature, module.variable_buffers()) {
  const size_t hidden = signature.checks == GA_CHECKS_NONE ? 0 : 3;
  attributes.struct_size = sizeof attributes;
  const std::string &symbol =
      signature.is_translated() ? signature.translated.entry : signature.symbol;
  module.context().call(&ga_backend::function_get, module.native(), symbol.c_str(),
                        signature.native_count() + hidden, native.out(), &attributes);
  if (attributes.shared_bytes == 0 && signature.attributes.shared_bytes != GA_UNKNOWN)
    attributes.shared_bytes = signature.attributes.shared_bytes;
  if (signature.is_translated()) {
    // The driver knows nothing of CUDA's limits and warps.
    attributes.max_threads = std::min(attributes.max_threads, signature.attributes.max_threads);
    if (signature.attributes.block_multiple != GA_UNKNOWN)
      attributes.block_multiple = signature.attributes.block_multiple;
  }
  if (signature.reach != GA_REACH_UNKNOWN) reach = known_reach(signature.reach);
  // A variable may hold an address too.
  else if (std::ranges::any_of(signature.params, may_hide_pointer) || module.has_variables())
    reach = Reach::anywhere;
  else
    for (size_t i = 0; i < signature.params.size(); ++i)
      if (is_wide_integer(signature.params[i].typecode) && !signature.params[i].is_local())
        wide_integers.push_back(i);
  if (!signature.has_compact_form || !module.compact() || !may_be_compact(reach, *module.binary()))
    return;
  ga_function_info limits = attributes;
  module.context().call(&ga_backend::function_get, module.compact(), symbol.c_str(),
                        signature.native_count(), compact.out(), &limits);
  compact_threads = limits.max_threads;
}

Module::Module(Context &context, std::shared_ptr<const Binary> binary)
    : context_(&context), binary_(std::move(binary)),
      native_(context.resources(), context.backend().module_free),
      compact_(context.resources(), context.backend().module_free) {
  load(*binary_);
  variable_buffers_.allocate(context, *binary_);
}

Module::Module(Context &context, std::string image)
    : context_(&context), native_(context.resources(), context.backend().module_free),
      compact_(context.resources(), context.backend().module_free) {
  if (!context.backend().module_describe)
    fail(GA_VALUE_ERROR, "it is not a saved program, and {} loads no other kind of file",
         context.device().id());
  const auto binary = std::make_shared<Binary>();
  binary->key = binary->identity = digest(image);
  binary->backend = context.device().plugin().name();
  binary->image = std::move(image);
  const auto alive = context.keep_alive();
  load(*binary);
  BinarySink sink(*binary);
  context.call(&ga_backend::module_describe, native(), sink.get());
  sink.finish();
  binary_ = binary;
}

void Module::load(const Binary &binary) {
  const auto alive = context_->keep_alive();
  context_->call(&ga_backend::module_load,
                 binary.architecture.empty() ? nullptr : binary.architecture.c_str(),
                 binary.image.data(), binary.image.size(), native_.out());
  if (!binary.compact_image.empty())
    context_->call(&ga_backend::module_load, binary.architecture.c_str(),
                   binary.compact_image.data(), binary.compact_image.size(), compact_.out());
  // The variables of a file from the vendor's tools are not listed.
  int has = binary.architecture.empty();
  if (context_->backend().module_has_variables)
    context_->call(&ga_backend::module_has_variables, native(), binary.image.data(),
                   binary.image.size(), &has);
  has_variables_ = has != 0 || !binary.variables.empty();
}

void Module::destroy(Module *module) noexcept {
  after_work(*module->context_, module->code_, [module] {
    after_work(*module->context_, module->variables_, [module] { delete module; });
  });
}

Function &Module::function(const Signature &signature) {
  const auto alive = context_->keep_alive();
  const std::lock_guard lock(mutex_);
  return functions_.try_emplace(&signature, *this, signature).first->second;
}

Ref<Buffer> Module::variable(std::string_view name) {
  if (!binary_->is_translated)
    context_->device().offered(context_->backend().module_variable,
                               "access to a program's variables");
  std::string symbol;
  std::string known;
  for (const Variable &variable : binary_->variables) {
    if (variable.name == name && !symbol.empty())
      fail(GA_VALUE_ERROR,
           "the program has several variables \"{}\", as when it is static in several sources; "
           "define it in one, and declare it extern in the others",
           name);
    if (variable.name == name) symbol = variable.symbol;
    known += (known.empty() ? "" : ", ") + variable.name;
  }
  // The variables of a file from the vendor's tools are not listed.
  if (binary_->architecture.empty()) symbol = name;
  if (symbol.empty())
    fail(GA_VALUE_ERROR, "the program has no variable \"{}\"; it has: {}", name,
         known.empty() ? "none" : known);
  const auto alive = context_->keep_alive();
  ga_memory memory = nullptr;
  size_t size = 0;
  if (binary_->is_translated) {
    memory = variable_buffers_.find(symbol).native.get();
    size = variable_buffers_.find(symbol).size;
  } else {
    context_->call(&ga_backend::module_variable, native(), symbol.c_str(), &memory, &size);
  }
  return Buffer::of_variable(*context_, memory, size, variables_, [keep = Ref(this)] {});
}

} // namespace ga
