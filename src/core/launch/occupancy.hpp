// A model of how many blocks a multiprocessor holds at once.
#pragma once

#include <gpuarray/backend.h>

namespace ga {

struct Occupancy {
  size_t blocks;
  gpuoccupancy_limit limited_by;
};

/// The device's own figure, or an estimate where its driver does not tell.
size_t resident_threads(const ga_device_info &device);

/// `shared` is the dynamic shared memory of a block. What is not known does not limit.
Occupancy modelled_occupancy(const ga_device_info &device, const ga_function_info &kernel,
                             size_t block, size_t shared);

} // namespace ga
