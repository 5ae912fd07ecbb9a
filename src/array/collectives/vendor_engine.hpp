// Collectives by the backend's own library, on the context's stream.
#pragma once

#include "array/collectives/engine.hpp"

namespace ga::collectives {

/// Whether the backend has such a library, installed or not.
bool has_vendor_engine(const Device &device);

/// Fails unless the backend has one, and it loads.
void require_vendor_engine(const Device &device);

gpucommCliqueId new_vendor_id(Context &context);

/// Waits for the other ranks. The context must outlive the result.
std::unique_ptr<Engine> vendor_engine(Context &context, const gpucommCliqueId &id, int size,
                                      int rank);

} // namespace ga::collectives
