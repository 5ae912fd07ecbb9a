#include "backends/cuda/ptx.hpp"

#include "backends/cuda/merging.hpp"

#include <algorithm>
#include <charconv>

namespace ga::cuda {
namespace {

size_t number_in(std::string_view word) {
  size_t number = 0;
  std::from_chars(word.data(), word.data() + word.size(), number);
  return number;
}

/// From ".param .u32 name" or ".param .align 8 .b8 name[24]".
KernelParam read_ptx_param(const std::vector<std::string_view> &words) {
  if (words.size() == 6 && words[1] == ".align") return {number_in(words[5]), number_in(words[2])};
  const size_t size = number_in(words.at(1).substr(2)) / 8;
  return {size, size};
}

void read_entry(std::string_view &ptx, KernelEntry &kernel) {
  kernel.attributes = {
      sizeof(ga_function_info), GA_UNKNOWN, GA_UNKNOWN, GA_UNKNOWN, GA_UNKNOWN, 1024, 32};
  while (!ptx.empty() && !ptx.starts_with('{')) {
    const auto words = words_of(take_line(ptx));
    if (words.empty()) continue;
    if (words[0] == ".param") kernel.params.push_back(read_ptx_param(words));
    if (words[0] != ".maxntid" && words[0] != ".reqntid") continue;
    std::array<size_t, 3> block{1, 1, 1};
    for (size_t d = 0; d < 3 && d + 1 < words.size(); ++d) block[d] = number_in(words[d + 1]);
    kernel.attributes->max_threads = std::min<size_t>(block[0] * block[1] * block[2], 1024);
    if (words[0] == ".reqntid") kernel.required_block = block;
  }
}

} // namespace

std::string_view take_line(std::string_view &text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::vector<std::string_view> words_of(std::string_view line) {
  constexpr std::string_view separators = " \t,;()[]'";
  std::vector<std::string_view> words;
  for (size_t at = 0; (at = line.find_first_not_of(separators, at)) != std::string_view::npos;) {
    words.push_back(line.substr(at, line.find_first_of(separators, at) - at));
    at += words.back().size();
  }
  return words;
}

PtxContents read_ptx(std::string_view ptx) {
  PtxContents contents;
  while (!ptx.empty()) {
    const std::string_view line = take_line(ptx);
    if (!line.starts_with('.')) continue;
    auto words = words_of(line.substr(0, line.find('=')));
    if (words[0] == ".visible" || words[0] == ".weak") words.erase(words.begin());
    if (words.size() < 2) continue;
    if (words[0] == ".entry" && !ptx.starts_with(';')) {
      KernelEntry kernel{std::string(words[1])};
      kernel.name = source_name(kernel.symbol);
      std::string_view ahead = ptx;
      read_entry(ahead, kernel);
      kernel.merging = merging_of(ahead);
      std::erase_if(contents.kernels,
                    [&](const KernelEntry &k) { return k.symbol == kernel.symbol; });
      contents.kernels.push_back(std::move(kernel));
    } else if (words[0] == ".global" || words[0] == ".const") {
      const auto name = std::find_if(words.begin(), words.end(), [](std::string_view word) {
        return !word.starts_with('.') && number_in(word) == 0;
      });
      // The rest are the compiler's own: string literals, and what its math and atomics need.
      if (name != words.end() && !name->starts_with('$') && !name->starts_with("_$") &&
          !source_name(std::string(*name)).starts_with("__"))
        contents.variables.emplace_back(*name);
    }
  }
  return contents;
}

std::string take_resource_report(std::string_view log, std::vector<KernelEntry> &kernels) {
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
        info->registers = std::max<size_t>(number_in(words[i - 1]), 1);
        info->shared_bytes = 0;
        // Four register files of 16,384, and a thread's registers come in eights.
        info->max_threads = std::min(info->max_threads, 64 / ((info->registers + 7) / 8) * 4 * 32);
      }
      if (words[i] == "smem") info->shared_bytes = number_in(words[i - 2]);
      if (words[i] == "stack" && is_frame) info->local_bytes = number_in(words[i - 2]);
    }
  }
  return rest.find_first_not_of('\n') == std::string::npos ? "" : rest;
}

} // namespace ga::cuda
