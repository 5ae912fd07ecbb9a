#include "backends/cuda/ptx.hpp"

#include "ptx/merging.hpp"
#include "ptx/module.hpp"
#include "ptx/reach.hpp"
#include "ptx/tokens.hpp"
#include "ptx/traffic.hpp"

#include <algorithm>
#include <unordered_map>

namespace ga::cuda {
namespace {

KernelEntry entry_of(const ptx::Kernel &read) {
  KernelEntry kernel{std::string(read.symbol)};
  kernel.name = source_name(kernel.symbol);
  for (const ptx::Param &param : read.params) kernel.params.push_back({param.size, param.align});
  kernel.required_block = read.required_block;
  size_t threads = 1024;
  for (const auto &block : {read.largest_block, read.required_block})
    if (block[0] != 0) threads = std::min(threads, block[0] * block[1] * block[2]);
  kernel.attributes = {
      sizeof(ga_function_info), GA_UNKNOWN, GA_UNKNOWN, GA_UNKNOWN, GA_UNKNOWN, threads, 32, {}};
  const auto code = ptx::read_instructions(read.body);
  kernel.merging = ptx::merging_of(code);
  kernel.traffic = ptx::traffic_of(code);
  return kernel;
}

/// String literals, and what the compiler's math and atomics need.
bool is_compilers_own(const std::string &variable) {
  return variable.starts_with('$') || variable.starts_with("_$") ||
         source_name(variable).starts_with("__");
}

std::string_view take_line(std::string_view &text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// Without the punctuation between them.
std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::string_view separators = " \t,;()[]'";
  std::vector<std::string_view> words;
  for (size_t at = 0; (at = line.find_first_not_of(separators, at)) != std::string_view::npos;) {
    words.push_back(line.substr(at, line.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

} // namespace

PtxContents read_ptx(std::string_view ptx) {
  const ptx::Module module = ptx::read_module(ptx);
  PtxContents contents{{}, {module.variables.begin(), module.variables.end()}};
  for (const ptx::Kernel &kernel : module.kernels) contents.kernels.push_back(entry_of(kernel));
  std::erase_if(contents.variables, is_compilers_own);
  return contents;
}

void drop_unused(std::vector<std::string> &variables, std::string_view ptx) {
  std::unordered_map<std::string_view, size_t> mentions;
  for (ptx::Tokens tokens(ptx); !tokens.is_done();) ++mentions[tokens.take()];
  std::erase_if(variables, [&](const std::string &symbol) { return mentions[symbol] == 1; });
}

void find_reaches(std::string_view ptx, std::vector<KernelEntry> &kernels) {
  const ptx::Module module = ptx::read_module(ptx);
  for (size_t k = 0; k < kernels.size(); ++k) {
    std::vector<bool> pointers;
    for (const KernelParam &param : kernels[k].params) pointers.push_back(is_pointer(param));
    const ptx::Reach reach = ptx::reach_of(module, module.kernels.at(k), pointers);
    kernels[k].reach = reach.extent;
    kernels[k].unwritten = reach.unwritten;
  }
}

void note_registers(size_t count, ga_function_info &info) {
  info.registers = std::max<size_t>(count, 1);
  // Four register files of 16,384, and a thread's registers come in eights.
  info.max_threads = std::min(info.max_threads, 64 / ((info.registers + 7) / 8) * 4 * 32);
}

std::string take_resource_report(std::string_view log, std::vector<KernelEntry> &kernels) {
  using ptx::number_in;
  std::string rest;
  ga_function_info *info = nullptr;
  while (!log.empty()) {
    const std::string_view line = take_line(log);
    const bool is_frame = line.find("bytes stack frame") != std::string_view::npos;
    if (!line.starts_with("ptxas info") && !is_frame) {
      rest.append(line) += '\n';
      continue;
    }
    const auto words = words_of(line);
    if (line.find("Function properties for") != std::string_view::npos) {
      const auto kernel = std::find_if(kernels.begin(), kernels.end(), [&](const KernelEntry &k) {
        return k.symbol == words.back();
      });
      info = kernel == kernels.end() ? nullptr : &*kernel->attributes;
    }
    for (size_t i = 2; info && i < words.size(); ++i) {
      if (words[i] == "registers") {
        note_registers(number_in(words[i - 1]), *info);
        info->shared_bytes = 0;
      }
      if (words[i] == "smem") info->shared_bytes = number_in(words[i - 2]);
      if (words[i] == "stack" && is_frame) info->local_bytes = number_in(words[i - 2]);
    }
  }
  return rest.find_first_not_of('\n') == std::string::npos ? "" : rest;
}

} // namespace ga::cuda
