#include "array/algorithms/random.hpp"
#include "api/array_struct.hpp"

#include <gpuarray/random.h>

using namespace ga;
using namespace ga::array;

int GpuArray_random(GpuArray *out, GpuArray *state, int distribution, double offset, double scale) {
  return guard([&] {
    draw_reals(unwrap(out, "the output"), unwrap(state, "the state"), distribution, offset, scale);
  });
}

int GpuArray_random_integers(GpuArray *out, GpuArray *state, int64_t low, uint64_t range) {
  return guard(
      [&] { draw_integers(unwrap(out, "the output"), unwrap(state, "the state"), low, range); });
}
