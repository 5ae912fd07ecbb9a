#include "array/algorithms/random.hpp"

#include "array/algorithms/kernels.hpp"
#include "array/ops/number.hpp"
#include "array/run/assign.hpp"

#include <gpuarray/random.h>

namespace ga::array {
namespace {

void draw(const Array &out, const Array &state, Macros macros, size_t per_block, uint64_t offset,
          uint64_t scale) {
  Context &context = out.context();
  out.check_writeable("the output");
  state.check_writeable("the state");
  state.check_context(context, "the state");
  if (state.type.typecode != GA_ULONG || state.layout.shape != Sizes{2} ||
      !state.layout.is_contiguous(Order::c) || !state.is_aligned(state.type.size))
    fail(GA_VALUE_ERROR, "the state is a contiguous vector of two uint64; got {} of shape {}",
         numpy_name(state.type), describe(state.layout.shape));
  const size_t count = out.layout.count();
  if (count == 0) return;
  const Machine machine = machine_of(context);
  const size_t draws_per_thread = machine.cpu ? 1 : 4;
  macros.set("GA_NUMBER", out.type)
      .set("GA_PER_BLOCK", per_block)
      .set("GA_DRAWS_PER_THREAD", draws_per_thread);
  GeneratedKernel &reserver = algorithm_kernel(context, {"reserve", {"draw"}, 4}, macros);
  GeneratedKernel &drawer = algorithm_kernel(context, {"draw", {"draw"}, 4}, macros);

  const bool is_packed = out.layout.is_contiguous(Order::c) && out.is_aligned(out.type.size);
  const Array target = is_packed ? out : new_array(context, out.type, out.layout.shape);
  const Array reserved = new_array(context, state.type, {2});
  const size_t address = target.buffer->position() + static_cast<size_t>(target.layout.offset);
  const auto fields = {count, size_t{address % (per_block * out.type.size) == 0}, offset, scale};
  const size_t block = std::min(machine.block, drawer.largest_block());
  launch_on(reserver, 1, 1, {&state, &reserved}, fields);
  launch_on(drawer, divide_up(count, per_block * draws_per_thread * block) * block, block,
            {&target, &reserved}, fields);
  if (!is_packed) assign(out, target);
}

} // namespace

void draw_reals(const Array &out, const Array &state, int distribution, double offset,
                double scale) {
  if (out.type.typecode != GA_FLOAT && out.type.typecode != GA_DOUBLE)
    fail(GA_TYPE_ERROR, "random reals are float32 or float64; got {}", numpy_name(out.type));
  if (distribution < GA_RANDOM_UNIFORM || distribution > GA_RANDOM_EXPONENTIAL)
    fail(GA_VALUE_ERROR, "{} is not a gpudistribution", distribution);
  if (scale < 0) fail(GA_VALUE_ERROR, "the scale cannot be negative; got {}", scale);
  Macros macros;
  macros.set("GA_SINGLE", out.type.typecode == GA_FLOAT).set("GA_INTEGERS", "0");
  macros.set("GA_NORMAL", distribution == GA_RANDOM_NORMAL);
  macros.set("GA_STANDARD", distribution == GA_RANDOM_UNIFORM ? "GA_UNIFORM" : "GA_EXPONENTIAL");
  const auto word = [&](double value) {
    return static_cast<uint64_t>(bytes_of({element_of(GA_DOUBLE), true, 0, value}, out.type)[0]);
  };
  draw(out, state, macros, pack_bytes / out.type.size, word(offset), word(scale));
}

void draw_integers(const Array &out, const Array &state, int64_t low, uint64_t range) {
  if (!out.type.is_integer() && out.type.kind != Kind::boolean)
    fail(GA_TYPE_ERROR, "random integers cannot be {}", numpy_name(out.type));
  const bool is_signed = out.type.kind == Kind::signed_integer;
  const size_t bits = out.type.kind == Kind::boolean ? 1 : 8 * out.type.size;
  const uint64_t most = UINT64_MAX >> (64 - bits);
  const uint64_t above_least = static_cast<uint64_t>(low) + (is_signed ? most / 2 + 1 : 0);
  if (above_least > most || range > most - above_least)
    fail(GA_VALUE_ERROR, "the numbers from {} to {} more do not fit {}", low, range,
         numpy_name(out.type));
  Macros macros;
  macros.set("GA_SINGLE", "1").set("GA_INTEGERS", "1");
  const Array bytes{out.buffer, out.layout, bits_of_size(out.type.size), out.writeable};
  draw(bytes, state, macros, range <= UINT32_MAX ? 2 : 1, static_cast<uint64_t>(low), range + 1);
}

} // namespace ga::array
