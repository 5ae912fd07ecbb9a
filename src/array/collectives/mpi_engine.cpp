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

  const auto bytes_at = [&](size_t start) { return std::min(step, part_bytes - start); };
  const auto stage = [&](size_t start) {
    const size_t bytes = bytes_at(start);
    sent_.resize(std::max(sent_.size(), bytes * parts_sent));
    received_.resize(std::max(received_.size(), bytes * parts_received));
    for (size_t part = 0; exchange.src.buffer && part < parts_sent; ++part)
      read(&sent_[part * bytes], *exchange.src.buffer,
           exchange.src.offset + part * part_bytes + start, bytes);
  };
  const auto deliver = [&](size_t start) {
    const size_t bytes = bytes_at(start);
    for (size_t part = 0; exchange.dst.buffer && part < parts_received; ++part)
      write(*exchange.dst.buffer, exchange.dst.offset + part * part_bytes + start,
            &received_[part * bytes], bytes);
  };
  size_t start = 0;
  for (; start < part_bytes; start += step) {
    // A rank whose device has failed must not leave the others waiting.
    group_.together([&] {
      if (start != 0) deliver(start - step);
      stage(start);
    });
    group_.run(operation, typecode, static_cast<int>(bytes_at(start) / item), sent_.data(),
               received_.data());
  }
  deliver(start - step);
}

} // namespace ga::collectives
