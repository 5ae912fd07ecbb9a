#include "backends/cuda/ptx.hpp"
#include "core/compile/binary.hpp"
#include "core/compile/declarations.hpp"
#include "core/compile/lexer.hpp"
#include "core/compile/members.hpp"
#include "parsers.hpp"

#include <stdexcept>

namespace fuzz {
namespace {

void read_compilers_output(std::string_view input) {
  using namespace ga::cuda;
  auto kernels = read_ptx(input).kernels;
  take_resource_report(input, kernels);
  find_reaches(input, kernels);
  ga::Binary binary;
  ga::BinarySink sink(binary);
  for (KernelEntry &kernel : kernels) {
    if (!take_types_from_symbol(kernel)) kernel.params = probed_params(kernel.symbol);
    report_kernel(kernel, *sink.get());
  }
  sink.finish();
}

} // namespace

void signatures(std::string_view input) {
  const auto declarations = ga::find_kernel_declarations(input);
  for (const ga::Declaration &found : declarations)
    for (const std::string &name : ga::param_names(declarations, found.name, found.params.size()))
      require(name.empty() || ga::is_identifier(name), "a parameter's name is a name");
  for (const std::string &line : ga::find_struct_members({&input, 1}))
    for (const char c : line)
      require(ga::is_name_character(c) || std::string_view(" .[]").find(c) != input.npos,
              "only names of members go into a probe");
  try {
    read_compilers_output(input);
  } catch (const std::logic_error &) { // NOLINT(bugprone-empty-catch)
    // The plugin turns these into a failed build: no compiler writes such output.
  }
}

} // namespace fuzz
