#include "ptx/module.hpp"

#include "ptx/instructions.hpp"
#include "ptx/tokens.hpp"

namespace ga::ptx {
namespace {

/// Such as ".param .u64 .ptr .global .align 4 name" or ".param .align 8 .b8 name[24]".
Param read_param(Tokens &tokens) {
  Param param;
  size_t count = 1;
  while (!tokens.is_done() && tokens.next() != "," && tokens.next() != ")") {
    const std::string_view token = tokens.take();
    // After the type, an alignment is that of what a pointer points to.
    if (token == ".align" && param.size == 0) param.align = number_in(tokens.take());
    if (token == "[") count = number_in(tokens.take());
    if (token.starts_with('.') && param.size == 0) param.size = value_size(token);
    if (is_word(token) && !is_number(token) && !token.starts_with('.')) param.name = token;
  }
  return {param.size * count, param.align ? param.align : param.size, param.name};
}

std::array<size_t, 3> read_shape(Tokens &tokens) {
  std::array<size_t, 3> shape{1, 1, 1};
  for (size_t &size : shape) {
    size = number_in(tokens.take());
    if (!tokens.take_if(",")) break;
  }
  return shape;
}

void read_kernel(Tokens &tokens, Module &module) {
  Kernel kernel{tokens.take()};
  while (tokens.next() != "{") {
    const std::string_view token = tokens.take();
    if (token.empty() || token == ";") return;
    if (token == ".param") kernel.params.push_back(read_param(tokens));
    if (token == ".maxntid") kernel.largest_block = read_shape(tokens);
    if (token == ".reqntid") kernel.required_block = read_shape(tokens);
    if (token == ".pragma") tokens.skip_past(";");
  }
  kernel.head = {kernel.symbol.data(), tokens.next().data()};
  kernel.body = tokens.take_braces();
  Function &function = module.exports.emplace_back(Function{kernel.symbol});
  for (const Param &param : kernel.params) function.param_sizes.push_back(param.size);
  module.kernels.push_back(std::move(kernel));
}

std::vector<size_t> read_sizes(Tokens &tokens) {
  std::vector<size_t> sizes;
  if (!tokens.take_if("(")) return sizes;
  while (!tokens.is_done() && !tokens.take_if(")"))
    if (tokens.take() == ".param") sizes.push_back(read_param(tokens).size);
  return sizes;
}

Function read_function(Tokens &tokens) {
  Function function;
  for (const size_t size : read_sizes(tokens)) function.result_size += size;
  function.symbol = tokens.take();
  function.param_sizes = read_sizes(tokens);
  return function;
}

void read_definition(Tokens &tokens, bool is_exported, Module &module) {
  const Function function = read_function(tokens);
  if (is_exported) module.exports.push_back(function);
  tokens.take_if(".noreturn");
  if (tokens.next() == "{") module.functions.push_back({function.symbol, tokens.take_braces()});
}

/// The compiler puts string literals and the tables of its math in global memory.
bool is_read_only(std::string_view variable) {
  return variable.starts_with('$') || variable.starts_with("_$") ||
         variable.starts_with("__cudart_");
}

void read_variable(Tokens &tokens, std::vector<std::string_view> &variables) {
  while (!tokens.is_done() &&
         (!is_word(tokens.next()) || tokens.next().starts_with('.') || is_number(tokens.next())))
    tokens.take();
  if (!tokens.is_done()) variables.push_back(tokens.next());
  tokens.skip_past(";");
}

} // namespace

Module read_module(std::string_view ptx) {
  Module module;
  for (Tokens tokens(ptx); !tokens.is_done();) {
    if (tokens.next() == "{") {
      tokens.take_braces();
      continue;
    }
    const std::string_view token = tokens.take();
    if (token == ".entry") read_kernel(tokens, module);
    const size_t known = module.variables.size();
    if (token == ".global" || token == ".const") read_variable(tokens, module.variables);
    if (token == ".global" && module.variables.size() > known)
      module.has_global_variables |= !is_read_only(module.variables.back());
    if ((token == ".visible" || token == ".weak") && tokens.take_if(".func"))
      read_definition(tokens, true, module);
    if (token == ".func") read_definition(tokens, false, module);
    if (token == ".extern" && (tokens.take_if(".func") || tokens.take_if(".entry")))
      module.imports.push_back(read_function(tokens));
    if (token == ".extern") tokens.skip_past(";");
    if (token == "(") tokens.skip_past(")");
  }
  return module;
}

} // namespace ga::ptx
