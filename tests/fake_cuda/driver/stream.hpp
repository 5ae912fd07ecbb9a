// Streams, and the null stream's waits for them and theirs for it.
#pragma once

#include "context.hpp"

namespace fake {

struct Stream {
  using Handle = CUstream;
  static constexpr const char *kind = "stream";

  bool is_blocking;
  int priority;
  Owner owner{kind};
  std::shared_ptr<Lane> lane = std::make_shared<Lane>();
  Moment end{};
};

inline bool is_null(CUstream stream) { return !stream || stream == CU_STREAM_LEGACY; }

/// The null stream is that of the current context.
CUcontext context_of(CUstream stream);
void check_current(CUstream stream);

/// Queues work that also follows `after`, and returns the moment at which it is done.
const Moment &submit(CUstream stream, Work work, const Moment &after = {});

} // namespace fake
