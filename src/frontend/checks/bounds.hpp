// The object that each pointer of a checked kernel came from, as values that the kernel computes.
#pragma once

#include "frontend/checks/emitter.hpp"
#include "frontend/checks/provenance.hpp"

#include <unordered_map>

namespace ga::frontend::checks {

struct Bounds {
  Value start;
  Value total;
  Value object; ///< An object_word().
};

/// The parameters that backend_checks.h adds.
struct HiddenParams {
  Value report;
  Value allocations;
  Value facts;
};

/// The parameters that have a ga_bounds.
Values bounded_params(const Values &parameters);

/// Whether the kernel's code tells its extent, as it does not for a pointer that was loaded.
bool is_object(Value origin);

class KernelBounds {
public:
  /// `state` is the thread's __ga_thread_checks, and `start` an instruction before all the
  /// kernel's.
  KernelBounds(Emitter &emitter, Values params, const HiddenParams &hidden, Value state,
               Value start);

  /// It leaves the emitter before `user`.
  Bounds of(Value pointer, Value user);
  /// Whether it has looked for an address in the table of allocations.
  bool has_looked_up() const { return has_looked_up_; }

private:
  Bounds traced(Value pointer);
  Bounds chosen(Value choice);
  Bounds of_object(Value object);
  Bounds looked_up(Value pointer, Value user);

  Emitter &emitter_;
  Values params_;
  HiddenParams hidden_;
  Value state_;
  Value start_;
  Values objects_; ///< Those whose address may be in memory.
  std::unordered_map<Value, Bounds> known_;
  bool has_looked_up_ = false;
};

} // namespace ga::frontend::checks
