#include "core/compile/binary_file.hpp"
#include "core/digest.hpp"
#include "core/launch/tuning/results_file.hpp"
#include "parsers.hpp"

#include <cstring>

namespace fuzz {
namespace {

/// With the size and the checksum made right, so that changes reach the fields behind them.
std::string resealed(std::string_view input) {
  constexpr size_t size_at = 16;
  constexpr size_t checksum_at = 24;
  constexpr size_t body_at = 56;
  std::string file(input);
  if (file.size() < body_at) return file;
  const uint64_t size = file.size() - body_at;
  std::memcpy(&file[size_at], &size, sizeof size);
  return file.replace(checksum_at, body_at - checksum_at, ga::digest(input.substr(body_at)));
}

/// The same for each line of a tuning file, if it starts with a plus.
std::string with_checksums(std::string_view input) {
  std::string file;
  for (const std::string_view line : split(input, '\n')) {
    if (line.starts_with('+')) file += ga::digest(line.substr(1)).substr(0, 8) + ' ';
    file.append(line.substr(line.starts_with('+') ? 1 : 0)) += '\n';
  }
  return file;
}

} // namespace

void binaries(std::string_view input) {
  const ga::Binary binary = ga::decode_binary(resealed(input), "the input");
  for (const ga::Signature &kernel : binary.kernels)
    for (const ga::Param &param : kernel.params) {
      require(param.offset + param.host_size <= kernel.packed_size, "arguments fit their buffer");
      require(param.host_size <= param.size || (param.flags & GA_PARAM_NARROWED),
              "an argument fits its slot");
    }
  const std::string again = ga::encode_binary(binary);
  require(ga::encode_binary(ga::decode_binary(again, "the copy")) == again, "saving loses nothing");
  ga::decode_binary(input, "the input");
}

void tuning(std::string_view input) {
  ga_device_info device{};
  std::fill_n(device.max_block, 3, 1024);
  std::fill_n(device.max_grid, 3, 65535);
  ga::KernelFacts kernel;
  kernel.max_block = 512;
  std::copy_n(device.max_grid, 3, kernel.max_grid.begin());
  const ga::Extent n{100000, 7, 1};
  for (const ga::StoredResult &result : ga::parse_results(with_checksums(input)))
    for (const bool loops : {false, true}) {
      kernel.loops = loops;
      const auto shape = result.shape.fit(device, kernel, n);
      if (!shape) continue;
      require(shape->block_threads() - 1 < kernel.max_block, "the block can be launched");
      for (unsigned d = 0; d < shape->nd; ++d) {
        require(shape->grid[d] - 1 < device.max_grid[d], "the grid can be launched");
        require(loops || shape->grid[d] * shape->block[d] >= n[d], "the shape covers n");
      }
    }
}

} // namespace fuzz
