#include "array/collectives/mpi_engine.hpp"

#include "core/memory/transfer.hpp"
#include "core/types.hpp"

namespace ga::collectives {

void MpiEngine::run(const Exchange &exchange) {
  // Rounds of this size bound the host's memory, and keep counts within MPI's int.
  constexpr size_t round_bytes = size_t{16} << 20;
  const auto &[operation, typecode, count, src, dst] = exchange;
  const auto ranks = static_cast<size_t>(group_.size());
  const size_t parts_sent = operation.kind == GA_COLLECTIVE_REDUCE_SCATTER ? ranks : 1;
  const size_t parts_received = operation.kind == GA_COLLECTIVE_ALL_GATHER ? ranks : 1;
  const size_t item = type_of(typecode).size;
  const size_t part_bytes = count * item;
  const size_t step = std::max<size_t>(round_bytes / item / parts_sent / parts_received, 1) * item;

  sent_.resize(std::max(sent_.size(), std::min(step, part_bytes) * parts_sent));
  received_.resize(std::max(received_.size(), std::min(step, part_bytes) * parts_received));
  for (size_t done = 0; done < part_bytes; done += step) {
    const size_t bytes = std::min(step, part_bytes - done);
    for (size_t part = 0; src.buffer && part < parts_sent; ++part)
      read(&sent_[part * bytes], *src.buffer, src.offset + part * part_bytes + done, bytes);
    group_.run(operation, typecode, static_cast<int>(bytes / item), sent_.data(), received_.data());
    for (size_t part = 0; dst.buffer && part < parts_received; ++part)
      write(*dst.buffer, dst.offset + part * part_bytes + done, &received_[part * bytes], bytes);
  }
}

} // namespace ga::collectives
