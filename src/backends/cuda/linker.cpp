#include "backends/cuda/linker.hpp"

#include "backends/cuda/checks.hpp"
#include "backends/cuda/link_options.hpp"
#include "backends/cuda/log.hpp"
#include "backends/cuda/nvjitlink.hpp"
#include "backends/cuda/ptx.hpp"
#include "backends/entry.hpp"
#include "ptx/module.hpp"
#include "ptx/tokens.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <sstream>
#include <utility>

namespace ga::cuda {
namespace {

using Objects = std::span<const Object *const>;

[[noreturn]] void fail_to_link(const std::string &log, const ga_sink &sink) {
  sink.log(sink.self, with_source_names(log).c_str());
  plugin::fail(GA_IMPL_ERROR, "linking failed");
}

/// nvJitLink lets these pass, and the call then reads other bytes than were meant.
std::string mismatched_calls(Objects objects) {
  std::vector<ptx::Module> modules;
  std::map<std::string_view, std::pair<const ptx::Function *, const Object *>> definitions;
  modules.reserve(objects.size());
  for (const Object *object : objects)
    for (const ptx::Function &function :
         modules.emplace_back(ptx::read_module(object->ptx)).exports)
      definitions.try_emplace(function.symbol, &function, object);
  std::string log;
  for (size_t i = 0; i < objects.size(); ++i)
    for (const ptx::Function &declared : modules[i].imports)
      if (const auto found = definitions.find(declared.symbol);
          found != definitions.end() && *found->second.first != declared)
        log += fmt::format("{}: error: '{}' is declared with other types than it has in {}\n",
                           objects[i]->name, declared.symbol, found->second.second->name);
  return log;
}

/// The PTX of the whole program. What is read from it holds across the sources.
std::string optimised_together(Objects objects, const LinkOptions &options, const ga_sink &sink) {
  if (const std::string log = mismatched_calls(objects); !log.empty()) fail_to_link(log, sink);
  std::vector<LinkInput> inputs;
  for (const Object *object : objects)
    inputs.push_back({LinkInput::Kind::lto_ir, object->name, object->lto_ir});
  LinkOutput output = run_nvjitlink(inputs, options.optimising);
  if (!output.succeeded) fail_to_link(output.errors, sink);
  return std::move(output.image);
}

bool mentions_symbol(std::string_view ptx, std::string_view symbol) {
  for (ptx::Tokens tokens(ptx); !tokens.is_done();)
    if (tokens.take() == symbol) return true;
  return false;
}

/// The linker saw the sources as one, so it cannot tell which of them uses what is missing.
std::string with_users_named(const std::string &errors, Objects objects) {
  constexpr std::string_view mark = "Undefined reference to '";
  std::string log;
  std::istringstream lines(errors);
  lines.exceptions(std::ios::badbit);
  for (std::string line; std::getline(lines, line);) {
    const size_t at = line.find(mark);
    if (at == line.npos) continue;
    const size_t start = at + mark.size();
    const std::string symbol = line.substr(start, line.find('\'', start) - start);
    for (const Object *object : objects)
      if (mentions_symbol(object->ptx, symbol))
        log += fmt::format("{}: error: '{}' is defined in none of the program's sources\n",
                           object->name, symbol);
  }
  return log.empty() ? errors : log;
}

bool is_of_device_runtime(const ptx::Function &function) {
  return function.symbol.starts_with("cuda") || function.symbol.starts_with("__cuda");
}

/// Of static things with one name, all but one get a suffix such as $6.
std::string without_suffix(const std::string &symbol) {
  const size_t last = symbol.find_last_not_of("0123456789");
  const bool has_one = last != symbol.npos && last + 1 < symbol.size() && symbol[last] == '$';
  return has_one ? symbol.substr(0, last) : symbol;
}

/// Names and types come from the objects, and all else from the code that will run.
void take_types(std::vector<KernelEntry> &kernels, Objects objects) {
  std::map<std::string_view, std::list<const KernelEntry *>> typed;
  for (const Object *object : objects)
    for (const KernelEntry &kernel : object->kernels) typed[kernel.symbol].push_back(&kernel);
  for (KernelEntry &kernel : kernels) {
    auto found = typed.find(kernel.symbol);
    if (found == typed.end()) found = typed.find(without_suffix(kernel.symbol));
    if (found == typed.end() || found->second.empty()) continue;
    // The linker keeps the sources' order.
    kernel.name = found->second.front()->name;
    kernel.params = found->second.front()->params;
    // Checks are fitted into the registers that allow the block which the source alone had.
    if (const auto &alone = found->second.front()->attributes; alone && objects[0]->is_checked)
      kernel.attributes->max_threads = alone->max_threads;
    found->second.pop_front();
  }
}

/// Only the linker counts the registers and the stack of the functions that a kernel calls. Its
/// count of shared memory includes what the device reserves, so that is taken from the assembler.
void take_linked_resources(const std::string &remarks, std::vector<KernelEntry> &kernels) {
  take_resource_report(remarks, kernels);
  for (KernelEntry &kernel : kernels) {
    const size_t at = remarks.find(fmt::format("Function properties for '{}':\n", kernel.symbol));
    if (at == remarks.npos || !kernel.attributes) continue;
    std::string_view line = std::string_view(remarks).substr(remarks.find('\n', at) + 1);
    ga_function_info &info = *kernel.attributes;
    for (ptx::Tokens words(line.substr(0, line.find('\n'))); !words.is_done();) {
      const size_t number = ptx::number_in(words.take());
      if (words.next() == "registers") note_registers(number, info);
      if (words.next() == "stack") info.local_bytes = number;
    }
  }
}

} // namespace

bool needs_linking(std::string_view ptx) {
  return std::ranges::any_of(ptx::read_module(ptx).imports, [](const ptx::Function &function) {
    const std::string_view name = function.symbol;
    return name != "vprintf" && name != "__assertfail" && name != "malloc" && name != "free";
  });
}

void link(Objects objects, const ga_sink &sink) {
  const Object &first = *objects.front();
  LinkOptions options = link_options(first.options);
  const std::string ptx =
      objects.size() == 1 ? first.ptx : optimised_together(objects, options, sink);
  PtxContents contents = read_ptx(ptx);
  if (!first.reports_unused_variables) drop_unused(contents.variables, ptx);
  take_types(contents.kernels, objects);
  find_reaches(ptx, contents.kernels);
  const std::string code =
      first.is_checked ? checked_ptx(ptx, contents.kernels, options, sink) : ptx;
  std::vector<LinkInput> inputs{{LinkInput::Kind::ptx, first.name, code}};
  if (std::ranges::any_of(ptx::read_module(ptx).imports, is_of_device_runtime)) {
    if (options.wants_ptx)
      plugin::fail(GA_DEVSUP_ERROR, "a kernel that calls the CUDA runtime cannot be kept as PTX; "
                                    "build it for an sm_ architecture that NVRTC knows");
    inputs.push_back({LinkInput::Kind::library, device_runtime_path()});
  }
  const LinkOutput output = run_nvjitlink(inputs, options.assembling);
  if (!output.succeeded) fail_to_link(with_users_named(output.errors, objects), sink);
  sink.log(sink.self, with_source_names(output.errors).c_str());

  if (!options.wants_ptx) take_linked_resources(output.remarks, contents.kernels);
  const std::string &image = options.wants_ptx ? code : output.image;
  sink.image(sink.self, image.data(), image.size());
  for (const KernelEntry &kernel : contents.kernels) report_kernel(kernel, sink);
  for (const std::string &symbol : contents.variables)
    sink.variable(sink.self, source_name(without_suffix(symbol)).c_str(), symbol.c_str());
}

} // namespace ga::cuda
